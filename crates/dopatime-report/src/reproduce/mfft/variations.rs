//! The results that Williams and Taylor state without a figure.

use dopatime_tasks::Stopped;

use super::figures::accuracy_figure;
use super::groups::Groups;
use super::pair::{DIFFERS, Pair, SLIGHT};
use super::question::{BIAS, Question, REWARD, Search, USUAL, Unstated, Varied, changed};
use super::simulator::{Curve, Simulator};
use crate::Section;
use crate::experiment::settings_section;
use crate::reproduce::check::{above, below, greatest};
use crate::reproduce::reading::Reading;
use crate::reproduce::run::settings;

struct Panel {
    name: &'static str,
    title: &'static str,
    groups: &'static [&'static str],
}

const REWARD_PANEL: Panel = Panel {
    name: "figure-variations-reward",
    title: "Reward, discount and brittleness",
    groups: &[
        "Model A",
        "half reward",
        "half brittleness",
        "steep discount",
        "low report brittleness",
    ],
};
const SEARCH_PANEL: Panel = Panel {
    name: "figure-variations-search",
    title: "Learning and search",
    groups: &["Model A", "slow learning", "no glance", "poor detection", "unmethodical search"],
};
const MEMORY_PANEL: Panel = Panel {
    name: "figure-variations-memory",
    title: "Disengagement and delay",
    groups: &["Model B", "low certainty", "slow learning in B", "late start"],
};
const APPETITE_PANEL: Panel = Panel {
    name: "figure-variations-appetite",
    title: "What appetite acts on",
    groups: &["Model B", "appetite on bias", "appetite on brittleness"],
};

const fn shown_in(panel: Panel, varied: &'static [Varied]) -> Unstated {
    Unstated::Chosen { figure: panel.name, varied }
}

const VARIATION: Question =
    Question { settings: settings!("variations"), lengths: &[5, 10, 15, 30, 60], ..USUAL };
const SMALLER_REWARD: Varied = changed("reward", "0.1:0.9:5");
const LEARNING_RATE: Varied = changed("learning_rate", "0.1:0.9:9");

pub(super) const QUESTIONS: &[Question] = &[
    Question {
        name: "reward",
        statement: "A smaller perceived reward impairs accuracy over a wide range of lengths",
        groups: &["Model A", "half reward"],
        tests: |groups| vec![groups.pair().worse_up_to(60)],
        unstated: shown_in(REWARD_PANEL, &[REWARD, BIAS, SMALLER_REWARD]),
        ..VARIATION
    },
    Question {
        name: "discount",
        statement: "Steep discounting impairs longer trials somewhat, short ones minimally, and \
                    very long ones little",
        groups: &["Model A", "steep discount"],
        lengths: &[5, 15, 60],
        tests: |groups| {
            let deficit = |seconds| groups.pair().deficit(seconds);
            vec![
                above("deficit at 15 s", deficit(15), DIFFERS),
                below("at 5 s", deficit(5), DIFFERS),
                below("at 60 s", deficit(60), DIFFERS),
                above("deficit at 15 s beyond that at 5 s", deficit(15) - deficit(5), DIFFERS),
            ]
        },
        unstated: Unstated::Searched {
            title: "Steep discounting, with the best values found",
            searches: &[Search::ordinary("discount", |_| vec![0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95])],
        },
        or_else: "Discounting weakens work in all but the last seconds before the reward. A 5 s \
                  trial has no time to spare, so it loses as much as a 15 s one.",
        ..VARIATION
    },
    Question {
        name: "report-brittleness",
        statement: "With low brittleness of communication, accuracy is very poor and little \
                    affected by what was learnt",
        groups: &["Model A", "low report brittleness"],
        lengths: &[5, 15, 60],
        tests: |groups| {
            let pair = groups.pair();
            let gain = |accuracy: &Curve| accuracy[&60] - accuracy[&5];
            let share = gain(pair.changed) / gain(pair.control);
            vec![
                above("deficit at 15 s", pair.deficit(15), 0.1),
                below("gain from 5 to 60 s as a share of controls'", share, 0.25),
            ]
        },
        unstated: Unstated::Searched {
            title: "Low brittleness of communication, with the best values found",
            searches: &[Search::ordinary("report_brittleness", |_| vec![0.0, 0.5, 1.0, 2.0])],
        },
        readings: &[Reading::Report],
        or_else: "The report is a softmax between the best guess and a random answer, so even with \
                  no brittleness the best guess is given half the time, and learning still shows.",
        ..VARIATION
    },
    Question {
        name: "learning-rate",
        statement: "A higher learning rate is generally better",
        groups: &["Model A", "slow learning"],
        lengths: &[5, 10, 15, 30],
        tests: |groups| vec![groups.pair().worse_up_to(30)],
        unstated: shown_in(SEARCH_PANEL, &[REWARD, BIAS, LEARNING_RATE]),
        ..VARIATION
    },
    Question {
        name: "early-disengagement",
        statement: "A high learning rate can do harm, by ending the search early",
        groups: &["Model B", "slow learning in B"],
        lengths: &[60],
        tests: |groups| {
            vec![above(
                "slow learners' lead at 60 s in Model B",
                -groups.pair().deficit(60),
                DIFFERS,
            )]
        },
        unstated: shown_in(MEMORY_PANEL, &[REWARD, BIAS, LEARNING_RATE]),
        ..VARIATION
    },
    Question {
        name: "no-decline-in-A",
        statement: "Changing a parameter of Model A does not make accuracy decline in long trials",
        groups: &[
            "Model A",
            "half reward",
            "steep discount",
            "low report brittleness",
            "slow learning",
        ],
        tests: |groups| {
            let fall = greatest(groups.pairs().map(Pair::largest_fall));
            vec![below("largest fall with length over four changes", fall, DIFFERS)]
        },
        unstated: shown_in(
            REWARD_PANEL,
            &[
                REWARD,
                BIAS,
                SMALLER_REWARD,
                changed("discount", "0.1:0.9:5"),
                changed("report_brittleness", "0:4:5"),
                LEARNING_RATE,
            ],
        ),
        ..VARIATION
    },
    Question {
        name: "reward-or-brittleness",
        place: "Discussion",
        statement: "The effects of brittleness and of perceived reward cannot be told apart",
        groups: &["half reward", "half brittleness"],
        tests: |groups| {
            let gap = greatest(groups.pair().deficits().map(f64::abs));
            vec![below("largest gap between halving one and the other", gap, DIFFERS)]
        },
        unstated: shown_in(REWARD_PANEL, &[BIAS]),
        ..VARIATION
    },
    Question {
        name: "certainty",
        statement: "A lower certainty threshold impairs long trials most",
        groups: &["Model B", "low certainty"],
        lengths: &[5, 30],
        tests: |groups| {
            let excess = groups.pair().deficit(30) - groups.pair().deficit(5);
            vec![above("deficit at 30 s beyond that at 5 s", excess, DIFFERS)]
        },
        unstated: shown_in(MEMORY_PANEL, &[REWARD, BIAS, changed("certainty", "0.15:0.95:9")]),
        ..VARIATION
    },
    Question {
        name: "delay",
        statement: "The effect of a start delay shrinks as trials get longer",
        groups: &["Model B", "late start"],
        lengths: &[5, 10, 15],
        tests: |groups| {
            let deficit = |seconds| groups.pair().deficit(seconds);
            vec![
                above("deficit at 5 s beyond that at 10 s", deficit(5) - deficit(10), DIFFERS),
                below("deficit at 15 s", deficit(15), SLIGHT),
            ]
        },
        unstated: shown_in(MEMORY_PANEL, &[REWARD, BIAS]),
        ..VARIATION
    },
    Question {
        name: "appetite-on-brittleness",
        statement: "Appetite is much less impairing when it acts on brittleness than on action bias",
        groups: &["Model B", "appetite on bias", "appetite on brittleness"],
        lengths: &[5, 10, 15],
        tests: |groups| {
            let totals: Vec<f64> = groups.pairs().map(|pair| pair.deficits().sum()).collect();
            let [on_bias, on_brittleness] = totals[..] else { unreachable!("there are two pairs") };
            vec![below("ratio of mean deficits up to 15 s", on_brittleness / on_bias, 0.5)]
        },
        unstated: shown_in(APPETITE_PANEL, &[REWARD, BIAS, changed("appetite_gain", "1:6:6")]),
        readings: &[Reading::AppetiteOnBrittleness],
        ..VARIATION
    },
    Question {
        name: "glance",
        place: "Experimental",
        statement: "Without recognition at a glance, the model learns much more slowly",
        groups: &["Model A", "no glance"],
        lengths: &[5],
        tests: |groups| vec![above("deficit at 5 s", groups.pair().deficit(5), 0.1)],
        unstated: shown_in(SEARCH_PANEL, &[REWARD, BIAS]),
        ..VARIATION
    },
    Question {
        name: "detection",
        place: "Experimental",
        statement: "Poor detection of differences impairs all lengths, and gives no decline",
        groups: &["Model A", "poor detection"],
        tests: |groups| vec![groups.pair().worse_up_to(60), groups.pair().never_declines()],
        unstated: shown_in(SEARCH_PANEL, &[REWARD, BIAS, changed("detection", "0.05:0.2:4")]),
        ..VARIATION
    },
    Question {
        name: "method",
        place: "Experimental",
        statement: "Methodical search helps in short trials but not long ones, and its lack gives \
                    no decline",
        groups: &["Model A", "unmethodical search"],
        tests: |groups| {
            let pair = groups.pair();
            vec![
                above("deficit at 5 s", pair.deficit(5), DIFFERS),
                below("at 60 s", pair.deficit(60), DIFFERS),
                pair.never_declines(),
            ]
        },
        unstated: shown_in(SEARCH_PANEL, &[REWARD, BIAS, changed("unsystematic_value", "0.6:1:5")]),
        ..VARIATION
    },
];

pub(super) fn section(simulator: &Simulator) -> Result<Section, Stopped> {
    let experiment = simulator.run.experiment(settings!("variations"));
    let mut section = Section::new(
        "Results without a figure",
        "The paper reports these in words. Each group differs from Model A or Model B in one way, \
         by an amount that we chose. The table lists those amounts.",
    );
    for Panel { name, title, groups } in [REWARD_PANEL, SEARCH_PANEL, MEMORY_PANEL, APPETITE_PANEL]
    {
        let groups = Groups::named(&experiment, groups);
        section.figures.push(accuracy_figure(name, title, &groups, simulator.run)?);
    }
    let mut changes = settings_section(&experiment).tables.remove(0);
    changes.name = "variations".into();
    Ok(section.listing(changes))
}
