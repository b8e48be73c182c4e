//! What a study tests: a difference between groups, between conditions, or their interaction.

use dopatime_runner::{Experiment, Plan};
use dopatime_tasks::{UnknownName, find_name};

use crate::StudyError;

/// The most comparisons in one question, besides its sweep.
const MAX_CONTRASTS: usize = 1000;

/// What a study tests. Each later group or condition is compared with the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Two groups differ, in their subjects' means over the conditions.
    Group,
    /// Two conditions differ within subjects, on average over the groups.
    Condition,
    /// The difference between two conditions is not the same in two groups.
    Interaction,
}

impl Test {
    const ALL: [Self; 3] = [Self::Group, Self::Condition, Self::Interaction];

    /// Its name as an option.
    pub fn name(self) -> &'static str {
        match self {
            Self::Group => "group",
            Self::Condition => "condition",
            Self::Interaction => "interaction",
        }
    }

    /// How each study is analysed, in words.
    pub fn method(self) -> &'static str {
        match self {
            Self::Group => "compares two groups by Welch's test",
            Self::Condition => "compares two conditions by a paired t-test",
            Self::Interaction => {
                "compares two groups' changes from one condition to another by Welch's test"
            }
        }
    }

    /// The test that is `asked` for, or else the one that an experiment's layout calls for.
    pub(super) fn of(experiment: &Experiment, asked: Option<Self>) -> Result<Self, StudyError> {
        let groups = experiment.groups().len().max(1);
        let conditions = experiment.conditions().len().max(1);
        let test = asked.unwrap_or(match (groups, conditions) {
            (_, 1) => Self::Group,
            (1, _) => Self::Condition,
            _ => Self::Interaction,
        });
        let add_groups = "[groups.control] and [groups.adhd]";
        let add_conditions = "[conditions.placebo] and [conditions.drug]";
        let name = test.name();
        let cause = if asked.is_none() && groups == 1 && conditions == 1 {
            format!(
                "power compares two groups or two conditions, and the experiment has 1 of each; give it {add_groups}, or {add_conditions}"
            )
        } else if test != Self::Condition && groups == 1 {
            format!(
                "the {name} test needs two groups, and the experiment has 1; give it {add_groups}"
            )
        } else if test != Self::Group && conditions == 1 {
            format!(
                "the {name} test needs two conditions, and the experiment has 1; give it {add_conditions}"
            )
        } else {
            return Ok(test);
        };
        Err(StudyError::Unsuitable(cause))
    }
}

impl std::str::FromStr for Test {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        Ok(Self::ALL[find_name("test", name, Self::ALL.map(Self::name).into_iter())?])
    }
}

/// One comparison. Each subject gives it one score, and it is a weighted sum of the groups' means.
#[derive(Clone, Debug)]
pub(super) struct Contrast {
    pub test: Test,
    /// The places of its groups among the experiment's.
    pub groups: Vec<usize>,
    /// The places of its conditions.
    pub conditions: Vec<usize>,
}

impl Contrast {
    /// Every comparison of this `test`.
    pub fn all(test: Test, plan: &Plan) -> Result<Vec<Self>, StudyError> {
        let choices = |count: usize, are_compared: bool| match are_compared {
            true => Vec::from_iter((1..count).map(|later| vec![0, later])),
            false => vec![Vec::from_iter(0..count.max(1))],
        };
        let experiment = plan.experiment();
        let groups = choices(experiment.groups().len(), test != Test::Condition);
        let conditions = choices(experiment.conditions().len(), test != Test::Group);
        let count = groups.len() * conditions.len();
        if count > MAX_CONTRASTS {
            let cause = format!("there are {count} comparisons, and there may be {MAX_CONTRASTS}");
            return Err(StudyError::Unsuitable(cause));
        }
        let mut all = Vec::new();
        for groups in &groups {
            for conditions in &conditions {
                all.push(Self { test, groups: groups.clone(), conditions: conditions.clone() });
            }
        }
        Ok(all)
    }

    /// The weight of each of its groups' mean scores.
    pub fn weights(&self) -> Vec<f64> {
        match self.test {
            Test::Group | Test::Interaction => vec![-1.0, 1.0],
            Test::Condition => vec![(self.groups.len() as f64).recip(); self.groups.len()],
        }
    }

    /// The score of one `subject`, given a group's measures in each of the contrast's conditions.
    pub fn score(&self, by_condition: &[Vec<Option<f64>>], subject: usize) -> Option<f64> {
        match self.test {
            Test::Group => {
                let sum: Option<f64> = by_condition.iter().map(|values| values[subject]).sum();
                Some(sum? / by_condition.len() as f64)
            }
            Test::Condition | Test::Interaction => {
                Some(by_condition[1][subject]? - by_condition[0][subject]?)
            }
        }
    }

    /// The names of the two conditions, or else of the two groups, that it compares.
    pub fn sides(&self, experiment: &Experiment) -> [String; 2] {
        match self.test {
            Test::Condition => self.condition_names(experiment),
            Test::Group | Test::Interaction => {
                [0, 1].map(|side| experiment.groups().keys()[self.groups[side]].clone())
            }
        }
    }

    fn condition_names(&self, experiment: &Experiment) -> [String; 2] {
        [0, 1].map(|side| experiment.conditions().keys()[self.conditions[side]].clone())
    }

    /// What it compares, in words.
    pub fn name(&self, experiment: &Experiment) -> String {
        let [first, second] = self.sides(experiment);
        if self.test != Test::Interaction {
            return format!("{second} against {first}");
        }
        let [before, after] = self.condition_names(experiment);
        format!("{second} against {first} in the change from {before} to {after}")
    }
}
