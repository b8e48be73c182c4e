//! From a document's tables to an experiment.

use dopatime_runner::{Experiment, ExperimentError, Pilot, PilotSubjects, Variant};
use dopatime_tasks::{Parameter, Task, find_name, same_name};

use super::FittedModels;
use super::document::{Document, Node};
use super::values::{setting, swept};
use crate::{FORMAT_VERSION, FileError};

/// The keys of an experiment.
const OWN_KEYS: [&str; 12] = [
    "task",
    Task::MODEL,
    "seed",
    "set",
    "groups",
    CONDITIONS,
    "sweep",
    "theories",
    "designs",
    "budget",
    "trial_overhead",
    PILOT,
];
/// The keys that are for an editor, or that only `run.json` has.
pub(super) const OTHER_KEYS: [&str; 8] = [
    "$schema",
    "format_version",
    "product_version",
    "command",
    "options",
    "long_tables",
    "shard",
    "files",
];
const CONDITIONS: &str = "conditions";
const PILOT: &str = "pilot";
/// The most subjects in one group of a pilot.
const MAX_PILOT_SUBJECTS: u64 = 1_000_000;

pub(crate) fn check_version(document: &Document, root: &Node) -> Result<(), FileError> {
    match root.get("format_version") {
        None | Some(Node::Whole(1..=FORMAT_VERSION)) => Ok(()),
        Some(_) => Err(document.error(
            &["format_version"],
            format!("this dopatime reads format versions up to {FORMAT_VERSION}; the file needs a newer one"),
        )),
    }
}

pub(crate) fn seed(document: &Document, root: &Node) -> Result<u64, FileError> {
    match root.get("seed") {
        None => Ok(dopatime_runner::DEFAULT_SEED),
        Some(Node::Whole(seed)) => Ok(*seed),
        Some(_) => Err(document.error(&["seed"], "seed must be a whole number from 0 to 2^64 − 1")),
    }
}

/// The entries of the table at `path`, none of whose keys may be another spelt differently.
fn entries<'a>(
    document: &Document,
    path: &[&str],
    node: Option<&'a Node>,
) -> Result<&'a [(String, Node)], FileError> {
    let entries = match node {
        None => return Ok(&[]),
        Some(Node::Map(entries)) => entries,
        Some(_) => {
            return Err(document
                .error(path, format!("`{}` must be a table of names and values", path.join("."))));
        }
    };
    let mut seen = std::collections::HashSet::new();
    match entries.iter().find(|(key, _)| !seen.insert(key.trim().to_lowercase().replace('-', "_")))
    {
        Some((key, _)) => {
            Err(document.error(&[path, &[key]].concat(), format!("`{key}` is given twice")))
        }
        None => Ok(entries),
    }
}

pub(crate) fn interpret(
    document: &Document,
    root: &Node,
    models: FittedModels,
) -> Result<Experiment, FileError> {
    check_version(document, root)?;
    let experiment = blank_experiment(document, root, models)?;
    check_keys(document, root, experiment.as_ref().map(Experiment::task))?;
    let mut experiment = experiment.ok_or_else(|| {
        document.error(&["task"], "the file must name its task, as in task = \"mfft\"")
    })?;
    experiment.seed = seed(document, root)?;

    let reader = Reader { document, task: experiment.task() };
    reader.each_parameter(&["set"], root.get("set"), &[], |parameter, node| {
        experiment.set(parameter.name, setting(parameter, node)?).map(drop)
    })?;
    for (variant, section) in Variant::ALL {
        reader.variants(variant, section, root.get(section), &mut experiment)?;
    }
    for (group, node) in entries(document, &["groups"], root.get("groups"))? {
        reader.conditions_in_group(group, node.get(CONDITIONS), &mut experiment)?;
    }
    for (design, node) in entries(document, &["designs"], root.get("designs"))? {
        reader.conditions_of_design(design, node.get(CONDITIONS), &mut experiment)?;
    }
    experiment.budget = reader.time(root, "budget")?;
    experiment.trial_overhead = reader.time(root, "trial_overhead")?.unwrap_or(0.0);
    reader.each_parameter(&["sweep"], root.get("sweep"), &[], |parameter, node| {
        experiment.sweep(parameter.name, swept(parameter, node)?).map(drop)
    })?;
    experiment.pilot = root.get(PILOT).map(|node| reader.pilot(node)).transpose()?;
    Ok(experiment)
}

/// The experiment with only the document's task and model, if it names a task.
fn blank_experiment(
    document: &Document,
    root: &Node,
    models: FittedModels,
) -> Result<Option<Experiment>, FileError> {
    let Some(Node::Text(task)) = root.get("task") else { return Ok(None) };
    let simulated = Experiment::new(task).map_err(|error| document.error(&["task"], error))?;
    let experiment = match root.get(Task::MODEL) {
        None => Ok(simulated),
        Some(Node::Text(model)) => models(task, model),
        Some(_) => Err(ExperimentError::Design("model must be the name of a fitted model".into())),
    };
    experiment.map(Some).map_err(|error| document.error(&[Task::MODEL], error))
}

fn check_keys(document: &Document, root: &Node, task: Option<&Task>) -> Result<(), FileError> {
    for (key, _) in entries(document, &[], Some(root))? {
        let Err(unknown) = find_name("key", key, OWN_KEYS.into_iter()) else { continue };
        if OTHER_KEYS.iter().any(|other| same_name(other, key)) {
            continue;
        }
        if task.is_some_and(|task| task.parameter(key).is_ok()) {
            let cause = format!("`{key}` is a parameter, and belongs under [set]");
            return Err(document.error(&[key], cause));
        }
        return Err(document.error(&[key], unknown));
    }
    Ok(())
}

/// Reads the tables of a document whose task is known.
struct Reader<'a> {
    document: &'a Document,
    task: &'static Task,
}

impl Reader<'_> {
    /// Gives `apply` each parameter of the table at `path`, which may also have some `other_keys`.
    fn each_parameter(
        &self,
        path: &[&str],
        table: Option<&Node>,
        other_keys: &[&str],
        mut apply: impl FnMut(&'static Parameter, &Node) -> Result<(), ExperimentError>,
    ) -> Result<(), FileError> {
        for (name, node) in entries(self.document, path, table)? {
            if other_keys.iter().any(|other| same_name(other, name)) {
                continue;
            }
            let parameter = self.task.parameter(name).map_err(ExperimentError::from);
            let applied = parameter.and_then(|parameter| apply(parameter, node));
            applied.map_err(|error| self.document.error(&[path, &[name]].concat(), error))?;
        }
        Ok(())
    }

    fn variants(
        &self,
        variant: Variant,
        section: &str,
        table: Option<&Node>,
        experiment: &mut Experiment,
    ) -> Result<(), FileError> {
        let has_conditions = matches!(variant, Variant::Group | Variant::Design);
        let other_keys: &[&str] = if has_conditions { &[CONDITIONS] } else { &[] };
        for (name, node) in entries(self.document, &[section], table)? {
            let path = [section, name];
            experiment.add(variant, name, []).map_err(|error| self.document.error(&path, error))?;
            self.each_parameter(&path, Some(node), other_keys, |parameter, node| {
                let change = (parameter.name, setting(parameter, node)?);
                experiment.add(variant, name, [change]).map(drop)
            })?;
        }
        Ok(())
    }

    fn conditions_in_group(
        &self,
        group: &str,
        table: Option<&Node>,
        experiment: &mut Experiment,
    ) -> Result<(), FileError> {
        for (condition, node) in entries(self.document, &["groups", group, CONDITIONS], table)? {
            let path = ["groups", group, CONDITIONS, condition];
            if let Err(unknown) = experiment.find_condition(condition) {
                let cause = format!("{unknown}; every condition needs its own [conditions.NAME]");
                return Err(self.document.error(&path, cause));
            }
            self.each_parameter(&path, Some(node), &[], |parameter, node| {
                let setting = setting(parameter, node)?;
                experiment.set_in_both(group, condition, parameter.name, setting).map(drop)
            })?;
        }
        Ok(())
    }

    fn conditions_of_design(
        &self,
        design: &str,
        list: Option<&Node>,
        experiment: &mut Experiment,
    ) -> Result<(), FileError> {
        let Some(list) = list else { return Ok(()) };
        let path = ["designs", design, CONDITIONS];
        let cause = "a design's conditions must be a list of names, each in quotes";
        let conditions = names(list).ok_or_else(|| self.document.error(&path, cause))?;
        let limited = experiment.limit_design(design, &conditions);
        limited.map(drop).map_err(|error| self.document.error(&path, error))
    }

    fn time(&self, root: &Node, key: &str) -> Result<Option<f64>, FileError> {
        let Some(node) = root.get(key) else { return Ok(None) };
        let time = node.number().filter(|time| (0.0..=1e12).contains(time));
        let wrong = || self.document.error(&[key], format!("{key} must be a time from 0 to 1e12"));
        time.map(Some).ok_or_else(wrong)
    }

    fn pilot(&self, table: &Node) -> Result<Pilot, FileError> {
        let mut design = dopatime_runner::Changes::new();
        self.each_parameter(
            &[PILOT],
            Some(table),
            &["subjects", CONDITIONS],
            |parameter, node| {
                if !parameter.design {
                    let cause = format!("{} is no part of the pilot's design", parameter.name);
                    return Err(ExperimentError::Design(cause));
                }
                design.insert(parameter.name, setting(parameter, node)?.check(parameter)?);
                Ok(())
            },
        )?;
        let subjects = pilot_subjects(table.get("subjects")).ok_or_else(|| {
            let cause = format!(
                "the pilot's subjects must be a whole number from 1 to {MAX_PILOT_SUBJECTS}, or a table with one for each group"
            );
            self.document.error(&[PILOT, "subjects"], cause)
        })?;
        let conditions =
            table.get(CONDITIONS).map_or(Some(Vec::new()), names).ok_or_else(|| {
                let cause = "the pilot's conditions must be a list of names, each in quotes";
                self.document.error(&[PILOT, CONDITIONS], cause)
            })?;
        Ok(Pilot { subjects, conditions, design })
    }
}

fn pilot_subjects(node: Option<&Node>) -> Option<PilotSubjects> {
    let count = |node: &Node| match *node {
        Node::Whole(count @ 1..=MAX_PILOT_SUBJECTS) => Some(count as u32),
        _ => None,
    };
    match node? {
        Node::Map(groups) => {
            let counts = groups.iter().map(|(name, node)| Some((name.clone(), count(node)?)));
            counts.collect::<Option<_>>().map(PilotSubjects::ByGroup)
        }
        node => count(node).map(PilotSubjects::Ungrouped),
    }
}

fn names(node: &Node) -> Option<Vec<String>> {
    let Node::List(items) = node else { return None };
    let name = |item: &Node| if let Node::Text(name) = item { Some(name.clone()) } else { None };
    items.iter().map(name).collect()
}
