//! A task's parameters, by name.

use std::sync::Arc;

use super::{Parameter, ParameterError, Value};
use crate::{Model, Task};

/// A value for each of a task's parameters. Each is in range, but they may not yet go together.
///
/// ```
/// use dopatime_tasks::Task;
///
/// let mut settings = Task::named("peak")?.settings();
/// settings.set("interval", "30,60")?;
/// assert_eq!(settings.check()?.conditions(), [30, 60]);
/// assert!(settings.set("inputs", f64::NAN).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    task: &'static Task,
    values: Vec<Value>,
}

impl Settings {
    pub(crate) fn defaults(task: &'static Task) -> Self {
        Self { task, values: task.parameters.iter().map(Parameter::default).collect() }
    }

    /// The task that these are for.
    pub fn task(&self) -> &'static Task {
        self.task
    }

    /// Gives a parameter a value.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<(), ParameterError> {
        let index = self.task.position(name)?;
        self.values[index] = self.task.parameters[index].check(&value.into())?;
        Ok(())
    }

    /// A parameter's value.
    pub fn get(&self, name: &str) -> Result<&Value, ParameterError> {
        Ok(&self.values[self.task.position(name)?])
    }

    /// Every parameter with its value, in the order of their declarations.
    pub fn iter(&self) -> impl Iterator<Item = (&'static Parameter, &Value)> {
        self.task.parameters.iter().zip(&self.values)
    }

    /// Checks the rules between parameters, and gives the model.
    pub fn check(&self) -> Result<Arc<dyn Model>, ParameterError> {
        (self.task.build)(self)
    }
}
