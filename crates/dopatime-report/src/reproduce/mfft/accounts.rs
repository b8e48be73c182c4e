//! The paper's three accounts of what children with ADHD do.

use super::pair::{Pair, SLIGHT};
use super::question::{Controls, Question, Search, Simulated, USUAL, Unstated};
use crate::Section;
use crate::reproduce::check::{Inequality, below};
use crate::reproduce::run::settings;

/// Appetite starts to tell once its drive makes up the lead that work has over play. The drive is
/// the gain times a gap of about 0.4 to 0.7, so these are the gains that matter.
fn gains(controls: Controls) -> Vec<f64> {
    let lead_of_work = controls.reward - controls.action_bias;
    (28..=52).map(|twentieths| lead_of_work * f64::from(twentieths) / 20.0).collect()
}

/// From 0.02 to about 0.11, each 8% above the last.
fn blurs(_: Controls) -> Vec<f64> {
    (0..23).map(|step| 0.02 * 1.08_f64.powi(step)).collect()
}

/// The paper allows a negative action bias, but it is far from a common-sense value at this size.
const fn averse_to_play(ordinary: Search) -> Search {
    let controls = || {
        let mut all = Vec::new();
        for reward in [0.5, 1.0, 4.0] {
            for action_bias in [-2.0, -8.0, -32.0] {
                all.push(Controls { reward, action_bias });
            }
        }
        all
    };
    Search { among: "controls with a strongly negative action bias", controls, ..ordinary }
}

const GAIN: Search = Search::ordinary("appetite_gain", gains);
const BLUR: Search = Search::ordinary("memory_blur", blurs);

const NOT_LEVEL: &str = "Children with ADHD were level with controls at 10 s. The model's deficit \
                         dips there, but does not close.";

fn each_mechanism_has_its_own_end(groups: &Simulated) -> Vec<Inequality> {
    let [control, both, appetite, late_start] = &groups.accuracy[..] else {
        unreachable!("there are four groups")
    };
    let deficit = |changed, seconds| Pair { control, changed }.deficit(seconds);
    let mut tests = vec![
        below("deficit at 5 s from the appetite alone", deficit(appetite, 5), SLIGHT),
        below("at 15 s from the late start alone", deficit(late_start, 15), SLIGHT),
    ];
    tests.extend(Pair { control, changed: both }.like_the_children());
    tests
}

pub(super) const QUESTIONS: &[Question] = &[
    Question {
        name: "state-regulation",
        place: "Summary",
        statement: "State regulation accounts for the children's results at all three lengths",
        settings: settings!("2c"),
        tests: |groups| groups.pair().like_the_children(),
        unstated: Unstated::Searched {
            title: "A two-tailed appetite, with the best values found",
            searches: &[GAIN, averse_to_play(GAIN)],
        },
        or_else: NOT_LEVEL,
        ..USUAL
    },
    Question {
        name: "cognitive-deficit",
        place: "Summary",
        statement: "Cognitive deficits account for the children's results at all three lengths",
        settings: settings!("2e"),
        tests: |groups| groups.pair().like_the_children(),
        unstated: Unstated::Searched {
            title: "Faster blur and a 3 s delay, with the best values found",
            searches: &[BLUR, averse_to_play(BLUR)],
        },
        or_else: NOT_LEVEL,
        ..USUAL
    },
    Question {
        name: "both-mechanisms",
        place: "Discussion",
        statement: "The children's results may come from both: a cognitive deficit in short \
                    trials, and state regulation in long ones",
        settings: settings!("both-mechanisms"),
        groups: &["control", "both", "appetite alone", "late start alone"],
        tests: each_mechanism_has_its_own_end,
        unstated: Unstated::Searched {
            title: "A one-tailed appetite and a delay of 1 s, with the best values found",
            searches: &[GAIN, averse_to_play(GAIN)],
        },
        or_else: NOT_LEVEL,
        ..USUAL
    },
];

/// Its figures come from the searches.
pub(super) fn section() -> Section {
    Section::new(
        "Accounts of the children",
        "The paper compares its models with the children of Sonuga-Barke (2002). Controls improved \
         from 5 to 10 to 15 s. Children with ADHD were worse at 5 and 15 s, were level at 10 s, and \
         declined from 10 to 15 s. The paper offers three accounts of that. For each, we search the \
         values that it does not state for the least deficit at 10 s with which the rest of the \
         pattern holds. The paper says that its values are “fairly standard or common-sense”, so \
         the verdicts are for controls who have no dislike of play.",
    )
}
