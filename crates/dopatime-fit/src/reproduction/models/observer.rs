//! A Bayesian observer on a log scale, whose prior has the targets' own mean μ and variance v.
//!
//! With w = v / (v + sensory_cv²), ln r has the mean w·ln t + (1 − w)·μ and the variance
//! cv² + (w·sensory_cv)².

use std::f64::consts::{LN_2, LN_10};

use dopatime_infer::{Link, Parameter};
use dopatime_math::doubles::prelude::*;

use super::{Model, Prediction, Schedule, Sloped};

pub(in crate::reproduction) struct Observer {
    /// w.
    weight: f64,
    cv_squared: f64,
    /// The variance that the reading passes on to the response, (w·`sensory_cv`)².
    passed_on: f64,
}

impl Model for Observer {
    /// It is searched from 0.001 to 5, and its prior is centred on a quarter.
    const PULL: Parameter = Parameter {
        name: "sensory_cv",
        link: Link::Log,
        bounds: (-3.0 * LN_10, LN_10 - LN_2),
        centre: -2.0 * LN_2,
        scale: 1.0,
    };

    fn pull_for(slope: f64, schedule: &Schedule) -> f64 {
        let (least, most) = Self::PULL.bounds;
        (0.5 * (schedule.log_variance * (1.0 - slope) / slope).ln()).clamp(least, most)
    }

    fn new(cv: f64, log_sensory_cv: f64, schedule: &Schedule) -> Self {
        let sensory_variance = (2.0 * log_sensory_cv).exp();
        let weight = schedule.log_variance / (schedule.log_variance + sensory_variance);
        Self { weight, cv_squared: cv * cv, passed_on: weight * weight * sensory_variance }
    }

    #[inline(always)]
    fn see<S: Simd>(&mut self, simd: S, schedule: &Schedule, block: usize) -> Prediction<S> {
        let Self { weight, cv_squared, passed_on } = *self;
        let from_prior = weight * (schedule.log_targets.block(simd, block) - schedule.log_mean);
        let mean = Sloped {
            value: schedule.log_mean + from_prior,
            by_cv: Doubles::splat(simd, 0.0),
            by_pull: -2.0 * (1.0 - weight) * from_prior,
        };
        let variance = Sloped {
            value: Doubles::splat(simd, cv_squared + passed_on),
            by_cv: Doubles::splat(simd, 2.0 * cv_squared),
            by_pull: Doubles::splat(simd, 2.0 * passed_on * (2.0 * weight - 1.0)),
        };
        Prediction { mean, variance }
    }
}
