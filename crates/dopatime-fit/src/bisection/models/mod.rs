//! The psychometric functions. A new one is a file, and a line in the list below.

pub(super) mod accumulator;
pub(super) mod diffusion;
pub(super) mod gaussian;
pub(super) mod log_gaussian;
pub(super) mod logistic;
pub(super) mod scalar_gaussian;

use dopatime_math::doubles::prelude::*;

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
    fn at<S: Simd>(&self, ratio: Doubles<S>) -> Chance<S>;

    /// The ratio at which F reaches each of [`Quartile::ALL`], if it does.
    fn quartiles(&self) -> [Option<f64>; 3];
}

/// F at each of a block of durations.
#[derive(Clone, Copy)]
pub(super) struct Chance<S: Simd> {
    pub long: Doubles<S>,
    /// 1 − F, kept apart so that it is accurate when tiny.
    pub short: Doubles<S>,
    /// dF / d ln t.
    pub by_duration: Doubles<S>,
    /// dF / d ln s.
    pub by_cv: Doubles<S>,
}

impl<S: Simd> Chance<S> {
    /// A symmetric distribution function at z, from the chance in its smaller `tail` and its `density`.
    /// z is inversely proportional to s, and has the derivative `z_by_duration` by ln t.
    #[inline(always)]
    fn symmetric(
        z: Doubles<S>,
        z_by_duration: Doubles<S>,
        tail: Doubles<S>,
        density: Doubles<S>,
    ) -> Self {
        let is_below = z.simd_lt(0.0);
        Self {
            long: is_below.select(tail, 1.0 - tail),
            short: is_below.select(1.0 - tail, tail),
            by_duration: density * z_by_duration,
            by_cv: density * -z,
        }
    }

    /// Φ(z), for such a z.
    #[inline(always)]
    fn normal(z: Doubles<S>, z_by_duration: Doubles<S>) -> Self {
        let density = z.normal_density();
        Self::symmetric(z, z_by_duration, density * z.abs().mills_ratio(), density)
    }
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

    /// Each one's ratio on a `function` with no inverse. `guess` gives about its logarithm, from its z.
    fn solve(function: &impl Function, guess: impl Fn(f64) -> f64) -> [Option<f64>; 3] {
        const FURTHEST: f64 = 200.0;
        const MOST_STEPS: usize = 100;
        with_simd!(simd => {
            let level = gather(simd, &Self::ALL, 0.5, |quartile| quartile.level);
            let guesses = gather(simd, &Self::ALL, guess(0.0), |quartile| guess(quartile.z));
            let mut log_ratio = guesses.max(-FURTHEST).min(FURTHEST);
            let mut low = Doubles::splat(simd, -FURTHEST);
            let mut high = Doubles::splat(simd, FURTHEST);
            // Newton's method, which halves the range instead when a step would leave it.
            for _ in 0..MOST_STEPS {
                let here = function.at(log_ratio.exp());
                let excess = here.long - level;
                let newton = log_ratio - excess / here.by_duration.max(1e-100);
                let is_close = excess.abs().simd_lt(1e-6);
                if is_close.all_true() {
                    let ratios = newton.exp();
                    return std::array::from_fn(|place| Some(ratios[place]));
                }
                low = excess.simd_lt(0.0).select(log_ratio, low);
                high = excess.simd_lt(0.0).select(high, log_ratio);
                let is_within = newton.simd_gt(low) & newton.simd_lt(high);
                log_ratio = (is_within | is_close).select(newton, (low + high) / 2.0);
            }
            [None; 3]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<F: Function>(simd: impl Simd, name: &str, cv: f64) {
        let at = |ratio: f64, cv: f64| F::new(cv).at(Doubles::splat(simd, ratio));
        let f = |ratio: f64, cv: f64| at(ratio, cv).long[0];
        let nudge = 1e-6_f64.exp();
        for ratio in [-5.0, -2.0, -0.3, 0.0, 0.5, 3.0].map(|z: f64| (z * cv.min(1.0)).exp()) {
            let here = at(ratio, cv);
            let by_duration = (f(ratio * nudge, cv) - f(ratio / nudge, cv)) / 2e-6;
            let by_cv = (f(ratio, cv * nudge) - f(ratio, cv / nudge)) / 2e-6;
            let miss = (here.by_duration[0] - by_duration).abs() + (here.by_cv[0] - by_cv).abs();
            assert!(
                miss < 1e-4 * (1e5 * here.long[0]).clamp(1e-100, 1.0),
                "{name} {cv} {ratio}: {miss}"
            );
        }
        for (quartile, ratio) in Quartile::ALL.into_iter().zip(F::new(cv).quartiles()) {
            let reached = ratio.map_or(f(1e12, cv).max(quartile.level), |ratio| f(ratio, cv));
            assert!((reached - quartile.level).abs() < 1e-9, "{name} {cv}");
        }
    }

    #[test]
    fn derivatives_and_quartiles_agree_with_the_function() {
        for shape in Shape::ALL {
            for cv in [0.02, 0.1, 0.3, 0.7, 1.2, 2.0, 3.0, 5.0] {
                with_function!(shape, F => with_simd!(simd => check::<F>(simd, shape.name(), cv)));
            }
        }
    }
}
