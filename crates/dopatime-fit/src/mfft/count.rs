//! The distribution of a block's number correct, for data that do not give the order of trials.

use dopatime_infer::log_term;
use dopatime_math::Stopped;
use statrs::function::factorial::ln_binomial;

use super::forward::{Forward, Known, Points};
use super::spline::{Interpolator, Spline};
use super::table::Length;

/// Counts of up to this many trials have their exact distribution.
pub(super) const EXACT_TRIALS: u64 = 40;

/// The mean and variance of a count.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moments {
    pub mean: f64,
    pub variance: f64,
}

impl Moments {
    /// From the chance of each number correct, starting at 0.
    fn of(chances: impl Iterator<Item = f64> + Clone) -> Self {
        let numbered = chances.zip(0..).map(|(chance, number)| (chance, f64::from(number)));
        let mean = numbered.clone().map(|(chance, number)| chance * number).sum::<f64>();
        let variance = numbered.map(|(chance, number)| chance * (number - mean).powi(2)).sum();
        Self { mean, variance }
    }

    /// The share correct in so many `trials`.
    pub fn accuracy(self, trials: u64) -> f64 {
        (self.mean / trials as f64).clamp(1e-9, 1.0 - 1e-9)
    }

    /// The variance, as a multiple of a binomial's. Appetite makes it up to four.
    pub fn dispersion(self, trials: u64) -> f64 {
        let accuracy = self.accuracy(trials);
        (self.variance / (trials as f64 * accuracy * (1.0 - accuracy))).max(0.05)
    }
}

/// The distribution of a count at one point of a theory's parameters.
#[derive(Clone, Debug)]
pub(super) enum CountLaw {
    /// The chance of each number correct.
    Exact(Vec<f64>),
    /// For any longer block: its first [`EXACT_TRIALS`], and what each further trial adds.
    Long { first: Moments, further: Moments },
}

impl CountLaw {
    /// The law at each of the `points`, for a block of so many `trials` from this `start`.
    pub fn at(
        points: &impl Points,
        start: Forward,
        length: Length,
        trials: u64,
    ) -> Result<Vec<Self>, Stopped> {
        const HALF: u64 = EXACT_TRIALS / 2;
        let mut forward = start;
        let mut halfway = Vec::new();
        for done in 1..=trials.min(EXACT_TRIALS) {
            forward = forward.after(length, Known::Count, points)?;
            if done == HALF {
                halfway = forward.total();
            }
        }
        let at_end = forward.total();
        let law = |point: usize| {
            let [halfway, at_end] = [&halfway, &at_end]
                .map(|rows| rows.iter().copied().skip(point).step_by(points.len()));
            if trials <= EXACT_TRIALS {
                return Self::Exact(at_end.collect());
            }
            // By halfway dopamine has settled, so mean and variance go on growing as they do then.
            let half = Moments::of(halfway);
            let first = Moments::of(at_end);
            let further = Moments {
                mean: (first.mean - half.mean) / HALF as f64,
                variance: (first.variance - half.variance).max(0.0) / HALF as f64,
            };
            Self::Long { first, further }
        };
        Ok((0..points.len()).map(law).collect())
    }

    pub fn moments(&self, trials: u64) -> Moments {
        match self {
            Self::Exact(chances) => Moments::of(chances.iter().copied()),
            Self::Long { first, further } => {
                let more = (trials - EXACT_TRIALS) as f64;
                Moments {
                    mean: first.mean + more * further.mean,
                    variance: first.variance + more * further.variance,
                }
            }
        }
    }

    /// The log-likelihood of so many `correct` answers in so many `trials`, under any law for those.
    pub fn log_likelihood(correct: u64, trials: u64) -> impl Fn(&Self) -> f64 {
        let errors = trials - correct;
        let binomial = move |accuracy| {
            log_term(correct as f64, accuracy) + log_term(errors as f64, 1.0 - accuracy)
        };
        let saturated = binomial(correct as f64 / trials as f64);
        let at_best = saturated + ln_binomial(trials, correct);
        move |law| match law {
            Self::Exact(chances) => log_term(1.0, chances[correct as usize]),
            Self::Long { .. } => {
                // A binomial whose deviance is scaled to the variance, which can also be narrower.
                let moments = law.moments(trials);
                let dispersion = moments.dispersion(trials);
                let accuracy = moments.accuracy(trials);
                let shortfall = saturated - binomial(accuracy);
                // Those chances sum to about this much over 1, unless one answer is very rare.
                let rarity = (accuracy * (1.0 - accuracy)).recip() - 1.0;
                let excess = ((dispersion - 1.0) * rarity / (12 * trials) as f64).clamp(-0.1, 0.1);
                at_best - shortfall / dispersion - dispersion.ln() / 2.0 - excess.ln_1p()
            }
        }
    }
}

/// The [`CountLaw::Long`] at any values of a theory's parameters.
#[derive(Debug)]
pub(super) struct LongCounts {
    first_mean: Spline,
    first_variance: Spline,
    further_mean: Spline,
    further_variance: Spline,
}

impl LongCounts {
    /// From the `laws` at the nodes of a `grid`.
    pub fn through(laws: &[CountLaw], grid: &Interpolator) -> Self {
        let spline =
            |of: &dyn Fn(&CountLaw) -> f64| grid.through(&laws.iter().map(of).collect::<Vec<_>>());
        let first = |law: &CountLaw| law.moments(EXACT_TRIALS);
        let one_more = |law: &CountLaw| law.moments(EXACT_TRIALS + 1);
        Self {
            first_mean: spline(&|law| first(law).mean),
            first_variance: spline(&|law| first(law).variance),
            further_mean: spline(&|law| one_more(law).mean - first(law).mean),
            further_variance: spline(&|law| one_more(law).variance - first(law).variance),
        }
    }

    pub fn at<const N: usize>(&self, at: [f64; N]) -> CountLaw {
        let value = |spline: &Spline| spline.near(at).value().max(0.0);
        CountLaw::Long {
            first: Moments { mean: value(&self.first_mean), variance: value(&self.first_variance) },
            further: Moments {
                mean: value(&self.further_mean),
                variance: value(&self.further_variance),
            },
        }
    }
}
