//! Rows that repeat the one before them in all but one number, as a trial's responses do.
//!
//! Whatever was found out about that row holds for them too, so only the number need be read.

use std::cell::Cell;

use super::Series;
use super::source::digest;
use crate::writer::spell;

/// The rows after a row.
pub(super) trait Repeats {
    /// Takes rows for as long as they differ only in the cell at `index`, and `accept` holds for it.
    fn take(&self, index: usize, accept: &mut dyn FnMut(&str) -> bool);
    /// How many rows have been taken.
    fn taken(&self) -> u64;
}

/// In a text file.
pub(super) struct InText<'a> {
    /// The row as the file has it, with its line feed, and the number of its cells.
    pub row: (&'a str, usize),
    pub separator: u8,
    pub rest: Cell<&'a str>,
    pub taken: Cell<u64>,
}

/// The length of the digits and points at the start.
fn digits(text: &str) -> usize {
    text.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count()
}

impl InText<'_> {
    /// The row's text before the number at `index`, and after it.
    fn around(&self, index: usize) -> Option<(&str, &str)> {
        let (row, cells) = self.row;
        let ends = row.bytes().enumerate().filter(|&(_, b)| b == self.separator || b == b'\n');
        let mut starts = [0].into_iter().chain(ends.map(|(end, _)| end + 1));
        let (start, end) = (starts.nth(index)?, starts.next()? - 1);
        let number = row[start..end].trim_start_matches([' ', '"']);
        let (before, after) = row.split_at(end - number.len());
        let length = digits(after);
        // More pieces than cells means that quotation marks hide a separator or a line feed.
        let plain = index + 1 + starts.count() == cells
            && length > 0
            && number[length..].trim_matches([' ', '"']).is_empty();
        plain.then_some((before, &after[length..]))
    }
}

impl Repeats for InText<'_> {
    fn take(&self, index: usize, accept: &mut dyn FnMut(&str) -> bool) {
        let Some((before, after)) = self.around(index) else { return };
        let (mut rest, mut taken) = (self.rest.get(), self.taken.get());
        while let Some(tail) = rest.strip_prefix(before)
            && let (number, tail) = tail.split_at(digits(tail))
            && let Some(tail) = tail.strip_prefix(after)
            && accept(number)
        {
            (rest, taken) = (tail, taken + 1);
        }
        self.rest.set(rest);
        self.taken.set(taken);
    }

    fn taken(&self) -> u64 {
        self.taken.get()
    }
}

/// In a data frame.
pub(super) struct InFrame<'a> {
    pub table: &'a [(String, Series)],
    /// The first of them, counted from 0.
    pub next: usize,
    pub taken: Cell<u64>,
    /// Of everything that has been read.
    pub digest: &'a Cell<u64>,
}

impl Repeats for InFrame<'_> {
    fn take(&self, index: usize, accept: &mut dyn FnMut(&str) -> bool) {
        let first = self.next + self.taken.get() as usize;
        let columns = self.table.iter().map(|(_, series)| series).enumerate();
        let others = columns.filter(|&(place, _)| place != index);
        let alike = |&row: &usize| others.clone().all(|(_, series)| series.same(row - 1, row));
        let mut accept = |text: &str| {
            let accepted = accept(text);
            if accepted {
                self.digest.set(digest(self.digest.get(), text.as_bytes()));
            }
            accepted
        };
        let numbers = (first..).take_while(alike).map_while(|row| self.table[index].1.get(row));
        let taken = numbers.take_while(|&number| spell(number, &mut accept)).count();
        self.taken.set(self.taken.get() + taken as u64);
    }

    fn taken(&self) -> u64 {
        self.taken.get()
    }
}
