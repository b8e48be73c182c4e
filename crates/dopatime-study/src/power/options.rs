//! What is asked of power.

use dopatime_runner::Plan;
use dopatime_tasks::data::Keywords;

use super::Test;
use crate::StudyError;

/// The most subjects in a group.
const MAX_SUBJECTS: u32 = 100_000;

/// What [`Power`](super::Power) is to find.
#[derive(Clone, Debug, PartialEq)]
pub struct PowerOptions {
    /// The sizes of each group to report. With none, the experiment's `subjects`.
    pub subjects: Vec<u32>,
    /// One of the task's [`measures`](crate::measures), or else its first. `NAME@10` is at one
    /// trial length or interval.
    pub measure: Option<String>,
    /// What is tested. With none, it is what the experiment's layout calls for.
    pub test: Option<Test>,
    /// The studies to simulate.
    pub studies: u32,
    /// The level of the two-sided test.
    pub alpha: f64,
    /// The power that the smallest sample must reach.
    pub target: f64,
    /// The model that a fitted measure comes from, in place of the task's usual one.
    pub model: Option<String>,
    /// The settings of that model's fit.
    pub settings: Keywords,
}

impl Default for PowerOptions {
    fn default() -> Self {
        Self {
            subjects: Vec::new(),
            measure: None,
            test: None,
            studies: 1000,
            alpha: 0.05,
            target: 0.8,
            model: None,
            settings: Keywords::default(),
        }
    }
}

impl PowerOptions {
    pub(super) fn check_levels(&self) -> Result<(), StudyError> {
        let Self { alpha, target, .. } = *self;
        if !(1e-9..=0.5).contains(&alpha) {
            let problem = format!("must be from 1e-9 to 0.5, but is {alpha}");
            return Err(StudyError::argument("alpha", problem));
        }
        if !(alpha < target && target < 1.0) {
            let problem = format!("must be above alpha and below 1, but is {target}");
            return Err(StudyError::argument("target", problem));
        }
        Ok(())
    }

    pub(super) fn sizes(&self, given: &Plan) -> Result<Vec<u32>, StudyError> {
        let mut sizes = self.subjects.clone();
        if sizes.is_empty() {
            sizes.push(given.cell(0).model.subjects());
        }
        sizes.sort_unstable();
        sizes.dedup();
        if !sizes.iter().all(|size| (2..=MAX_SUBJECTS).contains(size)) {
            let problem = format!("must list sizes from 2 to {MAX_SUBJECTS}, such as 10,20,40");
            return Err(StudyError::argument("subjects", problem));
        }
        Ok(sizes)
    }
}
