//! Time reproduction, done by the accumulator network. All of it is an extension.
//!
//! The subject counts through a target duration, moves its memory towards that count, and then
//! counts again until it reaches the memory.

mod responses;

use std::ops::Range;
use std::sync::Arc;

use dopatime_agents::{Accumulator, ReferenceMemory};
use dopatime_math::{Branching, Reading};
use rand::Rng;
use rand::seq::SliceRandom;

use self::responses::Reproductions;
use crate::model::measures;
use crate::{
    Axis, Batch, Context, Cost, Model, Outcome, ParameterError, QuantitySums, Rows, Stopped, Table,
    Tally, Task, clock, row,
};

/// The rounds that are simulated together. A round presents each target once, in random order.
const ROUNDS: u32 = 64;

parameters! {
    /// The parameters of time reproduction.
    TimeReproductionParams {
        /// Extension: the durations to reproduce, `trials` times each, in random order.
        targets: Vec<u32> = vec![25, 50, 100], 1 => 100_000, in "steps", for design;
        /// Ni, the units that enter the accumulator each step. More make a more precise clock.
        inputs: u32 = 10, 1 => 10_000;
        /// Nc, the links out of each node of the accumulator. With 1 the clock has no noise.
        connections: u32 = 5, 1 => 1000;
        /// Extension: the share of the way that memory moves to each target's count. Below 1, responses are pulled towards recent targets.
        memory_rate: f64 = 1.0, 0.01 => 1;
    }
}

pub(crate) static TASK: Task = Task {
    name: "time-reproduction",
    title: "Time reproduction (an extension)",
    parameters: TimeReproductionParams::DECLARED,
    condition: None,
    point: Some(Axis { column: "target", label: "Target (steps)" }),
    measure: Axis { column: "ratio", label: "Mean response / target" },
    hits: "summed_response",
    learnt: None,
    landmark: None,
    tables: &[Table {
        name: "trials",
        about: "each trial in order, with the clock's reading, the memory after it and the response, in steps",
        columns: &["trial", "target", "reading", "memory", "response"],
        numbered: None,
    }],
    lanes: 1,
    build: |values| {
        Ok(Arc::new(TimeReproduction::build(TimeReproductionParams::from_values(values))?))
    },
    simulate: |batches, context| {
        let tally = |batch: &Batch| batch.model::<TimeReproduction>().tally(batch, context);
        batches.iter().map(tally).collect()
    },
};

/// The accumulator network on time reproduction.
///
/// ```
/// use dopatime_tasks::math::Key;
/// use dopatime_tasks::{TimeReproduction, TimeReproductionParams};
///
/// let params = TimeReproductionParams { memory_rate: 0.5, ..Default::default() };
/// let ratios = TimeReproduction::new(params)?.ratios(&mut Key::new(1).rng(0));
/// // The shortest target is reproduced too long, and the longest too short.
/// assert!(ratios[0] > 1.0 && ratios[2] < 1.0);
/// # Ok::<(), dopatime_tasks::ParameterError>(())
/// ```
#[derive(Clone, Debug)]
pub struct TimeReproduction {
    params: TimeReproductionParams,
    network: Branching,
}

/// One target's trials in a stretch of rounds, by round.
struct TargetTrials {
    /// Sa at the end of the target.
    counts: [u32; ROUNDS as usize],
    /// Sm, once it has moved towards that count.
    memories: [f64; ROUNDS as usize],
    /// The steps until the restarted clock reaches Sm.
    responses: [u32; ROUNDS as usize],
}

/// Consecutive rounds, simulated.
struct Stretch<'a> {
    rounds: Range<u32>,
    /// The index of each trial's target, in the order of testing.
    order: &'a [usize],
    by_target: &'a [TargetTrials],
}

impl TimeReproduction {
    /// Checks the parameters.
    pub fn new(params: TimeReproductionParams) -> Result<Self, ParameterError> {
        params.check_ranges()?;
        Self::build(params)
    }

    fn build(params: TimeReproductionParams) -> Result<Self, ParameterError> {
        let longest = params.targets.iter().copied().max().unwrap_or(0);
        let names = &["inputs", "targets"];
        let network = clock::network(params.connections, params.inputs, longest, names)?;
        Ok(Self { params, network })
    }

    /// Its parameters.
    pub fn params(&self) -> &TimeReproductionParams {
        &self.params
    }

    /// Tests one subject, and gives its mean response over the target, for each of `targets`.
    pub fn ratios(&self, rng: &mut (impl Rng + ?Sized)) -> Vec<f64> {
        measures(&TASK, self, rng).concat()
    }

    /// Runs a subject's trials, and shows them to `watch`.
    ///
    /// No response changes memory, so each stage is done for many trials at once.
    fn run(
        &self,
        batch: &Batch,
        context: &Context,
        mut watch: impl FnMut(Stretch) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let targets = &self.params.targets;
        let reading = |&target: &u32| self.network.reading(target).expect("the steps were checked");
        let readings: Vec<Arc<Reading>> = targets.iter().map(reading).collect();
        let clock = Accumulator::new(self.network);
        let order_key = batch.streams("order");
        let target_key = batch.streams("targets");
        let response_key = batch.streams("responses");

        let mut by_target: Vec<_> = targets.iter().map(|_| TargetTrials::BLANK).collect();
        let mut memory: Option<ReferenceMemory> = None;
        let mut order = Vec::new();
        for rounds in batch.stretches(ROUNDS) {
            let length = rounds.len();

            // The clock counts through each target.
            for ((&target, reading), trials) in targets.iter().zip(&readings).zip(&mut by_target) {
                let key = target_key.with(target.into());
                reading.fill(key, rounds.start, &mut trials.counts[..length], context.level);
                context.advance(length as u64 * u64::from(reading.cost()))?;
            }

            // Memory moves towards each count, in the order of testing.
            order.clear();
            for (offset, round) in rounds.clone().enumerate() {
                order.extend(0..targets.len());
                let this_round = &mut order[offset * targets.len()..];
                this_round.shuffle(&mut order_key.rng(round));
                for &index in &*this_round {
                    let count = f64::from(by_target[index].counts[offset]);
                    let memory = memory.get_or_insert_with(|| self.first_memory(count));
                    memory.learn(count);
                    by_target[index].memories[offset] = memory.value();
                }
            }

            // The clock restarts, and runs until it reaches memory.
            for (&target, trials) in targets.iter().zip(&mut by_target) {
                context.level.run(Reproductions {
                    clock: &clock,
                    key: response_key.with(target.into()),
                    first_round: rounds.start,
                    memories: &trials.memories[..length],
                    responses: &mut trials.responses[..length],
                });
                context.advance(length as u64 * u64::from(target))?;
            }
            watch(Stretch { rounds, order: &order, by_target: &by_target })?;
        }
        Ok(())
    }

    fn first_memory(&self, count: f64) -> ReferenceMemory {
        ReferenceMemory::new(count, 1, self.params.memory_rate).expect("the rate was checked")
    }

    fn tally(&self, batch: &Batch, context: &Context) -> Result<Tally, Stopped> {
        let mut quantities = vec![QuantitySums::default(); self.params.targets.len()];
        let mut stretch_totals = quantities.clone();
        self.run(batch, context, |stretch| {
            for (index, trials) in stretch.by_target.iter().enumerate() {
                let before = quantities[index].total;
                for &response in &trials.responses[..stretch.rounds.len()] {
                    quantities[index].push(response.into());
                }
                if stretch.rounds.len() == ROUNDS as usize {
                    stretch_totals[index].push(quantities[index].total - before);
                }
            }
            Ok(())
        })?;

        // Neighbouring responses share memory's noise. Whole stretches barely do, so the spread of
        // their totals holds it: this is the method of batch means.
        let mut excess_variance = Vec::new();
        if batch.alone && self.params.memory_rate < 1.0 {
            for (index, (sums, totals)) in quantities.iter().zip(&stretch_totals).enumerate() {
                let (Some(by_trial), Some(by_stretch)) = (sums.variance(), totals.variance())
                else {
                    break;
                };
                let excess = by_stretch / f64::from(ROUNDS) - by_trial;
                excess_variance.push(excess / f64::from(self.trials()) / self.unit(index).powi(2));
            }
        }
        Ok(Tally { quantities, excess_variance, ..Tally::default() })
    }
}

impl TargetTrials {
    const BLANK: Self = Self {
        counts: [0; ROUNDS as usize],
        memories: [0.0; ROUNDS as usize],
        responses: [0; ROUNDS as usize],
    };
}

impl Model for TimeReproduction {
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

    fn point(&self, index: usize) -> u32 {
        self.params.targets[index]
    }

    fn unit(&self, index: usize) -> f64 {
        self.params.targets[index].into()
    }

    fn divisible(&self) -> bool {
        false
    }

    fn shows_own_error(&self) -> bool {
        if self.params.memory_rate == 1.0 {
            return self.trials() >= 20;
        }
        // Batch means need many stretches, each far longer than memory lasts.
        let trials_in_stretch = f64::from(ROUNDS) * self.params.targets.len() as f64;
        self.trials() >= 15 * ROUNDS && trials_in_stretch * self.params.memory_rate >= 10.0
    }

    fn cost(&self, _: u32) -> Cost {
        let cost = |&target: &u32| u64::from(self.network.reading_cost(target) + target);
        Cost { setup: 0, trial: self.params.targets.iter().map(cost).sum() }
    }

    fn rows(&self, _: &str, _: u32) -> u64 {
        u64::from(self.trials()) * self.params.targets.len() as u64
    }

    fn trace(
        &self,
        _: &str,
        batch: &Batch,
        context: &Context,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        let targets = &self.params.targets;
        let inputs = f64::from(self.params.inputs);
        let mut number = 0_i64;
        self.run(batch, context, |stretch| {
            for (place, &index) in stretch.order.iter().enumerate() {
                let trials = &stretch.by_target[index];
                let round = place / targets.len();
                let reading = f64::from(trials.counts[round]) / inputs;
                let memory = trials.memories[round] / inputs;
                number += 1;
                rows(&row![number, targets[index], reading, memory, trials.responses[round]])?;
            }
            Ok(())
        })
    }
}
