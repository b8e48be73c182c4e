//! The distribution of a batch's number correct, smoothed.

use statrs::function::factorial::ln_binomial;

use crate::climb::{Local, climb};

/// Sums over batches of one length, which are all that a [`Law`] needs of them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sums {
    pub batches: f64,
    pub correct: f64,
    /// Of ln C(trials, correct).
    ways: f64,
}

impl Sums {
    pub fn of(correct: u32, trials: u32) -> Self {
        Self {
            batches: 1.0,
            correct: correct.into(),
            ways: ln_binomial(trials.into(), correct.into()),
        }
    }

    pub fn add(&mut self, more: Self) {
        self.batches += more.batches;
        self.correct += more.correct;
        self.ways += more.ways;
    }
}

/// The Conway–Maxwell binomial: P(k) ∝ C(n, k)^ν·e^(θk).
///
/// It is the binomial when ν is 1, and is wider for less. Unlike the beta-binomial it can be
/// narrower too, as it must be when a correct answer makes the next one less likely.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Law {
    /// The mean share correct.
    pub accuracy: f64,
    nu: f64,
    theta: f64,
    log_total: f64,
}

impl Law {
    /// The law that best fits `simulated` batches of so many `trials`, which may be `independent`.
    pub fn fit(simulated: impl Iterator<Item = u32>, trials: u32, independent: bool) -> Self {
        let (mut sums, n) = (Sums::default(), f64::from(trials));
        simulated.for_each(|correct| sums.add(Sums::of(correct, trials)));
        // Half a trial each way keeps a run of perfect scores from ruling out any error.
        let accuracy = (sums.correct + 0.5) / (sums.batches * n + 1.0);
        let odds = (accuracy / (1.0 - accuracy)).ln();
        if independent || trials == 1 {
            return Self { accuracy, nu: 1.0, theta: odds, log_total: -n * (-accuracy).ln_1p() };
        }

        // Distance from the mean, and binomial log-probability, are nearly uncorrelated.
        let (mean, sd) = (n * accuracy, (n * accuracy * (1.0 - accuracy)).sqrt().max(0.5));
        let level = n * (-accuracy).ln_1p();
        let features = |s: Sums| {
            [(s.correct - mean * s.batches) / sd, s.ways + odds * s.correct + level * s.batches]
        };
        let near = (mean - 200.0 * sd) as u32..=((mean + 200.0 * sd) as u32).min(trials);
        let counts: Vec<_> = near.map(|correct| features(Sums::of(correct, trials))).collect();
        let moments = |[lean, nu]: [f64; 2]| {
            let top = counts.iter().map(|[a, b]| lean * a + nu * b).fold(f64::MIN, f64::max);
            let mut sums = Local::<2>::ZERO;
            for &[a, b] in &counts {
                let weight = (lean * a + nu * b - top).exp();
                sums.value += weight;
                sums.add(weight, weight, [a, b]);
            }
            let mean = sums.slope.map(|sum| sum / sums.value);
            let covariance =
                |i: usize| [0, 1].map(|j| sums.information[i][j] / sums.value - mean[i] * mean[j]);
            (top + sums.value.ln(), mean, [0, 1].map(covariance))
        };
        // One more batch, from the binomial, keeps the fit finite when all the scores are alike.
        let (seen, binomial) = (features(sums), moments([0.0, 1.0]).1);
        let target = [0, 1].map(|i| (seen[i] + binomial[i]) / (sums.batches + 1.0));
        let at @ [lean, nu] = climb([0.0, 1.0], &[(-50.0, 50.0), (-2.0, 20.0)], 1e-10, |at| {
            let (log_total, mean, information) = moments(at);
            let value = at[0] * target[0] + at[1] * target[1] - log_total;
            Local { value, slope: [0, 1].map(|i| target[i] - mean[i]), information }
        })
        .at;
        let log_total = moments(at).0 + lean * mean / sd - nu * level;
        Self { accuracy, nu, theta: lean / sd + nu * odds, log_total }
    }

    /// Adds a `share` of another law. Log-likelihood is linear in these numbers, so it mixes alike.
    pub fn add(&mut self, share: f64, other: Self) {
        self.accuracy += share * other.accuracy;
        self.nu += share * other.nu;
        self.theta += share * other.theta;
        self.log_total += share * other.log_total;
    }

    pub fn log_likelihood(&self, sums: Sums) -> f64 {
        self.nu * sums.ways + self.theta * sums.correct - self.log_total * sums.batches
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_law_sums_to_one_and_keeps_the_mean_and_spread() {
        for (trials, scores) in [
            (20, [9, 12, 14, 14, 15, 19, 20, 6]),
            (20, [14, 15, 14, 15, 13, 14, 16, 15]),
            (5000, [3400, 3450, 3500, 3520, 3480, 3600, 3550, 3500]),
        ] {
            let law = Law::fit(scores.into_iter().cycle().take(800), trials, false);
            let expect = |f: &dyn Fn(f64) -> f64| {
                (0..=trials)
                    .map(|k| law.log_likelihood(Sums::of(k, trials)).exp() * f(k.into()))
                    .sum::<f64>()
            };
            let seen: crate::stats::Moments =
                scores.into_iter().cycle().take(800).map(f64::from).collect();
            assert!(
                (expect(&|_| 1.0) - 1.0).abs() < 1e-8 && (expect(&|k| k) - seen.mean).abs() < 0.01
            );
            assert!((expect(&|k| (k - seen.mean).powi(2)) / seen.variance() - 1.0).abs() < 0.1);
        }
    }
}
