//! Training and peak trials.

use std::ops::Range;
use std::sync::Arc;

use dopatime_agents::{Accumulator, DifferenceNetwork};
use dopatime_math::lanes::{Kernel, Lanes, Mask, Word};
use dopatime_math::{Activity, Key, Keys, Reading};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::Peak;
use crate::clock::{self, RoughLaw, STRETCH};
use crate::{Batch, Context, Model, Stopped, Tally};

/// Peak trials run this many at a time, so that a step's responses are the bits of one number.
const BLOCK: u32 = u64::BITS;

/// What training leaves, in units of the accumulator.
#[derive(Clone, Copy)]
pub(super) struct Trained {
    /// Sm.
    pub memory: f64,
    /// The running mean of |Sa − Sm|.
    pub spread: f64,
}

/// A model on one interval, with the samplers that it needs.
pub(super) struct Subject<'a> {
    pub model: &'a Peak,
    interval: u32,
    clock: Accumulator,
    reading: Option<Arc<Reading>>,
}

/// Up to [`BLOCK`] consecutive peak trials.
pub(super) struct Block<'a> {
    pub trials: Range<u32>,
    pub thresholds: &'a [f32],
    /// For each step, the trials with a response, as bits from the lowest.
    pub responses: &'a [u64],
}

impl<'a> Subject<'a> {
    /// The subject of `batch`. It takes over the samplers of the `last` one if they will do, which
    /// spares threads from queueing for the shared ones.
    pub fn reusing<'b>(last: &'b mut Option<Self>, batch: &Batch<'a>) -> &'b Self {
        let (model, interval) = (batch.model::<Peak>(), batch.condition);
        let needs = |m: &Peak| (m.network, m.gap.retention, m.training_trials > 0);
        last.take_if(|last| (needs(last.model), last.interval) != (needs(model), interval));
        let subject = last.get_or_insert_with(|| {
            let clock = Accumulator::new(model.network).with_gap_retention(model.gap.retention);
            let reading = (model.training_trials > 0).then(|| model.network.reading(interval));
            let reading = reading.transpose().expect("the interval was checked");
            Self { model, interval, clock: clock.expect("the retention was checked"), reading }
        });
        subject.model = model;
        subject
    }

    /// Trains from `key`. `watch` sees each trial's number and count, and what it leaves.
    pub fn train(
        &self,
        key: Key,
        context: &Context,
        mut watch: impl FnMut(u32, u32, Trained) -> Result<(), Stopped>,
    ) -> Result<Trained, Stopped> {
        let (mut memory, mut spread) = (self.model.untrained, 0.0);
        let Some(reading) = &self.reading else {
            return Ok(Trained { memory: memory.value(), spread });
        };
        let key = key.with(self.interval.into()).named("training");
        let mut counts = vec![0; STRETCH.min(self.model.training_trials) as usize];
        for first in (0..self.model.training_trials).step_by(counts.len()) {
            counts.truncate((self.model.training_trials - first) as usize);
            reading.fill(key, first, &mut counts, context.level);
            context.advance(counts.len() as u64 * u64::from(reading.cost()))?;
            for (trial, &count) in (first..).zip(&counts) {
                let error = (f64::from(count) - memory.value()).abs();
                spread += self.model.params.generalisation_rate * (error - spread);
                memory.learn(count.into());
                watch(trial, count, Trained { memory: memory.value(), spread })?;
            }
        }
        Ok(Trained { memory: memory.value(), spread })
    }

    /// Runs the batch's peak trials, and shows them to `watch`.
    pub fn test(
        &self,
        batch: &Batch,
        trained: Trained,
        context: &Context,
        mut watch: impl FnMut(Block) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let (key, threshold_key) = (batch.streams("trials"), batch.streams("thresholds"));
        let (mean, sd) = (self.model.mean_threshold(trained), self.model.params.threshold_sd);
        let mut responses = vec![0; self.model.points(self.interval)];
        for trials in batch.stretches(BLOCK) {
            // A spare lane's threshold is out of reach.
            let mut thresholds = [f32::MAX; BLOCK as usize];
            for (trial, threshold) in trials.clone().zip(&mut thresholds) {
                let noise: f64 = threshold_key.rng(trial).sample(StandardNormal);
                *threshold = (mean * (1.0 + sd * noise)) as f32;
            }
            context.level.run(PeakTrials {
                subject: self,
                key,
                trials: trials.clone(),
                memory: trained.memory as f32,
                thresholds: &thresholds,
                responses: &mut responses,
            });
            context.advance((trials.len() * responses.len()) as u64)?;
            watch(Block { trials, thresholds: &thresholds, responses: &responses })?;
        }
        Ok(())
    }

    pub fn tally(&self, batch: &Batch, context: &Context) -> Result<Tally, Stopped> {
        let trained = self.train(batch.key, context, |_, _, _| Ok(()))?;
        let mut hits = vec![0; self.model.points(self.interval)];
        self.test(batch, trained, context, |block| {
            hits.iter_mut()
                .zip(block.responses)
                .for_each(|(hits, bits)| *hits += bits.count_ones());
            Ok(())
        })?;
        let mut tally = Tally {
            hits: hits.into(),
            learnt: Some(self.model.steps(trained.memory)),
            ..Tally::default()
        };
        if batch.alone && self.reading.is_some() {
            tally.excess_variance = self.training_variance(batch, trained, context)?;
        }
        Ok(tally)
    }

    fn training_variance(
        &self,
        batch: &Batch,
        trained: Trained,
        context: &Context,
    ) -> Result<Vec<f64>, Stopped> {
        let Peak { network, gap, params, .. } = self.model;
        let noise = (self.model.mean_threshold(trained) * params.threshold_sd).powi(2);
        let law = |(step, (mean, variance))| {
            (!gap.holds(step)).then(|| RoughLaw::new((mean, variance + noise)))
        };
        let laws: Vec<_> =
            (1..=params.trial_steps(self.interval)).zip(network.moments(*gap)).map(law).collect();
        let unreported = context.unreported();
        clock::training_variance(batch.key, params.trials, |key| {
            let trained = self.train(key, &unreported, |_, _, _| Ok(()))?;
            let threshold = self.model.mean_threshold(trained);
            let (low, high) = (threshold.cbrt(), (2.0 * trained.memory - threshold).cbrt());
            let within = |law: RoughLaw| law.below_cube(high) - law.below_cube(low);
            Ok(laws.iter().map(|law| law.map_or(0.0, within)).collect())
        })
    }
}

/// A peak trial in each lane.
struct PeakTrials<'a> {
    subject: &'a Subject<'a>,
    key: Key,
    trials: Range<u32>,
    memory: f32,
    thresholds: &'a [f32; BLOCK as usize],
    responses: &'a mut [u64],
}

impl Kernel for PeakTrials<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let (empty, memory) = (zero.to_word(), zero.constant(self.memory));
        let keys = Keys::new(empty, |_| self.key);
        let sets = self.trials.len().div_ceil(L::WIDTH);
        let (mut clocks, mut thresholds) = (Vec::with_capacity(sets), Vec::with_capacity(sets));
        for at in (0..self.trials.len()).step_by(L::WIDTH) {
            let stream = keys.stream(empty.fill(|i| self.trials.start + (at + i) as u32));
            clocks.push(Activity::new(empty, stream));
            thresholds.push(zero.fill(|i| self.thresholds[at + i]));
        }
        for (step, responses) in (1..).zip(self.responses) {
            let signal = !self.subject.model.gap.holds(step);
            self.subject.clock.step_all::<L, _>(&mut clocks, signal);
            let mut bits = 0;
            for (set, (clock, threshold)) in clocks.iter().zip(&thresholds).enumerate() {
                let network = DifferenceNetwork::compare(L::from_count(clock.count), memory);
                bits |= network.responds(*threshold).bits() << (set * L::WIDTH);
            }
            *responses = if signal { bits } else { 0 };
        }
    }
}
