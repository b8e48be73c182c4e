//! What one model's fit to one set of data comes to.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Misfit;

/// Whether a fit can be trusted. A fit to one subject has intervals only if it is [`Ok`](Self::Ok).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Nothing is known to be wrong.
    Ok,
    /// The named parameter is on a bound that is an ordinary value, such as no appetite at all.
    Floor(String),
    /// The data do not pin down the named parameters, for this reason.
    Unidentified(Vec<String>, String),
    /// The estimates are not to be relied on, for this reason. The data still count in a population.
    Doubtful(String),
    /// The data say nothing of the subject, for this reason, and a population leaves them out.
    Unusable(String),
}

impl Status {
    /// [`Doubtful`](Self::Doubtful), for this reason.
    pub fn doubtful(reason: impl Into<String>) -> Self {
        Self::Doubtful(reason.into())
    }

    /// Doubtful, as the parameter of this `name` is on a bound that is no ordinary value.
    pub fn on_bound(name: &str) -> Self {
        Self::Doubtful(format!("on a bound: {name} is at the limit of its range"))
    }

    /// Whether the estimates can be taken as they are.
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
            Self::Doubtful(reason) | Self::Unusable(reason) => f.write_str(reason),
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
    /// Its standard error, if trials were resampled. With that it can enter a population.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub se: Option<f64>,
}

impl Estimate {
    /// A value with no interval. One that is not finite is no value.
    pub fn new(name: impl Into<Cow<'static, str>>, value: impl Into<Option<f64>>) -> Self {
        let value = value.into().filter(|x| x.is_finite());
        Self { name: name.into(), value, interval: None, se: None }
    }
}

/// A point of the data's own curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observed {
    /// The duration, time or trial length.
    pub x: f64,
    /// The proportion or rate there.
    pub value: f64,
    /// The trials that it rests on.
    pub trials: f64,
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
    /// The log-likelihood of each resample of the data, if it has rivals to be compared with.
    pub resampled: Vec<f64>,
    /// Where it misses the data, if that is beyond chance and large enough to matter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub misfit: Option<Box<Misfit>>,
}

impl Fit {
    /// A fit whose estimates have these `names`, and no values yet.
    pub fn new(model: &str, trials: u64, parameters: u32, names: &[&'static str]) -> Self {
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
            misfit: None,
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
        Some(crate::aic(self.log_likelihood?, self.parameters))
    }

    /// The Bayesian information criterion, with trials as the observations.
    pub fn bic(&self) -> Option<f64> {
        Some(f64::from(self.parameters) * (self.trials as f64).ln() - 2.0 * self.log_likelihood?)
    }
}
