//! The forward recursion, which sums over the levels that dopamine may have when some answers are
//! unknown: in warm-up trials, in missing ones, and in counts.

use std::collections::BTreeMap;
use std::ops::Range;

use dopatime_math::Stopped;

use super::dopamine::{Dynamics, Level};
use super::table::Length;

/// After this many warm-up trials, dopamine has forgotten where it started.
pub(super) const SETTLED: u32 = 100;

/// Points of a theory's parameters at which dopamine moves alike, so that they can be taken together.
pub(super) trait Points {
    fn len(&self) -> usize;

    fn dynamics(&self) -> Dynamics;

    /// q at each point.
    fn chances(&self, length: Length, level: Level) -> Result<Vec<f64>, Stopped>;
}

/// What is known of a trial's answer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Known {
    Answer(bool),
    Nothing,
    /// It goes into a count of correct answers.
    Count,
}

impl From<Option<bool>> for Known {
    fn from(correct: Option<bool>) -> Self {
        correct.map_or(Self::Nothing, Self::Answer)
    }
}

/// The chance of each level of dopamine, together with what is known of the trials so far.
#[derive(Clone, Debug)]
pub(super) struct Forward {
    /// For each level, the chance at each point. In a count, there is such a row for each number correct.
    levels: BTreeMap<Level, Vec<f64>>,
}

impl Forward {
    /// When `dopamine` is known.
    pub fn known(dopamine: f64, points: &impl Points) -> Self {
        let row = |(level, share)| (level, vec![share; points.len()]);
        Self { levels: Level::around(dopamine).map(row).collect() }
    }

    /// At the start of a block whose first trial has this `length`, after any warm-up.
    pub fn start(length: Length, points: &impl Points) -> Result<Self, Stopped> {
        let dynamics = points.dynamics();
        let mut forward = Self::known(dynamics.initial, points);
        for _ in 0..dynamics.warmup_trials.min(SETTLED) {
            forward = forward.after(length, Known::Nothing, points)?;
        }
        Ok(forward)
    }

    /// The same, for only some of its points.
    pub fn part(&self, points: Range<usize>) -> Self {
        let row = |(&level, row): (&Level, &Vec<f64>)| (level, row[points.clone()].to_vec());
        Self { levels: self.levels.iter().map(row).collect() }
    }

    /// After one more trial.
    pub fn after(
        &self,
        length: Length,
        known: Known,
        points: &impl Points,
    ) -> Result<Self, Stopped> {
        let dynamics = points.dynamics();
        let width = points.len();
        let added_row = if known == Known::Count { width } else { 0 };
        let mut levels = BTreeMap::new();
        for (&level, rows) in &self.levels {
            let p_correct = points.chances(length, level)?;
            let p_error: Vec<_> = p_correct.iter().map(|p| 1.0 - p).collect();
            for (correct, p_answer) in [(true, p_correct), (false, p_error)] {
                if known == Known::Answer(!correct) {
                    continue;
                }
                let dopamine = dynamics.after(level.dopamine(), length.seconds, correct);
                for (next, share) in Level::around(dopamine) {
                    let sums =
                        levels.entry(next).or_insert_with(|| vec![0.0; rows.len() + added_row]);
                    let sums = &mut sums[if correct { added_row } else { 0 }..];
                    for (sums, row) in sums.chunks_exact_mut(width).zip(rows.chunks_exact(width)) {
                        for ((sum, before), p) in sums.iter_mut().zip(row).zip(&p_answer) {
                            *sum += share * before * p;
                        }
                    }
                }
            }
        }
        Ok(Self { levels })
    }

    /// The chance of what is known, whatever the level: in rows, as each level's is.
    pub fn total(&self) -> Vec<f64> {
        let mut levels = self.levels.values();
        let mut total = levels.next().cloned().unwrap_or_default();
        for rows in levels {
            total.iter_mut().zip(rows).for_each(|(sum, chance)| *sum += chance);
        }
        total
    }

    /// Divides by the [`total`](Self::total), so that long runs do not underflow, and returns it.
    pub fn normalise(&mut self) -> Vec<f64> {
        let total = self.total();
        for rows in self.levels.values_mut() {
            rows.iter_mut().zip(&total).for_each(|(chance, total)| *chance /= total);
        }
        total
    }

    /// Each level that dopamine may have, in order, with its chance at each point.
    pub fn levels(&self) -> impl Iterator<Item = (Level, &[f64])> {
        self.levels.iter().map(|(&level, chances)| (level, &chances[..]))
    }
}
