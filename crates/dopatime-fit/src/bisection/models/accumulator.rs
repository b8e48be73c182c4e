//! The accumulator's limit: the count after t is gamma with mean t and CV s, and the answer is long
//! if it is above the criterion m.

use dopatime_math::doubles::prelude::*;
use statrs::function::gamma::{digamma, ln_gamma};

use super::{Chance, Function, Quartile};

/// Below about this F, one less the series would lose its digits, so a continued fraction takes over.
const TAIL: f64 = 1e-5;
/// The terms of that fraction, which are good for eight digits or more.
const DEPTH: u32 = 10;

pub(in crate::bisection) struct Accumulator {
    cv: f64,
    /// The gamma's shape k, which is 1/s².
    shape: f64,
    /// ln Γ(k).
    log_gamma: f64,
    /// ψ(k).
    digamma: f64,
}

/// An incomplete gamma function of k and x, over xᵏ·e⁻ˣ. No library gives its derivative by k.
struct Scaled<S: Simd> {
    value: Doubles<S>,
    by_shape: Doubles<S>,
}

/// The lower function's series, whose nth term is xⁿ / (k(k + 1)…(k + n)).
#[inline(always)]
fn lower_series<S: Simd>(k: f64, x: Doubles<S>) -> Scaled<S> {
    let mut divisors = Doubles::from_fn(x.simd, |place| k + 1.0 + place as f64);
    let mut term = Doubles::splat(x.simd, k.recip());
    // A term's derivative by k is −term·harmonic.
    let mut harmonic = term;
    let mut sum = Scaled { value: term, by_shape: -term * harmonic };
    while term.simd_gt(sum.value * 1e-14).any_true() {
        // The divisions for eight terms are made at once.
        for share in *divisors.recip() {
            harmonic += share;
            term *= x * share;
            sum.value += term;
            sum.by_shape -= term * harmonic;
        }
        divisors += BLOCK as f64;
    }
    sum
}

/// Legendre's continued fraction for the upper function, where x is well above k. It is
/// 1 / (b₀ + a₁ / (b₁ + a₂ / …)), with aₙ = n(k − n) and bₙ = x − k + 2n + 1.
#[inline(always)]
fn upper_fraction<S: Simd>(k: f64, x: Doubles<S>) -> Scaled<S> {
    // The rest of the fraction is kept as `above` / `below`, which spares a division for each term.
    let zero = Doubles::splat(x.simd, 0.0);
    let mut above = Scaled { value: zero, by_shape: zero };
    let mut below = Scaled { value: zero + 1.0, by_shape: zero };
    for depth in (0..DEPTH).rev() {
        let n = f64::from(depth);
        let b = x + (2.0 * n + 1.0 - k);
        let a = (n + 1.0) * (k - n - 1.0);
        let next = Scaled {
            value: b * below.value + a * above.value,
            by_shape: b * below.by_shape
                + (a * above.by_shape + (n + 1.0) * above.value - below.value),
        };
        above = below;
        below = next;
    }
    let value = above.value / below.value;
    Scaled { value, by_shape: (above.by_shape - value * below.by_shape) / below.value }
}

impl Function for Accumulator {
    fn new(cv: f64) -> Self {
        let shape = cv.powi(-2);
        Self { cv, shape, log_gamma: ln_gamma(shape), digamma: digamma(shape) }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, ratio: Doubles<S>) -> Chance<S> {
        let k = self.shape;
        // F has long been 0 at this x, and the fraction does not overflow.
        let x = (k / ratio).min(1e20);
        let log_x = x.ln();
        let by_duration = (k * log_x - x - self.log_gamma).exp();
        let in_tail = x.simd_gt(k) & by_duration.simd_lt((x + (1.0 - k)) * TAIL);

        // The series gives the chance of a short answer, and in the tail the fraction gives a long one's.
        let mut scaled = lower_series(k, in_tail.select(Doubles::splat(x.simd, 0.0), x));
        if in_tail.any_true() {
            let upper = upper_fraction(k, x);
            scaled.value = in_tail.select(upper.value, scaled.value);
            scaled.by_shape = in_tail.select(upper.by_shape, scaled.by_shape);
        }
        let chance = (by_duration * scaled.value).min(1.0);
        let by_shape = by_duration * (scaled.value * (log_x - self.digamma) + scaled.by_shape);
        Chance {
            long: in_tail.select(chance, 1.0 - chance),
            short: in_tail.select(1.0 - chance, chance),
            by_duration,
            by_cv: 2.0 * (k * in_tail.select(-by_shape, by_shape) + by_duration),
        }
    }

    fn quartiles(&self) -> [Option<f64>; 3] {
        Quartile::solve(self, |z| z * self.cv + (2.0 + z * z) / 6.0 * self.cv * self.cv)
    }
}

#[cfg(test)]
mod tests {
    use dopatime_infer::LEAST_EXPECTED;
    use statrs::function::gamma::gamma_ur;

    use super::*;

    #[test]
    fn it_is_the_incomplete_gamma_function() {
        for cv in [0.005_f64, 0.1, 0.3, 2.0] {
            for z in (-40..40).map(|z| f64::from(z) / 4.0) {
                let ratio = (z * cv).exp();
                let exact = gamma_ur(cv.powi(-2), cv.powi(-2) / ratio);
                let found = with_simd!(simd => Accumulator::new(cv).at(Doubles::splat(simd, ratio)).long[0]);
                let miss = (found - exact).abs();
                assert!(miss <= 1e-5 * exact.min(1e-4) + LEAST_EXPECTED, "{cv} {z}");
            }
        }
    }
}
