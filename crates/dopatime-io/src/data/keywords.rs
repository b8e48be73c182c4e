//! What users' keywords say about columns.

use dopatime_tasks::data::{DataLayout, Given, Keyword, Keywords, Response};

use crate::FileError;
use crate::input::columns::{Column, Columns};
use crate::input::number::loose;
use crate::input::row::{Fault, Row};

/// A keyword as messages show it.
pub(super) fn option(keyword: &Keyword) -> String {
    format!("--{}", keyword.name.replace('_', "-"))
}

/// A keyword's values as text, of which there are none if it was not given.
pub(super) fn words(keywords: &Keywords, keyword: &Keyword) -> Vec<String> {
    match keywords.number(keyword) {
        Some(number) => vec![number.to_string()],
        None => keywords.list(keyword).iter().map(|word| word.trim().into()).collect(),
    }
}

/// A keyword's value as text, if it was given.
pub(super) fn word(keywords: &Keywords, keyword: &Keyword) -> Option<String> {
    Some(words(keywords, keyword).join(",")).filter(|_| keywords.get(keyword).is_some())
}

pub(super) fn split(text: &str) -> Vec<String> {
    text.split(',').map(|part| part.trim().into()).collect()
}

/// The names that a header may have. A number is never one, as the data below it have numbers.
pub(super) fn column_names(layout: &DataLayout, keywords: &Keywords) -> Vec<String> {
    let mut columns: Vec<_> = layout.variables.iter().map(|variable| variable.column).collect();
    columns.extend(layout.subjects);
    let mut names: Vec<String> = Vec::new();
    match layout.response {
        Response::Choice(choice) => columns.push(choice.column),
        Response::Quantity(column) => columns.push(column),
        Response::Times => names.extend(["time", "trial_length", "interval"].map(Into::into)),
    }
    names.extend(["group", "subject", "participant", "trial", "total"].map(Into::into));
    for column in columns.iter().filter(|column| keywords.get(&column.keyword).is_none()) {
        names.extend(column.usual.iter().map(|&name| name.into()));
    }
    for keyword in layout.keywords() {
        if let Some(Given::Text(text)) = keywords.get(&keyword) {
            names.extend(split(text));
        }
        names.extend(words(keywords, &keyword));
    }
    names.retain(|name| loose(name).is_none());
    names
}

/// Where a row's number comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Input {
    Column(Column),
    /// It is the same in every row.
    Constant(f64),
}

impl Input {
    /// The number that `text` is, or else the column that it names. In a table with no header,
    /// columns are named by numbers, and so come first.
    pub fn number_or_column(
        text: &str,
        columns: &mut Columns,
        option: &str,
        no_header: bool,
    ) -> Result<Self, FileError> {
        let is_column = no_header && columns.find(&[text])?.is_some();
        match loose(text).filter(|_| !is_column) {
            Some(number) => Ok(Self::Constant(number)),
            None => columns.need(&[text], option).map(Self::Column),
        }
    }

    pub fn column(self) -> Option<Column> {
        match self {
            Self::Column(column) => Some(column),
            Self::Constant(_) => None,
        }
    }

    #[inline]
    pub fn number(self, row: &Row) -> Result<f64, Fault> {
        match self {
            Self::Column(column) => row.number(column),
            Self::Constant(number) => Ok(number),
        }
    }
}
