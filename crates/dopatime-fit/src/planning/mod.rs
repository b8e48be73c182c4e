//! What a task's fit offers to the planning of a study.
//!
//! Every method of [`Planning`] has a default. They serve a task whose first model is its simulator,
//! and whose simulator has a table of trials with the columns that its fit declares.

mod analyst;
pub(crate) mod clock;
mod trials;

use dopatime_runner::{Cell, Options, Subject};
use dopatime_tasks::data::Observations;
use dopatime_tasks::{Axis, Model, Settings, Task};

pub use self::analyst::{Analyst, Brief, Contender, Controls, Groups};
pub(crate) use self::analyst::{NamedModels, SetLabel, cell_estimates, design_of};
use self::trials::followed_set;
pub(crate) use self::trials::{simulated_observations, simulated_sets};
use crate::error::require;
use crate::following::Simulator;
use crate::{Fit, FitError, FitTask, Following};

/// A model that is the simulator itself, with some of its parameters free.
#[derive(Clone, Debug)]
pub struct Theory {
    /// Its name as a model.
    pub name: &'static str,
    /// The parameters that it frees.
    pub free: Vec<&'static str>,
    /// The values that set its subjects apart, unless an experiment gives others.
    pub values: &'static [(&'static str, f64)],
}

/// Where simulated data come from.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The task.
    pub task: &'a FitTask,
    /// The model that makes them, or else the simulator does.
    pub model: Option<&'a str>,
    /// The subjects' cell.
    pub cell: &'a Cell<'a>,
}

impl Source<'_> {
    /// One subject's data, with the values that made them.
    pub fn simulate(
        &self,
        subject: &Subject,
        options: &Options,
    ) -> Result<Vec<SimulatedSet>, FitError> {
        if self.cell.settings.task().follows_fitted_model() {
            return Ok(vec![followed_set(self, subject, options)?]);
        }
        self.task.planning.simulate(self, subject, options)
    }
}

/// What a perfect fit would estimate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrueValue {
    /// The estimate's name.
    pub name: &'static str,
    /// Its value.
    pub value: f64,
}

impl TrueValue {
    /// Those of some estimates that have a finite value.
    pub fn all(
        names: impl IntoIterator<Item = &'static str>,
        values: impl IntoIterator<Item = Option<f64>>,
    ) -> Vec<Self> {
        let named = names.into_iter().zip(values);
        let all = named.filter_map(|(name, value)| Some(Self { name, value: value? }));
        all.filter(|truth| truth.value.is_finite()).collect()
    }
}

/// Data of one simulated subject that are fitted together.
#[derive(Clone, Debug)]
pub struct SimulatedSet {
    /// Their [condition](condition_of_sets), or 0 if they have none.
    pub condition: u32,
    /// The trials.
    pub observations: Observations,
    /// The values that made them. Any that a fit does not estimate are ignored.
    pub truth: Vec<TrueValue>,
}

/// What tells a simulated subject's sets apart: the `simulator`'s conditions, unless the fit takes
/// those as a variable of each trial.
pub fn condition_of_sets(task: &FitTask, simulator: &Task) -> Option<Axis> {
    let variables = task.layout.variables;
    let is_variable = |axis: &Axis| variables.iter().any(|v| v.column.usual.contains(&axis.column));
    simulator.condition.filter(|axis| !is_variable(axis))
}

/// How a task's subjects are simulated, measured and fitted when a study is planned.
pub trait Planning: Sync {
    /// How subjects follow its fitted models.
    fn following(&self) -> &'static dyn Following {
        &Simulator
    }

    /// The model that describes the simulator's own subjects.
    fn simulated_model(&self, task: &FitTask) -> &'static str {
        task.models[0]
    }

    /// The task's models, if they are theories. Users can then make up their own.
    fn theories(&self) -> &'static [Theory] {
        &[]
    }

    /// The data of one of the simulator's subjects, with the values that made them.
    fn simulate(
        &self,
        source: &Source,
        subject: &Subject,
        options: &Options,
    ) -> Result<Vec<SimulatedSet>, FitError> {
        let simulated = self.simulated_model(source.task);
        let model = source.model.unwrap_or(simulated);
        require!(
            model == simulated || !self.theories().is_empty(),
            "the {model} model cannot make data; only {simulated} can"
        );
        simulated_sets(source, subject, options)
    }

    /// What fits the models, for each brief. They come together so that they can share work.
    fn analysts(
        &self,
        task: &FitTask,
        briefs: &[Brief],
    ) -> Result<Vec<Box<dyn Analyst>>, FitError> {
        let analyst = |brief| Ok(Box::new(NamedModels::new(task, brief)?) as _);
        briefs.iter().map(analyst).collect()
    }

    /// The estimates by which groups can be compared, the usual one first.
    fn fitted_measures(&self) -> &'static [&'static str] {
        &[]
    }

    /// One of those, from a subject's `fit`.
    fn fitted_measure(&self, name: &str, fit: &Fit) -> Option<f64> {
        fit.value(name)
    }

    /// The measure that `power` takes unless another is named, if it is not the first of those.
    fn usual_measure(&self) -> Option<&'static str> {
        None
    }

    /// The model that those come from, unless another is named.
    fn measuring_model(&self, task: &FitTask) -> &'static str {
        self.simulated_model(task)
    }

    /// The measures that need no model.
    fn direct_measures(&self) -> &'static [&'static str] {
        &[]
    }

    /// One of the [`direct_measures`](Self::direct_measures), if the data have it.
    fn measure(&self, _name: &str, _observations: &Observations) -> Option<f64> {
        None
    }

    /// The estimates of a model that follow from its parameters.
    fn derived_estimates(&self, _model: &str) -> &'static [&'static str] {
        &[]
    }

    /// The models that `all` stands for.
    fn all_rivals(&self, task: &FitTask) -> Vec<&'static str> {
        task.models.to_vec()
    }

    /// The models that a design must tell apart, unless others are named.
    fn usual_rivals(&self, task: &FitTask) -> Vec<&'static str> {
        self.all_rivals(task)
    }

    /// The parameters that a design may set, unless it may set any.
    fn design_parameters(&self) -> Option<&'static [&'static str]> {
        None
    }

    /// The time that a trial with this length, interval or duration takes.
    fn trial_time(&self, _model: &dyn Model, length: u32) -> f64 {
        length.into()
    }

    /// The unscored trials of each length that take testing time.
    fn warmup_trials(&self, _settings: &Settings) -> f64 {
        0.0
    }
}

/// The [`Planning`] of a task that needs only the defaults.
#[derive(Clone, Copy, Debug)]
pub struct DefaultPlanning;

impl Planning for DefaultPlanning {}
