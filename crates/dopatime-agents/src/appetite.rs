//! State regulation: an appetite for dopamine.

use dopatime_math::lanes::Real;

use crate::past;

/// A dopamine level that rewards raise and time wears down, and the drive to correct it.
///
/// ```
/// use dopatime_agents::DopamineAppetite;
///
/// let mut appetite: DopamineAppetite = DopamineAppetite {
///     level: 0.0,
///     setpoint: 0.7,
///     tolerance: 0.3,
///     deficit_gain: 2.0,
///     excess_gain: 0.0,
/// };
/// assert_eq!(appetite.drive(), 1.4);
/// appetite.reward(true);
/// appetite.decay(0.9);
/// assert_eq!(appetite.drive(), 0.0);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct DopamineAppetite<R = f32> {
    /// Da, the present level.
    pub level: R,
    /// DaSET, less any tonic dopamine.
    pub setpoint: R,
    /// How far the level may stray before there is any drive.
    pub tolerance: R,
    /// θ, when there is too little dopamine.
    pub deficit_gain: R,
    /// θ, when there is too much. A one-tailed appetite has 0.
    pub excess_gain: R,
}

impl<R: Real> DopamineAppetite<R> {
    /// θ·|setpoint − level| when that gap exceeds the tolerance, and otherwise 0.
    #[inline(always)]
    pub fn drive(&self) -> R {
        let gap = self.setpoint - self.level;
        let drive = (self.deficit_gain * gap).at_least(self.excess_gain * -gap);
        drive.only(gap.at_least(-gap).greater(past(self.tolerance)))
    }

    /// Keeps the share `retention` of the level.
    #[inline(always)]
    pub fn decay(&mut self, retention: R) {
        self.level = self.level * retention;
    }

    /// Adds 1 to the level, if `rewarded`.
    #[inline(always)]
    pub fn reward(&mut self, rewarded: R::Mask) {
        self.level = self.level + self.level.constant(1.0).only(rewarded);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drive_starts_past_the_tolerance_on_the_sides_that_have_a_gain() {
        let drive = |level: f32, excess_gain| {
            DopamineAppetite {
                level,
                setpoint: 0.7,
                tolerance: 0.3,
                deficit_gain: 2.0,
                excess_gain,
            }
            .drive()
        };
        assert_eq!([drive(0.4, 2.0), drive(1.0, 2.0), drive(1.5, 0.0)], [0.0; 3]);
        assert!((drive(0.39, 0.0) - 0.62).abs() < 1e-6);
        assert!((drive(1.5, 2.0) - 1.6).abs() < 1e-6);
    }
}
