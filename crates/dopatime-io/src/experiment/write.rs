//! An experiment as a short TOML file, for a person to read and change.

use dopatime_runner::{Changes, Experiment};
use dopatime_tasks::Task;
use serde::Serialize;

/// The task, settings, groups, conditions and pilot of an `experiment`, without the defaults.
pub fn experiment_toml(experiment: &Experiment) -> String {
    let mut set = experiment.settings().clone();
    let mut text = line("task", experiment.task().name);
    if let Some(model) = set.shift_remove(Task::MODEL) {
        text += &line(Task::MODEL, model);
    }
    text += &section(&["set"], &set);
    for (group, changes) in experiment.groups() {
        text += &section(&["groups", group], changes);
    }
    for (condition, changes) in experiment.conditions() {
        text += &section(&["conditions", condition], changes);
    }
    for (group, conditions) in experiment.group_conditions() {
        for (condition, changes) in conditions {
            text += &section(&["groups", group, "conditions", condition], changes);
        }
    }
    if let Some(pilot) = &experiment.pilot {
        text += "\n[pilot]\n";
        let entries = toml::Table::try_from(pilot).expect("a pilot is a table");
        text.extend(entries.iter().map(|(name, value)| line(name, value)));
    }
    text
}

fn section(path: &[&str], changes: &Changes) -> String {
    let keys: Vec<String> = path.iter().map(|name| key(name)).collect();
    let lines: String = changes.iter().map(|(name, setting)| line(name, setting)).collect();
    format!("\n[{}]\n{lines}", keys.join("."))
}

/// TOML has no null, so a parameter with no value gets the word for that.
fn line(name: &str, value: impl Serialize) -> String {
    format!("{name} = {}\n", toml::Value::try_from(value).unwrap_or_else(|_| "none".into()))
}

/// A name of one line as a key, in quotes if it needs them.
fn key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if is_bare { name.into() } else { serde_json::Value::from(name).to_string() }
}
