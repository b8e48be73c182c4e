//! logistic(π(t − m) / (√3·s·m)): the logistic distribution with the SD s·m.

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
    fn at(&self, ratio: f64) -> Chance {
        let z = STEEPNESS * (ratio - 1.0) / self.cv;
        let tail = dopatime_math::logistic(-z.abs());
        let (long, short) = if z < 0.0 { (tail, 1.0 - tail) } else { (1.0 - tail, tail) };
        let density = long * short;
        Chance {
            long,
            short,
            by_duration: density * STEEPNESS * ratio / self.cv,
            by_cv: -density * z,
        }
    }

    fn quartile(&self, quartile: Quartile) -> Option<f64> {
        let log_odds = (quartile.level / (1.0 - quartile.level)).ln();
        Some(1.0 + log_odds / STEEPNESS * self.cv)
    }
}
