//! Experiment files, in TOML or JSON.

pub(crate) mod document;
mod schema;

use std::path::Path;

use dopatime_runner::{Experiment, ExperimentError, Setting, Variant, sweep_values};
use dopatime_tasks::{Parameter, Value, find_name};
use serde::{Deserialize, Deserializer};

use self::document::{Document, Node};
pub use self::schema::schema;
use crate::{FORMAT_VERSION, FileError};

/// The keys of an experiment, and then those that only `run.json` has.
const KEYS: [&str; 17] = [
    "task",
    "seed",
    "set",
    "groups",
    "sweep",
    "theories",
    "designs",
    "budget",
    "trial_overhead",
    "$schema",
    "format_version",
    "product_version",
    "command",
    "options",
    "long_tables",
    "shard",
    "files",
];

/// An experiment, with the text that it was read from.
#[derive(Clone, Debug)]
pub struct ExperimentFile {
    /// The experiment.
    pub experiment: Experiment,
    document: Document,
}

impl ExperimentFile {
    /// Reads an experiment file, or the `run.json` of an earlier run.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_document(Document::read(path.as_ref())?)
    }

    /// Reads an experiment from `text`. Errors call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, FileError> {
        Self::from_document(Document::new(name, text))
    }

    /// Reads an experiment from values that are laid out as in a file, such as a Python dict.
    pub fn from_deserializer<'de>(
        name: &str,
        values: impl Deserializer<'de>,
    ) -> Result<Self, FileError> {
        let root = Node::deserialize(values).map_err(|error| FileError::new(name, error))?;
        let document = Document::new(name, "");
        Ok(Self { experiment: interpret(&document, &root)?, document })
    }

    fn from_document(document: Document) -> Result<Self, FileError> {
        Ok(Self { experiment: interpret(&document, &document.root()?)?, document })
    }

    /// An error from planning the experiment, with the line of the parameter at fault.
    pub fn locate(&self, error: ExperimentError) -> FileError {
        let line = |name: &&str, group: &Option<String>| {
            let in_group =
                group.as_ref().and_then(|group| self.document.line(&["groups", group, name]));
            in_group.or_else(|| {
                ["sweep", "set"].iter().find_map(|section| self.document.line(&[section, name]))
            })
        };
        let line = match &error {
            ExperimentError::Within { group, error, .. } => {
                error.names().iter().find_map(|name| line(name, group))
            }
            _ => None,
        };
        FileError::new(&self.document.name, error).at(line)
    }
}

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

pub(crate) fn interpret(document: &Document, root: &Node) -> Result<Experiment, FileError> {
    check_version(document, root)?;
    let task = match root.get("task") {
        Some(Node::Text(task)) => {
            Some(Experiment::new(task).map_err(|error| document.error(&["task"], error))?)
        }
        _ => None,
    };
    for (key, _) in entries(document, &[], Some(root))? {
        if find_name("key", key, KEYS.into_iter()).is_err() {
            let misplaced =
                task.as_ref().is_some_and(|experiment| experiment.task().parameter(key).is_ok());
            return Err(match find_name("key", key, KEYS[..9].iter().copied()) {
                Err(unknown) if !misplaced => document.error(&[key], unknown),
                _ => document
                    .error(&[key], format!("`{key}` is a parameter, and belongs under [set]")),
            });
        }
    }
    let mut experiment = task.ok_or_else(|| {
        document.error(&["task"], "the file must name its task, as in task = \"mfft\"")
    })?;
    experiment.seed = seed(document, root)?;
    let task = experiment.task();

    type Apply<'a> = &'a mut dyn FnMut(&'static Parameter, &Node) -> Result<(), ExperimentError>;
    let each_parameter = |path: &[&str], node, apply: Apply| {
        entries(document, path, node)?.iter().try_for_each(|(name, node)| {
            let parameter = task.parameter(name).map_err(ExperimentError::from);
            parameter
                .and_then(|parameter| apply(parameter, node))
                .map_err(|error| document.error(&[path, &[name]].concat(), error))
        })
    };
    each_parameter(&["set"], root.get("set"), &mut |p, node| {
        experiment.set(p.name, setting(p, node)?).map(drop)
    })?;
    for (variant, section) in Variant::ALL {
        for (name, node) in entries(document, &[section], root.get(section))? {
            experiment
                .add(variant, name, [])
                .map_err(|error| document.error(&[section, name], error))?;
            each_parameter(&[section, name], Some(node), &mut |p, node| {
                experiment.add(variant, name, [(p.name, setting(p, node)?)]).map(drop)
            })?;
        }
    }
    let time = |key: &str| {
        let wrong = || document.error(&[key], format!("{key} must be a time from 0 to 1e12"));
        root.get(key)
            .map(|node| node.number().filter(|time| (0.0..=1e12).contains(time)).ok_or_else(wrong))
            .transpose()
    };
    (experiment.budget, experiment.trial_overhead) =
        (time("budget")?, time("trial_overhead")?.unwrap_or(0.0));
    each_parameter(&["sweep"], root.get("sweep"), &mut |p, node| {
        experiment.sweep(p.name, swept(p, node)?).map(drop)
    })?;
    Ok(experiment)
}

fn value(node: &Node) -> Value {
    let numbers = |items: &[Node]| items.iter().map(Node::number).collect::<Option<Vec<_>>>();
    match node {
        Node::Null => Value::Unset,
        Node::Flag(flag) => Value::Flag(*flag),
        Node::Whole(x) => Value::Number(*x as f64),
        Node::Number(x) => Value::Number(*x),
        Node::Text(text) => text.clone().into(),
        Node::List(items) if let Some(numbers) = numbers(items) => Value::List(numbers),
        // No parameter takes these. As text, they show in the message that refuses them.
        Node::List(_) | Node::Map(_) => serde_json::to_string(node).unwrap_or_default().into(),
    }
}

/// The numbers under `keys` in a table that must have exactly those.
fn fields<const N: usize>(
    parameter: &Parameter,
    node: &Node,
    keys: [&str; N],
) -> Result<[f64; N], ExperimentError> {
    let wrong = || {
        ExperimentError::Design(format!(
            "the table for {} must have a number for each of: {}",
            parameter.name,
            keys.join(", ")
        ))
    };
    let Node::Map(entries) = node else { return Err(wrong()) };
    entries.iter().try_for_each(|(key, _)| find_name("key", key, keys.into_iter()).map(drop))?;
    let numbers: Option<Vec<f64>> = keys.iter().map(|key| node.get(key)?.number()).collect();
    numbers
        .filter(|_| entries.len() == N)
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or_else(wrong)
}

fn setting(parameter: &Parameter, node: &Node) -> Result<Setting, ExperimentError> {
    match node {
        Node::Map(_) => {
            fields(parameter, node, ["mean", "sd"]).map(|[mean, sd]| Setting::Normal { mean, sd })
        }
        _ => Ok(Setting::Fixed(value(node))),
    }
}

fn swept(parameter: &Parameter, node: &Node) -> Result<Vec<Value>, ExperimentError> {
    match node {
        Node::List(items) => Ok(items.iter().map(value).collect()),
        Node::Text(text) => sweep_values(parameter, text),
        Node::Map(_) => {
            let [from, to, count] = fields(parameter, node, ["from", "to", "count"])?;
            sweep_values(parameter, &format!("{from}:{to}:{count}"))
        }
        _ => Ok(vec![value(node)]),
    }
}
