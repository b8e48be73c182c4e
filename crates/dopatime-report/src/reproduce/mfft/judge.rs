//! From a question to its verdict, with the values and readings that it rests on.

use dopatime_tasks::{Stopped, Value};

use super::figures::accuracy_figure;
use super::groups::{Groups, Whose};
use super::question::{Question, Search, Unstated, Varied};
use super::ranges::Range;
use super::search::Found;
use super::simulator::{Sample, Simulator};
use crate::Figure;
use crate::reproduce::check::Inequality;
use crate::reproduce::claim::{Claim, PAPER, Verdict};
use crate::reproduce::reading::Reading;

/// An accuracy from this sample has a standard error of at most 0.002.
const SAMPLE: Sample = Sample { trials: 1 << 16, stream: 0 };

/// What the paper's pseudocode does in place of one of our readings.
struct Alternative {
    instead_of: Reading,
    parameter: &'static str,
    value: Value,
}

const ALTERNATIVES: [Alternative; 2] = [
    // A child as brittle as this gives its best guess unless it has next to none.
    Alternative {
        instead_of: Reading::Report,
        parameter: "report_brittleness",
        value: Value::Number(1e4),
    },
    Alternative {
        instead_of: Reading::BlurOffTask,
        parameter: "blur_on_task",
        value: Value::Flag(true),
    },
];

pub(super) struct Judgement {
    pub claim: Claim,
    pub ranges: Vec<Range>,
    pub found: Vec<Found>,
    /// The groups with the values that a search found.
    pub figure: Option<Figure>,
}

pub(super) fn judge(question: &Question, simulator: &Simulator) -> Result<Judgement, Stopped> {
    let groups = Groups::named(&simulator.run.experiment(question.settings), question.groups);
    match question.unstated {
        Unstated::Chosen { figure, varied } => {
            with_chosen_values(question, &groups, figure, varied, simulator)
        }
        Unstated::Searched { title, searches } => {
            with_best_values(question, &groups, title, searches, simulator)
        }
    }
}

/// The claim with its `tests` on `groups`, and the readings that they need.
fn tested_claim(
    question: &Question,
    groups: &Groups,
    tests: Vec<Inequality>,
    simulator: &Simulator,
) -> Result<Claim, Stopped> {
    let mut claim = Claim::new(question.name, PAPER, question.place, question.statement)
        .needing(question.readings)
        .or_else(question.or_else);
    for test in tests {
        claim = claim.tested(test);
    }
    for Alternative { instead_of, parameter, value } in ALTERNATIVES {
        let tests =
            question.ask(&groups.with(Whose::Controls, parameter, value), simulator, SAMPLE)?;
        if Verdict::on(tests.iter().map(Inequality::holds)) != claim.verdict() {
            claim = claim.needing(&[instead_of]);
        }
    }
    Ok(claim)
}

fn with_chosen_values(
    question: &Question,
    groups: &Groups,
    figure: &str,
    varied: &'static [Varied],
    simulator: &Simulator,
) -> Result<Judgement, Stopped> {
    let mut ranges = Vec::new();
    let mut our_values = Vec::new();
    let mut holds_for = Vec::new();
    for varied in varied {
        let range = Range::new(question, groups, varied, simulator)?;
        our_values.push(format!("{} {}", range.name(), range.our_value));
        holds_for.push(format!("{} {}", range.name(), range.holds_for));
        ranges.push(range);
    }
    let tests = question.ask(groups, simulator, SAMPLE)?;
    let claim = tested_claim(question, groups, tests, simulator)?
        .beside(figure)
        .choosing(our_values.join(", "))
        .noting(format!(
            "Varied one at a time, they pass every test at: {}.",
            holds_for.join("; ")
        ));
    Ok(Judgement { claim, ranges, found: Vec::new(), figure: None })
}

fn with_best_values(
    question: &Question,
    groups: &Groups,
    title: &str,
    searches: &'static [Search],
    simulator: &Simulator,
) -> Result<Judgement, Stopped> {
    let mut found = Vec::new();
    for search in searches {
        found.push(Found::new(question, groups, search, simulator)?);
    }
    let best = &found[0];
    let name = format!("figure-best-{}", question.name);
    let figure = accuracy_figure(&name, title, &best.groups, simulator.run)?;

    let tests = [&best.tests.others[..], std::slice::from_ref(&best.tests.goal)].concat();
    let mut claim = tested_claim(question, &best.groups, tests, simulator)?
        .beside(name)
        .choosing(best.values())
        .noting(best.gain());
    for further in found[1..].iter().filter(|further| further.tests.others_pass()) {
        let goal = &further.tests.goal;
        claim = claim.noting(format!(
            "The verdict leaves out {}. Among {}, the {} comes to {:.3}, with {}.",
            further.search.among,
            further.tried,
            goal.what,
            goal.value,
            further.values()
        ));
    }
    Ok(Judgement { claim, ranges: Vec::new(), found, figure: Some(figure) })
}
