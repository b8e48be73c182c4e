//! One design in one cell, with as many trials as fit the testing time.

use dopatime_fit::FitTask;
use dopatime_runner::{Cell, Changes, Experiment, Plan};
use dopatime_tasks::{Kind, Task, Value};

use crate::StudyError;

/// What a subject does under one design.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// The trial lengths, intervals or durations, if the task has a list of them.
    pub lengths: Vec<u32>,
    /// The conditions, if the experiment has any.
    pub conditions: Vec<String>,
    /// The scored trials of each length, in each condition.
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

/// One trial of each kind, in each condition.
struct Round {
    lengths: Vec<u32>,
    time: f64,
    /// The unscored rounds that come first.
    warmup: f64,
}

impl Round {
    /// For a `plan` whose cells differ only in their condition.
    fn new(task: &FitTask, plan: &Plan) -> Self {
        let first = plan.cell(0);
        let list = lengths_parameter(plan.task()).map(|name| first.settings.get(name));
        let lengths: Vec<u32> = match list {
            Some(Ok(Value::List(lengths))) => lengths.iter().map(|&length| length as u32).collect(),
            _ => first.model.conditions().to_vec(),
        };
        let overhead = plan.experiment().trial_overhead;
        let mut time = 0.0;
        for cell in plan.cells() {
            let trial = |&length: &u32| task.planning.trial_time(&*cell.model, length) + overhead;
            time += lengths.iter().map(trial).sum::<f64>();
        }
        Self { lengths, time, warmup: task.planning.warmup_trials(&first.settings) }
    }

    fn testing_time(&self, trials: f64) -> f64 {
        self.time * (self.warmup + trials)
    }
}

/// Refuses an experiment whose testing time has no one meaning.
pub(super) fn check_schedulable(experiment: &Experiment) -> Result<(), StudyError> {
    if experiment.task().follows_fitted_model() {
        let cause = "design needs the simulator's own subjects, and these follow a fitted model; \
                     use power or recover, or a file with no `model`";
        return Err(StudyError::Unsuitable(cause.into()));
    }
    let in_groups = experiment.group_conditions().values().flatten();
    for (condition, changes) in experiment.conditions().iter().chain(in_groups) {
        let is_of_design = |name: &&&str| experiment.task().parameter(name).is_ok_and(|p| p.design);
        if let Some(name) = changes.keys().find(is_of_design) {
            return Err(StudyError::Unsuitable(format!(
                "condition `{condition}` sets {name}, but a design is the same in every condition; \
                 set it in [set] or [designs.NAME]"
            )));
        }
    }
    Ok(())
}

/// One cell of the `experiment` alone, with its conditions, under the design of this `name`.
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
        let cause = format!("design `{name}` may only set conditions, {}", allowed.join(", "));
        return Err(StudyError::Unsuitable(cause));
    }
    let given = experiment.only(cell);
    let as_given = Round::new(task, &given.plan()?).testing_time(cell.model.trials().into());
    let budget = experiment.budget.unwrap_or(as_given);

    let listed = experiment.design_conditions(name);
    let is_run = |condition: &str| listed.is_none_or(|names| names.iter().any(|n| n == condition));
    let mut design = given.keeping_conditions(is_run).changed(changes)?;
    let plan = design.plan()?;
    let cell = plan.cell(0);
    let round = Round::new(task, &plan);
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
    let schedule = Schedule {
        lengths: if lengths_parameter(experiment.task()).is_some() {
            round.lengths
        } else {
            Vec::new()
        },
        conditions: design.conditions().keys().cloned().collect(),
        trials: trials as u32,
        subjects: cell.model.subjects(),
        time,
    };
    Ok((design, schedule))
}
