//! Single trials of a fitted accumulator.
//!
//! The mean curve fixes everything that the model has, so its starts and stops are a prediction.

use dopatime_infer::{Effort, Fit};
use dopatime_math::Stream;
use dopatime_tasks::data::Trials;
use rand::RngExt;
use rand_distr::{Exp1, Gamma, StandardNormal};

use super::bins::Time;
use super::models::Peak;
use super::models::accumulator::Accumulator;
use crate::FitError;

/// So many trials give a correlation a standard error of about 0.02.
const TRIALS: f64 = 2000.0;
/// There are fewer trials, down to a twentieth, if they would have more responses than this.
const MOST_RESPONSES: f64 = 2e6;
/// The range of the number of steps in the longest trial.
const STEPS: (f64, f64) = (240.0, 2400.0);

/// The accumulator in the limit of many small steps. Its count has the mean t and a gamma
/// distribution, as the fitted curve takes it to, and keeps the network's dependence on its past.
#[derive(Debug)]
struct Clock {
    /// The count in the middle of the first step.
    first: Gamma<f64>,
    /// The activity that a step's inputs leave.
    inputs: Gamma<f64>,
    /// The SD of a step's change in the root of the count.
    noise: f64,
}

impl Clock {
    fn new(cv: f64, step: f64) -> Option<Self> {
        let shape = cv.powi(-2);
        let scale = step / shape;
        Some(Self {
            first: Gamma::new(shape, scale / 2.0).ok()?,
            inputs: Gamma::new(shape - 0.5, scale).ok()?,
            noise: (scale / 2.0).sqrt(),
        })
    }

    /// The count a step later. This non-central chi-squared law is exact for a step of any size.
    fn advance(&self, count: f64, rng: &mut Stream) -> f64 {
        let root = count.sqrt() + self.noise * rng.sample::<f64, _>(StandardNormal);
        root * root + rng.sample(self.inputs)
    }
}

/// An animal that responds at random, and faster while its clock is near its memory.
#[derive(Debug)]
pub(super) struct Animal {
    clock: Clock,
    step: f64,
    memory: f64,
    /// How far from memory the count is near.
    window: f64,
    base: f64,
    ramp: f64,
    /// The rate that it adds while the count is near.
    run_rate: f64,
}

impl Animal {
    /// The animal whose mean curve has this `value` for each estimate, if it is an accumulator's with a peak.
    pub fn new(value: impl Fn(&str) -> Option<f64>, longest_trial: f64) -> Option<Self> {
        let memory = value("memory")?;
        let cv = value("cv")?;
        let generalisation = value("generalisation")?;
        let shape = Accumulator::new([memory.ln(), cv.ln(), generalisation.powi(2)]);
        let (unit_height, _) = shape.at(Time::new(value("peak_time")?));
        let chance_at_peak = 2.0 * generalisation * unit_height;

        let window = generalisation * memory;
        let step = longest_trial / (4.0 * longest_trial / window).clamp(STEPS.0, STEPS.1);
        Some(Self {
            clock: Clock::new(cv, step)?,
            step,
            memory,
            window,
            base: value("base")?,
            ramp: value("ramp")?,
            run_rate: value("height")? / chance_at_peak,
        })
    }

    /// Adds its responses to the last of `trials`, which has this `length`.
    pub fn respond(&self, trials: &mut Trials, length: f64, rng: &mut Stream) {
        let mut count = rng.sample(self.clock.first);
        // The responses that are still expected before the next one comes.
        let mut wait: f64 = rng.sample(Exp1);
        for step in 0..(length / self.step).ceil() as u32 {
            let from = f64::from(step) * self.step;
            let mut rate = self.base + self.ramp * (from + self.step / 2.0);
            if (count - self.memory).abs() < self.window {
                rate += self.run_rate;
            }
            while wait < rate * self.step {
                // The last step may end after the trial does.
                _ = trials.respond(from + wait / rate);
                wait += rng.sample::<f64, _>(Exp1);
            }
            wait -= rate * self.step;
            count = self.clock.advance(count, rng);
        }
    }
}

/// Trials with the lengths and the interval of the `real` ones, if `fit` is a sound accumulator's.
pub(super) fn simulate(
    fit: &Fit,
    real: &Trials,
    effort: &Effort,
) -> Result<Option<Trials>, FitError> {
    let lengths: Vec<f64> = real.iter().map(|(_, length)| length).collect();
    let longest = lengths.iter().copied().fold(0.0, f64::max);
    let Some(animal) = Animal::new(|name| fit.value(name), longest).filter(|_| fit.status.counts())
    else {
        return Ok(None);
    };
    let responses: usize = real.iter().map(|(times, _)| times.len()).sum();
    let affordable = MOST_RESPONSES * real.len() as f64 / responses as f64;
    let count = affordable.clamp(TRIALS / 20.0, TRIALS) as usize;

    let key = effort.key.named("single trials");
    let mut trials = Trials::default();
    trials.set_interval(real.interval());
    for trial in 0..count {
        effort.cancel.check()?;
        let length = lengths[trial * lengths.len() / count];
        trials.begin(length)?;
        animal.respond(&mut trials, length, &mut key.rng(trial as u32));
    }
    Ok(Some(trials))
}

#[cfg(test)]
mod tests {
    use dopatime_infer::stats::{Moments, correlation};
    use dopatime_math::Key;

    use super::*;

    #[test]
    fn the_clock_has_the_networks_moments() {
        let clock = Clock::new(0.2, 2.0).unwrap();
        let counts_at_21_and_41 = |trial| {
            let rng = &mut Key::new(1).rng(trial);
            let first = rng.sample(clock.first);
            let mut ten_steps = |count| (0..10).fold(count, |count, _| clock.advance(count, rng));
            let early = ten_steps(first);
            (early, ten_steps(early))
        };
        let pairs: Vec<_> = (0..10_000).map(counts_at_21_and_41).collect();
        let late: Moments = pairs.iter().map(|&(_, late)| late).collect();
        // Each tolerance is four standard errors. Later noise is independent of the earlier count, so
        // the correlation is the ratio of the SDs.
        assert!((late.mean - 41.0).abs() < 0.33);
        assert!((late.variance().sqrt() - 0.2 * 41.0).abs() < 0.25);
        assert!((correlation(pairs.into_iter()).unwrap() - 21.0 / 41.0).abs() < 0.03);
    }
}
