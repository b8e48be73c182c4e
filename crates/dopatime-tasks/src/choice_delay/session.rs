//! The learner's trials, second by second.

use dopatime_agents::{Action, TdLearner};
use dopatime_math::Stream;

use super::ChoiceDelay;
use crate::{Batch, Context, Model, Stopped};

/// Once no value changes, so many trials are drawn between reports of progress.
const STRETCH: u32 = 4096;

/// One second of a trial.
#[derive(Clone, Copy)]
pub(super) struct Second {
    pub number: u32,
    pub action: Action,
    pub received: f64,
    pub value: f64,
    pub error: f64,
}

/// How a trial ended.
struct Ending {
    last: Second,
    /// Whether any value may have changed.
    changed: bool,
}

impl ChoiceDelay {
    /// Whether the learner chooses in this `second`.
    #[inline]
    fn is_open(&self, second: u32) -> bool {
        let p = &self.params;
        if p.commit { second == 0 } else { (p.small_delay..p.large_delay).contains(&second) }
    }

    /// The reward that ends a trial in this `second`, if one does.
    #[inline]
    fn reward_in(&self, second: u32, action: Action) -> Option<f64> {
        let p = &self.params;
        match action {
            Action::Act => (second >= p.small_delay).then_some(p.small_reward),
            Action::Wait => (second == p.large_delay).then_some(p.large_reward),
        }
    }

    /// Runs a trial. `choose` is asked wherever there is a choice.
    ///
    /// Each second is a state. After a commitment, the action names the wait that it belongs to.
    #[inline]
    fn trial(
        &self,
        learner: &mut TdLearner,
        mut choose: impl FnMut(&TdLearner, usize) -> Action,
        mut watch: impl FnMut(&Second) -> Result<(), Stopped>,
    ) -> Result<Ending, Stopped> {
        let p = &self.params;
        let mut action_in = |learner: &TdLearner, second: u32, before| {
            if self.is_open(second) { choose(learner, second as usize) } else { before }
        };
        let mut number = 0;
        let mut action = action_in(learner, 0, Action::Wait);
        let mut changed = true;
        if p.commit {
            number = if action == Action::Act { p.small_delay } else { p.large_delay };
            let mut watched = Ok(());
            changed = learner.persist(action, 0..number as usize, |state, value, error| {
                let second = Second { number: state as u32, action, received: 0.0, value, error };
                watched = watched.and_then(|()| watch(&second));
            });
            watched?;
        }
        loop {
            let reward = self.reward_in(number, action);
            let next_action = reward.is_none().then(|| action_in(learner, number + 1, action));
            let next = next_action.map(|action| (number as usize + 1, action));
            let used = (number as usize, action);
            let received = p.reward * reward.unwrap_or(0.0);
            let value = learner.value(used);
            let error = learner.learn(used, received, next);
            let second = Second { number, action, received, value, error };
            watch(&second)?;

            let Some(next_action) = next_action else {
                return Ok(Ending {
                    last: second,
                    changed: changed || learner.value(used) != value,
                });
            };
            number += 1;
            action = next_action;
        }
    }

    /// Runs practice and then the batch. If it is `traced`, `watch` sees each second, with its phase
    /// and trial. `ended` sees the last second of each scored trial.
    #[inline]
    pub(super) fn session(
        &self,
        batch: &Batch,
        context: &Context,
        traced: bool,
        mut watch: impl FnMut(&'static str, u32, &Second) -> Result<(), Stopped>,
        mut ended: impl FnMut(u32, &Second) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let seconds = self.cost(0).trial;
        let key = batch.streams("trials");
        let mut learner = TdLearner::new(seconds as usize, self.rule);
        for trial in 0..self.practice {
            let forced = if trial % 2 == 0 { Action::Act } else { Action::Wait };
            self.trial(&mut learner, |_, _| forced, |second| watch("practice", trial, second))?;
            context.advance(seconds)?;
        }

        // For each option, how its last trial ended, if that changed no value.
        let mut unchanged = [None, None];
        let mut trials = batch.trials.clone();
        for trial in trials.by_ref() {
            let mut stream: Stream = key.rng(trial);
            let choose = |learner: &TdLearner, state| learner.choose(state, &mut stream);
            let Ending { last, changed } =
                self.trial(&mut learner, choose, |second| watch("test", trial, second))?;
            ended(trial, &last)?;
            unchanged[last.action as usize] = (!changed).then_some(last);
            context.advance(seconds)?;
            if !traced && unchanged.iter().all(Option::is_some) {
                break;
            }
        }

        // Once a trial of each option has changed no value, no later one will, so a trial is one draw.
        let [Some(first), Some(second)] = unchanged else { return Ok(()) };
        let endings = [first, second];
        let choose = learner.chooser(0);
        for stretch in (Batch { trials, ..batch.clone() }).stretches(STRETCH) {
            for trial in stretch.clone() {
                ended(trial, &endings[choose(&mut key.rng(trial)) as usize])?;
            }
            context.advance(seconds * stretch.len() as u64)?;
        }
        Ok(())
    }
}
