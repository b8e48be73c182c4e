//! What cannot be fitted at all.

use dopatime_infer::population::DesignError;
use dopatime_runner::ExperimentError;
use dopatime_tasks::data::DataError;
use dopatime_tasks::{ParameterError, Stopped, UnknownName};

/// Data or settings that cannot be fitted at all. Poor data get a [`Status`](crate::Status) instead.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FitError {
    /// A task, model or measure has no such name.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// A parameter's name or value is wrong.
    #[error(transparent)]
    Parameter(#[from] ParameterError),
    /// An experiment cannot be run.
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
    /// The data have a value that they cannot have.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The population cannot be fitted.
    #[error(transparent)]
    Design(#[from] DesignError),
    /// The data are in the form of another task's.
    #[error("the data are not of this task")]
    ForeignData,
    /// A setting of the fit is wrong.
    #[error("{0}")]
    Invalid(String),
    /// The work was stopped from outside.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// Returns a [`FitError::Invalid`] with this message unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::FitError::Invalid(format!($($message)*)));
        }
    };
}
pub(crate) use require;
