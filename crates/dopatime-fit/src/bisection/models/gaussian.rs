//! Φ((t − m) / (s·m)): noise of one size at every duration.

use dopatime_math::doubles::prelude::*;

use super::{Chance, Function, Quartile};

pub(in crate::bisection) struct Gaussian {
    cv: f64,
}

impl Function for Gaussian {
    fn new(cv: f64) -> Self {
        Self { cv }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, ratio: Doubles<S>) -> Chance<S> {
        let steepness = self.cv.recip();
        Chance::normal((ratio - 1.0) * steepness, ratio * steepness)
    }

    fn quartiles(&self) -> [Option<f64>; 3] {
        Quartile::ALL.map(|quartile| Some(1.0 + quartile.z * self.cv))
    }
}
