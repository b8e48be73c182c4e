//! The sampling error of a chain of trials that affect each other.

/// Sums of hits over consecutive blocks of trials, for the method of batch means.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Blocks {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Blocks {
    /// Trials in a block: enough to outlast dopamine's memory, and few enough to leave many blocks.
    pub fn length(trials: u32) -> u32 {
        (trials.isqrt() * 3 / 2).max(32)
    }

    /// Adds a whole block.
    pub fn push(&mut self, hits: u32) {
        let hits = f64::from(hits);
        self.extend(Self { count: 1.0, sum: hits, squares: hits * hits });
    }

    /// Adds more blocks. The sums are of whole numbers, so their order does not matter.
    pub fn extend(&mut self, more: Self) {
        self.count += more.count;
        self.sum += more.sum;
        self.squares += more.squares;
    }

    /// [`Tally::excess_variance`](crate::Tally::excess_variance) for the chain's proportion of hits.
    pub fn excess_variance(&self, hits: u32, trials: u32) -> Vec<f64> {
        if self.count < 2.0 {
            return Vec::new();
        }
        let between = (self.squares - self.sum * self.sum / self.count) / (self.count - 1.0);
        let p = f64::from(hits) / f64::from(trials);
        vec![(between / f64::from(Self::length(trials)) - p * (1.0 - p)) / f64::from(trials)]
    }
}
