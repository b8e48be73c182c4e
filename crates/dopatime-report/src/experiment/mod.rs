//! The figures that suit an experiment, gathered while its results go by.

mod curves;
mod rasters;
mod settings;
mod sweeps;

use std::sync::Arc;

use dopatime_runner::{Cell, Plan, PlanTable, Point, Table};
use dopatime_tasks::{Datum, Model, Outcome, Stopped};

pub(crate) use self::settings::settings_section;
use self::sweeps::Headline;
use crate::words::{at_value, in_words};
use crate::{Figure, Report, Section, Series, Style};

/// More series than this in a figure, or figures of one kind in a report, would be unreadable.
const MOST: usize = 12;
const MOST_POINTS: usize = 2000;
const MOST_ROWS: usize = 200;

/// One cell's whole curves.
struct CellCurves {
    name: String,
    model: Arc<dyn Model>,
    points: Vec<Point>,
}

/// A point to draw, with the standard error of its `y`.
#[derive(Clone, Copy)]
struct Mark {
    x: f64,
    y: f64,
    se: f64,
}

/// Gathers what figures need from each cell of an experiment, in bounded memory.
pub struct ExperimentFigures<'a> {
    plan: &'a Plan,
    exact: bool,
    /// Of the first cells only.
    curves: Vec<CellCurves>,
    /// Of every cell.
    headlines: Vec<Vec<Headline>>,
    first_rows: Table,
}

fn join(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

/// The points of each condition, in order along the curve.
pub(crate) fn by_condition(points: &[Point]) -> Vec<Vec<Point>> {
    let sorted = |points: &[Point]| {
        let mut points = points.to_vec();
        points.sort_by_key(|point| point.point);
        points
    };
    points.chunk_by(|a, b| a.condition == b.condition).map(sorted).collect()
}

pub(crate) fn curve(points: &[Point]) -> Vec<(f64, f64)> {
    points.iter().map(|point| (point.point.into(), point.value)).collect()
}

/// Where a model's `point` is on its axis.
fn position(model: &dyn Model, point: &Point) -> f64 {
    model.shown(point.point).number().expect("a point is a number")
}

impl<'a> ExperimentFigures<'a> {
    /// For a simulation of `plan`, or for its `exact` curves.
    pub fn new(plan: &'a Plan, exact: bool) -> Self {
        let first_rows = Table::new(PlanTable::Summary.name(), plan.summary_layout(exact).columns);
        Self { plan, exact, curves: Vec::new(), headlines: Vec::new(), first_rows }
    }

    /// Takes the next cell.
    pub fn add(&mut self, cell: &Cell, points: &[Point]) {
        if self.curves.len() < MOST {
            let name = self.cell_name(cell);
            self.curves.push(CellCurves {
                name,
                model: cell.model.clone(),
                points: points.to_vec(),
            });
        }
        self.headlines.push(Headline::all(cell, points));
        if self.first_rows.rows().len() <= MOST_ROWS {
            let layout = self.plan.summary_layout(self.exact);
            let mut keep = |row: &[Datum]| {
                self.first_rows.push(row.iter().copied());
                if self.first_rows.rows().len() > MOST_ROWS { Err(Stopped) } else { Ok(()) }
            };
            self.plan.summary_rows(&layout, cell, points, &mut keep).ok();
        }
    }

    /// Curves by group, lines for a sweep of one parameter, heat maps for two, and rasters.
    pub fn figures(&self) -> Vec<Figure> {
        let task = self.plan.task();
        let sweeps = self.sweep_figures();
        let has_axis = task.point.or(task.condition).is_some() && self.curves[0].points.len() > 1;
        let mut figures = Vec::new();
        if sweeps.is_empty() || (has_axis && self.headlines.len() <= MOST) {
            figures = self.curve_figures();
        }
        figures.extend(sweeps);
        figures.extend(self.rasters());
        figures
    }

    /// The report, once every cell has been added.
    pub fn report(self) -> Report {
        let kind = if self.exact { "exact prediction" } else { "simulation" };
        Report {
            title: format!("{}: {kind}", self.plan.task().title),
            sections: vec![
                Section::new("Figures", "").showing(self.figures()),
                settings_section(self.plan.experiment()),
                Section::new("Results", "").listing(self.first_rows),
            ],
        }
    }

    fn cell_name(&self, cell: &Cell) -> String {
        let mut parts =
            Vec::from_iter(cell.group.into_iter().chain(cell.condition).map(String::from));
        for ((name, values), value) in self.plan.experiment().swept().iter().zip(&cell.swept) {
            if values.len() > 1 {
                parts.push(format!("{} {value}", in_words(name)));
            }
        }
        join(parts)
    }

    fn condition_name(&self, condition: u32) -> String {
        let axis = self.plan.task().condition;
        axis.map(|axis| at_value(axis.label, condition)).unwrap_or_default()
    }

    fn caption(&self, about: &str) -> String {
        let source = match self.exact {
            true => "Exact values.",
            false => "Simulated; bands and bars are ±1.96 standard errors.",
        };
        format!("{about} {source}").trim().into()
    }

    fn series(&self, label: String, colour: usize, mut marks: Vec<Mark>) -> Series {
        marks.sort_by(|a, b| a.x.total_cmp(&b.x));
        let every = marks.len().div_ceil(MOST_POINTS).max(1);
        let marks: Vec<Mark> = marks.into_iter().step_by(every).collect();
        let style = if marks.len() <= 15 { Style::Marked } else { Style::Line };
        let series = Series::line(label, colour, marks.iter().map(|mark| (mark.x, mark.y)));
        let series = series.drawn(style);
        if marks.iter().all(|mark| mark.se == 0.0) {
            return series;
        }
        let error = |mark: &Mark| 1.96 * mark.se;
        match self.plan.outcome() {
            Outcome::Proportion => series.give_or_take(marks.iter().map(error)),
            Outcome::Quantity => {
                series.within(marks.iter().map(|mark| (mark.y - error(mark), mark.y + error(mark))))
            }
        }
    }
}
