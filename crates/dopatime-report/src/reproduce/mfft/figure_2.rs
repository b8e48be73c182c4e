//! Williams and Taylor's Figure 2.

use dopatime_runner::{Changes, Setting};
use dopatime_tasks::{Stopped, Value};

use super::figures::accuracy_figure;
use super::groups::Groups;
use super::pair::{DIFFERS, gains};
use super::question::{BIAS, Question, REWARD, USUAL, Unstated, Varied, changed};
use super::simulator::Simulator;
use crate::Section;
use crate::reproduce::check::{above, below, least};
use crate::reproduce::run::settings;

struct Panel {
    name: &'static str,
    title: &'static str,
    settings: &'static str,
}

const PANELS: [Panel; 5] = [
    Panel { name: "2a", title: "action bias, in Model A", settings: settings!("2a") },
    Panel { name: "2b", title: "a one-tailed dopamine appetite", settings: settings!("2b") },
    Panel { name: "2c", title: "a two-tailed dopamine appetite", settings: settings!("2c") },
    Panel { name: "2d", title: "a working memory deficit", settings: settings!("2d") },
    Panel {
        name: "2e",
        title: "a working memory deficit and a late start",
        settings: settings!("2e"),
    },
];

const ACTION_BIAS: &[Varied] = &[REWARD, BIAS, changed("action_bias", "0.1:2:20")];
const APPETITE: &[Varied] = &[REWARD, BIAS, changed("appetite_gain", "0.2:6:30")];
const BLUR: &[Varied] = &[REWARD, BIAS, changed("memory_blur", "0.01:0.12:23")];

pub(super) const QUESTIONS: &[Question] = &[
    Question {
        name: "2a",
        place: "Figure 2a",
        statement: "A bias towards play makes accuracy worse throughout, but never makes it decline \
                    with trial length",
        settings: settings!("2a"),
        tests: |groups| vec![groups.pair().worse_up_to(15), groups.pair().never_declines()],
        lengths: &[5, 10, 15, 30, 60],
        unstated: Unstated::Chosen { figure: "figure-2a", varied: ACTION_BIAS },
        ..USUAL
    },
    Question {
        name: "2b",
        place: "Figure 2b",
        statement: "A one-tailed appetite impairs long trials, and short ones hardly",
        settings: settings!("2b"),
        tests: |groups| groups.pair().long_trials_suffer(),
        lengths: &[5, 15],
        unstated: Unstated::Chosen { figure: "figure-2b", varied: APPETITE },
        ..USUAL
    },
    Question {
        name: "2c",
        place: "Figure 2c",
        statement: "A two-tailed appetite gives larger deficits at 5 and 15 s than at 10 s, and a \
                    decline from 10 to 15 s",
        settings: settings!("2c"),
        tests: |groups| groups.pair().both_ends_suffer(),
        unstated: Unstated::Chosen { figure: "figure-2c", varied: APPETITE },
        ..USUAL
    },
    Question {
        name: "2d",
        place: "Figure 2d",
        statement: "Faster memory blur impairs long trials, and short ones hardly",
        settings: settings!("2d"),
        tests: |groups| groups.pair().long_trials_suffer(),
        lengths: &[5, 15],
        unstated: Unstated::Chosen { figure: "figure-2d", varied: BLUR },
        ..USUAL
    },
    Question {
        name: "2e",
        place: "Figure 2e",
        statement: "Faster blur with a 3 s delay gives larger deficits at 5 and 15 s than at 10 s, \
                    and a decline from 10 to 15 s",
        settings: settings!("2e"),
        tests: |groups| groups.pair().both_ends_suffer(),
        unstated: Unstated::Chosen { figure: "figure-2e", varied: BLUR },
        ..USUAL
    },
    Question {
        name: "controls",
        place: "Summary",
        statement: "Model controls improve from 5 to 10 to 15 s, as real ones do",
        settings: settings!("variations"),
        groups: &["Model A", "Model B"],
        tests: |groups| {
            let [model_a, model_b] = &groups.accuracy[..] else {
                unreachable!("there are two groups")
            };
            vec![
                above("smaller gain in Model A", least(gains(model_a)), DIFFERS),
                above("in Model B", least(gains(model_b)), DIFFERS),
            ]
        },
        unstated: Unstated::Chosen { figure: "figure-2b", varied: &[REWARD, BIAS] },
        ..USUAL
    },
    Question {
        name: "short-trials-in-A",
        place: "Discussion",
        statement: "Model A cannot give a larger deficit at 5 s than at 10 s",
        settings: settings!("2a"),
        lengths: &[5, 10],
        tests: |groups| {
            let excess = groups.pair().deficit(5) - groups.pair().deficit(10);
            vec![below("deficit at 5 s beyond that at 10 s", excess, DIFFERS)]
        },
        unstated: Unstated::Chosen { figure: "figure-2a", varied: ACTION_BIAS },
        or_else: "Time lost to play costs most where there is least time, so action bias alone can \
                  give its largest deficit at 5 s. What Model A cannot give is the decline.",
        ..USUAL
    },
];

/// Some changes in words, such as “one-tailed, appetite gain 2.3”.
fn described(changes: &Changes) -> String {
    let mut words = Vec::new();
    for (parameter, setting) in changes {
        let Setting::Fixed(value) = setting else { unreachable!("all subjects are alike") };
        words.push(match value {
            Value::Number(_) => format!("{} {value}", parameter.replace('_', " ")),
            _ => value.to_string(),
        });
    }
    words.join(", ")
}

pub(super) fn section(simulator: &Simulator) -> Result<Section, Stopped> {
    let mut section = Section::new(
        "Figure 2",
        "Accuracy on the Matching Familiar Figures Task (MFFT). Of the values that set the ADHD group \
         apart, only the 3 s delay is the paper's. Our copy lacks the others, so we chose them to \
         show the pattern that the paper describes. A deficit is the controls' accuracy less the \
         other group's. The tests have trials of their own, so their numbers may differ from a \
         figure's in the third decimal.",
    );
    for Panel { name, title, settings } in PANELS {
        let groups = Groups { experiment: simulator.run.experiment(settings) };
        let title = format!("Figure {name}: {title}");
        let mut figure =
            accuracy_figure(&format!("figure-{name}"), &title, &groups, simulator.run)?;
        // As in the paper, the legend says what sets the ADHD group apart.
        let changes = described(&groups.experiment.groups()["ADHD"]);
        figure.series[0].label = "model controls".into();
        figure.series[1].label = format!("model ADHD: {changes}");
        section.figures.push(figure);
    }
    Ok(section)
}
