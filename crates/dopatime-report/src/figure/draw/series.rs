//! How each style of series is drawn.

use kuva::plot::legend::{LegendEntry, LegendShape};
use kuva::plot::scatter::MarkerShape;
use kuva::plot::{BandPlot, LinePlot, ScatterPlot};
use kuva::render::layout::ComputedLayout;
use kuva::render::plots::Plot;
use kuva::render::render::{PathData, Primitive};

use super::literal;
use crate::figure::{COLOURS, Series, Style};

/// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
const PALETTE: [&str; COLOURS] =
    ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"];
const MARKERS: [MarkerShape; 5] = [
    MarkerShape::Circle,
    MarkerShape::Square,
    MarkerShape::Triangle,
    MarkerShape::Diamond,
    MarkerShape::TriangleDown,
];
const GREY: &str = "#444444";
const LIGHT_GREY: &str = "#c4c4c4";

impl Series {
    fn colour(&self) -> &'static str {
        match self.style {
            Style::Faint => LIGHT_GREY,
            _ => self.colour.map_or(GREY, |index| PALETTE[index % COLOURS]),
        }
    }

    fn marker(&self) -> MarkerShape {
        MARKERS[self.colour.unwrap_or(0) % MARKERS.len()]
    }

    /// Once the colours run out, they come again with dashes.
    fn dashed(&self) -> bool {
        self.style == Style::Dashed || self.colour.is_some_and(|index| index >= COLOURS)
    }

    pub(super) fn band(&self) -> Option<Plot> {
        let has_bars = matches!(self.style, Style::Dots | Style::Rings | Style::Across);
        if has_bars || self.range.len() < 2 {
            return None;
        }
        let (low, high): (Vec<f64>, Vec<f64>) = self.range.iter().copied().unzip();
        let band = BandPlot::new(self.points.iter().map(|&(x, _)| x), low, high);
        Some(Plot::Band(band.with_color(self.colour()).with_opacity(0.2)))
    }

    fn stroke(&self, points: Vec<(f64, f64)>, width: f64) -> LinePlot {
        let line = LinePlot::new().with_data(points).with_color(self.colour());
        let line = line.with_stroke_width(width);
        match self.style {
            Style::Dotted => line.with_dotted(),
            _ if self.dashed() => line.with_dashed(),
            _ => line,
        }
    }

    /// Its plots, with markers and lines at this `zoom` of their usual size.
    pub(super) fn plots(&self, zoom: f64) -> Vec<Plot> {
        let line = |width: f64| Plot::Line(self.stroke(self.points.clone(), zoom * width));
        let dots = |size: f64| {
            let dots = ScatterPlot::new().with_data(self.points.clone());
            dots.with_color(self.colour()).with_size(zoom * size)
        };
        let markers = || dots(4.0).with_marker(self.marker());
        let ranges = || self.points.iter().zip(&self.range);
        let up = ranges().map(|((_, y), (low, high))| (y - low, high - y));
        let across = ranges().map(|((x, _), (low, high))| (x - low, high - x));
        let scatter = match self.style {
            _ if self.points.is_empty() => return Vec::new(),
            Style::Ticks => return Vec::new(),
            Style::Bars => return vec![self.bars()],
            Style::Specks => dots(1.1),
            // The smaller they are, the darker they must be to be seen.
            Style::Cloud => dots(2.8).with_marker_opacity(0.5 / zoom),
            Style::Crosses => dots(3.4).with_marker(MarkerShape::Cross),
            Style::Rings => {
                let rings = dots(4.0).with_marker_opacity(0.0).with_marker_stroke_width(1.4 * zoom);
                rings.with_y_err_asymmetric(up)
            }
            Style::Across => markers().with_x_err_asymmetric(across),
            Style::Dots => markers().with_y_err_asymmetric(up),
            _ if self.points.len() == 1 => markers().with_y_err_asymmetric(up),
            Style::Marked => return vec![line(2.0), Plot::Scatter(markers())],
            Style::Line | Style::Dashed => return vec![line(2.0)],
            Style::Thin | Style::Dotted => return vec![line(1.2)],
            Style::Faint => return vec![line(0.8)],
        };
        vec![Plot::Scatter(scatter)]
    }

    fn bars(&self) -> Plot {
        let half = match self.points[..] {
            [(first, _), (second, _), ..] => (second - first) / 2.0,
            _ => 0.5,
        };
        let outline = self.points.iter().flat_map(|&(x, y)| [(x - half, y), (x + half, y)]);
        Plot::Line(self.stroke(outline.collect(), 1.0).with_fill().with_fill_opacity(0.35))
    }

    /// Its ticks as one path, which takes a sixth of the bytes that markers would.
    pub(super) fn ticks(&self, layout: &ComputedLayout) -> Primitive {
        let height = 0.8 * (layout.map_y(0.0) - layout.map_y(1.0)).min(8.0);
        let tick = |&(x, y): &(f64, f64)| {
            format!("M{:.1} {:.0}v{height:.1}", layout.map_x(x), layout.map_y(y) - height / 2.0)
        };
        Primitive::Path(Box::new(PathData {
            d: self.points.iter().map(tick).collect(),
            fill: None,
            stroke: self.colour().into(),
            stroke_width: 0.5,
            opacity: None,
            stroke_dasharray: None,
        }))
    }

    pub(super) fn legend_entry(&self) -> LegendEntry {
        let shape = match self.style {
            Style::Marked | Style::Dots | Style::Across => LegendShape::Marker(self.marker()),
            Style::Crosses => LegendShape::Marker(MarkerShape::Cross),
            Style::Specks | Style::Ticks => LegendShape::CircleSize(2.0),
            Style::Cloud | Style::Rings => LegendShape::CircleSize(3.0),
            Style::Bars => LegendShape::Rect,
            Style::Line | Style::Dashed | Style::Dotted | Style::Thin | Style::Faint => {
                LegendShape::Line
            }
        };
        let dasharray = match self.style {
            Style::Dotted => Some("1.5 2".into()),
            _ => self.dashed().then(|| "4.5 3".into()),
        };
        let label = literal(&self.label, 70);
        LegendEntry { label, color: self.colour().into(), shape, dasharray }
    }
}
