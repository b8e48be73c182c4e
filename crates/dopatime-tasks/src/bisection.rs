//! Temporal bisection, done by the accumulator network.
//!
//! The subject learns one criterion that tells a short duration from a long one, and then calls
//! each of a range of durations short or long.

use std::sync::Arc;

use dopatime_agents::{Comparison, DifferenceNetwork, ReferenceMemory};
use dopatime_math::lanes::VectorLevel;
use dopatime_math::{Branching, Key, Reading};
use rand::{Rng, RngExt};

use crate::clock::{self, RoughLaw, STRETCH};
use crate::model::measures;
use crate::{
    Axis, Batch, Context, Cost, Model, NoExactForm, ParameterError, Prediction, Rows, Stopped,
    Table, Tally, Task, row,
};

parameters! {
    /// The parameters of temporal bisection.
    BisectionParams {
        /// S, the short duration of training.
        short: u32 = 20, 1 => 1_000_000, in "steps";
        /// L, the long duration of training.
        long: u32 = 80, 1 => 1_000_000, in "steps";
        /// The durations to classify, `trials` times each.
        durations: Vec<u32> = vec![20, 30, 40, 50, 60, 70, 80], 1 => 1_000_000, in "steps", for design;
        /// Ni, the units that enter the accumulator each step. More make a more precise clock.
        inputs: u32 = 5, 1 => 10_000;
        /// Nc, the links out of each node of the accumulator. With 1 the clock has no noise.
        connections: u32 = 5, 1 => 1000;
        /// The number of weights that sum to the criterion.
        expectancy_nodes: u32 = 10, 1 => 10_000;
        /// The share of the error that each weight takes up. Times `expectancy_nodes`, at most 1.
        learning_rate: f64 = 0.03, 0 => 1;
        /// Training trials, which alternate from short. The criterion starts midway from S to L.
        training_trials: u32 = 1000, 0 => 10_000_000;
        /// A criterion to use in place of training.
        criterion: Option<f64> = None, 0 => 1_000_000, in "steps";
    }
}

pub(crate) static TASK: Task = Task {
    name: "bisection",
    title: "Temporal bisection",
    parameters: BisectionParams::DECLARED,
    condition: None,
    point: Some(Axis { column: "duration", label: "Duration (steps)" }),
    measure: Axis { column: "p_long", label: "P(long)" },
    hits: "n_long",
    learnt: Some("criterion"),
    landmark: Some(crate::Landmark {
        axis: Axis { column: "bisection_point", label: "Bisection point (steps)" },
        read: |curve| crate::curve::rises_through(curve, 0.5),
    }),
    tables: &[
        Table {
            name: "trials",
            about: "each scored trial, with the clock's reading in steps, and 1 for the response long",
            columns: &["duration", "trial", "reading", "response"],
            numbered: None,
        },
        Table {
            name: "training",
            about: "each training trial, with the criterion after it",
            columns: &["trial", "duration", "reading", "response", "criterion"],
            numbered: None,
        },
    ],
    lanes: 1,
    build: |values| Ok(Arc::new(Bisection::build(BisectionParams::from_values(values))?)),
    simulate: |batches, context| {
        let mut samplers = Samplers::default();
        let tally = |batch: &Batch| batch.model::<Bisection>().tally(batch, &mut samplers, context);
        batches.iter().map(tally).collect()
    },
};

/// The accumulator network on temporal bisection.
///
/// ```
/// use dopatime_tasks::math::Key;
/// use dopatime_tasks::{Bisection, BisectionParams};
///
/// let rat = Bisection::new(BisectionParams { criterion: Some(38.0), ..Default::default() })?;
/// let (simulated, exact) = (rat.p_long(&mut Key::new(1).rng(0)), rat.exact_p_long()?);
/// assert!((simulated[2] - exact[2]).abs() < 0.03);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bisection {
    params: BisectionParams,
    network: Branching,
    untrained: ReferenceMemory,
    training_trials: u32,
}

/// One presentation of a duration, and its answer.
struct Trial {
    number: u32,
    duration: u32,
    count: u32,
    long: bool,
}

/// The samplers last used, which spares threads from queueing for the shared ones.
#[derive(Default)]
struct Samplers(Vec<Option<(Branching, u32, Arc<Reading>)>>);

impl Samplers {
    fn get(&mut self, slot: usize, network: Branching, steps: u32) -> &Reading {
        self.0.resize(self.0.len().max(slot + 1), None);
        self.0[slot].take_if(|held| (held.0, held.1) != (network, steps));
        let sampler = || (network, steps, network.reading(steps).expect("the steps were checked"));
        &self.0[slot].get_or_insert_with(sampler).2
    }
}

/// Whether the answer is long. A tie is settled by the trial's own coin.
#[inline]
fn says_long(count: u32, criterion: f64, key: Key, trial: u32) -> bool {
    #[cold]
    fn coin(key: Key, trial: u32) -> bool {
        key.named("tie").rng(trial).random()
    }
    let verdict = DifferenceNetwork::compare(count.into(), criterion).verdict();
    if verdict == Comparison::Tie { coin(key, trial) } else { verdict == Comparison::Long }
}

impl Bisection {
    /// Checks the parameters.
    pub fn new(params: BisectionParams) -> Result<Self, ParameterError> {
        params.check_ranges()?;
        Self::build(params)
    }

    fn build(params: BisectionParams) -> Result<Self, ParameterError> {
        let BisectionParams { short, long, connections, inputs, .. } = params;
        if short >= long {
            let cause = format!("short must be less than long, but they are {short} and {long}");
            return Err(ParameterError::conflict(&["short", "long"], cause));
        }
        let longest = params.durations.iter().fold(long, |longest, &steps| longest.max(steps));
        let network =
            clock::network(connections, inputs, longest, &["inputs", "long", "durations"])?;
        let start = params.criterion.unwrap_or(f64::from(short + long) / 2.0);
        let untrained =
            clock::memory(start, network, params.expectancy_nodes, params.learning_rate)?;
        let training_trials = if params.criterion.is_some() { 0 } else { params.training_trials };
        Ok(Self { params, network, untrained, training_trials })
    }

    /// Its parameters.
    pub fn params(&self) -> &BisectionParams {
        &self.params
    }

    /// Trains one subject, and gives its share of long answers at each of `durations`.
    pub fn p_long(&self, rng: &mut (impl Rng + ?Sized)) -> Vec<f64> {
        measures(&TASK, self, rng).concat()
    }

    /// The chance of a long answer at each of `durations`, for the given `criterion`.
    pub fn exact_p_long(&self) -> Result<Vec<f64>, NoExactForm> {
        self.check_exact(0)?;
        let p_long =
            |count: u32| match DifferenceNetwork::compare(count.into(), self.untrained.value())
                .verdict()
            {
                Comparison::Short => 0.0,
                Comparison::Tie => 0.5,
                Comparison::Long => 1.0,
            };
        let chance = |&steps: &u32| Ok(self.network.law(steps)?.expect(p_long).min(1.0));
        self.params.durations.iter().map(chance).collect()
    }

    /// The criterion, in steps, at which errors on short and long trials pull equally hard:
    /// E\[(S − m)⁺\] = E\[(m − L)⁺\]. Training heads there, though with few errors it may stall.
    pub fn equilibrium(&self) -> Result<f64, NoExactForm> {
        let (short, long) =
            (self.network.law(self.params.short)?, self.network.law(self.params.long)?);
        let up = |m: f64| short.expect(|count| (f64::from(count) - m).max(0.0));
        let down = |m: f64| long.expect(|count| (m - f64::from(count)).max(0.0));
        let (mut low, mut high) = (short.mean(), long.mean());
        for _ in 0..40 {
            let middle = low.midpoint(high);
            if up(middle) > down(middle) { low = middle } else { high = middle }
        }
        if up(low) < 1e-8 {
            return Err(NoExactForm(
                "errors are too rare for the exact law to place the equilibrium".into(),
            ));
        }
        Ok(self.steps(low))
    }

    fn steps(&self, count: f64) -> f64 {
        count / f64::from(self.params.inputs)
    }

    /// Trains the criterion, and returns it. `watch` sees each trial, and the criterion after it.
    #[inline]
    fn train(
        &self,
        key: Key,
        samplers: &mut Samplers,
        context: &Context,
        mut watch: impl FnMut(Trial, f64) -> Result<(), Stopped>,
    ) -> Result<f64, Stopped> {
        let (mut memory, durations) = (self.untrained, [self.params.short, self.params.long]);
        let keys = ["short training", "long training"].map(|purpose| key.named(purpose));
        let mut counts = [[0; STRETCH as usize]; 2];
        for first in (0..self.training_trials).step_by(2 * STRETCH as usize) {
            let trials = (self.training_trials - first).min(2 * STRETCH);
            for side in 0..2 {
                let counts = &mut counts[side][..trials.div_ceil(2) as usize];
                let sampler = samplers.get(side, self.network, durations[side]);
                sampler.fill(keys[side], first / 2, counts, context.level);
                context.advance(counts.len() as u64 * u64::from(sampler.cost()))?;
            }
            for index in 0..trials as usize {
                let (side, number) = (index % 2, first + index as u32);
                let count = counts[side][index / 2];
                let long = says_long(count, memory.value(), keys[side], number);
                if long != (side == 1) {
                    std::hint::cold_path();
                    memory.learn(count.into());
                }
                watch(Trial { number, duration: durations[side], count, long }, memory.value())?;
            }
        }
        Ok(memory.value())
    }

    /// Presents each duration, and counts the long answers. `watch` sees each trial.
    #[inline]
    fn test(
        &self,
        batch: &Batch,
        criterion: f64,
        samplers: &mut Samplers,
        context: &Context,
        mut watch: impl FnMut(Trial) -> Result<(), Stopped>,
    ) -> Result<Vec<u32>, Stopped> {
        let (mut counts, streams) = ([0; STRETCH as usize], batch.streams("trials"));
        let mut present = |(place, &duration): (usize, &u32)| {
            let sampler = samplers.get(2 + place.min(64), self.network, duration);
            let (key, mut longs) = (streams.with(duration.into()), 0);
            for trials in batch.stretches(STRETCH) {
                let counts = &mut counts[..trials.len()];
                sampler.fill(key, trials.start, counts, context.level);
                context.advance(counts.len() as u64 * u64::from(sampler.cost()))?;
                longs += count_longs(counts, criterion, key, trials.start, context.level);
                for (number, &count) in trials.zip(&*counts) {
                    let long = says_long(count, criterion, key, number);
                    watch(Trial { number, duration, count, long })?;
                }
            }
            Ok(longs)
        };
        self.params.durations.iter().enumerate().map(&mut present).collect()
    }

    fn tally(
        &self,
        batch: &Batch,
        samplers: &mut Samplers,
        context: &Context,
    ) -> Result<Tally, Stopped> {
        let criterion = self.train(batch.key, samplers, context, |_, _| Ok(()))?;
        let hits = self.test(batch, criterion, samplers, context, |_| Ok(()))?;
        let mut tally =
            Tally { hits: hits.into(), learnt: Some(self.steps(criterion)), ..Tally::default() };
        if batch.alone && self.training_trials > 0 {
            let law = |&steps: &u32| RoughLaw::new(self.network.moments_at(steps));
            let laws: Vec<_> = self.params.durations.iter().map(law).collect();
            let unreported = context.unreported();
            tally.excess_variance = clock::training_variance(batch.key, self.trials(), |key| {
                let root = self.train(key, samplers, &unreported, |_, _| Ok(()))?.cbrt();
                Ok(laws.iter().map(|law| law.below_cube(root)).collect())
            })?;
        }
        Ok(tally)
    }
}

/// The long answers to the `counts` of the trials from the `first` on.
fn count_longs(counts: &[u32], criterion: f64, key: Key, first: u32, level: VectorLevel) -> u32 {
    // Only a whole criterion can tie with a count, and call for a guess.
    if criterion.fract() == 0.0 {
        let answer = |(number, &count)| u32::from(says_long(count, criterion, key, number));
        return (first..).zip(counts).map(answer).sum();
    }
    let verdict = |count: u32| DifferenceNetwork::compare(count.into(), criterion).verdict();
    level.run_loops(
        #[inline(always)]
        || counts.iter().map(|&count| u32::from(verdict(count) == Comparison::Long)).sum(),
    )
}

impl Model for Bisection {
    fn subjects(&self) -> u32 {
        self.params.subjects
    }

    fn trials(&self) -> u32 {
        self.params.trials
    }

    fn points(&self, _: u32) -> usize {
        self.params.durations.len()
    }

    fn point(&self, index: usize) -> u32 {
        self.params.durations[index]
    }

    fn divisible(&self) -> bool {
        true
    }

    fn cost(&self, _: u32) -> Cost {
        let cost = |&steps: &u32| u64::from(self.network.reading_cost(steps));
        let pair = cost(&self.params.short) + cost(&self.params.long);
        let trial = self.params.durations.iter().map(cost).sum();
        Cost { setup: pair * u64::from(self.training_trials.div_ceil(2)), trial }
    }

    fn rows(&self, table: &str, _: u32) -> u64 {
        let scored = u64::from(self.trials()) * self.points(0) as u64;
        if table == "training" { self.training_trials.into() } else { scored }
    }

    fn trace(
        &self,
        table: &str,
        batch: &Batch,
        context: &Context,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        let (samplers, training) = (&mut Samplers::default(), table == "training");
        let reading = |trial: &Trial| self.steps(trial.count.into());
        let criterion =
            self.train(batch.key, samplers, context, |t, criterion| match training {
                true => rows(&row![
                    t.number + 1,
                    t.duration,
                    reading(&t),
                    u32::from(t.long),
                    self.steps(criterion)
                ]),
                false => Ok(()),
            })?;
        if !training {
            let write =
                |t: Trial| rows(&row![t.duration, t.number + 1, reading(&t), u32::from(t.long)]);
            self.test(batch, criterion, samplers, context, write)?;
        }
        Ok(())
    }

    fn check_exact(&self, _: u32) -> Result<(), NoExactForm> {
        if self.params.criterion.is_none() {
            let cause =
                "bisection has an exact form only for a given criterion, such as criterion=38";
            return Err(NoExactForm(cause.into()));
        }
        Ok(self.params.durations.iter().try_for_each(|&steps| self.network.check_law(steps))?)
    }

    fn predict(&self, _: u32) -> Result<Prediction, NoExactForm> {
        Ok(Prediction { chances: self.exact_p_long()?, learnt: self.params.criterion })
    }
}
