//! What to run.

use dopatime_math::DEFAULT_SEED;
use dopatime_tasks::{
    Kind, NoExactForm, Parameter, ParameterError, Task, UnknownName, Value, find_name,
};
use indexmap::IndexMap;
use serde::Serialize;
use serde::ser::SerializeMap;

use crate::{Cell, MAX_CELLS};

const MAX_GROUPS: usize = 1000;
const MAX_NAME: usize = 200;

/// An experiment that cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ExperimentError {
    /// A parameter's name or value is wrong.
    #[error(transparent)]
    Parameter(#[from] ParameterError),
    /// A group, table or task has no such name.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// Parameters do not go together in one part of the experiment.
    #[error("{place}{error}")]
    Within {
        /// The group, if there are groups.
        group: Option<String>,
        /// The group, sweep values and subject, in words.
        place: String,
        /// What is wrong there.
        error: Box<ParameterError>,
    },
    /// An exact prediction was asked for, and there is none.
    #[error("{0}; `simulate` can estimate it")]
    NotExact(NoExactForm),
    /// The experiment's structure or size is at fault.
    #[error("{0}")]
    Design(String),
}

/// A run that gave no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RunError {
    /// What was asked for cannot be run.
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
    /// It was cancelled.
    #[error(transparent)]
    Stopped(#[from] dopatime_tasks::Stopped),
}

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
        let (budget, trial_overhead, theories, designs, set, groups, sweep) = Default::default();
        let (seed, task) = (DEFAULT_SEED, Task::named(task)?);
        Ok(Self { seed, budget, trial_overhead, task, theories, designs, set, groups, sweep })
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
        let (all, section) = (
            [&mut self.groups, &mut self.theories, &mut self.designs],
            Variant::ALL[variant as usize].1,
        );
        let all = &mut *all[variant as usize];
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
            (!all.is_empty()).then(|| map.serialize_entry(name, all)).transpose()?;
        }
        for (name, time) in [
            ("budget", self.budget),
            ("trial_overhead", Some(self.trial_overhead).filter(|&time| time > 0.0)),
        ] {
            time.map(|time| map.serialize_entry(name, &time)).transpose()?;
        }
        map.end()
    }
}

/// The values that `A,B,C` or `FROM:TO:COUNT` stands for in a sweep of `parameter`.
///
/// ```
/// use dopatime_runner::sweep_values;
/// use dopatime_runner::tasks::{Task, Value};
///
/// let blur = Task::named("mfft")?.parameter("memory_blur")?;
/// assert_eq!(sweep_values(blur, "0:0.3:4")?, [0.0, 0.1, 0.2, 0.3].map(Value::Number));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn sweep_values(parameter: &Parameter, text: &str) -> Result<Vec<Value>, ExperimentError> {
    let name = parameter.name;
    let refuse = |cause: &str| {
        let text: String = text.chars().take(60).collect();
        ExperimentError::Design(format!("the sweep of {name}, `{}`, {cause}", text.escape_debug()))
    };
    if !text.contains(':') {
        let items =
            text.trim().trim_start_matches('[').trim_end_matches(']').split(',').map(str::trim);
        let padded = |item: &str| matches!(item.as_bytes(), [b'0', b'0'..=b'9', ..]);
        if items.clone().skip(1).any(padded) {
            return Err(refuse("seems to have a decimal comma; write decimals with a point"));
        }
        return items.map(|item| Ok(parameter.check(&item.to_owned().into())?)).collect();
    }
    let numbers: Option<Vec<f64>> = text.split(':').map(|part| part.trim().parse().ok()).collect();
    let Some(&[from, to, count]) = numbers.as_deref() else {
        return Err(refuse("must be A,B,C or FROM:TO:COUNT"));
    };
    if !(2.0..=MAX_CELLS as f64).contains(&count) || count.fract() != 0.0 {
        return Err(refuse(&format!(
            "has {} values, and must have from 2 to {MAX_CELLS}",
            Value::Number(count)
        )));
    }
    parameter.check(&from.into())?;
    parameter.check(&to.into())?;
    let value = |index: u32| {
        let share = f64::from(index) / (count - 1.0);
        // Twelve digits, so that a tenth of 0.3 is 0.03 and not 0.029999999999999995.
        let x: f64 = format!("{:.11e}", from * (1.0 - share) + to * share).parse().unwrap_or(from);
        let x = if x.abs() < 1e-12 * (to - from).abs() {
            0.0
        } else {
            x.clamp(from.min(to), from.max(to))
        };
        if matches!(parameter.kind, Kind::Whole | Kind::List) && x.fract() != 0.0 {
            return Err(refuse(&format!("reaches {x}, but {name} is a whole number")));
        }
        Ok(x.into())
    };
    (0..count as u32).map(value).collect()
}
