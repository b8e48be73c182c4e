//! `dopatime simulate` and `dopatime predict`.

use anyhow::Result;
use dopatime_fit::Detail;
use dopatime_report::ExperimentFigures;
use dopatime_runner::{
    Experiment, ExperimentError, MAX_WORK, Options, Plan, PlanTable, RunError, Shard, Totals,
};
use dopatime_tasks::Rows;

use crate::job::{Halt, Job, Output, Part, Source, Stream, Take, foreign_part};

/// An experiment's curves, simulated or exact.
pub(super) struct Curves {
    plan: Plan,
    exact: bool,
}

impl Curves {
    pub fn simulated(experiment: &Experiment, shards: u32) -> Result<Self, ExperimentError> {
        let work = experiment.work()?;
        if work > MAX_WORK * f64::from(shards) {
            return Err(ExperimentError::Design(format!(
                "the run is too large: it takes about {work:.1e} steps, and one run or shard may take \
                 {MAX_WORK:.0e}; use fewer subjects, trials or swept values, or more shards"
            )));
        }
        Ok(Self { plan: experiment.plan()?, exact: false })
    }

    pub fn exact(experiment: &Experiment) -> Result<Self, ExperimentError> {
        // No trial is simulated, so their number sets no limit.
        let plan = experiment.plan()?;
        plan.check_exact().map(|()| Self { plan, exact: true })
    }
}

impl Job for Curves {
    fn tables(&self) -> Vec<&'static str> {
        let tables = if self.exact { vec![PlanTable::Summary] } else { self.plan.tables() };
        tables.into_iter().map(PlanTable::name).collect()
    }

    fn work(&self, shard: Shard) -> u64 {
        if self.exact { self.plan.cell_count() as u64 } else { self.plan.work(shard) }
    }

    fn parts(&self, shard: Shard, _: Detail, options: &Options, take: &mut Take) -> Result<()> {
        let mut halt = Halt::default();
        let outcome = match self.exact {
            true => match self
                .plan
                .predict(options, |cell, points| halt.unless(take(Part::Exact(cell.index, points))))
            {
                Err(RunError::Experiment(error)) => return Err(error.into()),
                Err(RunError::Stopped(stopped)) => Err(stopped),
                Ok(()) => Ok(()),
            },
            false => self.plan.sums(shard, options, |sums| halt.unless(take(Part::Sums(sums)))),
        };
        halt.or(outcome)
    }

    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
        let layout = self.plan.summary_layout(self.exact);
        let mut figures =
            output.wants_report().then(|| ExperimentFigures::new(&self.plan, self.exact));
        output.table(PlanTable::Summary.name(), &layout.columns, &mut |rows| {
            let mut totals = Totals::new(&self.plan);
            source.parts(Detail::Estimates, &mut |part| {
                let finished = match part {
                    Part::Sums(sums) if !self.exact => totals.add(sums)?,
                    Part::Exact(cell, points) if self.exact && cell < self.plan.cell_count() => {
                        Some((self.plan.cell(cell), points))
                    }
                    _ => return Err(foreign_part()),
                };
                let Some((cell, points)) = finished else { return Ok(()) };
                figures.iter_mut().for_each(|figures| figures.add(&cell, &points));
                Ok(self.plan.summary_rows(&layout, &cell, &points, rows)?)
            })?;
            if self.exact { Ok(()) } else { Ok(totals.finish()?) }
        })?;
        figures.map_or(Ok(()), |figures| output.report(figures.report()))
    }

    fn stream(&self, table: &str) -> Option<Stream> {
        let table = self.plan.find_table(table).ok()?;
        (table != PlanTable::Summary).then(|| Stream {
            columns: self.plan.layout(table).columns,
            rows: self.plan.rows_in(table),
        })
    }

    fn rows(&self, table: &str, shard: Shard, options: &Options, rows: &mut Rows) -> Result<()> {
        Ok(self.plan.rows(self.plan.find_table(table)?, shard, options, rows)?)
    }
}
