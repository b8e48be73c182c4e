//! A claim about the MFFT, in a form that can be tested with any values.

use dopatime_tasks::Stopped;

use super::groups::{Groups, Whose};
use super::pair::Pair;
use super::simulator::{Conduct, Curve, Sample, Simulator};
use crate::reproduce::check::Inequality;
use crate::reproduce::reading::Reading;

/// A claim, and how to test it.
pub(super) struct Question {
    pub name: &'static str,
    /// Where in the paper it is made.
    pub place: &'static str,
    pub statement: &'static str,
    /// The experiment file that has its groups.
    pub settings: &'static str,
    /// The groups that it compares, the controls first.
    pub groups: &'static [&'static str],
    /// The trial lengths that its tests look at.
    pub lengths: &'static [u32],
    /// Whether its tests look at the groups' conduct, as well as their accuracy.
    pub needs_conduct: bool,
    /// The first test is the main one.
    pub tests: fn(&Simulated) -> Vec<Inequality>,
    pub unstated: Unstated,
    /// The readings without which it cannot be tested at all.
    pub readings: &'static [Reading],
    /// The explanation to give if it falls short.
    pub or_else: &'static str,
}

/// How we deal with the values that the paper does not state.
pub(super) enum Unstated {
    /// The verdict is for the values of a `figure`, and each is `varied` to see how much it matters.
    Chosen { figure: &'static str, varied: &'static [Varied] },
    /// The file's values fail the last test, so the verdict is for the best that the first of the
    /// `searches` finds. They get a figure with this `title`. Further searches are only reported.
    Searched { title: &'static str, searches: &'static [Search] },
}

/// A parameter, and other values to try for it.
pub(super) struct Varied {
    pub whose: Whose,
    pub parameter: &'static str,
    /// As in a sweep: `A,B,C` or `FROM:TO:COUNT`.
    pub values: &'static str,
}

/// The paper states neither of these, and every trial depends on them.
pub(super) const REWARD: Varied =
    Varied { whose: Whose::Controls, parameter: "reward", values: "0.25,0.5,1,2,4" };
pub(super) const BIAS: Varied =
    Varied { whose: Whose::Controls, parameter: "action_bias", values: "-0.5:0.5:5" };

/// A parameter that sets a group apart from the controls.
pub(super) const fn changed(parameter: &'static str, values: &'static str) -> Varied {
    Varied { whose: Whose::Changed, parameter, values }
}

/// The controls' values that the paper does not state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Controls {
    pub reward: f64,
    pub action_bias: f64,
}

/// A grid over the controls' unstated values and the parameter that sets the other groups apart.
pub(super) struct Search {
    /// What sets this search's controls apart, in a few words.
    pub among: &'static str,
    pub controls: fn() -> Vec<Controls>,
    pub parameter: &'static str,
    /// The values of `parameter` to try with some controls.
    pub values: fn(Controls) -> Vec<f64>,
}

impl Search {
    /// A search among controls like those of the paper, which says that its values are “fairly
    /// standard or common-sense”. They like play less than work, but do not dislike it.
    pub const fn ordinary(parameter: &'static str, values: fn(Controls) -> Vec<f64>) -> Self {
        let controls = || {
            let mut all = Vec::new();
            for reward in [0.5, 0.75, 1.0, 1.5, 2.0, 4.0, 8.0] {
                for share in [0.0, 0.25, 0.5] {
                    all.push(Controls { reward, action_bias: share * reward });
                }
            }
            all
        };
        Self { among: "controls with an action bias of 0 or more", controls, parameter, values }
    }
}

/// What a question's groups did, in their order.
pub(super) struct Simulated {
    pub accuracy: Vec<Curve>,
    /// Empty, unless the question needs it.
    pub conduct: Vec<Conduct>,
}

impl Simulated {
    /// The controls, with each other group in turn.
    pub fn pairs(&self) -> impl Iterator<Item = Pair<'_>> {
        self.accuracy[1..].iter().map(|changed| Pair { control: &self.accuracy[0], changed })
    }

    /// The controls and the next group.
    pub fn pair(&self) -> Pair<'_> {
        Pair { control: &self.accuracy[0], changed: &self.accuracy[1] }
    }
}

impl Question {
    /// Simulates `groups`, and makes the tests on them.
    pub fn ask(
        &self,
        groups: &Groups,
        simulator: &Simulator,
        sample: Sample,
    ) -> Result<Vec<Inequality>, Stopped> {
        let mut simulated = Simulated { accuracy: Vec::new(), conduct: Vec::new() };
        for settings in groups.with(Whose::Controls, "trial_seconds", self.lengths).settings() {
            simulated.accuracy.push(simulator.accuracy(&settings, sample)?);
            if self.needs_conduct {
                simulated.conduct.push(simulator.conduct(&settings, sample)?);
            }
        }
        Ok((self.tests)(&simulated))
    }
}

/// What most questions have in common.
pub(super) const USUAL: Question = Question {
    name: "",
    place: "Results",
    statement: "",
    settings: "",
    groups: &["control", "ADHD"],
    lengths: &[5, 10, 15],
    needs_conduct: false,
    tests: |_| Vec::new(),
    unstated: Unstated::Chosen { figure: "", varied: &[] },
    readings: &[],
    or_else: "",
};
