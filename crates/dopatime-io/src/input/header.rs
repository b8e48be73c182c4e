//! How to tell a table's header from the lines above it.

use dopatime_tasks::same_name;

use super::labels::composed;

/// The header must be within this many lines of the start.
pub(super) const HEADER_WITHIN: usize = 200;

/// How to find a table in a file.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    /// Names that its header may have.
    pub names: &'a [String],
    /// Whether it has a header at all.
    pub has_header: bool,
    /// Its sheet, if the user named one.
    pub sheet: Option<&'a str>,
}

/// How much a line looks like the header. The wanted names count first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Likeness {
    pub wanted_names: usize,
    words: usize,
}

impl Search<'_> {
    pub fn likeness<'c>(&self, cells: impl Iterator<Item = &'c str>) -> Likeness {
        let cells: Vec<_> = cells.map(composed).collect();
        let is_present = |name: &&String| cells.iter().any(|cell| same_name(cell, name));
        Likeness {
            wanted_names: self.names.iter().filter(is_present).count(),
            words: cells.iter().filter(|cell| cell.starts_with(char::is_alphabetic)).count(),
        }
    }
}

/// The names of the columns of a table with no header.
pub(super) fn numbered(columns: usize) -> Vec<String> {
    (1..=columns).map(|number| number.to_string()).collect()
}
