//! `run.json`: everything needed to run something again.

use std::path::Path;

use dopatime_runner::{Experiment, Shard};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::FileError;
use crate::experiment::document::{Document, Node};
use crate::experiment::{check_version, interpret, seed};

/// The version of the layout of experiment files, `run.json` and shards.
pub const FORMAT_VERSION: u64 = 1;
/// The name of a result folder's record. It is written last, so a folder that has it is whole.
pub const RECORD_FILE: &str = "run.json";

/// What was run.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The version of dopatime that ran it.
    pub product_version: String,
    /// The command, such as `simulate`. An experiment file has none.
    pub command: Option<String>,
    /// The seed of a command with no experiment.
    pub seed: u64,
    /// The experiment, if the command has one.
    pub experiment: Option<Experiment>,
    /// The command's own options.
    pub options: Map<String, Value>,
    /// Which part of the run this is, if it is not all of it.
    pub shard: Option<Shard>,
    /// The files that were written beside it.
    pub files: Vec<String>,
}

impl Record {
    /// A run of this version of dopatime.
    pub fn new(command: &str, seed: u64, experiment: Option<Experiment>) -> Self {
        Self {
            product_version: env!("CARGO_PKG_VERSION").into(),
            command: Some(command.into()),
            seed,
            experiment,
            options: Map::new(),
            shard: None,
            files: Vec::new(),
        }
    }

    /// Reads a `run.json`, or an experiment file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_document(&Document::read(path.as_ref())?)
    }

    /// Reads a record from `text`. Errors call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, FileError> {
        Self::from_document(&Document::new(name, text))
    }

    fn from_document(document: &Document) -> Result<Self, FileError> {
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
        let has_experiment = command.is_none() || root.get("task").is_some();
        Ok(Self {
            product_version: field(document, &root, "product_version")?,
            command,
            seed: seed(document, &root)?,
            experiment: has_experiment.then(|| interpret(document, &root)).transpose()?,
            options: field(document, &root, "options")?,
            shard: field(document, &root, "shard")?,
            files: field(document, &root, "files")?,
        })
    }

    /// Whether two records are of one run, whatever their shards and files.
    pub fn same_run(&self, other: &Self) -> bool {
        let run =
            |record: &Self| Self { shard: None, files: Vec::new(), ..record.clone() }.to_json();
        run(self) == run(other)
    }

    /// The text of `run.json`.
    pub fn to_json(&self) -> String {
        let mut json = json!({
            "format_version": FORMAT_VERSION,
            "product_version": self.product_version,
            "command": self.command,
            "options": self.options,
            "seed": self.seed,
        });
        if let Ok(Value::Object(experiment)) = serde_json::to_value(&self.experiment) {
            experiment.into_iter().for_each(|(key, value)| json[key] = value);
        }
        if let Some(shard) = self.shard {
            json["shard"] = json!(shard);
        }
        json["files"] = json!(self.files);
        format!("{json:#}\n")
    }
}
