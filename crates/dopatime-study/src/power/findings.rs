//! What the studies say of power, as values and as tables.

use dopatime_infer::stats::{Moments, Welch};
use dopatime_runner::Table;
use dopatime_tasks::row;

use super::sample::{Goal, SampleSize};
use super::welch::{Analysis, Tests};
use super::{RELIABILITY, Reliability, Test};
use crate::{Findings, Place, Share};

/// What [`Power`](super::Power) found.
#[derive(Clone, Debug)]
pub struct PowerFindings {
    /// What was tested.
    pub test: Test,
    /// What was measured in each subject.
    pub measure: String,
    /// One for each later group or condition, at each combination of swept values.
    pub comparisons: Vec<Comparison>,
    /// Each measure's, in each cell.
    pub reliabilities: Vec<Reliability>,
    /// The power that was aimed at.
    pub target: f64,
}

/// Two groups or two conditions, at one combination of swept values.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The swept values and, if several pairs are compared, the name of this one.
    pub place: Place,
    /// The two groups or conditions. For an interaction, these are the groups' changes.
    pub groups: [Group; 2],
    /// The power at each size that was asked for.
    pub sizes: Vec<Size>,
    /// The subjects of all the studies, with those whose measure failed.
    pub simulated: u64,
    /// How many subjects each group needs.
    pub sample_size: SampleSize,
    /// The second less the first, in the measure's unit, unless nothing can be tested.
    pub effect: Option<f64>,
    /// The interval of that effect, if it comes from a pilot.
    pub pilot: Option<PilotInterval>,
    /// The measure's test–retest reliability in the first condition, as a mean over the groups.
    pub reliability: Option<f64>,
    /// The scores of each group that takes part.
    pub(super) scores: Vec<Moments>,
}

/// The 95% interval that a pilot gives an effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PilotInterval {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
    /// The sample for the end that is nearer to no effect. There is none if the interval holds 0.
    pub cautious_sample: Option<SampleSize>,
}

/// One group or condition, over all the studies.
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
    /// Those that would find an effect in the pilot's direction, at the weak end of its interval.
    pub power_low: Option<Share>,
    /// The same at the strong end.
    pub power_high: Option<Share>,
    /// The subjects who have no value of the measure, and so are left out of their tests.
    pub failed_subjects: u64,
    /// The studies with under two subjects in a group, or no spread. They are not significant.
    pub undefined_tests: u64,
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
    pub(super) fn new(
        place: Place,
        names: [String; 2],
        tests: &Tests,
        analysis: &Analysis,
        goal: Goal,
    ) -> Self {
        let weights = analysis.contrast.weights();
        let sample = |significant, shift| goal.sample(significant, &weights, &tests.groups, shift);
        let effect = Welch::of_sum(&weights, &tests.groups).map(|test| test.t * test.se);
        let pilot = effect.zip(analysis.margin).map(|(effect, margin)| PilotInterval {
            low: effect - margin.abs(),
            high: effect + margin.abs(),
            cautious_sample: (effect / margin > 1.0).then(|| sample(&tests.at_ends.weak, -margin)),
        });
        let measures = match analysis.contrast.test {
            Test::Condition => &tests.conditions[..],
            Test::Group | Test::Interaction => &tests.groups[..],
        };
        let in_each_group = u64::from(goal.largest) * u64::from(goal.studies);
        Self {
            place,
            groups: [0, 1].map(|side| Group { name: names[side].clone(), measure: measures[side] }),
            sizes: tests.by_size(analysis.sizes, goal.studies),
            simulated: tests.groups.len() as u64 * in_each_group,
            sample_size: sample(&tests.significant, 0.0),
            effect,
            pilot,
            reliability: None,
            scores: tests.groups.clone(),
        }
    }

    /// The effect over the root of the groups' mean variance. Where conditions are compared, that is
    /// the variance of a subject's change.
    pub fn effect_size(&self) -> Option<f64> {
        let variances: Moments = self.scores.iter().map(Moments::variance).collect();
        Some(self.effect? / variances.mean.sqrt())
    }

    /// The size from which power stays at the target, if the studies reached it.
    pub fn smallest_sample(&self) -> Option<u32> {
        self.sample_size.reached()
    }
}

impl PowerFindings {
    fn has_pilot(&self) -> bool {
        self.comparisons.iter().any(|comparison| comparison.pilot.is_some())
    }

    /// The power at each size.
    pub fn power_table(&self) -> Table {
        let mut columns = vec!["subjects", "power", "se"];
        if self.has_pilot() {
            columns.extend(["power_low", "power_high"]);
        }
        columns.extend(["effect_size", "smallest_sample", "failed_subjects", "undefined_tests"]);
        columns.extend(["studies", "reliability"]);
        let mut table = self.comparisons[0].place.table("power", &columns);
        for comparison in &self.comparisons {
            for size in &comparison.sizes {
                let mut row = Vec::from(row![size.subjects, size.power.value(), size.power.se()]);
                if self.has_pilot() {
                    row.extend(row![
                        size.power_low.map(Share::value),
                        size.power_high.map(Share::value)
                    ]);
                }
                row.extend(row![
                    comparison.effect_size(),
                    comparison.smallest_sample(),
                    size.failed_subjects as i64,
                    size.undefined_tests as i64,
                    size.power.of as i64,
                    comparison.reliability,
                ]);
                table.push(comparison.place.row(row));
            }
        }
        table
    }

    /// The measures that are compared, and the sample that they need.
    pub fn samples_table(&self) -> Table {
        let mut columns =
            vec!["first", "second", "first_mean", "second_mean", "first_sd", "second_sd"];
        columns.extend(["effect_size", "smallest_sample", "answer", "test", "measure", "effect"]);
        if self.has_pilot() {
            columns.extend(["effect_low", "effect_high", "cautious_sample"]);
        }
        let mut table = self.comparisons[0].place.table("samples", &columns);
        for comparison in &self.comparisons {
            let [first, second] = &comparison.groups;
            let answer = self.answer(comparison);
            let mut row = Vec::from(row![
                &*first.name,
                &*second.name,
                first.mean(),
                second.mean(),
                first.sd(),
                second.sd(),
                comparison.effect_size(),
                comparison.smallest_sample(),
                &*answer,
                self.test.name(),
                &*self.measure,
                comparison.effect,
            ]);
            if self.has_pilot() {
                let pilot = comparison.pilot;
                row.extend(row![
                    pilot.map(|pilot| pilot.low),
                    pilot.map(|pilot| pilot.high),
                    pilot.and_then(|pilot| pilot.cautious_sample?.reached()),
                ]);
            }
            table.push(comparison.place.row(row));
        }
        table
    }

    /// Each measure's test–retest reliability.
    pub fn reliability_table(&self) -> Table {
        let columns = ["measure", "reliability", "se", "max_correlation", "retested"];
        let place = self.reliabilities.first().map(|first| first.place.clone()).unwrap_or_default();
        let mut table = place.table(RELIABILITY, &columns);
        for one in &self.reliabilities {
            let row =
                row![one.measure, one.correlation, one.se(), one.max_correlation(), one.subjects];
            table.push(one.place.row(row));
        }
        table
    }
}

impl Findings for PowerFindings {
    fn tables(&self) -> Vec<Table> {
        vec![self.power_table(), self.samples_table(), self.reliability_table()]
    }

    fn answers(&self) -> Vec<String> {
        let mut answers = Vec::from_iter(self.comparisons.iter().map(|one| self.full_answer(one)));
        answers.push(self.method());
        answers
    }
}
