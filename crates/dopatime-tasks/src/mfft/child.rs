//! A child's parameters in the form that a trial uses, and the values that it puts on its actions.

use dopatime_agents::DopamineAppetite;
use dopatime_math::exp;
use dopatime_math::lanes::{Lanes, Word};

use super::{Appetite, AppetiteTarget, MfftParams};

/// A child in each lane, with its trial length. All have the same number of pictures.
///
/// A field with no comment is the parameter of that name in [`MfftParams`].
pub(super) struct Child<L: Lanes> {
    pub pictures: u32,
    pub trial_seconds: L,
    pub start_delay: L,
    pub detection: L,
    pub glance_difficulty: L,
    pub learning_rate: L,
    pub certainty: L,
    pub reward: L,
    pub report_brittleness: L,
    /// The appetite, at `initial_dopamine`.
    pub appetite: DopamineAppetite<L>,
    pub dopamine_retention: L,
    /// The share of dopamine that a whole trial leaves.
    pub dopamine_over_trial: L,
    /// 1/(1 + nΔ), the share of each belief's distance from 1/n that a second of play leaves.
    pub memory_off_task: L,
    pub log_memory_off_task: L,
    /// The same for a second of work, which is 1 without `blur_on_task`.
    pub memory_on_task: L,
    log_discount: L,
    brittleness: L,
    action_bias: L,
    unsystematic_value: L,
    drive_lowers_brittleness: L::Mask,
    /// The odds with no discount and no drive, and which of them those can change in any lane.
    pub steady_odds: Odds<L>,
    changing: Changing,
}

/// The softmax odds of the other two actions against systematic work.
#[derive(Clone, Copy)]
pub(super) struct Odds<L> {
    pub unsystematic: L,
    pub play: L,
}

impl<L: Lanes> Odds<L> {
    #[inline(always)]
    fn new(brittleness: L, work_value: L, unsystematic_share: L, play_value: L) -> Self {
        Self {
            unsystematic: exp(brittleness * (unsystematic_share * work_value - work_value)),
            play: exp(brittleness * (play_value - work_value)),
        }
    }
}

/// Which odds change from second to second. The others need not be worked out again.
#[derive(Clone, Copy)]
enum Changing {
    Neither,
    Play,
    Both,
}

impl<L: Lanes> Child<L> {
    /// Changes the steady `odds` to those in the `second`th second of a trial.
    ///
    /// Systematic work is worth R·γ^(T − t), unsystematic work a share of that, and play φ. The
    /// appetite's drive is added to φ, or else lowers brittleness.
    #[inline(always)]
    pub fn update_odds(&self, odds: &mut Odds<L>, second: L, drive: L) {
        let share = self.unsystematic_value;
        match self.changing {
            Changing::Neither => {}
            Changing::Play => {
                let play_value = self.action_bias + drive;
                odds.play = Odds::new(self.brittleness, self.reward, share, play_value).play;
            }
            Changing::Both => {
                let on_brittleness = drive.only(self.drive_lowers_brittleness);
                let on_play = drive.only(!self.drive_lowers_brittleness);
                let wait = self.trial_seconds - second;
                let work_value = self.reward * exp(self.log_discount * wait);
                let brittleness = self.brittleness / (self.constant(1.0) + on_brittleness);
                *odds = Odds::new(brittleness, work_value, share, self.action_bias + on_play);
            }
        }
    }

    /// `value` in every lane.
    #[inline(always)]
    pub fn constant(&self, value: f32) -> L {
        self.reward.constant(value)
    }

    /// As many lanes as `zero` has. Lane `i` has the parameters `params(i)` and the length `seconds(i)`.
    #[inline(always)]
    pub fn new<'a>(
        zero: L,
        params: impl Fn(usize) -> &'a MfftParams,
        seconds: impl Fn(usize) -> u32,
    ) -> Self {
        let alike =
            (1..L::WIDTH).all(|i| std::ptr::eq(params(i), params(0)) && seconds(i) == seconds(0));
        // A macro, as a closure would not be compiled for the lanes' instruction set.
        macro_rules! each {
            (|$p:ident $(, $seconds:ident)?| $value:expr) => {{
                let value = |i: usize| {
                    let $p = params(i);
                    $(let $seconds = seconds(i);)?
                    ($value) as f32
                };
                if alike { zero.constant(value(0)) } else { zero.fill(value) }
            }};
        }
        let total_blur = |p: &MfftParams| f64::from(p.pictures) * p.memory_blur;
        let off_task = |p: &MfftParams| (1.0 + total_blur(p)).recip();
        let on_brittleness = |p: &MfftParams| p.appetite_target == AppetiteTarget::Brittleness;
        let all = || (0..L::WIDTH).map(&params);
        let changing = if all().any(|p| p.discount < 1.0 || on_brittleness(p)) {
            Changing::Both
        } else if all().any(|p| p.appetite_gain > 0.0) {
            Changing::Play
        } else {
            Changing::Neither
        };

        let reward = each!(|p| p.reward);
        let brittleness = each!(|p| p.brittleness);
        let action_bias = each!(|p| p.action_bias);
        let unsystematic_value = each!(|p| p.unsystematic_value);
        Self {
            pictures: params(0).pictures,
            trial_seconds: zero.fill(|i| seconds(i) as f32),
            start_delay: each!(|p| p.start_delay.floor()),
            detection: each!(|p| p.detection),
            glance_difficulty: each!(|p| p.glance_difficulty),
            learning_rate: each!(|p| p.learning_rate),
            certainty: each!(|p| p.certainty),
            reward,
            report_brittleness: each!(|p| p.report_brittleness),
            appetite: DopamineAppetite {
                level: each!(|p| p.initial_dopamine),
                setpoint: each!(|p| p.dopamine_setpoint - p.tonic_dopamine),
                tolerance: each!(|p| p.dopamine_tolerance),
                deficit_gain: each!(|p| p.appetite_gain),
                excess_gain: each!(|p| match p.appetite {
                    Appetite::TwoTailed => p.appetite_gain,
                    Appetite::OneTailed => 0.0,
                }),
            },
            dopamine_retention: each!(|p| p.dopamine_retention),
            dopamine_over_trial: each!(|p, seconds| p.dopamine_retention.powi(seconds as i32)),
            memory_off_task: each!(|p| off_task(p)),
            log_memory_off_task: each!(|p| -total_blur(p).ln_1p()),
            memory_on_task: each!(|p| if p.blur_on_task { off_task(p) } else { 1.0 }),
            log_discount: each!(|p| p.discount.ln().max(-100.0)),
            brittleness,
            action_bias,
            unsystematic_value,
            drive_lowers_brittleness: zero.to_word().mask(|i| on_brittleness(params(i))),
            steady_odds: Odds::new(brittleness, reward, unsystematic_value, action_bias),
            changing,
        }
    }
}
