//! Each command's job.

pub(crate) mod fit;
pub(crate) mod import;
mod params;
mod reproduce;
mod simulate;
mod study;

use anyhow::{Context, Result, bail};
use dopatime_fit::study::{Design, Power, Recovery, Study};
use dopatime_fit::{Detail, FitError};
use dopatime_io::Record;
use dopatime_runner::Experiment;
use serde::de::DeserializeOwned;

use self::fit::Fitting;
use crate::job::{Job, Output, Part, Source, foreign_part};

/// The job that a record describes, for a run in this many shards.
pub(crate) fn build(record: &Record, shards: u32) -> Result<Box<dyn Job>> {
    let experiment = || record.experiment.as_ref().context("the run has no task");
    Ok(match record.command.as_deref().unwrap_or("simulate") {
        "simulate" => Box::new(simulate::Curves::simulated(experiment()?, shards)?),
        "predict" => Box::new(simulate::Curves::exact(experiment()?)?),
        "params" => Box::new(params::Params(experiment()?.task())),
        "reproduce" => Box::new(reproduce::Reproduce { seed: record.seed }),
        "fit bisection" => Box::new(Fitting::<fit::Bisection>::new(record)?),
        "fit peak" => Box::new(Fitting::<fit::Peak>::new(record)?),
        "fit mfft" => Box::new(Fitting::<fit::Mfft>::new(record)?),
        "import medpc" | "import events" => Box::new(import::Import::default()),
        "power" => planning("power", Power::new, experiment()?, record, shards)?,
        "recover" => planning("recovery", Recovery::new, experiment()?, record, shards)?,
        "design" => planning("comparison of designs", Design::new, experiment()?, record, shards)?,
        other => bail!("this version of dopatime has no command `{other}`"),
    })
}

fn planning<S: Study + 'static, O: DeserializeOwned>(
    title: &'static str,
    new: fn(&Experiment, &O, u32) -> Result<S, FitError>,
    experiment: &Experiment,
    record: &Record,
    shards: u32,
) -> Result<Box<dyn Job>> {
    match new(experiment, &options(record)?, shards) {
        Ok(study) => Ok(Box::new(study::Planning { study, title, experiment: experiment.clone() })),
        // As itself, so that it can be given its line in the file.
        Err(FitError::Experiment(error)) => Err(error.into()),
        Err(error) => Err(error.into()),
    }
}

/// A record's options, as the type that they were made from.
fn options<T: DeserializeOwned>(record: &Record) -> Result<T> {
    T::deserialize(&record.options).context("the run's options are damaged")
}

/// Finishes a job whose one part is its report.
fn finished_report(source: &dyn Source, output: &mut dyn Output) -> Result<()> {
    source.parts(Detail::Estimates, &mut |part| {
        let Part::Report(report) = part else { return Err(foreign_part()) };
        report
            .sections
            .iter()
            .flat_map(|section| &section.tables)
            .try_for_each(|table| output.whole(table))?;
        output.report(report)
    })
}
