//! The run of fast responding in a single trial.

use dopatime_tasks::Stopped;

use super::BLOCKS;
use crate::effort::redrawn;
use crate::stats::{Moments, Sample};
use crate::{Effort, Estimate};

/// A trial's run of fast responding, as Church, Meck and Gibbon (1994) define it.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Run {
    /// The time of its first response.
    pub start: f64,
    /// The time of its last response.
    pub stop: f64,
}

/// The names of a run's measures.
pub const MEASURES: [&str; 4] = ["start", "stop", "spread", "middle"];

impl Run {
    /// The run with the most responses beyond those that the trial's mean rate would give it.
    ///
    /// `times` are in order. A trial with fewer than four has no run. Of equal runs, this is the one
    /// that stops first, from its earliest start. It takes one pass, by Kadane's method.
    ///
    /// ```
    /// use dopatime_fit::peak::Run;
    ///
    /// let run = Run::find(&[3.0, 25.0, 27.0, 30.0, 34.0, 80.0], 90.0);
    /// assert_eq!(run, Some(Run { start: 25.0, stop: 34.0 }));
    /// ```
    pub fn find(times: &[f64], length: f64) -> Option<Self> {
        // Rounding must not settle a tie, or the unit of time would.
        const TIE: f64 = 1e-9;
        let (rate, first) =
            (times.len() as f64 / length, *times.first().filter(|_| times.len() >= 4)?);
        let (mut best, mut most) = (Self { start: first, stop: first }, 0.0);
        let (mut start, mut responses) = (first, 0.0);
        for &time in times {
            if responses - rate * (time - start) < -TIE {
                (start, responses) = (time, 0.0);
            }
            responses += 1.0;
            let excess = responses - rate * (time - start);
            if excess > most + TIE {
                (best, most) = (Self { start, stop: time }, excess);
            }
        }
        Some(best)
    }

    /// Its start, stop, spread and middle.
    pub fn measures(self) -> [f64; 4] {
        [self.start, self.stop, self.stop - self.start, self.start.midpoint(self.stop)]
    }
}

/// The pairs of [`MEASURES`] that are correlated.
pub(crate) const PAIRS: [(usize, usize); 6] = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];

/// The moments of each measure, and of each pair's sum, which gives their covariance.
#[derive(Clone, Copy, Default)]
struct Sums([Moments; 10]);

impl Sums {
    fn merged<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        all.fold(Self::default(), |mut sum, more| {
            sum.0.iter_mut().zip(more.0).for_each(|(sum, more)| sum.merge(more));
            sum
        })
    }

    /// The mean of a measure or, from 4 on, the correlation of a pair.
    fn statistic(&self, index: usize) -> Option<f64> {
        let Some(&(a, b)) = index.checked_sub(4).map(|pair| &PAIRS[pair]) else {
            return (self.0[index].count > 0.0).then_some(self.0[index].mean);
        };
        let [first, second, sum] = [a, b, index].map(|i| self.0[i].variance());
        let defined = self.0[a].count > 2.0 && self.0[a].varies() && self.0[b].varies();
        defined.then(|| ((sum - first - second) / (2.0 * (first * second).sqrt())).clamp(-1.0, 1.0))
    }
}

/// What the runs of many trials come to.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Runs {
    /// The trials that have a run.
    pub trials: u64,
    /// The mean of each of [`MEASURES`].
    pub means: Vec<Estimate>,
    /// The correlation of each pair: start with stop, spread and middle; stop with spread and
    /// middle; and spread with middle.
    pub correlations: Vec<Estimate>,
}

impl Runs {
    pub(super) fn new(runs: impl Iterator<Item = Run>, effort: &Effort) -> Result<Self, Stopped> {
        let (mut blocks, mut trials) = (Vec::<Sums>::new(), 0);
        for measures in runs.map(Run::measures) {
            blocks.resize((trials + 1).min(BLOCKS), Sums::default());
            let values = measures.into_iter().chain(PAIRS.map(|(a, b)| measures[a] + measures[b]));
            blocks[trials % BLOCKS].0.iter_mut().zip(values).for_each(|(sums, x)| sums.push(x));
            trials += 1;
        }
        let whole = Sums::merged(blocks.iter());
        let resampled = effort.resample(|rng| {
            let sums = Sums::merged(redrawn(&blocks, rng));
            std::array::from_fn::<_, 10, _>(|index| sums.statistic(index))
        })?;
        let estimate = |index: usize| {
            let (value, sample) = (
                whole.statistic(index),
                Sample::from_iter(resampled.iter().filter_map(|r| r[index])),
            );
            let (least, most) = if index < 4 { (0.0, f64::MAX) } else { (-1.0, 1.0) };
            let interval = value
                .filter(|_| trials >= super::FEWEST_RESAMPLED)
                .and_then(|value| sample.stretched(value, blocks.len(), 1.0));
            let name =
                MEASURES.get(index).map_or("correlation".into(), |name| format!("mean_{name}"));
            Estimate {
                interval: interval.map(|(low, high)| (low.max(least), high.min(most))),
                ..Estimate::new(name, value)
            }
        };
        Ok(Self {
            trials: trials as u64,
            means: (0..4).map(estimate).collect(),
            correlations: (4..10).map(estimate).collect(),
        })
    }
}
