//! The sample that an effect needs.

use dopatime_infer::stats::{Moments, Welch, Z_95, critical_t};

use super::welch::smallest_sample;

/// Over all the studies, an effect whose t is below this may be none at all.
const MEASURABLE_T: f64 = 3.5;

/// How many subjects each group needs for the target power.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SampleSize {
    /// Power stays at the target from this size on.
    Reached(u32),
    /// More than were simulated: about so many, by the effect size.
    About(f64),
    /// The simulation shows no measurable effect. Even the largest that it leaves room for would
    /// need so many.
    AtLeast(f64),
    /// Nothing can be tested, as nearly no subject of a group has the measure.
    NoMeasure,
    /// Nothing can be tested, as the measure does not vary.
    NoSpread,
}

impl SampleSize {
    /// The size, if the studies reached it.
    pub fn reached(self) -> Option<u32> {
        if let Self::Reached(size) = self { Some(size) } else { None }
    }
}

/// What a sample must reach, and how far the studies went.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub alpha: f64,
    pub target: f64,
    pub studies: u32,
    /// The subjects in each of their groups.
    pub largest: u32,
}

impl Goal {
    /// The sample for an effect that is greater by `shift` than that of the `groups`' scores in all
    /// the studies. So many of those were `significant` at each size.
    pub fn sample(
        self,
        significant: &[u64],
        weights: &[f64],
        groups: &[Moments],
        shift: f64,
    ) -> SampleSize {
        if let Some(size) = smallest_sample(significant, self.target, self.studies) {
            return SampleSize::Reached(size);
        }
        let Some(test) = Welch::of_sum(weights, groups) else {
            let has_measure = groups.iter().all(|group| group.count >= 2.0);
            return if has_measure { SampleSize::NoSpread } else { SampleSize::NoMeasure };
        };
        // A standard error falls with the root of the sample, failed subjects and all.
        let simulated = f64::from(self.studies) * f64::from(self.largest);
        let z = critical_t(self.alpha, 1e5) - critical_t(2.0 * self.target, 1e5);
        // Estimating the spread costs about two subjects in all.
        let needed = |t: f64| (simulated * (z / t).powi(2) + 2.0 / groups.len() as f64).ceil();
        let t = (test.t + shift / test.se).abs();
        if t >= MEASURABLE_T {
            return SampleSize::About(needed(t).max(f64::from(self.largest + 1)));
        }
        SampleSize::AtLeast(needed(t + Z_95))
    }
}
