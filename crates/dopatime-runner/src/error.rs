//! What can go wrong.

use dopatime_tasks::{NoExactForm, ParameterError, Stopped, UnknownName};

/// An experiment that cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ExperimentError {
    /// A parameter's name or value is wrong.
    #[error(transparent)]
    Parameter(#[from] ParameterError),
    /// A group, table or task has no such name.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// Parameters do not go together in one part of the experiment.
    #[error("{place}{error}")]
    Within {
        /// The group, if there are groups.
        group: Option<String>,
        /// The condition, if there are conditions.
        condition: Option<String>,
        /// The group, condition, sweep values and subject, in words.
        place: String,
        /// What is wrong there.
        error: Box<ParameterError>,
    },
    /// An exact prediction was asked for, and there is none.
    #[error("{0}; `simulate` can estimate it")]
    NotExact(NoExactForm),
    /// The experiment's structure or size is at fault.
    #[error("{0}")]
    Design(String),
}

/// A run that gave no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RunError {
    /// What was asked for cannot be run.
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
    /// It was cancelled.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}
