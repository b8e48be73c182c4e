//! The accumulator network's mean and spread, in a log-normal form.
//!
//! With a the memory rate, each target t makes M += a·(t − M) and N = (1 − a)²·N + a²·t². Then ln r has
//! the variance ln(1 + cv²·(1 + N/M²)), and the mean ln M less half of that.

use dopatime_infer::{Link, Parameter};
use dopatime_math::Stream;
use dopatime_math::doubles::prelude::*;

use super::{Model, Prediction, Schedule, Sloped, normals};

/// A quantity that on each trial keeps a share of itself, and has something added.
#[derive(Default)]
struct Fading {
    latest: f64,
}

impl Fading {
    /// Its value after each of a block of trials.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, mut kept: Doubles<S>, mut added: Doubles<S>) -> Doubles<S> {
        // Each trial is joined with the one before, then each two with the two before, then each four.
        added += kept * added.shift_elements_right::<1>(0.0);
        kept *= kept.shift_elements_right::<1>(1.0);
        added += kept * added.shift_elements_right::<2>(0.0);
        kept *= kept.shift_elements_right::<2>(1.0);
        added += kept * added.shift_elements_right::<4>(0.0);
        kept *= kept.shift_elements_right::<4>(1.0);
        let values = kept * self.latest + added;
        self.latest = values[BLOCK - 1];
        values
    }
}

#[derive(Default)]
pub(in crate::reproduction) struct Accumulator {
    cv_squared: f64,
    /// a.
    rate: f64,
    /// M, the mean of memory.
    memory: Fading,
    memory_by_rate: Fading,
    /// N, the variance of memory over cv².
    noise: Fading,
    noise_by_rate: Fading,
    /// When responses are generated, how far memory is from M, over cv. Its variance is N.
    memory_error: Fading,
}

/// What a block of trials does to memory.
struct Learning<S: Simd> {
    target: Doubles<S>,
    /// The first target of a sitting sets memory, so there the rate is 1.
    rate: Doubles<S>,
    /// 1 less the rate.
    kept: Doubles<S>,
    /// M after each trial.
    memory: Doubles<S>,
    /// N after each trial.
    noise: Doubles<S>,
}

impl Accumulator {
    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, schedule: &Schedule, block: usize) -> Learning<S> {
        let target = schedule.shown.block(simd, block);
        let is_first = schedule.follows.block(simd, block).simd_eq(0.0);
        let rate = is_first.select(Doubles::splat(simd, 1.0), Doubles::splat(simd, self.rate));
        let kept = 1.0 - rate;
        let added = rate * target;
        let memory = self.memory.advance(kept, added);
        let noise = self.noise.advance(kept * kept, added * added);
        Learning { target, rate, kept, memory, noise }
    }
}

impl Model for Accumulator {
    const PULL: Parameter = Parameter {
        name: "memory_rate",
        link: Link::Logit,
        bounds: (0.01, 1.0),
        centre: 0.0,
        scale: 1.5,
    };

    fn pull_for(slope: f64, _: &Schedule) -> f64 {
        slope
    }

    fn new(cv: f64, rate: f64, _: &Schedule) -> Self {
        Self { cv_squared: cv * cv, rate, ..Self::default() }
    }

    #[inline(always)]
    fn see<S: Simd>(&mut self, simd: S, schedule: &Schedule, block: usize) -> Prediction<S> {
        let last_memory = self.memory.latest;
        let last_noise = self.noise.latest;
        let Learning { target, rate, kept, memory, noise } = self.learn(simd, schedule, block);
        let follows = schedule.follows.block(simd, block);
        let surprise = target - memory.shift_elements_right::<1>(last_memory);
        let growth = rate * target * target - kept * noise.shift_elements_right::<1>(last_noise);
        let memory_by_rate = self.memory_by_rate.advance(kept, follows * surprise);
        let noise_by_rate = self.noise_by_rate.advance(kept * kept, 2.0 * follows * growth);

        let per_memory = memory.recip();
        let log_memory_by_rate = memory_by_rate * per_memory;
        let relative_noise = noise * per_memory * per_memory;
        let relative_noise_by_rate =
            noise_by_rate * per_memory * per_memory - 2.0 * relative_noise * log_memory_by_rate;

        let spread = 1.0 + self.cv_squared * (1.0 + relative_noise);
        let by_noise = self.cv_squared / spread;
        let variance = Sloped {
            value: spread.ln(),
            by_cv: 2.0 * by_noise * (1.0 + relative_noise),
            by_pull: by_noise * relative_noise_by_rate,
        };
        let mean = Sloped {
            value: memory.ln() - variance.value / 2.0,
            by_cv: -variance.by_cv / 2.0,
            by_pull: log_memory_by_rate - variance.by_pull / 2.0,
        };
        Prediction { mean, variance }
    }

    /// Neighbouring responses share the errors of the readings in memory. The likelihood ignores that,
    /// and a bootstrap that did so too would be falsely certain of the gain.
    #[inline(always)]
    fn errors<S: Simd>(
        &mut self,
        simd: S,
        schedule: &Schedule,
        block: usize,
        rng: &mut Stream,
    ) -> Doubles<S> {
        let Learning { target, rate, kept, memory, noise } = self.learn(simd, schedule, block);
        let reading_error = target * normals(simd, rng);
        let memory_error = self.memory_error.advance(kept, rate * reading_error);
        let response_error = memory * normals(simd, rng);
        (memory_error + response_error) / (noise + memory * memory).sqrt()
    }
}
