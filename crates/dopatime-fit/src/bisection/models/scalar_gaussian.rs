//! Φ((t − m) / (s·t)): noise in proportion to the duration. It never passes Φ(1/s).

use super::{Chance, Function, Quartile};

pub(in crate::bisection) struct ScalarGaussian {
    cv: f64,
}

impl Function for ScalarGaussian {
    fn new(cv: f64) -> Self {
        Self { cv }
    }

    #[inline(always)]
    fn at(&self, ratio: f64) -> Chance {
        Chance::normal((1.0 - ratio.recip()) / self.cv, (ratio * self.cv).recip())
    }

    fn quartile(&self, quartile: Quartile) -> Option<f64> {
        let remaining = 1.0 - quartile.z * self.cv;
        (remaining > 0.0).then(|| remaining.recip())
    }
}
