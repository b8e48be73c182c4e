//! Rival accounts of an experiment, each of which can make data and be fitted to them.

use dopatime_fit::FitTask;
use dopatime_fit::planning::{Contender, Theory};
use dopatime_runner::{Cell, Changes, Experiment, Plan, Setting};
use dopatime_tasks::{Task, find_name, same_name};

use crate::StudyError;

/// The most rivals in one comparison.
const MAX_RIVALS: usize = 20;

#[derive(Clone, Debug)]
pub(crate) struct Rival {
    pub name: String,
    /// What it changes in the experiment when it makes data.
    pub changes: Changes,
    /// The simulator's parameters that it frees, if it is a theory.
    pub free: Vec<String>,
    /// The parameters whose values in the experiment are meant for it alone.
    pub claims: Vec<&'static str>,
}

/// The fit of an experiment's task.
pub(crate) fn fit_task(experiment: &Experiment) -> Result<&'static FitTask, StudyError> {
    let task = experiment.task().name;
    FitTask::named(task).map_err(|_| {
        let cause = format!("there are no fits for {task}, so only `power` can plan a study of it");
        StudyError::Unsuitable(cause)
    })
}

pub(crate) fn default_setting(experiment: &Experiment, name: &str) -> Setting {
    Setting::Fixed(experiment.task().parameter(name).expect("the parameter was checked").default())
}

impl Rival {
    /// The rivals that `names` asks for, or else the experiment's theories, or else the `usual` ones.
    pub fn all(
        experiment: &Experiment,
        names: &[String],
        usual: &[&str],
    ) -> Result<Vec<Self>, StudyError> {
        let task = fit_task(experiment)?;
        let own: Vec<&str> = experiment.theories().keys().map(String::as_str).collect();
        let with_own = |names: Vec<&'static str>| {
            let is_new = |name: &&str| !own.iter().any(|own| same_name(own, name));
            own.iter().copied().chain(names.into_iter().filter(is_new)).collect::<Vec<&str>>()
        };
        let known = with_own(task.models.to_vec());
        let wanted = if names.iter().any(|name| same_name(name, "all")) {
            with_own(task.planning.all_rivals(task))
        } else if !names.is_empty() {
            names.iter().map(String::as_str).collect()
        } else if !own.is_empty() {
            own.clone()
        } else {
            usual.to_vec()
        };

        let mut rivals: Vec<Self> = Vec::new();
        for name in wanted {
            let kind = format_args!("{} model", task.name);
            let name = known[find_name(kind, name, known.iter().copied())?];
            rivals.retain(|rival| rival.name != name);
            rivals.push(Self::named(name, task, experiment)?);
        }
        if rivals.len() > MAX_RIVALS {
            let cause = format!("there may be at most {MAX_RIVALS} theories");
            return Err(StudyError::Unsuitable(cause));
        }

        // What the experiment says for one theory's sake must not leak into its rivals' data.
        let claimed: Vec<_> = rivals.iter().flat_map(|rival| rival.claims.clone()).collect();
        for rival in &mut rivals {
            for &name in &claimed {
                if !rival.frees(name) && !experiment.swept().contains_key(name) {
                    rival.changes.insert(name, default_setting(experiment, name));
                }
            }
        }
        Ok(rivals)
    }

    fn named(name: &str, task: &FitTask, experiment: &Experiment) -> Result<Self, StudyError> {
        let mut changes = experiment.theories().get(name).cloned().unwrap_or_default();
        if experiment.task().follows_fitted_model() {
            changes.insert(Task::MODEL, name.to_owned().into());
        }
        let theories = task.planning.theories();
        if theories.is_empty() {
            return Ok(Self { name: name.into(), changes, free: Vec::new(), claims: Vec::new() });
        }
        if !changes.is_empty() {
            return Self::users_theory(name, changes, experiment);
        }
        let names = theories.iter().map(|theory| theory.name);
        let theory = &theories[find_name(format_args!("{} model", task.name), name, names)?];
        Ok(Self::tasks_theory(name, theory, experiment))
    }

    /// It frees every number that it changes.
    fn users_theory(
        name: &str,
        changes: Changes,
        experiment: &Experiment,
    ) -> Result<Self, StudyError> {
        let can_vary = |name: &&str| experiment.task().parameter(name).is_ok_and(|p| p.can_vary());
        let free: Vec<String> = changes.keys().copied().filter(can_vary).map(Into::into).collect();
        if free.is_empty() {
            return Err(StudyError::Unsuitable(format!(
                "theory `{name}` must set at least one numeric parameter, which is then what it frees"
            )));
        }
        Ok(Self { name: name.into(), changes, free, claims: Vec::new() })
    }

    /// It has the experiment's values for what it frees, or else its own usual ones.
    fn tasks_theory(name: &str, theory: &Theory, experiment: &Experiment) -> Self {
        let mut changes = Changes::new();
        for &(parameter, usual) in theory.values {
            let in_groups = experiment.groups().values().any(|group| group.contains_key(parameter));
            if in_groups || experiment.swept().contains_key(parameter) {
                continue;
            }
            let default = default_setting(experiment, parameter);
            let given = experiment.settings().get(parameter).filter(|&given| *given != default);
            changes.insert(parameter, given.cloned().unwrap_or(usual.into()));
        }
        Self {
            name: name.into(),
            changes,
            free: theory.free.iter().map(|&name| name.into()).collect(),
            claims: theory.values.iter().map(|&(name, _)| name).collect(),
        }
    }

    pub fn frees(&self, parameter: &str) -> bool {
        self.free.iter().any(|name| name == parameter)
    }

    /// The experiment as it would be if this account were true.
    pub fn plan(&self, experiment: &Experiment) -> Result<Plan, StudyError> {
        Ok(experiment.changed(&self.changes)?.plan()?)
    }

    /// As it is fitted, given the `cells` of its own plan that each subject is in.
    pub fn contender<'a>(&self, cells: impl IntoIterator<Item = Cell<'a>>) -> Contender<'_> {
        let known = cells.into_iter().map(|cell| cell.settings).collect();
        Contender { name: &self.name, free: &self.free, known }
    }
}
