//! What the pieces of a recovery yield.

use dopatime_fit::planning::TrueValue;
use dopatime_infer::{Estimate, Status};
use serde::{Deserialize, Serialize};

/// What one piece of a [`Recovery`](super::Recovery) yields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Piece {
    /// One subject, fitted alone in each condition.
    Alone(Vec<Recovered>),
    /// Subjects who were fitted as one population.
    Together {
        /// Each one's estimates.
        together: Vec<Vec<Estimated>>,
    },
}

/// A parameter's true value and its estimate. Format 1 stored it as an array, in this order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimated {
    /// The value that made the data.
    pub truth: f64,
    /// The true model's estimate of it.
    pub estimate: Estimate,
}

/// One subject's fit in one condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recovered {
    /// The condition, or 0 if conditions are fitted together.
    pub condition: u32,
    /// Each parameter that has a true value.
    pub estimates: Vec<Estimated>,
    /// The status of the true model's fit.
    pub status: Status,
    /// The rival with the lowest AIC, unless there is a tie or one could not be fitted.
    pub credited: Option<usize>,
}

impl Recovered {
    /// The parameter with this name.
    pub fn estimated(&self, name: &str) -> Option<&Estimated> {
        self.estimates.iter().find(|one| one.estimate.name == name)
    }
}

/// Those of `estimates` whose true values are known.
pub(super) fn beside_truth(truth: &[TrueValue], estimates: &[Estimate]) -> Vec<Estimated> {
    let mut pairs = Vec::new();
    for truth in truth {
        if let Some(estimate) = estimates.iter().find(|estimate| estimate.name == truth.name) {
            pairs.push(Estimated { truth: truth.value, estimate: estimate.clone() });
        }
    }
    pairs
}
