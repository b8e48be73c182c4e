//! The report of power.

use dopatime_study::power::Size;
use dopatime_study::{PowerFindings, Share, Test};
use dopatime_tasks::Task;

use super::{MOST, Mark, Reported, shares};
use crate::{Figure, Section, Style};

impl Reported for PowerFindings {
    const QUESTION: &str = "power";

    fn sections(&self, _: &Task) -> Vec<Section> {
        let y = "Share of studies that are significant";
        let has_pilot = self.comparisons.iter().any(|comparison| comparison.pilot.is_some());
        let bands = match has_pilot {
            true => {
                "Bands reach from the power at one end of the pilot's 95% interval to that at the other."
            }
            false => "Bands are ±1.96 standard errors.",
        };
        let mut figure = Figure::new("figure-power", "Power", "Subjects in each group", y)
            .between(-0.02, 1.02)
            .captioned(bands);
        for (colour, comparison) in self.comparisons.iter().take(MOST).enumerate() {
            let mark = |&Size { subjects, power, .. }: &Size| Mark {
                x: subjects.into(),
                share: power.value(),
                se: power.se(),
            };
            let marks: Vec<_> = comparison.sizes.iter().map(mark).collect();
            let mut series = shares(&comparison.place.to_string(), colour, &marks);
            if has_pilot {
                let ends = |size: &Size| {
                    let end = |share: Option<Share>| share.unwrap_or(size.power).value();
                    (end(size.power_low), end(size.power_high))
                };
                series = series.within(comparison.sizes.iter().map(ends));
            }
            figure.series.push(series.drawn(Style::Marked));
        }

        let test = format!(
            "Each study {}. A test that is undefined is not significant.",
            self.test.method()
        );
        let effect = match self.test {
            Test::Group => {
                "The effect size is the second mean less the first, over the root of their mean variance."
            }
            Test::Condition => {
                "The effect size is the mean change from the first condition to the second, over the SD of subjects' changes."
            }
            Test::Interaction => {
                "The means and SDs are of subjects' changes between conditions. The effect size is the second mean less the first, over the root of their mean variance."
            }
        };
        let reliability = "Reliability is the correlation between two sessions of the same subjects. \
                           A measure cannot correlate with anything else by more than its square root.";
        vec![
            Section::new("Power", test).showing(vec![figure]).listing(self.power_table()),
            Section::new("What is compared", effect).listing(self.samples_table()),
            Section::new("Reliability", reliability).listing(self.reliability_table()),
        ]
    }
}
