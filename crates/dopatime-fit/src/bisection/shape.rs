//! The six psychometric functions.

use std::f64::consts::PI;

use dopatime_math::{logistic, normal_cdf};
use dopatime_tasks::{UnknownName, find_name};
use statrs::function::gamma::{digamma, gamma_ur, ln_gamma};

use crate::climb::LEAST;

/// F(t), the chance of a long answer without lapses, with the location m and the relative spread s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// P(X > m), for X gamma with mean t and CV s: the accumulator's limit.
    Accumulator,
    /// Φ((t − m) / (s·t)).
    ScalarGaussian,
    /// P(X ≤ t), for X inverse Gaussian with mean m and CV s: a drift-diffusion timer.
    Diffusion,
    /// Φ(ln(t/m) / s).
    LogGaussian,
    /// Φ((t − m) / (s·m)).
    Gaussian,
    /// logistic(π(t − m) / (√3·s·m)).
    Logistic,
}

/// F at one duration.
#[derive(Clone, Copy)]
pub(super) struct Chance {
    pub long: f64,
    /// 1 − F, kept apart so that it is accurate when tiny.
    pub short: f64,
    /// dF / d ln t.
    pub slope: f64,
    /// dF / d ln s.
    pub by_spread: f64,
}

/// The logistic function's steepness at a standard deviation of 1: π/√3.
const STEEPNESS: f64 = 1.813_799_364_234_217_8;
/// Φ⁻¹(¾).
const QUARTILE: f64 = 0.674_489_750_196_081_7;
/// The step in ln s for a difference.
const NUDGE: f64 = 1e-6;

fn density(z: f64) -> f64 {
    (-z * z / 2.0).exp() / (2.0 * PI).sqrt()
}

/// A chance and its complement, from the `small` one of the two.
fn both(small: f64, long_is_small: bool) -> (f64, f64) {
    if long_is_small { (small, 1.0 - small) } else { (1.0 - small, small) }
}

fn normal(z: f64) -> (f64, f64) {
    both(normal_cdf(-z.abs()), z < 0.0)
}

/// Mills's ratio Φ(−z)/φ(z), by its series where both would underflow.
fn mills(z: f64) -> f64 {
    let w = (z * z).recip();
    match z < 35.0 {
        true => normal_cdf(-z) / density(z),
        false => {
            (1.0 - w * (1.0 - 3.0 * w * (1.0 - 5.0 * w * (1.0 - 7.0 * w * (1.0 - 9.0 * w))))) / z
        }
    }
}

/// s, with what the accumulator needs of it at every duration.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    cv: f64,
    /// The gamma's shape k, ln Γ(k) and ψ(k).
    gamma: [f64; 3],
}

impl Spread {
    pub fn new(shape: Shape, cv: f64) -> Self {
        let k = cv.powi(-2);
        Self {
            cv,
            gamma: if shape == Shape::Accumulator {
                [k, ln_gamma(k), digamma(k)]
            } else {
                [0.0; 3]
            },
        }
    }

    /// The incomplete gamma function's series gives its derivative by k in the same pass, which no
    /// library does. Where it would lose its digits, the library's function is differenced instead.
    fn accumulator(self, ratio: f64) -> Chance {
        let ([k, log_gamma, digamma], x) = (self.gamma, self.gamma[0] / ratio);
        let slope = (k * x.ln() - x - log_gamma).exp();
        if x > k && slope < 1e-5 * (1.0 + x - k) {
            let tail = |k: f64| if slope > LEAST { gamma_ur(k, k / ratio) } else { 0.0 };
            let (long, wider) = (tail(k), tail(k * (1.0 - 2.0 * NUDGE)));
            return Chance { long, short: 1.0 - long, slope, by_spread: (wider - long) / NUDGE };
        }
        let (mut term, mut harmonic, mut n) = (k.recip(), k.recip(), k);
        let (mut sum, mut weighted) = (term, term * harmonic);
        while term > 1e-15 * sum {
            n += 1.0;
            let share = n.recip();
            (term, harmonic) = (term * (x * share), harmonic + share);
            (sum, weighted) = (sum + term, weighted + term * harmonic);
        }
        let (short, by_shape) =
            ((slope * sum).min(1.0), slope * (sum * (x.ln() - digamma) - weighted));
        Chance { long: 1.0 - short, short, slope, by_spread: 2.0 * (k * by_shape + slope) }
    }
}

impl Shape {
    /// All of them, with the default first.
    pub const ALL: [Self; 6] = [
        Self::Accumulator,
        Self::ScalarGaussian,
        Self::Diffusion,
        Self::LogGaussian,
        Self::Gaussian,
        Self::Logistic,
    ];

    /// Its name as a `--model`.
    pub fn name(self) -> &'static str {
        ["accumulator", "scalar-gaussian", "diffusion", "log-gaussian", "gaussian", "logistic"]
            [self as usize]
    }

    /// The shape with this name.
    pub fn named(name: &str) -> Result<Self, UnknownName> {
        Ok(Self::ALL[find_name("bisection model", name, Self::ALL.into_iter().map(Self::name))?])
    }

    /// F and its derivatives at the duration `ratio`·m.
    #[inline]
    pub(super) fn at(self, ratio: f64, prepared: Spread) -> Chance {
        let spread = prepared.cv;
        let probit = |z: f64, dz: f64| {
            let ((long, short), density) = (normal(z), density(z));
            Chance { long, short, slope: density * dz, by_spread: -density * z }
        };
        match self {
            Self::ScalarGaussian => {
                probit((1.0 - ratio.recip()) / spread, (ratio * spread).recip())
            }
            Self::LogGaussian => probit(ratio.ln() / spread, spread.recip()),
            Self::Gaussian => probit((ratio - 1.0) / spread, ratio / spread),
            Self::Logistic => {
                let z = STEEPNESS * (ratio - 1.0) / spread;
                let (long, short) = both(logistic(-z.abs()), z < 0.0);
                let slope = long * short * STEEPNESS * ratio / spread;
                Chance { long, short, slope, by_spread: -long * short * z }
            }
            Self::Diffusion => {
                let scale = (spread * ratio.sqrt()).recip();
                let z = (ratio - 1.0) * scale;
                let ((long, short), density) = (normal(z), density(z));
                // The textbook's e^(2/s²)·Φ(−b), in a form that cannot overflow.
                let early = density * mills((ratio + 1.0) * scale);
                Chance {
                    long: (long + early).min(1.0),
                    short: (short - early).max(0.0),
                    slope: density * scale,
                    by_spread: 2.0 * density * scale - 4.0 * early / (spread * spread),
                }
            }
            Self::Accumulator => prepared.accumulator(ratio),
        }
    }

    /// The durations, over m, at which F is ¼, ½ and ¾.
    pub(super) fn quartiles(self, spread: f64) -> [Option<f64>; 3] {
        let prepared = Spread::new(self, spread);
        [-1.0, 0.0, 1.0].map(|side: f64| {
            let away = side * QUARTILE * spread;
            match self {
                Self::ScalarGaussian => (away < 1.0).then(|| (1.0 - away).recip()),
                Self::LogGaussian => Some(away.exp()),
                Self::Gaussian => Some(1.0 + away),
                Self::Logistic => Some(1.0 + side * 3f64.ln() / STEEPNESS * spread),
                Self::Accumulator | Self::Diffusion => {
                    let mut log_ratio = away;
                    for _ in 0..200 {
                        let here = self.at(log_ratio.exp(), prepared);
                        let step = (0.5 + side / 4.0 - here.long) / here.slope;
                        log_ratio += step.clamp(-spread / 2.0, spread / 2.0);
                        if step.abs() < 1e-6 * spread {
                            return Some(log_ratio.exp());
                        }
                    }
                    None
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_accumulator_is_the_incomplete_gamma_function() {
        for (cv, z) in [0.005_f64, 0.1, 0.3, 2.0]
            .into_iter()
            .flat_map(|cv| (-40..40).map(move |z| (cv, f64::from(z) / 4.0)))
        {
            let (ratio, k) = ((z * cv).exp(), cv.powi(-2));
            let (found, exact) =
                (Spread::new(Shape::Accumulator, cv).accumulator(ratio), gamma_ur(k, k / ratio));
            assert!((found.long - exact).abs() <= 1e-5 * exact.min(1e-4) + LEAST, "{cv} {z}");
        }
    }

    #[test]
    fn derivatives_and_quartiles_agree_with_the_function() {
        for shape in Shape::ALL {
            for spread in [0.02_f64, 0.1, 0.3, 1.2, 3.0] {
                let f = |ratio: f64, spread: f64| shape.at(ratio, Spread::new(shape, spread)).long;
                for ratio in [-2.0, -0.3, 0.0, 0.5, 3.0].map(|z: f64| (z * spread.min(1.0)).exp()) {
                    let (here, h) = (shape.at(ratio, Spread::new(shape, spread)), 1e-6_f64.exp());
                    let slope = (f(ratio * h, spread) - f(ratio / h, spread)) / 2e-6;
                    let by_spread = (f(ratio, spread * h) - f(ratio, spread / h)) / 2e-6;
                    let miss = (here.slope - slope).abs() + (here.by_spread - by_spread).abs();
                    assert!(miss < 1e-4, "{shape:?} {spread} {ratio}: {miss}");
                }
                for (ratio, level) in shape.quartiles(spread).into_iter().zip([0.25, 0.5, 0.75]) {
                    let reached =
                        ratio.map_or(f(1e12, spread).max(level), |ratio| f(ratio, spread));
                    assert!((reached - level).abs() < 1e-9, "{shape:?} {spread}");
                }
            }
        }
    }
}
