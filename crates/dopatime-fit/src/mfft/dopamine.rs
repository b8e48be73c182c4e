//! Dopamine from trial to trial, and the levels to which the likelihood rounds it.

use std::f64::consts::LN_2;

/// Chances are simulated at every fourth level, and interpolated between.
pub(super) const SIMULATED_EVERY: usize = 4;
/// Levels are this far apart in ln(1 + D), which is 0.017 at 0 and 0.035 at 1. Appetite sets in just
/// above 1, where a correct answer nearly always leaves D, so a simulated level is put just there too.
const SPACING: f64 = (LN_2 + 0.001) / 40.0;
/// The highest level stands for any D over about 1000, which is far past any setpoint.
pub(super) const HIGHEST: usize = 400;

/// One of the values to which dopamine is rounded, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Level(pub usize);

impl Level {
    fn position(dopamine: f64) -> f64 {
        (dopamine.ln_1p() / SPACING).min(HIGHEST as f64)
    }

    pub fn nearest(dopamine: f64) -> Self {
        Self((Self::position(dopamine) + 0.5) as usize)
    }

    /// The levels either side of `dopamine`, with the shares that keep its mean.
    pub fn around(dopamine: f64) -> impl Iterator<Item = (Self, f64)> {
        let position = Self::position(dopamine);
        let below = position as usize;
        let shares = [(Self(below), 1.0 - position.fract()), (Self(below + 1), position.fract())];
        shares.into_iter().filter(|&(_, share)| share > 1e-12)
    }

    /// The simulated levels either side, with the shares that interpolate between them.
    pub fn simulated(self) -> impl Iterator<Item = (Self, f64)> {
        let past = self.0 % SIMULATED_EVERY;
        let share = past as f64 / SIMULATED_EVERY as f64;
        let below = self.0 - past;
        let shares = [(Self(below), 1.0 - share), (Self(below + SIMULATED_EVERY), share)];
        shares.into_iter().filter(|&(_, share)| share > 0.0)
    }

    pub fn dopamine(self) -> f64 {
        (self.0 as f64 * SPACING).exp_m1()
    }
}

/// How dopamine moves. Given a child's answers, that is certain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Dynamics {
    /// At the start of a block.
    pub initial: f64,
    /// The share that is left after a second.
    pub retention: f64,
    /// What a correct answer adds.
    pub reward: f64,
    /// The unscored trials before each block.
    pub warmup_trials: u32,
}

impl Dynamics {
    /// Without appetite, dopamine changes no answer, so it may as well stay at 0.
    pub const IRRELEVANT: Self =
        Self { initial: 0.0, retention: 0.0, reward: 0.0, warmup_trials: 0 };

    /// The dopamine after a trial.
    #[inline]
    pub fn after(&self, dopamine: f64, seconds: u32, correct: bool) -> f64 {
        dopamine * self.retention.powi(seconds as i32) + self.reward * f64::from(u8::from(correct))
    }
}
