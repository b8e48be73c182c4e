//! How results change over a sweep: lines for one parameter, and heat maps for two.

use dopatime_runner::{Cell, Point};
use dopatime_tasks::{Parameter, Value};

use super::{ExperimentFigures, MOST, Mark, by_condition, join, position};
use crate::words::{at_value, parameter_label};
use crate::{Axis, Figure, HeatMap, Style};

const MOST_CELLS_ACROSS: usize = 200;

/// The one number that a sweep shows for a cell in one condition: the landmark of its curve. A task
/// that has no landmark shows the measure itself, at each condition or point.
#[derive(Clone, Copy)]
pub(super) struct Headline {
    /// The condition or point that it is for.
    at: f64,
    value: Option<f64>,
    se: f64,
}

impl Headline {
    /// A cell's first few.
    pub fn all(cell: &Cell, points: &[Point]) -> Vec<Self> {
        let task = cell.settings.task();
        let position = |point: &Point| position(&*cell.model, point);
        let Some(landmark) = task.landmark else {
            let measure = |point: &Point| Self {
                at: if task.condition.is_some() { point.condition.into() } else { position(point) },
                value: Some(point.value),
                se: point.se,
            };
            return points.iter().take(MOST).map(measure).collect();
        };
        let read = |points: &Vec<Point>| Self {
            at: points[0].condition.into(),
            value: (landmark.read)(&Vec::from_iter(points.iter().map(|p| (position(p), p.value)))),
            se: 0.0,
        };
        by_condition(points).iter().take(MOST).map(read).collect()
    }
}

/// One group's headline, followed through the sweep.
pub(super) struct Slice {
    name: String,
    /// The group's first cell.
    pub first_cell: usize,
    /// The headline's place among a cell's.
    pub place: usize,
}

/// A swept parameter that has several values.
pub(super) struct Dimension<'a> {
    parameter: &'static Parameter,
    values: &'a [Value],
    /// The distance between cells with neighbouring values.
    stride: usize,
}

/// A swept value that is drawn.
struct Tick {
    /// The distance of its cell from that of the first value.
    offset: usize,
    position: f64,
}

fn is_evenly_spaced(ticks: &[Tick]) -> bool {
    let step = ticks[1].position - ticks[0].position;
    let is_step = |pair: &[Tick]| (pair[1].position - pair[0].position - step).abs() < 1e-6 * step;
    step > 0.0 && ticks.windows(2).all(is_step)
}

impl Dimension<'_> {
    /// Its axis, and the values that are drawn. A `grid` needs even steps.
    fn axis(&self, grid: bool) -> (Axis, Vec<Tick>) {
        let mut axis = Axis { label: parameter_label(self.parameter), ..Axis::default() };
        let every = if grid { self.values.len().div_ceil(MOST_CELLS_ACROSS) } else { 1 };
        let drawn = self.values.iter().enumerate().step_by(every);

        let tick = |index: usize, position| Tick { offset: index * self.stride, position };
        let numeric: Option<Vec<Tick>> =
            drawn.clone().map(|(index, value)| Some(tick(index, value.number()?))).collect();
        if let Some(ticks) = numeric
            && (!grid || (ticks.len() > 8 && is_evenly_spaced(&ticks)))
        {
            return (axis, ticks);
        }
        let mut ticks = Vec::new();
        for (position, (index, value)) in (1_u32..).zip(drawn) {
            axis.categories.push(value.to_string());
            ticks.push(tick(index, position.into()));
        }
        (axis, ticks)
    }
}

impl<'a> ExperimentFigures<'a> {
    pub(super) fn sweep_figures(&self) -> Vec<Figure> {
        let dimensions = self.dimensions();
        let mut slices = self.slices(&dimensions);
        let mut caption = String::new();
        if slices.len() > MOST {
            caption = format!("The first {MOST} groups and conditions. ");
            slices.truncate(MOST);
        }
        match &dimensions[..] {
            [] => Vec::new(),
            [across] => vec![self.lines(across, slices, caption)],
            [held @ .., across, up] => {
                if !held.is_empty() {
                    let value =
                        |d: &Dimension| at_value(&parameter_label(d.parameter), &d.values[0]);
                    caption += &format!("At {}. ", join(held.iter().map(value)));
                }
                self.heat_maps(across, up, slices, caption)
            }
        }
    }

    fn dimensions(&self) -> Vec<Dimension<'a>> {
        let mut dimensions = Vec::new();
        let mut stride = 1;
        for (name, values) in self.plan.experiment().swept().iter().rev() {
            let parameter = self.plan.task().parameter(name).expect("a swept parameter exists");
            if values.len() > 1 {
                dimensions.insert(0, Dimension { parameter, values, stride });
            }
            stride *= values.len();
        }
        dimensions
    }

    /// Each headline of each group in each of the experiment's conditions.
    pub(super) fn slices(&self, dimensions: &[Dimension]) -> Vec<Slice> {
        let task = self.plan.task();
        let axis = task.condition.or(task.point.filter(|_| task.landmark.is_none()));
        let mut slices = Vec::new();
        for first_cell in (0..self.headlines.len()).step_by(self.plan.sweep_count()) {
            let headlines = &self.headlines[first_cell];
            // A condition that is itself swept has no one value to be named by.
            let moves =
                |d: &Dimension| self.headlines[first_cell + d.stride][0].at != headlines[0].at;
            let axis = axis.filter(|_| !dimensions.iter().any(moves));
            let Cell { group, condition, .. } = self.plan.cell(first_cell);
            let whose = join(group.into_iter().chain(condition).map(String::from));
            for (place, headline) in headlines.iter().enumerate() {
                let at = axis.map(|axis| at_value(axis.label, headline.at));
                let name = join([whose.clone(), at.unwrap_or_default()]);
                slices.push(Slice { name, first_cell, place });
            }
        }
        slices
    }

    fn headline(&self, slice: &Slice, offset: usize) -> Headline {
        self.headlines[slice.first_cell + offset][slice.place]
    }

    fn headline_label(&self) -> &'static str {
        let task = self.plan.task();
        task.landmark.map_or(task.measure, |landmark| landmark.axis).label
    }

    fn landmark_caption(&self) -> Option<&'static str> {
        self.plan.task().landmark.map(|_| "Read off each curve, with no model. ")
    }

    fn lines(&self, across: &Dimension, slices: Vec<Slice>, caption: String) -> Figure {
        let (x, ticks) = across.axis(false);
        let title = self.plan.task().title;
        let mut figure =
            Figure { x, ..Figure::new("figure-sweep", title, "", self.headline_label()) };
        figure.caption = match self.landmark_caption() {
            Some(source) => caption + source,
            None => self.caption(&caption),
        };
        for (colour, slice) in slices.into_iter().enumerate() {
            let mark = |tick: &Tick| {
                let headline = self.headline(&slice, tick.offset);
                Some(Mark { x: tick.position, y: headline.value?, se: headline.se })
            };
            let marks = ticks.iter().filter_map(mark).collect();
            let series = self.series(slice.name, colour, marks);
            let is_numeric = figure.x.categories.is_empty();
            figure.series.push(if is_numeric { series } else { series.drawn(Style::Dots) });
        }
        figure
    }

    fn heat_maps(
        &self,
        across: &Dimension,
        up: &Dimension,
        slices: Vec<Slice>,
        mut caption: String,
    ) -> Vec<Figure> {
        let (x, columns) = across.axis(true);
        let (y, rows) = up.axis(true);
        if columns.len() < across.values.len() || rows.len() < up.values.len() {
            caption += "Only evenly spaced values of the sweep are drawn. ";
        }
        caption += self.landmark_caption().unwrap_or("");

        let positions = |ticks: &[Tick]| ticks.iter().map(|tick| tick.position).collect();
        let mut figures = Vec::new();
        for (number, slice) in (1..).zip(slices) {
            let row_values = |row: &Tick| {
                let value = |column: &Tick| self.headline(&slice, row.offset + column.offset).value;
                columns.iter().map(value).collect()
            };
            let heat = HeatMap {
                label: self.headline_label().into(),
                x: positions(&columns),
                y: positions(&rows),
                values: rows.iter().map(row_values).collect(),
            };
            let title = join([self.plan.task().title.into(), slice.name]);
            let blank = Figure::new(format!("figure-map-{number}"), title, "", "");
            let figure = Figure { x: x.clone(), y: y.clone(), heat: Some(heat), ..blank };
            figures.push(figure.captioned(&caption));
        }
        figures
    }
}
