//! What other code needs to know about a task in order to serve it.

use std::fmt;
use std::sync::Arc;

use crate::{
    Batch, Context, Model, Parameter, ParameterError, Settings, Stopped, TASKS, Tally, UnknownName,
    find_name,
};

/// In the tables of subjects who follow a fitted model, the last column, which names that model.
pub const SIMULATED_BY: &str = "simulated_by";

/// A quantity that has a column in tables and an axis in figures.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    /// The column's name.
    pub column: &'static str,
    /// The axis's label, with its unit.
    pub label: &'static str,
}

/// One number that sums up a curve.
#[derive(Clone, Copy, Debug)]
pub struct Landmark {
    /// Its name and label.
    pub axis: Axis,
    /// Reads it off the curve's points and measures, in the order of the points.
    pub read: fn(&[(f64, f64)]) -> Option<f64>,
}

/// A table with a row for each trial or step.
#[derive(Debug, PartialEq, Eq)]
pub struct Table {
    /// Its name.
    pub name: &'static str,
    /// What a row is.
    pub about: &'static str,
    /// Its columns, after those that say whose row it is.
    pub columns: &'static [&'static str],
    /// The stem of any further columns, which are numbered from 1 to [`Model::numbered_columns`].
    pub numbered: Option<&'static str>,
}

type Build = fn(&Settings) -> Result<Arc<dyn Model>, ParameterError>;
type Simulate = fn(&[Batch], &Context) -> Result<Vec<Tally>, Stopped>;

/// A task.
///
/// A subject does a batch of trials in each *condition*. A trial has an [`Outcome`](crate::Outcome)
/// at each of the batch's *points*, and the mean outcome is the task's *measure*.
pub struct Task {
    /// Its name.
    pub name: &'static str,
    /// Its full name.
    pub title: &'static str,
    /// Its parameters.
    pub parameters: &'static [Parameter],
    /// What tells conditions apart, if there can be several.
    pub condition: Option<Axis>,
    /// What tells a batch's points apart, if there can be several.
    pub point: Option<Axis>,
    /// The proportion of hits, or the mean of the quantity.
    pub measure: Axis,
    /// The column for the number of hits, or for the sum of the quantity. If it is empty, there is none.
    pub hits: &'static str,
    /// The column for what a subject learns before its trials, if anything.
    pub learnt: Option<&'static str>,
    /// One number that sums up a curve over the points, if there are points.
    pub landmark: Option<Landmark>,
    /// Its tables of trials and steps.
    pub tables: &'static [Table],
    /// The number of batches that [`simulate`](Self::simulate()) can run side by side.
    pub lanes: usize,
    /// Checks settings, and gives their model. [`Settings::check`] calls it.
    pub build: Build,
    /// What [`simulate`](Self::simulate()) calls.
    pub simulate: Simulate,
}

impl Task {
    /// The parameter that names a fitted model.
    pub const MODEL: &str = "model";

    /// The task with this name.
    pub fn named(name: &str) -> Result<&'static Self, UnknownName> {
        Ok(TASKS[find_name("task", name, TASKS.iter().map(|task| task.name))?])
    }

    /// Whether its subjects follow a fitted model, which its parameter [`MODEL`](Self::MODEL) names,
    /// and not a simulated network.
    pub fn follows_fitted_model(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == Self::MODEL)
    }

    /// The parameter with this name.
    pub fn parameter(&self, name: &str) -> Result<&'static Parameter, UnknownName> {
        Ok(&self.parameters[self.position(name)?])
    }

    pub(crate) fn position(&self, name: &str) -> Result<usize, UnknownName> {
        let names = self.parameters.iter().map(|parameter| parameter.name);
        find_name(format_args!("{} parameter", self.name), name, names)
    }

    /// Its default settings.
    pub fn settings(&'static self) -> Settings {
        Settings::defaults(self)
    }

    /// Simulates batches, side by side where that is faster. Each gives what it would alone.
    ///
    /// # Panics
    /// If a batch's model is of another task.
    pub fn simulate(&self, batches: &[Batch], context: &Context) -> Result<Vec<Tally>, Stopped> {
        (self.simulate)(batches, context)
    }
}

impl PartialEq for Task {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
