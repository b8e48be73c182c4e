//! The models of a response's logarithm. Each is a file, and a line here.

pub(super) mod accumulator;
pub(super) mod observer;
pub(super) mod scalar;

use dopatime_infer::Parameter;
use dopatime_math::Stream;
use dopatime_math::doubles::prelude::*;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::trials::Schedule;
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

/// A quantity on each of a block of trials, with its derivatives.
#[derive(Clone, Copy)]
pub(super) struct Sloped<S: Simd> {
    pub value: Doubles<S>,
    /// By ln `cv`.
    pub by_cv: Doubles<S>,
    /// By the coordinate of the model's [`PULL`](Model::PULL).
    pub by_pull: Doubles<S>,
}

/// The distribution of ln r on each of a block of trials, at a gain of 1.
#[derive(Clone, Copy)]
pub(super) struct Prediction<S: Simd> {
    pub mean: Sloped<S>,
    pub variance: Sloped<S>,
}

/// One subject, who is shown one target after another.
pub(super) trait Model {
    /// The parameter that pulls responses towards other targets.
    const PULL: Parameter;

    /// The coordinate of that at which ln r rises with about this `slope` on ln t.
    fn pull_for(slope: f64, schedule: &Schedule) -> f64;

    fn new(cv: f64, pull: f64, schedule: &Schedule) -> Self;

    /// Takes in the targets of the schedule's next `block` of trials.
    fn see<S: Simd>(&mut self, simd: S, schedule: &Schedule, block: usize) -> Prediction<S>;

    /// In place of [`see`](Self::see), takes in the next `block` of targets and draws a standard normal
    /// error for the response to each.
    #[inline(always)]
    fn errors<S: Simd>(
        &mut self,
        simd: S,
        _schedule: &Schedule,
        _block: usize,
        rng: &mut Stream,
    ) -> Doubles<S> {
        normals(simd, rng)
    }
}

#[inline(always)]
fn normals<S: Simd>(simd: S, rng: &mut Stream) -> Doubles<S> {
    Doubles::load_array(simd, std::array::from_fn(|_| rng.sample(StandardNormal)))
}
