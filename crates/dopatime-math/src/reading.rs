//! The clock's count at one time, without the steps before it.

use std::sync::{Arc, LazyLock};

use quick_cache::sync::Cache;
use quick_cache::{Weighter, sync::DefaultLifecycle};
use rand::Rng;
use rand_distr::Distribution;

use crate::alias::{AliasTables, Draw};
use crate::generating::work;
use crate::lanes::{Kernel, Lanes, VectorLevel, Word};
use crate::{Activity, Branching, ClockError, Key, Keys, Offspring, Source};

/// A law that takes longer than about 50 ms, or a table past 4 MB, is not worth having.
const MAX_WORK: f64 = 1e7;
const MAX_LENGTH: usize = 1 << 20;
const SETS: usize = 8;
const CACHE_BYTES: u64 = 64 << 20;

/// Draws Sa after a fixed number of steps.
///
/// A draw is one look-up in a table of the exact law. Where that law is slow to work out, the clock
/// is stepped instead. The choice depends on the clock and the steps alone.
#[derive(Debug)]
pub struct Reading(Method);

#[derive(Debug)]
enum Method {
    Table { first: u32, table: AliasTables },
    Stepped { offspring: Arc<Offspring>, inputs: u32, steps: u32 },
}

#[derive(Clone)]
struct Bytes;

impl<K> Weighter<K, Arc<Reading>> for Bytes {
    fn weight(&self, _: &K, reading: &Arc<Reading>) -> u64 {
        match &reading.0 {
            Method::Table { table, .. } => 256 + table.bytes() as u64,
            // It keeps its step's tables alive.
            Method::Stepped { .. } => 1 << 20,
        }
    }
}

impl Branching {
    /// The sampler of Sa after `steps`. Samplers are shared, so asking again is cheap.
    pub fn reading(self, steps: u32) -> Result<Arc<Reading>, ClockError> {
        type Readings = Cache<(Branching, u32), Arc<Reading>, Bytes>;
        static SHARED: LazyLock<Readings> = LazyLock::new(|| {
            let options = quick_cache::OptionsBuilder::new()
                .shards(4)
                .estimated_items_capacity(1024)
                .weight_capacity(CACHE_BYTES)
                .build()
                .expect("both capacities are given");
            Cache::with_options(options, Bytes, Default::default(), DefaultLifecycle::default())
        });
        SHARED.get_or_insert_with(&(self, steps), || Reading::new(self, steps).map(Arc::new))
    }

    /// [`Reading::cost`], without building the sampler.
    pub fn reading_cost(self, steps: u32) -> u32 {
        // A quick guess at how far the law reaches: 20 times its mean with one input, less with more.
        let count = f64::from(steps) * f64::from(self.inputs());
        let reach = count * (1.5 + 18.0 / f64::from(self.inputs()).powf(0.75));
        let length = (reach as usize).next_power_of_two();
        if length <= MAX_LENGTH && work(self, steps, length) <= MAX_WORK { 1 } else { steps }
    }
}

impl Reading {
    fn new(clock: Branching, steps: u32) -> Result<Self, ClockError> {
        clock.check_steps(steps)?;
        if clock.reading_cost(steps) > 1 {
            let (offspring, inputs) = (clock.offspring(), clock.inputs());
            return Ok(Self(Method::Stepped { offspring, inputs, steps }));
        }
        let law = clock.law(steps)?;
        let chances = law.probabilities();
        // No word could land in these tails, and a short table stays in the processor's cache.
        let tail = |sum: &mut f64, p: &f64| {
            *sum += p;
            (*sum < 1e-11).then_some(())
        };
        let first = chances.iter().scan(0.0, tail).count();
        let chances = &chances[first..chances.len() - chances.iter().rev().scan(0.0, tail).count()];
        let column_bits = chances.len().next_power_of_two().ilog2().max(1);
        let weigh = |_, weights: &mut [f64]| weights[..chances.len()].copy_from_slice(chances);
        Ok(Self(Method::Table {
            first: first as u32,
            table: AliasTables::new(1, column_bits, weigh),
        }))
    }

    /// The steps that a draw takes: 1 if there is a table.
    pub fn cost(&self) -> u32 {
        if let Method::Stepped { steps, .. } = self.0 { steps } else { 1 }
    }

    /// Fills `counts` with the readings of consecutive trials of `key`, from trial `first`.
    pub fn fill(&self, key: Key, first: u32, counts: &mut [u32], level: VectorLevel) {
        level.run(Fill { reading: self, key, first, counts });
    }
}

struct Fill<'a> {
    reading: &'a Reading,
    key: Key,
    first: u32,
    counts: &'a mut [u32],
}

impl Kernel for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let zero = zero.to_word();
        let keys = Keys::new(zero, |_| self.key);
        let mut trial = zero.fill(|i| self.first.wrapping_add(i as u32));
        // Sets of lanes go through each stage together, which hides the wait for memory.
        for counts in self.counts.chunks_mut(SETS * L::WIDTH) {
            let sets = counts.len().div_ceil(L::WIDTH);
            let mut drawn = [zero; SETS];
            match &self.reading.0 {
                Method::Table { first, table } => {
                    let mut draws = [Draw::start(1, zero, zero); SETS];
                    for draw in &mut draws[..sets] {
                        *draw = Draw::start(table.column_bits, zero, keys.stream(trial).word());
                        trial = trial.plus(zero.constant(L::WIDTH as u32));
                    }
                    for draw in &mut draws[..sets] {
                        table.look_up(draw);
                    }
                    for (drawn, draw) in drawn.iter_mut().zip(&draws[..sets]) {
                        *drawn = draw.finish(table.column_bits).plus(zero.constant(*first));
                    }
                }
                Method::Stepped { offspring, inputs, steps } => {
                    let mut all = Vec::with_capacity(sets);
                    for _ in 0..sets {
                        all.push(Activity::new(zero, keys.stream(trial)));
                        trial = trial.plus(zero.constant(L::WIDTH as u32));
                    }
                    for _ in 0..*steps {
                        offspring.step::<L, _>(&mut all, *inputs);
                    }
                    drawn.iter_mut().zip(all).for_each(|(drawn, activity)| *drawn = activity.count);
                }
            }
            for (counts, drawn) in counts.chunks_mut(L::WIDTH).zip(&mut drawn) {
                match counts.len() == L::WIDTH {
                    true => counts[..L::WIDTH].copy_from_slice(drawn.lanes_mut()),
                    false => counts.copy_from_slice(&drawn.lanes_mut()[..counts.len()]),
                }
            }
        }
    }
}

impl Distribution<u32> for Reading {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> u32 {
        match &self.0 {
            Method::Table { first, table } => first + table.draw(0, rng.next_u32()),
            Method::Stepped { offspring, inputs, steps } => {
                (0..*steps).fold(0, |count, _| offspring.sample(count, rng) + inputs)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_and_steps_both_follow_the_law() {
        let clock = Branching::new(3, 2).unwrap();
        let law = clock.law(60).unwrap();
        let stepped =
            Reading(Method::Stepped { offspring: clock.offspring(), inputs: 2, steps: 60 });
        for reading in [&*clock.reading(60).unwrap(), &stepped] {
            let mut counts = vec![0; 200_000];
            reading.fill(Key::new(1), 0, &mut counts, VectorLevel::default());
            counts.sort_unstable();
            let mut cdf = 0.0;
            for (count, p) in (0..).zip(law.probabilities()) {
                cdf += p;
                let seen = counts.partition_point(|&c| c <= count) as f64 / 2e5;
                // Kolmogorov's 0.1% point is 1.95/√n.
                assert!((seen - cdf).abs() < 1.95 / 2e5_f64.sqrt(), "{count}");
            }
        }
    }

    #[test]
    fn every_level_draws_what_a_plain_generator_does() {
        // A table, and a stepped clock whose lanes pass each size of table at different times.
        for (inputs, steps, cost) in [(5, 40, 1), (400, 2000, 2000)] {
            let clock = Branching::new(5, inputs).unwrap();
            assert_eq!(clock.reading_cost(steps), cost);
            let (reading, key) = (clock.reading(steps).unwrap(), Key::new(2));
            let plain: Vec<u32> =
                (7..44).map(|trial| reading.sample(&mut key.rng(trial))).collect();
            for level in VectorLevel::available() {
                let mut counts = vec![0; plain.len()];
                reading.fill(key, 7, &mut counts, level);
                assert_eq!(counts, plain, "{}", level.name());
            }
        }
    }
}
