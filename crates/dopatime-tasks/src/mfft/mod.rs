//! The Matching Familiar Figures Task, as modelled by Williams and Taylor (2004).
//!
//! A child has a few seconds to find which of several pictures matches an index picture. The
//! defaults are the control group of the paper's Model B. Model A has `memory_blur` 0.

mod batches;
mod blocks;
mod chain;
mod chance;
mod child;
mod tables;
mod trial;

use std::sync::Arc;

use dopatime_math::Beta;
use rand::Rng;

use crate::model::measures;
use crate::{
    Axis, Batch, Context, Cost, Model, NoExactForm, ParameterError, Prediction, Rows, Stopped, Task,
};

choice! {
    /// When dopamine appetite gives rise to a drive.
    Appetite {
        /// With too little dopamine, and with too much.
        TwoTailed = "two-tailed",
        /// Only with too little.
        OneTailed = "one-tailed",
    }
}

choice! {
    /// What the drive acts on.
    AppetiteTarget {
        /// It is added to the value of playing.
        ActionBias = "action-bias",
        /// Brittleness is divided by 1 + drive.
        Brittleness = "brittleness",
    }
}

parameters! {
    /// The parameters of the MFFT.
    MfftParams {
        /// T, the length of a trial. Each length is a batch of its own.
        trial_seconds: Vec<u32> = vec![5, 10, 15], 1 => 100_000, in "s", for design;
        /// n, the number of pictures to choose from.
        pictures: u32 = 6, 2 => 100, usually 2 => 18;
        /// The first shape of the beta distribution that each trial's difficulty d is drawn from.
        difficulty_alpha: f64 = 0.5, 0.001 => 1000, usually 0.05 => 5;
        /// The second shape of that distribution.
        difficulty_beta: f64 = 1.0, 0.001 => 1000, usually 0.05 => 5;
        /// An inspection is informative when a uniform number times d is below this.
        detection: f64 = 0.25, 0 => 1;
        /// The match is recognised at a glance only when d is at most this.
        glance_difficulty: f64 = 1.0, 0 => 1;
        /// R, the perceived size of the reward.
        reward: f64 = 1.0, 0 => 1000, usually 0 => 4;
        /// γ, the share of a reward's value that is left after a second's wait.
        discount: f64 = 1.0, 0 => 1;
        /// β in choosing what to do: 0 is random, and high values always take the best action.
        brittleness: f64 = 6.0, 0 => 10_000, usually 0 => 24;
        /// β in choosing between giving the best guess and answering at random.
        report_brittleness: f64 = 6.0, 0 => 10_000, usually 0 => 24;
        /// η, how far an informative inspection moves beliefs.
        learning_rate: f64 = 1.0, 0 => 1;
        /// φ, the value of playing. A negative value is a preference for staying on task.
        action_bias: f64 = 0.0, -1000 => 1000, usually -2 => 3;
        /// The value of unsystematic work, as a share of systematic work's.
        unsystematic_value: f64 = 0.5, 0 => 1;
        /// θ, the gearing from a dopamine gap to drive. 0 switches appetite off.
        appetite_gain: f64 = 0.0, 0 => 1000, usually 0 => 12;
        /// Whether too much dopamine gives a drive as well as too little.
        appetite: Appetite = Appetite::TwoTailed;
        /// Whether the drive adds to the action bias or lowers brittleness.
        appetite_target: AppetiteTarget = AppetiteTarget::ActionBias;
        /// The dopamine level that appetite aims for. A correct answer adds 1 to the level.
        dopamine_setpoint: f64 = 0.7, 0 => 100, usually 0 => 3;
        /// How far dopamine may be from the setpoint with no drive.
        dopamine_tolerance: f64 = 0.3, 0 => 100, usually 0 => 2;
        /// The share of dopamine that is left after a second.
        dopamine_retention: f64 = 0.9, 0 => 1;
        /// Extension: the dopamine level at which a batch starts.
        initial_dopamine: f64 = 0.0, 0 => 100, usually 0 => 4;
        /// Extension: unscored trials before each batch.
        warmup_trials: u32 = 0, 0 => 1_000_000, for design;
        /// Extension: a stimulant, added to the dopamine level that appetite senses.
        tonic_dopamine: f64 = 0.0, 0 => 100, usually 0 => 2;
        /// Δ, added to every belief before normalising, in each second without work.
        memory_blur: f64 = 0.008, 0 => 100, usually 0 => 0.24;
        /// Whether beliefs blur in working seconds too.
        blur_on_task: bool = false;
        /// The search stops once a belief exceeds this.
        certainty: f64 = 0.99, 0 => 1;
        /// Time lost at the start of each trial. Only whole seconds count.
        start_delay: f64 = 0.0, 0 => 100_000, usually 0 => 8, in "s";
    }
}

pub(crate) static TASK: Task = Task {
    name: "mfft",
    title: "Matching Familiar Figures Task",
    parameters: MfftParams::DECLARED,
    condition: Some(Axis { column: "trial_seconds", label: "Trial length (s)" }),
    point: None,
    measure: Axis { column: "accuracy", label: "Accuracy (proportion correct)" },
    hits: "correct",
    learnt: None,
    landmark: None,
    tables: tables::TABLES,
    lanes: dopatime_math::lanes::MAX_WIDTH,
    build: |values| Ok(Arc::new(Mfft::build(MfftParams::from_values(values))?)),
    simulate: batches::simulate,
};

/// A model child on the MFFT.
#[derive(Clone, Debug)]
pub struct Mfft {
    params: MfftParams,
    difficulty: Beta,
    /// The trials in a block, for standard errors.
    block: u32,
}

impl Mfft {
    /// Checks the parameters.
    pub fn new(params: MfftParams) -> Result<Self, ParameterError> {
        params.check_ranges()?;
        Self::build(params)
    }

    fn build(params: MfftParams) -> Result<Self, ParameterError> {
        let difficulty =
            Beta::new(params.difficulty_alpha, params.difficulty_beta).map_err(|error| {
                ParameterError::conflict(&["difficulty_alpha", "difficulty_beta"], error)
            })?;
        Ok(Self { block: blocks::Blocks::length(params.trials), params, difficulty })
    }

    /// Its parameters.
    pub fn params(&self) -> &MfftParams {
        &self.params
    }

    /// Without appetite, warming up would change no answer.
    fn warmup_trials(&self) -> u32 {
        if self.divisible() { 0 } else { self.params.warmup_trials }
    }

    /// Simulates one child, and gives its accuracy at each of `trial_seconds`.
    pub fn accuracy(&self, rng: &mut (impl Rng + ?Sized)) -> Vec<f64> {
        measures(&TASK, self, rng).concat()
    }
}

impl Model for Mfft {
    fn subjects(&self) -> u32 {
        self.params.subjects
    }

    fn trials(&self) -> u32 {
        self.params.trials
    }

    fn conditions(&self) -> &[u32] {
        &self.params.trial_seconds
    }

    fn divisible(&self) -> bool {
        self.params.appetite_gain == 0.0
    }

    fn shows_own_error(&self) -> bool {
        let MfftParams { trials, dopamine_retention, .. } = self.params;
        let forgets = |&seconds: &u32| {
            dopamine_retention.powf(f64::from(seconds) * f64::from(self.block)) < 1e-4
        };
        if self.divisible() {
            trials >= 20
        } else {
            trials >= 256 && self.conditions().iter().all(forgets)
        }
    }

    fn cost(&self, seconds: u32) -> Cost {
        Cost { setup: u64::from(self.warmup_trials()) * u64::from(seconds), trial: seconds.into() }
    }

    fn rows(&self, table: &str, seconds: u32) -> u64 {
        u64::from(self.params.trials) * if table == "steps" { seconds.into() } else { 1 }
    }

    fn numbered_columns(&self) -> usize {
        self.params.pictures as usize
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

    fn predict(&self, _: u32) -> Result<Prediction, NoExactForm> {
        Err(NoExactForm("the MFFT has no exact form".into()))
    }
}
