//! Φ(ln(t/m) / s): noise of one size on a logarithmic scale of time.

use super::{Chance, Function, Quartile};

pub(in crate::bisection) struct LogGaussian {
    cv: f64,
}

impl Function for LogGaussian {
    fn new(cv: f64) -> Self {
        Self { cv }
    }

    #[inline(always)]
    fn at(&self, ratio: f64) -> Chance {
        Chance::normal(ratio.ln() / self.cv, self.cv.recip())
    }

    fn quartile(&self, quartile: Quartile) -> Option<f64> {
        Some((quartile.z * self.cv).exp())
    }
}
