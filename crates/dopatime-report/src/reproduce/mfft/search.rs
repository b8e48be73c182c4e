//! The values with which a claim comes nearest to passing its last test, while it passes the rest.
//!
//! The best of many noisy estimates is partly luck. So the leaders of each round are simulated
//! afresh, with more trials, and what is reported comes from trials that had no part in the ranking.

use dopatime_runner::Table;
use dopatime_tasks::{Stopped, row};
use rayon::prelude::*;

use super::groups::{Groups, Whose};
use super::question::{Controls, Question, Search};
use super::simulator::{Sample, Simulator};
use crate::Section;
use crate::reproduce::check::{Inequality, greatest, least};

struct Round {
    sample: Sample,
    /// The number of candidates that go on.
    keeps: usize,
}

const ROUNDS: [Round; 3] = [
    Round { sample: Sample { trials: 1 << 11, stream: 1 }, keeps: 64 },
    Round { sample: Sample { trials: 1 << 14, stream: 2 }, keeps: 12 },
    Round { sample: Sample { trials: 1 << 16, stream: 3 }, keeps: 12 },
];
/// An accuracy from this sample has a standard error of about 0.001.
const FRESH: Sample = Sample { trials: 1 << 18, stream: 4 };
/// The ranking wants the other tests passed by this much, so that they also pass on fresh trials.
const SAFETY: f64 = 0.003;
/// Giving up some of another test gains about as much on the last, so a shortfall must cost more.
const PENALTY: f64 = 3.0;

pub(super) const COLUMNS: [&str; 9] = [
    "claim",
    "test",
    "needs",
    "at first",
    "best",
    "others pass",
    "reward",
    "action_bias",
    "changed",
];

/// One point of a search's grid.
#[derive(Clone, Copy)]
struct Candidate {
    controls: Controls,
    value: f64,
}

impl Candidate {
    fn groups(self, groups: &Groups, search: &Search) -> Groups {
        groups
            .with(Whose::Controls, "reward", self.controls.reward)
            .with(Whose::Controls, "action_bias", self.controls.action_bias)
            .with(Whose::Changed, search.parameter, self.value)
    }
}

/// A candidate's tests, which a search treats in two ways.
#[derive(Clone)]
pub(super) struct Tests {
    /// The test to come as near to passing as possible.
    pub goal: Inequality,
    /// The tests that must pass.
    pub others: Vec<Inequality>,
}

impl Tests {
    fn new(mut all: Vec<Inequality>) -> Self {
        Self { goal: all.pop().expect("a claim has a test"), others: all }
    }

    pub fn others_pass(&self) -> bool {
        self.others.iter().all(Inequality::holds)
    }

    fn merit(&self) -> f64 {
        let shortfall: f64 = self.others.iter().map(|test| (SAFETY - test.margin()).max(0.0)).sum();
        self.goal.margin() - PENALTY * shortfall
    }
}

/// The outcome of a search.
pub(super) struct Found {
    pub search: &'static Search,
    /// The groups with the best values, and their tests on fresh trials.
    pub groups: Groups,
    pub tests: Tests,
    best: Candidate,
    goal_at_start: f64,
    /// The grid, in words.
    pub tried: String,
}

fn grid(search: &Search) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for controls in (search.controls)() {
        for value in (search.values)(controls) {
            // Rounded, so that the value that is printed is the one that was tested.
            candidates.push(Candidate { controls, value: (value * 1e3).round() / 1e3 });
        }
    }
    candidates
}

fn describe(grid: &[Candidate], search: &Search) -> String {
    let span = |value: fn(&Candidate) -> f64| {
        format!("{} to {}", least(grid.iter().map(value)), greatest(grid.iter().map(value)))
    };
    format!(
        "{} combinations of reward {}, action_bias {} and {} {}",
        grid.len(),
        span(|candidate| candidate.controls.reward),
        span(|candidate| candidate.controls.action_bias),
        search.parameter,
        span(|candidate| candidate.value)
    )
}

impl Found {
    pub fn new(
        question: &Question,
        start: &Groups,
        search: &'static Search,
        simulator: &Simulator,
    ) -> Result<Self, Stopped> {
        let test =
            |groups: &Groups, sample| question.ask(groups, simulator, sample).map(Tests::new);
        let mut candidates = grid(search);
        let tried = describe(&candidates, search);
        for round in ROUNDS {
            let rate = |&candidate: &Candidate| {
                Ok((candidate, test(&candidate.groups(start, search), round.sample)?.merit()))
            };
            let mut rated: Vec<_> =
                candidates.par_iter().map(rate).collect::<Result<_, Stopped>>()?;
            rated.sort_by(|(_, merit), (_, other)| other.total_cmp(merit));
            candidates =
                rated.into_iter().take(round.keeps).map(|(candidate, _)| candidate).collect();
        }

        // The first finalist that passes the other tests again wins, whatever its goal then measures.
        let mut best = candidates[0];
        for &candidate in &candidates {
            if test(&candidate.groups(start, search), FRESH)?.others_pass() {
                best = candidate;
                break;
            }
        }
        let groups = best.groups(start, search);
        let tests = test(&groups, FRESH)?;
        let goal_at_start = test(start, FRESH)?.goal.value;
        Ok(Self { search, groups, tests, best, goal_at_start, tried })
    }

    /// The best values, in words.
    pub fn values(&self) -> String {
        let Candidate { controls: Controls { reward, action_bias }, value } = self.best;
        let parameter = self.search.parameter;
        format!(
            "controls' reward {reward}, controls' action_bias {action_bias}, {parameter} {value}"
        )
    }

    /// What was searched, and how much that gained, in a sentence.
    pub fn gain(&self) -> String {
        format!(
            "They are the best that we found among {}. With our first values, the \
             {} is {:.3}.",
            self.tried, self.tests.goal.what, self.goal_at_start
        )
    }

    /// Adds its row to a table with these [`COLUMNS`].
    pub fn list(&self, claim: &str, table: &mut Table) {
        let goal = &self.tests.goal;
        table.push(row![
            claim,
            &*goal.what,
            &*goal.needs(),
            self.goal_at_start,
            goal.value,
            if self.tests.others_pass() { "yes" } else { "no" },
            self.best.controls.reward,
            self.best.controls.action_bias,
            &*format!("{} {}", self.search.parameter, self.best.value)
        ]);
    }
}

pub(super) fn section() -> Section {
    let mut section = Section::new(
        "Searches",
        "Some of the paper's claims fail one test with the values that we first chose. Other values \
         might pass it, so we search the reward, the controls' action bias and the changed \
         parameter. The table gives the nearest that each claim comes to passing that test while it \
         passes all its others. That is a bound for the values tried, which are listed beside each \
         verdict, and not for all values. A claim's second row is for controls with a strongly \
         negative action bias, and does not count towards its verdict.",
    );
    section.paragraphs.push(format!(
        "The best of many noisy estimates is partly luck. So each search has {} rounds, in which \
         fewer candidates get more trials, and its winner is then measured on {} fresh trials of \
         each length. An accuracy then has a standard error of about 0.001.",
        ROUNDS.len(),
        FRESH.trials
    ));
    section
}
