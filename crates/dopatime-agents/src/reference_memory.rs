//! The remembered count.

/// The learning rate of a [`ReferenceMemory`] would make it overshoot.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error(
    "expectancy_nodes × learning_rate must be from 0 to 1, or memory overshoots, \
     but is {nodes} × {rate}"
)]
pub struct RateError {
    nodes: u32,
    rate: f64,
}

/// Sm, the sum of the expectancy nodes' weights.
///
/// Every weight gains `learning_rate`·(Sa − Sm), so only their sum is kept.
///
/// ```
/// use dopatime_agents::ReferenceMemory;
///
/// let mut memory = ReferenceMemory::new(0.0, 10, 0.05)?;
/// memory.learn(200.0);
/// assert_eq!(memory.value(), 100.0);
/// # Ok::<(), dopatime_agents::RateError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ReferenceMemory {
    sum: f64,
    rate: f64,
}

impl ReferenceMemory {
    /// A memory that starts at the count `initial`.
    pub fn new(initial: f64, expectancy_nodes: u32, learning_rate: f64) -> Result<Self, RateError> {
        let rate = f64::from(expectancy_nodes) * learning_rate;
        if !(0.0..=1.0 + 1e-12).contains(&rate) {
            return Err(RateError { nodes: expectancy_nodes, rate: learning_rate });
        }
        // 38.2 steps of 5 inputs are 191 units, and a count of 191 must tie with that.
        let whole = initial.round();
        let sum = if (initial - whole).abs() <= 1e-12 * whole { whole } else { initial };
        Ok(Self { sum, rate: rate.min(1.0) })
    }

    /// Sm.
    #[inline]
    pub fn value(&self) -> f64 {
        self.sum
    }

    /// Moves Sm towards the count Sa.
    #[inline]
    pub fn learn(&mut self, count: f64) {
        self.sum += self.rate * (count - self.sum);
    }
}
