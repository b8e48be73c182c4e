//! A Bayesian observer on a log scale, whose prior has the targets' own mean μ and variance v.
//!
//! With w = v / (v + sensory_cv²), ln r has the mean w·ln t + (1 − w)·μ and the variance
//! cv² + (w·sensory_cv)².

use std::f64::consts::{LN_2, LN_10};

use dopatime_infer::{Link, Parameter};

use super::{Model, Prediction, Schedule, Shown, Sloped};

pub(in crate::reproduction) struct Observer {
    /// w.
    weight: f64,
    /// μ.
    prior_mean: f64,
    variance: Sloped,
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
        let passed_on = weight * weight * sensory_variance;
        let variance = Sloped {
            value: cv * cv + passed_on,
            by_cv: 2.0 * cv * cv,
            by_pull: 2.0 * passed_on * (2.0 * weight - 1.0),
        };
        Self { weight, prior_mean: schedule.log_mean, variance }
    }

    #[inline(always)]
    fn see(&mut self, shown: &Shown) -> Prediction {
        let from_prior = self.weight * (shown.log_target - self.prior_mean);
        let mean = Sloped {
            value: self.prior_mean + from_prior,
            by_cv: 0.0,
            by_pull: -2.0 * (1.0 - self.weight) * from_prior,
        };
        Prediction { mean, variance: self.variance }
    }
}
