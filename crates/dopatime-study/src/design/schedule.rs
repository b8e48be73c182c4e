//! One design in one cell, with as many trials as fit the testing time.

use dopatime_fit::FitTask;
use dopatime_runner::{Cell, Changes, Experiment};
use dopatime_tasks::{Kind, Task, Value};

use crate::StudyError;

/// What a subject does under one design.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// The trial lengths, intervals or durations.
    pub lengths: Vec<u32>,
    /// The scored trials of each.
    pub trials: u32,
    /// The subjects in a group.
    pub subjects: u32,
    /// One subject's testing time.
    pub time: f64,
}

/// The parameter that lists a task's kinds of trial.
pub(super) fn lengths_parameter(task: &Task) -> Option<&'static str> {
    task.parameters.iter().find(|parameter| parameter.kind == Kind::List).map(|list| list.name)
}

/// One trial of each kind.
struct Round {
    lengths: Vec<u32>,
    time: f64,
    /// The unscored rounds that come first.
    warmup: f64,
}

impl Round {
    fn new(task: &FitTask, cell: &Cell, overhead: f64) -> Self {
        let list = lengths_parameter(cell.settings.task()).map(|name| cell.settings.get(name));
        let lengths: Vec<u32> = match list {
            Some(Ok(Value::List(lengths))) => lengths.iter().map(|&length| length as u32).collect(),
            _ => cell.model.conditions().to_vec(),
        };
        let time = |&length: &u32| task.planning.trial_time(&*cell.model, length) + overhead;
        let time = lengths.iter().map(time).sum();
        Self { lengths, time, warmup: task.planning.warmup_trials(&cell.settings) }
    }

    fn testing_time(&self, trials: f64) -> f64 {
        self.time * (self.warmup + trials)
    }
}

/// One cell of the `experiment` alone, under the design of this `name`.
pub(super) fn schedule(
    task: &FitTask,
    experiment: &Experiment,
    cell: &Cell,
    name: &str,
    changes: &Changes,
) -> Result<(Experiment, Schedule), StudyError> {
    if let Some(allowed) = task.planning.design_parameters()
        && changes.keys().any(|changed| !allowed.contains(changed))
    {
        let cause = format!("design `{name}` may only set {}", allowed.join(", "));
        return Err(StudyError::Unsuitable(cause));
    }
    let overhead = experiment.trial_overhead;
    let as_given = Round::new(task, cell, overhead).testing_time(cell.model.trials().into());
    let budget = experiment.budget.unwrap_or(as_given);

    let mut design = experiment.only(cell).changed(changes)?;
    let plan = design.plan()?;
    let cell = plan.cell(0);
    let round = Round::new(task, &cell, overhead);
    // Rounding must not cost a design that fits exactly its last trial.
    let room = ((budget / round.time + 1e-9).floor() - round.warmup).min(1e9);
    let sets_trials = changes.contains_key("trials");
    let trials = if sets_trials { cell.model.trials().into() } else { room.max(1.0) };
    let time = round.testing_time(trials);
    if trials > room {
        return Err(StudyError::Unsuitable(format!(
            "design `{name}` takes {time} of testing time, and the budget is {budget}"
        )));
    }
    design.clear("trials")?.set("trials", trials)?;
    let subjects = cell.model.subjects();
    Ok((design, Schedule { lengths: round.lengths, trials: trials as u32, subjects, time }))
}
