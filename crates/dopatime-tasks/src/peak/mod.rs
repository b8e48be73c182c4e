//! The peak procedure, done by the accumulator network.
//!
//! The subject learns when reward comes. On long unrewarded trials it then responds whenever its
//! clock is near that memory.

mod session;
mod tables;

use std::sync::Arc;

use dopatime_agents::{DifferenceNetwork, ReferenceMemory};
use dopatime_math::{Branching, Gap, normal_cdf};
use rand::Rng;

use self::session::{Subject, Trained};
use crate::model::measures;
use crate::{
    Axis, Batch, Context, Cost, Model, NoExactForm, ParameterError, Prediction, Rows, Stopped,
    Task, clock,
};

parameters! {
    /// The parameters of the peak procedure.
    PeakParams {
        /// When reward comes in training. Each interval is trained and tested apart.
        interval: Vec<u32> = vec![20, 100, 300], 1 => 1_000_000, in "steps", for design;
        /// The length of a peak trial, which is rounded to whole steps.
        trial_length: f64 = 3.0, 0.01 => 1000, in "intervals", for design;
        /// Ni, the units that enter the accumulator each step. More make a more precise clock.
        inputs: u32 = 10, 1 => 10_000;
        /// Nc, the links out of each node of the accumulator. With 1 the clock has no noise.
        connections: u32 = 5, 1 => 1000;
        /// The number of weights that sum to the memory.
        expectancy_nodes: u32 = 10, 1 => 10_000;
        /// The share of the error that each weight takes up. Times `expectancy_nodes`, at most 1.
        learning_rate: f64 = 0.01, 0 => 1;
        /// Rewarded trials before the peak trials.
        training_trials: u32 = 50, 0 => 10_000_000;
        /// A memory to use in place of training. With none given, exact curves use the interval.
        memory: Option<f64> = None, 0 => 1_000_000, in "steps";
        /// G: the subject responds while its clock is within this share of memory.
        generalisation: f64 = 0.3, 0 => 1;
        /// The standard deviation of the normal factor, of mean 1, on each trial's threshold.
        threshold_sd: f64 = 0.03, 0 => 10;
        /// Extension: the last step before a gap, in which there is no input and no response.
        gap_start: u32 = 0, 0 => 1_000_000, in "steps";
        /// Extension: the length of the gap. It does not lengthen the trial.
        gap_steps: u32 = 0, 0 => 1_000_000, in "steps";
        /// Extension: the share of the count that a step of the gap keeps. 0 resets the clock.
        gap_retention: f64 = 1.0, 0 => 1;
        /// Extension: the memory that training starts from, as after an earlier interval.
        initial_memory: f64 = 0.0, 0 => 1_000_000, in "steps";
        /// Extension: above 0, training also learns the clock's mean error, at this rate.
        generalisation_rate: f64 = 0.0, 0 => 1;
        /// Extension: this many learnt mean errors take the place of G times memory.
        generalisation_scale: f64 = 2.0, 0 => 100;
    }
}

pub(crate) static TASK: Task = Task {
    name: "peak",
    title: "Peak procedure",
    parameters: PeakParams::DECLARED,
    condition: Some(Axis { column: "interval", label: "Interval (steps)" }),
    point: Some(Axis { column: "step", label: "Time in trial (steps)" }),
    measure: Axis { column: "p_respond", label: "P(response)" },
    hits: "n_respond",
    learnt: Some("memory"),
    landmark: Some(crate::Landmark {
        axis: Axis { column: "peak_time", label: "Peak time (steps)" },
        read: crate::curve::peak_time,
    }),
    tables: tables::TABLES,
    lanes: 1,
    build: |values| Ok(Arc::new(Peak::build(PeakParams::from_values(values))?)),
    simulate: |batches, context| {
        let mut last = None;
        batches
            .iter()
            .map(|batch| Subject::reusing(&mut last, batch).tally(batch, context))
            .collect()
    },
};

/// The accumulator network on the peak procedure.
///
/// ```
/// use dopatime_tasks::math::Key;
/// use dopatime_tasks::{Peak, PeakParams};
///
/// let rat = Peak::new(PeakParams { interval: vec![20], memory: Some(20.0), ..Default::default() })?;
/// let (simulated, exact) = (rat.p_respond(&mut Key::new(1).rng(0)), rat.exact_p_respond()?);
/// assert!((simulated[0][19] - exact[0][19]).abs() < 0.02);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Peak {
    params: PeakParams,
    network: Branching,
    gap: Gap,
    untrained: ReferenceMemory,
    training_trials: u32,
}

impl PeakParams {
    fn trial_steps(&self, interval: u32) -> u32 {
        ((f64::from(interval) * self.trial_length).round() as u32).max(1)
    }

    fn reference_memory(
        &self,
        steps: f64,
        network: Branching,
    ) -> Result<ReferenceMemory, ParameterError> {
        clock::memory(steps, network, self.expectancy_nodes, self.learning_rate)
    }
}

impl Peak {
    /// Checks the parameters.
    pub fn new(params: PeakParams) -> Result<Self, ParameterError> {
        params.check_ranges()?;
        Self::build(params)
    }

    fn build(params: PeakParams) -> Result<Self, ParameterError> {
        if params.memory.is_some() && params.generalisation_rate > 0.0 {
            let cause = "generalisation_rate must be 0 when memory is given, as there is no training to learn from";
            return Err(ParameterError::conflict(&["generalisation_rate", "memory"], cause));
        }
        let longest =
            params.interval.iter().map(|&i| params.trial_steps(i).max(i)).max().unwrap_or(0);
        let names = &["interval", "trial_length", "inputs"];
        let network = clock::network(params.connections, params.inputs, longest, names)?;
        let untrained =
            params.reference_memory(params.memory.unwrap_or(params.initial_memory), network)?;
        let gap = Gap {
            start: params.gap_start,
            steps: params.gap_steps,
            retention: params.gap_retention,
        };
        let training_trials = if params.memory.is_some() { 0 } else { params.training_trials };
        Ok(Self { params, network, gap, untrained, training_trials })
    }

    /// Its parameters.
    pub fn params(&self) -> &PeakParams {
        &self.params
    }

    /// Trains one subject on each interval, and gives its share of responses in each step from 1.
    pub fn p_respond(&self, rng: &mut (impl Rng + ?Sized)) -> Vec<Vec<f64>> {
        measures(&TASK, self, rng)
    }

    /// For each interval, the chance of a response in each step from 1, for the given `memory` or
    /// else a memory equal to the interval.
    pub fn exact_p_respond(&self) -> Result<Vec<Vec<f64>>, NoExactForm> {
        self.params.interval.iter().map(|&interval| Ok(self.predict(interval)?.chances)).collect()
    }

    fn steps(&self, count: f64) -> f64 {
        count / f64::from(self.params.inputs)
    }

    /// The mean of the threshold q, which is Sm(1 − G) unless generalisation is learnt.
    fn mean_threshold(&self, Trained { memory, spread }: Trained) -> f64 {
        match self.params.generalisation_rate > 0.0 {
            true => memory - self.params.generalisation_scale * spread,
            false => memory * (1.0 - self.params.generalisation),
        }
    }
}

impl Model for Peak {
    fn subjects(&self) -> u32 {
        self.params.subjects
    }

    fn trials(&self) -> u32 {
        self.params.trials
    }

    fn conditions(&self) -> &[u32] {
        &self.params.interval
    }

    fn points(&self, interval: u32) -> usize {
        self.params.trial_steps(interval) as usize
    }

    fn divisible(&self) -> bool {
        true
    }

    fn cost(&self, interval: u32) -> Cost {
        let setup =
            u64::from(self.training_trials) * u64::from(self.network.reading_cost(interval));
        Cost { setup, trial: self.points(interval) as u64 }
    }

    fn rows(&self, table: &str, interval: u32) -> u64 {
        let responses = 1 + (2.2 * self.params.generalisation * f64::from(interval)) as u64;
        match table {
            "training" => self.training_trials.into(),
            "responses" => u64::from(self.trials()) * responses.min(self.points(interval) as u64),
            _ => self.trials().into(),
        }
    }

    fn trace(
        &self,
        table: &str,
        batch: &Batch,
        context: &Context,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        tables::trace(table, batch, context, rows)
    }

    fn check_exact(&self, interval: u32) -> Result<(), NoExactForm> {
        if self.params.generalisation_rate > 0.0 {
            return Err(NoExactForm(
                "peak has no exact form with generalisation_rate above 0".into(),
            ));
        }
        Ok(self.network.check_expectations(self.params.trial_steps(interval), self.gap)?)
    }

    fn predict(&self, interval: u32) -> Result<Prediction, NoExactForm> {
        self.check_exact(interval)?;
        let learnt = self.params.memory.unwrap_or(interval.into());
        let memory = self
            .params
            .reference_memory(learnt, self.network)
            .expect("the rate was checked")
            .value();
        let threshold = self.mean_threshold(Trained { memory, spread: 0.0 });
        let noise = threshold * self.params.threshold_sd;
        let p_respond = |count: u32| match noise > 0.0 {
            true => normal_cdf(
                (DifferenceNetwork::compare(count.into(), memory).excitation() - threshold) / noise,
            ),
            // As in simulation, so that a count right on the threshold falls the same way.
            false => DifferenceNetwork::compare(count as f32, memory as f32)
                .responds(threshold as f32)
                .into(),
        };
        let mut chances =
            self.network.expectations(self.params.trial_steps(interval), self.gap, p_respond)?;
        for (step, p) in (1..).zip(&mut chances) {
            *p = if self.gap.holds(step) || *p < 1e-13 { 0.0 } else { p.min(1.0) };
        }
        Ok(Prediction { chances, learnt: Some(learnt) })
    }
}
