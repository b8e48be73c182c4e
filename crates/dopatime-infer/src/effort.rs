//! How much work a fit does beyond its estimates.

use dopatime_math::lanes::VectorLevel;
use dopatime_math::{Cancel, Key, Stopped, Stream};
use rand::RngExt;
use rayon::prelude::*;

/// The resamples of a bootstrap, when no number is given.
pub const DEFAULT_RESAMPLES: u32 = 1000;
/// The most resamples in a bootstrap.
pub const MAX_RESAMPLES: u32 = 1_000_000;
/// The posterior draws in each chain, when no number is given.
pub const DEFAULT_DRAWS: u32 = 1000;
/// The fewest posterior draws in each chain, which its diagnostics need.
pub const MIN_DRAWS: u32 = 10;
/// The most posterior draws in each chain.
pub const MAX_DRAWS: u32 = 100_000;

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
#[derive(Clone, Copy, Debug)]
pub struct Effort<'a> {
    /// The key of its resamples and draws.
    pub key: Key,
    /// The resamples of its bootstrap. With 0 there are no intervals, and no posterior is sampled.
    pub resamples: u32,
    /// The draws in each chain of a population's posterior.
    pub draws: u32,
    /// How much of its curve to keep.
    pub detail: Detail,
    /// The instruction set of any simulation. It changes no result.
    pub level: VectorLevel,
    /// Stops the work.
    pub cancel: Cancel<'a>,
}

impl Default for Effort<'_> {
    fn default() -> Self {
        Self {
            key: Key::new(dopatime_math::DEFAULT_SEED),
            resamples: DEFAULT_RESAMPLES,
            draws: DEFAULT_DRAWS,
            detail: Detail::Estimates,
            level: VectorLevel::default(),
            cancel: Cancel::default(),
        }
    }
}

impl Effort<'_> {
    /// Estimates alone.
    pub fn minimal() -> Self {
        Self { resamples: 0, ..Self::default() }
    }

    /// The same, with other random numbers for the purpose of this `name`.
    #[must_use]
    pub fn named(&self, name: &str) -> Self {
        Self { key: self.key.named(name), ..*self }
    }

    /// What `work` makes of each resample's random numbers, in parallel and in order.
    ///
    /// Every model of the same data gets the same numbers.
    pub fn resample<T: Send>(
        &self,
        work: impl Fn(&mut Stream) -> T + Sync,
    ) -> Result<Vec<T>, Stopped> {
        let key = self.key.named("resample");
        let one = |resample: u32| {
            self.cancel.check()?;
            Ok(work(&mut key.rng(resample)))
        };
        (0..self.resamples.min(MAX_RESAMPLES)).into_par_iter().with_min_len(32).map(one).collect()
    }
}

/// As many of `items` as there are, drawn with replacement.
pub fn redrawn<'a, T>(items: &'a [T], rng: &mut Stream) -> impl Iterator<Item = &'a T> {
    items.iter().map(|_| &items[rng.random_range(0..items.len() as u32) as usize])
}
