//! Figures as data. Drawing them is in `draw`.

mod compression;
pub mod diagram;
mod draw;
mod png;
mod scale;

use dopatime_runner::Table;
use dopatime_tasks::{Datum, row};
use serde::{Deserialize, Serialize};

pub use self::compression::Compression;
use self::diagram::Diagram;

/// The colours in the palette.
pub(crate) const COLOURS: usize = 7;

/// How a [`Series`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// A line, over a band for its range.
    Line,
    /// The same, dashed.
    Dashed,
    /// A thin line.
    Thin,
    /// A line with a marker at each point.
    Marked,
    /// Markers, with bars for their range.
    Dots,
    /// Small dots, as in a raster.
    Specks,
    /// A filled outline that holds each value from halfway to the last x until halfway to the next.
    Bars,
    /// A thin dotted line, for reference.
    Dotted,
    /// A thin pale line, for the background.
    Faint,
    /// Open markers, with bars for their range.
    Rings,
    /// Markers, with horizontal bars. Their range is of x.
    Across,
    /// Small translucent markers, for many that may overlap.
    Cloud,
    /// Crosses, for values that are in doubt.
    Crosses,
    /// Short upright strokes, for the events of a raster.
    Ticks,
}

/// One set of points in a [`Figure`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// Its entry in the legend. Series with no label, or that of an earlier one, have none.
    pub label: String,
    /// Its place in the palette, or `None` for dark grey.
    pub colour: Option<usize>,
    /// How it is drawn.
    pub style: Style,
    /// Its x and y values.
    pub points: Vec<(f64, f64)>,
    /// A low and a high y for each point, or none at all.
    pub range: Vec<(f64, f64)>,
}

impl Series {
    /// A line.
    pub fn line(
        label: impl Into<String>,
        colour: impl Into<Option<usize>>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let points = points.into_iter().collect();
        Self {
            label: label.into(),
            colour: colour.into(),
            style: Style::Line,
            points,
            range: Vec::new(),
        }
    }

    /// The same points in another style.
    #[must_use]
    pub fn drawn(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// The same points, each with a low and a high y.
    #[must_use]
    pub fn within(self, range: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { range: range.into_iter().collect(), ..self }
    }

    /// The same proportions, each with so much either side, as far as 0 and 1.
    #[must_use]
    pub fn give_or_take(self, errors: impl IntoIterator<Item = f64>) -> Self {
        let range =
            |(&(_, y), error): (&(f64, f64), f64)| ((y - error).max(0.0), (y + error).min(1.0));
        Self { range: self.points.iter().zip(errors).map(range).collect(), ..self }
    }
}

/// An axis of a [`Figure`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// What it shows, with the unit.
    pub label: String,
    /// Its ends, if they are not to follow the data.
    pub limits: Option<(f64, f64)>,
    /// Names for the positions 1, 2, 3 and so on, in place of numbers.
    pub categories: Vec<String>,
    /// Labelled values to mark with a line across the figure.
    pub marks: Vec<(f64, String)>,
    /// For a horizontal axis, where its scale shrinks.
    pub compression: Option<Compression>,
    /// For a vertical axis, whether equal distances are equal ratios.
    #[serde(default)]
    pub is_logarithmic: bool,
}

impl Axis {
    /// The name of the category that is nearest to a `position`, if it has categories.
    fn category(&self, position: f64) -> Option<&str> {
        self.categories.get((position.round() as usize).wrapping_sub(1)).map(String::as_str)
    }

    /// What a table has for a `position`.
    fn datum(&self, position: f64) -> Datum<'_> {
        self.category(position).map_or(Datum::Real(position), Datum::Text)
    }
}

/// How the [`Panels`] of a figure are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arrangement {
    /// Each has a letter and its own axis labels.
    Lettered,
    /// They are small, and share the axis labels of the whole figure.
    Small {
        /// The panels in a row.
        columns: usize,
    },
}

/// Figures that are drawn together as one, each under its title, and with one legend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panels {
    /// The figures, row by row.
    pub figures: Vec<Figure>,
    /// How they are laid out.
    pub arrangement: Arrangement,
}

/// A verdict that a report prints beside a [`Figure`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The name of what was tested.
    pub name: String,
    /// The verdict, in a word or two.
    pub verdict: String,
    /// What was tested, in a sentence.
    pub statement: String,
    /// What the verdict rests on, in short paragraphs.
    pub details: Vec<String>,
}

/// Values on a grid, shown by colour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeatMap {
    /// What the colour shows.
    pub label: String,
    /// The columns' positions, evenly spaced.
    pub x: Vec<f64>,
    /// The rows' positions, evenly spaced.
    pub y: Vec<f64>,
    /// By row and then column. Missing values are grey.
    pub values: Vec<Vec<Option<f64>>>,
}

/// A figure, which can be drawn as SVG or PNG and listed as a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// The stem of its files' names.
    pub name: String,
    /// Its title, which starts its caption.
    pub title: String,
    /// What a report says under it.
    pub caption: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// Its series, from back to front.
    pub series: Vec<Series>,
    /// Its heat map, if it is one.
    pub heat: Option<HeatMap>,
    /// Its diagram, if it is one. It then has no axes.
    pub diagram: Option<Diagram>,
    /// Its panels, if it has several. Its own series then only add to the legend.
    pub panels: Option<Panels>,
    /// The verdicts that rest on it.
    pub findings: Vec<Finding>,
}

impl Figure {
    /// An empty figure with labelled axes.
    pub fn new(name: impl Into<String>, title: impl Into<String>, x: &str, y: &str) -> Self {
        let axis = |label: &str| Axis { label: label.into(), ..Axis::default() };
        let (name, title) = (name.into(), title.into());
        Self {
            name,
            title,
            caption: String::new(),
            x: axis(x),
            y: axis(y),
            series: Vec::new(),
            heat: None,
            diagram: None,
            panels: None,
            findings: Vec::new(),
        }
    }

    /// Adds a series.
    #[must_use]
    pub fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Makes it a figure of several panels.
    #[must_use]
    pub fn of_panels(self, figures: Vec<Self>, arrangement: Arrangement) -> Self {
        Self { panels: Some(Panels { figures, arrangement }), ..self }
    }

    /// Sets the caption.
    #[must_use]
    pub fn captioned(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// Fixes the ends of the vertical axis.
    #[must_use]
    pub fn between(mut self, low: f64, high: f64) -> Self {
        self.y.limits = Some((low, high));
        self
    }

    /// Adds a row for each point, after the values that are `first` in every row.
    fn add_points(&self, table: &mut Table, first: &[Datum]) {
        for series in &self.series {
            for (index, &(x, y)) in series.points.iter().enumerate() {
                let (low, high) = series.range.get(index).copied().unzip();
                let own = row![&*series.label, self.x.datum(x), self.y.datum(y), low, high];
                table.push(first.iter().copied().chain(own));
            }
        }
    }

    /// Every number that it shows.
    pub fn table(&self) -> Table {
        if let Some(diagram) = &self.diagram {
            return diagram.table(&self.name);
        }
        if let Some(heat) = &self.heat {
            let mut table = Table::new(&self.name, [&self.x.label, &self.y.label, &heat.label]);
            for (&y, values) in heat.y.iter().zip(&heat.values) {
                for (&x, &value) in heat.x.iter().zip(values) {
                    table.push([self.x.datum(x), self.y.datum(y), value.into()]);
                }
            }
            return table;
        }
        if let Some(panels) = &self.panels {
            let mut table = Table::new(&self.name, ["panel", "series", "x", "y", "low", "high"]);
            for panel in &panels.figures {
                let names = [&panel.title, &panel.y.label, &panel.x.label];
                let name = names.into_iter().find(|name| !name.is_empty());
                panel.add_points(&mut table, &[name.map(String::as_str).into()]);
            }
            return table;
        }
        let mut table =
            Table::new(&self.name, ["series", &self.x.label, &self.y.label, "low", "high"]);
        self.add_points(&mut table, &[]);
        table
    }
}
