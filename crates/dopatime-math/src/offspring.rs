//! The accumulator's noise: how many units one step leaves.

use std::sync::{Arc, LazyLock, OnceLock};

use quick_cache::sync::Cache;
use rand::Rng;
use rand_distr::{Binomial, Distribution};

use crate::alias::{AliasTables, Draw};
use crate::lanes::{Lanes, Mask, Word};
use crate::{Key, Source};

const DIGIT_BITS: u32 = 6;
const ROWS: usize = 1 << DIGIT_BITS;
const PLACES: u32 = 3;

/// Binomial(Nc·units, retention/Nc), the units left when each crosses each of its Nc links with
/// that chance.
///
/// Binomials with one chance add up, so the count is written in base 64 and each digit gets a draw
/// from its own table. A table reaches eight standard deviations each way, past which no 32-bit
/// word could land. Counts from 64³ up are drawn without tables, and as exactly.
#[derive(Debug)]
pub struct Offspring {
    connections: u32,
    retention: f64,
    places: [OnceLock<AliasTables>; PLACES as usize],
}

/// The standard deviation grows at most eightfold from one place to the next.
const fn column_bits(place: u32) -> u32 {
    7 + 3 * place
}

#[inline(always)]
fn digit<W: Word>(units: W, place: u32) -> W {
    (units >> (place * DIGIT_BITS)) & units.constant(ROWS as u32 - 1)
}

/// A count of units in each lane, with the random words that it spreads by.
#[derive(Clone, Copy, Debug)]
pub struct Activity<W, S> {
    /// The units.
    pub count: W,
    source: S,
    draws: [Draw<W>; 2],
}

impl<W: Word, S: Source<W>> Activity<W, S> {
    /// `count` units, which draw from `source`.
    #[inline(always)]
    pub fn new(count: W, source: S) -> Self {
        Self { count, source, draws: [Draw::start(1, count, count); 2] }
    }
}

impl Offspring {
    /// The sampler for checked settings. Its tables are built on first use, and shared.
    pub(crate) fn shared(connections: u32, retention: f64) -> Arc<Self> {
        type Samplers = Cache<(u32, u64), Arc<Offspring>>;
        static SHARED: LazyLock<Samplers> = LazyLock::new(|| Cache::new(32));
        let build = || Ok(Arc::new(Self { connections, retention, places: Default::default() }));
        let key = (connections, retention.to_bits());
        let Ok::<_, std::convert::Infallible>(shared) = SHARED.get_or_insert_with(&key, build);
        shared
    }

    /// The units left by `units`.
    pub fn sample(&self, units: u32, rng: &mut (impl Rng + ?Sized)) -> u32 {
        let mut activity = [Activity::new(units, rng)];
        self.step::<f32, _>(&mut activity, 0);
        activity[0].count
    }

    /// Replaces each count with the units that it leaves, and `inputs` more.
    #[inline(always)]
    pub fn step<L: Lanes, S: Source<L::Word>>(
        &self,
        all: &mut [Activity<L::Word, S>],
        inputs: u32,
    ) {
        let (low, middle) = (self.tables(0), self.tables(1));
        for Activity { count, source, draws } in &mut *all {
            draws[0] = Draw::start(column_bits(0), digit(*count, 0), source.word());
            draws[1] = Draw::start(column_bits(1), digit(*count, 1), source.word());
        }
        for Activity { draws, .. } in &mut *all {
            low.look_up(&mut draws[0]);
            middle.look_up(&mut draws[1]);
        }
        for Activity { count, source, draws } in all {
            let mut left = count.constant(inputs);
            for (place, draw) in (0..).zip(draws) {
                let first = self.first_column::<L>(place, digit(*count, place));
                left = left.plus(first).plus(draw.finish(column_bits(place)));
            }
            let large = count.constant((1 << (2 * DIGIT_BITS)) - 1).less(*count);
            if large.any() {
                left = left.plus(self.draw_large::<L>(*count, large, source));
            }
            *count = left;
        }
    }

    /// The units left by all but the two lowest digits.
    #[inline(always)]
    fn draw_large<L: Lanes>(
        &self,
        units: L::Word,
        large: L::Mask,
        source: &mut impl Source<L::Word>,
    ) -> L::Word {
        let column = self.tables(2).draw(digit(units, 2), source.word_where(large));
        let left = self.first_column::<L>(2, digit(units, 2)).plus(column);
        let untabled = units >> (PLACES * DIGIT_BITS) << (PLACES * DIGIT_BITS);
        let huge = units.constant(0).less(untabled);
        if !huge.any() {
            return left;
        }
        let (seed, trial) = (source.word_where(huge), source.word_where(huge));
        left.plus(units.fill(|i| self.draw_untabled(untabled.lane(i), seed.lane(i), trial.lane(i))))
    }

    /// The count that a row's first column stands for, which may wrap below zero.
    #[inline(always)]
    fn first_column<L: Lanes>(&self, place: u32, digit: L::Word) -> L::Word {
        let mut centre = digit << (place * DIGIT_BITS);
        if self.retention != 1.0 {
            let units = L::from_count(centre);
            centre = (units * units.constant(self.retention as f32)).to_count();
        }
        centre.minus(centre.constant(1 << (column_bits(place) - 1)))
    }

    #[inline(always)]
    fn tables(&self, place: u32) -> &AliasTables {
        self.places[place as usize].get_or_init(|| self.build(place))
    }

    fn chance(&self) -> f64 {
        self.retention / f64::from(self.connections)
    }

    fn build(&self, place: u32) -> AliasTables {
        let p = self.chance();
        AliasTables::new(ROWS, column_bits(place), |digit, weights| {
            let first = i64::from(self.first_column::<f32>(place, digit as u32) as i32);
            let links = (digit as i64 * i64::from(self.connections)) << (place * DIGIT_BITS);
            let mode = (((links + 1) as f64 * p) as i64).min(links);
            let (below, above) = weights.split_at_mut((mode - first) as usize);
            // Outwards from the mode, by the ratio of neighbouring binomial terms.
            let mut term = 1.0;
            for (k, weight) in (mode..=links).zip(above) {
                *weight = term;
                term *= (links - k) as f64 * p / ((k + 1) as f64 * (1.0 - p));
                if term < 1e-18 {
                    break;
                }
            }
            term = 1.0;
            for (k, weight) in (0..mode).rev().zip(below.iter_mut().rev()) {
                term *= (k + 1) as f64 * (1.0 - p) / ((links - k) as f64 * p);
                *weight = term;
                if term < 1e-18 {
                    break;
                }
            }
        })
    }

    #[inline(never)]
    fn draw_untabled(&self, units: u32, seed: u32, trial: u32) -> u32 {
        let links = u64::from(units) * u64::from(self.connections);
        let binomial = Binomial::new(links, self.chance()).expect("the chance is from 0 to 1");
        binomial.sample(&mut Key::new(seed.into()).rng(trial)) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn binomial_term(n: f64, p: f64, k: f64) -> f64 {
        if k < 0.0 || k > n {
            return 0.0;
        }
        let choose = libm::lgamma(n + 1.0) - libm::lgamma(k + 1.0) - libm::lgamma(n - k + 1.0);
        (choose + k * p.ln() + (n - k) * (-p).ln_1p()).exp()
    }

    #[test]
    fn every_table_holds_the_binomial() {
        for (connections, retention) in [(2, 1.0), (5, 1.0), (1000, 1.0), (5, 0.37), (1, 0.5)] {
            let offspring = Offspring::shared(connections, retention);
            for (place, digit) in (0..PLACES).flat_map(|p| [0, 1, 17, 63].map(|d| (p, d))) {
                let links = f64::from(digit << (DIGIT_BITS * place)) * f64::from(connections);
                let first = offspring.first_column::<f32>(place, digit) as i32;
                for (k, chance) in (first..).zip(offspring.tables(place).chances(digit as usize)) {
                    let exact = binomial_term(links, offspring.chance(), k.into());
                    // One word in 2³², and the rounding of the log-gamma function.
                    assert!((chance - exact).abs() < 2.4e-10 + exact * links * 2e-14);
                }
            }
        }
    }

    #[test]
    fn counts_of_every_size_have_the_binomial_mean_and_variance() {
        let mut rng = Key::new(1).rng(0);
        for units in [3, 63, 64, 4095, 4096, 100_000, 262_144, 5_000_123] {
            for retention in [1.0, 0.6] {
                let offspring = Offspring::shared(5, retention);
                let mean = f64::from(units) * retention;
                let sd = (mean * (1.0 - retention / 5.0)).sqrt();
                let z = |_| (f64::from(offspring.sample(units, &mut rng)) - mean) / sd;
                let z: Vec<f64> = (0..40_000).map(z).collect();
                // The standard errors are 0.005 and under 0.0075, and this allows four.
                assert!((z.iter().sum::<f64>() / 4e4).abs() < 0.02, "{units}");
                assert!((z.iter().map(|z| z * z).sum::<f64>() / 4e4 - 1.0).abs() < 0.03, "{units}");
            }
        }
    }

    #[test]
    fn certain_crossings_leave_no_noise() {
        let mut rng = Key::new(1).rng(0);
        for units in [0, 1, 4097, 300_000] {
            assert_eq!(Offspring::shared(1, 1.0).sample(units, &mut rng), units);
            assert_eq!(Offspring::shared(5, 0.0).sample(units, &mut rng), 0);
        }
    }
}
