//! A parameter that a theory frees: its range, its link and prior, and its nodes in the table.

use dopatime_infer::{self as infer, Link};
use dopatime_tasks::{Kind, Parameter};

use super::grid::Axis;
use crate::FitError;
use crate::error::require;

/// A whole number has at most this many intervals in the table.
const MOST_WHOLE_INTERVALS: f64 = 16.0;

/// What a fit needs to know of a parameter, beyond its declaration in the task.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Fitting {
    link: Link,
    /// The value on which its prior is centred.
    centre: f64,
    /// On the link scale, the size of a large effect.
    scale: f64,
    /// The intervals over its range that a spline needs to follow accuracy.
    intervals: usize,
    /// The value just beyond its range near which accuracy changes fastest, if there is one.
    pole: Option<f64>,
}

impl Fitting {
    /// A theory's own parameters are centred halfway from the default to the paper's ADHD.
    fn of(parameter: &Parameter) -> Self {
        use Link::{Floor, Identity, Logit};
        let default = parameter.default().number().unwrap_or(0.0);
        let (least, most) = parameter.usual;
        let (link, centre, scale, intervals, pole) = match parameter.name {
            "detection" => (Floor, default, 0.15, 8, Some(-0.02)),
            "action_bias" => (Identity, 0.5, 0.3, 20, None),
            "appetite_gain" => (Floor, 1.0, 1.0, 14, Some(-1.0)),
            "memory_blur" => (Floor, 0.02, 0.02, 8, Some(-0.008)),
            "start_delay" => (Floor, 1.5, 1.25, 8, None),
            "tonic_dopamine" => (Floor, default, 0.25, 14, Some(-0.4)),
            "initial_dopamine" => (Floor, default, 0.5, 12, Some(-1.0)),
            "dopamine_setpoint" => (Identity, default, 0.3, 18, Some(-1.0)),
            "dopamine_tolerance" => (Identity, default, 0.2, 14, Some(-0.5)),
            "dopamine_retention" => (Logit, default, 0.75, 16, Some(1.05)),
            "reward" => (Identity, default, 0.5, 10, Some(-0.3)),
            "brittleness" | "report_brittleness" => (Identity, default, 3.0, 10, Some(-2.0)),
            "discount" => (Identity, default, 0.1, 10, Some(1.05)),
            "difficulty_alpha" | "difficulty_beta" => (Identity, default, 0.5, 8, Some(-0.1)),
            "pictures" => (Identity, default, 3.0, 16, None),
            _ => (Identity, default, (most - least) / 4.0, 10, None),
        };
        Self { link, centre, scale, intervals, pole }
    }
}

/// A free parameter, with the range to search.
#[derive(Clone, Copy, Debug)]
pub struct Free {
    /// The parameter.
    pub parameter: &'static Parameter,
    low: f64,
    high: f64,
}

impl PartialEq for Free {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name() && self.low == other.low && self.high == other.high
    }
}

impl Free {
    /// From `NAME`, which is searched over its usual range, or `NAME=LOW:HIGH`.
    pub fn parse(text: &str) -> Result<Self, FitError> {
        let (name, range) = text.split_once('=').unzip();
        let parameter = super::task().parameter(name.unwrap_or(text))?;
        require!(
            parameter.can_vary(),
            "{} cannot be fitted, as it is not a number that differs between subjects",
            parameter.name
        );
        let (low, high) = parameter.usual;
        let mut free = Self { parameter, low, high };
        let Some(range) = range else { return Ok(free) };

        let (low, high) = range.split_once(':').unwrap_or((range, range));
        let end = |text: &str| {
            parameter.check(&text.to_owned().into()).map(|value| value.number().unwrap_or(0.0))
        };
        free.low = end(low)?;
        free.high = end(high)?;
        require!(
            free.high - free.low > 1e-6,
            "the range of {} must be LOW:HIGH, from less to more, but is `{range}`",
            parameter.name
        );
        Ok(free)
    }

    /// The parameter's name.
    pub fn name(&self) -> &'static str {
        self.parameter.name
    }

    /// Whether only whole numbers can be simulated. The likelihood passes smoothly between them.
    pub fn is_whole(&self) -> bool {
        self.parameter.kind == Kind::Whole || self.name() == "start_delay"
    }

    /// The part of a simulated child's value that has any effect, and so the part that a fit finds.
    pub fn effective(&self, value: f64) -> f64 {
        if self.is_whole() { value.floor() } else { value }
    }

    /// Whether an end of the search is also the end of what the parameter can be.
    pub(super) fn truly_ends_at(&self, end: f64) -> bool {
        let (least, most) = self.parameter.range;
        end == least || end == most
    }

    /// The nodes at which it is simulated.
    pub(super) fn axis(&self) -> Axis {
        let Fitting { intervals, pole, .. } = Fitting::of(self.parameter);
        if !self.is_whole() {
            return Axis::new(self.low, self.high, pole, intervals);
        }
        let low = self.low.floor();
        let step = ((self.high - low) / MOST_WHOLE_INTERVALS).ceil();
        let intervals = ((self.high - low) / step).ceil();
        Axis::new(low, low + step * intervals, None, intervals as usize)
    }

    /// Its link, bounds and prior.
    pub(super) fn estimated(&self) -> infer::Parameter {
        let Fitting { link, centre, scale, .. } = Fitting::of(self.parameter);
        let Self { low, high, .. } = *self;
        let centre = centre.clamp(low, high);
        let name = self.name();
        let bounds = (low, high);
        if link == Link::Logit {
            let share = ((centre - low) / (high - low)).clamp(0.1, 0.9);
            let centre = (share / (1.0 - share)).ln();
            return infer::Parameter { name, link, bounds, centre, scale };
        }
        // A range that the user has cut short does not end on an ordinary value.
        let link = if self.truly_ends_at(low) { link } else { Link::Identity };
        infer::Parameter { name, link, bounds, centre, scale: scale.min(high - low) }
    }
}
