//! The accumulator's limit: the count after t is gamma with mean t and CV s, and the answer is long
//! if it is above the criterion m.

use dopatime_infer::LEAST_EXPECTED;
use statrs::function::gamma::{digamma, gamma_ur, ln_gamma};

use super::{Chance, Function, Quartile};

/// The step in ln s for a difference.
const NUDGE: f64 = 1e-6;

pub(in crate::bisection) struct Accumulator {
    cv: f64,
    /// The gamma's shape k, which is 1/s².
    shape: f64,
    /// ln Γ(k).
    log_gamma: f64,
    /// ψ(k).
    digamma: f64,
}

impl Accumulator {
    /// Where F is tiny the series would lose its digits, so the library's function is differenced.
    fn in_the_tail(&self, ratio: f64, by_duration: f64) -> Chance {
        let tail = |k: f64| if by_duration > LEAST_EXPECTED { gamma_ur(k, k / ratio) } else { 0.0 };
        let long = tail(self.shape);
        let wider = tail(self.shape * (1.0 - 2.0 * NUDGE));
        Chance { long, short: 1.0 - long, by_duration, by_cv: (wider - long) / NUDGE }
    }
}

impl Function for Accumulator {
    fn new(cv: f64) -> Self {
        let shape = cv.powi(-2);
        Self { cv, shape, log_gamma: ln_gamma(shape), digamma: digamma(shape) }
    }

    /// The incomplete gamma function's series gives its derivative by k in the same pass, which no
    /// library does.
    #[inline(always)]
    fn at(&self, ratio: f64) -> Chance {
        let k = self.shape;
        let x = k / ratio;
        let by_duration = (k * x.ln() - x - self.log_gamma).exp();
        if x > k && by_duration < 1e-5 * (1.0 + x - k) {
            return self.in_the_tail(ratio, by_duration);
        }

        // The nth term is xⁿ / (k(k + 1)…(k + n)). Its derivative by k is −term·harmonic.
        let mut n = k;
        let mut term = k.recip();
        let mut harmonic = k.recip();
        let mut sum = term;
        let mut weighted = term * harmonic;
        while term > 1e-15 * sum {
            n += 1.0;
            let share = n.recip();
            term *= x * share;
            harmonic += share;
            sum += term;
            weighted += term * harmonic;
        }
        let short = (by_duration * sum).min(1.0);
        let by_shape = by_duration * (sum * (x.ln() - self.digamma) - weighted);
        Chance { long: 1.0 - short, short, by_duration, by_cv: 2.0 * (k * by_shape + by_duration) }
    }

    fn quartile(&self, quartile: Quartile) -> Option<f64> {
        let Quartile { z, .. } = quartile;
        quartile.solve(self, self.cv, z * self.cv + (2.0 + z * z) / 6.0 * self.cv * self.cv)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_incomplete_gamma_function() {
        for cv in [0.005_f64, 0.1, 0.3, 2.0] {
            for z in (-40..40).map(|z| f64::from(z) / 4.0) {
                let ratio = (z * cv).exp();
                let exact = gamma_ur(cv.powi(-2), cv.powi(-2) / ratio);
                let miss = (Accumulator::new(cv).at(ratio).long - exact).abs();
                assert!(miss <= 1e-5 * exact.min(1e-4) + LEAST_EXPECTED, "{cv} {z}");
            }
        }
    }
}
