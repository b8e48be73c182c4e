//! How a reward's value falls with its delay. Each model is a file, and a line here.

pub(super) mod exponential;
pub(super) mod hyperbolic;

use dopatime_math::doubles::prelude::*;

use crate::registry::models;

models! {
    /// W, the share of a reward's value that is left after a delay d, at the discount rate k.
    Shape of choice, as with_discount {
        /// e^(−kd), which the temporal-difference learner's values settle to.
        Exponential = "exponential" in exponential,
        /// 1 / (1 + kd), its usual rival. It is an extension.
        Hyperbolic = "hyperbolic" in hyperbolic,
    }
}

impl Shape {
    /// The product of the discount rate and the half-life.
    pub(super) fn halved_at(self) -> f64 {
        with_discount!(self, D => D::HALVED_AT)
    }
}

/// W at each of a block of delays.
pub(super) struct Weight<S: Simd> {
    pub value: Doubles<S>,
    /// Its derivative by ln k.
    pub by_rate: Doubles<S>,
}

/// W as a function of kd.
pub(super) trait Discount {
    /// The kd at which W is ½.
    const HALVED_AT: f64;

    fn weight<S: Simd>(scaled_delay: Doubles<S>) -> Weight<S>;
}
