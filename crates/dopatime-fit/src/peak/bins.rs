//! Responses counted in bins of time.

use dopatime_infer::Observed;
use dopatime_math::Stream;
use dopatime_tasks::data::Trials;
use rand::RngExt;

use crate::FitError;
use crate::error::require;

/// More trials than this are dealt into this many blocks, and the blocks are resampled.
const BLOCKS: usize = 250;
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

/// A time as a share of the longest trial, so that no fit depends on the unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Time {
    pub share: f64,
    pub log: f64,
}

impl Time {
    pub fn new(share: f64) -> Self {
        Self { share, log: share.ln() }
    }
}

/// Trials as counts in bins.
#[derive(Clone, Debug)]
pub struct Bins {
    /// The longest trial, in the data's unit.
    pub(super) length: f64,
    pub(super) trials: usize,
    /// The reinforced interval, if it is known.
    pub(super) interval: Option<f64>,
    /// Each bin's middle.
    pub(super) times: Vec<Time>,
    /// What is resampled: single trials or, if there are many, sets of them.
    pub(super) blocks: Vec<Block>,
    pub(super) whole: Block,
}

/// The bins' edges, in the data's unit.
struct Grid {
    width: f64,
    /// The step that all times are whole multiples of, if it is over a quarter of the width.
    tick: Option<f64>,
    /// Each bin's start and end.
    spans: Vec<[f64; 2]>,
    /// The bin for each multiple of the width. With a tick, several may share one.
    places: Vec<usize>,
}

impl Grid {
    fn new(trials: &Trials, length: f64, width: f64, count: usize) -> Self {
        let tick = coarse_tick(trials, width);
        let mut grid = Self { width, tick, spans: Vec::new(), places: Vec::new() };
        let edges: Vec<f64> =
            (0..=count).map(|i| grid.last_tick((i as f64 * width).min(length))).collect();
        grid.spans = edges.array_windows().copied().filter(|[from, to]| to > from).collect();
        let place = |&edge: &f64| grid.spans.partition_point(|&[_, to]| to < edge);
        grid.places = edges[1..].iter().map(place).collect();
        grid
    }

    /// The last time, up to this one, at which a response could come.
    fn last_tick(&self, time: f64) -> f64 {
        self.tick.map_or(time, |tick| (time / tick + 1e-6).floor() * tick)
    }

    fn bin(&self, time: f64) -> usize {
        self.places[((time / self.width - 1e-9) as usize).min(self.places.len() - 1)]
    }
}

fn coarse_tick(trials: &Trials, width: f64) -> Option<f64> {
    let gaps = trials.iter().flat_map(|(times, _)| times.array_windows().map(|[a, b]| b - a));
    let tick = gaps.filter(|&gap| gap > 1e-9 * width).min_by(f64::total_cmp)?;
    let whole = |time: &f64| (time / tick - (time / tick).round()).abs() < 1e-6;
    let coarse = (width / 3.99..width * 24.0).contains(&tick);
    (coarse && trials.iter().all(|(times, _)| times.iter().all(whole))).then_some(tick)
}

/// Deals trials into blocks. The time watched is in units of the `longest` trial.
fn blocks(trials: &Trials, grid: &Grid, longest: f64) -> Vec<Block> {
    let bins = grid.spans.len();
    let mut blocks = vec![Block::empty(bins); trials.len().min(BLOCKS)];
    // In each block, the trials that end in each bin.
    let mut endings = vec![vec![0.0; bins]; blocks.len()];
    for (index, (times, length)) in trials.iter().enumerate() {
        let block = &mut blocks[index % BLOCKS];
        let last = grid.bin(length).min(bins - 1);
        for &time in times {
            block.counts[grid.bin(time).min(last)] += 1.0;
        }
        let [from, _] = grid.spans[last];
        block.watched[last] += (grid.last_tick(length) - from).max(0.0);
        endings[index % BLOCKS][last] += 1.0;
    }
    for (block, endings) in blocks.iter_mut().zip(endings) {
        let mut longer_trials = 0.0;
        for (bin, [from, to]) in grid.spans.iter().enumerate().rev() {
            block.watched[bin] = (block.watched[bin] + longer_trials * (to - from)) / longest;
            longer_trials += endings[bin];
        }
    }
    blocks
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
        let grid = Grid::new(trials, length, width, count as usize);
        let blocks = blocks(trials, &grid, length);
        let whole = Block::sum(&blocks, std::iter::repeat(1.0));
        let middle = |[from, to]: &[f64; 2]| (from + to + grid.tick.unwrap_or(0.0)) / 2.0 / length;
        let times = grid.spans.iter().map(middle).map(Time::new).collect();
        Ok(Self { length, trials: trials.len(), interval: trials.interval(), times, blocks, whole })
    }

    /// The sum of a resample of the blocks.
    pub(super) fn resample(&self, rng: &mut Stream) -> Block {
        let mut times = vec![0.0; self.blocks.len()];
        for _ in &self.blocks {
            times[rng.random_range(0..self.blocks.len() as u32) as usize] += 1.0;
        }
        Block::sum(&self.blocks, times)
    }

    /// The responses in all the time watched, with the longest trial as the unit of time.
    pub(super) fn mean_rate(&self) -> f64 {
        self.whole.counts.iter().sum::<f64>() / self.whole.watched.iter().sum::<f64>()
    }

    /// The responses in each bin, for each unit of time.
    pub fn observed(&self) -> Vec<Observed> {
        let point = |(bin, time): (usize, &Time)| {
            let watched = (self.whole.watched[bin] * self.length).max(f64::MIN_POSITIVE);
            let value = self.whole.counts[bin] / watched;
            Observed { x: time.share * self.length, value, trials: self.trials as f64 }
        };
        self.times.iter().enumerate().map(point).collect()
    }
}
