//! The models of a response's logarithm. Each is a file, and a line here.

pub(super) mod accumulator;
pub(super) mod observer;
pub(super) mod scalar;

use dopatime_infer::Parameter;
use dopatime_math::Stream;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::trials::{Schedule, Shown};
use crate::registry::models;

models! {
    /// A model of how responses follow from targets.
    Shape of reproduction, as with_model {
        /// The accumulator network, whose memory moves `memory_rate` of the way to each target.
        Accumulator = "accumulator" in accumulator,
        /// An observer who weighs a noisy reading against the spread of all the targets.
        Observer = "observer" in observer,
        /// Responses in proportion to their targets.
        Scalar = "scalar" in scalar,
    }
}

/// A quantity, with its derivatives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sloped {
    pub value: f64,
    /// By ln `cv`.
    pub by_cv: f64,
    /// By the coordinate of the model's [`PULL`](Model::PULL).
    pub by_pull: f64,
}

impl Sloped {
    pub fn constant(value: f64) -> Self {
        Self { value, by_cv: 0.0, by_pull: 0.0 }
    }
}

/// The distribution of ln r on one trial, at a gain of 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prediction {
    pub mean: Sloped,
    pub variance: Sloped,
}

/// One subject, who is shown one target after another.
pub(super) trait Model {
    /// The parameter that pulls responses towards other targets.
    const PULL: Parameter;

    /// The coordinate of that at which ln r rises with about this `slope` on ln t.
    fn pull_for(slope: f64, schedule: &Schedule) -> f64;

    fn new(cv: f64, pull: f64, schedule: &Schedule) -> Self;

    /// Takes in the next trial's target.
    fn see(&mut self, shown: &Shown) -> Prediction;

    /// A standard normal error for the response to the target that was just seen.
    fn error(&mut self, _shown: &Shown, rng: &mut Stream) -> f64 {
        rng.sample(StandardNormal)
    }
}
