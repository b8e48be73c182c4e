//! What a recovery is asked, and the rivals that follow from that.

use dopatime_fit::FitTask;
use dopatime_runner::{Changes, Plan};
use dopatime_tasks::data::Keywords;

use crate::StudyError;
use crate::rivals::Rival;
use crate::study::followed_model;

/// What [`Recovery`](super::Recovery) is to fit.
#[derive(Clone, Debug, PartialEq)]
pub struct RecoveryOptions {
    /// The models that make data and are fitted, or `all`. With none, the experiment's theories, or
    /// else the task's usual ones.
    pub models: Vec<String>,
    /// For a task whose models are theories, the parameters to fit in place of any model, each as
    /// `NAME` or `NAME=LOW:HIGH`. With no models or theories, those that differ between subjects.
    pub free: Vec<String>,
    /// The subjects to draw. With none, the experiment's, or 100 if it has one.
    pub subjects: Option<u32>,
    /// The resamples for each subject's intervals, or 0 for none.
    pub resamples: u32,
    /// The settings of the task's fit.
    pub settings: Keywords,
}

impl Default for RecoveryOptions {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            free: Vec::new(),
            subjects: None,
            resamples: 200,
            settings: Keywords::default(),
        }
    }
}

impl RecoveryOptions {
    pub(super) fn rivals(&self, task: &FitTask, given: &Plan) -> Result<Vec<Rival>, StudyError> {
        let experiment = given.experiment();
        let has_theories = !task.planning.theories().is_empty();
        if !self.free.is_empty() && !has_theories {
            let problem = format!("has no use with {}, whose models are fixed", task.name);
            return Err(StudyError::argument("free", problem));
        }
        if !self.free.is_empty() && !self.models.is_empty() {
            return Err(StudyError::argument("free", "takes the place of a model; give only one"));
        }
        let mut free = self.free.clone();
        let names_nothing = self.models.is_empty() && experiment.theories().is_empty();
        if has_theories && names_nothing && free.is_empty() {
            free.extend(given.varied().into_iter().map(String::from));
        }
        if !free.is_empty() {
            let name = "free".into();
            return Ok(vec![Rival { name, changes: Changes::new(), free, claims: Vec::new() }]);
        }
        let followed = followed_model(given);
        let usual = match has_theories {
            true => task.planning.all_rivals(task),
            false => vec![followed.as_deref().unwrap_or(task.planning.simulated_model(task))],
        };
        Rival::all(experiment, &self.models, &usual)
    }
}
