//! logistic(π(t − m) / (√3·s·m)): the logistic distribution with the SD s·m.

use dopatime_math::doubles::prelude::*;

use super::{Chance, Function, Quartile};

/// The steepness at a standard deviation of 1: π/√3.
const STEEPNESS: f64 = 1.813_799_364_234_217_8;

pub(in crate::bisection) struct Logistic {
    cv: f64,
}

impl Function for Logistic {
    fn new(cv: f64) -> Self {
        Self { cv }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, ratio: Doubles<S>) -> Chance<S> {
        let steepness = STEEPNESS / self.cv;
        let z = (ratio - 1.0) * steepness;
        let odds_against = (-z.abs()).exp();
        let tail = odds_against / (odds_against + 1.0);
        Chance::symmetric(z, ratio * steepness, tail, tail * (1.0 - tail))
    }

    fn quartiles(&self) -> [Option<f64>; 3] {
        Quartile::ALL.map(|quartile| {
            let log_odds = (quartile.level / (1.0 - quartile.level)).ln();
            Some(1.0 + log_odds / STEEPNESS * self.cv)
        })
    }
}
