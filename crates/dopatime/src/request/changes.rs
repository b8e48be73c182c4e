//! `--set` and `--sweep`, which take the place of whatever a file says of their parameters.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, bail, ensure};
use dopatime_io::parse_setting;
use dopatime_runner::{Experiment, Setting, sweep_values};
use dopatime_tasks::{Parameter, Value, find_name};

use super::finite;

/// A change to one of an experiment's parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The parameter's name. To set it for some subjects or trials only, `GROUP.NAME`,
    /// `CONDITION.NAME` or `GROUP.CONDITION.NAME`.
    pub target: String,
    /// What it becomes.
    pub to: NewValue,
}

/// What a [`Change`] gives its parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum NewValue {
    /// One value, or the text of a table as in a TOML file.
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
    // A group's name may have an equals sign, and so may a table.
    let before_table = text.find("={").map(|at| (&text[..at], &text[at + 1..]));
    let (target, value) = before_table
        .or_else(|| text.rsplit_once('='))
        .with_context(|| format!("{option} needs NAME=VALUE, but has `{text}`"))?;
    Ok((target.into(), value.into()))
}

fn setting(parameter: &Parameter, value: &Value) -> Result<Setting> {
    Ok(match value {
        Value::Text(text) if text.trim_start().starts_with('{') => parse_setting(parameter, text)?,
        _ => value.clone().into(),
    })
}

/// The part of an experiment that a change is for, if it is not for all of it.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Scope {
    Group(String),
    Condition(String),
    Both { group: String, condition: String },
}

impl Scope {
    /// What comes before a parameter's name. `groups.` or `conditions.` in front says which is meant.
    fn find(text: &str, experiment: &Experiment) -> Result<Self> {
        let group = |name| experiment.find_group(name).map(String::from);
        let condition = |name| experiment.find_condition(name).map(String::from);
        let unknown = match (group(text), condition(text)) {
            (Ok(_), Ok(_)) => bail!(
                "`{text}` is both a group and a condition; write groups.{text} or conditions.{text}"
            ),
            (Ok(group), _) => return Ok(Self::Group(group)),
            (_, Ok(condition)) => return Ok(Self::Condition(condition)),
            (Err(unknown), _) if experiment.conditions().is_empty() => {
                anyhow!("{unknown}; if it is a condition, add it with --condition")
            }
            (_, Err(unknown)) if experiment.groups().is_empty() => unknown.into(),
            _ => {
                let names = experiment.groups().keys().chain(experiment.conditions().keys());
                let found = find_name("group or condition", text, names.map(String::as_str));
                found.expect_err("it is neither").into()
            }
        };
        if let Some(name) = text.strip_prefix("groups.") {
            return Ok(Self::Group(group(name)?));
        }
        if let Some(name) = text.strip_prefix("conditions.") {
            return Ok(Self::Condition(condition(name).unwrap_or(name.into())));
        }
        for (dot, _) in text.match_indices('.') {
            if let (Ok(group), Ok(condition)) = (group(&text[..dot]), condition(&text[dot + 1..])) {
                return Ok(Self::Both { group, condition });
            }
        }
        Err(unknown)
    }
}

/// Makes the `changes`, and returns a note for each value of the file's that they replace or leave
/// where a user might not expect it.
pub(crate) fn apply(changes: &[Change], experiment: &mut Experiment) -> Result<Vec<String>> {
    let task = experiment.task();
    let mut notes = Vec::new();
    let mut seen = HashSet::new();
    let mut scoped = Vec::new();
    for change in changes {
        let (scope, parameter) = match (change.target.rsplit_once('.'), &change.to) {
            (Some((scope, name)), NewValue::Set(value)) => {
                let scope = Scope::find(scope, experiment)?;
                let parameter = task.parameter(name)?;
                scoped.push((scope.clone(), parameter.name, setting(parameter, value)?));
                (Some(scope), parameter)
            }
            _ => {
                let parameter = task.parameter(&change.target)?;
                notes.extend(apply_to_all(parameter, &change.to, experiment)?);
                (None, parameter)
            }
        };
        let is_first = seen.insert((scope, parameter.name));
        ensure!(is_first, "{} is given twice on the command line", parameter.name);
    }
    // What is said of some comes after what is said of all.
    scoped.sort_by_key(|(scope, ..)| matches!(scope, Scope::Both { .. }));
    for (scope, name, setting) in scoped {
        match scope {
            Scope::Group(group) => experiment.set_in_group(&group, name, setting)?,
            Scope::Condition(condition) => {
                experiment.clear_in_condition(&condition, name);
                experiment.set_in_condition(&condition, name, setting)?
            }
            Scope::Both { group, condition } => {
                experiment.set_in_both(&group, &condition, name, setting)?
            }
        };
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
    for (condition, own) in experiment.conditions() {
        match own.get(name) {
            None | Some(Setting::Shift { .. }) => {}
            Some(_) if parameter.design => notes.push(format!(
                "{option} {name} replaces the value that condition `{condition}` has in the file"
            )),
            Some(_) => notes.push(format!("condition `{condition}` keeps its own {name}")),
        }
    }

    let values = match to {
        NewValue::Set(value) => {
            experiment.clear(name)?.set(name, setting(parameter, value)?)?;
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
