//! Φ((t − m) / (s·t)): noise in proportion to the duration. It never passes Φ(1/s).

use dopatime_math::doubles::prelude::*;

use super::{Chance, Function, Quartile};

pub(in crate::bisection) struct ScalarGaussian {
    cv: f64,
}

impl Function for ScalarGaussian {
    fn new(cv: f64) -> Self {
        Self { cv }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, ratio: Doubles<S>) -> Chance<S> {
        let steepness = (ratio * self.cv).recip();
        Chance::normal((ratio - 1.0) * steepness, steepness)
    }

    fn quartiles(&self) -> [Option<f64>; 3] {
        Quartile::ALL.map(|quartile| {
            let remaining = 1.0 - quartile.z * self.cv;
            (remaining > 0.0).then(|| remaining.recip())
        })
    }
}
