//! Each command's job.

mod fit;
mod import;
mod next_study;
mod params;
mod reproduce;
mod simulate;
mod study;

use std::ops::Range;

use anyhow::{Context, Result};
use dopatime_fit::Needs;
use dopatime_io::Record;
use dopatime_io::data::skipped_table;
use dopatime_runner::{ExperimentError, MAX_WORK, Options};
use dopatime_study::{Design, Power, Recovery};
use dopatime_tasks::data::SkippedRow;
use rayon::prelude::*;

use self::fit::Fitting;
use self::import::Import;
use self::simulate::Curves;
use self::study::planning;
use crate::job::{Job, Output, Part, Source, Stream, TakePart, foreign_part};
use crate::request::Command;

/// The name of the table of rows that were left out.
const SKIPPED: &str = "skipped";

/// The job of a `command` with a `record`'s seed, experiment and data, for a run in so many `shards`.
pub(crate) fn build(command: &Command, record: &Record, shards: u32) -> Result<Box<dyn Job>> {
    let experiment = || record.experiment.as_ref().context("the run has no task");
    Ok(match command {
        Command::Simulate => Box::new(Curves::simulated(experiment()?, shards)?),
        Command::Predict => Box::new(Curves::exact(experiment()?)?),
        Command::Params => Box::new(params::Params { task: experiment()?.task() }),
        Command::Reproduce => Box::new(reproduce::Reproduce { seed: record.seed }),
        Command::Fit(fit) => Box::new(Fitting::new(fit, record)?),
        Command::ImportMedpc(options) => Box::new(Import::medpc(options)?),
        Command::ImportEvents(options) => Box::new(Import::events(options)?),
        Command::Power(options) => {
            planning(Power::new, experiment()?, options.try_into()?, shards)?
        }
        Command::Recover(options) => {
            planning(Recovery::new, experiment()?, options.into(), shards)?
        }
        Command::Design(options) => planning(Design::new, experiment()?, options.into(), shards)?,
    })
}

/// Refuses a run of more simulated `steps` than its `shards` can be expected to do.
fn check_size(steps: f64, shards: u32) -> Result<(), ExperimentError> {
    if steps <= MAX_WORK * f64::from(shards) {
        return Ok(());
    }
    Err(ExperimentError::Design(format!(
        "the run is too large: it takes about {steps:.1e} steps, and one run or shard may take \
         {MAX_WORK:.0e}; use fewer subjects, trials or swept values, or more shards"
    )))
}

/// Finishes a job whose one part is its report.
fn finished_report(source: &dyn Source, output: &mut dyn Output) -> Result<()> {
    source.parts(Needs::LEAST, &mut |part| {
        let Part::Report(report) = part else { return Err(foreign_part()) };
        for table in report.sections.iter().flat_map(|section| &section.tables) {
            output.whole(table)?;
        }
        output.report(report)
    })
}

/// Makes the parts with these `numbers` on all threads, and gives them to `take` in order. Only one
/// wave of them is held at a time.
fn in_waves(
    numbers: Range<u64>,
    options: &Options,
    make: impl Fn(u64) -> Result<Part> + Sync,
    take: &mut TakePart,
) -> Result<()> {
    let wave_size = 256 * rayon::current_num_threads();
    let make_and_count = |number| {
        let part = make(number)?;
        options.advance(1)?;
        Ok(part)
    };
    for first in numbers.clone().step_by(wave_size) {
        let wave = first..numbers.end.min(first + wave_size as u64);
        let parts: Vec<_> = wave.into_par_iter().map(make_and_count).collect::<Result<_>>()?;
        parts.into_iter().try_for_each(&mut *take)?;
    }
    Ok(())
}

/// The rows that `--skip-corrupt` left out. They are the same for every shard, so the first has them.
fn skipped_stream(skipped: &[SkippedRow]) -> Stream<'_> {
    Stream {
        name: SKIPPED,
        columns: skipped_table(&[]).columns,
        length: None,
        rows: Box::new(move |shard, _, rows| match shard.number() {
            1 => Ok(skipped_table(skipped).send(rows)?),
            _ => Ok(()),
        }),
    }
}
