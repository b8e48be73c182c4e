//! One row of data, by the columns that a reader asked for.

use std::borrow::Cow;
use std::fmt::Display;

use super::columns::{Column, Columns, Place};
use super::labels::matches;
use super::line::Line;
use super::list::inside_brackets;
use super::names::quoted;
use super::number::is_blank;
use super::reading::Reading;
use crate::FileError;

/// What a spreadsheet shows when a formula fails.
const FORMULA_ERRORS: [&str; 8] =
    ["#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"];

/// Why a row is not used.
#[derive(Debug)]
pub(crate) enum Fault {
    /// It has no value in this column. It is counted.
    Blank(Column),
    /// It is damaged. That is an error, unless such rows are to be skipped.
    Corrupt(Box<FileError>),
    /// It shows that the whole file would be misread.
    Fatal(Box<FileError>),
}

pub(crate) struct Row<'a> {
    /// The file's place among those read.
    pub file: usize,
    /// The file's short name.
    pub file_name: &'a str,
    pub columns: &'a Columns,
    pub(super) line: &'a Line,
    /// Its row in each join.
    pub(super) joined: &'a [Option<usize>],
    pub(super) reading: &'a Reading,
}

impl<'a> Row<'a> {
    pub fn line_number(&self) -> u64 {
        self.line.number
    }

    /// The line that holds a column's cell, here or in a join, and the cell's place in it.
    #[inline]
    fn cell(&self, column: Column) -> Option<(&'a Line, usize)> {
        match self.columns.get(column).place {
            Place::Own(place) => Some((self.line, place)),
            Place::Joined { join, place } => {
                Some((&self.columns.joins[join].rows[self.joined[join]?], place))
            }
            Place::FileName => None,
        }
    }

    #[inline]
    pub fn text(&self, column: Column) -> &'a str {
        match self.cell(column) {
            Some((line, place)) => line.get(place),
            None if self.columns.get(column).place == Place::FileName => self.file_name,
            None => "",
        }
    }

    /// A cell's text, less any thousands marks that the user has said it has.
    #[inline]
    pub fn ungrouped(&self, column: Column) -> Cow<'a, str> {
        let text = self.text(column);
        let Some(mark) = self.reading.decimal else { return text.into() };
        let is_number = self.cell(column).is_some_and(|(line, place)| line.is_number(place));
        mark.without_thousands(text).filter(|_| !is_number).map_or(text.into(), Cow::Owned)
    }

    /// An error on this row's line.
    pub fn error(&self, cause: impl ToString) -> Box<FileError> {
        Box::new(FileError::new(&self.columns.source.name, cause).at(self.line.number))
    }

    /// An error on the line that holds a column's cell, which may be in a join.
    fn cell_error(&self, column: Column, value: &str, rest: impl Display) -> Box<FileError> {
        let cause = format!("column `{}` has {}{rest}", self.columns.name(column), quoted(value));
        match self.columns.get(column).place.join().zip(self.cell(column)) {
            Some((join, (line, _))) => {
                let file = &self.columns.joins[join].source.name;
                Box::new(FileError::new(file, cause).at(line.number))
            }
            None => self.error(cause),
        }
    }

    /// The fault of a damaged cell. Its message names the column and the value, and then has `rest`.
    pub fn corrupt(&self, column: Column, rest: impl Display) -> Fault {
        Fault::Corrupt(self.cell_error(column, self.text(column), rest))
    }

    /// As [`corrupt`](Self::corrupt), for a cell that shows that the whole file would be misread.
    pub fn fatal(&self, column: Column, rest: impl Display) -> Fault {
        Fault::Fatal(self.cell_error(column, self.text(column), rest))
    }

    /// The text of a response, unless there was none.
    #[inline]
    pub fn response(&self, column: Column) -> Result<&'a str, Fault> {
        let text = self.text(column);
        let is_missing = self.reading.missing.iter().any(|code| matches(text, code.trim()));
        if is_blank(text) || is_missing { Err(Fault::Blank(column)) } else { Ok(text) }
    }

    /// The text of a label. `None` and `null` are ordinary names for a condition.
    #[inline]
    pub fn label(&self, column: Column) -> Result<Cow<'a, str>, Fault> {
        let text = self.ungrouped(column);
        if matches!(&*text, "" | "NA" | "NaN" | "#N/A") {
            return Err(Fault::Blank(column));
        }
        if text.starts_with('#') && FORMULA_ERRORS.contains(&&*text) {
            return Err(self.corrupt(column, ", which is a spreadsheet's error and not a label"));
        }
        if !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER) {
            let rest =
                ", whose letters cannot be decoded; save the file as UTF-8, or give --encoding";
            return Err(self.fatal(column, rest));
        }
        Ok(text)
    }

    #[inline]
    pub fn number(&self, column: Column) -> Result<f64, Fault> {
        let mut numbers = self.columns.get(column).numbers.borrow_mut();
        let number = match self.cell(column) {
            Some((line, place)) if line.is_number(place) => numbers.parse_plain(line.get(place)),
            Some((line, place)) => numbers.parse(line.get(place), line.number),
            None => numbers.parse_plain(self.text(column)),
        };
        match number {
            Some(number) => Ok(number),
            None if is_blank(self.text(column)) => Err(Fault::Blank(column)),
            None => Err(self.corrupt(column, ", which is not a number")),
        }
    }

    /// Adds the numbers in a cell to `values`, and counts the blanks among them.
    #[inline]
    pub fn list(&self, column: Column, values: &mut Vec<f64>) -> Result<u64, Fault> {
        let Some((line, place)) = self.cell(column).filter(|(line, at)| !line.is_number(*at))
        else {
            values.push(self.number(column)?);
            return Ok(0);
        };
        let asked = self.columns.get(column);
        let mut numbers = asked.numbers.borrow_mut();
        let blanks =
            asked.lists.borrow_mut().parse(&mut numbers, line.get(place), line.number, values);
        blanks.map_err(|item| {
            Fault::Corrupt(self.cell_error(column, item, ", which is not a number"))
        })
    }

    /// A number of trials.
    pub fn count(&self, column: Column) -> Result<u64, Fault> {
        match self.number(column) {
            Ok(count) if is_count(count) => Ok(count as u64),
            Ok(number) if number.fract() != 0.0 => Err(self.fatal(
                column,
                ", which looks like a proportion or a mean; it must be a count of trials",
            )),
            Err(Fault::Blank(_)) => Err(Fault::Blank(column)),
            _ => Err(self.corrupt(column, ", which is not a count from 0 to 10^9")),
        }
    }

    /// The places in the file's header of the cells that hold a list in brackets.
    pub fn places_of_lists(&self) -> impl Iterator<Item = usize> {
        let places = 0..self.columns.header().len();
        places.filter(|&place| inside_brackets(self.line.get(place)).is_some())
    }
}

pub(crate) fn is_count(number: f64) -> bool {
    number.fract() == 0.0 && (0.0..=1e9).contains(&number)
}
