//! From a Python call to a request.

use std::path::PathBuf;

use dopatime::Request;
use dopatime::request::{self, Change, Config, NewValue};
use dopatime_io::ExperimentFile;
use dopatime_tasks::{Task, Value};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::Depythonizer;
use serde::Deserialize;

use crate::command::{Command, Values};
use crate::frames::PythonFrames;
use crate::pool::{Speed, raise};

/// A `dopatime._arguments.Call`.
#[derive(FromPyObject)]
pub(crate) struct Call<'py> {
    command: Bound<'py, Command>,
    task: Option<String>,
    options: Bound<'py, PyDict>,
    experiment: Option<Bound<'py, PyDict>>,
    settings: Vec<Assignment<Option<Setting>>>,
    sweeps: Vec<Assignment<Sweep>>,
    pub frames: PythonFrames,
}

/// A name with its value, or both in one text as on the command line.
#[derive(FromPyObject)]
enum Assignment<T> {
    Text(String),
    Pair(String, T),
}

#[derive(FromPyObject)]
enum Setting {
    Flag(bool),
    Number(f64),
    Text(String),
    List(Vec<f64>),
}

#[derive(FromPyObject)]
enum Sweep {
    Text(String),
    Values(Vec<Option<Setting>>),
}

fn value(setting: Option<Setting>) -> Value {
    match setting {
        None => Value::Unset,
        Some(Setting::Flag(flag)) => flag.into(),
        Some(Setting::Number(number)) => number.into(),
        Some(Setting::Text(text)) => text.into(),
        Some(Setting::List(numbers)) => numbers.into(),
    }
}

/// The options that every command has.
#[derive(Deserialize)]
struct CommonOptions {
    config: Option<PathBuf>,
    #[serde(default)]
    condition: Vec<String>,
    seed: Option<u64>,
    table: Option<String>,
    threads: Option<u16>,
    simd: Option<String>,
}

/// The option of the commands whose subjects can follow a fitted model.
#[derive(Deserialize)]
struct FollowedModel {
    model: Option<String>,
}

impl Call<'_> {
    /// What it asks for, and how fast.
    pub fn request(self) -> PyResult<(Request, Speed)> {
        let command = self.command.get();
        let values = Values { command, by_name: &self.options };
        let CommonOptions { config, condition, seed, table, threads, simd } = values.all()?;

        let most = dopatime::Speed::MOST_THREADS;
        if let Some(threads) = threads.filter(|threads| !(1..=most).contains(threads)) {
            return Err(values.invalid(
                "threads",
                threads,
                format!("{threads} is not in 1..={most}"),
            ));
        }
        let simd = simd.or_else(|| std::env::var(dopatime::Speed::SIMD_VARIABLE).ok());
        let asked = dopatime::Speed { threads, simd };
        let speed = Speed { threads: asked.threads(), level: asked.level().map_err(raise)? };

        let config = match &self.experiment {
            Some(dictionary) => {
                let mut dictionary = Depythonizer::from_object(dictionary);
                let file =
                    ExperimentFile::from_deserializer("", &mut dictionary, dopatime_fit::following)
                        .map_err(raise)?;
                Some(Config::Experiment(Box::new(file.experiment)))
            }
            None => config.map(Config::File),
        };
        let command = (command.make)(&values)?;
        // Other commands have a `model` of their own, which is the one that they fit.
        let model = match command {
            request::Command::Simulate | request::Command::Predict | request::Command::Params => {
                values.all::<FollowedModel>()?.model
            }
            _ => None,
        };
        let request = Request {
            command,
            config,
            model,
            conditions: condition,
            task: self.task.as_deref().map(Task::named).transpose().map_err(raise)?,
            changes: changes(self.settings, self.sweeps).map_err(raise)?,
            seed,
            table,
            shard: None,
        };
        Ok((request, speed))
    }
}

fn changes(
    settings: Vec<Assignment<Option<Setting>>>,
    sweeps: Vec<Assignment<Sweep>>,
) -> anyhow::Result<Vec<Change>> {
    let mut changes = Vec::new();
    for setting in settings {
        changes.push(match setting {
            Assignment::Text(text) => Change::parse_set(&text)?,
            Assignment::Pair(target, setting) => {
                Change { target, to: NewValue::Set(value(setting)) }
            }
        });
    }
    for sweep in sweeps {
        changes.push(match sweep {
            Assignment::Text(text) => Change::parse_sweep(&text)?,
            Assignment::Pair(target, Sweep::Text(text)) => {
                Change { target, to: NewValue::SweepText(text) }
            }
            Assignment::Pair(target, Sweep::Values(values)) => {
                Change { target, to: NewValue::Sweep(values.into_iter().map(value).collect()) }
            }
        });
    }
    Ok(changes)
}
