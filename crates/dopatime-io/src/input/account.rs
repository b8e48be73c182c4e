//! The count of rows that were used and left out.

use std::path::Path;

use dopatime_runner::Table;
use dopatime_tasks::data::SkippedRow;
use dopatime_tasks::row;
use indexmap::IndexMap;

use super::columns::Column;
use super::names::tail;
use crate::FileError;

/// The corrupt rows that the notes name.
const MOST_NOTED: usize = 5;
/// The corrupt rows that are listed at all. The rest are only counted.
const MOST_LISTED: usize = 100_000;

/// Why rows are left out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reason {
    Empty,
    RepeatsHeader,
    /// They fail the test at this place.
    Test(usize),
    Blank(Column),
    /// They have nothing to look up in the join at this place.
    NoKey(usize),
    Corrupt,
}

#[derive(Default)]
pub(super) struct Account {
    pub used: u64,
    left_out: IndexMap<Reason, u64, foldhash::fast::RandomState>,
    pub skipped: Vec<SkippedRow>,
}

impl Account {
    pub fn leave_out(&mut self, reason: Reason) {
        *self.left_out.entry(reason).or_default() += 1;
    }

    /// Lists a corrupt row. Results are shared, so they name no more of a path than they must.
    pub fn list(&mut self, error: FileError, short_name: Option<String>) {
        if self.skipped.len() < MOST_LISTED {
            let file = short_name.unwrap_or_else(|| tail(Path::new(&error.file), 1));
            let line = error.line.unwrap_or_default();
            self.skipped.push(SkippedRow { file, line, cause: error.cause });
        }
    }

    /// The first corrupt rows, and how many rows were left out for each reason.
    pub fn notes(&self, describe: impl Fn(Reason) -> String) -> Vec<String> {
        let mut notes = Vec::new();
        for SkippedRow { file, line, cause } in self.skipped.iter().take(MOST_NOTED) {
            notes.push(format!("skipped {file}, line {line}: {cause}"));
        }
        if let more @ 1.. = self.skipped.len().saturating_sub(MOST_NOTED) {
            notes.push(format!("the table `skipped` lists these corrupt rows and {more} more"));
        }
        if !self.left_out.is_empty() {
            let rows = self.used + self.left_out.values().sum::<u64>();
            let counted = |(&reason, count)| format!("{count} {}", describe(reason));
            let reasons: Vec<_> = self.left_out.iter().map(counted).collect();
            notes.push(format!("of {rows} rows, left out {}", reasons.join(", ")));
        }
        notes
    }
}

/// The table `skipped`, which has the `file`, `line` and `cause` of each corrupt row.
pub fn skipped_table(skipped: &[SkippedRow]) -> Table {
    let mut table = Table::new("skipped", ["file", "line", "cause"]);
    for SkippedRow { file, line, cause } in skipped {
        table.push(row![file.as_str(), *line as i64, cause.as_str()]);
    }
    table
}

/// A note for each of some counts that is above 0.
pub(crate) fn counted<'a>(counts: &'a [(u64, &str)]) -> impl Iterator<Item = String> + 'a {
    counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"))
}
