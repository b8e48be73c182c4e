//! The named choices that a task's fit declares, and the values that a user gives them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The kind of value that a [`Keyword`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeywordKind {
    /// A word, such as a column's name or a code.
    Text,
    /// A number.
    Number,
    /// A number, or else a word, such as the name of a column that holds the numbers.
    NumberOrText,
    /// Several words.
    List,
    /// Several `NAME=VALUE` pairs, whose values may have commas.
    Assignments,
}

/// One choice about how a task's data are read or fitted. Both front ends offer it by this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keyword {
    /// Its name, with `_` between words.
    pub name: &'static str,
    /// The kind of its value.
    pub kind: KeywordKind,
    /// What stands for its value in help, such as `COL`.
    pub placeholder: &'static str,
    /// What it means, and its default.
    pub help: &'static str,
}

/// The value of a [`Keyword`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Given {
    /// A number.
    Number(f64),
    /// A word.
    Text(String),
    /// Several words.
    List(Vec<String>),
}

impl From<f64> for Given {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Given {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// The values that were given, by their keywords' names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Keywords(pub BTreeMap<String, Given>);

impl Keywords {
    /// The same, with one more value.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Given>) -> Self {
        self.0.insert(name.into(), value.into());
        self
    }

    /// A keyword's value, if it was given.
    pub fn get(&self, keyword: &Keyword) -> Option<&Given> {
        self.0.get(keyword.name)
    }

    /// A keyword's word, if it was given one.
    pub fn text(&self, keyword: &Keyword) -> Option<&str> {
        match self.get(keyword)? {
            Given::Text(text) => Some(text),
            Given::Number(_) | Given::List(_) => None,
        }
    }

    /// A keyword's number, if it was given one.
    pub fn number(&self, keyword: &Keyword) -> Option<f64> {
        match self.get(keyword)? {
            Given::Number(number) => Some(*number),
            Given::Text(_) | Given::List(_) => None,
        }
    }

    /// A keyword's words, of which there are none if it was not given.
    pub fn list(&self, keyword: &Keyword) -> &[String] {
        match self.get(keyword) {
            Some(Given::List(words)) => words,
            Some(Given::Text(word)) => std::slice::from_ref(word),
            Some(Given::Number(_)) | None => &[],
        }
    }
}
