//! What the studies say of power, and of the sample that is needed.

use dopatime_infer::stats::{Moments, Welch, Z_95, critical_t};
use dopatime_runner::Table;
use dopatime_tasks::row;

use crate::{Findings, Place, Share};

/// Over all the studies, groups whose t is below this may not differ at all.
const MEASURABLE_T: f64 = 3.5;
/// A group of more subjects than this is not a practical one.
const PRACTICAL_SAMPLE: f64 = 1000.0;

/// What [`Power`](super::Power) found.
#[derive(Clone, Debug)]
pub struct PowerFindings {
    /// One for each combination of swept values.
    pub comparisons: Vec<Comparison>,
    /// The power that was aimed at.
    pub target: f64,
}

/// The two groups, at one combination of swept values.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The swept values.
    pub place: Place,
    /// The groups, in the experiment's order.
    pub groups: [Group; 2],
    /// The power at each size that was asked for.
    pub sizes: Vec<Size>,
    /// The subjects of both groups in all the studies, with those whose measure failed.
    pub simulated: u64,
    /// How many subjects each group needs.
    pub sample_size: SampleSize,
}

/// One group, over all the studies.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its name.
    pub name: String,
    /// The measure, in the subjects who have it.
    pub measure: Moments,
}

/// The studies of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// The subjects in each group.
    pub subjects: u32,
    /// The significant studies.
    pub power: Share,
    /// The subjects whose measure failed, who are left out of their tests.
    pub failed_subjects: u64,
    /// The studies with under two subjects in a group, or no spread. They are not significant.
    pub undefined_tests: u64,
}

/// How many subjects each group needs for the target power.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SampleSize {
    /// Power stays at the target from this size on.
    Reached(u32),
    /// More than were simulated: about so many, by the effect size.
    About(f64),
    /// The simulated groups do not measurably differ. Even the largest effect that they leave room
    /// for would need so many.
    AtLeast(f64),
    /// Nothing can be tested, as nearly no subject of a group has the measure.
    NoMeasure,
    /// Nothing can be tested, as the measure does not vary.
    NoSpread,
}

impl Group {
    fn mean(&self) -> Option<f64> {
        (self.measure.count > 0.0).then_some(self.measure.mean)
    }

    fn sd(&self) -> Option<f64> {
        (self.measure.count > 1.0).then(|| self.measure.variance().sqrt())
    }
}

impl Comparison {
    fn test(&self) -> Option<Welch> {
        Welch::new(&self.groups[0].measure, &self.groups[1].measure)
    }

    /// The second group's mean less the first's, over the root of their mean variance.
    pub fn effect_size(&self) -> Option<f64> {
        let [first, second] = self.groups.each_ref().map(|group| group.measure);
        let sd = first.variance().midpoint(second.variance()).sqrt();
        self.test().map(|_| (second.mean - first.mean) / sd)
    }

    fn measured(&self) -> f64 {
        self.groups.iter().map(|group| group.measure.count).sum()
    }

    fn share_measured(&self) -> f64 {
        self.measured() / self.simulated as f64
    }

    /// The sample size, when groups of the `largest` size fall short.
    pub(super) fn extrapolate(&self, alpha: f64, target: f64, largest: u32) -> SampleSize {
        let counts = self.groups.each_ref().map(|group| group.measure.count);
        let Some((test, effect)) = self.test().zip(self.effect_size()) else {
            let has_measure = counts.iter().all(|&count| count >= 2.0);
            return if has_measure { SampleSize::NoSpread } else { SampleSize::NoMeasure };
        };
        let z = critical_t(alpha, 1e5) - critical_t(2.0 * target, 1e5);
        let needed = |effect: f64| {
            let with_measure = 2.0 * (z / effect).powi(2) + 1.0;
            (with_measure / self.share_measured()).ceil()
        };
        if test.t.abs() >= MEASURABLE_T {
            return SampleSize::About(needed(effect).max(f64::from(largest + 1)));
        }
        let effect_se = counts.iter().map(|count| count.recip()).sum::<f64>().sqrt();
        SampleSize::AtLeast(needed(effect.abs() + Z_95 * effect_se))
    }

    fn answer(&self, target: f64) -> String {
        let measured = self.measured();
        match self.sample_size {
            SampleSize::Reached(size) => {
                format!("power reaches {target} with {size} subjects in each group")
            }
            SampleSize::About(size) => {
                let largest = self.sizes[self.sizes.len() - 1].subjects;
                format!(
                    "power does not reach {target} with {largest} subjects in each group; the effect size suggests about {size}"
                )
            }
            SampleSize::AtLeast(size) if size > PRACTICAL_SAMPLE => format!(
                "the groups do not measurably differ in {measured} simulated subjects, so no practical sample reaches a power of {target}: it would take at least {size} subjects in each group"
            ),
            SampleSize::AtLeast(size) => format!(
                "more studies are needed to tell what sample reaches a power of {target}: {measured} simulated subjects show only that it takes at least {size} in each group"
            ),
            SampleSize::NoMeasure => {
                "the measure fails in nearly every subject of a group, so nothing can be tested"
                    .into()
            }
            SampleSize::NoSpread => {
                "the measure does not vary between subjects, so nothing can be tested".into()
            }
        }
    }

    /// The size from which power stays at the target, if the studies reached it.
    pub fn smallest_sample(&self) -> Option<u32> {
        match self.sample_size {
            SampleSize::Reached(size) => Some(size),
            _ => None,
        }
    }
}

impl PowerFindings {
    /// The power at each size.
    pub fn power_table(&self) -> Table {
        let columns = [
            "subjects",
            "power",
            "se",
            "effect_size",
            "smallest_sample",
            "failed_subjects",
            "undefined_tests",
            "studies",
        ];
        let mut table = self.comparisons[0].place.table("power", &columns);
        for comparison in &self.comparisons {
            for size in &comparison.sizes {
                table.push(comparison.place.row(row![
                    size.subjects,
                    size.power.value(),
                    size.power.se(),
                    comparison.effect_size(),
                    comparison.smallest_sample(),
                    size.failed_subjects as i64,
                    size.undefined_tests as i64,
                    size.power.of as i64,
                ]));
            }
        }
        table
    }

    /// The groups' measures, and the sample that they need.
    pub fn samples_table(&self) -> Table {
        let columns = [
            "first",
            "second",
            "first_mean",
            "second_mean",
            "first_sd",
            "second_sd",
            "effect_size",
            "smallest_sample",
            "answer",
        ];
        let mut table = self.comparisons[0].place.table("samples", &columns);
        for comparison in &self.comparisons {
            let [first, second] = &comparison.groups;
            table.push(comparison.place.row(row![
                &*first.name,
                &*second.name,
                first.mean(),
                second.mean(),
                first.sd(),
                second.sd(),
                comparison.effect_size(),
                comparison.smallest_sample(),
                &*comparison.answer(self.target),
            ]));
        }
        table
    }
}

impl Findings for PowerFindings {
    fn tables(&self) -> Vec<Table> {
        vec![self.power_table(), self.samples_table()]
    }

    fn answers(&self) -> Vec<String> {
        let mut answers = Vec::new();
        for comparison in &self.comparisons {
            let mut answer = comparison.answer(self.target);
            let failed = 100.0 * (1.0 - comparison.share_measured());
            if failed > 0.0 {
                answer += &format!(
                    " (the measure fails in {failed:.1}% of subjects, who are left out of the tests)"
                );
            }
            answers.push(comparison.place.say(answer));
        }
        answers
    }
}
