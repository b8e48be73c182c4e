//! The accumulator network's mean and spread, in a log-normal form.
//!
//! With a the memory rate, each target t makes M += a·(t − M) and N = (1 − a)²·N + a²·t². Then ln r has
//! the variance ln(1 + cv²·(1 + N/M²)), and the mean ln M less half of that.

use dopatime_infer::{Link, Parameter};
use dopatime_math::Stream;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Model, Prediction, Schedule, Shown, Sloped};

#[derive(Default)]
pub(in crate::reproduction) struct Accumulator {
    cv_squared: f64,
    /// a.
    rate: f64,
    /// M, the mean of memory.
    memory: f64,
    memory_by_rate: f64,
    /// N, the variance of memory over cv².
    noise: f64,
    noise_by_rate: f64,
    /// When responses are generated, how far memory is from M, over cv. Its variance is N.
    memory_error: f64,
}

impl Accumulator {
    /// The first target of a sitting sets memory.
    #[inline(always)]
    fn rate_at(&self, shown: &Shown) -> f64 {
        if shown.is_first { 1.0 } else { self.rate }
    }

    #[inline(always)]
    fn learn(&mut self, shown: &Shown) {
        let target = shown.target;
        let rate = self.rate_at(shown);
        let kept = 1.0 - rate;
        if shown.is_first {
            self.memory_by_rate = 0.0;
            self.noise_by_rate = 0.0;
        } else {
            self.memory_by_rate = kept * self.memory_by_rate + target - self.memory;
            self.noise_by_rate = kept * kept * self.noise_by_rate
                + 2.0 * (rate * target * target - kept * self.noise);
        }
        self.memory = kept * self.memory + rate * target;
        self.noise = kept * kept * self.noise + (rate * target).powi(2);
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
    fn see(&mut self, shown: &Shown) -> Prediction {
        self.learn(shown);
        let per_memory = self.memory.recip();
        let log_memory_by_rate = self.memory_by_rate * per_memory;
        let relative_noise = self.noise * per_memory * per_memory;
        let relative_noise_by_rate = self.noise_by_rate * per_memory * per_memory
            - 2.0 * relative_noise * log_memory_by_rate;

        let spread = 1.0 + self.cv_squared * (1.0 + relative_noise);
        let by_noise = self.cv_squared / spread;
        let variance = Sloped {
            value: spread.ln(),
            by_cv: 2.0 * by_noise * (1.0 + relative_noise),
            by_pull: by_noise * relative_noise_by_rate,
        };
        let mean = Sloped {
            value: self.memory.ln() - variance.value / 2.0,
            by_cv: -variance.by_cv / 2.0,
            by_pull: log_memory_by_rate - variance.by_pull / 2.0,
        };
        Prediction { mean, variance }
    }

    /// Neighbouring responses share the errors of the readings in memory. The likelihood ignores that,
    /// and a bootstrap that did so too would be falsely certain of the gain.
    fn error(&mut self, shown: &Shown, rng: &mut Stream) -> f64 {
        let rate = self.rate_at(shown);
        let reading_error = shown.target * rng.sample::<f64, _>(StandardNormal);
        self.memory_error += rate * (reading_error - self.memory_error);
        let response_error = self.memory * rng.sample::<f64, _>(StandardNormal);
        (self.memory_error + response_error) / (self.noise + self.memory.powi(2)).sqrt()
    }
}
