//! The measure along the task's own axis, with a series for each of the first cells.

use dopatime_runner::Point;
use dopatime_tasks::Outcome;
use indexmap::IndexMap;

use super::{ExperimentFigures, MOST, Mark, by_condition, join, position};
use crate::{Figure, Series, Style};

fn mark(x: impl Into<f64>, point: &Point) -> Mark {
    Mark { x: x.into(), y: point.value, se: point.se }
}

impl ExperimentFigures<'_> {
    pub(super) fn curve_figures(&self) -> Vec<Figure> {
        let task = self.plan.task();
        match (task.point, task.condition) {
            (Some(axis), _) => self.over_points(axis.label),
            (None, Some(axis)) => vec![self.over_conditions(axis.label)],
            (None, None) => vec![self.over_cells()],
        }
    }

    fn blank_figure(&self, name: String, subtitle: String, x: &str) -> Figure {
        let task = self.plan.task();
        let is_cut = self.headlines.len() > MOST;
        let cut = if is_cut { format!("The first {MOST} cells.") } else { String::new() };
        let title = join([task.title.into(), subtitle]);
        let figure = Figure::new(name, title, x, task.measure.label).captioned(self.caption(&cut));
        match self.plan.outcome() {
            Outcome::Proportion => figure.between(-0.02, 1.02),
            Outcome::Quantity => figure,
        }
    }

    /// For a task that has one number for each cell.
    fn over_cells(&self) -> Figure {
        let mut figure = self.blank_figure("figure-groups".into(), String::new(), "");
        let mut marks = Vec::new();
        for (place, cell) in (1..).zip(&self.curves) {
            let name = if cell.name.is_empty() { "all subjects" } else { &cell.name };
            figure.x.categories.push(name.into());
            marks.push(mark(place, &cell.points[0]));
        }
        figure.with(self.series(String::new(), 0, marks).drawn(Style::Dots))
    }

    fn over_conditions(&self, x: &str) -> Figure {
        let is_lone = self.curves.len() == 1;
        let subtitle = if is_lone { self.curves[0].name.clone() } else { String::new() };
        let mut figure = self.blank_figure("figure-curves".into(), subtitle, x);
        for (colour, cell) in self.curves.iter().enumerate() {
            let label = if is_lone { String::new() } else { cell.name.clone() };
            let marks = cell.points.iter().map(|point| mark(point.condition, point)).collect();
            figure.series.push(self.series(label, colour, marks));
        }
        figure
    }

    /// One cell's conditions share a figure. Several cells get a figure for each condition.
    fn over_points(&self, x: &str) -> Vec<Figure> {
        let mut by_subtitle: IndexMap<String, Vec<Series>> = IndexMap::new();
        for (cell_index, cell) in self.curves.iter().enumerate() {
            for (index, points) in by_condition(&cell.points).iter().take(MOST).enumerate() {
                let condition = self.condition_name(points[0].condition);
                let marks =
                    points.iter().map(|point| mark(position(&*cell.model, point), point)).collect();
                if self.curves.len() == 1 {
                    let series = self.series(condition, index, marks);
                    by_subtitle.entry(cell.name.clone()).or_default().push(series);
                } else {
                    let series = self.series(cell.name.clone(), cell_index, marks);
                    by_subtitle.entry(condition).or_default().push(series);
                }
            }
        }
        let mut figures = Vec::new();
        for (number, (subtitle, series)) in (1..=MOST).zip(by_subtitle) {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let blank = self.blank_figure(format!("figure-curves{suffix}"), subtitle, x);
            figures.push(Figure { series, ..blank });
        }
        figures
    }
}
