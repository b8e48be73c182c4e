//! Drawing, with kuva. No module outside this one knows that library.

mod series;
mod sheet;

use std::sync::Arc;

use kuva::TickFormat;
use kuva::backend::svg::SvgBackend;
use kuva::plot::{ColorMap, Heatmap};
use kuva::render::annotations::ReferenceLine;
use kuva::render::layout::{ComputedLayout, Layout};
use kuva::render::plots::Plot;
use kuva::render::render::{Primitive, Scene, render_multiple};

use super::scale::{Room, Scale};
use super::{Axis, Figure, HeatMap, Series, Style};

/// A tick's name is cut to this many letters.
const LONGEST_NAME: usize = 44;
/// The angle of names that are too long to stand side by side, in degrees.
const SLANT: f64 = 35.0;

/// Text that kuva shows as it is. It would read `$...$` as a formula.
fn literal(text: &str, longest: usize) -> String {
    let is_allowed_in_xml = |c: &char| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}');
    let mut shown: String = text.chars().filter(is_allowed_in_xml).take(longest).collect();
    if text.chars().count() > longest {
        shown.push('…');
    }
    shown.replace('$', "\\$")
}

/// About the width of some `text` at a font `size`.
fn text_width(text: &str, size: u32) -> f64 {
    0.56 * f64::from(size) * text.chars().count() as f64
}

/// About the width of the longest name on an `axis`.
fn names_width(axis: &Axis, size: u32) -> f64 {
    let widths = axis.categories.iter().map(|name| text_width(&literal(name, LONGEST_NAME), size));
    widths.fold(0.0, f64::max)
}

/// The size of one pair of axes, and of what is drawn on them.
#[derive(Clone, Copy)]
struct Frame {
    width: f64,
    height: f64,
    /// The room above the axes.
    top: f64,
    /// The font size of ticks. Axis labels are a little larger.
    font: u32,
    /// The most steps between ticks.
    steps: f64,
    /// Whether its axes have no labels of their own, and its markers are small.
    is_small: bool,
    /// Whether its horizontal ticks have their numbers.
    numbers_x: bool,
    numbers_y: bool,
}

impl Frame {
    const WHOLE: Self = Self {
        width: 700.0,
        height: 420.0,
        top: 14.0,
        font: 14,
        steps: 8.0,
        is_small: false,
        numbers_x: true,
        numbers_y: true,
    };

    /// That of a lettered `panel`, with room for the names on its axes.
    fn of_panel(panel: &Figure) -> Self {
        let usual =
            Self { width: 380.0, height: 320.0, top: 28.0, font: 13, steps: 6.0, ..Self::WHOLE };
        let rows = panel.y.categories.len() as f64;
        if rows > 0.0 {
            let width = 340.0 + names_width(&panel.y, usual.font);
            return Self { width, height: 100.0 + 26.0 * rows, steps: 5.0, ..usual };
        }
        let width = (80.0 + 34.0 * panel.x.categories.len() as f64).clamp(usual.width, 580.0);
        let frame = Self { width, ..usual };
        Self { height: usual.height + 0.7 * frame.slanted_height(&panel.x), ..frame }
    }

    /// That of a small panel, on a sheet with so many `columns`.
    fn small(columns: usize) -> Self {
        let width = (1080.0 / columns as f64).min(270.0).round();
        let height = (0.75 * width).round();
        Self { width, height, top: 22.0, font: 11, steps: 5.0, is_small: true, ..Self::WHOLE }
    }

    /// The further height that the names on a horizontal `axis` need, if they must be slanted.
    fn slanted_height(self, axis: &Axis) -> f64 {
        let longest = names_width(axis, self.font);
        let fit = (longest + 6.0) * axis.categories.len().min(24) as f64 <= self.width - 80.0;
        if fit { 0.0 } else { (longest * SLANT.to_radians().sin()).round() }
    }
}

fn tick_format(scale: Scale, axis: &Axis, is_shown: bool) -> TickFormat {
    let axis = axis.clone();
    TickFormat::Custom(Arc::new(move |position| {
        if is_shown { literal(&scale.tick(&axis, position), LONGEST_NAME) } else { String::new() }
    }))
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
    /// Its horizontal and its vertical scale.
    fn scales(&self, frame: Frame) -> (Scale, Scale) {
        let mut xs = Vec::new();
        let mut ys = Vec::new();
        for series in &self.series {
            xs.extend(series.points.iter().map(|&(x, _)| x));
            ys.extend(series.points.iter().map(|&(_, y)| y));
            let ranged = if series.style == Style::Across { &mut xs } else { &mut ys };
            ranged.extend(series.range.iter().flat_map(|&(low, high)| [low, high]));
        }
        if let Some(heat) = &self.heat {
            xs.extend(HeatMap::edges(&heat.x));
            ys.extend(HeatMap::edges(&heat.y));
        }
        let is_tight = self.heat.is_some();
        let across = Room { steps: frame.steps, names: 24.0 };
        let up = Room { steps: frame.steps, names: frame.height / 22.0 };
        (Scale::new(&self.x, &xs, is_tight, across), Scale::new(&self.y, &ys, is_tight, up))
    }

    fn layout(&self, plots: &[Plot], frame: Frame) -> Layout {
        let (x, y) = self.scales(frame);
        let mut layout = match &self.heat {
            Some(heat) => Layout::auto_from_plots(plots)
                .with_subtitle(literal(&format!("Colour: {}", heat.label), 80))
                .with_subtitle_size(frame.font),
            None => Layout::new((x.low, x.high), (y.low, y.high)),
        }
        .with_width(frame.width)
        .with_height(frame.height)
        .with_label_size(frame.font + 2)
        .with_tick_size(frame.font)
        .with_body_size(frame.font)
        .with_x_axis_min(x.low)
        .with_x_axis_max(x.high)
        .with_y_axis_min(y.low)
        .with_y_axis_max(y.high)
        .with_x_tick_step(x.step)
        .with_y_tick_step(y.step)
        .with_x_tick_format(tick_format(x, &self.x, frame.numbers_x))
        .with_y_tick_format(tick_format(y, &self.y, frame.numbers_y))
        .with_show_grid(false);

        for (at, label) in &self.x.marks {
            let line = ReferenceLine::vertical(*at).with_color("#666666");
            layout = layout.with_reference_line(line.with_label(literal(label, 40)));
        }
        for (at, label) in &self.y.marks {
            let line = ReferenceLine::horizontal(*at).with_color("#666666");
            layout = layout.with_reference_line(line.with_label(literal(label, 40)));
        }
        if frame.is_small {
            let layout = layout.with_tick_length(3.0).with_force_margins(36.0, 10.0);
            return layout.with_force_margins_y(frame.top, 20.0);
        }

        layout = layout
            .with_x_label(literal(&self.x.label, 70))
            .with_y_label(literal(&self.y.label, 70))
            .with_y_label_wrap((frame.height / 9.5) as usize);
        layout.force_margin_top = self.heat.is_none().then_some(frame.top);
        let slanted_height = frame.slanted_height(&self.x);
        if slanted_height > 0.0 {
            layout = layout.with_x_tick_rotate(-SLANT);
            layout.force_margin_bottom =
                Some(if self.x.label.is_empty() { 26.0 } else { 52.0 } + slanted_height);
        }
        layout
    }

    /// Its one pair of axes, with all that is on them.
    fn scene(&self, frame: Frame) -> Scene {
        let compressed = self.compressed();
        let logged = compressed.as_ref().unwrap_or(self).logged();
        let placed = logged.as_ref().or(compressed.as_ref()).unwrap_or(self);

        let zoom = if frame.is_small { 0.6 } else { 1.0 };
        let mut plots: Vec<Plot> = placed.heat.iter().map(HeatMap::plot).collect();
        plots.extend(placed.series.iter().filter_map(Series::band));
        plots.extend(placed.series.iter().flat_map(|series| series.plots(zoom)));
        let layout = placed.layout(&plots, frame);
        let computed = ComputedLayout::from_layout(&layout);
        let mut scene = render_multiple(plots, layout);

        // Ticks go first within the axes, under any markers.
        let starts = |element: &Primitive| matches!(element, Primitive::ClipStart { .. });
        let first = scene.elements.iter().position(starts).map_or(0, |start| start + 1);
        let rasters = placed.series.iter().filter(|series| series.style == Style::Ticks);
        scene.elements.splice(first..first, rasters.map(|series| series.ticks(&computed)));
        scene
    }

    /// The figure as SVG. Its title is not drawn, as that belongs in a caption.
    pub fn svg(&self) -> String {
        match &self.diagram {
            Some(diagram) => diagram.svg(),
            None => SvgBackend.render_scene(&self.sheet()),
        }
    }
}
