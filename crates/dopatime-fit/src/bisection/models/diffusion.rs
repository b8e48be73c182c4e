//! A drift-diffusion timer: its first passage is inverse Gaussian, with mean m and CV s.

use dopatime_math::normal_cdf;

use super::{Chance, Function, Quartile, normal_density};

pub(in crate::bisection) struct Diffusion {
    cv: f64,
}

impl Function for Diffusion {
    fn new(cv: f64) -> Self {
        Self { cv }
    }

    #[inline(always)]
    fn at(&self, ratio: f64) -> Chance {
        let scale = (self.cv * ratio.sqrt()).recip();
        let z = (ratio - 1.0) * scale;
        let direct = Chance::normal(z, scale);
        // The textbook's e^(2/s²)·Φ(−b), in a form that cannot overflow.
        let reflected = normal_density(z) * mills_ratio((ratio + 1.0) * scale);
        Chance {
            long: (direct.long + reflected).min(1.0),
            short: (direct.short - reflected).max(0.0),
            by_duration: direct.by_duration,
            by_cv: 2.0 * direct.by_duration - 4.0 * reflected / (self.cv * self.cv),
        }
    }

    fn quartile(&self, quartile: Quartile) -> Option<f64> {
        quartile.solve(self, self.cv, quartile.z * self.cv - self.cv * self.cv / 2.0)
    }
}

/// Φ(−z)/φ(z), by its series where both would underflow.
#[inline]
fn mills_ratio(z: f64) -> f64 {
    if z < 35.0 {
        return normal_cdf(-z) / normal_density(z);
    }
    let w = (z * z).recip();
    (1.0 - w * (1.0 - 3.0 * w * (1.0 - 5.0 * w * (1.0 - 7.0 * w * (1.0 - 9.0 * w))))) / z
}
