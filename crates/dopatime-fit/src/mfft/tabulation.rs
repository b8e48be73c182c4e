//! A child's log-likelihood at every node of a theory's fine grid.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use dopatime_math::Stopped;

use super::answers::{Answer, Answers, Block, Count};
use super::count::{CountLaw, EXACT_TRIALS, LongCounts};
use super::dopamine::{Dynamics, Level};
use super::forward::{Forward, Points};
use super::grid;
use super::remembered::Remembered;
use super::table::{ChanceTable, Length};
use crate::Effort;

/// Once dopamine is known to within this, it is taken to be known. Levels are no closer.
const NEARLY_KNOWN: f64 = 0.02;
/// Longer openings than this are too many to remember, and too rare to be worth it.
const SHARED_OPENING: usize = 10;
/// The nodes whose counts are worked out together, which are few enough to stay in the cache.
const COUNTED_TOGETHER: usize = 32;

/// What many children's likelihoods have in common.
#[derive(Debug, Default)]
pub(super) struct Shared {
    /// At the start of a block, by a [`Slab`]'s first node and the block's first length.
    starts: Remembered<(usize, Length), Forward>,
    /// The log-likelihood of a block's first answers, while a warm-up still matters.
    openings: Remembered<(usize, Length, Vec<Answer>), Vec<f64>>,
    /// By the length and the number of trials.
    counts: Remembered<(Length, u64), Vec<CountLaw>>,
    long_counts: Remembered<Length, LongCounts>,
}

/// The log-likelihood of a child's `answers` at each node.
pub(super) fn log_likelihoods(
    table: &ChanceTable,
    answers: &Answers,
    effort: &Effort,
) -> Result<Vec<f64>, Stopped> {
    let mut sums = vec![0.0; grid::nodes(&table.fine.axes)];
    for slab in Slab::all(table, effort) {
        slab.add_ordered(answers, &mut sums[slab.nodes.clone()])?;
    }
    for block in &answers.blocks {
        if let Block::Counted(count) = block {
            let Count { seconds, correct, trials } = count.useful();
            let laws = count_laws(table, answers.length(seconds), trials, effort)?;
            let log_likelihood = CountLaw::log_likelihood(correct, trials);
            sums.iter_mut().zip(&*laws).for_each(|(sum, law)| *sum += log_likelihood(law));
        }
    }
    Ok(sums)
}

/// The law of a count of so many `trials` at each node.
fn count_laws(
    table: &ChanceTable,
    length: Length,
    trials: u64,
    effort: &Effort,
) -> Result<Arc<Vec<CountLaw>>, Stopped> {
    // One law serves for all long blocks.
    let trials = trials.min(EXACT_TRIALS + 1);
    table.shared.counts.get((length, trials), || {
        let mut laws = Vec::new();
        for slab in Slab::all(table, effort) {
            let start = slab.start(length)?;
            for first in (0..slab.len()).step_by(COUNTED_TOGETHER) {
                let part = first..slab.len().min(first + COUNTED_TOGETHER);
                let nodes = slab.nodes.start + part.start..slab.nodes.start + part.end;
                laws.extend(CountLaw::at(
                    &Slab { nodes, ..slab },
                    start.part(part),
                    length,
                    trials,
                )?);
            }
        }
        Ok(laws)
    })
}

/// The moments of long counts, as functions of the parameters.
pub(super) fn long_counts(
    table: &ChanceTable,
    length: Length,
    effort: &Effort,
) -> Result<Arc<LongCounts>, Stopped> {
    table.shared.long_counts.get(length, || {
        Ok(LongCounts::through(&count_laws(table, length, u64::MAX, effort)?, &table.fine))
    })
}

/// A run of nodes at which dopamine moves alike. For most theories, that is all of them.
struct Slab<'a> {
    table: &'a ChanceTable,
    nodes: Range<usize>,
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
        let chances = self.table.chances(length, level, self.effort)?;
        Ok(chances.correct[self.nodes.clone()].iter().map(|&q| q.into()).collect())
    }
}

/// The number of trials with each length, level of dopamine and answer.
type Tallies = BTreeMap<(Length, Level, bool), u32>;

fn add_scaled<T: Copy + Into<f64>>(sums: &mut [f64], weight: f64, values: &[T]) {
    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += weight * value.into());
}

impl<'a> Slab<'a> {
    fn all(table: &'a ChanceTable, effort: &'a Effort) -> impl Iterator<Item = Self> {
        let axes = &table.fine.axes;
        let moving = table.free.iter().filter(|free| ChanceTable::moves_dopamine(free)).count();
        let size = grid::nodes(&axes[moving..]);
        (0..grid::nodes(axes)).step_by(size).map(move |first| {
            let dynamics = table.dynamics(&grid::values(axes, first));
            Self { table, nodes: first..first + size, dynamics, effort }
        })
    }

    /// Adds the log-likelihood of all the ordered trials.
    fn add_ordered(&self, answers: &Answers, sums: &mut [f64]) -> Result<(), Stopped> {
        let mut tallies = Tallies::new();
        for block in &answers.blocks {
            if let Block::Ordered(block) = block {
                self.follow(answers, block, &mut tallies, sums)?;
            }
        }
        let weight = answers.weight();
        for ((length, level, correct), trials) in tallies {
            let chances = self.table.chances(length, level, self.effort)?;
            let logs = if correct { &chances.log_correct } else { &chances.log_error };
            add_scaled(sums, weight * f64::from(trials), &logs[self.nodes.clone()]);
        }
        Ok(())
    }

    fn start(&self, length: Length) -> Result<Arc<Forward>, Stopped> {
        self.table.shared.starts.get((self.nodes.start, length), || Forward::start(length, self))
    }

    /// Tallies the trials whose dopamine is known, and adds the log-likelihood of the others.
    fn follow(
        &self,
        answers: &Answers,
        block: &[Answer],
        tallies: &mut Tallies,
        sums: &mut [f64],
    ) -> Result<(), Stopped> {
        let mut dopamine = self.dynamics.initial;
        let mut rest = block;
        if self.dynamics.warmup_trials > 0 {
            let length = answers.length(block[0].seconds);
            let start = self.start(length)?;
            let opening = self.until_known(start.range(), &mut rest, &mut dopamine);
            let work = || self.summed_over_levels(answers, &start, opening);
            let own = if opening.len() <= SHARED_OPENING {
                self.table.shared.openings.get((self.nodes.start, length, opening.into()), work)?
            } else {
                Arc::new(work()?)
            };
            add_scaled(sums, answers.weight(), &own);
        }
        while let [Answer { seconds, correct }, later @ ..] = rest {
            if let Some(correct) = *correct {
                let level = Level::nearest(dopamine);
                *tallies.entry((answers.length(*seconds), level, correct)).or_default() += 1;
                dopamine = self.dynamics.after(dopamine, *seconds, correct);
                rest = later;
            } else if self.table.has_appetite() {
                let start = Forward::known(dopamine, self);
                let unsure = self.until_known((dopamine, dopamine), &mut rest, &mut dopamine);
                let own = self.summed_over_levels(answers, &start, unsure)?;
                add_scaled(sums, answers.weight(), &own);
            } else {
                rest = later;
            }
        }
        Ok(())
    }

    /// Takes trials from the `rest` until dopamine, which starts within a `range`, is known again.
    fn until_known<'b>(
        &self,
        range: (f64, f64),
        rest: &mut &'b [Answer],
        dopamine: &mut f64,
    ) -> &'b [Answer] {
        let (mut least, mut most) = range;
        let mut taken = 0;
        for answer in *rest {
            least = self.dynamics.after(least, answer.seconds, answer.correct.unwrap_or(false));
            most = self.dynamics.after(most, answer.seconds, answer.correct.unwrap_or(true));
            taken += 1;
            if most - least < NEARLY_KNOWN {
                break;
            }
        }
        *dopamine = least.midpoint(most);
        let (unsure, known) = rest.split_at(taken);
        *rest = known;
        unsure
    }

    /// The log-likelihood of some `trials`, by the forward recursion.
    fn summed_over_levels(
        &self,
        answers: &Answers,
        start: &Forward,
        trials: &[Answer],
    ) -> Result<Vec<f64>, Stopped> {
        let mut sums = vec![0.0; self.len()];
        let mut forward = start.clone();
        for trial in trials {
            forward = forward.after(answers.length(trial.seconds), trial.correct.into(), self)?;
            sums.iter_mut().zip(forward.normalise()).for_each(|(sum, chance)| *sum += chance.ln());
        }
        Ok(sums)
    }
}
