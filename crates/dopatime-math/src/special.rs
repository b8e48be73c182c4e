//! Elementary and special functions.

use std::f32::consts::{LN_2, LOG2_E, SQRT_2};

use crate::lanes::{Lanes, Word};

/// eˣ, with the same bits at every width and on every platform.
///
/// The result is held within 2⁻¹⁰⁰ to 2¹⁰⁰, so that sums and products of a few stay normal numbers.
/// The relative error is under (3 + |x|)·10⁻⁷, and e⁰ is exactly 1.
#[inline(always)]
pub fn exp<L: Lanes>(x: L) -> L {
    let c = |value| x.constant(value);
    let power = (x * c(LOG2_E)).at_least(c(-100.0)).at_most(c(100.0));
    // Adding 1.5·2²³ rounds to a whole number, and leaves that number in the low bits.
    let shifted = power + c(12_582_912.0);
    let f = power - (shifted - c(12_582_912.0));
    // A minimax polynomial for 2^f on [−½, ½].
    let f2 = f * f;
    let high = (c(0.24022242) + c(0.055507336) * f) + (c(0.009671513) + c(0.001326473) * f) * f2;
    let mantissa = (c(1.0) + c(LN_2) * f) + high * f2;
    L::from_word(mantissa.to_word().plus(shifted.to_word() << 23))
}

/// The natural logarithm of a positive normal number, with the same bits at every width.
#[inline(always)]
pub fn ln<L: Lanes>(x: L) -> L {
    let c = |value| x.constant(value);
    let bits = x.to_word();
    // x = m·2^e with m from √½ to √2, where the series for 2·artanh converges quickly.
    let biased = bits.plus(bits.constant(1f32.to_bits() - (SQRT_2 / 2.0).to_bits())) >> 23;
    let m = L::from_word(bits.minus(biased.minus(bits.constant(127)) << 23));
    let z = (m - c(1.0)) / (m + c(1.0));
    let z2 = z * z;
    let series = c(2.0) + z2 * (c(2.0 / 3.0) + z2 * (c(2.0 / 5.0) + z2 * c(2.0 / 7.0)));
    (L::from_count(biased) - c(127.0)) * c(LN_2) + z * series
}

/// 1 / (1 + e⁻ˣ): the softmax of two options whose scaled values differ by `x`.
#[inline]
pub fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// Picks among three options with probability ∝ e^(β·value), given a uniform number.
///
/// The first option has weight 1, and `second` and `third` are the others' weights,
/// [`exp`]`(β·(value − first value))`. Returns whether the first was picked, and whether either of
/// the first two was. A `second` of 0 leaves two options.
#[inline(always)]
pub fn softmax<L: Lanes>(second: L, third: L, uniform: L) -> (L::Mask, L::Mask) {
    let first = uniform.constant(1.0);
    let point = uniform * (first + second + third);
    (point.less(first), point.less(first + second))
}

/// Φ, the standard normal distribution function.
pub fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / std::f64::consts::SQRT_2)
}

/// The chance of at most `successes` in `trials` that each succeed with chance `p`.
///
/// Takes time proportional to `successes`.
pub fn binomial_cdf(successes: u32, trials: u32, p: f64) -> f64 {
    if successes >= trials || p <= 0.0 {
        return 1.0;
    }
    if p >= 1.0 {
        return 0.0;
    }
    let (n, log_odds) = (f64::from(trials), (p / (1.0 - p)).ln());
    let mut log_term = n * (-p).ln_1p();
    let mut sum = 0.0;
    for k in (0..=successes).map(f64::from) {
        sum += log_term.exp();
        log_term += ((n - k) / (k + 1.0)).ln() + log_odds;
    }
    sum.min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_keeps_its_stated_error() {
        assert_eq!(exp(0.0_f32), 1.0);
        for x in (-69_000..69_000).map(|i| i as f32 / 1000.0) {
            let error = (f64::from(exp(x)) / f64::from(x).exp() - 1.0).abs();
            assert!(error < (3.0 + f64::from(x.abs())) * 1e-7, "{x}: {error}");
        }
        assert_eq!(exp(f32::INFINITY), 2f32.powi(100));
        assert_eq!(exp(f32::NEG_INFINITY), 2f32.powi(-100));
    }

    #[test]
    fn ln_matches_the_standard_library() {
        for x in (-2000..2000).map(|i| (i as f32 / 100.0).exp()) {
            let exact = f64::from(x).ln();
            assert!((f64::from(ln(x)) - exact).abs() < 2e-7 * (1.0 + exact.abs()), "{x}");
        }
    }

    #[test]
    fn softmax_shares_out_the_unit_interval_by_weight() {
        let picks = (0..8000).map(|i| softmax(3.0, 4.0, (i as f32 + 0.5) / 8000.0));
        let count = |pick| picks.clone().filter(|p| *p == pick).count();
        assert_eq!([(true, true), (false, true), (false, false)].map(count), [1000, 3000, 4000]);
    }

    #[test]
    fn distribution_functions_have_their_known_values() {
        assert!((normal_cdf(1.959_963_984_540_054) - 0.975).abs() < 1e-15);
        assert!((binomial_cdf(2, 10, 0.5) - 56.0 / 1024.0).abs() < 1e-15);
    }
}
