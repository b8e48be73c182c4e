//! The log-likelihood of ordered trials, at nodes of the fine grid where dopamine moves alike.

use std::ops::Range;
use std::sync::Arc;

use dopatime_math::Stopped;

use super::answers::{Answer, Answers, Block};
use super::chances::LengthChances;
use super::dopamine::{Dynamics, Level};
use super::forward::{Forward, Points};
use super::grid::{self, add_scaled};
use super::paths::Paths;
use super::table::{ChanceTable, Length};
use crate::Effort;

/// The chance of so many answers, and of a stride more, cannot underflow.
const TRIALS_IN_RANGE: usize = 30;

/// A run of nodes at which dopamine moves alike. For most theories, that is all of them.
pub(super) struct Slab<'a> {
    table: &'a ChanceTable,
    pub nodes: Range<usize>,
    dynamics: Dynamics,
    effort: &'a Effort<'a>,
}

impl Points for Slab<'_> {
    fn len(&self) -> usize {
        self.nodes.len()
    }

    fn dynamics(&self) -> Dynamics {
        self.dynamics
    }

    fn chances(&self, length: Length, level: Level) -> Result<Vec<f64>, Stopped> {
        self.effort.cancel.check()?;
        let chances = self.length_chances(length)?;
        Ok(chances.at(level)?.correct[self.nodes.clone()].iter().map(|&q| q.into()).collect())
    }
}

/// A trial whose dopamine is known.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct KnownTrial {
    length: Length,
    level: Level,
    correct: bool,
}

impl<'a> Slab<'a> {
    pub fn all(table: &'a ChanceTable, effort: &'a Effort) -> impl Iterator<Item = Self> {
        let axes = &table.fine.axes;
        let moving = table.free.iter().filter(|free| ChanceTable::moves_dopamine(free)).count();
        let size = grid::nodes(&axes[moving..]);
        (0..grid::nodes(axes)).step_by(size).map(move |first| {
            let dynamics = table.dynamics(&grid::values(axes, first));
            Self { table, nodes: first..first + size, dynamics, effort }
        })
    }

    /// Some of its nodes, which are counted from its first.
    pub fn part(&self, part: Range<usize>) -> Self {
        Self { nodes: self.nodes.start + part.start..self.nodes.start + part.end, ..*self }
    }

    /// Adds the log-likelihood of all the ordered trials.
    pub fn add_ordered(&self, answers: &Answers, sums: &mut [f64]) -> Result<(), Stopped> {
        let mut tallied = Vec::new();
        for block in &answers.blocks {
            if let Block::Ordered(block) = block {
                self.follow(answers, block, &mut tallied, sums)?;
            }
        }
        let weight = answers.weight();
        tallied.sort_unstable();
        for of_length in tallied.chunk_by(|a, b| a.length == b.length) {
            let chances = self.length_chances(of_length[0].length)?;
            for alike in of_length.chunk_by(|a, b| a == b) {
                let logs = &chances.at(alike[0].level)?.logs(alike[0].correct)[self.nodes.clone()];
                add_scaled(sums, weight * alike.len() as f64, logs);
            }
        }
        Ok(())
    }

    fn length_chances(&self, length: Length) -> Result<LengthChances<'a>, Stopped> {
        LengthChances::new(self.table, length, self.effort)
    }

    /// Dopamine at the start of a block, after any warm-up.
    pub fn start(&self, length: Length) -> Result<Arc<Forward>, Stopped> {
        self.table.shared.starts.get((self.nodes.start, length), || Forward::start(length, self))
    }

    /// Tallies the trials whose dopamine is known, and adds the log-likelihood of the others.
    fn follow(
        &self,
        answers: &Answers,
        block: &[Answer],
        tallied: &mut Vec<KnownTrial>,
        sums: &mut [f64],
    ) -> Result<(), Stopped> {
        let mut dopamine = self.dynamics.initial;
        let mut rest = block;
        if self.dynamics.warmup_trials > 0 {
            let length = answers.length(block[0].seconds);
            let start = || Ok(Paths::from(&*self.start(length)?));
            let paths = self.table.shared.first_paths.get((self.nodes.start, length), start)?;
            dopamine = self.until_known(paths, answers, &mut rest, sums)?;
        }
        while let [Answer { seconds, correct }, later @ ..] = rest {
            if let Some(correct) = *correct {
                let level = Level::nearest(dopamine);
                tallied.push(KnownTrial { length: answers.length(*seconds), level, correct });
                dopamine = self.dynamics.after(dopamine, *seconds, correct);
                rest = later;
            } else {
                let paths = Arc::new(Paths::known(dopamine, self.len()));
                dopamine = self.until_known(paths, answers, &mut rest, sums)?;
            }
        }
        Ok(())
    }

    /// Takes trials from the `rest` until the `paths` have met, and gives the dopamine there. The
    /// log-likelihood of those trials is added to the `sums`.
    fn until_known(
        &self,
        mut paths: Arc<Paths>,
        answers: &Answers,
        rest: &mut &[Answer],
        sums: &mut [f64],
    ) -> Result<f64, Stopped> {
        let weight = answers.weight();
        let mut taken = 0;
        loop {
            self.effort.cancel.check()?;
            let (trials, later) = rest.split_at(Paths::stride(rest));
            *rest = later;
            taken += trials.len();
            let chances = |trial: &Answer| self.length_chances(answers.length(trial.seconds));
            let chances: Vec<_> = trials.iter().map(chances).collect::<Result<_, _>>()?;
            let mut after = paths.after(trials, &chances, self.nodes.clone(), self.dynamics)?;
            if after.dopamine().is_some() || rest.is_empty() {
                add_scaled(sums, weight, &after.log_total());
                return Ok(after.dopamine().unwrap_or_default());
            }
            if taken >= TRIALS_IN_RANGE {
                add_scaled(sums, weight, &after.log_total());
                after.normalise();
                taken = 0;
            }
            paths = Arc::new(after);
        }
    }
}
