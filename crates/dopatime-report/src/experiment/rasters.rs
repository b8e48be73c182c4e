//! Single trials of each group's first subject, for a task that has a table of timed events.

use dopatime_tasks::{Batch, Context, Datum, Table};

use super::sweeps::Slice;
use super::{ExperimentFigures, MOST, join};
use crate::{Figure, Series, Style};

const TRIALS: u32 = 40;
/// A longer trial is thinned to this many steps.
const MOST_STEPS: usize = 1000;

/// A table of events, with the places of the columns that a raster needs.
struct Events {
    table: &'static str,
    trial: usize,
    length: usize,
    time: usize,
}

impl Events {
    fn of(table: &Table) -> Option<Self> {
        let place = |name| table.columns.iter().position(|column| *column == name);
        Some(Self {
            table: table.name,
            trial: place("trial")?,
            length: place("trial_length")?,
            time: place("time")?,
        })
    }
}

impl ExperimentFigures<'_> {
    pub(super) fn rasters(&self) -> Vec<Figure> {
        let events = self.plan.task().tables.iter().find_map(Events::of);
        let Some(events) = events.filter(|_| !self.exact) else { return Vec::new() };
        let slices = (1..=MOST / 2).zip(self.slices(&[]));
        slices.filter_map(|(number, slice)| self.raster(number, &slice, &events)).collect()
    }

    fn raster(&self, number: usize, slice: &Slice, events: &Events) -> Option<Figure> {
        let x = self.plan.task().point?;
        let cell = self.plan.cell(slice.first_cell);
        let subject = cell.subject(0).ok()?;
        let condition = *cell.model.conditions().get(slice.place)?;
        let trials = TRIALS.min(cell.model.trials());
        let mut length = 0.0_f64;

        let mut points = Vec::new();
        let mut keep = |row: &[Datum]| {
            length = row[events.length].number().unwrap_or(length);
            if let Some((time, trial)) = row[events.time].number().zip(row[events.trial].number())
                && (time as usize).is_multiple_of(cell.model.points(condition).div_ceil(MOST_STEPS))
            {
                points.push((time, trial));
            }
            Ok(())
        };
        let batch =
            Batch { trials: 0..trials, ..Batch::whole(&*subject.model, subject.key, condition) };
        subject.model.trace(events.table, &batch, &Context::default(), &mut keep).ok()?;

        let title =
            join(["Single trials".into(), self.cell_name(&cell), self.condition_name(condition)]);
        let mut figure = Figure::new(format!("figure-raster-{number}"), title, x.label, "Trial")
            .between(0.0, f64::from(trials + 1))
            .captioned("Each dot is a response of the first subject.")
            .with(Series::line("", 0, points).drawn(Style::Specks));
        figure.x.limits = Some((0.0, length));
        Some(figure)
    }
}
