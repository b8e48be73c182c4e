//! An experiment in the layout of its file.

use dopatime_tasks::{Parameter, Task};
use indexmap::IndexMap;
use serde::Serialize;
use serde::ser::SerializeMap;

use crate::{Changes, Experiment};

#[derive(Serialize)]
struct Group<'a> {
    #[serde(flatten)]
    changes: &'a Changes,
    #[serde(skip_serializing_if = "Option::is_none")]
    conditions: Option<&'a IndexMap<String, Changes>>,
}

#[derive(Serialize)]
struct Design<'a> {
    #[serde(flatten)]
    changes: &'a Changes,
    #[serde(skip_serializing_if = "Option::is_none")]
    conditions: Option<&'a [String]>,
}

/// The defaults are spelt out, so that a later change to them cannot change the experiment.
impl Serialize for Experiment {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let resolved = |p: &Parameter| {
            (p.name, self.set.get(p.name).cloned().unwrap_or_else(|| p.default().into()))
        };
        let mut set: Changes = self.task.parameters.iter().map(resolved).collect();
        let model = set.shift_remove(Task::MODEL);
        set.retain(|name, _| !self.sweep.contains_key(name));
        let mut groups = IndexMap::new();
        for (name, changes) in &self.groups {
            groups.insert(name, Group { changes, conditions: self.group_conditions.get(name) });
        }

        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("task", self.task.name)?;
        if let Some(model) = model {
            map.serialize_entry(Task::MODEL, &model)?;
        }
        map.serialize_entry("seed", &self.seed)?;
        map.serialize_entry("set", &set)?;
        map.serialize_entry("groups", &groups)?;
        map.serialize_entry("sweep", &self.sweep)?;
        for (name, all) in [("conditions", self.conditions()), ("theories", self.theories())] {
            if !all.is_empty() {
                map.serialize_entry(name, all)?;
            }
        }
        let mut designs = IndexMap::new();
        for (name, changes) in self.designs() {
            designs.insert(name, Design { changes, conditions: self.design_conditions(name) });
        }
        if !designs.is_empty() {
            map.serialize_entry("designs", &designs)?;
        }
        if let Some(budget) = self.budget {
            map.serialize_entry("budget", &budget)?;
        }
        if self.trial_overhead > 0.0 {
            map.serialize_entry("trial_overhead", &self.trial_overhead)?;
        }
        if let Some(pilot) = &self.pilot {
            map.serialize_entry("pilot", pilot)?;
        }
        map.end()
    }
}
