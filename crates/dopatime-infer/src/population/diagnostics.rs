//! Whether chains have mixed: rank-normalised split R-hat and the bulk effective sample size, as
//! Stan and ArviZ define them.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::stats::{Moments, Sample};

/// Autocorrelations are summed up to this lag at most.
const MAX_LAG: usize = 2000;

/// The diagnostics of quantities that each have the same number of draws.
pub(super) struct Diagnostics {
    /// The length of half a chain.
    half: usize,
    /// The draws in a chain.
    length: usize,
    /// The normal score of each rank.
    scores: Vec<f64>,
}

/// The variances that both diagnostics rest on.
struct Variances {
    within_chains: f64,
    /// An estimate of the posterior's, which takes in the differences between chains.
    pooled: f64,
}

impl Diagnostics {
    pub fn new(chains: usize, length: usize) -> Self {
        let half = length / 2;
        let count = 2 * half * chains;
        let score =
            |rank| Normal::standard().inverse_cdf((rank as f64 - 0.375) / (count as f64 + 0.25));
        Self { half, length, scores: (1..=count).map(score).collect() }
    }

    /// Each chain's first and last half, end to end, as the normal scores of their ranks.
    fn normalised(&self, draws: &[f64]) -> Vec<f64> {
        let halves = draws
            .chunks(self.length)
            .flat_map(|chain| [&chain[..self.half], &chain[self.length - self.half..]]);
        let mut ranked: Vec<(usize, f64)> = halves.flatten().copied().enumerate().collect();
        ranked.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        let mut normalised = vec![0.0; ranked.len()];
        for ((place, _), &score) in ranked.into_iter().zip(&self.scores) {
            normalised[place] = score;
        }
        normalised
    }

    fn variances(&self, draws: &[f64]) -> Variances {
        let chains: Vec<Moments> =
            draws.chunks(self.half).map(|chain| chain.iter().copied().collect()).collect();
        let within_chains = chains.iter().map(Moments::variance).sum::<f64>() / chains.len() as f64;
        let means: Moments = chains.iter().map(|chain| chain.mean).collect();
        let n = self.half as f64;
        Variances { within_chains, pooled: within_chains * (n - 1.0) / n + means.variance() }
    }

    /// The greater R-hat of the draws, and of their distances from the median.
    pub fn r_hat(&self, draws: &[f64]) -> f64 {
        let median = Sample::from_iter(draws.iter().copied()).quantile(0.5);
        let folded: Vec<f64> = draws.iter().map(|draw| (draw - median).abs()).collect();
        let r_hat = |draws: &[f64]| {
            let Variances { within_chains, pooled } = self.variances(&self.normalised(draws));
            (pooled / within_chains).sqrt()
        };
        r_hat(draws).max(r_hat(&folded))
    }

    /// By Geyer's initial monotone sequence of the sums of pairs of autocorrelations.
    pub fn effective_size(&self, draws: &[f64]) -> f64 {
        let mut draws = self.normalised(draws);
        let Variances { within_chains, pooled } = self.variances(&draws);
        for chain in draws.chunks_mut(self.half) {
            let mean = chain.iter().sum::<f64>() / chain.len() as f64;
            chain.iter_mut().for_each(|draw| *draw -= mean);
        }
        let count = draws.len() as f64;
        let autocorrelation = |lag: usize| {
            let products =
                draws.chunks(self.half).flat_map(|chain| chain.iter().zip(&chain[lag..]));
            let covariance = products.map(|(a, b)| a * b).sum::<f64>() / count;
            if lag == 0 { 1.0 } else { 1.0 - (within_chains - covariance) / pooled }
        };

        let mut sum = 0.0;
        let mut last_pair = f64::MAX;
        for lag in (0..self.half.min(MAX_LAG) - 1).step_by(2) {
            last_pair = last_pair.min(autocorrelation(lag) + autocorrelation(lag + 1));
            if last_pair <= 0.0 {
                break;
            }
            sum += last_pair;
        }
        count / (2.0 * sum - 1.0).max(count.log10().recip())
    }
}

#[cfg(test)]
mod tests {
    use dopatime_math::Key;
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;

    /// Four autoregressive chains of 5000, of which the last is moved by `shift`.
    fn chains(correlation: f64, shift: f64) -> Vec<f64> {
        let mut draws = Vec::new();
        for chain in 0..4 {
            let mut rng = Key::new(1).rng(chain);
            let mut x: f64 = rng.sample(StandardNormal);
            for _ in 0..5000 {
                x = correlation * x
                    + (1.0 - correlation.powi(2)).sqrt() * rng.sample::<f64, _>(StandardNormal);
                draws.push(x + if chain == 3 { shift } else { 0.0 });
            }
        }
        draws
    }

    #[test]
    fn the_effective_size_of_an_autoregression_is_the_exact_one() {
        let diagnostics = Diagnostics::new(4, 5000);
        for correlation in [-0.3, 0.0, 0.6] {
            let exact = 20_000.0 * (1.0 - correlation) / (1.0 + correlation);
            let found = diagnostics.effective_size(&chains(correlation, 0.0));
            // Its standard error is about 4%.
            assert!((found / exact - 1.0).abs() < 0.15, "{found} {exact}");
        }
    }

    #[test]
    fn r_hat_sees_a_chain_that_is_apart() {
        let diagnostics = Diagnostics::new(4, 5000);
        assert!(diagnostics.r_hat(&chains(0.3, 0.0)) < 1.002);
        // Two of eight half chains are moved by 0.5, so their means have the variance 0.0536.
        assert!((diagnostics.r_hat(&chains(0.0, 0.5)) - 1.0536_f64.sqrt()).abs() < 0.006);
    }
}
