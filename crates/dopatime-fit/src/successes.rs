//! Binomial counts, for a bootstrap that draws from one distribution many times.

use dopatime_math::Stream;
use rand::RngExt;
use rand_distr::Binomial;

/// Up to this many trials, a table is quick to make, and several times quicker to draw from.
const TABULATED: u64 = 256;

/// The number of successes in some trials that have one chance.
pub(crate) enum Successes {
    /// The chance that the one trial succeeds.
    Single(f64),
    /// The chance of at most 0, 1, ... successes, up to one short of all.
    Tabulated(Vec<f64>),
    Many(Binomial),
}

impl Successes {
    pub fn new(trials: u64, chance: f64) -> Self {
        let chance = chance.clamp(0.0, 1.0);
        match trials {
            1 => Self::Single(chance),
            0..=TABULATED => Self::Tabulated(distribution_function(trials as usize, chance)),
            _ => Self::Many(Binomial::new(trials, chance).expect("the chance is from 0 to 1")),
        }
    }

    #[inline]
    pub fn draw(&self, rng: &mut Stream) -> f64 {
        let mut uniform = || (f64::from(rng.random::<u32>()) + 0.5) / 2_f64.powi(32);
        match self {
            Self::Single(chance) => f64::from(uniform() < *chance),
            Self::Tabulated(at_most) => {
                let uniform = uniform();
                at_most.partition_point(|&chance| chance < uniform) as u32 as f64
            }
            Self::Many(binomial) => rng.sample(binomial) as f64,
        }
    }
}

fn distribution_function(trials: usize, chance: f64) -> Vec<f64> {
    // The chance of no successes could underflow, so failures are counted if they are the rarer.
    if chance > 0.5 {
        let failures = distribution_function(trials, 1.0 - chance);
        return failures.into_iter().rev().map(|at_most| 1.0 - at_most).collect();
    }
    let odds = chance / (1.0 - chance);
    let mut exactly = (1.0 - chance).powi(trials as i32);
    let mut at_most = Vec::with_capacity(trials);
    let mut sum = 0.0;
    for successes in 0..trials {
        sum += exactly;
        at_most.push(sum);
        exactly *= odds * (trials - successes) as f64 / (successes + 1) as f64;
    }
    at_most
}

#[cfg(test)]
mod tests {
    use dopatime_math::{Key, binomial_cdf};

    use super::*;

    #[test]
    fn draws_follow_the_binomial_law() {
        for trials in [1, 7, 256, 300] {
            for chance in [0.0, 0.02, 0.5, 0.9, 1.0] {
                let successes = Successes::new(trials.into(), chance);
                let rng = &mut Key::new(1).rng(trials);
                let mean = (f64::from(trials) * chance) as u32;
                let below = (0..10_000).filter(|_| successes.draw(rng) <= mean.into()).count();
                // The standard error is at most 0.005.
                let miss = below as f64 / 10_000.0 - binomial_cdf(mean, trials, chance);
                assert!(miss.abs() < 0.02, "{trials} {chance}: {miss}");
            }
        }
    }
}
