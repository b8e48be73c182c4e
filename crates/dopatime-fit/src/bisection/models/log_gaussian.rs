//! Φ(ln(t/m) / s): noise of one size on a logarithmic scale of time.

use dopatime_math::doubles::prelude::*;

use super::{Chance, Function, Quartile};

pub(in crate::bisection) struct LogGaussian {
    cv: f64,
}

impl Function for LogGaussian {
    fn new(cv: f64) -> Self {
        Self { cv }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, ratio: Doubles<S>) -> Chance<S> {
        let steepness = Doubles::splat(ratio.simd, self.cv.recip());
        Chance::normal(ratio.ln() * steepness, steepness)
    }

    fn quartiles(&self) -> [Option<f64>; 3] {
        Quartile::ALL.map(|quartile| Some((quartile.z * self.cv).exp()))
    }
}
