//! Subjects into batches, and batches onto threads.

use dopatime_tasks::{Batch, Cost, Model, Stopped, Tally, Task};
use rayon::prelude::*;

use crate::{Options, Subject};

/// The work worth handing to another thread: a few milliseconds.
const SHARE: u64 = 1 << 21;
const MAX_PARTS: u64 = 64;

/// Whose batch one is, and how much work.
struct Owner {
    subject: usize,
    work: u64,
}

/// The trials in each of the parts that a subject's batch is split into.
fn part_length(model: &dyn Model, cost: Cost) -> u32 {
    let trials = model.trials();
    // Each part repeats the training, so it should be long beside that.
    let parts = (cost.total(trials) / (2 * SHARE).max(16 * cost.setup)).min(MAX_PARTS);
    if model.divisible() && parts > 1 {
        return trials.div_ceil(parts as u32).next_multiple_of(64);
    }
    trials
}

/// Splits batches into shares for threads, each of which fills its lanes.
fn shares<'a>(batches: &'a [Batch<'a>], owners: &[Owner], lanes: usize) -> Vec<&'a [Batch<'a>]> {
    let lanes = if batches.len() < lanes { 1 } else { lanes };
    let mut shares = Vec::new();
    let mut start = 0;
    let mut work = 0;
    for (end, owner) in (1..).zip(owners) {
        work += owner.work;
        if (work >= SHARE && (end - start) % lanes == 0) || end == owners.len() {
            shares.push(&batches[start..end]);
            start = end;
            work = 0;
        }
    }
    shares
}

/// Simulates subjects in parallel, and gives each one's tally in each of its conditions.
///
/// `alone(i)` says whether subject `i` needs its [`Tally::excess_variance`].
pub fn simulate_subjects(
    task: &Task,
    subjects: &[Subject],
    alone: impl Fn(usize) -> bool,
    options: &Options,
) -> Result<Vec<Vec<Tally>>, Stopped> {
    let conditions = |subject: &Subject| subject.model.conditions().len();
    let mut batches = Vec::new();
    let mut owners = Vec::new();
    // Batches of one condition go together, as they fill lanes and share tables best.
    for place in 0..subjects.iter().map(conditions).max().unwrap_or(0) {
        for (subject, Subject { model, key, .. }) in subjects.iter().enumerate() {
            let Some(&condition) = model.conditions().get(place) else { continue };
            let cost = model.cost(condition);
            let length = part_length(&**model, cost);
            for start in (0..model.trials()).step_by(length as usize) {
                let trials = start..model.trials().min(start + length);
                let alone = start == 0 && alone(subject);
                owners.push(Owner { subject, work: cost.total(trials.len() as u32) });
                batches.push(Batch { model: &**model, key: *key, condition, trials, alone });
            }
        }
    }

    let run = |share: &[Batch]| options.with_context(|context| task.simulate(share, context));
    let shares = shares(&batches, &owners, task.lanes).into_par_iter().with_max_len(1);
    let tallies: Vec<Vec<Tally>> = shares.map(run).collect::<Result<_, _>>()?;

    let mut results: Vec<Vec<Tally>> =
        subjects.iter().map(|subject| Vec::with_capacity(conditions(subject))).collect();
    for ((tally, batch), owner) in tallies.into_iter().flatten().zip(&batches).zip(&owners) {
        let own = &mut results[owner.subject];
        match own.last_mut() {
            Some(earlier_parts) if batch.trials.start > 0 => earlier_parts.merge(&tally),
            _ => own.push(tally),
        }
    }
    Ok(results)
}
