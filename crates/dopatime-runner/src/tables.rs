//! The tables of an experiment, row by row.

use dopatime_tasks::{Batch, Datum, Rows, Stopped, UnknownName, find_name};

use crate::schedule::Simulated;
use crate::{Cell, Options, Plan, Point, Shard};

/// The name of the main table.
pub const SUMMARY: &str = "summary";
/// The name of the table with a row for each subject at each point.
pub const SUBJECTS: &str = "subjects";

/// A table's columns: the group and the swept parameters, and then its own.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The columns' names.
    pub columns: Vec<String>,
    /// For each label of a cell, whether it is shown. One that the table has anyway is not.
    shown: Vec<bool>,
}

impl Layout {
    /// A table of `plan` whose `own` columns are these.
    pub fn new<S: AsRef<str>>(plan: &Plan, own: &[S]) -> Self {
        let experiment = plan.experiment();
        let group = (!experiment.groups().is_empty()).then_some("group");
        let labels = group.into_iter().chain(experiment.swept().keys().copied());
        let own = own.iter().map(AsRef::as_ref);
        let is_shown = |label: &&str| own.clone().all(|column| column != *label);
        Self {
            shown: labels.clone().map(|label| is_shown(&label)).collect(),
            columns: labels.filter(is_shown).chain(own.clone()).map(Into::into).collect(),
        }
    }

    /// The start of each of a cell's rows.
    pub fn labels<'a>(&self, cell: &Cell<'a>) -> Vec<Datum<'a>> {
        cell.labels()
            .zip(&self.shown)
            .filter(|(_, shown)| **shown)
            .map(|(label, _)| label)
            .collect()
    }
}

impl Plan {
    /// The names of its tables, the main one first.
    pub fn table_names(&self) -> Vec<&'static str> {
        [SUMMARY, SUBJECTS]
            .into_iter()
            .chain(self.task().tables.iter().map(|table| table.name))
            .collect()
    }

    /// The name of the table that a person means by `name`.
    pub fn find_table(&self, name: &str) -> Result<&'static str, UnknownName> {
        let names = self.table_names();
        Ok(names
            [find_name(format_args!("{} table", self.task().name), name, names.iter().copied())?])
    }

    fn place_columns(&self) -> impl Iterator<Item = &'static str> {
        self.task().condition.into_iter().chain(self.task().point).map(|axis| axis.column)
    }

    fn place<'a>(&self, condition: u32, point: u32) -> impl Iterator<Item = Datum<'a>> {
        let task = self.task();
        task.condition
            .map(|_| condition)
            .into_iter()
            .chain(task.point.map(|_| point))
            .map(Datum::from)
    }

    /// The layout of the main table, of a simulation or of `exact` curves.
    pub fn summary_layout(&self, exact: bool) -> Layout {
        let last = if exact { self.task().learnt } else { Some("se") };
        Layout::new(
            self,
            &self
                .place_columns()
                .chain([self.task().measure.column])
                .chain(last)
                .collect::<Vec<_>>(),
        )
    }

    /// Gives `rows` one cell's part of the main table.
    pub fn summary_rows(
        &self,
        layout: &Layout,
        cell: &Cell,
        points: &[Point],
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        let mut row = layout.labels(cell);
        let labels = row.len();
        points.iter().try_for_each(|point| {
            row.truncate(labels);
            row.extend(self.place(point.condition, point.point));
            row.extend([point.value, point.learnt.unwrap_or(point.se)].map(Datum::Real));
            rows(&row[..layout.columns.len()])
        })
    }

    /// The parameters that the subjects table has a column for.
    fn subject_parameters(&self) -> Vec<&'static str> {
        self.varied().into_iter().filter(|&name| Some(name) != self.task().learnt).collect()
    }

    /// The layout of any table but the main one.
    pub fn layout(&self, table: &str) -> Layout {
        let task = self.task();
        let mut own = vec!["subject".to_owned()];
        match task.tables.iter().find(|known| known.name == table) {
            Some(table) => {
                own.extend(table.columns.iter().map(|&column| column.into()));
                own.extend(table.numbered.iter().flat_map(|stem| {
                    (1..=self.numbered_columns).map(move |i| format!("{stem}_{i}"))
                }));
            }
            None => {
                let counts =
                    [task.hits, "total", task.measure.column].into_iter().chain(task.learnt);
                own.extend(
                    self.subject_parameters()
                        .into_iter()
                        .chain(self.place_columns())
                        .chain(counts)
                        .map(Into::into),
                );
            }
        }
        Layout::new(self, &own)
    }

    /// About how many rows a table has.
    pub fn rows_in(&self, table: &str) -> f64 {
        let rows = |(index, size): (usize, &crate::plan::Size)| match table {
            SUMMARY => size.points as f64,
            SUBJECTS => size.points as f64 * f64::from(size.subjects),
            _ => {
                let model = self.cell(index).model;
                model.conditions().iter().map(|&c| model.rows(table, c) as f64).sum::<f64>()
                    * f64::from(size.subjects)
            }
        };
        let sample = self.sizes.iter().enumerate().step_by(self.sizes.len().div_ceil(500) | 1);
        sample.clone().map(rows).sum::<f64>() * self.sizes.len() as f64 / sample.count() as f64
    }

    /// Simulates a shard, and gives `rows` its part of any table but the main one, as it goes.
    pub fn rows(
        &self,
        table: &str,
        shard: Shard,
        options: &Options,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        let layout = self.layout(table);
        if table == SUBJECTS {
            return self.subject_rows(&layout, shard, options, rows);
        }
        options.with_context(|context| {
            for (cell, subjects) in self.spans(shard) {
                let cell = self.cell(cell);
                let mut row = layout.labels(&cell);
                let labels = row.len();
                for index in subjects {
                    let subject = cell.subject(index).expect("the plan checked every subject");
                    row.truncate(labels);
                    row.push((index + 1).into());
                    let mut spare: Vec<Datum> = Vec::new();
                    for &condition in subject.model.conditions() {
                        let batch = Batch::whole(&*subject.model, subject.key, condition);
                        subject.model.trace(table, &batch, context, &mut |own| {
                            let mut whole = reuse(std::mem::take(&mut spare));
                            whole.extend_from_slice(&row);
                            whole.extend_from_slice(own);
                            whole.resize(layout.columns.len(), Datum::Empty);
                            let taken = rows(&whole);
                            spare = reuse(whole);
                            taken
                        })?;
                    }
                }
            }
            Ok(())
        })
    }

    fn subject_rows(
        &self,
        layout: &Layout,
        shard: Shard,
        options: &Options,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        let parameters = self.subject_parameters();
        let keep = |done: Simulated| {
            (done.cell.index, done.first, done.subjects.to_vec(), done.tallies.to_vec())
        };
        self.run(shard, false, options, keep, |(cell, first, subjects, tallies)| {
            let cell = self.cell(cell);
            let (mut row, trials) = (layout.labels(&cell), cell.model.trials());
            let labels = row.len();
            for (number, (subject, tallies)) in (first + 1..).zip(subjects.iter().zip(tallies)) {
                row.truncate(labels);
                row.push(number.into());
                row.extend(
                    parameters.iter().map(|name| Datum::from(subject.value(name, &cell.settings))),
                );
                let own = row.len();
                for (&condition, tally) in subject.model.conditions().iter().zip(tallies) {
                    for (index, &hits) in tally.hits.iter().enumerate() {
                        row.truncate(own);
                        row.extend(self.place(condition, subject.model.point(index)));
                        row.extend(dopatime_tasks::row![
                            hits,
                            trials,
                            f64::from(hits) / f64::from(trials),
                            tally.learnt
                        ]);
                        rows(&row[..layout.columns.len()])?;
                    }
                }
            }
            Ok(())
        })
    }
}

/// The same memory, emptied, for values that borrow from elsewhere.
fn reuse<'a>(mut row: Vec<Datum<'_>>) -> Vec<Datum<'a>> {
    row.clear();
    row.into_iter().map(|_| Datum::Empty).collect()
}
