//! A file as rows of text, from its header on.

use std::cell::Cell;
use std::io::{self, Read};

use dopatime_tasks::same_name;

use super::Frames;
use super::cells::{Cells, Record};
use super::repeats::{InFrame, Repeats};
use crate::FileError;

/// The header must be within this many lines, and this many bytes, of the start.
pub(super) const HEAD: (usize, u64) = (200, 1 << 20);

/// A row, or the header.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Counted from 1.
    pub number: u64,
    pub cells: Cells<'a>,
    /// What separates the cells, if the file is text.
    pub separator: Option<u8>,
    /// The rows after it. Any that are taken are not given again.
    pub repeats: Option<&'a dyn Repeats>,
}

pub(super) type Each<'a> = dyn FnMut(&Line) -> Result<(), FileError> + 'a;

/// What errors call a file.
pub(crate) fn shown(name: &str) -> &str {
    if name == "-" { "standard input" } else { name }
}

/// How much a row looks like the header: the `wanted` names in it, and then its words.
pub(super) fn likeness<'a>(
    cells: impl Iterator<Item = &'a str> + Clone,
    wanted: &[&str],
) -> (usize, usize) {
    let found = wanted.iter().filter(|name| cells.clone().any(|cell| same_name(cell, name)));
    (
        found.count(),
        cells.clone().filter(|cell| cell.trim().starts_with(char::is_alphabetic)).count(),
    )
}

/// Reads a file's first bytes, and returns them with the rest.
pub(crate) fn open(name: &str) -> Result<(Vec<u8>, Box<dyn Read>), FileError> {
    let (mut head, failed) = (Vec::new(), FileError::system(shown(name)));
    let mut rest: Box<dyn Read> = match name {
        "-" => Box::new(io::stdin()),
        _ => Box::new(std::fs::File::open(name).map_err(&failed)?),
    };
    rest.by_ref().take(HEAD.1).read_to_end(&mut head).map_err(failed)?;
    Ok((head, rest))
}

/// Adds bytes to a hash that no library's new version can change.
pub(crate) fn digest(hash: u64, bytes: &[u8]) -> u64 {
    let (words, tail) = bytes.as_chunks();
    let words = words
        .iter()
        .map(|&word| u64::from_le_bytes(word))
        .chain(tail.iter().map(|&byte| byte.into()));
    words.fold(hash, |hash, word| (hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29))
}

/// Gives `each` the row that is most like a header with the `wanted` names, and then those after it.
/// Returns a digest of what it read.
pub(super) fn read(
    name: &str,
    frames: &Frames,
    sheet: Option<&str>,
    wanted: &[&str],
    each: &mut Each,
) -> Result<u64, FileError> {
    let hash = Cell::new(0);
    let mut digested = |line: &Line| {
        hash.set(digest(hash.get(), line.cells.text.as_bytes()));
        each(line)
    };
    if let Some(table) = frames.get(name) {
        let mut record: Record = table.iter().map(|(name, _)| &**name).collect();
        let mut row = 0;
        loop {
            let after = InFrame { table, next: row, taken: Cell::new(0), digest: &hash };
            digested(&Line {
                number: row as u64,
                cells: record.cells(),
                separator: None,
                repeats: Some(&after),
            })?;
            row += after.taken() as usize;
            record.clear();
            table
                .iter()
                .map_while(|(_, series)| series.get(row))
                .for_each(|datum| record.push(datum));
            if record.cells().len() < table.len().max(1) {
                break;
            }
            row += 1;
        }
        return Ok(hash.get());
    }
    let ((mut head, mut rest), name) = (open(name)?, shown(name));
    if !head.starts_with(b"PK\x03\x04") {
        return super::text::decode(name, head, rest).rows(wanted, each);
    }
    rest.read_to_end(&mut head).map_err(FileError::system(name))?;
    super::workbook::read(name, head, sheet, wanted, &mut digested).map(|()| hash.get())
}
