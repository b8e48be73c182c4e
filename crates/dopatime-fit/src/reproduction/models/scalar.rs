//! ln r has the mean ln t and the variance cv².

use dopatime_infer::{Link, Parameter};
use dopatime_math::doubles::prelude::*;

use super::{Model, Prediction, Schedule, Sloped};

pub(in crate::reproduction) struct Scalar {
    variance: f64,
}

impl Model for Scalar {
    const PULL: Parameter = Parameter {
        name: "pull",
        link: Link::Identity,
        bounds: (0.0, 0.0),
        centre: 0.0,
        scale: 1.0,
    };

    fn pull_for(_: f64, _: &Schedule) -> f64 {
        0.0
    }

    fn new(cv: f64, _: f64, _: &Schedule) -> Self {
        Self { variance: cv * cv }
    }

    #[inline(always)]
    fn see<S: Simd>(&mut self, simd: S, schedule: &Schedule, block: usize) -> Prediction<S> {
        let zero = Doubles::splat(simd, 0.0);
        let variance = Doubles::splat(simd, self.variance);
        Prediction {
            mean: Sloped {
                value: schedule.log_targets.block(simd, block),
                by_cv: zero,
                by_pull: zero,
            },
            variance: Sloped { value: variance, by_cv: 2.0 * variance, by_pull: zero },
        }
    }
}
