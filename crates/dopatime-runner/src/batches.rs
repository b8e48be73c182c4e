//! Subjects into batches, and batches onto threads.

use dopatime_tasks::{Batch, Stopped, Tally, Task};
use rayon::prelude::*;

use crate::{Options, Subject};

/// The work worth handing to another thread: a few milliseconds.
const SHARE: u64 = 1 << 21;
const MAX_PARTS: u64 = 64;

/// Simulates subjects in parallel, and gives each one's tally in each of its conditions.
///
/// `alone(i)` says whether subject `i` needs its [`Tally::excess_variance`].
pub fn simulate_subjects(
    task: &Task,
    subjects: &[Subject],
    alone: impl Fn(usize) -> bool,
    options: &Options,
) -> Result<Vec<Vec<Tally>>, Stopped> {
    // Batches of one condition go together, as they fill lanes and share tables best.
    let (mut batches, mut owners) = (Vec::new(), Vec::new());
    let conditions =
        subjects.iter().map(|subject| subject.model.conditions().len()).max().unwrap_or(0);
    for place in 0..conditions {
        for (index, Subject { model, key, .. }) in subjects.iter().enumerate() {
            let Some(&condition) = model.conditions().get(place) else { continue };
            let (cost, trials) = (model.cost(condition), model.trials());
            // Each part repeats the training, so it should be long beside that.
            let parts = cost.total(trials) / (2 * SHARE).max(16 * cost.setup);
            let parts = if model.divisible() { parts.clamp(1, MAX_PARTS) } else { 1 };
            let length =
                if parts > 1 { trials.div_ceil(parts as u32).next_multiple_of(64) } else { trials };
            for start in (0..trials).step_by(length as usize) {
                let (trials, alone) =
                    (start..trials.min(start + length), start == 0 && alone(index));
                owners.push((index, start == 0, cost.total(trials.len() as u32)));
                batches.push(Batch { model: &**model, key: *key, condition, trials, alone });
            }
        }
    }

    let lanes = if batches.len() < task.lanes { 1 } else { task.lanes };
    let (mut shares, mut start, mut work) = (Vec::new(), 0, 0);
    for (end, &(_, _, cost)) in (1..).zip(&owners) {
        work += cost;
        if (work >= SHARE && (end - start) % lanes == 0) || end == owners.len() {
            shares.push(&batches[start..end]);
            (start, work) = (end, 0);
        }
    }
    let run = |batches: &[Batch]| options.with_context(|context| task.simulate(batches, context));
    let tallies: Vec<Vec<Tally>> =
        shares.into_par_iter().with_max_len(1).map(run).collect::<Result<_, _>>()?;

    let mut results: Vec<Vec<Tally>> =
        subjects.iter().map(|s| Vec::with_capacity(s.model.conditions().len())).collect();
    for (tally, (subject, first, _)) in tallies.into_iter().flatten().zip(owners) {
        match results[subject].last_mut() {
            Some(whole) if !first => whole.merge(&tally),
            _ => results[subject].push(tally),
        }
    }
    Ok(results)
}
