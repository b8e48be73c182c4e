//! One row of data, by the columns that a reader asked for.

use std::cell::RefCell;

use dopatime_tasks::same_name;

use super::cells::Cells;
use super::join::Join;
use super::labels::matches;
use super::number::{Numbers, is_blank};
use super::repeats::Repeats;

/// A column that a reader asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Column(pub(super) usize);

/// Where a column's values are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Place {
    #[default]
    Absent,
    Own(usize),
    /// A join, and the column there.
    Joined(usize, usize),
    FileName,
}

/// Why a row is not used.
#[derive(Debug)]
pub(crate) enum Fault {
    /// It has no value in this column. It is counted.
    Blank(Column),
    /// It is damaged. That is an error, unless such rows are to be skipped.
    Corrupt(String),
    /// It shows that the whole file would be misread.
    Fatal(String),
}

impl From<dopatime_fit::FitError> for Fault {
    fn from(error: dopatime_fit::FitError) -> Self {
        Self::Corrupt(error.to_string())
    }
}

/// A user's text, short and safe enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    let short: String =
        text.chars().take(40).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{short}{}`", if text.chars().count() > 40 { "…" } else { "" })
}

pub(crate) struct Row<'a> {
    /// The file's place among those read.
    pub file: usize,
    /// The file's short name.
    pub file_name: &'a str,
    pub line: u64,
    pub(super) cells: Cells<'a>,
    pub(super) repeats: Option<&'a dyn Repeats>,
    /// Each column's name as the file spells it, and its place.
    pub(super) columns: &'a [(String, Place)],
    pub(super) joins: &'a [Join],
    /// Its row in each join.
    pub(super) joined: &'a [Option<usize>],
    pub(super) missing: &'a [String],
    pub(super) numbers: &'a RefCell<Numbers>,
}

impl<'a> Row<'a> {
    #[inline(always)]
    pub(super) fn at(&self, place: Place) -> &'a str {
        match place {
            Place::Absent => "",
            Place::Own(index) => self.cells.get(index),
            Place::Joined(join, index) => self.joined[join]
                .and_then(|row| self.joins[join].rows[row].get(index))
                .map_or("", |cell| cell),
            Place::FileName => self.file_name,
        }
    }

    /// Takes the next rows that differ from this one only in a plain number in `column`, and gives
    /// `take` those numbers. This row must be one that is used.
    pub fn repeats(&self, column: Column, mut take: impl FnMut(f64)) {
        let (Some(repeats), (name, place @ Place::Own(index))) =
            (self.repeats, &self.columns[column.0])
        else {
            return;
        };
        let mut keys = self.joins.iter().flat_map(|join| &join.keys);
        let uses = self.columns.iter().filter(|(_, other)| other == place).count();
        if uses > 1 || !self.missing.is_empty() || keys.any(|(_, key)| same_name(key, name)) {
            return;
        }
        let (mut numbers, mut line) = (self.numbers.borrow_mut(), self.line);
        repeats.take(*index, &mut |text| {
            line += 1;
            numbers.simple(text, line).map(&mut take).is_some()
        });
    }

    #[inline]
    pub fn has(&self, column: Column) -> bool {
        self.columns[column.0].1 != Place::Absent
    }

    pub fn name(&self, column: Column) -> &'a str {
        &self.columns[column.0].0
    }

    #[inline(always)]
    pub fn text(&self, column: Column) -> &'a str {
        self.at(self.columns[column.0].1)
    }

    /// The start of a message about a cell.
    pub fn about(&self, column: Column) -> String {
        format!("column `{}` has {}", self.name(column), quoted(self.text(column)))
    }

    /// The text of a response, unless there was none.
    #[inline]
    pub fn response(&self, column: Column) -> Result<&'a str, Fault> {
        let text = self.text(column);
        if is_blank(text) || self.is_missing(text) { Err(Fault::Blank(column)) } else { Ok(text) }
    }

    pub fn is_missing(&self, text: &str) -> bool {
        self.missing.iter().any(|code| matches(text, code.trim()))
    }

    /// The text of a label. `None` and `null` are ordinary names for a condition.
    pub fn label(&self, column: Column) -> Result<&'a str, Fault> {
        match self.text(column) {
            "" | "NA" | "NaN" | "#N/A" => Err(Fault::Blank(column)),
            text if text.contains('\u{fffd}') => Err(Fault::Fatal(format!(
                "{}, whose letters cannot be decoded; save the file as UTF-8",
                self.about(column)
            ))),
            text => Ok(text),
        }
    }

    #[inline(always)]
    pub fn number(&self, column: Column) -> Result<f64, Fault> {
        let text = self.text(column);
        self.numbers.borrow_mut().parse(text, self.line).ok_or_else(|| match is_blank(text) {
            true => Fault::Blank(column),
            false => Fault::Corrupt(format!("{}, which is not a number", self.about(column))),
        })
    }

    /// Adds the numbers in a cell to `values`, and counts the blanks among them.
    pub fn list(&self, column: Column, values: &mut Vec<f64>) -> Result<u64, Fault> {
        self.numbers.borrow_mut().list(self.text(column), self.line, values).map_err(|item| {
            Fault::Corrupt(format!(
                "column `{}` has {}, which is not a number",
                self.name(column),
                quoted(item)
            ))
        })
    }

    /// A count of `hits`, and the `total` that it is out of.
    pub fn counts(&self, hits: Column, total: Column) -> Result<(u32, u32), Fault> {
        self.response(hits)?;
        let count = |column: Column| match self.number(column) {
            Ok(x) if x.fract() == 0.0 && (0.0..=1e9).contains(&x) => Ok(x as u32),
            Ok(x) if x.fract() != 0.0 => Err(Fault::Fatal(format!(
                "{}, which looks like a proportion or a mean; it must be a count of trials",
                self.about(column)
            ))),
            Err(Fault::Blank(_)) => Err(Fault::Blank(column)),
            _ => Err(Fault::Corrupt(format!(
                "{}, which is not a count from 0 to 10^9",
                self.about(column)
            ))),
        };
        let (count, out_of) = (count(hits)?, count(total)?);
        match count <= out_of {
            true => Ok((count, out_of)),
            false => Err(Fault::Fatal(format!(
                "{}, which is more than the total of {out_of}; it must be a count, not a percentage",
                self.about(hits)
            ))),
        }
    }
}
