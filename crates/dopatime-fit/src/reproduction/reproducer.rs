//! How a subject responds to its targets.

use std::f64::consts::FRAC_1_PI;

use dopatime_infer::{LEAST_EXPECTED, Score, ScoreSums};
use dopatime_math::Stream;
use dopatime_math::doubles::prelude::*;
use rand::RngExt;
use rand_distr::Cauchy;

use super::models::{Model, Prediction, Shape, with_model};
use super::trials::Reproductions;

/// One subject's values of the parameters.
#[derive(Clone, Copy)]
pub(super) struct Reproducer {
    pub shape: Shape,
    pub log_gain: f64,
    pub cv: f64,
    /// The coordinate of the shape's own parameter.
    pub pull: f64,
    pub lapse: f64,
}

/// What the model makes of one trial.
pub(super) struct Expected {
    /// The mean of ln r, if the trial is no lapse.
    pub mean: f64,
    /// Its SD then.
    pub sd: f64,
    /// The log-likelihood of the trial's response, if it has one.
    pub log_likelihood: f64,
}

/// The densities of a block of responses, on the scale of ln r.
struct Density<S: Simd> {
    /// ln r less its mean.
    miss: Doubles<S>,
    precision: Doubles<S>,
    /// If the trial is no lapse.
    attentive: Doubles<S>,
    /// If it is one.
    lapsed: Doubles<S>,
    overall: Doubles<S>,
    /// Of r itself.
    log_likelihood: Doubles<S>,
}

impl Reproducer {
    #[inline(always)]
    fn density<S: Simd>(
        self,
        prediction: Prediction<S>,
        trials: &Reproductions,
        block: usize,
    ) -> Density<S> {
        let Prediction { mean, variance } = prediction;
        let log = trials.logs.block(mean.value.simd, block);
        let miss = log - self.log_gain - mean.value;
        let precision = variance.value.recip();
        let per_sd = precision.sqrt();
        let attentive = per_sd * (miss * per_sd).normal_density();
        let from_middle = log - trials.schedule.log_mean;
        let lapsed = FRAC_1_PI / (1.0 + from_middle * from_middle);
        let overall = ((1.0 - self.lapse) * attentive + self.lapse * lapsed).max(LEAST_EXPECTED);
        Density { miss, precision, attentive, lapsed, overall, log_likelihood: overall.ln() - log }
    }

    /// The log-likelihood, with its derivatives by ln `gain`, ln `cv`, the pull and `lapse`.
    pub fn score(self, trials: &Reproductions) -> Score<4> {
        with_model!(self.shape, M => with_simd!(simd => self.score_as::<M, _>(simd, trials)))
    }

    #[inline(always)]
    fn score_as<M: Model, S: Simd>(self, simd: S, trials: &Reproductions) -> Score<4> {
        const GAIN: usize = 0;
        const CV: usize = 1;
        const LAPSE: usize = 3;
        let schedule = &*trials.schedule;
        let one = Doubles::splat(simd, 1.0);
        let mut model = M::new(self.cv, self.pull, schedule);
        let mut sums = ScoreSums::new(simd);
        for block in 0..trials.logs.blocks() {
            let answered = schedule.answered.block(simd, block);
            let prediction = model.see(simd, schedule, block);
            let Density { miss, precision, attentive, lapsed, overall, log_likelihood } =
                self.density(prediction, trials, block);
            sums.value += answered * log_likelihood;

            // A trial tells of the mean and the variance as far as it is likely to be no lapse.
            let Prediction { mean, variance } = prediction;
            let per_overall = answered / overall;
            let weight = (1.0 - self.lapse) * attentive * per_overall * precision;
            sums.add(weight * miss, weight, GAIN, [one, mean.by_cv, mean.by_pull]);
            let by_variance = weight * (miss * miss * precision - 1.0) / 2.0;
            sums.add(by_variance, weight * precision / 2.0, CV, [variance.by_cv, variance.by_pull]);
            let by_lapse = (lapsed - attentive) * per_overall;
            sums.add(by_lapse, by_lapse * by_lapse, LAPSE, [one]);
        }
        sums.total()
    }

    /// What it makes of each trial.
    pub fn expected(self, trials: &Reproductions) -> Vec<Expected> {
        let mut expected = Vec::with_capacity(trials.logs.blocks() * BLOCK);
        with_model!(self.shape, M => with_simd!(simd => {
            let mut model = M::new(self.cv, self.pull, &trials.schedule);
            for block in 0..trials.logs.blocks() {
                let prediction = model.see(simd, &trials.schedule, block);
                let means = self.log_gain + prediction.mean.value;
                let sds = prediction.variance.value.sqrt();
                let terms = self.density(prediction, trials, block).log_likelihood;
                for place in 0..BLOCK {
                    let log_likelihood = terms[place];
                    expected.push(Expected { mean: means[place], sd: sds[place], log_likelihood });
                }
            }
        }));
        expected.truncate(trials.logs.len());
        expected
    }

    /// New responses to the trials of `like`, given what is [`expected`](Self::expected) of each.
    pub fn generate(
        self,
        like: &Reproductions,
        expected: &[Expected],
        rng: &mut Stream,
    ) -> Reproductions {
        let schedule = &like.schedule;
        let lapses = Cauchy::new(schedule.log_mean, 1.0).expect("the scale is above 0");
        let mut errors = Vec::with_capacity(like.logs.blocks() * BLOCK);
        with_model!(self.shape, M => with_simd!(simd => {
            let mut model = M::new(self.cv, self.pull, schedule);
            for block in 0..like.logs.blocks() {
                errors.extend(*model.errors(simd, schedule, block, rng));
            }
        }));
        let logs = expected.iter().zip(errors).map(|(expected, error)| {
            let is_lapse = rng.random::<f64>() < self.lapse;
            if is_lapse { rng.sample(lapses) } else { expected.mean + expected.sd * error }
        });
        let logs = Column::new(logs, 0.0);
        Reproductions { schedule: schedule.clone(), logs }
    }
}
