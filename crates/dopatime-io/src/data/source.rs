//! A file as rows of text, from its header on.

use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::StringRecord;
use dopatime_tasks::{Datum, same_name};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Frames;
use crate::FileError;

/// The header must be within this many lines, and this many bytes, of the start.
pub(super) const HEAD: (usize, u64) = (200, 1 << 20);
/// The longest line of text.
const MAX_LINE: usize = 64 << 20;

/// A row, or the header.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Counted from 1.
    pub number: u64,
    pub cells: &'a StringRecord,
    /// What separates the cells, if the file is text.
    pub separator: Option<u8>,
}

pub(super) type Each<'a> = dyn FnMut(Line) -> Result<(), FileError> + 'a;

/// What errors call a file.
pub(crate) fn shown(name: &str) -> &str {
    if name == "-" { "standard input" } else { name }
}

/// How much a row looks like the header: the `wanted` names in it, and then its words.
pub(super) fn likeness(cells: &StringRecord, wanted: &[&str]) -> (usize, usize) {
    let found = wanted.iter().filter(|name| cells.iter().any(|cell| same_name(cell, name)));
    (
        found.count(),
        cells.iter().filter(|cell| cell.trim().starts_with(char::is_alphabetic)).count(),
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

/// A file's text as UTF-8, with every line ended by one line feed.
pub(crate) fn text(head: Vec<u8>, rest: impl Read) -> impl Read {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&head, (head.len() as u64) < HEAD.1);
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder
        .encoding(Some(detector.guess(None, Utf8Detection::Allow)))
        .bom_override(true)
        .strip_bom(true);
    LineFeeds { text: decoder.build(Cursor::new(head).chain(rest)), last: b'\n', length: 0 }
}

/// The CSV reader counts only line feeds, and would give wrong line numbers for other line ends.
struct LineFeeds<R> {
    text: R,
    last: u8,
    length: usize,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut kept = 0;
        while kept == 0 && !bytes.is_empty() {
            let read = self.text.read(bytes)?;
            if read == 0 {
                bytes[0] = b'\n';
                return Ok(usize::from(!matches!(
                    std::mem::replace(&mut self.last, b'\n'),
                    b'\r' | b'\n'
                )));
            }
            for index in 0..read {
                let byte = bytes[index];
                bytes[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from((self.last, byte) != (b'\r', b'\n'));
                self.last = byte;
            }
        }
        self.length = bytes[..kept]
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(self.length + kept, |end| kept - end);
        match self.length > MAX_LINE {
            true => Err(io::Error::other("a line may have at most 64 MB")),
            false => Ok(kept),
        }
    }
}

fn read_text(
    name: &str,
    mut text: impl Read,
    wanted: &[&str],
    each: &mut Each,
) -> Result<(), FileError> {
    let mut head = Vec::new();
    text.by_ref().take(HEAD.1).read_to_end(&mut head).map_err(FileError::system(name))?;
    if head.contains(&0) {
        return Err(FileError::new(
            name,
            "it is not CSV, TSV or xlsx, or is UTF-16 with no byte order mark; save it as one of those",
        ));
    }
    // Each line is tried alone, so that a stray quote in a title cannot swallow the header.
    let (mut header, mut start) = (None::<(_, usize, u64, u8)>, 0);
    for (before, line) in (0..).zip(head.split_inclusive(|&byte| byte == b'\n').take(HEAD.0)) {
        for separator in [b',', b';', b'\t', b'|'] {
            let line_text = String::from_utf8_lossy(line);
            let cells = line_text
                .split(char::from(separator))
                .map(|cell| cell.trim().trim_matches('"'))
                .collect();
            let rank = likeness(&cells, wanted);
            if !line.trim_ascii().is_empty() && header.is_none_or(|(best, ..)| rank > best) {
                header = Some((rank, start, before, separator));
            }
        }
        start += line.len();
    }
    let (_, start, before, separator) =
        header.ok_or_else(|| FileError::new(name, "it is empty"))?;

    // The reader lets an open quote run to the end in silence. This last line shows when one has.
    let text = (&head[start..]).chain(text).chain(&b"\0\n"[..]);
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).buffer_capacity(1 << 16);
    let (mut reader, mut cells) = (builder.from_reader(text), StringRecord::new());
    while reader.read_record(&mut cells).map_err(|error| FileError::new(name, error))? {
        let inside = cells.as_slice().bytes().filter(|&byte| byte == b'\n').count() as u64;
        let number = before + reader.position().line() - 1 - inside;
        if cells.as_slice().ends_with("\0\n") {
            return Err(FileError::new(name, "a quotation mark is never closed").at(number + 1));
        } else if cells.as_slice() == "\0" {
            continue;
        }
        each(Line { number, cells: &cells, separator: Some(separator) })?;
    }
    Ok(())
}

/// Gives `each` the row that is most like a header with the `wanted` names, and then those after it.
pub(super) fn read(
    name: &str,
    frames: &Frames,
    sheet: Option<&str>,
    wanted: &[&str],
    each: &mut Each,
) -> Result<(), FileError> {
    if let Some(table) = frames.get(name) {
        let mut cells: StringRecord = table.iter().map(|(name, _)| name).collect();
        for row in 0.. {
            each(Line { number: row as u64, cells: &cells, separator: None })?;
            cells.clear();
            table
                .iter()
                .map_while(|(_, series)| series.get(row))
                .for_each(|datum| push(&mut cells, datum));
            if cells.len() < table.len().max(1) {
                break;
            }
        }
        return Ok(());
    }
    let ((mut head, mut rest), name) = (open(name)?, shown(name));
    if head.starts_with(b"PK\x03\x04") {
        rest.read_to_end(&mut head).map_err(FileError::system(name))?;
        return super::workbook::read(name, head, sheet, wanted, each);
    }
    read_text(name, text(head, rest), wanted, each)
}

/// Adds a value to a row, spelt so that it reads back exactly.
pub(super) fn push(cells: &mut StringRecord, datum: Datum) {
    crate::writer::spell(datum, |text| cells.push_field(text));
}
