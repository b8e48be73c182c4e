//! Temporal-difference learning, from the appendix of Williams and Taylor (2004).

use std::ops::Range;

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

    #[inline]
    fn update(&self, value: &mut f64, reward: f64, future: f64) -> f64 {
        let error = reward + self.discount * future - *value;
        *value += self.learning_rate * error;
        error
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
    /// By action, and then by state.
    values: [Vec<f64>; 2],
}

impl TdLearner {
    /// A learner whose values are all 0.
    pub fn new(states: usize, rule: TdRule) -> Self {
        Self { rule, values: [vec![0.0; states], vec![0.0; states]] }
    }

    /// Q(state, action).
    #[inline]
    pub fn value(&self, (state, action): (usize, Action)) -> f64 {
        self.values[action as usize][state]
    }

    /// Chooses with probability ∝ exp(β(Q + φ·\[acts\])).
    #[inline]
    pub fn choose(&self, state: usize, rng: &mut (impl Rng + ?Sized)) -> Action {
        self.chooser(state)(rng)
    }

    /// [`choose`](Self::choose), for as long as the values stay as they are.
    #[inline]
    pub fn chooser<R: Rng + ?Sized>(&self, state: usize) -> impl Fn(&mut R) -> Action + use<R> {
        let p_act =
            self.rule.p_act(self.value((state, Action::Act)), self.value((state, Action::Wait)));
        move |rng| if rng.random::<f64>() < p_act { Action::Act } else { Action::Wait }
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
        self.rule.update(&mut self.values[used.1 as usize][used.0], reward, future)
    }

    /// [`learn`](Self::learn)s from keeping to an `action` through consecutive `states`, with no reward.
    /// `watch` sees each state with its old value and δ. Returns whether any value changed.
    #[inline]
    pub fn persist(
        &mut self,
        action: Action,
        states: Range<usize>,
        mut watch: impl FnMut(usize, f64, f64),
    ) -> bool {
        let (values, mut changed) =
            (&mut self.values[action as usize][states.start..=states.end], 0);
        for i in 1..values.len() {
            let (before, future) = (values[i - 1], values[i]);
            watch(states.start + i - 1, before, self.rule.update(&mut values[i - 1], 0.0, future));
            changed |= before.to_bits() ^ values[i - 1].to_bits();
        }
        changed != 0
    }
}
