//! Φ((t − m) / (s·m)): noise of one size at every duration.

use super::{Chance, Function, Quartile};

pub(in crate::bisection) struct Gaussian {
    cv: f64,
}

impl Function for Gaussian {
    fn new(cv: f64) -> Self {
        Self { cv }
    }

    #[inline(always)]
    fn at(&self, ratio: f64) -> Chance {
        Chance::normal((ratio - 1.0) / self.cv, ratio / self.cv)
    }

    fn quartile(&self, quartile: Quartile) -> Option<f64> {
        Some(1.0 + quartile.z * self.cv)
    }
}
