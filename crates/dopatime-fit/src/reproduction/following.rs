//! Simulated subjects who respond as a model of reproduction says.

use std::sync::Arc;

use dopatime_infer::stats::Moments;
use dopatime_infer::{Likelihood, Link};
use dopatime_tasks::{
    Axis, Batch, Context, Cost, Datum, Model, Outcome, ParameterError, QuantitySums, Rows,
    SIMULATED_BY, Settings, Stopped, Table, Tally, Task, parameters, row,
};
use rand::seq::SliceRandom;

use super::measures::Keep;
use super::{LogNormal, Reproductions, Shape};
use crate::following::Following;
use crate::planning::TrueValue;

/// The models' own parameters, of which a subject has at most one.
const PULLS: &[&str] = &["memory_rate", "sensory_cv"];
/// The most trials of one subject, all of which are held at once.
const MAX_TRIALS: u64 = 1_000_000;
/// Sums are of whole numbers, so they count a ratio of response to target in this many parts.
const PARTS: f64 = 1e6;
/// A lapse may be anything, but is kept within so many times its target, so that it stays a number.
const WILDEST: f64 = 1e4;

parameters! {
    /// The parameters of a subject who follows a model of reproduction.
    ResponderParams {
        /// How responses follow from targets.
        model: Shape = Shape::Accumulator, for design;
        /// The durations to reproduce, `trials` times each in random order, in any unit. One that is listed twice comes twice as often.
        targets: Vec<f64> = vec![0.5, 1.0, 2.0], 1e-12 => 1e12, for design;
        /// The factor on every response.
        gain: f64 = 1.0, 0.02 => 50;
        /// The noise of producing a response.
        cv: f64 = 0.2, 0.01 => 2;
        /// For the accumulator, the share of the way that memory moves to each target. With none, it is 0.5.
        memory_rate: Option<f64> = None, 0.01 => 1;
        /// For the observer, the noise of reading a target. With none, it is 0.25.
        sensory_cv: Option<f64> = None, 0.001 => 5;
        /// The share of responses that have nothing to do with their target.
        lapse: f64 = 0.0, 0 => 0.3;
    }
}

static TASK: Task = Task {
    name: "time-reproduction",
    title: "Time reproduction (an extension)",
    parameters: ResponderParams::DECLARED,
    condition: None,
    point: Some(Axis { column: "target", label: "Target (the data's unit)" }),
    measure: Axis { column: "ratio", label: "Mean response / target" },
    hits: "",
    learnt: None,
    landmark: None,
    tables: &[Table {
        name: "trials",
        about: "each trial in order",
        columns: &["trial", "target", "response", SIMULATED_BY],
        numbered: None,
    }],
    lanes: 1,
    build: |settings| Ok(Arc::new(Responder::new(settings)?)),
    simulate: |batches, context| {
        batches.iter().map(|batch| batch.model::<Responder>().tally(batch, context)).collect()
    },
};

#[derive(Debug)]
struct Responder {
    params: ResponderParams,
    model: LogNormal,
    /// Its coordinates in that model.
    at: [f64; 4],
}

struct Trial {
    /// The place of its target in the list.
    place: usize,
    /// The response over the target.
    ratio: f64,
}

impl Responder {
    fn new(settings: &Settings) -> Result<Self, ParameterError> {
        let mut params = ResponderParams::from_values(settings);
        params.targets.sort_by(f64::total_cmp);
        if u64::from(params.trials) * params.targets.len() as u64 > MAX_TRIALS {
            let cause =
                format!("a subject who follows a model may have {MAX_TRIALS} trials in all");
            return Err(ParameterError::conflict(&["trials"], cause));
        }

        let model = LogNormal::new(params.model);
        let [_, _, pull, _] = model.parameters();
        let mut own = pull.link.unlinked(pull.centre, pull.bounds);
        for name in PULLS {
            let Some(value) = settings.get(name)?.number() else { continue };
            if *name != pull.name || !pull.is_free() {
                let cause = format!("the {} model has no {name}", params.model.name());
                return Err(ParameterError::conflict(std::slice::from_ref(name), cause));
            }
            own = value;
        }
        let coordinate = if pull.link == Link::Log { own.ln() } else { own };
        let at = [params.gain.ln(), params.cv.ln(), coordinate, params.lapse];
        Ok(Self { params, model, at })
    }

    /// Each round has every target once, in random order.
    fn run(&self, batch: &Batch, context: &Context) -> Result<Vec<Trial>, Stopped> {
        let targets = &self.params.targets;
        let mut rng = batch.streams("trials").rng(0);
        let mut order = Vec::new();
        for round in 0..self.params.trials as usize {
            order.extend(0..targets.len());
            order[round * targets.len()..].shuffle(&mut rng);
        }
        context.advance(order.len() as u64)?;

        let like = Reproductions::new(order.iter().map(|&place| (targets[place], 1.0)));
        let like = like.expect("the targets were checked");
        let made = self.model.generator(self.at, &like)(&mut rng);
        let logs = made.log_responses();
        let trial = |(place, log): (usize, Option<f64>)| {
            let ratio = log.map_or(WILDEST, f64::exp) / targets[place];
            Trial { place, ratio: ratio.clamp(WILDEST.recip(), WILDEST) }
        };
        Ok(order.into_iter().zip(logs).map(trial).collect())
    }

    /// As in a fit, the measures are of the responses that are usually kept. The sums stand for all
    /// the trials, with the mean and variance of those.
    fn tally(&self, batch: &Batch, context: &Context) -> Result<Tally, Stopped> {
        let mut kept = vec![Moments::default(); self.params.targets.len()];
        let mut at_limits = kept.clone();
        for Trial { place, ratio } in self.run(batch, context)? {
            let moments = if Keep::USUAL.holds(1.0, ratio) { &mut kept } else { &mut at_limits };
            moments[place].push(PARTS * Keep::USUAL.nearest(ratio));
        }
        let count = u64::from(self.params.trials);
        let sums = |(kept, at_limits): (Moments, Moments)| {
            let moments = if kept.count > 0.0 { kept } else { at_limits };
            let mean = moments.mean.round() as u64;
            let deviations = (moments.variance() * (count - 1) as f64) as u128;
            let squares = u128::from(count) * u128::from(mean).pow(2) + deviations;
            QuantitySums { count, total: count * mean, squares }
        };
        let quantities = kept.into_iter().zip(at_limits).map(sums).collect();
        Ok(Tally { quantities, ..Tally::default() })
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
        self.params.targets.len()
    }

    fn shown(&self, point: u32) -> Datum<'static> {
        self.params.targets[point as usize - 1].into()
    }

    fn unit(&self, _: usize) -> f64 {
        PARTS
    }

    fn divisible(&self) -> bool {
        false
    }

    /// Neighbouring responses may share the noise of memory.
    fn shows_own_error(&self) -> bool {
        false
    }

    fn cost(&self, _: u32) -> Cost {
        Cost { setup: 0, trial: self.params.targets.len() as u64 }
    }

    fn rows(&self, _: &str, _: u32) -> u64 {
        u64::from(self.params.trials) * self.params.targets.len() as u64
    }

    fn trace(
        &self,
        _: &str,
        batch: &Batch,
        context: &Context,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        for (number, Trial { place, ratio }) in (1_u32..).zip(self.run(batch, context)?) {
            let target = self.params.targets[place];
            rows(&row![number, target, (ratio * target) as f32, self.params.model.name()])?;
        }
        Ok(())
    }
}

pub(super) struct Responders;

impl Following for Responders {
    fn task(&self) -> Option<&'static Task> {
        Some(&TASK)
    }

    fn derived_values(&self, settings: &Settings) -> Vec<TrueValue> {
        let Ok(Responder { model, at, .. }) = Responder::new(settings) else { return Vec::new() };
        TrueValue::all(model.estimate_names(), model.estimates(at))
    }
}
