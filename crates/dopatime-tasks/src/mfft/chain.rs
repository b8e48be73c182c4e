//! Consecutive trials of one child, and several such chains run side by side in lanes.

use std::ops::Range;

use dopatime_math::lanes::{Kernel, Lanes, MAX_WIDTH, Mask, VectorLevel, Word};
use dopatime_math::{BetaLanes, Key, Keys};

use super::Mfft;
use super::blocks::Blocks;
use super::child::Child;
use super::trial::{Second, Trial};
use crate::{Context, Stopped};

/// So few chains are quicker one after another than side by side.
const FEW: usize = 2;
/// Progress is reported after about this many simulated seconds.
const REPORT_EVERY: u64 = 1 << 18;

/// Consecutive trials of one child, for one lane.
#[derive(Clone)]
pub(super) struct Chain<'a> {
    /// Its batch's place among those asked for.
    pub place: usize,
    pub model: &'a Mfft,
    pub key: Key,
    pub seconds: u32,
    pub trials: Range<u32>,
    /// Before the chain is run, the level at its start; afterwards, at its end.
    pub dopamine: f32,
    pub hits: u32,
    pub blocks: Blocks,
}

/// What chains must share to run side by side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape {
    pictures: u32,
    /// The trials in a block.
    pub block: u32,
}

impl Chain<'_> {
    pub fn shape(&self) -> Shape {
        Shape { pictures: self.model.params.pictures, block: self.model.block }
    }

    /// Other trials of the same child, not yet run.
    pub fn part(&self, trials: Range<u32>, dopamine: f32) -> Self {
        Self { trials, dopamine, hits: 0, blocks: Blocks::default(), ..*self }
    }
}

/// Runs chains of one shape, at most as many as there are lanes.
pub(super) fn run(chains: &mut [Chain], context: &Context) -> Result<(), Stopped> {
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
        let Self { chains, context } = self;
        // Spare lanes repeat the last chain.
        let lanes: [Chain; MAX_WIDTH] =
            std::array::from_fn(|i| chains[i.min(chains.len() - 1)].clone());
        let child = Child::new(zero, |i| &lanes[i].model.params, |i| lanes[i].seconds);
        let difficulties = BetaLanes::new(zero, |i| &lanes[i].model.difficulty);
        let none = zero.to_word();
        let keys = Keys::new(none, |i| lanes[i].key);
        let first_trial = none.fill(|i| lanes[i].trials.start);
        let trials = none.fill(|i| lanes[i].trials.len() as u32);
        let block = none.constant(lanes[0].model.block);
        let longest = chains.iter().map(|chain| chain.seconds).max().unwrap_or(1);
        let mut stretch = Second::stretch(&child, longest);
        let mut progress = Progress::new(chains);

        let mut done = none;
        let mut hits = none;
        let mut block_end = block;
        let mut running = done.less(trials);
        let mut stream = keys.stream(first_trial);
        let mut trial = Trial::new(&child, stream);
        trial.starting_dopamine = zero.fill(|i| lanes[i].dopamine);
        trial.begin(&child, running, difficulties.draw(running, &mut stream), stream);
        while running.any() {
            trial.search(&child, &mut stretch);
            let over = running & !trial.searching;
            if over.any() {
                hits = hits.count(trial.report(&child, over).correct);
                done = done.count(over);
                running = done.less(trials);
                let goes_on = over & running;
                let mut stream = keys.stream(first_trial.plus(done));
                trial.begin(&child, goes_on, difficulties.draw(goes_on, &mut stream), stream);
            }

            let block_is_full = done.equals(block_end);
            if block_is_full.any() {
                for (lane, chain) in chains.iter_mut().enumerate() {
                    if block_is_full.bits() >> lane & 1 == 1 {
                        chain.blocks.push(hits.lane(lane) - chain.hits);
                        chain.hits = hits.lane(lane);
                    }
                }
                block_end = Word::select(block_is_full, block_end.plus(block), block_end);
            }
            progress.after_stretch(over.bits() & 1 == 1, context)?;
        }
        for (lane, chain) in chains.iter_mut().enumerate() {
            chain.hits = hits.lane(lane);
            chain.dopamine = trial.starting_dopamine.lane(lane);
        }
        context.advance(progress.remaining)
    }
}

/// Simulated seconds, for a progress bar. The first lane stands for them all.
struct Progress {
    /// In one trial of every chain.
    per_trial: u64,
    unreported: u64,
    remaining: u64,
}

impl Progress {
    fn new(chains: &[Chain]) -> Self {
        let work = |chain: &Chain| u64::from(chain.seconds) * chain.trials.len() as u64;
        Self {
            per_trial: chains.iter().map(|chain| u64::from(chain.seconds)).sum(),
            unreported: 0,
            remaining: chains.iter().map(work).sum(),
        }
    }

    #[inline(always)]
    fn after_stretch(&mut self, trial_ended: bool, context: &Context) -> Result<(), Stopped> {
        // Counting something for every stretch lets even one endless trial be cancelled.
        self.unreported += if trial_ended { self.per_trial } else { 1 };
        if self.unreported <= REPORT_EVERY {
            return Ok(());
        }
        let work = std::mem::take(&mut self.unreported).min(self.remaining);
        self.remaining -= work;
        context.advance(work)
    }
}
