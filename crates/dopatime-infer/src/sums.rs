//! A [`Score`] that is summed over a block of observations at a time.

use dopatime_math::doubles::prelude::*;

use crate::Score;
use crate::likelihood::FEW_EXPECTED;

/// The parts of a [`Score`], with a running sum for each place in a block.
pub struct ScoreSums<S: Simd, const N: usize> {
    /// The log-likelihood.
    pub value: Doubles<S>,
    gradient: [Doubles<S>; N],
    information: [[Doubles<S>; N]; N],
}

impl<S: Simd, const N: usize> ScoreSums<S, N> {
    /// Those of no data.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = Doubles::splat(simd, 0.0);
        Self { value: zero, gradient: [zero; N], information: [[zero; N]; N] }
    }

    /// [`Score::add`] for a block of observations. The `derivatives` are by the coordinates from the
    /// `first` on, and those by any other coordinate are 0.
    #[inline(always)]
    pub fn add<const M: usize>(
        &mut self,
        slope: Doubles<S>,
        information: Doubles<S>,
        first: usize,
        derivatives: [Doubles<S>; M],
    ) {
        for i in 0..M {
            self.gradient[first + i] += slope * derivatives[i];
            for j in 0..i + 1 {
                self.information[first + i][first + j] +=
                    information * derivatives[i] * derivatives[j];
            }
        }
    }

    /// The score of all the observations.
    #[inline(always)]
    pub fn total(&self) -> Score<N> {
        let mut score = Score { value: self.value.reduce_sum(), ..Score::ZERO };
        for i in 0..N {
            score.gradient[i] = self.gradient[i].reduce_sum();
            for j in 0..i + 1 {
                score.information[i][j] = self.information[i][j].reduce_sum();
            }
        }
        score
    }
}

/// [`count_information`](crate::count_information) for a block of counts, given the reciprocals of
/// their expected values.
#[inline(always)]
pub fn block_information<S: Simd>(observed: Doubles<S>, per_expected: Doubles<S>) -> Doubles<S> {
    let limited = (observed * per_expected * per_expected).max(FEW_EXPECTED.recip());
    per_expected.simd_lt(FEW_EXPECTED.recip()).select(per_expected, limited)
}
