//! The choice-delay task, done by the temporal-difference learner.
//!
//! Acting takes a small reward soon, and waiting earns a large one later.

mod session;

use std::sync::Arc;

use dopatime_agents::{Action, TdRule};
use dopatime_math::binomial_cdf;
use rand::Rng;

use self::session::Second;
use crate::model::measures;
use crate::{
    Axis, Batch, Context, Cost, Model, NoExactForm, ParameterError, Prediction, Rows, Stopped,
    Table, Tally, Task, row,
};

const MAX_PRACTICE: u32 = 10_000_000;

parameters! {
    /// The parameters of the choice-delay task.
    ChoiceDelayParams {
        /// The reward for acting.
        small_reward: f64 = 1.0, 0 => 1000;
        /// When the small reward comes, or without `commit` when it can first be taken.
        small_delay: u32 = 2, 0 => 10_000, in "s";
        /// The reward for waiting.
        large_reward: f64 = 2.0, 0 => 1000;
        /// When the large reward comes.
        large_delay: u32 = 30, 0 => 10_000, in "s";
        /// Whether the choice is made once, at the start, or in every second between the delays.
        commit: bool = true;
        /// Forced trials that alternate between the options, from the small one. With none given,
        /// as many as the values need to settle within 1e-6.
        practice_trials: Option<u32> = None, 0 => 10_000_000;
        /// R, the perceived size of a reward of 1.
        reward: f64 = 1.0, 0 => 1000;
        /// γ, the share of a reward's value that is left after a second's wait.
        discount: f64 = 1.0, 0 => 1;
        /// β in choosing: 0 is random, and high values always take the best action.
        brittleness: f64 = 6.0, 0 => 10_000;
        /// η, the share of a prediction error by which a value moves.
        learning_rate: f64 = 1.0, 0 => 1;
        /// φ, added to the value of acting. A negative value is a preference for waiting.
        action_bias: f64 = 0.0, -1000 => 1000;
    }
}

pub(crate) static TASK: Task = Task {
    name: "choice-delay",
    title: "Choice-delay task",
    parameters: ChoiceDelayParams::DECLARED,
    condition: None,
    point: None,
    measure: Axis { column: "p_large", label: "P(large, later reward)" },
    hits: "n_large",
    learnt: None,
    landmark: None,
    tables: &[
        Table {
            name: "trials",
            about: "each scored trial, with the second in which its reward came",
            columns: &["trial", "large", "seconds"],
            numbered: None,
        },
        Table {
            name: "steps",
            about: "each second of practice and test, with the value used and its prediction error",
            columns: &[
                "phase",
                "trial",
                "second",
                "action",
                "received",
                "value",
                "prediction_error",
            ],
            numbered: None,
        },
    ],
    lanes: 1,
    build: |values| Ok(Arc::new(ChoiceDelay::build(ChoiceDelayParams::from_values(values))?)),
    simulate: |batches, context| {
        batches.iter().map(|batch| batch.model::<ChoiceDelay>().tally(batch, context)).collect()
    },
};

/// A temporal-difference learner on the choice-delay task.
///
/// ```
/// use dopatime_tasks::{ChoiceDelay, ChoiceDelayParams};
///
/// let child = ChoiceDelay::new(ChoiceDelayParams { discount: 0.98, ..Default::default() })?;
/// assert!((child.exact_p_large()? - 0.686).abs() < 0.001);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ChoiceDelay {
    params: ChoiceDelayParams,
    rule: TdRule,
    practice: u32,
    settled: bool,
}

/// The forced trials after which every value is within 10⁻⁶ of its limit, if they are few enough.
///
/// Value moves back a state with the "chance" η in each trial, so the share that has yet to cross
/// d states after m trials is P(Binomial(m, η) ≤ d).
fn trials_to_settle(p: &ChoiceDelayParams) -> Option<u32> {
    let settled = |each| {
        [(p.small_reward, p.small_delay), (p.large_reward, p.large_delay)].iter().all(
            |&(size, delay)| p.reward * size * binomial_cdf(delay, each, p.learning_rate) <= 1e-6,
        )
    };
    if p.learning_rate == 0.0 {
        return Some(0);
    }
    let mut low = 0;
    let mut high = MAX_PRACTICE / 2 + 1;
    while low < high {
        let middle = low.midpoint(high);
        if settled(middle) { high = middle } else { low = middle + 1 }
    }
    Some(2 * low).filter(|&trials| trials <= MAX_PRACTICE)
}

impl ChoiceDelay {
    /// Checks the parameters.
    pub fn new(params: ChoiceDelayParams) -> Result<Self, ParameterError> {
        params.check_ranges()?;
        Self::build(params)
    }

    fn build(params: ChoiceDelayParams) -> Result<Self, ParameterError> {
        let ChoiceDelayParams { learning_rate, discount, brittleness, action_bias, .. } = params;
        let ChoiceDelayParams { small_delay, large_delay, .. } = params;
        if !params.commit && small_delay >= large_delay {
            let cause = format!(
                "without commit, small_delay must be less than large_delay, or there is no second \
                 to choose in, but they are {small_delay} and {large_delay}"
            );
            return Err(ParameterError::conflict(&["small_delay", "large_delay"], cause));
        }
        let needed = trials_to_settle(&params);
        let practice = params.practice_trials.or(needed).ok_or_else(|| {
            let cause = format!(
                "with learning_rate {learning_rate}, values need over {MAX_PRACTICE} practice \
                 trials to settle; raise it, or set practice_trials"
            );
            ParameterError::conflict(&["learning_rate"], cause)
        })?;
        let settled = needed.is_some_and(|needed| practice >= needed);
        let rule = TdRule { learning_rate, discount, brittleness, action_bias };
        Ok(Self { params, rule, practice, settled })
    }

    /// Its parameters.
    pub fn params(&self) -> &ChoiceDelayParams {
        &self.params
    }

    /// Simulates one child, and gives the share of trials in which it waits for the large reward.
    pub fn p_large(&self, rng: &mut (impl Rng + ?Sized)) -> f64 {
        measures(&TASK, self, rng)[0][0]
    }

    /// The chance of waiting once the values are learnt: logistic(β(R(large·γᴸ − small·γˢ) − φ)).
    pub fn exact_p_large(&self) -> Result<f64, NoExactForm> {
        let p = &self.params;
        if !p.commit {
            return Err(NoExactForm("choice-delay has no exact form with commit off".into()));
        }
        if !self.settled {
            let cause =
                "choice-delay has no exact form with so few practice_trials that values still move";
            return Err(NoExactForm(cause.into()));
        }
        let perceived = if p.learning_rate > 0.0 { p.reward } else { 0.0 };
        let value = |size: f64, delay: u32| perceived * size * p.discount.powi(delay as i32);
        let act = value(p.small_reward, p.small_delay);
        let wait = value(p.large_reward, p.large_delay);
        Ok(1.0 - self.rule.p_act(act, wait))
    }

    fn tally(&self, batch: &Batch, context: &Context) -> Result<Tally, Stopped> {
        let mut large = 0;
        let count = |_, last: &Second| {
            large += u32::from(last.action == Action::Wait);
            Ok(())
        };
        self.session(batch, context, false, |_, _, _| Ok(()), count)?;
        Ok(Tally::new(&[large]))
    }
}

impl Model for ChoiceDelay {
    fn subjects(&self) -> u32 {
        self.params.subjects
    }

    fn trials(&self) -> u32 {
        self.params.trials
    }

    fn divisible(&self) -> bool {
        false
    }

    /// While values move, a learner can keep to one option for thousands of trials.
    fn shows_own_error(&self) -> bool {
        self.trials() >= 20 && self.params.commit && self.settled
    }

    fn cost(&self, _: u32) -> Cost {
        let trial = u64::from(self.params.small_delay.max(self.params.large_delay)) + 1;
        Cost { setup: trial * u64::from(self.practice), trial }
    }

    fn rows(&self, table: &str, _: u32) -> u64 {
        if table == "steps" { self.cost(0).total(self.trials()) } else { self.trials().into() }
    }

    fn trace(
        &self,
        table: &str,
        batch: &Batch,
        context: &Context,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        if table != "steps" {
            let write = |trial: u32, last: &Second| {
                rows(&row![trial + 1, u32::from(last.action == Action::Wait), last.number])
            };
            return self.session(batch, context, false, |_, _, _| Ok(()), write);
        }
        let write = |phase, trial: u32, second: &Second| {
            let action = if second.action == Action::Act { "act" } else { "wait" };
            let Second { number, received, value, error, .. } = *second;
            rows(&row![phase, trial + 1, number, action, received, value, error])
        };
        self.session(batch, context, true, write, |_, _| Ok(()))
    }

    fn predict(&self, _: u32) -> Result<Prediction, NoExactForm> {
        Ok(Prediction { chances: vec![self.exact_p_large()?], learnt: None })
    }
}
