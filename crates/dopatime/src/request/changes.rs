//! `--set` and `--sweep`, which take the place of whatever a file says of their parameters.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use dopatime_runner::{Experiment, sweep_values};
use dopatime_tasks::{Parameter, Value};

use super::finite;

/// A change to one of an experiment's parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The parameter's name. To set it for one group only, `GROUP.NAME`.
    pub target: String,
    /// What it becomes.
    pub to: NewValue,
}

/// What a [`Change`] gives its parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum NewValue {
    /// One value.
    Set(Value),
    /// Each of these values in turn.
    Sweep(Vec<Value>),
    /// Each of the values that `A,B,C` or `FROM:TO:COUNT` stands for.
    SweepText(String),
}

impl Change {
    /// Reads the `NAME=VALUE` of `--set`.
    pub fn parse_set(text: &str) -> Result<Self> {
        let (target, value) = split("--set", text)?;
        let value = finite(&value).map_or(value.into(), Value::Number);
        Ok(Self { target, to: NewValue::Set(value) })
    }

    /// Reads the `NAME=VALUES` of `--sweep`.
    pub fn parse_sweep(text: &str) -> Result<Self> {
        let (target, values) = split("--sweep", text)?;
        Ok(Self { target, to: NewValue::SweepText(values) })
    }
}

fn split(option: &str, text: &str) -> Result<(String, String)> {
    let (target, value) = text
        .rsplit_once('=')
        .with_context(|| format!("{option} needs NAME=VALUE, but has `{text}`"))?;
    Ok((target.into(), value.into()))
}

/// Makes the `changes`, and returns a note for each group's value that they replace.
pub(crate) fn apply(changes: &[Change], experiment: &mut Experiment) -> Result<Vec<String>> {
    let task = experiment.task();
    let mut notes = Vec::new();
    let mut seen = HashSet::new();
    let mut for_one_group = Vec::new();
    for change in changes {
        let (group, parameter) = match (change.target.rsplit_once('.'), &change.to) {
            (Some((group, name)), NewValue::Set(value)) => {
                let group = experiment.find_group(group)?.to_owned();
                let parameter = task.parameter(name)?;
                for_one_group.push((group.clone(), parameter, value));
                (Some(group), parameter)
            }
            _ => {
                let parameter = task.parameter(&change.target)?;
                notes.extend(apply_to_all(parameter, &change.to, experiment)?);
                (None, parameter)
            }
        };
        let is_first = seen.insert((group, parameter.name));
        ensure!(is_first, "{} is given twice on the command line", parameter.name);
    }
    // What is said of one group comes after what is said of all.
    for (group, parameter, value) in for_one_group {
        experiment.set_in_group(&group, parameter.name, value.clone())?;
    }
    Ok(notes)
}

fn apply_to_all(
    parameter: &Parameter,
    to: &NewValue,
    experiment: &mut Experiment,
) -> Result<Vec<String>> {
    let name = parameter.name;
    let option = if matches!(to, NewValue::Set(_)) { "--set" } else { "--sweep" };
    let mut notes = Vec::new();
    for (group, _) in experiment.groups().iter().filter(|(_, own)| own.contains_key(name)) {
        notes.push(format!(
            "{option} {name} replaces the value that group `{group}` has in the file"
        ));
    }

    let values = match to {
        NewValue::Set(value) => {
            experiment.clear(name)?.set(name, value.clone())?;
            return Ok(notes);
        }
        NewValue::Sweep(values) => values.clone(),
        NewValue::SweepText(text) => sweep_values(parameter, text)?,
    };
    // A parameter that is already swept keeps its place among the others.
    if !experiment.swept().contains_key(name) {
        experiment.clear(name)?;
    }
    experiment.sweep(name, values)?;
    Ok(notes)
}
