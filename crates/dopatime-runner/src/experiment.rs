//! What to run.

use dopatime_math::DEFAULT_SEED;
use dopatime_tasks::{Parameter, Task, Value, find_name};
use indexmap::IndexMap;
use serde::Serialize;
use serde::ser::SerializeMap;

use crate::{Cell, ExperimentError};

const MAX_GROUPS: usize = 1000;
const MAX_NAME: usize = 200;

/// What a parameter is set to.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Setting {
    /// The same for every subject.
    Fixed(Value),
    /// Drawn for each subject from a normal distribution, again if it is out of the parameter's
    /// range. A whole-number parameter is then rounded.
    Normal {
        /// The mean before truncation.
        mean: f64,
        /// The standard deviation before truncation.
        sd: f64,
    },
}

impl<T: Into<Value>> From<T> for Setting {
    fn from(value: T) -> Self {
        Self::Fixed(value.into())
    }
}

impl Setting {
    /// This setting in `parameter`'s own kind, if it is allowed.
    pub fn check(&self, parameter: &Parameter) -> Result<Self, ExperimentError> {
        let (&mean, &sd) = match self {
            Self::Fixed(value) => return Ok(Self::Fixed(parameter.check(value)?)),
            Self::Normal { mean, sd } => (mean, sd),
        };
        let (name, (min, max)) = (parameter.name, parameter.range);
        let cause = if !parameter.can_vary() {
            format!("{name} cannot differ between subjects; give it one value, or use groups")
        } else if !(min..=max).contains(&mean) {
            format!(
                "the mean of {name} must be from {min} to {max}, but is {}",
                Value::Number(mean)
            )
        } else if !(0.0..=max - min).contains(&sd) {
            format!(
                "the sd of {name} must be from 0 to {}, but is {}",
                max - min,
                Value::Number(sd)
            )
        } else {
            return Ok(self.clone());
        };
        Err(ExperimentError::Design(cause))
    }
}

/// Settings that take the place of others, by parameter.
pub type Changes = IndexMap<&'static str, Setting>;

/// What a named set of [`Changes`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// A group of subjects.
    Group,
    /// A rival account, for planning a study.
    Theory,
    /// A candidate design, for planning a study.
    Design,
}

impl Variant {
    /// Each, with its section's name in a file.
    pub const ALL: [(Self, &str); 3] =
        [(Self::Group, "groups"), (Self::Theory, "theories"), (Self::Design, "designs")];
}

/// A task with its settings, groups and sweep.
///
/// Every group is run at every combination of the sweep's values. A parameter has its default,
/// unless it is [`set`](Self::set), unless a group or the sweep gives it another value.
#[derive(Clone, Debug, PartialEq)]
pub struct Experiment {
    /// The seed of every draw.
    pub seed: u64,
    /// For comparing designs: a subject's testing time, if it is not that of the settings.
    pub budget: Option<f64>,
    /// For comparing designs: the time that each trial takes beyond its own length.
    pub trial_overhead: f64,
    pub(crate) task: &'static Task,
    theories: IndexMap<String, Changes>,
    designs: IndexMap<String, Changes>,
    pub(crate) set: Changes,
    pub(crate) groups: IndexMap<String, Changes>,
    pub(crate) sweep: IndexMap<&'static str, Vec<Value>>,
}

impl Experiment {
    /// One subject of the named task, with its defaults.
    pub fn new(task: &str) -> Result<Self, ExperimentError> {
        Ok(Self {
            seed: DEFAULT_SEED,
            budget: None,
            trial_overhead: 0.0,
            task: Task::named(task)?,
            theories: IndexMap::new(),
            designs: IndexMap::new(),
            set: Changes::new(),
            groups: IndexMap::new(),
            sweep: IndexMap::new(),
        })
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

    /// The swept parameters with their values. The last changes fastest.
    pub fn swept(&self) -> &IndexMap<&'static str, Vec<Value>> {
        &self.sweep
    }

    fn checked(
        &self,
        name: &str,
        setting: Setting,
    ) -> Result<(&'static str, Setting), ExperimentError> {
        let parameter = self.task.parameter(name)?;
        Ok((parameter.name, setting.check(parameter)?))
    }

    /// Sets a parameter for every group that does not set it itself.
    pub fn set(
        &mut self,
        name: &str,
        setting: impl Into<Setting>,
    ) -> Result<&mut Self, ExperimentError> {
        let (name, setting) = self.checked(name, setting.into())?;
        self.set.insert(name, setting);
        Ok(self)
    }

    /// Adds a group that changes nothing, if there is none of this name.
    pub fn group(&mut self, name: &str) -> Result<&mut Self, ExperimentError> {
        self.add(Variant::Group, name, [])
    }

    /// Adds a group, theory or design if there is none of this name, and gives it `changes`.
    pub fn add<'a>(
        &mut self,
        variant: Variant,
        name: &str,
        changes: impl IntoIterator<Item = (&'a str, Setting)>,
    ) -> Result<&mut Self, ExperimentError> {
        let changes = changes
            .into_iter()
            .map(|(name, setting)| self.checked(name, setting))
            .collect::<Result<Changes, _>>()?;
        let (_, section) = Variant::ALL[variant as usize];
        let all = match variant {
            Variant::Group => &mut self.groups,
            Variant::Theory => &mut self.theories,
            Variant::Design => &mut self.designs,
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

    /// The experiment that has only this one of its cells, with the same subjects.
    pub fn only(&self, cell: &Cell) -> Self {
        let mut only = Self { theories: IndexMap::new(), designs: IndexMap::new(), ..self.clone() };
        only.groups.retain(|name, _| Some(name.as_str()) == cell.group);
        only.sweep
            .values_mut()
            .zip(&cell.swept)
            .for_each(|(values, &own)| *values = vec![own.clone()]);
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
        let (name, mut seen, mut checked) =
            (parameter.name, std::collections::HashSet::new(), Vec::new());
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

    /// Returns a parameter to its default everywhere: in every group, and in the sweep.
    pub fn clear(&mut self, name: &str) -> Result<&mut Self, ExperimentError> {
        let name = self.task.parameter(name)?.name;
        self.sweep.shift_remove(name);
        for changes in self.groups.values_mut().chain([&mut self.set]) {
            changes.shift_remove(name);
        }
        Ok(self)
    }
}

/// Writes the layout of an experiment file, with the defaults spelt out so that a later change to
/// them cannot change the experiment.
impl Serialize for Experiment {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let resolved = |p: &Parameter| {
            (p.name, self.set.get(p.name).cloned().unwrap_or_else(|| p.default().into()))
        };
        let unswept = self.task.parameters.iter().filter(|p| !self.sweep.contains_key(p.name));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("task", self.task.name)?;
        map.serialize_entry("seed", &self.seed)?;
        map.serialize_entry("set", &unswept.map(resolved).collect::<Changes>())?;
        map.serialize_entry("groups", &self.groups)?;
        map.serialize_entry("sweep", &self.sweep)?;
        for (name, all) in [("theories", &self.theories), ("designs", &self.designs)] {
            if !all.is_empty() {
                map.serialize_entry(name, all)?;
            }
        }
        if let Some(budget) = self.budget {
            map.serialize_entry("budget", &budget)?;
        }
        if self.trial_overhead > 0.0 {
            map.serialize_entry("trial_overhead", &self.trial_overhead)?;
        }
        map.end()
    }
}
