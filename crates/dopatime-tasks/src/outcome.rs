//! What a trial yields, and what a batch of them comes to.

use smallvec::SmallVec;

/// What a trial yields at each point.
///
/// Either is a whole number, so that sums over trials and subjects are exact in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// A hit or a miss. The task's measure is the proportion of hits.
    Proportion,
    /// An amount, such as the steps before a response. The task's measure is its mean, in the
    /// point's [`unit`](crate::Model::unit).
    Quantity,
}

/// Sums over the values that a quantity took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QuantitySums {
    /// The number of values.
    pub count: u64,
    /// Their sum.
    pub total: u64,
    /// The sum of their squares.
    pub squares: u128,
}

impl QuantitySums {
    /// Adds a value.
    #[inline]
    pub fn push(&mut self, value: u64) {
        self.count += 1;
        self.total += value;
        self.squares += u128::from(value) * u128::from(value);
    }

    /// Adds the values of `more`.
    pub fn merge(&mut self, more: Self) {
        self.count += more.count;
        self.total += more.total;
        self.squares += more.squares;
    }

    /// The sample variance of the values, if there are at least two.
    pub fn variance(&self) -> Option<f64> {
        // In whole numbers, so that a small variance is not lost beside a large mean.
        let scaled_squares = u128::from(self.count).saturating_mul(self.squares);
        let spread = scaled_squares.saturating_sub(u128::from(self.total).pow(2));
        let count = self.count as f64;
        (self.count > 1).then(|| spread as f64 / (count * (count - 1.0)))
    }

    /// The coefficient of variation: the standard deviation over the mean.
    pub fn cv(&self) -> Option<f64> {
        let mean = self.total as f64 / self.count as f64;
        self.variance().filter(|_| mean > 0.0).map(|variance| variance.sqrt() / mean)
    }
}

/// What a batch came to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    /// The hits at each point, if the outcome is a proportion.
    pub hits: SmallVec<[u32; 2]>,
    /// The sums at each point, if the outcome is a quantity.
    pub quantities: Vec<QuantitySums>,
    /// What the subject learnt before its trials, in steps.
    pub learnt: Option<f64>,
    /// For a batch that is [`alone`](crate::Batch::alone): at each point, how much more the measure
    /// varies from seed to seed than it would over independent trials. Empty stands for zeros.
    pub excess_variance: Vec<f64>,
}

impl Tally {
    /// These hits at each point, and nothing else.
    #[inline]
    pub fn new(hits: &[u32]) -> Self {
        Self { hits: SmallVec::from_slice(hits), ..Self::default() }
    }

    /// The sum of the trials' outcomes at each point, of whichever kind they are.
    #[inline]
    pub fn totals(&self) -> impl Iterator<Item = u64> {
        let hits = self.hits.iter().map(|&hits| u64::from(hits));
        hits.chain(self.quantities.iter().map(|sums| sums.total))
    }

    /// Adds the outcomes of more trials of the same batch.
    pub fn merge(&mut self, more: &Self) {
        for (hits, more) in self.hits.iter_mut().zip(&more.hits) {
            *hits += more;
        }
        for (sums, &more) in self.quantities.iter_mut().zip(&more.quantities) {
            sums.merge(more);
        }
    }
}
