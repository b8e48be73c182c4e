//! The pass over users' files that every reader makes, with their joins and tests.

use std::path::Path;

use dopatime_tasks::data::SkippedRow;
use indexmap::IndexSet;

use super::account::{Account, Reason};
use super::columns::{Column, Columns};
use super::digest::Digest;
use super::filter::Filter;
use super::frame::Frames;
use super::header::Search;
use super::join::Join;
use super::labels::composed;
use super::line::Line;
use super::names::{first_few, short_names, shown};
use super::reading::Reading;
use super::row::{Fault, Row};
use super::screen::screen;
use super::source::Source;
use crate::FileError;

/// Makes something of rows.
pub(crate) trait Reader {
    fn row(&mut self, row: &Row) -> Result<(), Fault>;

    /// Is told of a corrupt row that is being skipped.
    fn skipped(&mut self, _row: &Row) {}
}

pub(crate) struct Scan<'a> {
    /// A reader asks these for the columns that it needs, before the scan is run.
    pub columns: Columns,
    reading: &'a Reading,
    frames: &'a Frames,
    /// The names by which a header is recognised.
    wanted: Vec<String>,
    file_names: Vec<String>,
    filters: Vec<Filter<'a>>,
    /// For each join, the data's columns that it shares.
    keys: Vec<Vec<Column>>,
    account: Account,
}

/// What a scan found, besides its rows.
pub(crate) struct Scanned {
    pub columns: Columns,
    pub notes: Vec<String>,
    pub skipped: Vec<SkippedRow>,
    pub digest: String,
}

fn open_source(
    path: &Path,
    reading: &Reading,
    frames: &Frames,
    names: &[String],
) -> Result<Source, FileError> {
    let search = Search { names, has_header: !reading.no_header, sheet: reading.sheet.as_deref() };
    Source::open(path, frames, reading.encoding, search)
}

/// Whether a row's first cell says that it sums up other rows.
#[inline]
fn is_sum(label: &str) -> bool {
    const SUMS: [&str; 6] = ["total", "totals", "sum", "mean", "average", "grand total"];
    label.len() > 2 && SUMS.iter().any(|sum| sum.eq_ignore_ascii_case(label.trim_end_matches(':')))
}

impl<'a> Scan<'a> {
    /// Opens the first file and the joins. A header is the line with the most `wanted` names.
    pub fn open(
        reading: &'a Reading,
        frames: &'a Frames,
        wanted: &[impl AsRef<str>],
    ) -> Result<Self, FileError> {
        let file_names = short_names(&reading.files)?;
        let tested = reading.tests.iter().map(|test| test.column.as_str());
        let wanted = wanted.iter().map(AsRef::as_ref).chain(tested);
        let wanted: IndexSet<String> = wanted.map(|name| composed(name).into()).collect();
        let wanted = Vec::from_iter(wanted);

        let source = open_source(&reading.files[0], reading, frames, &wanted)?;
        let mut columns = Columns::new(source, reading.decimal);
        let mut keys = Vec::new();
        for path in &reading.join {
            let known: Vec<_> = columns.available().into_iter().map(|(name, _)| name).collect();
            let join = Join::open(path, frames, reading, &known, &wanted)?;
            let shared = join.key_names().map(|name| columns.need(&[name], "--join"));
            keys.push(shared.collect::<Result<_, _>>()?);
            columns.joins.push(join);
        }
        let mut filters = Vec::new();
        for test in &reading.tests {
            filters.push(Filter::new(test, columns.need(&[&test.column], "--where")?));
        }
        let account = Account::default();
        Ok(Self { columns, reading, frames, wanted, file_names, filters, keys, account })
    }

    /// Gives `reader` every row that is to be used.
    pub fn run(mut self, reader: &mut impl Reader) -> Result<Scanned, FileError> {
        let mut digest = Digest::default();
        let mut guessed_encodings = IndexSet::new();
        let mut record = |source: &Source| {
            digest.add(source.digest().as_bytes());
            guessed_encodings.extend(source.guessed_encoding.map(|one| one.to_string()));
        };
        for join in 0..self.columns.joins.len() {
            let places = self.columns.used_places(Some(join));
            self.columns.joins[join].load(&places)?;
            record(&self.columns.joins[join].source);
        }
        for (file, path) in self.reading.files.iter().enumerate() {
            if file > 0 {
                self.columns.move_to(open_source(
                    path,
                    self.reading,
                    self.frames,
                    &self.wanted,
                )?)?;
            }
            self.read_file(file, reader)?;
            record(&self.columns.source);
        }
        for join in 0..self.columns.joins.len() {
            self.columns.check_numbers(Some(join))?;
        }

        let mut notes = self.account.notes(|reason| self.describe(reason));
        for filter in &self.filters {
            notes.extend(filter.notes()?);
        }
        if !guessed_encodings.is_empty() {
            notes.push(format!(
                "text that is not UTF-8 is read as {}; if its letters look wrong, give --encoding",
                first_few(guessed_encodings.into_iter())
            ));
        }
        if self.account.used == 0 {
            let files: Vec<_> = self.reading.files.iter().take(3).map(shown).collect();
            let colon = if notes.is_empty() { "" } else { ": " };
            let cause = format!("no row is left to use{colon}{}", notes.join("; "));
            return Err(FileError::new(files.join(", "), cause));
        }
        let skipped = self.account.skipped;
        Ok(Scanned { columns: self.columns, notes, skipped, digest: digest.text() })
    }

    fn read_file(&mut self, file: usize, reader: &mut impl Reader) -> Result<(), FileError> {
        let places = self.columns.used_places(None);
        self.columns.source.select(&places)?;
        let mut line = Line::default();
        let mut joined = Vec::new();
        let mut sums = 0;
        let mut last_line_if_sum = None;
        while self.columns.source.next(&mut line)? {
            self.look_up(file, &line, &mut joined);
            match self.offer(file, &line, &joined, reader)? {
                Some(reason) => self.account.leave_out(reason),
                None => {
                    self.account.used += 1;
                    last_line_if_sum = is_sum(line.get(0)).then_some(line.number);
                    sums += u64::from(last_line_if_sum.is_some());
                }
            }
        }
        if let Some(line) = last_line_if_sum.filter(|_| sums == 1) {
            let cause =
                "the last row seems to sum up the others; delete it, or leave it out with --where";
            return Err(FileError::new(&self.columns.source.name, cause).at(line));
        }
        self.columns.check_numbers(None)
    }

    /// Finds a line's row in each join. One join's key may be a column of an earlier one.
    #[inline]
    fn look_up(&self, file: usize, line: &Line, joined: &mut Vec<Option<usize>>) {
        joined.clear();
        for (join, key) in self.keys.iter().enumerate() {
            let Self { columns, reading, file_names, .. } = self;
            let row = Row { file, file_name: &file_names[file], columns, line, joined, reading };
            let found = columns.joins[join].find(key.iter().map(|&column| row.text(column)));
            joined.push(found);
        }
    }

    /// Gives a line to `reader`, or says why it is left out.
    #[inline]
    fn offer(
        &mut self,
        file: usize,
        line: &Line,
        joined: &[Option<usize>],
        reader: &mut impl Reader,
    ) -> Result<Option<Reason>, FileError> {
        let row = Row {
            file,
            file_name: &self.file_names[file],
            columns: &self.columns,
            line,
            joined,
            reading: self.reading,
        };
        let outcome = match screen(&row, &mut self.filters, &self.keys) {
            Ok(None) => reader.row(&row).map(|()| None),
            other => other,
        };
        match outcome {
            Ok(reason) => Ok(reason),
            Err(Fault::Blank(column)) => Ok(Some(Reason::Blank(column))),
            Err(Fault::Fatal(error)) => Err(*error),
            Err(Fault::Corrupt(error)) if self.reading.skip_corrupt => {
                reader.skipped(&row);
                let is_own = error.file == self.columns.source.name;
                self.account.list(*error, is_own.then(|| shown(row.file_name)));
                Ok(Some(Reason::Corrupt))
            }
            Err(Fault::Corrupt(mut error)) => {
                error.cause += "; --skip-corrupt leaves out such trials";
                Err(*error)
            }
        }
    }

    fn describe(&self, reason: Reason) -> String {
        match reason {
            Reason::Empty => "empty".into(),
            Reason::RepeatsHeader => "that repeat the header".into(),
            Reason::Test(test) => format!("that fail --where {}", self.filters[test].test),
            Reason::Blank(column) => format!("with no `{}`", self.columns.name(column)),
            Reason::NoKey(join) => {
                format!("with no `{}` to look up", self.columns.name(self.keys[join][0]))
            }
            Reason::Corrupt => "corrupt".into(),
        }
    }
}
