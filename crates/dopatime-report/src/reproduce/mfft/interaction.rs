//! The paper's discussion of how cognitive deficits and state regulation act on each other.

use dopatime_tasks::Stopped;

use super::figures::accuracy_figure;
use super::groups::{Groups, Whose};
use super::pair::SLIGHT;
use super::question::{BIAS, Question, REWARD, Simulated, USUAL, Unstated, changed};
use super::simulator::{Curve, Sample, Simulator};
use crate::reproduce::check::{Inequality, above};
use crate::reproduce::run::settings;
use crate::{Figure, Section, Series, Style};

/// The tests are at the length at which each mechanism alone does least harm.
const SECONDS: u32 = 10;

fn each_feeds_the_other(groups: &Simulated) -> Vec<Inequality> {
    let [control, appetite, deficits, both] = [0, 1, 2, 3];
    let accuracy = |group: usize| groups.accuracy[group][&SECONDS];
    let ruled = |group: usize| groups.conduct[group].ruled_by_appetite[&SECONDS];
    let inspections = |group: usize| groups.conduct[group].inspections[&SECONDS];
    let cost_alone = accuracy(control) - accuracy(appetite);
    let cost_with_deficits = accuracy(deficits) - accuracy(both);
    vec![
        above(
            "at 10 s, rise with cognitive deficits in the share of seconds that appetite rules",
            ruled(both) - ruled(appetite),
            0.05,
        ),
        above(
            "share of their inspections that appetite then takes away",
            1.0 - inspections(both) / inspections(deficits),
            0.1,
        ),
        above(
            "deficit with both beyond the sum of each alone",
            cost_with_deficits - cost_alone,
            SLIGHT,
        ),
    ]
}

pub(super) const QUESTIONS: &[Question] = &[Question {
    name: "interaction",
    place: "Discussion",
    statement: "Cognitive deficits cause a lack of reward in which appetite rules behaviour, and \
                appetite in turn prevents the pictures from being explored",
    settings: settings!("interaction"),
    groups: &["control", "appetite", "cognitive deficits", "both"],
    lengths: &[SECONDS],
    needs_conduct: true,
    tests: each_feeds_the_other,
    unstated: Unstated::Chosen {
        figure: "figure-interaction",
        varied: &[
            REWARD,
            BIAS,
            changed("appetite_gain", "0.5:4:8"),
            changed("memory_blur", "0.01:0.09:5"),
        ],
    },
    ..USUAL
}];

pub(super) fn section(simulator: &Simulator) -> Result<Section, Stopped> {
    let groups = Groups { experiment: simulator.run.experiment(settings!("interaction")) };
    let title = "The two mechanisms, apart and together";
    let accuracy = accuracy_figure("figure-interaction", title, &groups, simulator.run)?;

    let by_length = |name, title, measure| {
        let mut figure = Figure::new(name, title, "Trial length (s)", measure);
        figure.x.limits = Some((0.0, 17.0));
        figure
    };
    let mut ruled = by_length(
        "figure-interaction-appetite",
        "Cognitive deficits let appetite rule",
        "Share of seconds ruled by appetite",
    )
    .between(0.0, 1.0)
    .captioned("Appetite rules a second if its drive makes play worth more than any work.");
    let mut inspections = by_length(
        "figure-interaction-inspections",
        "Appetite cuts the search short",
        "Pictures inspected in a trial",
    )
    .between(0.0, 6.5)
    .captioned("A picture counts each time that it is inspected.");
    let groups = groups.with(Whose::Controls, "trial_seconds", "5,10,15");
    let names = groups.experiment.groups().keys();
    for (colour, (name, settings)) in names.zip(groups.settings()).enumerate() {
        let conduct = simulator.conduct(&settings, Sample { trials: 1 << 17, stream: 0 })?;
        let series = |curve: &Curve| {
            let points = curve.iter().map(|(&seconds, &value)| (seconds.into(), value));
            Series::line(name, colour, points).drawn(Style::Marked)
        };
        if settings.contains_key("appetite_gain") {
            ruled.series.push(series(&conduct.ruled_by_appetite));
        }
        inspections.series.push(series(&conduct.inspections));
    }

    let section = Section::new(
        "How the mechanisms interact",
        "The paper's discussion says that its two mechanisms act on each other, but has no figure \
         of that. Here the appetite is that of Figure 2b, and the cognitive deficits are those of \
         Figure 2e.",
    );
    Ok(section.showing([accuracy, ruled, inspections]))
}
