//! Batches of the MFFT, packed into lanes.

use std::ops::Range;

use dopatime_math::lanes::{Kernel, Lanes, MAX_WIDTH, Mask, VectorLevel, Word};
use dopatime_math::{BetaLanes, Key, Keys};

use super::Mfft;
use super::blocks::Blocks;
use super::trial::Children;
use crate::{Batch, Context, Model, Stopped, Tally};

/// Warm-up trials have the streams from here on, so that scored trials keep theirs.
pub(super) const FIRST_WARMUP: u32 = 1 << 31;
/// So few chains are quicker one after another than side by side.
const FEW: usize = 2;
/// Trials that usually suffice for dopamine to forget where it started, to the last bit.
const LEAD_IN: u32 = 96;

/// Consecutive trials of one child, for one lane.
#[derive(Clone)]
struct Chain<'a> {
    /// Its batch's place among those asked for.
    place: usize,
    model: &'a Mfft,
    key: Key,
    seconds: u32,
    trials: Range<u32>,
    /// Before the chain is run, the level at its start; afterwards, at its end.
    dopamine: f32,
    hits: u32,
    /// The trials in each of its blocks.
    block: u32,
    blocks: Blocks,
}

impl Chain<'_> {
    /// What chains must share to run side by side: their pictures, and their blocks' length.
    fn shape(&self) -> (u32, u32) {
        (self.model.params.pictures, self.block)
    }

    fn part(&self, trials: Range<u32>, dopamine: f32) -> Self {
        Self { trials, dopamine, hits: 0, blocks: Blocks::default(), ..*self }
    }
}

pub(super) fn simulate<'a>(batches: &'a [Batch], context: &Context) -> Result<Vec<Tally>, Stopped> {
    let chain = |(place, batch): (usize, &'a Batch)| {
        let (model, key) = (batch.model::<Mfft>(), batch.streams("trials"));
        let (trials, dopamine) = (batch.trials.clone(), model.params.initial_dopamine as f32);
        let (seconds, block, blocks) = (batch.condition, model.block, Blocks::default());
        Chain { place, model, key, seconds, trials, dopamine, hits: 0, block, blocks }
    };
    let mut chains: Vec<_> = batches.iter().enumerate().map(chain).collect();
    chains.sort_unstable_by_key(|chain| (chain.shape(), chain.seconds, chain.place));

    let width = context.level.width();
    for group in
        chains.chunk_by_mut(|a, b| a.shape() == b.shape()).flat_map(|alike| alike.chunks_mut(width))
    {
        warm_up(group, context)?;
        let (shortest, block) =
            (group.iter().map(|chain| chain.trials.len()).min(), group[0].shape().1);
        // In parts, a chain takes its lead-in and its share of the trials, a block at least.
        let in_parts = |trials: usize| LEAD_IN as usize + (trials / width).max(block as usize);
        if shortest.is_some_and(|trials| group.len() * in_parts(trials) < trials) {
            group.iter_mut().try_for_each(|chain| run_in_parts(chain, context))?;
        } else {
            run(group, context)?;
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

/// Runs one chain in all the lanes, with the result that it would have in one.
///
/// Only dopamine links one trial to the next, and it forgets. So each part guesses its starting
/// level from a short lead-in, and is run again if the part before it ends on any other.
fn run_in_parts(chain: &mut Chain, context: &Context) -> Result<(), Stopped> {
    let (Range { start, end }, independent) = (chain.trials.clone(), chain.model.divisible());
    let length =
        (end - start).div_ceil(context.level.width() as u32).next_multiple_of(chain.shape().1);
    let starts = (start..end).step_by(length as usize);
    let lead_in = |at: u32| at.saturating_sub(if independent { 0 } else { LEAD_IN }).max(start)..at;
    let mut guesses: Vec<_> = starts.map(|at| chain.part(lead_in(at), chain.dopamine)).collect();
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

/// Runs chains of one shape, at most as many as there are lanes.
fn run(chains: &mut [Chain], context: &Context) -> Result<(), Stopped> {
    if chains.len() > FEW {
        return context.level.run(SideBySide { chains, context });
    }
    chains
        .chunks_mut(1)
        .try_for_each(|chains| VectorLevel::SCALAR.run(SideBySide { chains, context }))
}

struct SideBySide<'a, 'b> {
    chains: &'a mut [Chain<'b>],
    context: &'a Context<'a>,
}

impl Kernel for SideBySide<'_, '_> {
    type Output = Result<(), Stopped>;

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) -> Self::Output {
        // Spare lanes repeat the last chain.
        let start: [Chain; MAX_WIDTH] =
            std::array::from_fn(|i| self.chains[i.min(self.chains.len() - 1)].clone());
        let (chain, start) = (|i: usize| &start[i], &start[..self.chains.len()]);
        let mut children = Children::new(zero, |i| (&chain(i).model.params, chain(i).seconds));
        children.appetite.level = zero.fill(|i| chain(i).dopamine);
        let difficulties = BetaLanes::new(zero, |i| &chain(i).model.difficulty);
        let none = zero.to_word();
        let keys = Keys::new(none, |i| chain(i).key);
        let first = none.fill(|i| chain(i).trials.start);
        let lengths = none.fill(|i| chain(i).trials.len() as u32);
        let (block, seconds) = (
            none.constant(chain(0).block),
            start.iter().map(|c| u64::from(c.seconds)).sum::<u64>(),
        );
        let work = |chain: &Chain| u64::from(chain.seconds) * chain.trials.len() as u64;
        let (mut untold, mut owed) = (0, start.iter().map(work).sum::<u64>());

        let (mut done, mut hits, mut block_end) = (none, none, block);
        let (mut running, mut stream) = (done.less(lengths), keys.stream(first));
        let mut trial = children.begin(running, difficulties.draw(running, &mut stream), stream);
        while running.any() {
            children.search(&mut trial, |_, _| {});
            let over = running & !trial.searching;
            if over.any() {
                (hits, done) = (hits.count(children.answer(over, &trial)), done.count(over));
                running = done.less(lengths);
                let (next, mut stream) = (over & running, keys.stream(first.plus(done)));
                trial.replace(
                    next,
                    children.begin(next, difficulties.draw(next, &mut stream), stream),
                );
            }

            let full = done.equals(block_end);
            if full.any() {
                for (lane, chain) in self
                    .chains
                    .iter_mut()
                    .enumerate()
                    .filter(|(lane, _)| full.bits() >> lane & 1 == 1)
                {
                    chain.blocks.push(
                        hits.lane(lane) - std::mem::replace(&mut chain.hits, hits.lane(lane)),
                    );
                }
                block_end = Word::select(full, block_end.plus(block), block_end);
            }
            // The first lane stands for the progress of them all.
            untold += if over.bits() & 1 == 1 { seconds } else { 1 };
            if untold > 1 << 18 {
                let told = std::mem::take(&mut untold).min(owed);
                owed -= told;
                self.context.advance(told)?;
            }
        }
        for (lane, chain) in self.chains.iter_mut().enumerate() {
            (chain.hits, chain.dopamine) = (hits.lane(lane), children.appetite.level.lane(lane));
        }
        self.context.advance(owed)
    }
}
