//! The report of power.

use dopatime_study::PowerFindings;
use dopatime_study::power::Size;

use super::{MOST, Mark, Reported, shares};
use crate::{Figure, Section, Style};

impl Reported for PowerFindings {
    const QUESTION: &str = "power";

    fn sections(&self) -> Vec<Section> {
        let y = "Share of studies that are significant";
        let mut figure = Figure::new("figure-power", "Power", "Subjects in each group", y)
            .between(-0.02, 1.02)
            .captioned("Bands are ±1.96 standard errors.");
        for (colour, comparison) in self.comparisons.iter().take(MOST).enumerate() {
            let mark = |&Size { subjects, power, .. }: &Size| Mark {
                x: subjects.into(),
                share: power.value(),
                se: power.se(),
            };
            let marks: Vec<_> = comparison.sizes.iter().map(mark).collect();
            let series = shares(&comparison.place.to_string(), colour, &marks);
            figure.series.push(series.drawn(Style::Marked));
        }
        let test = "Each study compares the two groups by Welch's test. A test that is undefined is not significant.";
        let effect = "The effect size is the second mean less the first, over the root of their mean variance.";
        vec![
            Section::new("Power", test).showing(vec![figure]).listing(self.power_table()),
            Section::new("Groups", effect).listing(self.samples_table()),
        ]
    }
}
