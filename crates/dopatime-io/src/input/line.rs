//! One line of a table, as cells of text.

use csv::StringRecord;
use dopatime_tasks::Datum;

use crate::writer::{spell, unguarded};

/// A row or a header, as its file has it.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    /// Counted from 1.
    pub number: u64,
    pub cells: StringRecord,
    /// Which cells a workbook or a data frame held as numbers. A text file has none.
    stored_as_number: Vec<bool>,
}

impl Line {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell's value, or nothing if the line is too short.
    #[inline]
    pub fn get(&self, place: usize) -> &str {
        let cell = self.cells.get(place).unwrap_or_default();
        if cell.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric)
            && cell.as_bytes().last().is_some_and(u8::is_ascii_alphanumeric)
        {
            return cell;
        }
        // Files that were joined end to end have byte order marks inside them.
        unguarded(cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|place| self.get(place))
    }

    /// Whether a cell was a number already, so that its point is a decimal mark in any country.
    #[inline]
    pub fn is_number(&self, place: usize) -> bool {
        self.stored_as_number.get(place) == Some(&true)
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.stored_as_number.clear();
    }

    /// Adds a value, spelt so that it reads back exactly.
    pub fn push(&mut self, datum: Datum) {
        spell(datum, |text| self.cells.push_field(text));
        self.stored_as_number.push(matches!(datum, Datum::Whole(_) | Datum::Real(_)));
    }
}
