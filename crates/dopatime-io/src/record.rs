//! `run.json`: everything needed to run something again.

mod paths;

use std::path::{Path, PathBuf};

use dopatime_runner::{Experiment, Shard};
use dopatime_tasks::data::Outline;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::experiment::document::{Document, Node};
use crate::experiment::interpret::{check_version, interpret, seed};
use crate::{FileError, FittedModels};

/// The version of the layout of experiment files, `run.json` and shards.
pub const FORMAT_VERSION: u64 = 2;
/// The name of a result folder's record. It is written last, so a folder that has it is whole.
pub const RECORD_FILE: &str = "run.json";

/// What reading a run's data showed. With it, shards can be merged without the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DataSummary {
    /// How the data are divided, and their digest.
    #[serde(flatten)]
    pub outline: Outline,
    /// What the reader had to say, such as how many rows it left out.
    pub notes: Vec<String>,
}

/// What was run.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The format that it was stored in, which is also that of any shard beside it. The fields
    /// below have today's form, whatever this is.
    pub format_version: u64,
    /// The version of dopatime that ran it.
    pub product_version: String,
    /// The command, such as `simulate`. An experiment file has none.
    pub command: Option<String>,
    /// The seed of a command with no experiment.
    pub seed: u64,
    /// The experiment, if the command has one.
    pub experiment: Option<Experiment>,
    /// The command's own options. Those called `files` and `join` are lists of paths.
    pub options: Map<String, Value>,
    /// What was found in the data, if the command reads any.
    pub data: Option<DataSummary>,
    /// The tables that were asked for, though they are too long to write unasked.
    pub long_tables: Vec<String>,
    /// Which part of the run this is, if it is not all of it.
    pub shard: Option<Shard>,
    /// The files that were written beside it.
    pub files: Vec<String>,
}

impl Record {
    /// A run of this version of dopatime.
    pub fn new(command: &str, seed: u64, experiment: Option<Experiment>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            product_version: env!("CARGO_PKG_VERSION").into(),
            command: Some(command.into()),
            seed,
            experiment,
            options: Map::new(),
            data: None,
            long_tables: Vec::new(),
            shard: None,
            files: Vec::new(),
        }
    }

    /// Reads a `run.json`, or an experiment file. The paths in it become absolute.
    pub fn read(path: impl AsRef<Path>, models: FittedModels) -> Result<Self, FileError> {
        let path = path.as_ref();
        let mut record = Self::from_document(&Document::read(path)?, models)?;
        let file = paths::physical(path);
        let folder = file.parent().unwrap_or(&file);
        record.change_paths(|stored| paths::resolve(stored, folder));
        Ok(record)
    }

    /// Reads a record from `text`. Errors call it `name`.
    pub fn parse(name: &str, text: &str, models: FittedModels) -> Result<Self, FileError> {
        Self::from_document(&Document::new(name, text), models)
    }

    fn from_document(document: &Document, models: FittedModels) -> Result<Self, FileError> {
        fn field<T: DeserializeOwned + Default>(
            document: &Document,
            root: &Node,
            key: &str,
        ) -> Result<T, FileError> {
            let read = |node| serde_json::to_value(node).and_then(serde_json::from_value);
            root.get(key)
                .map_or_else(|| Ok(T::default()), read)
                .map_err(|error| document.error(&[key], format!("{key}: {error}")))
        }
        let root = document.root()?;
        check_version(document, &root)?;
        let command: Option<String> = field(document, &root, "command")?;
        let format_version: Option<u64> = field(document, &root, "format_version")?;
        let has_experiment = command.is_none() || root.get("task").is_some();
        let mut record = Self {
            format_version: format_version.unwrap_or(FORMAT_VERSION),
            product_version: field(document, &root, "product_version")?,
            command,
            seed: seed(document, &root)?,
            experiment: has_experiment.then(|| interpret(document, &root, models)).transpose()?,
            options: field(document, &root, "options")?,
            data: field(document, &root, "data")?,
            long_tables: field(document, &root, "long_tables")?,
            shard: field(document, &root, "shard")?,
            files: field(document, &root, "files")?,
        };
        if record.format_version == 1 {
            let damaged = |error| document.error(&["options"], format!("options: {error}"));
            record.upgrade_from_version_1().map_err(damaged)?;
        }
        Ok(record)
    }

    /// Version 1 kept two of today's fields among the options.
    fn upgrade_from_version_1(&mut self) -> serde_json::Result<()> {
        if let Some(data) = self.options.shift_remove("data") {
            self.data = Some(serde_json::from_value(data)?);
        }
        if let Some(tables) = self.options.shift_remove("long_tables") {
            self.long_tables = serde_json::from_value(tables)?;
        }
        Ok(())
    }

    /// Replaces the path of each data file.
    fn change_paths(&mut self, mut change: impl FnMut(&Path) -> PathBuf) {
        for option in ["files", "join"] {
            let Some(Value::Array(names)) = self.options.get_mut(option) else { continue };
            for name in names {
                if let Some(path) = name.as_str().filter(|name| paths::is_path(name)) {
                    *name = change(Path::new(path)).to_string_lossy().into();
                }
            }
        }
    }

    /// Makes the paths of its data files absolute, so that they outlast a change of directory.
    pub fn make_paths_absolute(&mut self) {
        self.change_paths(paths::physical);
    }

    /// The record as it is stored in `folder`, with paths that lead from there.
    #[must_use]
    pub fn stored_in(&self, folder: &Path) -> Self {
        let folder = folder.canonicalize().unwrap_or_else(|_| paths::physical(folder));
        let mut stored = self.clone();
        stored.change_paths(|path| paths::portable(&paths::physical(path), &folder));
        stored
    }

    /// Whether two records are of one run, whatever their shards and wherever their data lie.
    pub fn same_run(&self, other: &Self) -> bool {
        let run = |record: &Self| {
            let mut run = Self { shard: None, files: Vec::new(), ..record.clone() };
            run.change_paths(|path| path.file_name().unwrap_or_default().into());
            run.to_json()
        };
        self.format_version == other.format_version && run(self) == run(other)
    }

    /// The text of `run.json`, in today's format.
    pub fn to_json(&self) -> String {
        let mut json = json!({
            "format_version": FORMAT_VERSION,
            "product_version": self.product_version,
            "command": self.command,
            "options": self.options,
            "seed": self.seed,
        });
        if let Ok(Value::Object(experiment)) = serde_json::to_value(&self.experiment) {
            for (key, value) in experiment {
                json[key] = value;
            }
        }
        if let Some(data) = &self.data {
            json["data"] = json!(data);
        }
        if !self.long_tables.is_empty() {
            json["long_tables"] = json!(self.long_tables);
        }
        if let Some(shard) = self.shard {
            json["shard"] = json!(shard);
        }
        json["files"] = json!(self.files);
        format!("{json:#}\n")
    }
}
