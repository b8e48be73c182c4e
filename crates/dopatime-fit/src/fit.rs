//! One model's fit to one set of data.

use std::borrow::Cow;
use std::fmt;

use dopatime_runner::ExperimentError;
use dopatime_tasks::{ParameterError, Stopped, UnknownName};
use serde::{Deserialize, Serialize};

use crate::stats::Sample;

/// Data or settings that cannot be fitted at all. Poor data get a [`Status`] instead.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FitError {
    /// A model or measure has no such name.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// A parameter's name or value is wrong.
    #[error(transparent)]
    Parameter(#[from] ParameterError),
    /// An experiment cannot be run.
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
    /// Anything else that is wrong with what was given.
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

/// Whether a fit can be trusted. Only [`Ok`](Self::Ok) fits have intervals.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Nothing is known to be wrong.
    Ok,
    /// The named parameter is on a bound that is an ordinary value, such as no appetite at all.
    Floor(String),
    /// The data do not pin down the named parameters, for this reason.
    Unidentified(Vec<String>, String),
    /// The estimates are not to be relied on, for this reason.
    Doubtful(String),
}

impl Status {
    pub(crate) fn doubtful(reason: impl Into<String>) -> Self {
        Self::Doubtful(reason.into())
    }

    pub(crate) fn on_bound(name: &str) -> Self {
        Self::Doubtful(format!("on a bound: {name} is at the limit of its range"))
    }

    /// Whether the estimates belong in a mean over subjects.
    pub fn counts(&self) -> bool {
        matches!(self, Self::Ok | Self::Floor(_))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ok => f.write_str("ok"),
            Self::Floor(name) => write!(f, "on a bound: {name} is at its least value"),
            Self::Unidentified(_, reason) => write!(f, "not identified: {reason}"),
            Self::Doubtful(reason) => f.write_str(reason),
        }
    }
}

/// A named number, with its 95% interval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// Its column's name.
    pub name: Cow<'static, str>,
    /// Its value, if the data give one.
    pub value: Option<f64>,
    /// Its interval, if there is a trustworthy one.
    pub interval: Option<(f64, f64)>,
}

impl Estimate {
    pub(crate) fn new(name: impl Into<Cow<'static, str>>, value: impl Into<Option<f64>>) -> Self {
        Self { name: name.into(), value: value.into().filter(|x| x.is_finite()), interval: None }
    }
}

/// A point of a fitted curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fitted {
    /// The duration, time or trial length.
    pub x: f64,
    /// The model's value there.
    pub value: f64,
    /// Its 95% interval.
    pub band: Option<(f64, f64)>,
}

/// A curve's band comes from at most this many resamples.
pub(crate) const BAND_RESAMPLES: usize = 400;

impl Fitted {
    /// The `best` curve at each of `xs`, in the band of the `resampled` ones.
    pub(crate) fn along<C>(
        xs: impl Iterator<Item = f64>,
        best: &C,
        resampled: &[C],
        value: impl Fn(&C, f64) -> f64,
    ) -> Vec<Self> {
        let band = |x| Sample::from_iter(resampled.iter().map(|c| value(c, x))).interval();
        xs.map(|x| Self { x, value: value(best, x), band: band(x) }).collect()
    }
}

/// One model's fit to one set of data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// The model's name.
    pub model: String,
    /// The number of trials.
    pub trials: u64,
    /// Its estimates. A model always has the same ones, though they may have no value.
    pub estimates: Vec<Estimate>,
    /// The number of free parameters.
    pub parameters: u32,
    /// The greatest log-likelihood, unless the data are not fit for the model.
    pub log_likelihood: Option<f64>,
    /// Measures of how well it fits, such as `deviance`.
    pub goodness: Vec<Estimate>,
    /// Whether it can be trusted.
    pub status: Status,
    /// The curve where there are data, if [`Detail`](crate::Detail) asked for it.
    pub curve: Vec<Fitted>,
    /// The curve in small steps, if that was asked for and `curve` is too coarse to draw.
    pub smooth: Vec<Fitted>,
    /// The greatest log-likelihood of each resample of the data, for comparing models. It is empty
    /// if the bootstrap is parametric.
    pub resampled: Vec<f64>,
}

impl Fit {
    /// A fit whose estimates have these `names`, and no values yet.
    pub(crate) fn new(model: &str, trials: u64, parameters: u32, names: &[&'static str]) -> Self {
        Self {
            model: model.into(),
            trials,
            estimates: names.iter().map(|&name| Estimate::new(name, None)).collect(),
            parameters,
            log_likelihood: None,
            goodness: Vec::new(),
            status: Status::Ok,
            curve: Vec::new(),
            smooth: Vec::new(),
            resampled: Vec::new(),
        }
    }

    /// Gives the estimates their values, in order.
    pub(crate) fn set(&mut self, values: impl IntoIterator<Item = Option<f64>>) {
        for (estimate, value) in self.estimates.iter_mut().zip(values) {
            estimate.value = value.filter(|x| x.is_finite());
        }
    }

    /// The estimate with this name.
    pub fn estimate(&self, name: &str) -> Option<&Estimate> {
        self.estimates.iter().chain(&self.goodness).find(|estimate| estimate.name == name)
    }

    /// The value of the estimate with this name.
    pub fn value(&self, name: &str) -> Option<f64> {
        self.estimate(name)?.value
    }

    /// Akaike's information criterion.
    pub fn aic(&self) -> Option<f64> {
        Some(2.0 * (f64::from(self.parameters) - self.log_likelihood?))
    }

    /// The Bayesian information criterion, with trials as the observations.
    pub fn bic(&self) -> Option<f64> {
        Some(f64::from(self.parameters) * (self.trials as f64).ln() - 2.0 * self.log_likelihood?)
    }
}
