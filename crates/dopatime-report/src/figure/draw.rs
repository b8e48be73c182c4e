//! Drawing, with kuva. No other module knows that library.

use std::sync::Arc;

use kuva::TickFormat;
use kuva::backend::svg::SvgBackend;
use kuva::plot::legend::{LegendEntry, LegendPosition, LegendShape};
use kuva::plot::scatter::MarkerShape;
use kuva::plot::{BandPlot, ColorMap, Heatmap, LinePlot, ScatterPlot};
use kuva::render::annotations::ReferenceLine;
use kuva::render::layout::Layout;
use kuva::render::plots::Plot;
use kuva::render::render::{Scene, render_multiple};

use super::{Axis, Figure, HeatMap, Series, Style};

/// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
const PALETTE: [&str; 7] =
    ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"];
const MARKERS: [MarkerShape; 5] = [
    MarkerShape::Circle,
    MarkerShape::Square,
    MarkerShape::Triangle,
    MarkerShape::Diamond,
    MarkerShape::TriangleDown,
];
const GREY: &str = "#444444";

/// Text that kuva shows as it is. It would read `$...$` as a formula.
fn literal(text: &str, longest: usize) -> String {
    let is_allowed_in_xml = |c: &char| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}');
    let mut shown: String = text.chars().filter(is_allowed_in_xml).take(longest).collect();
    if text.chars().count() > longest {
        shown.push('…');
    }
    shown.replace('$', "\\$")
}

/// The ends of an axis, and the distance between its ticks.
#[derive(Clone, Copy)]
struct Scale {
    low: f64,
    high: f64,
    step: f64,
}

impl Scale {
    fn new(axis: &Axis, values: impl Iterator<Item = f64>, tight: bool) -> Self {
        if !axis.categories.is_empty() {
            let count = axis.categories.len() as f64;
            return Self { low: 0.5, high: count + 0.5, step: (count / 12.0).ceil() };
        }
        let values = values.chain(axis.marks.iter().map(|mark| mark.0));
        let span = values
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)));
        let (low, high) = match axis.limits.unwrap_or(span) {
            (low, high) if low > high => (0.0, 1.0),
            (low, high) if high - low <= 1e-9 * high.abs() => {
                (low - 0.1 * low.abs().max(0.1), high + 0.1 * high.abs().max(0.1))
            }
            ends => ends,
        };
        let power = 10f64.powf(((high - low) / 8.0).log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|x| x * power)
            .into_iter()
            .find(|step| (high - low) / step <= 8.0)
            .unwrap_or(power);
        if tight || axis.limits.is_some() {
            return Self { low, high, step };
        }
        // Markers at the very ends would be cut in half.
        let margin = 0.015 * (high - low);
        let start = (low / step + 1e-9).floor() * step;
        let end = (high / step - 1e-9).ceil() * step;
        Self {
            low: if low == 0.0 { -margin } else { start.min(low - margin) },
            high: end.max(high + margin),
            step,
        }
    }

    fn format(self, axis: &Axis) -> TickFormat {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        if let Some(compression) = axis.compression {
            let tick = move |x| format!("{:.decimals$}", compression.value(x));
            return TickFormat::Custom(Arc::new(tick));
        }
        if axis.categories.is_empty() {
            return TickFormat::Fixed(decimals);
        }
        let names: Vec<String> = axis.categories.iter().map(|name| literal(name, 24)).collect();
        TickFormat::Custom(Arc::new(move |x| {
            names.get((x.round() as usize).wrapping_sub(1)).cloned().unwrap_or_default()
        }))
    }
}

impl Series {
    fn colour(&self) -> &'static str {
        self.colour.map_or(GREY, |index| PALETTE[index % PALETTE.len()])
    }

    fn marker(&self) -> MarkerShape {
        MARKERS[self.colour.unwrap_or(0) % MARKERS.len()]
    }

    /// Once the colours run out, they come again with dashes.
    fn dashed(&self) -> bool {
        self.style == Style::Dashed || self.colour.is_some_and(|index| index >= PALETTE.len())
    }

    fn band(&self) -> Option<Plot> {
        let (low, high): (Vec<f64>, Vec<f64>) = self.range.iter().copied().unzip();
        let band = BandPlot::new(self.points.iter().map(|point| point.0), low, high);
        let banded = self.style != Style::Dots && self.range.len() > 1;
        banded.then(|| Plot::Band(band.with_color(self.colour()).with_opacity(0.2)))
    }

    fn plots(&self) -> Vec<Plot> {
        let line = |points: Vec<(f64, f64)>, width| {
            let line = LinePlot::new()
                .with_data(points)
                .with_color(self.colour())
                .with_stroke_width(width);
            if self.dashed() { line.with_dashed() } else { line }
        };
        let dots = |size| {
            ScatterPlot::new()
                .with_data(self.points.clone())
                .with_color(self.colour())
                .with_size(size)
        };
        let errors =
            self.points.iter().zip(&self.range).map(|((_, y), (low, high))| (y - low, high - y));
        match self.style {
            _ if self.points.is_empty() => Vec::new(),
            Style::Specks => vec![Plot::Scatter(dots(1.1))],
            Style::Bars => {
                let half =
                    self.points.get(1).map_or(0.5, |second| (second.0 - self.points[0].0) / 2.0);
                let outline =
                    self.points.iter().flat_map(|&(x, y)| [(x - half, y), (x + half, y)]).collect();
                vec![Plot::Line(line(outline, 1.0).with_fill().with_fill_opacity(0.35))]
            }
            style if style == Style::Dots || self.points.len() == 1 => {
                vec![Plot::Scatter(
                    dots(3.8).with_marker(self.marker()).with_y_err_asymmetric(errors),
                )]
            }
            Style::Marked => vec![
                Plot::Line(line(self.points.clone(), 2.0)),
                Plot::Scatter(dots(3.8).with_marker(self.marker())),
            ],
            style => vec![Plot::Line(line(
                self.points.clone(),
                if style == Style::Thin { 1.2 } else { 2.0 },
            ))],
        }
    }

    fn legend_entry(&self) -> LegendEntry {
        let shape = match self.style {
            Style::Marked | Style::Dots => LegendShape::Marker(self.marker()),
            Style::Specks => LegendShape::CircleSize(2.0),
            Style::Bars => LegendShape::Rect,
            Style::Line | Style::Dashed | Style::Thin => LegendShape::Line,
        };
        let dasharray = self.dashed().then(|| "5 3".into());
        LegendEntry {
            label: literal(&self.label, 48),
            color: self.colour().into(),
            shape,
            dasharray,
        }
    }
}

impl HeatMap {
    /// The outer edges of cells with these centres.
    fn edges(centres: &[f64]) -> [f64; 2] {
        let (first, last) = (centres[0], centres[centres.len() - 1]);
        let half =
            if centres.len() > 1 { (last - first) / (centres.len() - 1) as f64 / 2.0 } else { 0.5 };
        [first - half, last + half]
    }

    fn plot(&self) -> Plot {
        let ([left, right], [bottom, top]) = (Self::edges(&self.x), Self::edges(&self.y));
        let any = self.values.iter().flatten().any(Option::is_some);
        let rows = self.values.iter().map(|row| row.iter().map(|value| value.unwrap_or(f64::NAN)));
        let colour = |share: f64| {
            if share.is_nan() { "#bbbbbb".into() } else { ColorMap::Viridis.map(share) }
        };
        let map = Heatmap::new().with_data(rows).with_color_map(ColorMap::Custom(Arc::new(colour)));
        let map = map.with_x_range(left, right).with_y_range(bottom, top).with_cell_size(1.0);
        Plot::Heatmap(if any { map.with_legend(literal(&self.label, 40)) } else { map })
    }
}

impl Figure {
    fn scene(&self) -> Scene {
        let points = self.series.iter().flat_map(|series| &series.points);
        let ranges = self
            .series
            .iter()
            .flat_map(|series| &series.range)
            .flat_map(|&(low, high)| [low, high]);
        let edges = |centres: fn(&HeatMap) -> &[f64]| {
            self.heat.iter().flat_map(move |heat| HeatMap::edges(centres(heat)))
        };
        let x = Scale::new(
            &self.x,
            points.clone().map(|point| point.0).chain(edges(|heat| &heat.x)),
            self.heat.is_some(),
        );
        let y = Scale::new(
            &self.y,
            points.map(|point| point.1).chain(ranges).chain(edges(|heat| &heat.y)),
            self.heat.is_some(),
        );

        let mut plots: Vec<Plot> = self.heat.iter().map(HeatMap::plot).collect();
        plots.extend(self.series.iter().filter_map(Series::band));
        plots.extend(self.series.iter().flat_map(Series::plots));

        let mut layout = if self.heat.is_some() {
            Layout::auto_from_plots(&plots)
        } else {
            Layout::new((x.low, x.high), (y.low, y.high))
        }
        .with_width(700.0)
        .with_height(440.0)
        .with_title(literal(&self.title, 80))
        .with_title_size(14)
        .with_label_size(14)
        .with_tick_size(12)
        .with_body_size(12)
        .with_x_label(literal(&self.x.label, 70))
        .with_y_label(literal(&self.y.label, 44))
        .with_x_axis_min(x.low)
        .with_x_axis_max(x.high)
        .with_y_axis_min(y.low)
        .with_y_axis_max(y.high)
        .with_x_tick_step(x.step)
        .with_y_tick_step(y.step)
        .with_x_tick_format(x.format(&self.x))
        .with_y_tick_format(y.format(&self.y))
        .with_show_grid(false);
        if let Some(heat) = &self.heat {
            layout = layout.with_subtitle(literal(&format!("Colour: {}", heat.label), 80));
        }
        let labelled = |(index, series): &(usize, &Series)| {
            !series.label.is_empty()
                && self.series[..*index].iter().all(|earlier| earlier.label != series.label)
        };
        let entries: Vec<_> = self
            .series
            .iter()
            .enumerate()
            .filter(labelled)
            .map(|(_, series)| series.legend_entry())
            .collect();
        if !entries.is_empty() {
            layout = layout
                .with_legend_entries(entries)
                .with_legend_position(LegendPosition::OutsideBottomColumns)
                .with_legend_box(false);
        }
        let vertical = self.x.marks.iter().map(|(at, label)| (ReferenceLine::vertical(*at), label));
        for (line, label) in vertical
            .chain(self.y.marks.iter().map(|(at, label)| (ReferenceLine::horizontal(*at), label)))
        {
            layout = layout
                .with_reference_line(line.with_color("#666666").with_label(literal(label, 40)));
        }
        render_multiple(plots, layout)
    }

    /// The figure as SVG.
    pub fn svg(&self) -> String {
        if let Some(diagram) = &self.diagram {
            return diagram.svg();
        }
        let svg = SvgBackend.render_scene(&self.compressed().as_ref().unwrap_or(self).scene());
        // kuva numbers clipping paths across the process, so a figure's bytes would vary from run to run.
        let id = svg.split_once("<clipPath id=\"").and_then(|(_, rest)| rest.split('"').next());
        id.map_or_else(|| svg.clone(), |id| svg.replace(id, "plot-area"))
    }
}
