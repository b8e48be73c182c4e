//! `dopatime simulate` and `dopatime predict`.

use anyhow::Result;
use dopatime_fit::Needs;
use dopatime_report::ExperimentFigures;
use dopatime_runner::{Experiment, ExperimentError, Options, Plan, PlanTable, Shard, Totals};

use super::check_size;
use crate::callback::StopReason;
use crate::job::{Job, Output, Part, Source, Stream, TakePart, foreign_part};

/// An experiment's curves, simulated or exact.
pub(super) struct Curves {
    plan: Plan,
    exact: bool,
}

impl Curves {
    pub fn simulated(experiment: &Experiment, shards: u32) -> Result<Self, ExperimentError> {
        check_size(experiment.work()?, shards)?;
        Ok(Self { plan: experiment.plan()?, exact: false })
    }

    /// No trial is simulated, so their number sets no limit.
    pub fn exact(experiment: &Experiment) -> Result<Self, ExperimentError> {
        let plan = experiment.plan()?;
        plan.check_exact()?;
        Ok(Self { plan, exact: true })
    }

    fn plan_tables(&self) -> Vec<PlanTable> {
        if self.exact { vec![PlanTable::Summary] } else { self.plan.tables() }
    }
}

impl Job for Curves {
    fn tables(&self) -> Vec<&'static str> {
        self.plan_tables().into_iter().map(PlanTable::name).collect()
    }

    fn work(&self, shard: Shard) -> u64 {
        if self.exact { self.plan.cell_count() as u64 } else { self.plan.work(shard) }
    }

    fn parts(&self, shard: Shard, _: Needs, options: &Options, take: &mut TakePart) -> Result<()> {
        let mut reason = StopReason::default();
        let mut give = |part| reason.keep(take(part));
        if self.exact {
            let outcome =
                self.plan.predict(options, |cell, points| give(Part::Exact(cell.index, points)));
            reason.explain(outcome)
        } else {
            let outcome = self.plan.sums(shard, options, |sums| give(Part::Sums(sums)));
            reason.explain(outcome)
        }
    }

    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
        let layout = self.plan.summary_layout(self.exact);
        let mut figures =
            output.wants_report().then(|| ExperimentFigures::new(&self.plan, self.exact));
        output.table(PlanTable::Summary.name(), &layout.columns, &mut |rows| {
            let mut totals = Totals::new(&self.plan);
            source.parts(Needs::LEAST, &mut |part| {
                let finished_cell = match part {
                    Part::Sums(sums) if !self.exact => totals.add(sums)?,
                    Part::Exact(cell, points) if self.exact && cell < self.plan.cell_count() => {
                        Some((self.plan.cell(cell), points))
                    }
                    _ => return Err(foreign_part()),
                };
                let Some((cell, points)) = finished_cell else { return Ok(()) };
                if let Some(figures) = &mut figures {
                    figures.add(&cell, &points);
                }
                Ok(self.plan.summary_rows(&layout, &cell, &points, rows)?)
            })?;
            if self.exact { Ok(()) } else { Ok(totals.finish()?) }
        })?;
        figures.map_or(Ok(()), |figures| output.report(figures.report()))
    }

    fn streams(&self) -> Vec<Stream<'_>> {
        let stream = |table: PlanTable| Stream {
            name: table.name(),
            columns: self.plan.layout(table).columns,
            length: Some(self.plan.rows_in(table)),
            rows: Box::new(move |shard, options, rows| {
                Ok(self.plan.rows(table, shard, options, rows)?)
            }),
        };
        let tables = self.plan_tables().into_iter();
        tables.filter(|&table| table != PlanTable::Summary).map(stream).collect()
    }
}
