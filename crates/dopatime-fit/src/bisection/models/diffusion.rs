//! A drift-diffusion timer: its first passage is inverse Gaussian, with mean m and CV s.

use dopatime_math::doubles::prelude::*;

use super::{Chance, Function, Quartile};

pub(in crate::bisection) struct Diffusion {
    cv: f64,
}

impl Function for Diffusion {
    fn new(cv: f64) -> Self {
        Self { cv }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, ratio: Doubles<S>) -> Chance<S> {
        let scale = (ratio.sqrt() * self.cv).recip();
        let z = (ratio - 1.0) * scale;
        let direct = Chance::normal(z, scale);
        // The textbook's e^(2/s²)·Φ(−b), in a form that cannot overflow.
        let reflected = z.normal_density() * ((ratio + 1.0) * scale).mills_ratio();
        Chance {
            long: (direct.long + reflected).min(1.0),
            short: (direct.short - reflected).max(0.0),
            by_duration: direct.by_duration,
            by_cv: 2.0 * direct.by_duration - 4.0 / (self.cv * self.cv) * reflected,
        }
    }

    fn quartiles(&self) -> [Option<f64>; 3] {
        Quartile::solve(self, |z| z * self.cv - self.cv * self.cv / 2.0)
    }
}
