//! A table in a text file, such as CSV.

use std::io::{self, Cursor, Read};

use super::decode::{HEAD_BYTES, MAX_LINE_BYTES};
use super::digest::Digest;
use super::header::{HEADER_WITHIN, Likeness, Search};
use super::line::Line;
use crate::FileError;

/// A space is a separator too, but only in a file where none of these is.
const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub(super) struct TextTable {
    name: String,
    csv: csv::Reader<Watched>,
    /// The lines above the table.
    lines_before: u64,
    pub separator: u8,
    /// Whether each row starts with a name that has no heading, as from R's `write.table`.
    has_row_names: bool,
}

/// The text on its way to the CSV library, which limits no row and refuses no open quotation.
struct Watched {
    text: Box<dyn Read>,
    digest: Digest,
    bytes_in_row: u64,
    has_ended: bool,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.bytes_in_row > MAX_LINE_BYTES {
            let cause = "a line, or a cell in quotation marks, may have at most 64 MB";
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        }
        let read = self.text.read(buffer)?;
        self.digest.add(&buffer[..read]);
        self.bytes_in_row += read as u64;
        self.has_ended = read == 0;
        Ok(read)
    }
}

/// Where a table starts, and how its lines are split.
#[derive(Clone, Copy)]
struct Start {
    /// Counted from 0.
    line: usize,
    separator: u8,
    likeness: Likeness,
}

/// A line's cells, near enough to judge it by. Each line is tried alone, so that a stray quotation
/// mark in a title cannot swallow the header.
fn rough_cells(line: &str, separator: u8) -> impl Iterator<Item = &str> {
    let cells = line.split(char::from(separator)).map(str::trim);
    cells
        .filter(move |cell| separator != b' ' || !cell.is_empty())
        .map(|cell| cell.trim_matches('"'))
}

/// The first of the lines that are most like the header.
fn likeliest_header(lines: &[&str], separators: &[u8], search: Search) -> Option<Start> {
    let mut best: Option<Start> = None;
    for (line, text) in lines.iter().enumerate().filter(|(_, text)| !text.trim().is_empty()) {
        for &separator in separators {
            let likeness = search.likeness(rough_cells(text, separator));
            if best.is_none_or(|best| likeness > best.likeness) {
                best = Some(Start { line, separator, likeness });
            }
        }
    }
    best
}

fn find_start(lines: &[&str], search: Search) -> Option<Start> {
    if !search.has_header {
        let line = lines.iter().position(|text| !text.trim().is_empty())?;
        // A comma is tried last, as it may be a decimal mark.
        let mut separators = SEPARATORS.into_iter().rev();
        let separator = separators.find(|&byte| lines[line].contains(char::from(byte)));
        let likeness = Likeness::default();
        return Some(Start { line, separator: separator.unwrap_or(b' '), likeness });
    }
    let usual = likeliest_header(lines, &SEPARATORS, search)?;
    let spaced = likeliest_header(lines, b" ", search)?;
    let is_spaced = usual.likeness.wanted_names == 0 && spaced.likeness.wanted_names > 1;
    Some(if is_spaced { spaced } else { usual })
}

/// Whether a header and its first row are as R writes them: with names in quotation marks, and
/// with no heading over the names of the rows.
fn has_row_names(lines: &[&str], separator: u8) -> bool {
    let [header, row, ..] = lines else { return false };
    let width = |line: &str| {
        let mut csv = csv::ReaderBuilder::new().delimiter(separator).from_reader(line.as_bytes());
        csv.headers().map_or(0, csv::StringRecord::len)
    };
    let ends_with_value = !row.trim_end_matches('\n').ends_with(char::from(separator));
    let row_name = rough_cells(row, separator).next().unwrap_or_default();
    header.starts_with('"')
        && row.starts_with('"')
        && row_name.parse::<u64>().is_ok()
        && ends_with_value
        && width(row) == width(header) + 1
}

impl TextTable {
    /// Finds the table in a file's text, and returns it with its first line.
    pub fn open(
        name: &str,
        mut text: Box<dyn Read>,
        search: Search,
    ) -> Result<(Self, Line), FileError> {
        let mut head = Vec::new();
        text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(FileError::system(name))?;
        if head.contains(&0) {
            let cause = "it is not CSV, TSV or xlsx, or is UTF-16 with no byte order mark; save it as one of those, or give --encoding utf-16le";
            return Err(FileError::new(name, cause));
        }
        let head_text = String::from_utf8_lossy(&head);
        let lines: Vec<_> = head_text.split_inclusive('\n').take(HEADER_WITHIN).collect();
        let start =
            find_start(&lines, search).ok_or_else(|| FileError::new(name, "it is empty"))?;
        let has_row_names =
            search.has_header && has_row_names(&lines[start.line..], start.separator);
        let bytes_before: usize = lines[..start.line].iter().map(|line| line.len()).sum();
        head.drain(..bytes_before);

        let text = Box::new(Cursor::new(head).chain(text));
        let watched =
            Watched { text, digest: Digest::default(), bytes_in_row: 0, has_ended: false };
        let csv = csv::ReaderBuilder::new()
            .delimiter(start.separator)
            .terminator(csv::Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .from_reader(watched);
        let mut table = Self {
            name: name.into(),
            csv,
            lines_before: start.line as u64,
            separator: start.separator,
            has_row_names: false,
        };
        let mut first = Line::default();
        table.next(&mut first)?;
        table.has_row_names = has_row_names;
        Ok((table, first))
    }

    /// Reads the next row into `line`, unless the file has ended.
    #[inline]
    pub fn next(&mut self, line: &mut Line) -> Result<bool, FileError> {
        let first_unread = self.lines_before + self.csv.position().line();
        self.csv.get_mut().bytes_in_row = 0;
        match self.csv.read_record(&mut line.cells) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(error) => return Err(FileError::new(&self.name, error).at(first_unread)),
        }
        // The text ends with a line feed, which ends any row that is not inside quotation marks.
        let is_open = self.csv.get_ref().has_ended;
        line.number = self.lines_before + self.csv.position().line() - u64::from(!is_open);
        if line.number > first_unread {
            line.number -= line.cells.as_slice().matches('\n').count() as u64;
        }
        if is_open {
            let error = FileError::new(&self.name, "a quotation mark is never closed");
            return Err(error.at(line.number));
        }
        if self.separator == b' ' {
            line.cells = line.cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        if self.has_row_names {
            line.cells = line.cells.iter().skip(1).collect();
        }
        Ok(true)
    }

    pub fn digest(&self) -> &Digest {
        &self.csv.get_ref().digest
    }
}
