//! What a user asks for. Both front ends make a [`Request`], and `run.json` stores one.

pub(crate) mod changes;
mod data;
mod fit;
mod import;
mod keyword;
mod stored;
mod study;

use std::path::{Path, PathBuf};

use dopatime_runner::{Experiment, Shard};
use dopatime_tasks::Task;

pub use self::changes::{Change, NewValue};
pub use self::data::ReadingOptions;
pub use self::fit::{FitCommand, FitOptions};
pub use self::import::{CutOptions, EventOptions, MedpcOptions};
pub(crate) use self::keyword::read_keyword;
pub use self::study::{DesignOptions, PowerOptions, RecoveryOptions};

/// A command, with its own options.
#[derive(Clone, Debug)]
pub enum Command {
    /// Simulates an experiment.
    Simulate,
    /// Works out an experiment's exact curves.
    Predict,
    /// Lists a task's parameters.
    Params,
    /// Tests the published claims.
    Reproduce,
    /// Fits models to data.
    Fit(Box<FitCommand>),
    /// Cuts MED-PC files into trials.
    ImportMedpc(MedpcOptions),
    /// Cuts tables of events into trials.
    ImportEvents(Box<EventOptions>),
    /// Finds an experiment's power.
    Power(PowerOptions),
    /// Finds whether fits recover an experiment's parameters.
    Recover(RecoveryOptions),
    /// Ranks an experiment's designs.
    Design(DesignOptions),
}

impl Command {
    /// Whether it works on an experiment.
    pub(crate) fn has_experiment(&self) -> bool {
        !matches!(
            self,
            Self::Reproduce | Self::Fit(_) | Self::ImportMedpc(_) | Self::ImportEvents(_)
        )
    }

    /// Spells out the defaults that a record keeps, so that a later change to them cannot change the run.
    pub(crate) fn record_defaults(&mut self) {
        if let Self::Fit(fit) = self {
            fit.options.bootstrap = Some(fit.options.resamples());
            fit.options.draws = Some(fit.options.draws());
        }
    }

    /// The names of the data that it reads: paths, `-` or data frames.
    pub(crate) fn sources(&self) -> Vec<&Path> {
        match self {
            Self::Fit(fit) => fit.options.reading.sources(),
            Self::ImportEvents(options) => options.reading.sources(),
            Self::ImportMedpc(options) => options.files.iter().map(PathBuf::as_path).collect(),
            _ => Vec::new(),
        }
    }
}

/// What a request starts from.
#[derive(Clone, Debug)]
pub enum Config {
    /// An experiment file, or the `run.json` of an earlier run.
    File(PathBuf),
    /// An experiment.
    Experiment(Box<Experiment>),
}

/// All that decides a run's results. What it leaves unsaid comes from its `config`, or is the default.
#[derive(Clone, Debug)]
pub struct Request {
    /// What to do.
    pub command: Command,
    /// What to start from.
    pub config: Option<Config>,
    /// The task of its experiment, which a `config` can give instead.
    pub task: Option<&'static Task>,
    /// A fitted model for its subjects to follow, in place of the simulator.
    pub model: Option<String>,
    /// Conditions to add to its experiment, before any changes.
    pub conditions: Vec<String>,
    /// Changes to its experiment.
    pub changes: Vec<Change>,
    /// The seed of all random numbers.
    pub seed: Option<u64>,
    /// The table to show, if not the main one.
    pub table: Option<String>,
    /// The part to do, if not all.
    pub shard: Option<Shard>,
}

impl From<Command> for Request {
    fn from(command: Command) -> Self {
        Self {
            command,
            config: None,
            task: None,
            model: None,
            conditions: Vec::new(),
            changes: Vec::new(),
            seed: None,
            table: None,
            shard: None,
        }
    }
}

/// Reads an option's number, which JSON must be able to hold.
pub(crate) fn finite(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or("it must be a number, with a point for any decimals")
}
