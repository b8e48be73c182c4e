//! One animal, whose responses come in runs as real ones do.

use dopatime_math::Stream;
use dopatime_tasks::data::Trials;
use dopatime_tasks::{
    Batch, Context, Cost, Datum, Model, Outcome, ParameterError, QuantitySums, Rows, Settings,
    Stopped, Tally, Task, row,
};
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::{ACCUMULATOR, AnimalParams, GAUSSIAN};
use crate::peak::Shape;
use crate::peak::models::accumulator::Accumulator;
use crate::peak::models::{HALF_HEIGHT, Landmarks, Peak};
use crate::peak::simulation::Animal;

/// The summary divides a trial into this many bins.
const BINS: usize = 60;
/// The most responses that a trial may be expected to have.
const MAX_RESPONSES: f64 = 1e5;

/// One run in each trial, with a normal middle and a Rayleigh length. Their mean curve is Gaussian.
#[derive(Debug)]
struct GaussianRuns {
    peak_time: f64,
    sd_of_middle: f64,
    /// The SD of the mean curve of runs that all had the same middle.
    sd_of_runs: f64,
    run_rate: f64,
}

#[derive(Debug)]
enum Runs {
    Gaussian(GaussianRuns),
    Accumulator(Animal),
}

#[derive(Debug)]
pub(super) struct Responder {
    params: AnimalParams,
    runs: Runs,
    pub landmarks: Landmarks,
}

/// The values of a model's `own` parameters. None of the `other` model's may be set.
fn own_values(
    settings: &Settings,
    own: [(&str, f64); 3],
    other: &'static [(&'static str, f64)],
) -> Result<[f64; 3], ParameterError> {
    let given = |name| settings.get(name).ok()?.number();
    if let Some((name, _)) = other.iter().find(|(name, _)| given(name).is_some()) {
        let cause = format!("the {} model has no {name}", settings.get(Task::MODEL)?);
        return Err(ParameterError::conflict(std::slice::from_ref(name), cause));
    }
    Ok(own.map(|(name, usual)| given(name).unwrap_or(usual)))
}

/// Adds responses at a steady `rate` between two times.
fn respond_steadily(rate: f64, (from, to): (f64, f64), trials: &mut Trials, rng: &mut Stream) {
    let mut time = from + rng.sample::<f64, _>(Exp1) / rate;
    while time < to {
        _ = trials.respond(time);
        time += rng.sample::<f64, _>(Exp1) / rate;
    }
}

impl Responder {
    pub fn new(settings: &Settings) -> Result<Self, ParameterError> {
        let params = AnimalParams::from_values(settings);
        let AnimalParams { trial_length, height, base, ramp, .. } = params;
        if (height + base + ramp * trial_length) * trial_length > MAX_RESPONSES {
            let cause = format!("at these rates a trial could have over {MAX_RESPONSES} responses");
            return Err(ParameterError::conflict(&["height", "base", "ramp"], cause));
        }
        Ok(match params.model {
            Shape::Gaussian => {
                let [peak_time, width, jitter] = own_values(settings, GAUSSIAN, &ACCUMULATOR)?;
                let sd = width / HALF_HEIGHT;
                let sd_of_runs = sd * (1.0 - jitter * jitter).sqrt();
                let run_rate = height * sd / sd_of_runs;
                let runs =
                    GaussianRuns { peak_time, sd_of_middle: jitter * sd, sd_of_runs, run_rate };
                let landmarks = Landmarks { time: peak_time, width };
                Self { params, runs: Runs::Gaussian(runs), landmarks }
            }
            Shape::Accumulator => {
                let [memory, cv, generalisation] = own_values(settings, ACCUMULATOR, &GAUSSIAN)?;
                let form = [memory.ln(), cv.ln(), generalisation.powi(2)];
                let landmarks = Accumulator::new(form).landmarks();
                let value = |name: &str| match name {
                    "memory" => Some(memory),
                    "cv" => Some(cv),
                    "generalisation" => Some(generalisation),
                    "peak_time" => Some(landmarks.time),
                    _ => settings.get(name).ok()?.number(),
                };
                let animal = Animal::new(value, trial_length).expect("each is in its range");
                Self { params, runs: Runs::Accumulator(animal), landmarks }
            }
        })
    }

    /// The times of one trial's responses, in order.
    fn responses(&self, rng: &mut Stream) -> Vec<f64> {
        let AnimalParams { trial_length: length, base, ramp, .. } = self.params;
        let mut trial = Trials::default();
        trial.begin(length).expect("the length is in its range");
        match &self.runs {
            Runs::Accumulator(animal) => animal.respond(&mut trial, length, rng),
            Runs::Gaussian(runs) => {
                let middle =
                    runs.peak_time + runs.sd_of_middle * rng.sample::<f64, _>(StandardNormal);
                let half = runs.sd_of_runs * (2.0 * rng.sample::<f64, _>(Exp1)).sqrt();
                let run = ((middle - half).max(0.0), (middle + half).min(length));
                respond_steadily(runs.run_rate, run, &mut trial, rng);
                respond_steadily(base, (0.0, length), &mut trial, rng);
                // A rate of ramp·t is a steady one in t²/2.
                let mut half_square = rng.sample::<f64, _>(Exp1) / ramp;
                while trial.respond((2.0 * half_square).sqrt()) {
                    half_square += rng.sample::<f64, _>(Exp1) / ramp;
                }
            }
        }
        let mut times: Vec<f64> = trial.iter().flat_map(|(times, _)| times).copied().collect();
        times.sort_by(f64::total_cmp);
        times
    }

    fn run(
        &self,
        batch: &Batch,
        context: &Context,
        mut take: impl FnMut(u32, Vec<f64>) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let key = batch.streams("trials");
        for trial in batch.trials.clone() {
            context.advance(self.cost(0).trial)?;
            take(trial, self.responses(&mut key.rng(trial)))?;
        }
        Ok(())
    }

    pub fn tally(&self, batch: &Batch, context: &Context) -> Result<Tally, Stopped> {
        let mut quantities = vec![QuantitySums::default(); BINS];
        self.run(batch, context, |_, times| {
            let mut counts = [0; BINS];
            for time in times {
                counts[((time / self.unit(0)) as usize).min(BINS - 1)] += 1;
            }
            quantities.iter_mut().zip(counts).for_each(|(sums, count)| sums.push(count));
            Ok(())
        })?;
        Ok(Tally { quantities, ..Tally::default() })
    }

    fn expected_responses(&self) -> f64 {
        let AnimalParams { trial_length: length, height, base, ramp, .. } = self.params;
        height * self.landmarks.width.min(length) + (base + ramp * length / 2.0) * length
    }
}

impl Model for Responder {
    fn subjects(&self) -> u32 {
        self.params.subjects
    }

    fn trials(&self) -> u32 {
        self.params.trials
    }

    fn outcome(&self) -> Outcome {
        Outcome::Quantity
    }

    fn points(&self, _: u32) -> usize {
        BINS
    }

    /// The middle of a bin.
    fn shown(&self, point: u32) -> Datum<'static> {
        (((f64::from(point) - 0.5) * self.unit(0)) as f32).into()
    }

    fn unit(&self, _: usize) -> f64 {
        self.params.trial_length / BINS as f64
    }

    fn divisible(&self) -> bool {
        true
    }

    fn cost(&self, _: u32) -> Cost {
        Cost { setup: 0, trial: 1000 + 10 * self.expected_responses() as u64 }
    }

    fn rows(&self, _: &str, _: u32) -> u64 {
        (f64::from(self.params.trials) * self.expected_responses().max(1.0)) as u64
    }

    fn trace(
        &self,
        _: &str,
        batch: &Batch,
        context: &Context,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        let AnimalParams { model, interval, trial_length, .. } = self.params;
        self.run(batch, context, |trial, times| {
            let mut write =
                |time| rows(&row![interval, trial + 1, trial_length, time, model.name()]);
            if times.is_empty() {
                return write(None);
            }
            times.into_iter().try_for_each(|time| write(Some(time)))
        })
    }
}
