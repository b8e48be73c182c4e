//! The section that lists what an experiment changes from the defaults.

use dopatime_runner::{Changes, Experiment, Setting, Table};
use dopatime_tasks::{Task, Value, row};

use super::{MOST, join};
use crate::Section;

pub(crate) fn settings_section(experiment: &Experiment) -> Section {
    let task = experiment.task();
    let mut table = Table::new("settings", ["applies to", "parameter", "value"]);
    let mut list = |whom: &str, changes: &Changes, with_defaults: bool| {
        for parameter in task.parameters {
            let value = match changes.get(parameter.name) {
                None => continue,
                Some(Setting::Fixed(value))
                    if !with_defaults
                        && *value == parameter.default()
                        && parameter.name != Task::MODEL =>
                {
                    continue;
                }
                Some(setting) => setting.to_string(),
            };
            table.push(row![whom, parameter.name, &*value]);
        }
    };
    list("all", experiment.settings(), false);
    for (name, changes) in experiment.groups().iter().chain(experiment.conditions()) {
        list(name, changes, true);
    }
    for (group, conditions) in experiment.group_conditions() {
        for (condition, changes) in conditions {
            list(&format!("{group}, {condition}"), changes, true);
        }
    }
    for (name, changes) in experiment.theories().iter().chain(experiment.designs()) {
        list(name, changes, true);
    }
    for (&name, values) in experiment.swept() {
        let shown = match &values[..] {
            [first, .., last] if values.len() > MOST => {
                format!("{} values from {first} to {last}", values.len())
            }
            _ => join(values.iter().map(Value::to_string)),
        };
        table.push(row!["sweep", name, &*shown]);
    }
    let seed = experiment.seed;
    let about = format!("The seed is {seed}. Parameters that are not listed have their defaults.");
    let section = Section::new("Settings", about);
    if table.rows().len() > 0 { section.listing(table) } else { section }
}
