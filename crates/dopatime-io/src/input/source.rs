//! One table as a header and lines, whatever holds it.

use std::path::Path;

use super::decode::{Encoding, Opened};
use super::frame::{FrameTable, Frames};
use super::header::{Search, numbered};
use super::labels::composed;
use super::line::Line;
use super::names::shown;
use super::text::TextTable;
use super::workbook::Sheet;
use crate::FileError;

enum Rows {
    Text(Box<TextTable>),
    Sheet(Sheet),
    Frame(FrameTable),
}

pub(super) struct Source {
    /// What errors call it.
    pub name: String,
    pub header: Vec<String>,
    /// The header's line, or 0 if it has none.
    pub header_line: u64,
    /// The encoding, if that could only be guessed.
    pub guessed_encoding: Option<Encoding>,
    /// The first row of a table with no header, which was read to count the columns.
    first_row: Option<Line>,
    rows: Rows,
}

impl Source {
    pub fn open(
        path: &Path,
        frames: &Frames,
        encoding: Option<Encoding>,
        search: Search,
    ) -> Result<Self, FileError> {
        let name = shown(path);
        if let Some(frame) = frames.get(path) {
            return Ok(Self {
                name,
                header: frame.names().iter().map(|name| composed(name.trim()).into()).collect(),
                header_line: 0,
                guessed_encoding: None,
                first_row: None,
                rows: Rows::Frame(FrameTable::new(frame.clone())),
            });
        }
        let opened = Opened::new(path)?;
        let mut guessed_encoding = None;
        let (rows, first) = if opened.is_zip() {
            let bytes = opened.into_bytes().map_err(FileError::system(&name))?;
            let (sheet, first) = Sheet::open(&name, bytes, search)?;
            (Rows::Sheet(sheet), first)
        } else {
            let decoded = opened.decode(encoding);
            guessed_encoding = decoded.guessed;
            let (table, first) = TextTable::open(&name, decoded.text, search)?;
            (Rows::Text(Box::new(table)), first)
        };
        if !search.has_header {
            let header = numbered(first.len());
            let first_row = Some(first);
            return Ok(Self { name, header, header_line: 0, guessed_encoding, first_row, rows });
        }
        let mut header: Vec<String> = first.iter().map(|name| composed(name).into()).collect();
        while header.pop_if(|name| name.is_empty()).is_some() {}
        Ok(Self {
            name,
            header,
            header_line: first.number,
            guessed_encoding,
            first_row: None,
            rows,
        })
    }

    /// What separates the cells, if the table is text.
    pub fn separator(&self) -> Option<u8> {
        match &self.rows {
            Rows::Text(table) => Some(table.separator),
            Rows::Sheet(_) | Rows::Frame(_) => None,
        }
    }

    /// Says which columns will be used, before any row is read.
    pub fn select(&mut self, places: &[usize]) -> Result<(), FileError> {
        match &mut self.rows {
            Rows::Frame(table) => {
                table.fetch(places).map_err(|cause| FileError::new(&self.name, cause))
            }
            Rows::Text(_) | Rows::Sheet(_) => Ok(()),
        }
    }

    /// Reads the next row into `line`, unless there are no more.
    #[inline]
    pub fn next(&mut self, line: &mut Line) -> Result<bool, FileError> {
        if let Some(first) = self.first_row.take() {
            *line = first;
            return Ok(true);
        }
        match &mut self.rows {
            Rows::Text(table) => table.next(line),
            Rows::Sheet(sheet) => Ok(sheet.next(line)),
            Rows::Frame(table) => Ok(table.next(line)),
        }
    }

    /// A hash of all that has been read.
    pub fn digest(&self) -> String {
        match &self.rows {
            Rows::Text(table) => table.digest().text(),
            Rows::Sheet(sheet) => sheet.digest.text(),
            Rows::Frame(table) => table.digest.text(),
        }
    }

    /// What is wrong with a line of text that does not have the header's columns.
    #[inline]
    pub fn ragged(&self, line: &Line) -> Option<String> {
        let named = self.header.len();
        if line.len() == named {
            return None;
        }
        let separator = self.separator()?;
        let has_extra = line.iter().skip(named).any(|cell| !cell.is_empty());
        let hint = if has_extra && separator == b',' {
            " (a comma inside a value needs quotation marks)"
        } else {
            ""
        };
        (has_extra || line.len() < named)
            .then(|| format!("the row has {} values, and the header has {named}{hint}", line.len()))
    }

    /// An error about the header.
    pub fn header_error(&self, cause: impl ToString) -> FileError {
        FileError::new(&self.name, cause).at(self.header_line)
    }
}
