//! The conditions of an experiment, each of which every subject does.

use dopatime_tasks::find_name;
use indexmap::IndexMap;

use crate::{Changes, Experiment, ExperimentError, Setting, Variant};

impl Experiment {
    /// The conditions, each with what it changes in every group.
    pub fn conditions(&self) -> &IndexMap<String, Changes> {
        &self.conditions
    }

    /// By group and then by condition, what a condition changes in that group alone.
    pub fn group_conditions(&self) -> &IndexMap<String, IndexMap<String, Changes>> {
        &self.group_conditions
    }

    /// Adds a condition that changes nothing, if there is none of this name.
    pub fn condition(&mut self, name: &str) -> Result<&mut Self, ExperimentError> {
        self.add(Variant::Condition, name, [])
    }

    /// The name of the condition that a person means by `name`.
    pub fn find_condition(&self, name: &str) -> Result<&str, ExperimentError> {
        let index = find_name("condition", name, self.conditions.keys().map(String::as_str))?;
        Ok(self.conditions.get_index(index).map_or("", |(name, _)| name))
    }

    /// Sets or shifts a parameter in one condition, which is added if it is new.
    pub fn set_in_condition(
        &mut self,
        condition: &str,
        name: &str,
        setting: impl Into<Setting>,
    ) -> Result<&mut Self, ExperimentError> {
        self.add(Variant::Condition, condition, [(name, setting.into())])
    }

    /// Sets or shifts a parameter in one of its conditions for one of its groups alone, in place of
    /// whatever the condition does to that parameter in the others.
    pub fn set_in_both(
        &mut self,
        group: &str,
        condition: &str,
        name: &str,
        setting: impl Into<Setting>,
    ) -> Result<&mut Self, ExperimentError> {
        let group = self.find_group(group)?.to_owned();
        let condition = self.find_condition(condition)?.to_owned();
        let (name, setting) = self.checked(Some(Variant::Condition), name, setting.into())?;
        let conditions = self.group_conditions.entry(group).or_default();
        conditions.entry(condition).or_default().insert(name, setting);
        Ok(self)
    }

    /// Takes away whatever a condition does to a parameter, in every group.
    pub fn clear_in_condition(&mut self, condition: &str, name: &str) {
        let all = self.group_conditions.values_mut().chain([&mut self.conditions]);
        for changes in all.filter_map(|conditions| conditions.get_mut(condition)) {
            changes.shift_remove(name);
        }
    }

    /// The same experiment with only the conditions whose names `keep` holds for.
    #[must_use]
    pub fn keeping_conditions(mut self, keep: impl Fn(&str) -> bool) -> Self {
        for conditions in self.group_conditions.values_mut().chain([&mut self.conditions]) {
            conditions.retain(|name, _| keep(name));
        }
        self
    }
}
