//! The tests of `--where`, as rows are put to them.

use std::ops::Range;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::columns::Column;
use super::labels::{canonical, canonical_date, matches};
use super::names::{first_few, quoted};
use super::number::is_blank;
use super::row::{Fault, Row};
use super::row_test::{Condition, Limit, RowTest, Values};
use crate::FileError;

/// The most cells whose outcome is remembered, and among which a misspelt value is looked for.
const MOST_REMEMBERED: usize = 100_000;

pub(super) struct Filter<'a> {
    pub test: &'a RowTest,
    pub column: Column,
    /// Whether each cell that has been seen is among the test's values.
    is_listed: HashMap<Box<str>, bool>,
    /// For each of the test's values, the labels that it has matched.
    matched: Vec<IndexSet<String>>,
    /// Runs of values, such as `0` and `5`, that some cell has as one value.
    runs: Vec<Run>,
}

#[derive(PartialEq)]
struct Run {
    values: Range<usize>,
    /// Whether the cell has the commas too, as `0,5` does and `0.5` does not.
    is_spelt_alike: bool,
}

impl<'a> Filter<'a> {
    pub fn new(test: &'a RowTest, column: Column) -> Self {
        let values = match &test.condition {
            Condition::Values(values) => values.values.len(),
            Condition::Compare(..) => 0,
        };
        let matched = vec![IndexSet::new(); values];
        Self { test, column, is_listed: HashMap::default(), matched, runs: Vec::new() }
    }

    /// Whether a row passes. One with no value fails any comparison.
    pub fn passes(&mut self, row: &Row) -> Result<bool, Fault> {
        match &self.test.condition {
            Condition::Values(values) => {
                Ok(self.is_listed(&row.ungrouped(self.column), values) == values.are_kept)
            }
            Condition::Compare(..) if is_blank(row.text(self.column)) => Ok(false),
            Condition::Compare(comparison, Limit::Number(limit)) => {
                Ok(comparison.holds(&row.number(self.column)?, limit))
            }
            Condition::Compare(comparison, Limit::Date(limit)) => {
                let date = canonical_date(row.text(self.column)).ok_or_else(|| {
                    row.corrupt(self.column, ", which is not a date such as 2024-01-31")
                })?;
                // A limit with no time stands for its whole day.
                Ok(comparison.holds(date.get(..limit.len()).unwrap_or(&date), limit))
            }
        }
    }

    fn is_listed(&mut self, cell: &str, values: &Values) -> bool {
        if let Some(&known) = self.is_listed.get(cell) {
            return known;
        }
        let mut is_listed = false;
        for (value, matched) in values.values.iter().zip(&mut self.matched) {
            let is_match = match values.are_quoted {
                true => canonical(cell) == canonical(value),
                false => matches(cell, value),
            };
            if is_match {
                matched.insert(canonical(cell));
                is_listed = true;
            }
        }
        if !values.are_quoted {
            is_listed |= self.is_a_run(cell, &values.values);
        }
        if self.is_listed.len() < MOST_REMEMBERED {
            self.is_listed.insert(cell.into(), is_listed);
        }
        is_listed
    }

    /// Whether a cell with commas, such as `Smith, J`, is some of the values in a row.
    fn is_a_run(&mut self, cell: &str, values: &[String]) -> bool {
        let is_spelt_alike = cell.contains(',');
        let parts: Vec<_> = cell.split(if is_spelt_alike { ',' } else { '.' }).collect();
        let is_same = |(part, value): (&&str, &String)| canonical(part.trim()) == canonical(value);
        if parts.len() < 2 {
            return false;
        }
        let found = values.windows(parts.len()).position(|run| parts.iter().zip(run).all(is_same));
        let Some(first) = found else { return false };
        let run = Run { values: first..first + parts.len(), is_spelt_alike };
        if !self.runs.contains(&run) {
            self.runs.push(run);
        }
        is_spelt_alike
    }

    /// What to tell the user once every row has been seen, or why the test has no one meaning.
    pub fn notes(&self) -> Result<Vec<String>, FileError> {
        let Condition::Values(Values { values, .. }) = &self.test.condition else {
            return Ok(Vec::new());
        };
        let test = self.test;
        let has_matched = |place: usize| !self.matched[place].is_empty();
        for run in &self.runs {
            let is_ambiguous = match run.is_spelt_alike {
                true => run.values.clone().any(has_matched),
                false => !run.values.clone().all(has_matched),
            };
            if is_ambiguous {
                let parts = &values[run.values.clone()];
                return Err(FileError::general(format!(
                    "in --where {test}, `{}` may be one value or several; write \"{}\" for one, or \"{}\" for several",
                    parts.join(","),
                    parts.join(if run.is_spelt_alike { "," } else { "." }),
                    parts.join("\",\"")
                )));
            }
        }

        let mut notes = Vec::new();
        let is_in_a_run = |place| self.runs.iter().any(|run| run.values.contains(&place));
        let unmatched = (0..values.len()).filter(|&at| !has_matched(at) && !is_in_a_run(at));
        let unmatched: Vec<_> = unmatched.map(|place| quoted(&values[place])).collect();
        if !unmatched.is_empty() {
            let mut present: Vec<_> = self.is_listed.keys().collect();
            present.sort();
            notes.push(format!(
                "in --where, {} matches no row; `{}` has {}",
                first_few(unmatched.into_iter()),
                test.column,
                first_few(present.into_iter().map(|cell| quoted(cell)))
            ));
        }
        for (value, labels) in values.iter().zip(&self.matched).filter(|(_, all)| all.len() > 1) {
            notes.push(format!(
                "in --where, {} matches {}; write \"{value}\" for that spelling alone",
                quoted(value),
                first_few(labels.iter().map(|label| quoted(label)))
            ));
        }
        Ok(notes)
    }
}
