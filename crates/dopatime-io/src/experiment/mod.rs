//! Experiment files, in TOML or JSON.

pub(crate) mod document;
pub(crate) mod interpret;
mod schema;
mod values;
mod write;

use std::path::Path;

use dopatime_runner::{Experiment, ExperimentError};
use serde::{Deserialize, Deserializer};

use self::document::{Document, Node};
use self::interpret::interpret;
pub use self::schema::schema;
pub use self::values::parse_setting;
pub use self::write::experiment_toml;
use crate::FileError;

/// From the names of a task and of a model that is fitted to it, makes an experiment whose subjects
/// follow that model. This crate knows no fit, so it is given one, such as `dopatime_fit::following`.
pub type FittedModels = fn(&str, &str) -> Result<Experiment, ExperimentError>;

/// The [`FittedModels`] of a program that has none.
pub fn no_fitted_models(_task: &str, _model: &str) -> Result<Experiment, ExperimentError> {
    Err(ExperimentError::Design("this program simulates no fitted models".into()))
}

/// An experiment, with the text that it was read from.
#[derive(Clone, Debug)]
pub struct ExperimentFile {
    /// The experiment.
    pub experiment: Experiment,
    document: Document,
}

impl ExperimentFile {
    /// Reads an experiment file, or the `run.json` of an earlier run, that names no fitted model.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read_with(path, no_fitted_models)
    }

    /// Reads such a file, whose subjects may follow one of the `models`.
    pub fn read_with(path: impl AsRef<Path>, models: FittedModels) -> Result<Self, FileError> {
        Self::from_document(Document::read(path.as_ref())?, models)
    }

    /// Reads an experiment that names no fitted model from `text`. Errors call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, FileError> {
        Self::parse_with(name, text, no_fitted_models)
    }

    /// Reads such a text, whose subjects may follow one of the `models`.
    pub fn parse_with(name: &str, text: &str, models: FittedModels) -> Result<Self, FileError> {
        Self::from_document(Document::new(name, text), models)
    }

    /// Reads an experiment from values that are laid out as in a file, such as a Python dict.
    pub fn from_deserializer<'de>(
        name: &str,
        values: impl Deserializer<'de>,
        models: FittedModels,
    ) -> Result<Self, FileError> {
        let root = Node::deserialize(values).map_err(|error| FileError::new(name, error))?;
        let document = Document::new(name, "");
        Ok(Self { experiment: interpret(&document, &root, models)?, document })
    }

    fn from_document(document: Document, models: FittedModels) -> Result<Self, FileError> {
        Ok(Self { experiment: interpret(&document, &document.root()?, models)?, document })
    }

    /// An error from planning the experiment, with the line of the parameter at fault.
    pub fn locate(&self, error: ExperimentError) -> FileError {
        let mut line = None;
        if let ExperimentError::Within { group, condition, error, .. } = &error {
            // A later table of these has the last word on a parameter.
            let mut tables = vec![vec!["set"], vec!["sweep"]];
            tables.extend(group.as_deref().map(|group| vec!["groups", group]));
            if let Some(condition) = condition {
                tables.push(vec!["conditions", condition]);
                let in_both = |group| vec!["groups", group, "conditions", condition];
                tables.extend(group.as_deref().map(in_both));
            }
            line = error.names().iter().find_map(|&name| {
                let line_in =
                    |table: &Vec<&str>| self.document.line(&[table, &[name][..]].concat());
                tables.iter().rev().find_map(line_in)
            });
        }
        FileError::new(&self.document.name, error).at(line)
    }
}
