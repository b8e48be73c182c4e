//! Which trials an animal timed. On the others its best run falls anywhere, and a few of those swamp
//! every mean and correlation.

use dopatime_infer::stats::Sample;
use dopatime_tasks::data::{Observations, Trials};
use dopatime_tasks::{UnknownName, find_name, row};

use super::runs::{Run, runs};
use crate::{FitError, TrialRows};

/// The time that a trial's run must span for the trial to count as timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TimedAt {
    /// The reinforced interval or, if the trials have none, the same as [`Middle`](Self::Middle).
    #[default]
    Interval,
    /// The median of the runs' middles.
    Middle,
    /// No time, so every trial with a run counts.
    None,
}

impl TimedAt {
    /// The rule with this name.
    pub fn named(name: &str) -> Result<Self, UnknownName> {
        let place =
            find_name("rule for --timed-at", name, ["interval", "middle", "none"].into_iter())?;
        Ok([Self::Interval, Self::Middle, Self::None][place])
    }

    /// Tells whether a run is timed, in a set with this `interval` and these `runs`.
    fn test(self, interval: Option<f64>, runs: &[Option<Run>]) -> impl Fn(&Run) -> bool + use<> {
        let median_middle = || {
            let middles = Sample::from_iter(runs.iter().flatten().map(|run| run.middle()));
            (!middles.values().is_empty()).then(|| middles.quantile(0.5))
        };
        let time = match self {
            Self::Interval => interval.or_else(median_middle),
            Self::Middle => median_middle(),
            Self::None => None,
        };
        move |run| time.is_none_or(|time| run.start <= time && time <= run.stop)
    }
}

/// A set's runs, divided by a rule.
pub(super) struct Divided {
    pub timed: Vec<Run>,
    pub untimed: Vec<Run>,
}

impl Divided {
    pub fn new(trials: &Trials, rule: TimedAt) -> Self {
        let runs: Vec<_> = runs(trials).collect();
        let is_timed = rule.test(trials.interval(), &runs);
        let (timed, untimed) = runs.into_iter().flatten().partition(is_timed);
        Self { timed, untimed }
    }
}

pub(super) const TRIAL_COLUMNS: &[&str] =
    &["trial_length", "responses", "start", "stop", "spread", "middle", "timed"];

/// Gives each trial's values in the [`TRIAL_COLUMNS`].
pub(super) fn trial_rows(
    observations: &Observations,
    rule: TimedAt,
    rows: &mut TrialRows,
) -> Result<(), FitError> {
    let Observations::Times { trials, .. } = observations else {
        return Err(FitError::ForeignData);
    };
    let runs: Vec<_> = runs(trials).collect();
    let is_timed = rule.test(trials.interval(), &runs);
    for ((times, length), run) in trials.iter().zip(runs) {
        let [start, stop, spread, middle] = run.map_or([None; 4], |run| run.measures().map(Some));
        let timed = run.as_ref().is_some_and(&is_timed);
        rows(&row![length, times.len(), start, stop, spread, middle, timed])?;
    }
    Ok(())
}
