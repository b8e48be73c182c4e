//! The peak procedure: single trials' starts and stops, and the mean response curve.
//!
//! ```
//! use dopatime_fit::Effort;
//! use dopatime_fit::peak::{Bins, Shape, Trials};
//!
//! // Synthetic trials of 90 s, with a burst of responses around 30 s.
//! let mut trials = Trials::default();
//! for shift in -10..=10 {
//!     trials.begin(90.0)?;
//!     (-20..=20).for_each(|i| _ = trials.respond(30.0 + 0.71 * f64::from(shift) + 0.37 * f64::from(i)));
//! }
//! let fit = Bins::new(&trials, None)?.fit(Shape::Gaussian, &Effort::minimal())?;
//! assert!((fit.value("peak_time").unwrap() - 30.0).abs() < 0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bins;
mod curve;
mod runs;
mod shape;
mod superimposition;

use dopatime_tasks::Stopped;

pub use self::bins::Bins;
pub(crate) use self::runs::PAIRS;
pub use self::runs::{MEASURES, Run, Runs};
pub use self::shape::Shape;
pub(crate) use self::shape::accumulator_landmarks;
pub use self::superimposition::{aligned, eta_squared};
use crate::fit::require;
use crate::{Analysis, Detail, Effort, FitError};

/// More trials than this are dealt into this many sets, and the sets are resampled.
const BLOCKS: usize = 250;
/// Fewer trials than this give no intervals.
const FEWEST_RESAMPLED: usize = 5;
/// A raster shows at most this many trials, and this many responses.
const RASTER: (usize, usize) = (60, 12_000);

/// Trials, each with its length and the times of its responses.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trials {
    times: Vec<f64>,
    /// Where each trial starts in `times`, and its length.
    trials: Vec<(usize, f64)>,
    unsorted: bool,
}

impl Trials {
    /// Starts a trial.
    pub fn begin(&mut self, length: f64) -> Result<(), FitError> {
        require!(
            (1e-12..=1e12).contains(&length),
            "a trial's length must be above 0 and at most 1e12, but is {length}"
        );
        self.trials.push((self.times.len(), length));
        Ok(())
    }

    /// Adds a response to the last trial, in any order, and tells whether it is within the trial:
    /// after 0, and at most at its length.
    #[inline(always)]
    #[must_use]
    pub fn respond(&mut self, time: f64) -> bool {
        let Some(&(first, _)) =
            self.trials.last().filter(|(_, length)| time > 0.0 && time <= *length)
        else {
            return false;
        };
        self.unsorted |= self.times[first..].last().is_some_and(|&last| last > time);
        self.times.push(time);
        true
    }

    /// Keeps only the trials that `keep` holds for, given their numbers from 0.
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let (mut trials, mut times) = (0, 0);
        for index in (0..self.len()).filter(|&index| keep(index)) {
            let own = self.span(index);
            self.trials[trials] = (times, self.trials[index].1);
            self.times.copy_within(own.clone(), times);
            (trials, times) = (trials + 1, times + own.len());
        }
        self.trials.truncate(trials);
        self.times.truncate(times);
    }

    fn span(&self, index: usize) -> std::ops::Range<usize> {
        self.trials[index].0..self.trials.get(index + 1).map_or(self.times.len(), |next| next.0)
    }

    /// The number of trials.
    pub fn len(&self) -> usize {
        self.trials.len()
    }

    /// Whether there are no trials.
    pub fn is_empty(&self) -> bool {
        self.trials.is_empty()
    }

    /// Each trial's responses, as they were given, and its length.
    pub fn iter(&self) -> impl Iterator<Item = (&[f64], f64)> {
        (0..self.len()).map(|index| (&self.times[self.span(index)], self.trials[index].1))
    }

    /// Each trial's run, if it has one.
    pub fn runs(&self) -> impl Iterator<Item = Option<Run>> {
        self.iter().map(|(times, length)| match self.unsorted {
            false => Run::find(times, length),
            true => {
                Run::find(crate::stats::Sample::from_iter(times.iter().copied()).values(), length)
            }
        })
    }

    /// The means and correlations of the trials' runs, with intervals from resampling trials.
    pub fn summarise(&self, effort: &Effort) -> Result<Runs, Stopped> {
        Runs::new(self.runs().flatten(), effort)
    }

    /// Fits each of `shapes` to counts in bins of this `width`, and sums up the runs.
    pub fn analyse(
        &self,
        shapes: &[Shape],
        width: Option<f64>,
        effort: &Effort,
    ) -> Result<Analysis, FitError> {
        let (bins, runs) = (Bins::new(self, width)?, self.summarise(effort)?);
        let mut fits =
            shapes.iter().map(|&shape| bins.fit(shape, effort)).collect::<Result<Vec<_>, _>>()?;
        fits.iter_mut().for_each(|fit| fit.estimates.extend_from_slice(&runs.means));
        let shown = if effort.detail == Detail::Figure { RASTER.0 } else { 0 };
        let every =
            self.iter().take(shown).map(|(times, _)| times.len()).sum::<usize>().div_ceil(RASTER.1);
        let sketch = |((times, _), run): ((&[f64], f64), _)| {
            (times.iter().copied().step_by(every.max(1)).collect(), run)
        };
        let raster = self.iter().zip(self.runs()).take(shown).map(sketch).collect();
        Ok(Analysis { runs: Some(runs), raster, ..Analysis::new(fits, bins.observed()) })
    }
}
