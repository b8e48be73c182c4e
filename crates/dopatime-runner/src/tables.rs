//! The tables of an experiment, row by row.

use dopatime_tasks::{
    Batch, Datum, Outcome, Rows, SIMULATED_BY, Stopped, Tally, Task, UnknownName, find_name, row,
};

use crate::plan::Size;
use crate::schedule::Simulated;
use crate::{Cell, ExperimentError, Layout, Options, Plan, Point, RunError, Shard, Subject, Table};

/// One of a plan's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanTable {
    /// The main table, with a row for each cell at each point.
    Summary,
    /// A row for each subject at each point.
    Subjects,
    /// One of the task's own, with a row for each trial or step.
    Trace(&'static dopatime_tasks::Table),
}

impl PlanTable {
    /// Its name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Summary => "summary",
            Self::Subjects => "subjects",
            Self::Trace(table) => table.name,
        }
    }
}

/// Consecutive subjects of one cell, kept until their rows are written.
struct Stretch {
    cell: usize,
    first: u32,
    subjects: Vec<Subject>,
    tallies: Vec<Vec<Tally>>,
}

impl Plan {
    /// Its tables, the main one first.
    pub fn tables(&self) -> Vec<PlanTable> {
        let mut tables = vec![PlanTable::Summary, PlanTable::Subjects];
        tables.extend(self.task().tables.iter().map(PlanTable::Trace));
        tables
    }

    /// The table that a person means by `name`.
    pub fn find_table(&self, name: &str) -> Result<PlanTable, UnknownName> {
        let tables = self.tables();
        let names = tables.iter().map(|table| table.name());
        Ok(tables[find_name(format_args!("{} table", self.task().name), name, names)?])
    }

    /// Simulates everything, and gives the whole of the table with this name.
    pub fn table(&self, name: &str, options: &Options) -> Result<Table, RunError> {
        let which = self.find_table(name).map_err(ExperimentError::from)?;
        let mut table = Table::new(which.name(), self.layout(which).columns);
        self.rows(which, Shard::WHOLE, options, &mut |row| {
            table.push(row.iter().copied());
            Ok(())
        })?;
        Ok(table)
    }

    /// The column for the spread of a quantity. A proportion needs none.
    fn cv_column(&self) -> Option<&'static str> {
        (self.outcome() == Outcome::Quantity).then_some("cv")
    }

    fn hits_column(&self) -> Option<&'static str> {
        Some(self.task().hits).filter(|column| !column.is_empty())
    }

    fn place_columns(&self) -> impl Iterator<Item = &'static str> {
        self.task().condition.into_iter().chain(self.task().point).map(|axis| axis.column)
    }

    fn place<'a>(
        &self,
        cell: &Cell,
        condition: u32,
        point: u32,
    ) -> impl Iterator<Item = Datum<'a>> {
        let task = self.task();
        let condition = task.condition.map(|_| condition.into());
        condition.into_iter().chain(task.point.map(|_| cell.model.shown(point)))
    }

    /// The layout of the main table, of a simulation or of `exact` curves.
    pub fn summary_layout(&self, exact: bool) -> Layout {
        let mut own: Vec<_> = self.place_columns().collect();
        own.push(self.task().measure.column);
        if exact {
            own.extend(self.task().learnt);
        } else {
            own.push("se");
            own.extend(self.cv_column());
        }
        Layout::new(self, &own)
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
            row.extend(self.place(cell, point.condition, point.point));
            // The layout leaves off the last of these where they do not apply.
            row.extend(row![point.value, point.learnt.unwrap_or(point.se), point.cv]);
            rows(&row[..layout.columns.len()])
        })
    }

    /// The parameters that the subjects table has a column for.
    fn subject_parameters(&self) -> Vec<&'static str> {
        self.varied().into_iter().filter(|&name| Some(name) != self.task().learnt).collect()
    }

    /// The layout of a table of a simulation.
    pub fn layout(&self, table: PlanTable) -> Layout {
        let task = self.task();
        let mut own = vec!["subject"];
        let mut numbered = Vec::new();
        match table {
            PlanTable::Summary => return self.summary_layout(false),
            PlanTable::Subjects => {
                own.extend(self.subject_parameters());
                own.extend(self.place_columns());
                own.extend(self.hits_column());
                own.extend(["total", task.measure.column]);
                own.extend(self.cv_column());
                own.extend(task.learnt);
                own.extend(task.follows_fitted_model().then_some(SIMULATED_BY));
            }
            PlanTable::Trace(table) => {
                own.extend(table.columns);
                if let Some(stem) = table.numbered {
                    numbered.extend((1..=self.numbered_columns).map(|i| format!("{stem}_{i}")));
                }
            }
        }
        let own: Vec<String> = own.into_iter().map(String::from).chain(numbered).collect();
        Layout::new(self, &own)
    }

    /// About how many rows a table has.
    pub fn rows_in(&self, table: PlanTable) -> f64 {
        let rows = |(index, size): (usize, &Size)| match table {
            PlanTable::Summary => size.points as f64,
            PlanTable::Subjects => size.points as f64 * f64::from(size.subjects),
            PlanTable::Trace(table) => {
                let model = self.cell(index).model;
                let rows = model.conditions().iter().map(|&c| model.rows(table.name, c) as f64);
                rows.sum::<f64>() * f64::from(size.subjects)
            }
        };
        let sample = self.sizes.iter().enumerate().step_by(self.sizes.len().div_ceil(500) | 1);
        sample.clone().map(rows).sum::<f64>() * self.sizes.len() as f64 / sample.count() as f64
    }

    /// Simulates a shard, and gives `rows` its part of a table.
    ///
    /// A row of the summary needs all of a cell's subjects, so the first shard gives that whole
    /// table. To share its work, use [`sums`](Self::sums).
    pub fn rows(
        &self,
        table: PlanTable,
        shard: Shard,
        options: &Options,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        let layout = self.layout(table);
        match table {
            PlanTable::Summary if shard.number() > 1 => Ok(()),
            PlanTable::Summary => {
                for (cell, points) in self.cells().zip(self.curves(options)?) {
                    self.summary_rows(&layout, &cell, &points, rows)?;
                }
                Ok(())
            }
            PlanTable::Subjects => self.subject_rows(&layout, shard, options, rows),
            PlanTable::Trace(table) => self.trace_rows(table.name, &layout, shard, options, rows),
        }
    }

    fn trace_rows(
        &self,
        table: &str,
        layout: &Layout,
        shard: Shard,
        options: &Options,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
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
        let keep = |done: Simulated| Stretch {
            cell: done.cell.index,
            first: done.first,
            subjects: done.subjects.to_vec(),
            tallies: done.tallies.to_vec(),
        };
        self.run(shard, false, options, keep, |Stretch { cell, first, subjects, tallies }| {
            let cell = self.cell(cell);
            let trials = cell.model.trials();
            let fitted_model = cell.settings.get(Task::MODEL).ok().map(Datum::from);
            let mut row = layout.labels(&cell);
            let labels = row.len();
            for (number, (subject, tallies)) in (first + 1..).zip(subjects.iter().zip(tallies)) {
                row.truncate(labels);
                row.push(number.into());
                row.extend(
                    parameters.iter().map(|name| Datum::from(subject.value(name, &cell.settings))),
                );
                let own = row.len();
                for (&condition, tally) in subject.model.conditions().iter().zip(tallies) {
                    for (index, total) in tally.totals().enumerate() {
                        let measure =
                            total as f64 / (f64::from(trials) * subject.model.unit(index));
                        row.truncate(own);
                        row.extend(self.place(&cell, condition, subject.model.point(index)));
                        row.extend(self.hits_column().map(|_| Datum::from(total as i64)));
                        row.extend(row![trials, measure]);
                        row.extend(tally.quantities.get(index).map(|sums| Datum::from(sums.cv())));
                        row.extend(self.task().learnt.map(|_| Datum::from(tally.learnt)));
                        row.extend(fitted_model);
                        rows(&row)?;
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
