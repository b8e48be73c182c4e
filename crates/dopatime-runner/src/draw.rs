//! One subject's value of one parameter, in one condition.

use dopatime_math::{Key, Link};
use dopatime_tasks::{Kind, Parameter};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::Setting;

/// How a parameter's value comes about, where that takes a draw or a shift.
#[derive(Clone, Debug)]
pub(crate) struct Draw {
    pub parameter: &'static Parameter,
    /// A number, or the distribution that it is drawn from.
    pub own: Setting,
    /// Whether that is the condition's setting, and so is drawn afresh in each session.
    pub by_session: bool,
    /// What the condition adds to it.
    pub shift: Option<Setting>,
}

impl Draw {
    pub fn varies(&self) -> bool {
        self.own.varies() || self.shift.as_ref().is_some_and(Setting::varies)
    }

    /// The value of a subject whose deviations are all zero.
    pub fn typical(&self) -> f64 {
        self.value(|| 0.0, || 0.0)
    }

    /// The value of the subject with this key, in the session with that one.
    pub fn of(&self, subject: Key, session: Key) -> f64 {
        let name = self.parameter.name;
        let mut own = if self.by_session { session } else { subject }.named(name).rng(0);
        let shift = || session.named("shift").named(name).rng(0).sample(StandardNormal);
        self.value(|| own.sample(StandardNormal), shift)
    }

    /// The value, given standard normal deviations for the subject's own value and for the shift.
    fn value(&self, mut own: impl FnMut() -> f64, shift: impl FnOnce() -> f64) -> f64 {
        let (min, max) = self.parameter.range;
        let mut value = match self.own {
            // The mean is in range and the sd no wider than the range, so a third of draws fit.
            Setting::Normal { mean, sd } => loop {
                let value = mean + sd * own();
                if (min..=max).contains(&value) {
                    break value;
                }
            },
            Setting::Linked { typical, sd, link } => self.moved(typical, sd * own(), link),
            Setting::Fixed(ref value) => value.number().expect("only a number is shifted"),
            Setting::Shift { .. } => unreachable!("a shift is not a subject's own setting"),
        };
        if let Some(Setting::Shift { add, sd, link }) = self.shift {
            value = self.moved(value, add + sd * shift(), link);
        }
        let value = value.clamp(min, max);
        if self.parameter.kind == Kind::Whole { value.round() } else { value }
    }

    /// A `value` moved by some `distance` on a link scale. One that the scale does not reach stays.
    fn moved(&self, value: f64, distance: f64, link: Link) -> f64 {
        let linked = link.linked(value, self.parameter.usual);
        if distance == 0.0 || !linked.is_finite() {
            return value;
        }
        link.unlinked(linked + distance, self.parameter.usual)
    }
}
