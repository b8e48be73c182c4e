//! What to run.

use dopatime_math::DEFAULT_SEED;
use dopatime_tasks::{Parameter, Task, Value, find_name};
use indexmap::IndexMap;

use crate::{Cell, Changes, ExperimentError, Pilot, Setting};

const MAX_GROUPS: usize = 1000;
const MAX_NAME: usize = 200;

/// What a named set of [`Changes`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// A group of subjects.
    Group,
    /// A rival account, for planning a study.
    Theory,
    /// A candidate design, for planning a study.
    Design,
    /// A condition that every subject does.
    Condition,
}

impl Variant {
    /// Each, with its section's name in a file.
    pub const ALL: [(Self, &str); 4] = [
        (Self::Group, "groups"),
        (Self::Theory, "theories"),
        (Self::Design, "designs"),
        (Self::Condition, "conditions"),
    ];
}

/// A task with its settings, groups, conditions and sweep.
///
/// Every group does every condition, at every combination of the sweep's values. A parameter has
/// its default, unless it is [`set`](Self::set), unless a group or the sweep gives it another
/// value. A condition then replaces or shifts that value.
#[derive(Clone, Debug, PartialEq)]
pub struct Experiment {
    /// The seed of every draw.
    pub seed: u64,
    /// For comparing designs: a subject's testing time, if it is not that of the settings.
    pub budget: Option<f64>,
    /// For comparing designs: the time that each trial takes beyond its own length.
    pub trial_overhead: f64,
    /// For power: the study that its effects were estimated from, if they were.
    pub pilot: Option<Pilot>,
    pub(crate) task: &'static Task,
    theories: IndexMap<String, Changes>,
    designs: IndexMap<String, Changes>,
    design_conditions: IndexMap<String, Vec<String>>,
    pub(crate) set: Changes,
    pub(crate) groups: IndexMap<String, Changes>,
    pub(crate) conditions: IndexMap<String, Changes>,
    /// By group and then by condition, what the condition does in that group alone.
    pub(crate) group_conditions: IndexMap<String, IndexMap<String, Changes>>,
    pub(crate) sweep: IndexMap<&'static str, Vec<Value>>,
}

impl Experiment {
    /// One subject of the named task, with its defaults.
    pub fn new(task: &str) -> Result<Self, ExperimentError> {
        Ok(Self::of(Task::named(task)?))
    }

    /// One subject of this task, with its defaults.
    pub fn of(task: &'static Task) -> Self {
        Self {
            seed: DEFAULT_SEED,
            budget: None,
            trial_overhead: 0.0,
            pilot: None,
            task,
            theories: IndexMap::new(),
            designs: IndexMap::new(),
            design_conditions: IndexMap::new(),
            set: Changes::new(),
            groups: IndexMap::new(),
            conditions: IndexMap::new(),
            group_conditions: IndexMap::new(),
            sweep: IndexMap::new(),
        }
    }

    /// The task.
    pub fn task(&self) -> &'static Task {
        self.task
    }

    /// The settings that all groups start from.
    pub fn settings(&self) -> &Changes {
        &self.set
    }

    /// The groups, each with what it changes.
    pub fn groups(&self) -> &IndexMap<String, Changes> {
        &self.groups
    }

    /// The rival theories, each with what it changes. Only the planning of studies uses them.
    pub fn theories(&self) -> &IndexMap<String, Changes> {
        &self.theories
    }

    /// The candidate designs, each with what it changes. Only the planning of studies uses them.
    pub fn designs(&self) -> &IndexMap<String, Changes> {
        &self.designs
    }

    /// The conditions that a candidate `design` runs, unless it runs them all.
    pub fn design_conditions(&self, design: &str) -> Option<&[String]> {
        self.design_conditions.get(design).map(Vec::as_slice)
    }

    /// Has a candidate `design`, which is added if it is new, run only these `conditions`.
    pub fn limit_design(
        &mut self,
        design: &str,
        conditions: &[impl AsRef<str>],
    ) -> Result<&mut Self, ExperimentError> {
        if conditions.is_empty() || self.conditions.is_empty() {
            return Err(ExperimentError::Design(format!(
                "the conditions of design `{design}` must name at least one [conditions.NAME]"
            )));
        }
        let found =
            conditions.iter().map(|name| self.find_condition(name.as_ref()).map(Into::into));
        let found = found.collect::<Result<_, _>>()?;
        self.add(Variant::Design, design, [])?.design_conditions.insert(design.into(), found);
        Ok(self)
    }

    /// The swept parameters with their values. The last changes fastest.
    pub fn swept(&self) -> &IndexMap<&'static str, Vec<Value>> {
        &self.sweep
    }

    /// A setting for a `variant`, or else for everyone.
    pub(crate) fn checked(
        &self,
        variant: Option<Variant>,
        name: &str,
        setting: Setting,
    ) -> Result<(&'static str, Setting), ExperimentError> {
        let parameter = self.task.parameter(name)?;
        let name = parameter.name;
        let in_condition = variant == Some(Variant::Condition);
        if in_condition && name == "subjects" {
            let cause = "a condition cannot set subjects, as every subject does each condition";
            return Err(ExperimentError::Design(cause.into()));
        }
        if !in_condition && matches!(setting, Setting::Shift { .. }) {
            return Err(ExperimentError::Design(format!(
                "only a condition can add to a subject's own {name}; give a value, or a mean and an sd"
            )));
        }
        Ok((name, setting.check(parameter)?))
    }

    /// Sets a parameter for every group that does not set it itself.
    pub fn set(
        &mut self,
        name: &str,
        setting: impl Into<Setting>,
    ) -> Result<&mut Self, ExperimentError> {
        let (name, setting) = self.checked(None, name, setting.into())?;
        self.set.insert(name, setting);
        Ok(self)
    }

    /// Adds a group that changes nothing, if there is none of this name.
    pub fn group(&mut self, name: &str) -> Result<&mut Self, ExperimentError> {
        self.add(Variant::Group, name, [])
    }

    /// Adds a variant if there is none of this name, and gives it `changes`.
    pub fn add<'a>(
        &mut self,
        variant: Variant,
        name: &str,
        changes: impl IntoIterator<Item = (&'a str, Setting)>,
    ) -> Result<&mut Self, ExperimentError> {
        let changes = changes
            .into_iter()
            .map(|(name, setting)| self.checked(Some(variant), name, setting))
            .collect::<Result<Changes, _>>()?;
        let (_, section) = Variant::ALL[variant as usize];
        let all = match variant {
            Variant::Group => &mut self.groups,
            Variant::Theory => &mut self.theories,
            Variant::Design => &mut self.designs,
            Variant::Condition => &mut self.conditions,
        };
        if name.trim().is_empty() || name.len() > MAX_NAME || name.contains(char::is_control) {
            return Err(ExperimentError::Design(format!(
                "a name in {section} must be one line of 1 to {MAX_NAME} characters"
            )));
        }
        if all.len() == MAX_GROUPS && !all.contains_key(name) {
            return Err(ExperimentError::Design(format!(
                "there can be at most {MAX_GROUPS} {section}"
            )));
        }
        all.entry(name.into()).or_default().extend(changes);
        Ok(self)
    }

    /// The same experiment with `changes` for every group.
    pub fn changed(&self, changes: &Changes) -> Result<Self, ExperimentError> {
        let mut changed = self.clone();
        for (name, setting) in changes {
            if self.sweep.get(name).is_some_and(|values| values.len() > 1) {
                return Err(ExperimentError::Design(format!(
                    "{name} is set by a theory or a design and also swept; remove one of the two"
                )));
            }
            changed.clear(name)?.set(name, setting.clone())?;
        }
        Ok(changed)
    }

    /// The same experiment at only this cell's swept values.
    pub fn at_swept(&self, cell: &Cell) -> Self {
        let mut experiment = self.clone();
        for (values, &own) in experiment.sweep.values_mut().zip(&cell.swept) {
            *values = vec![own.clone()];
        }
        experiment
    }

    /// The experiment that has only this cell's group and swept values, with the same subjects. It
    /// keeps every condition.
    pub fn only(&self, cell: &Cell) -> Self {
        let mut only =
            Self { theories: IndexMap::new(), designs: IndexMap::new(), ..self.at_swept(cell) };
        only.design_conditions.clear();
        only.groups.retain(|name, _| Some(name.as_str()) == cell.group);
        only.group_conditions.retain(|name, _| Some(name.as_str()) == cell.group);
        only
    }

    /// The name of the group that a person means by `name`.
    pub fn find_group(&self, name: &str) -> Result<&str, ExperimentError> {
        let index = find_name("group", name, self.groups.keys().map(String::as_str))?;
        Ok(self.groups.get_index(index).map_or("", |(name, _)| name))
    }

    /// Sets a parameter for one group, which is added if it is new.
    pub fn set_in_group(
        &mut self,
        group: &str,
        name: &str,
        setting: impl Into<Setting>,
    ) -> Result<&mut Self, ExperimentError> {
        self.add(Variant::Group, group, [(name, setting.into())])
    }

    /// Runs everything at each of `values` of a parameter.
    pub fn sweep<V: Into<Value>>(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = V>,
    ) -> Result<&mut Self, ExperimentError> {
        let parameter = self.task.parameter(name)?;
        let name = parameter.name;
        let mut seen = std::collections::HashSet::new();
        let mut checked = Vec::new();
        for value in values {
            let value = match parameter.check(&value.into())? {
                Value::List(items) if items.len() == 1 => Value::Number(items[0]),
                Value::List(_) => {
                    return Err(ExperimentError::Design(format!(
                        "each swept value of {name} must be one number"
                    )));
                }
                value => value,
            };
            if !seen.insert(value.to_string()) {
                return Err(ExperimentError::Design(format!(
                    "the sweep of {name} has {value} twice"
                )));
            }
            checked.push(value);
        }
        if checked.is_empty() {
            return Err(ExperimentError::Design(format!("the sweep of {name} has no values")));
        }
        self.sweep.insert(name, checked);
        Ok(self)
    }

    /// Returns a parameter to its default in every group, and in the sweep.
    ///
    /// Conditions keep their effects on it, unless it belongs to the design. Any pilot keeps the
    /// design that it had.
    pub fn clear(&mut self, name: &str) -> Result<&mut Self, ExperimentError> {
        let Parameter { name, design, .. } = *self.task.parameter(name)?;
        if design
            && name != "subjects"
            && let Some((pilot, setting)) = self.pilot.as_mut().zip(self.set.get(name))
        {
            pilot.design.entry(name).or_insert_with(|| setting.clone());
        }
        self.sweep.shift_remove(name);
        for changes in self.groups.values_mut().chain([&mut self.set]) {
            changes.shift_remove(name);
        }
        if design {
            let all = self.group_conditions.values_mut().chain([&mut self.conditions]);
            for changes in all.flat_map(IndexMap::values_mut) {
                changes.shift_remove(name);
            }
        }
        Ok(self)
    }
}
