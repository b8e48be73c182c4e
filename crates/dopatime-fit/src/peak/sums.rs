//! Sums over runs, from which any one run can be taken out again.

use super::runs::Run;

/// What the means, SDs and correlations of runs' measures come from. A measure is known by its place
/// in [`MEASURES`](super::MEASURES).
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sums {
    /// The first run's measures. The sums are of distances from these, and so keep their digits.
    origin: [f64; 4],
    count: f64,
    distances: [f64; 4],
    products: [[f64; 4]; 4],
}

impl Sums {
    pub fn new(runs: &[Run]) -> Self {
        let origin = runs.first().map_or([0.0; 4], |run| run.measures());
        let mut sums = Self { origin, ..Self::default() };
        runs.iter().for_each(|&run| sums.add(run, 1.0));
        sums
    }

    pub fn without(mut self, run: Run) -> Self {
        self.add(run, -1.0);
        self
    }

    fn add(&mut self, run: Run, weight: f64) {
        let measures = run.measures();
        let distances: [f64; 4] = std::array::from_fn(|i| measures[i] - self.origin[i]);
        self.count += weight;
        for (i, distance) in distances.into_iter().enumerate() {
            self.distances[i] += weight * distance;
            for (product, other) in self.products[i].iter_mut().zip(distances) {
                *product += weight * distance * other;
            }
        }
    }

    pub fn mean(&self, measure: usize) -> Option<f64> {
        (self.count > 0.0).then(|| self.origin[measure] + self.distances[measure] / self.count)
    }

    fn covariance(&self, first: usize, second: usize) -> f64 {
        let of_means = self.distances[first] * self.distances[second] / self.count;
        (self.products[first][second] - of_means) / (self.count - 1.0)
    }

    /// It is 0 if the runs differ by no more than rounding.
    pub fn sd(&self, measure: usize) -> Option<f64> {
        let rounding = 1e-12 * self.mean(measure)?;
        let sd = self.covariance(measure, measure).max(0.0).sqrt();
        (self.count > 1.0).then_some(if sd > rounding { sd } else { 0.0 })
    }

    pub fn correlation(&self, first: usize, second: usize) -> Option<f64> {
        let scale = self.sd(first)? * self.sd(second)?;
        let r = self.covariance(first, second) / scale;
        (self.count > 2.0 && scale > 0.0).then_some(r.clamp(-1.0, 1.0))
    }
}
