//! How much work a fit does beyond its estimates.

use dopatime_math::{Key, Stream};
use dopatime_runner::{DEFAULT_SEED, Options};
use dopatime_tasks::Stopped;
use rand::RngExt;
use rayon::prelude::*;

/// The resamples of a bootstrap, when no number is given.
pub const DEFAULT_RESAMPLES: u32 = 1000;
/// The most resamples in a bootstrap.
pub const MAX_RESAMPLES: u32 = 1_000_000;

/// How much of its curve a [`Fit`](crate::Fit) holds. It changes no estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// None.
    Estimates,
    /// The curve where there are data.
    Curve,
    /// That, and all that a figure needs.
    Figure,
}

/// How much work a fit does beyond its estimates, and with which random numbers.
#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// The key of its resamples.
    pub key: Key,
    /// The resamples of its bootstrap. With 0 there are no intervals.
    pub resamples: u32,
    /// How much of its curve to keep.
    pub detail: Detail,
    /// How to run. Its progress is only ever told of 0 work, and can stop the fit.
    pub options: Options<'a>,
}

impl Default for Effort<'_> {
    fn default() -> Self {
        let (key, options) = (Key::new(DEFAULT_SEED), Options::default());
        Self { key, resamples: DEFAULT_RESAMPLES, detail: Detail::Estimates, options }
    }
}

impl Effort<'_> {
    /// Estimates alone.
    pub fn minimal() -> Self {
        Self { resamples: 0, ..Self::default() }
    }

    /// The random numbers of one resample. Every model of the same data gets the same ones.
    pub(crate) fn stream(&self, resample: u32) -> Stream {
        self.key.named("resample").rng(resample)
    }

    /// What `work` makes of each resample's random numbers, in parallel and in order.
    pub(crate) fn resample<T: Send>(
        &self,
        work: impl Fn(&mut Stream) -> T + Sync,
    ) -> Result<Vec<T>, Stopped> {
        let one = |resample: u32| {
            if resample.is_multiple_of(8) {
                self.options.cancel.check()?;
            }
            Ok(work(&mut self.stream(resample)))
        };
        (0..self.resamples.min(MAX_RESAMPLES)).into_par_iter().with_min_len(32).map(one).collect()
    }
}

/// As many of `items` as there are, drawn with replacement.
pub(crate) fn redrawn<'a, T>(items: &'a [T], rng: &mut Stream) -> impl Iterator<Item = &'a T> {
    items.iter().map(|_| &items[rng.random_range(0..items.len() as u32) as usize])
}
