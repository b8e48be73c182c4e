//! The figures that suit an experiment, gathered while its results go by.

use dopatime_runner::{Cell, Plan, PlanTable, Point, Setting, Table};
use dopatime_tasks::{Batch, Context, Datum, Outcome, Parameter, Stopped, Value, row};

use crate::{Axis, Figure, HeatMap, Report, Section, Series, Style};

/// More series than this in a figure, or figures of one kind in a report, would be unreadable.
const MOST: usize = 12;
const MOST_CELLS_ACROSS: usize = 200;
const MOST_POINTS: usize = 2000;
const RASTER_TRIALS: u32 = 40;

/// One number that stands for a cell in one condition.
#[derive(Clone, Copy)]
struct Gist {
    condition: u32,
    value: Option<f64>,
    se: f64,
}

/// Gathers what figures need from each cell of an experiment, in bounded memory.
pub struct ExperimentFigures<'a> {
    plan: &'a Plan,
    exact: bool,
    /// The whole curves of the first cells, with the cells' names.
    curves: Vec<(String, Vec<Point>)>,
    gists: Vec<Vec<Gist>>,
    first_rows: Table,
}

fn axis_label(parameter: &Parameter) -> String {
    if parameter.unit.is_empty() {
        parameter.name.into()
    } else {
        format!("{} ({})", parameter.name, parameter.unit)
    }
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

impl<'a> ExperimentFigures<'a> {
    /// For a simulation of `plan`, or for its `exact` curves.
    pub fn new(plan: &'a Plan, exact: bool) -> Self {
        let first_rows = Table::new(PlanTable::Summary.name(), plan.summary_layout(exact).columns);
        Self { plan, exact, curves: Vec::new(), gists: Vec::new(), first_rows }
    }

    /// Takes the next cell.
    pub fn add(&mut self, cell: &Cell, points: &[Point]) {
        if self.curves.len() < MOST {
            self.curves.push((self.cell_name(cell), points.to_vec()));
        }
        let gist = |points: Vec<Point>| match self.plan.task().landmark {
            Some(landmark) => Gist {
                condition: points[0].condition,
                value: (landmark.read)(&curve(&points)),
                se: 0.0,
            },
            None => Gist {
                condition: points[0].condition,
                value: Some(points[0].value),
                se: points[0].se,
            },
        };
        self.gists.push(by_condition(points).into_iter().take(MOST).map(gist).collect());
        if self.first_rows.rows().len() <= 200 {
            let (layout, table) = (self.plan.summary_layout(self.exact), &mut self.first_rows);
            let mut keep = |row: &[Datum]| {
                table.push(row.iter().copied());
                if table.rows().len() > 200 { Err(Stopped) } else { Ok(()) }
            };
            self.plan.summary_rows(&layout, cell, points, &mut keep).ok();
        }
    }

    fn cell_name(&self, cell: &Cell) -> String {
        let swept = self
            .plan
            .experiment()
            .swept()
            .iter()
            .zip(&cell.swept)
            .filter(|((_, values), _)| values.len() > 1);
        join(
            cell.group
                .map(String::from)
                .into_iter()
                .chain(swept.map(|((name, _), value)| format!("{name} {value}"))),
        )
    }

    fn condition_name(&self, condition: u32) -> String {
        self.plan
            .task()
            .condition
            .map(|axis| format!("{} {condition}", axis.column))
            .unwrap_or_default()
    }

    fn caption(&self, about: &str) -> String {
        format!(
            "{about} {}",
            if self.exact {
                "Exact values."
            } else {
                "Simulated; bands and bars are ±1.96 standard errors."
            }
        )
    }

    fn series(&self, label: String, colour: usize, mut points: Vec<(f64, f64, f64)>) -> Series {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let points: Vec<_> =
            points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1)).collect();
        let series = Series::line(label, colour, points.iter().map(|point| (point.0, point.1)));
        let series = series.drawn(if points.len() <= 15 { Style::Marked } else { Style::Line });
        if points.iter().all(|point| point.2 == 0.0) {
            series
        } else {
            series.give_or_take(points.iter().map(|point| 1.96 * point.2))
        }
    }

    /// The measure along the task's own axis, with a series for each of the first cells.
    fn curve_figures(&self) -> Vec<Figure> {
        let task = self.plan.task();
        let start = |name: String, title: String, x: &str| {
            let cut = if self.gists.len() > MOST {
                format!("The first {MOST} cells.")
            } else {
                String::new()
            };
            let figure = Figure::new(name, title, x, task.measure.label)
                .captioned(self.caption(&cut).trim());
            match self.plan.outcome() {
                Outcome::Proportion => figure.between(-0.02, 1.02),
                Outcome::Quantity => figure,
            }
        };
        let Some(x) = task.point.or(task.condition) else {
            let mut figure = start("figure-groups".into(), task.title.into(), "");
            figure.x.categories = self
                .curves
                .iter()
                .map(|(name, _)| if name.is_empty() { "all subjects".into() } else { name.clone() })
                .collect();
            let points = (1..)
                .zip(&self.curves)
                .map(|(i, (_, points))| (i.into(), points[0].value, points[0].se));
            return vec![
                figure.with(self.series(String::new(), 0, points.collect()).drawn(Style::Dots)),
            ];
        };
        let along = |p: &Point| {
            (f64::from(if task.point.is_some() { p.point } else { p.condition }), p.value, p.se)
        };
        let mut figures: Vec<(u32, Figure)> = Vec::new();
        for (index, (name, points)) in self.curves.iter().enumerate() {
            let lines =
                if task.point.is_some() { by_condition(points) } else { vec![points.clone()] };
            for (line, points) in lines.iter().take(MOST).enumerate() {
                let condition = if task.point.is_some() {
                    self.condition_name(points[0].condition)
                } else {
                    String::new()
                };
                // One cell's conditions share a figure. Several cells get a figure for each condition.
                let (key, title, label, colour) = match self.curves.len() {
                    1 => (0, name.clone(), condition, line),
                    _ => (
                        if task.point.is_some() { points[0].condition } else { 0 },
                        condition,
                        name.clone(),
                        index,
                    ),
                };
                let place =
                    figures.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
                        let name = if figures.is_empty() {
                            "figure-curves".into()
                        } else {
                            format!("figure-curves-{}", figures.len() + 1)
                        };
                        figures.push((key, start(name, join([task.title.into(), title]), x.label)));
                        figures.len() - 1
                    });
                figures[place].1.series.push(self.series(
                    label,
                    colour,
                    points.iter().map(along).collect(),
                ));
            }
        }
        figures.into_iter().take(MOST).map(|(_, figure)| figure).collect()
    }

    /// The swept parameters that have several values, each with the distance between its cells.
    fn dimensions(&self) -> Vec<Dimension<'a>> {
        let (mut stride, mut dimensions) = (1, Vec::new());
        for (name, values) in self.plan.experiment().swept().iter().rev() {
            let parameter = self.plan.task().parameter(name).expect("a swept parameter exists");
            if values.len() > 1 {
                dimensions.insert(0, Dimension { parameter, values, stride });
            }
            stride *= values.len();
        }
        dimensions
    }

    /// Each group in each condition: its name, its first cell, and the condition's place.
    fn slices(&self, dimensions: &[Dimension]) -> Vec<(String, usize, usize)> {
        let per_group = self.gists.len() / self.plan.experiment().groups().len().max(1);
        let in_group = |first: usize| {
            let gists = &self.gists[first];
            let swept =
                |d: &Dimension| self.gists[first + d.stride][0].condition != gists[0].condition;
            let named = !dimensions.iter().any(swept);
            let group = self.plan.cell(first).group.unwrap_or("").to_owned();
            let condition = move |gist: &Gist| {
                if named { self.condition_name(gist.condition) } else { String::new() }
            };
            gists
                .iter()
                .enumerate()
                .map(move |(place, gist)| (join([group.clone(), condition(gist)]), first, place))
        };
        (0..self.gists.len()).step_by(per_group).flat_map(in_group).collect()
    }

    fn sweep_figures(&self) -> Vec<Figure> {
        let (task, dimensions) = (self.plan.task(), self.dimensions());
        let (label, slices) = (
            task.landmark.map_or(task.measure, |landmark| landmark.axis).label,
            self.slices(&dimensions),
        );
        let cut = if slices.len() > MOST {
            format!("The first {MOST} groups and conditions. ")
        } else {
            String::new()
        };
        let slices = slices.into_iter().take(MOST).enumerate();
        let read_off =
            if task.landmark.is_some() { "Read off each curve, with no model. " } else { "" };
        match &dimensions[..] {
            [] => Vec::new(),
            [across] => {
                let mut figure = Figure::new("figure-sweep", task.title, "", label);
                figure.caption = if task.landmark.is_some() {
                    cut + read_off
                } else {
                    self.caption(&cut).trim().into()
                };
                let places;
                (figure.x, places) = across.axis(false);
                for (colour, (name, first, place)) in slices {
                    let gist = |index: usize| self.gists[first + index * across.stride][place];
                    let points = places
                        .iter()
                        .filter_map(|&(index, x)| Some((x, gist(index).value?, gist(index).se)));
                    let series = self.series(name, colour, points.collect());
                    figure.series.push(if figure.x.categories.is_empty() {
                        series
                    } else {
                        series.drawn(Style::Dots)
                    });
                }
                vec![figure]
            }
            [held @ .., across, up] => {
                let held =
                    join(held.iter().map(|d| format!("{} {}", d.parameter.name, d.values[0])));
                let held = if held.is_empty() { held } else { format!("At {held}. ") };
                let ((x_axis, columns), (y_axis, rows)) = (across.axis(true), up.axis(true));
                let thinned = columns.len() < across.values.len() || rows.len() < up.values.len();
                let thinned =
                    if thinned { "Only evenly spaced values of the sweep are drawn. " } else { "" };
                let map = |(number, (name, first, place)): (usize, (String, usize, usize))| {
                    let value = |row: usize, column: usize| {
                        self.gists[first + column * across.stride + row * up.stride][place].value
                    };
                    let values = rows
                        .iter()
                        .map(|row| columns.iter().map(|column| value(row.0, column.0)).collect())
                        .collect();
                    let centres =
                        |places: &[(usize, f64)]| places.iter().map(|place| place.1).collect();
                    let heat = Some(HeatMap {
                        label: label.into(),
                        x: centres(&columns),
                        y: centres(&rows),
                        values,
                    });
                    let figure = Figure::new(
                        format!("figure-map-{}", number + 1),
                        join([task.title.into(), name]),
                        "",
                        "",
                    );
                    Figure { x: x_axis.clone(), y: y_axis.clone(), heat, ..figure }
                        .captioned(format!("{cut}{held}{thinned}{read_off}"))
                };
                slices.map(map).collect()
            }
        }
    }

    /// Single trials of each group's first subject, for a task that has a table of timed events.
    fn rasters(&self) -> Vec<Figure> {
        let task = self.plan.task();
        let column = |table: &dopatime_tasks::Table, name| {
            table.columns.iter().position(|column| *column == name)
        };
        let timed = task
            .tables
            .iter()
            .find_map(|table| Some((table.name, column(table, "trial")?, column(table, "time")?)));
        let (Some((table, trial, time)), Some(x), false) = (timed, task.point, self.exact) else {
            return Vec::new();
        };
        let raster = |(number, (_, first, place)): (usize, (String, usize, usize))| {
            let cell = self.plan.cell(first);
            let (subject, condition) = (cell.subject(0).ok()?, cell.model.conditions()[place]);
            let batch = Batch {
                trials: 0..RASTER_TRIALS.min(cell.model.trials()),
                ..Batch::whole(&*subject.model, subject.key, condition)
            };
            let (mut points, length) = (Vec::new(), cell.model.points(condition));
            let mut keep =
                |row: &[Datum]| {
                    points.extend(row[time].number().zip(row[trial].number()).filter(
                        |(time, _)| (*time as usize).is_multiple_of(length.div_ceil(1000)),
                    ));
                    Ok(())
                };
            subject.model.trace(table, &batch, &Context::default(), &mut keep).ok()?;
            let title = join([
                "Single trials".into(),
                self.cell_name(&cell),
                self.condition_name(condition),
            ]);
            let mut figure =
                Figure::new(format!("figure-raster-{}", number + 1), title, x.label, "Trial");
            figure.x.limits = Some((0.0, length as f64));
            let figure = figure
                .between(0.0, f64::from(batch.trials.end + 1))
                .captioned("Each dot is a response of the first subject.");
            Some(figure.with(Series::line("", 0, points).drawn(Style::Specks)))
        };
        self.slices(&[]).into_iter().take(MOST / 2).enumerate().filter_map(raster).collect()
    }

    /// Curves by group, lines for a sweep of one parameter, heat maps for two, and rasters.
    pub fn figures(&self) -> Vec<Figure> {
        let (task, mut figures) = (self.plan.task(), self.sweep_figures());
        let has_axis = task.point.or(task.condition).is_some() && self.curves[0].1.len() > 1;
        if figures.is_empty() || (has_axis && self.gists.len() <= MOST) {
            figures.splice(0..0, self.curve_figures());
        }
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
}

struct Dimension<'a> {
    parameter: &'static Parameter,
    values: &'a [Value],
    stride: usize,
}

impl Dimension<'_> {
    /// Its axis, and the index and position of each value that is drawn. A `grid` needs even steps.
    fn axis(&self, grid: bool) -> (Axis, Vec<(usize, f64)>) {
        let mut axis = Axis { label: axis_label(self.parameter), ..Axis::default() };
        let every = if grid { self.values.len().div_ceil(MOST_CELLS_ACROSS) } else { 1 };
        let drawn = self.values.iter().enumerate().step_by(every);
        let numbers: Option<Vec<(usize, f64)>> =
            drawn.clone().map(|(index, value)| Some((index, value.number()?))).collect();
        let even = |numbers: &Vec<(usize, f64)>| {
            let step = numbers[1].1 - numbers[0].1;
            step > 0.0
                && numbers.windows(2).all(|pair| (pair[1].1 - pair[0].1 - step).abs() < 1e-6 * step)
        };
        if let Some(numbers) =
            numbers.filter(|numbers| !grid || (numbers.len() > 8 && even(numbers)))
        {
            return (axis, numbers);
        }
        axis.categories = drawn.clone().map(|(_, value)| value.to_string()).collect();
        (axis, drawn.zip(1..).map(|((index, _), place)| (index, f64::from(place))).collect())
    }
}

/// What an experiment changes from the defaults.
pub(crate) fn settings_section(experiment: &dopatime_runner::Experiment) -> Section {
    let mut table = Table::new("settings", ["applies to", "parameter", "value"]);
    let all = [("all", experiment.settings())].into_iter();
    for (whom, changes) in all.chain(
        [experiment.groups(), experiment.theories(), experiment.designs()]
            .into_iter()
            .flatten()
            .map(|(name, changes)| (name.as_str(), changes)),
    ) {
        let declared = experiment.task().parameters.iter().map(|parameter| parameter.name);
        for (name, setting) in declared.filter_map(|name| Some((name, changes.get(name)?))) {
            let value = match setting {
                Setting::Fixed(value)
                    if whom == "all" && experiment.task().settings().get(name) == Ok(value) =>
                {
                    continue;
                }
                Setting::Fixed(value) => value.to_string(),
                Setting::Normal { mean, sd } => format!("mean {mean}, sd {sd}"),
            };
            table.push(row![whom, name, &*value]);
        }
    }
    for (&name, values) in experiment.swept() {
        let shown = match &values[..] {
            [first, .., last] if values.len() > MOST => {
                format!("{} values from {first} to {last}", values.len())
            }
            _ => join(values.iter().map(Value::to_string)),
        };
        table.push(row!["sweep", name, &*shown]);
    }
    let section = Section::new(
        "Settings",
        format!(
            "The seed is {}. Parameters that are not listed have their defaults.",
            experiment.seed
        ),
    );
    if table.rows().len() > 0 { section.listing(table) } else { section }
}
