//! The comparison of the clock with memory.

use dopatime_math::lanes::Real;

/// The two nodes that hold how far the clock's count is from memory.
///
/// ```
/// use dopatime_agents::{Comparison, DifferenceNetwork};
///
/// let network = DifferenceNetwork::compare(180.0_f64, 200.0);
/// assert!(network.responds(140.0));
/// assert_eq!(network.verdict(), Comparison::Short);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct DifferenceNetwork<R = f64> {
    memory: R,
    /// D1.
    early: R,
    /// D2.
    late: R,
}

/// Which response node a [`DifferenceNetwork`] excites in bisection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// Sa < Sm.
    Short,
    /// Sa > Sm.
    Long,
    /// Neither, so the answer is a guess.
    Tie,
}

impl<R: Real> DifferenceNetwork<R> {
    /// D1 = max(Sm − Sa, 0) and D2 = max(Sa − Sm, 0), for the `count` Sa and the `memory` Sm.
    #[inline(always)]
    pub fn compare(count: R, memory: R) -> Self {
        let zero = count.constant(0.0);
        let (early, late) = ((memory - count).at_least(zero), (count - memory).at_least(zero));
        Self { memory, early, late }
    }

    /// Sm − D1 − D2, the input to the response node of the peak procedure.
    #[inline(always)]
    pub fn excitation(&self) -> R {
        self.memory - self.early - self.late
    }

    /// Whether the excitation is above the `threshold` q.
    #[inline(always)]
    pub fn responds(&self, threshold: R) -> R::Mask {
        self.excitation().greater(threshold)
    }
}

impl DifferenceNetwork {
    /// The answer in bisection.
    #[inline]
    pub fn verdict(&self) -> Comparison {
        match (self.early > 0.0, self.late > 0.0) {
            (false, false) => Comparison::Tie,
            (_, true) => Comparison::Long,
            (_, false) => Comparison::Short,
        }
    }
}
