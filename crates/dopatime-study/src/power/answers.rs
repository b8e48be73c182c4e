//! What the studies say of power, in words.

use super::reliability::max_correlation;
use super::{Comparison, PilotInterval, PowerFindings, SampleSize, Test};

/// A group of more subjects than this is not a practical one.
const PRACTICAL_SAMPLE: f64 = 1000.0;
/// A reliability below this is within the error of the simulation from 0.
const NEXT_TO_NONE: f64 = 0.1;

impl Comparison {
    /// The subjects of all the studies who have the measure.
    fn measured(&self) -> f64 {
        self.scores.iter().map(|group| group.count).sum()
    }

    /// So many subjects, in words.
    fn sample(&self, size: impl Into<f64>) -> String {
        let each = if self.scores.len() > 1 { " in each group" } else { "" };
        format!("{} subjects{each}", size.into())
    }

    fn pilot_answer(&self, effect: f64, pilot: PilotInterval) -> String {
        let PilotInterval { low, high, cautious_sample } = pilot;
        // Three digits of the interval's width.
        let digits = (2.0 - (high - low).log10().floor()).clamp(0.0, 15.0) as usize;
        let consequence = match cautious_sample {
            Some(SampleSize::Reached(size)) => format!("its weak end needs {}", self.sample(size)),
            Some(SampleSize::About(size)) => {
                format!("its weak end needs about {}", self.sample(size))
            }
            Some(_) => {
                "its weak end is next to no effect, so no sample is sure to be enough".into()
            }
            None => "that includes no effect, so no sample is sure to be enough".into(),
        };
        let [first, second] = self.groups.each_ref().map(|group| &group.name);
        format!(
            "the pilot's effect, {second} less {first}, is {effect:.digits$} (95% interval {low:.digits$} to {high:.digits$}), and {consequence}"
        )
    }
}

impl PowerFindings {
    /// The sample that a `comparison` needs.
    pub(super) fn answer(&self, comparison: &Comparison) -> String {
        let target = self.target;
        let measured = comparison.measured();
        match comparison.sample_size {
            SampleSize::Reached(size) => {
                format!("power reaches {target} with {}", comparison.sample(size))
            }
            SampleSize::About(size) => {
                let largest =
                    comparison.sample(comparison.sizes[comparison.sizes.len() - 1].subjects);
                format!(
                    "power does not reach {target} with {largest}; the effect size suggests about {size}"
                )
            }
            SampleSize::AtLeast(size) if size > PRACTICAL_SAMPLE => {
                let compared = match self.test {
                    Test::Group => "groups",
                    Test::Condition => "conditions",
                    Test::Interaction => "groups' changes",
                };
                format!(
                    "the {compared} do not measurably differ in {measured} simulated subjects, so no practical sample reaches a power of {target}: it would take at least {}",
                    comparison.sample(size)
                )
            }
            SampleSize::AtLeast(size) => format!(
                "more studies are needed to tell what sample reaches a power of {target}: {measured} simulated subjects show only that it takes at least {}",
                comparison.sample(size)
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

    /// The same, with its place, the subjects that it lacks, and what a pilot leaves open.
    pub(super) fn full_answer(&self, comparison: &Comparison) -> String {
        let mut answer = self.answer(comparison);
        let failed = 100.0 * (1.0 - comparison.measured() / comparison.simulated as f64);
        if failed > 0.0 {
            let share = if failed < 0.05 { "under 0.1".into() } else { format!("{failed:.1}") };
            answer += &format!(
                " (the measure fails in {share}% of subjects, who are left out of the tests)"
            );
        }
        if let Some((effect, pilot)) = comparison.effect.zip(comparison.pilot) {
            answer += &format!("; {}", comparison.pilot_answer(effect, pilot));
        }
        comparison.place.say(answer)
    }

    /// How each study is analysed and, if there is one comparison, how reliable its measure is.
    pub(super) fn method(&self) -> String {
        let mut method =
            format!("each study measures {}, and {}", self.measure, self.test.method());
        if let [Comparison { reliability: Some(reliability), .. }] = self.comparisons[..] {
            let most = max_correlation(reliability);
            method += &match reliability < NEXT_TO_NONE {
                true => "; the measure has next to no test–retest reliability, as these subjects hardly differ in it".into(),
                false => format!(
                    "; the measure's test–retest reliability is {reliability:.2}, so it can correlate with symptoms by at most {most:.2}"
                ),
            };
        }
        method
    }
}
