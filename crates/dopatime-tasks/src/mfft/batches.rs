//! Batches of the MFFT, shared out among lanes.

use std::ops::Range;

use super::Mfft;
use super::blocks::Blocks;
use super::chain::{Chain, run};
use crate::{Batch, Context, Model, Stopped, Tally};

/// Warm-up trials have the streams from here on, so that scored trials keep theirs.
pub(super) const FIRST_WARMUP: u32 = 1 << 31;
/// Trials that usually suffice for dopamine to forget where it started, to the last bit.
const LEAD_IN: u32 = 96;

pub(super) fn simulate(batches: &[Batch], context: &Context) -> Result<Vec<Tally>, Stopped> {
    let mut chains = Vec::with_capacity(batches.len());
    for (place, batch) in batches.iter().enumerate() {
        let model = batch.model::<Mfft>();
        chains.push(Chain {
            place,
            model,
            key: batch.streams("trials"),
            seconds: batch.condition,
            trials: batch.trials.clone(),
            dopamine: model.params.initial_dopamine as f32,
            hits: 0,
            blocks: Blocks::default(),
        });
    }
    chains.sort_unstable_by_key(|chain| (chain.shape(), chain.seconds, chain.place));

    let width = context.level.width();
    for alike in chains.chunk_by_mut(|a, b| a.shape() == b.shape()) {
        for group in alike.chunks_mut(width) {
            warm_up(group, context)?;
            if is_quicker_in_parts(group, width) {
                group.iter_mut().try_for_each(|chain| run_in_parts(chain, context))?;
            } else {
                run(group, context)?;
            }
        }
    }

    let mut tallies = vec![Tally::default(); batches.len()];
    for chain in &chains {
        let tally = &mut tallies[chain.place];
        tally.hits.push(chain.hits);
        if batches[chain.place].alone && !chain.model.divisible() {
            tally.excess_variance = chain.blocks.excess_variance(chain.hits, chain.model.trials());
        }
    }
    Ok(tallies)
}

fn warm_up(chains: &mut [Chain], context: &Context) -> Result<(), Stopped> {
    if chains.iter().any(|chain| chain.model.warmup_trials() > 0) {
        let warmup = |chain: &Chain| FIRST_WARMUP..FIRST_WARMUP + chain.model.warmup_trials();
        let mut warmups: Vec<_> =
            chains.iter().map(|chain| chain.part(warmup(chain), chain.dopamine)).collect();
        run(&mut warmups, context)?;
        chains.iter_mut().zip(warmups).for_each(|(chain, warmup)| chain.dopamine = warmup.dopamine);
    }
    Ok(())
}

/// Whether chains that would leave lanes empty are long enough to be cut up, one after another.
fn is_quicker_in_parts(chains: &[Chain], width: usize) -> bool {
    let shortest = chains.iter().map(|chain| chain.trials.len()).min().unwrap_or(0);
    // A part has its lead-in and its share of the trials, which is a block at least.
    let part = LEAD_IN as usize + (shortest / width).max(chains[0].shape().block as usize);
    chains.len() * part < shortest
}

/// Runs one chain in all the lanes, with the result that it would have in one.
///
/// Only dopamine links one trial to the next, and it forgets. So each part guesses its starting
/// level from a short lead-in, and is run again if the part before it ends on any other.
fn run_in_parts(chain: &mut Chain, context: &Context) -> Result<(), Stopped> {
    let Range { start, end } = chain.trials;
    let independent = chain.model.divisible();
    let lead_in = if independent { 0 } else { LEAD_IN };
    let share = (end - start).div_ceil(context.level.width() as u32);
    let length = share.next_multiple_of(chain.shape().block);

    let before = |first: u32| first.saturating_sub(lead_in).max(start)..first;
    let firsts = (start..end).step_by(length as usize);
    let mut guesses: Vec<_> =
        firsts.map(|first| chain.part(before(first), chain.dopamine)).collect();
    let unreported = context.unreported();
    run(&mut guesses, &unreported)?;

    let after = |guess: &Chain<'_>| guess.trials.end..end.min(guess.trials.end + length);
    let mut parts: Vec<_> =
        guesses.iter().map(|guess| chain.part(after(guess), guess.dopamine)).collect();
    run(&mut parts, context)?;
    for (guess, mut part) in guesses.iter().zip(parts) {
        if !independent && guess.dopamine != chain.dopamine {
            part = chain.part(after(guess), chain.dopamine);
            run(std::slice::from_mut(&mut part), &unreported)?;
        }
        chain.dopamine = part.dopamine;
        chain.hits += part.hits;
        chain.blocks.extend(part.blocks);
    }
    Ok(())
}
