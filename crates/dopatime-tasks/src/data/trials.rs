//! Trials in which responses come at any time.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::DataError;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Trial {
    /// The place of its first response among all the times.
    first: usize,
    length: f64,
}

/// Trials, each with its length and the times of its responses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trials {
    times: Vec<f64>,
    trials: Vec<Trial>,
    interval: Option<f64>,
}

impl Trials {
    /// Starts a trial.
    pub fn begin(&mut self, length: f64) -> Result<(), DataError> {
        if !(1e-12..=1e12).contains(&length) {
            return Err(DataError(format!(
                "a trial's length must be above 0 and at most 1e12, but is {length}"
            )));
        }
        self.trials.push(Trial { first: self.times.len(), length });
        Ok(())
    }

    /// Adds a response to the last trial, in any order, and tells whether it is within the trial:
    /// after 0, and at most at its length.
    #[inline]
    #[must_use]
    pub fn respond(&mut self, time: f64) -> bool {
        let within = self.trials.last().is_some_and(|trial| time > 0.0 && time <= trial.length);
        if within {
            self.times.push(time);
        }
        within
    }

    /// Keeps only the trials that `keep` holds for, given their numbers from 0.
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let mut kept_trials = 0;
        let mut kept_times = 0;
        for index in (0..self.len()).filter(|&index| keep(index)) {
            let own = self.span(index);
            self.trials[kept_trials] = Trial { first: kept_times, ..self.trials[index] };
            self.times.copy_within(own.clone(), kept_times);
            kept_trials += 1;
            kept_times += own.len();
        }
        self.trials.truncate(kept_trials);
        self.times.truncate(kept_times);
    }

    fn span(&self, index: usize) -> Range<usize> {
        let end = self.trials.get(index + 1).map_or(self.times.len(), |next| next.first);
        self.trials[index].first..end
    }

    /// The time at which responses were reinforced in training, if it is known.
    pub fn interval(&self) -> Option<f64> {
        self.interval
    }

    /// Gives all the trials their [`interval`](Self::interval).
    pub fn set_interval(&mut self, interval: Option<f64>) {
        self.interval = interval;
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
        (0..self.len()).map(|index| (&self.times[self.span(index)], self.trials[index].length))
    }
}
