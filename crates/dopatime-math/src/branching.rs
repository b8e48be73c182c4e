//! The accumulator as a branching process with immigration.

use std::sync::Arc;

use crate::Offspring;

/// A clock cannot be set up or worked out as asked.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ClockError {
    /// `connections` or `inputs` is 0.
    #[error("connections and inputs must be at least 1")]
    Empty,
    /// A gap's retention is not from 0 to 1.
    #[error("retention must be from 0 to 1, but is {0}")]
    Retention(f64),
    /// The count could outgrow its 31 bits.
    #[error(
        "the clock runs at most {} steps, to a mean count of at most {}, \
         but is asked for {steps} steps of {inputs} inputs",
        Branching::MAX_STEPS,
        Branching::MAX_COUNT
    )]
    TooLong {
        /// The steps asked for.
        steps: u32,
        /// The clock's inputs.
        inputs: u32,
    },
    /// The exact law would take minutes or gigabytes.
    #[error("the exact law of {steps} steps of {inputs} inputs is too large to work out")]
    LawTooLarge {
        /// The steps asked for.
        steps: u32,
        /// The clock's inputs.
        inputs: u32,
    },
}

/// A break in the signal, during which no input arrives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// The last step before the gap.
    pub start: u32,
    /// The length of the gap.
    pub steps: u32,
    /// In the gap, units cross each link with chance `retention`/Nc.
    pub retention: f64,
}

impl Gap {
    /// No gap.
    pub const NONE: Self = Self { start: 0, steps: 0, retention: 1.0 };

    /// Whether `step`, counted from 1, is in the gap.
    #[inline]
    pub fn holds(&self, step: u32) -> bool {
        step > self.start && step - self.start <= self.steps
    }

    pub(crate) fn check_retention(retention: f64) -> Result<(), ClockError> {
        let valid = (0.0..=1.0).contains(&retention);
        valid.then_some(()).ok_or(ClockError::Retention(retention))
    }
}

/// The total activity Sa of the accumulator network, whatever its wiring:
///
/// Sa(0) = 0, Sa(t+1) = Binomial(Nc·Sa(t), 1/Nc) + Ni.
///
/// Its mean is Ni·t, and its variance (1 − 1/Nc)·Ni·t(t−1)/2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Branching {
    connections: u32,
    inputs: u32,
}

impl Branching {
    /// The most steps that a clock may run.
    pub const MAX_STEPS: u32 = 1_000_000;
    /// The largest mean count that a clock may reach.
    pub const MAX_COUNT: u32 = 100_000_000;

    /// A network with `connections` (Nc) links out of each node and `inputs` (Ni) new units a step.
    pub fn new(connections: u32, inputs: u32) -> Result<Self, ClockError> {
        let valid = connections > 0 && inputs > 0;
        valid.then_some(Self { connections, inputs }).ok_or(ClockError::Empty)
    }

    /// Nc.
    pub fn connections(self) -> u32 {
        self.connections
    }

    /// Ni.
    pub fn inputs(self) -> u32 {
        self.inputs
    }

    /// Checks that the clock can run for `steps`.
    pub fn check_steps(self, steps: u32) -> Result<(), ClockError> {
        let count = u64::from(steps) * u64::from(self.inputs);
        let fits = steps <= Self::MAX_STEPS && count <= Self::MAX_COUNT.into();
        fits.then_some(()).ok_or(ClockError::TooLong { steps, inputs: self.inputs })
    }

    /// The mean and variance of Sa after `steps` with no gap.
    pub fn moments_at(self, steps: u32) -> (f64, f64) {
        let [nc, ni, t] = [self.connections, self.inputs, steps].map(f64::from);
        (ni * t, (1.0 - 1.0 / nc) * ni * t * (t - 1.0) / 2.0)
    }

    /// The mean and variance of Sa after steps 1, 2, 3 and so on.
    pub fn moments(self, gap: Gap) -> impl Iterator<Item = (f64, f64)> {
        (1..).scan((0.0, 0.0), move |(mean, variance), step| {
            let (kept, added) =
                if gap.holds(step) { (gap.retention, 0) } else { (1.0, self.inputs) };
            let noise = *mean * kept * (1.0 - kept / f64::from(self.connections));
            *variance = *variance * kept * kept + noise;
            *mean = *mean * kept + f64::from(added);
            Some((*mean, *variance))
        })
    }

    /// The noise of an ordinary step.
    pub fn offspring(self) -> Arc<Offspring> {
        Offspring::shared(self.connections, 1.0)
    }

    /// The noise of a step in a gap.
    pub fn gap_offspring(self, retention: f64) -> Result<Arc<Offspring>, ClockError> {
        Gap::check_retention(retention)?;
        Ok(Offspring::shared(self.connections, retention))
    }
}
