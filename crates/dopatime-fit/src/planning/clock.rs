//! What the tasks that the accumulator network does have in common.
//!
//! The network makes the accumulator model's data. Any other model's come from its curve that has
//! the network's landmarks, so that rivals differ in shape alone.

use dopatime_runner::{Options, Subject};
use dopatime_tasks::math::Key;
use dopatime_tasks::{Batch, Stopped, Tally};

use super::Source;
use crate::FitError;

/// A subject's network, trained for one condition.
pub(crate) struct Trained {
    /// Its criterion or memory, in steps.
    pub learnt: f64,
    /// Ni.
    pub inputs: f64,
    /// Its clock's coefficient of variation, in the limit of long durations.
    pub cv: f64,
    /// The key of a rival model's draws.
    pub rival_key: Key,
    /// What its scored trials came to.
    pub tally: Tally,
}

impl Trained {
    /// Trains a subject, and gives it so many scored `trials`.
    pub fn new(
        source: &Source,
        subject: &Subject,
        condition: u32,
        trials: u32,
        options: &Options,
    ) -> Result<Self, Stopped> {
        let settings = &source.cell.settings;
        let whole = Batch::whole(&*subject.model, subject.key, condition);
        let batch = [Batch { trials: 0..trials, ..whole }];
        let tally =
            options.with_context(|context| settings.task().simulate(&batch, context))?.remove(0);
        let value = |name| subject.value(name, settings).expect("the network has this parameter");
        let inputs = value("inputs");
        Ok(Self {
            learnt: tally.learnt.expect("the network has a memory"),
            inputs,
            cv: (step_variance(value("connections")) / (2.0 * inputs)).sqrt(),
            rival_key: subject.key.with(condition.into()).named("rival"),
            tally,
        })
    }
}

/// The variance that one unit of activity adds in a step.
pub(crate) fn step_variance(connections: f64) -> f64 {
    1.0 - connections.recip()
}

/// The error for a `model` that has no landmarks to copy.
pub(crate) fn no_landmarks(model: &str) -> FitError {
    FitError::Invalid(format!(
        "the {model} model's data need a curve to copy: a clock with noise, a memory and a generalisation \
         above 0, and with a gap, trials that hold the whole peak"
    ))
}
