//! What a parameter is set to: one value, a draw for each subject, or a shift of a subject's own.

use std::fmt;

use dopatime_math::Link;
use dopatime_tasks::{Parameter, Value};
use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::ExperimentError;

/// On the log and logit scales, a shift or an SD beyond this spans every value that there is.
const MOST_LINKED: f64 = 100.0;

/// What a parameter is set to.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Setting {
    /// The same for every subject.
    Fixed(Value),
    /// Drawn for each subject from a normal distribution, again if it is out of the parameter's
    /// range. A whole-number parameter is then rounded.
    Normal {
        /// The mean before truncation.
        mean: f64,
        /// The standard deviation before truncation.
        sd: f64,
    },
    /// Normal on a link scale, as in a fitted population. A value beyond the parameter's range is
    /// moved to the end of the range. A logit spans the range that a fit searches.
    Linked {
        /// The median, in the parameter's own unit.
        typical: f64,
        /// The standard deviation, on the link scale.
        sd: f64,
        /// The scale.
        #[serde(serialize_with = "link_name")]
        link: Link,
    },
    /// In a condition, the subject's own value plus a normal amount. A value beyond the parameter's
    /// range is moved to the end of the range.
    Shift {
        /// The mean amount.
        add: f64,
        /// Its standard deviation.
        sd: f64,
        /// The scale on which it is added.
        #[serde(serialize_with = "link_name")]
        link: Link,
    },
}

/// Settings that take the place of others, by parameter.
pub type Changes = IndexMap<&'static str, Setting>;

/// A `value` to so many significant `digits`, for a setting that people will read.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits.saturating_sub(1)).parse().unwrap_or(value)
}

fn link_name<S: Serializer>(link: &Link, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(link.name())
}

impl<T: Into<Value>> From<T> for Setting {
    fn from(value: T) -> Self {
        Self::Fixed(value.into())
    }
}

impl Setting {
    /// This setting in `parameter`'s own kind, if it is allowed.
    pub fn check(&self, parameter: &Parameter) -> Result<Self, ExperimentError> {
        let name = parameter.name;
        let (min, max) = parameter.range;
        let within = |what: &str, value: f64, (least, most): (f64, f64)| {
            if (least..=most).contains(&value) {
                return Ok(());
            }
            let [least, most, value] = [least, most, value].map(Value::Number);
            Err(ExperimentError::Design(format!(
                "the {what} of {name} must be from {least} to {most}, but is {value}"
            )))
        };
        let widest = |link| match link {
            Link::Identity | Link::Floor => max - min,
            Link::Log | Link::Logit => MOST_LINKED,
        };
        match *self {
            Self::Fixed(ref value) => return Ok(Self::Fixed(parameter.check(value)?)),
            _ if !parameter.can_vary() => {
                return Err(ExperimentError::Design(format!(
                    "{name} cannot differ between subjects; give it one value, or use groups"
                )));
            }
            Self::Normal { mean, sd } => {
                within("mean", mean, parameter.range)?;
                within("sd", sd, (0.0, max - min))?;
            }
            Self::Linked { typical, sd, link } => {
                // Most of a group may sit at an end of the range.
                let allowed = match link {
                    Link::Identity | Link::Floor => (min - (max - min), max + (max - min)),
                    Link::Log => (min.max(0.0), max),
                    Link::Logit => parameter.usual,
                };
                within("typical value", typical, allowed)?;
                within("sd", sd, (0.0, widest(link)))?;
            }
            Self::Shift { add, sd, link } => {
                within("shift", add, (-widest(link), widest(link)))?;
                within("sd", sd, (0.0, widest(link)))?;
            }
        }
        Ok(self.clone())
    }

    /// Whether it makes subjects differ.
    pub fn varies(&self) -> bool {
        match *self {
            Self::Fixed(_) => false,
            Self::Normal { .. } | Self::Linked { .. } => true,
            Self::Shift { sd, .. } => sd > 0.0,
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let link = match self {
            Self::Fixed(value) => return write!(f, "{value}"),
            Self::Normal { mean, sd } => return write!(f, "mean {mean}, sd {sd}"),
            Self::Linked { typical, sd, link } => {
                write!(f, "typically {typical}; sd {sd}")?;
                link
            }
            Self::Shift { add, sd, link } => {
                write!(f, "add {add}, sd {sd}")?;
                link
            }
        };
        match link {
            Link::Identity | Link::Floor => Ok(()),
            Link::Log | Link::Logit => write!(f, " on the {} scale", link.name()),
        }
    }
}
