//! The psychometric functions. A new one is a file, and a line in the list below.

pub(super) mod accumulator;
pub(super) mod diffusion;
pub(super) mod gaussian;
pub(super) mod log_gaussian;
pub(super) mod logistic;
pub(super) mod scalar_gaussian;

use std::f64::consts::PI;

use dopatime_math::normal_cdf;

crate::registry::models! {
    /// F(t), the chance of a long answer without lapses, with the location m and the relative spread s.
    Shape of bisection, as with_function {
        /// P(X > m), for X gamma with mean t and CV s: the accumulator's limit.
        Accumulator = "accumulator" in accumulator,
        /// Φ((t − m) / (s·t)).
        ScalarGaussian = "scalar-gaussian" in scalar_gaussian,
        /// P(X ≤ t), for X inverse Gaussian with mean m and CV s: a drift-diffusion timer.
        Diffusion = "diffusion" in diffusion,
        /// Φ(ln(t/m) / s).
        LogGaussian = "log-gaussian" in log_gaussian,
        /// Φ((t − m) / (s·m)).
        Gaussian = "gaussian" in gaussian,
        /// logistic(π(t − m) / (√3·s·m)).
        Logistic = "logistic" in logistic,
    }
}

/// F with one relative spread, as a function of the `ratio` t/m.
pub(super) trait Function {
    /// The function whose s is `cv`.
    fn new(cv: f64) -> Self;

    /// F and its derivatives.
    fn at(&self, ratio: f64) -> Chance;

    /// The ratio at which F reaches a quartile, if it does.
    fn quartile(&self, quartile: Quartile) -> Option<f64>;
}

/// F at one duration.
#[derive(Clone, Copy)]
pub(super) struct Chance {
    pub long: f64,
    /// 1 − F, kept apart so that it is accurate when tiny.
    pub short: f64,
    /// dF / d ln t.
    pub by_duration: f64,
    /// dF / d ln s.
    pub by_cv: f64,
}

impl Chance {
    /// Φ(z), for a z that is inversely proportional to s and has this derivative by ln t.
    #[inline(always)]
    fn normal(z: f64, z_by_duration: f64) -> Self {
        let tail = normal_cdf(-z.abs());
        let (long, short) = if z < 0.0 { (tail, 1.0 - tail) } else { (1.0 - tail, tail) };
        let density = normal_density(z);
        Self { long, short, by_duration: density * z_by_duration, by_cv: -density * z }
    }
}

#[inline(always)]
fn normal_density(z: f64) -> f64 {
    (-z * z / 2.0).exp() / (2.0 * PI).sqrt()
}

/// A value of F, and the standard normal's point for it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quartile {
    level: f64,
    z: f64,
}

impl Quartile {
    pub const ALL: [Self; 3] = [
        Self { level: 0.25, z: -0.674_489_750_196_081_7 },
        Self { level: 0.5, z: 0.0 },
        Self { level: 0.75, z: 0.674_489_750_196_081_7 },
    ];

    /// Its ratio on a `function` with no inverse, from the logarithm of that to second order in `cv`.
    fn solve(self, function: &impl Function, cv: f64, second_order: f64) -> Option<f64> {
        let margin = (0.5 * cv.powi(3)).min(200.0) + 1e-4 * cv;
        let excess = |log_ratio: f64| function.at(log_ratio.exp()).long - self.level;
        dopatime_infer::root(second_order - margin, second_order + margin, 1e-11, excess)
            .map(f64::exp)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<F: Function>(name: &str, cv: f64) {
        let f = |ratio: f64, cv: f64| F::new(cv).at(ratio).long;
        let nudge = 1e-6_f64.exp();
        for ratio in [-2.0, -0.3, 0.0, 0.5, 3.0].map(|z: f64| (z * cv.min(1.0)).exp()) {
            let here = F::new(cv).at(ratio);
            let by_duration = (f(ratio * nudge, cv) - f(ratio / nudge, cv)) / 2e-6;
            let by_cv = (f(ratio, cv * nudge) - f(ratio, cv / nudge)) / 2e-6;
            let miss = (here.by_duration - by_duration).abs() + (here.by_cv - by_cv).abs();
            assert!(miss < 1e-4, "{name} {cv} {ratio}: {miss}");
        }
        for quartile in Quartile::ALL {
            let ratio = F::new(cv).quartile(quartile);
            let reached = ratio.map_or(f(1e12, cv).max(quartile.level), |ratio| f(ratio, cv));
            assert!((reached - quartile.level).abs() < 1e-9, "{name} {cv}");
        }
    }

    #[test]
    fn derivatives_and_quartiles_agree_with_the_function() {
        for shape in Shape::ALL {
            for cv in [0.02, 0.1, 0.3, 0.7, 1.2, 2.0, 3.0, 5.0] {
                with_function!(shape, F => check::<F>(shape.name(), cv));
            }
        }
    }
}
