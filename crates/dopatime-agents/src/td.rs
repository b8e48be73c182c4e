//! Temporal-difference learning, from the appendix of Williams and Taylor (2004).

use dopatime_math::logistic;
use rand::{Rng, RngExt};

/// What the learner can do in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Do nothing.
    Wait,
    /// Act, which the action bias favours.
    Act,
}

/// The four parameters of a [`TdLearner`].
#[derive(Clone, Copy, Debug)]
pub struct TdRule {
    /// η.
    pub learning_rate: f64,
    /// γ.
    pub discount: f64,
    /// β.
    pub brittleness: f64,
    /// φ.
    pub action_bias: f64,
}

impl TdRule {
    /// The chance of acting, when acting and waiting have these values.
    #[inline]
    pub fn p_act(&self, act: f64, wait: f64) -> f64 {
        logistic(self.brittleness * (act + self.action_bias - wait))
    }
}

/// A table of values Q(state, action), learnt on policy from prediction errors.
///
/// States are numbered from 0, and methods panic on one that the learner does not have.
///
/// ```
/// use dopatime_agents::{Action, TdLearner, TdRule};
///
/// let rule = TdRule { learning_rate: 1.0, discount: 0.5, brittleness: 6.0, action_bias: 0.0 };
/// let mut learner = TdLearner::new(2, rule);
/// let (cue, food) = ((0, Action::Wait), (1, Action::Wait));
///
/// // The surprise comes with the reward at first, and a step earlier the next time.
/// assert_eq!([learner.learn(cue, 0.0, Some(food)), learner.learn(food, 1.0, None)], [0.0, 1.0]);
/// assert_eq!([learner.learn(cue, 0.0, Some(food)), learner.learn(food, 1.0, None)], [0.5, 0.0]);
/// ```
#[derive(Clone, Debug)]
pub struct TdLearner {
    rule: TdRule,
    values: Vec<[f64; 2]>,
}

impl TdLearner {
    /// A learner whose values are all 0.
    pub fn new(states: usize, rule: TdRule) -> Self {
        Self { rule, values: vec![[0.0; 2]; states] }
    }

    /// Q(state, action).
    #[inline]
    pub fn value(&self, (state, action): (usize, Action)) -> f64 {
        self.values[state][action as usize]
    }

    /// Chooses with probability ∝ exp(β(Q + φ·\[acts\])).
    #[inline]
    pub fn choose(&self, state: usize, rng: &mut (impl Rng + ?Sized)) -> Action {
        let [wait, act] = self.values[state];
        if rng.random::<f64>() < self.rule.p_act(act, wait) { Action::Act } else { Action::Wait }
    }

    /// Adds η·δ to the value just `used`, and returns δ = r + γ·Q(`next`) − Q(`used`).
    ///
    /// `next` is `None` at the end of a trial.
    #[inline]
    pub fn learn(
        &mut self,
        used: (usize, Action),
        reward: f64,
        next: Option<(usize, Action)>,
    ) -> f64 {
        let future = next.map_or(0.0, |next| self.value(next));
        let error = reward + self.rule.discount * future - self.value(used);
        self.values[used.0][used.1 as usize] += self.rule.learning_rate * error;
        error
    }
}
