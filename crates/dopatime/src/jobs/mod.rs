//! Each command's job.

mod params;
mod reproduce;
mod simulate;

use anyhow::{Context, Result, bail};
use dopatime_io::Record;
use dopatime_runner::Shard;

use crate::job::Job;

/// The job that a record describes.
pub(crate) fn build(record: &Record) -> Result<Box<dyn Job>> {
    let experiment = || record.experiment.as_ref().context("the run has no task");
    let shards = record.shard.map_or(1, Shard::count);
    Ok(match record.command.as_deref().unwrap_or("simulate") {
        "simulate" => Box::new(simulate::Curves::simulated(experiment()?, shards)?),
        "predict" => Box::new(simulate::Curves::exact(experiment()?)?),
        "params" => Box::new(params::Params(experiment()?.task())),
        "reproduce" => Box::new(reproduce::Reproduce { seed: record.seed }),
        other => bail!("this version of dopatime has no command `{other}`"),
    })
}
