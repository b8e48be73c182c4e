//! Responses counted in bins of time.

use std::cell::Cell;

use dopatime_math::Stream;

use super::{BLOCKS, Trials};
use crate::effort::redrawn;
use crate::fit::require;
use crate::{FitError, Observed};

const DEFAULT_BINS: f64 = 240.0;
const MAX_BINS: f64 = 10_000.0;

/// Responses and the time watched, in each bin, for some trials.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub counts: Vec<f64>,
    pub watched: Vec<f64>,
}

impl Block {
    fn empty(bins: usize) -> Self {
        Self { counts: vec![0.0; bins], watched: vec![0.0; bins] }
    }

    /// The sum of one or more `blocks`, each taken so many `times`.
    fn sum(blocks: &[Self], times: impl IntoIterator<Item = f64>) -> Self {
        let mut sum = Self::empty(blocks[0].counts.len());
        for (block, times) in blocks.iter().zip(times).filter(|(_, times)| *times > 0.0) {
            sum.counts.iter_mut().zip(&block.counts).for_each(|(sum, more)| *sum += times * more);
            sum.watched.iter_mut().zip(&block.watched).for_each(|(sum, more)| *sum += times * more);
        }
        sum
    }
}

/// Trials as counts in bins. Times are shares of the longest trial, so no fit depends on the unit.
#[derive(Clone, Debug)]
pub struct Bins {
    /// The longest trial, in the data's unit.
    pub(super) length: f64,
    pub(super) trials: usize,
    /// Each bin's middle, and the logarithm of that.
    pub(super) times: Vec<(f64, f64)>,
    /// What is resampled: single trials or, if there are many, sets of them.
    pub(super) blocks: Vec<Block>,
    pub(super) whole: Block,
}

/// The step that all times are whole multiples of, if it is over a quarter of `width`.
fn coarse_tick(trials: &Trials, width: f64) -> Option<f64> {
    let gaps = trials.iter().flat_map(|(times, _)| times.array_windows().map(|[a, b]| b - a));
    let tick = gaps.filter(|&gap| gap > 1e-9 * width).min_by(f64::total_cmp)?;
    let whole = |time: &f64| (time / tick - (time / tick).round()).abs() < 1e-6;
    let coarse = (width / 3.99..width * 24.0).contains(&tick);
    (coarse && trials.iter().all(|(times, _)| times.iter().all(whole))).then_some(tick)
}

impl Bins {
    /// Counts responses in bins of this `width`, or in 240 bins.
    ///
    /// Times on a coarse grid, such as a simulation's steps, would give some bins more chances than
    /// others. Each bin then stands for the steps that it holds.
    pub fn new(trials: &Trials, width: Option<f64>) -> Result<Self, FitError> {
        let length = trials.iter().map(|(_, length)| length).fold(0.0, f64::max);
        require!(length > 0.0, "there are no trials");
        let width = width.unwrap_or(length / DEFAULT_BINS);
        let count = (length / width - 1e-9).ceil();
        require!(
            (8.0..=MAX_BINS).contains(&count),
            "a bin of {width} cuts a trial of {length} into {count} bins, and there must be from 8 to {MAX_BINS}"
        );
        let tick = coarse_tick(trials, width);
        let on_grid = |time: f64| tick.map_or(time, |tick| (time / tick + 1e-6).floor() * tick);
        let edges: Vec<f64> =
            (0..=count as usize).map(|i| on_grid((i as f64 * width).min(length))).collect();
        let spans: Vec<[f64; 2]> =
            edges.array_windows().copied().filter(|[from, to]| to > from).collect();
        let place: Vec<usize> =
            edges[1..].iter().map(|&to| spans.partition_point(|span| span[1] < to)).collect();
        let bin = |time: f64| place[((time / width - 1e-9) as usize).min(place.len() - 1)];

        let mut blocks = vec![Block::empty(spans.len()); trials.len().min(BLOCKS)];
        let mut endings = vec![vec![0.0; spans.len()]; blocks.len()];
        for (index, (times, length)) in trials.iter().enumerate() {
            let (block, last) = (&mut blocks[index % BLOCKS], bin(length).min(spans.len() - 1));
            times.iter().for_each(|&time| block.counts[bin(time).min(last)] += 1.0);
            block.watched[last] += (on_grid(length) - spans[last][0]).max(0.0);
            endings[index % BLOCKS][last] += 1.0;
        }
        for (block, endings) in blocks.iter_mut().zip(endings) {
            let mut longer = 0.0;
            for ((watched, [from, to]), ending) in
                block.watched.iter_mut().zip(&spans).zip(endings).rev()
            {
                *watched = (*watched + longer * (to - from)) / length;
                longer += ending;
            }
        }
        let middle = |[from, to]: &[f64; 2]| (from + to + tick.unwrap_or(0.0)) / 2.0 / length;
        let times = spans.iter().map(middle).map(|time| (time, time.ln())).collect();
        Ok(Self {
            length,
            trials: trials.len(),
            times,
            whole: Block::sum(&blocks, std::iter::repeat(1.0)),
            blocks,
        })
    }

    /// The sum of a resample of the blocks.
    pub(super) fn resample(&self, rng: &mut Stream) -> Block {
        let times = vec![Cell::new(0.0); self.blocks.len()];
        redrawn(&times, rng).for_each(|times| times.set(times.get() + 1.0));
        Block::sum(&self.blocks, times.into_iter().map(Cell::into_inner))
    }

    /// The responses in each bin, for each unit of time.
    pub fn observed(&self) -> Vec<Observed> {
        let bins = self.times.iter().zip(self.whole.counts.iter().zip(&self.whole.watched));
        let point = |((time, _), (count, watched)): (&(f64, f64), (&f64, &f64))| Observed {
            x: time * self.length,
            value: count / (watched * self.length).max(f64::MIN_POSITIVE),
            trials: self.trials as f64,
        };
        bins.map(point).collect()
    }
}
