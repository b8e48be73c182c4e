//! The run of fast responding in a single trial.

use dopatime_infer::stats::Sample;
use dopatime_tasks::data::Trials;

use crate::{Mark, Raster};

/// A raster shows at most this many trials.
const RASTER_TRIALS: usize = 40;
/// A raster is thinned to at most this many responses.
const RASTER_RESPONSES: usize = 3000;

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
        let &[first, _, _, _, ..] = times else { return None };
        let rate = times.len() as f64 / length;
        let mut best = Self { start: first, stop: first };
        let mut most = 0.0;
        let mut start = first;
        let mut responses = 0.0;
        for &time in times {
            if responses - rate * (time - start) < -TIE {
                start = time;
                responses = 0.0;
            }
            responses += 1.0;
            let excess = responses - rate * (time - start);
            if excess > most + TIE {
                best = Self { start, stop: time };
                most = excess;
            }
        }
        Some(best)
    }

    /// Its start, stop, spread and middle.
    pub fn measures(self) -> [f64; 4] {
        [self.start, self.stop, self.stop - self.start, self.middle()]
    }

    /// The mean of its start and its stop.
    pub fn middle(self) -> f64 {
        self.start.midpoint(self.stop)
    }
}

/// Each trial's run, if it has one.
pub fn runs(trials: &Trials) -> impl Iterator<Item = Option<Run>> {
    trials.iter().map(|(times, length)| {
        if times.is_sorted() {
            return Run::find(times, length);
        }
        Run::find(Sample::from_iter(times.iter().copied()).values(), length)
    })
}

/// The responses and runs of as many trials as a raster shows.
pub(super) fn first_trials(trials: &Trials) -> Vec<(Vec<f64>, Option<Run>)> {
    let shown = || trials.iter().take(RASTER_TRIALS).map(|(times, _)| times);
    let every = shown().map(<[f64]>::len).sum::<usize>().div_ceil(RASTER_RESPONSES).max(1);
    let thinned = shown().map(|times| times.iter().copied().step_by(every).collect());
    thinned.zip(runs(trials)).collect()
}

/// Trials' responses, with their starts and stops marked.
pub(crate) fn raster(trials: Vec<(Vec<f64>, Option<Run>)>) -> Raster {
    let mark = |name: &str, time: fn(Run) -> f64| Mark {
        name: name.into(),
        times: trials.iter().map(|(_, run)| run.map(time)).collect(),
    };
    let marks = vec![mark("start", |run| run.start), mark("stop", |run| run.stop)];
    Raster { trials: trials.into_iter().map(|(times, _)| times).collect(), marks }
}
