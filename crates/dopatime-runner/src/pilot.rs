//! The study that an experiment's effects were estimated from.

use indexmap::IndexMap;
use serde::Serialize;

use crate::Changes;

/// The study that an experiment's effects were estimated from. Its size says how uncertain they are.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pilot {
    /// Its subjects.
    pub subjects: PilotSubjects,
    /// The conditions that they did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<String>,
    /// Its own settings of the design, such as `trials`. It shares the others with the experiment.
    #[serde(flatten)]
    pub design: Changes,
}

/// How many subjects a [`Pilot`] had.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum PilotSubjects {
    /// In its only group.
    Ungrouped(u32),
    /// In each of its groups, by name.
    ByGroup(IndexMap<String, u32>),
}
