//! Why a question has no answer.

use dopatime_fit::FitError;
use dopatime_runner::ExperimentError;
use dopatime_tasks::{Stopped, UnknownName};

/// Why a question has no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StudyError {
    /// One of the options has a value that it cannot have.
    #[error("{name} {problem}")]
    Argument {
        /// The option.
        name: &'static str,
        /// What is wrong with it, as the rest of a sentence.
        problem: String,
    },
    /// The experiment is valid, but does not suit the question.
    #[error("{0}")]
    Unsuitable(String),
    /// A measure or a model has no such name.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// The experiment cannot be run.
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
    /// A model cannot make data, or cannot be fitted as asked.
    #[error(transparent)]
    Fit(FitError),
    /// The pieces that were given are not those of this question.
    #[error("the partial results do not add up to this study")]
    ForeignPieces,
    /// The work was cancelled.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl StudyError {
    pub(crate) fn argument(name: &'static str, problem: impl Into<String>) -> Self {
        Self::Argument { name, problem: problem.into() }
    }
}

impl From<FitError> for StudyError {
    fn from(error: FitError) -> Self {
        match error {
            FitError::Stopped(stopped) => Self::Stopped(stopped),
            other => Self::Fit(other),
        }
    }
}
