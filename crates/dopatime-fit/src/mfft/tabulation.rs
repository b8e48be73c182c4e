//! A child's log-likelihood, as a spline through its values on a theory's fine grid.

use std::collections::BTreeMap;
use std::sync::Arc;

use dopatime_math::Stopped;
use statrs::function::factorial::ln_binomial;

use super::answers::{Answers, Block, Count, Tally};
use super::chances::{ByLevel, LengthChances};
use super::count::{CountLaw, EXACT_TRIALS, LongCounts};
use super::dopamine::Level;
use super::forward::{Forward, Points};
use super::grid;
use super::paths::Paths;
use super::remembered::Remembered;
use super::slab::Slab;
use super::spline::Spline;
use super::table::{ChanceTable, Length};
use crate::Effort;

/// The nodes whose counts are worked out together, which are few enough to stay in the cache.
const COUNTED_TOGETHER: usize = 32;

/// What many children's likelihoods have in common.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub chances: Remembered<Length, ByLevel>,
    /// At the start of a block, by a [`Slab`]'s first node and the block's first length.
    pub starts: Remembered<(usize, Length), Forward>,
    /// The same, as the paths that ordered trials start on.
    pub first_paths: Remembered<(usize, Length), Paths>,
    /// Without appetite, what one answer adds to the log-likelihood, by its length and correctness.
    one_answer: Remembered<(Length, bool), Spline>,
    /// By the length and the number of trials.
    counts: Remembered<(Length, u64), Vec<CountLaw>>,
    long_counts: Remembered<Length, LongCounts>,
}

/// The log-likelihood of a child's `answers`.
pub(super) fn log_likelihood(
    table: &ChanceTable,
    answers: &Answers,
    effort: &Effort,
) -> Result<Spline, Stopped> {
    if table.has_appetite() {
        Ok(table.fine.through(&at_nodes(table, answers, effort)?))
    } else {
        of_independent_trials(table, answers, effort)
    }
}

/// Without appetite, the log-likelihood is a sum of splines that all children share.
fn of_independent_trials(
    table: &ChanceTable,
    answers: &Answers,
    effort: &Effort,
) -> Result<Spline, Stopped> {
    let mut lengths = BTreeMap::<u32, Tally>::new();
    let mut log_orders = 0.0;
    let weight = answers.weight();
    for block in &answers.blocks {
        match block {
            Block::Ordered(_) => {
                for Count { seconds, correct, trials } in block.counts() {
                    let tally = lengths.entry(seconds).or_default();
                    tally.add(weight * correct as f64, weight * trials as f64);
                }
            }
            Block::Counted(count) => {
                let Count { seconds, correct, trials } = count.useful();
                lengths.entry(seconds).or_default().add(correct as f64, trials as f64);
                log_orders += ln_binomial(trials, correct);
            }
        }
    }

    let mut sum = table.fine.constant(log_orders);
    for (seconds, tally) in lengths {
        let length = answers.length(seconds);
        for (correct, times) in [(true, tally.correct), (false, tally.trials - tally.correct)] {
            let one_answer = table.shared.one_answer.get((length, correct), || {
                let chances = LengthChances::new(table, length, effort)?;
                let logs = chances.at(Level(0))?.logs(correct).iter().map(|&log| f64::from(log));
                Ok(table.fine.through(&Vec::from_iter(logs)))
            })?;
            sum.add(times, &one_answer);
        }
    }
    Ok(sum)
}

/// The log-likelihood at each node, for a theory with appetite.
fn at_nodes(table: &ChanceTable, answers: &Answers, effort: &Effort) -> Result<Vec<f64>, Stopped> {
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
                laws.extend(CountLaw::at(
                    &slab.part(part.clone()),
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
