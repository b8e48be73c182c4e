//! Simulated subjects who follow a fitted model, in the data's own unit.
//!
//! Each fitted task declares a second [`Task`] of the same name. Its parameters are those of the
//! fitted models, and its parameter `model` chooses among them.

mod answers;
mod design;

use dopatime_infer::population::GroupValue;
use dopatime_runner::{Changes, Experiment, ExperimentError};
use dopatime_tasks::data::Keywords;
use dopatime_tasks::{Settings, Task, find_name};

pub(crate) use self::answers::{Answers, Question};
use crate::planning::TrueValue;
use crate::{Analysis, FITS, FitError, FitTask};

/// How a task's subjects follow its fitted models. The defaults serve a task whose models are its
/// simulator, with some parameters free.
pub trait Following: Sync {
    /// The task whose subjects follow the models, unless that is the simulator.
    fn task(&self) -> Option<&'static Task> {
        None
    }

    /// The true values of the estimates that are not simply a subject's `settings`.
    fn derived_values(&self, _settings: &Settings) -> Vec<TrueValue> {
        Vec::new()
    }

    /// The design that is most like that of a pilot's `cells`.
    fn design(&self, task: &Task, cells: &[&Analysis]) -> Changes {
        design::listed_trials(task, cells)
    }

    /// What is the same for all subjects, after the fit of a `model` to `cells` with these `settings`.
    fn known(
        &self,
        _model: &str,
        _cells: &[&Analysis],
        _settings: &Keywords,
    ) -> Result<Changes, FitError> {
        Ok(Changes::new())
    }

    /// A value that the `model` has in a pilot's `cells`, as the parameter that simulates it, if any does.
    fn restate(&self, value: GroupValue, _model: &str, _cells: &[&Analysis]) -> Option<GroupValue> {
        Some(value)
    }
}

/// The [`Following`] of a task that needs only the defaults.
pub(crate) struct Simulator;

impl Following for Simulator {}

/// One subject of a `task`, who follows the fitted `model` of this name.
///
/// A theory of the MFFT is the simulator itself, so its subject starts with the theory's usual values.
///
/// ```
/// use dopatime_fit::runner::Options;
///
/// let mut experiment = dopatime_fit::following("bisection", "log-gaussian")?;
/// experiment.set("durations", vec![0.4, 0.85])?.set("location", 0.85)?;
/// let curve = &experiment.plan()?.curves(&Options::default())?[0];
/// assert!(curve[0].value < 0.01 && (curve[1].value - 0.5).abs() < 0.03);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn following(task: &str, model: &str) -> Result<Experiment, ExperimentError> {
    let fit = FitTask::named(task)?;
    let kind = format_args!("{} model", fit.name);
    let model = fit.models[find_name(kind, model, fit.models.iter().copied())?];
    let mut experiment = blank_experiment(fit, model)?;
    let theories = fit.planning.theories().iter().filter(|theory| theory.name == model);
    for &(name, value) in theories.flat_map(|theory| theory.values) {
        experiment.set(name, value)?;
    }
    Ok(experiment)
}

/// The experiment in which subjects can follow a `model`, with no value set.
pub(crate) fn blank_experiment(fit: &FitTask, model: &str) -> Result<Experiment, ExperimentError> {
    let Some(task) = fit.planning.following().task() else { return Experiment::new(fit.name) };
    let mut experiment = Experiment::of(task);
    experiment.set(Task::MODEL, model.to_owned())?;
    Ok(experiment)
}

/// Every task whose subjects follow a fitted model.
pub fn following_tasks() -> Vec<&'static Task> {
    FITS.iter().filter_map(|fit| fit.planning.following().task()).collect()
}
