//! Text files as lines, and lines as cells.

use std::cell::Cell;
use std::io::{Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv_core::{ReadRecordResult, ReaderBuilder};
use dopatime_tasks::Datum;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cells::{Cells, Record};
use super::repeats::InText;
use super::source::{Each, HEAD, Line, likeness};
use crate::FileError;

/// The longest line of text, or quoted cell.
const MAX_LINE: usize = 64 << 20;

/// A file's text, a piece at a time. Every line is ended by one line feed.
pub(crate) struct Text<'a, R> {
    name: &'a str,
    decoded: R,
    /// Whole lines that have not been used yet.
    pub lines: String,
    /// What follows them.
    rest: Vec<u8>,
    after_return: bool,
}

/// The text of a file that starts with `head`.
pub(crate) fn decode(name: &str, head: Vec<u8>, rest: impl Read) -> Text<'_, impl Read> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&head, (head.len() as u64) < HEAD.1);
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder
        .encoding(Some(detector.guess(None, Utf8Detection::Allow)))
        .bom_override(true)
        .strip_bom(true);
    Text {
        name,
        decoded: decoder.build(Cursor::new(head).chain(rest)),
        lines: String::new(),
        rest: Vec::new(),
        after_return: false,
    }
}

impl<R: Read> Text<'_, R> {
    /// Adds more lines, unless the file has ended.
    pub fn more(&mut self) -> Result<bool, FileError> {
        let (held, unused) = (self.rest.len(), self.lines.len() + self.rest.len());
        let wanted = HEAD.1.max(unused as u64).min((MAX_LINE + 1).saturating_sub(unused) as u64);
        if wanted == 0 {
            return Err(FileError::new(
                self.name,
                "a line, or a cell in quotation marks, may have at most 64 MB",
            ));
        }
        let read = self
            .decoded
            .by_ref()
            .take(wanted)
            .read_to_end(&mut self.rest)
            .map_err(FileError::system(self.name))?;
        if read == 0 && held > 0 {
            self.rest.push(b'\n');
        }
        let whole = self
            .rest
            .iter()
            .rposition(|byte| matches!(byte, b'\n' | b'\r'))
            .map_or(0, |end| end + 1);
        let text = str::from_utf8(&self.rest[..whole])
            .map_err(|error| FileError::new(self.name, error))?;
        for (index, piece) in text.split('\r').enumerate() {
            self.lines.extend((index > 0).then_some('\n'));
            self.lines.push_str(if index > 0 || self.after_return {
                piece.strip_prefix('\n').unwrap_or(piece)
            } else {
                piece
            });
        }
        self.after_return = text.ends_with('\r');
        self.rest.drain(..whole);
        Ok(read + held > 0)
    }

    /// Where the line most like a header starts, the lines before it, and its separator.
    fn header(&self, wanted: &[&str]) -> Result<(usize, u64, u8), FileError> {
        if self.lines.contains('\0') {
            return Err(FileError::new(
                self.name,
                "it is not CSV, TSV or xlsx, or is UTF-16 with no byte order mark; save it as one of those",
            ));
        }
        // Each line is tried alone, so that a stray quote in a title cannot swallow the header.
        let (mut header, mut start) = (None, 0);
        for (before, line) in (0..).zip(self.lines.split_inclusive('\n').take(HEAD.0)) {
            for separator in [b',', b';', b'\t', b'|'] {
                let rank = likeness(
                    line.split(char::from(separator)).map(|cell| cell.trim().trim_matches('"')),
                    wanted,
                );
                if !line.trim().is_empty() && header.is_none_or(|(best, _)| rank > best) {
                    header = Some((rank, (start, before, separator)));
                }
            }
            start += line.len();
        }
        header.map(|(_, found)| found).ok_or_else(|| FileError::new(self.name, "it is empty"))
    }

    /// Gives `each` the header and the rows after it, and returns a digest of the text.
    ///
    /// The CSV library reads any row that has a quotation mark. The others need only be split, which
    /// is three times as fast.
    pub(super) fn rows(mut self, wanted: &[&str], each: &mut Each) -> Result<u64, FileError> {
        while self.lines.len() < HEAD.1 as usize / 2 && self.more()? {}
        let (mut start, mut number, separator) = self.header(wanted)?;
        let (mut csv, mut record) =
            (ReaderBuilder::new().delimiter(separator).build(), Record::default());
        let (mut ends, mut unquoted, mut quoted_ends, mut digest) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        loop {
            while start < self.lines.len() {
                let line = &self.lines[start..];
                let length = split(line, separator, &mut ends);
                let (cells, used, lines) = if line.as_bytes()[length] == b'\n' {
                    ends.push(length);
                    (Cells { text: &line[..length], ends: &ends }, length + 1, 1)
                } else {
                    unquoted.resize(unquoted.len().max(line.len()), 0);
                    csv.reset();
                    let (used, count) =
                        match csv.read_record(line.as_bytes(), &mut unquoted, &mut quoted_ends) {
                            (ReadRecordResult::Record, used, _, count) => (used, count),
                            (ReadRecordResult::OutputEndsFull, ..) => {
                                quoted_ends.resize(2 * quoted_ends.len() + 16, 0);
                                continue;
                            }
                            _ => break,
                        };
                    record.clear();
                    quoted_ends[..count].iter().fold(0, |from, &to| {
                        record.push(Datum::Text(&String::from_utf8_lossy(&unquoted[from..to])));
                        to
                    });
                    (record.cells(), used, line[..used].matches('\n').count() as u64)
                };
                let (row, rest) = ((&line[..used], cells.len()), Cell::new(&line[used..]));
                let after = InText { row, separator, rest, taken: Cell::new(0) };
                if used > 1 {
                    each(&Line {
                        number: number + 1,
                        cells,
                        separator: Some(separator),
                        repeats: Some(&after),
                    })?;
                }
                start = self.lines.len() - after.rest.get().len();
                number += lines + after.taken.get();
            }
            digest = super::source::digest(
                digest,
                self.lines.drain(..std::mem::take(&mut start)).as_str().as_bytes(),
            );
            match self.more().map_err(|error| error.at(number + 1))? {
                true => {}
                false if self.lines.is_empty() => return Ok(digest),
                false => {
                    return Err(FileError::new(self.name, "a quotation mark is never closed")
                        .at(number + 1));
                }
            }
        }
    }
}

/// Finds the separators before the first line feed or quotation mark, and returns where that is.
#[inline(always)]
fn split(line: &str, separator: u8, ends: &mut Vec<usize>) -> usize {
    let mut length = 0;
    ends.clear();
    // Eight bytes at a time: the high bit of each that matches is set.
    let found = |word: u64, byte: u8| {
        let (bits, low) = (word ^ u64::from_le_bytes([byte; 8]), u64::from_le_bytes([0x7f; 8]));
        !(((bits & low) + low) | bits | low)
    };
    loop {
        let rest = &line.as_bytes()[length..];
        let word = u64::from_le_bytes(
            rest.first_chunk()
                .copied()
                .unwrap_or_else(|| std::array::from_fn(|i| *rest.get(i).unwrap_or(&b'\n'))),
        );
        let stop = (found(word, b'\n') | found(word, b'"')).trailing_zeros();
        let mut separators = found(word, separator);
        while separators.trailing_zeros() < stop {
            ends.push(length + separators.trailing_zeros() as usize / 8);
            separators &= separators - 1;
        }
        length += stop as usize / 8;
        if stop < u64::BITS {
            return length;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 3000, failure_persistence: None, ..Config::default() })]

        #[test]
        fn rows_are_those_that_the_csv_library_reads(body in "[a1,,\"\n ¬-]{0,40}", end in "\n|\r|\r\n") {
            let (text, mut rows) = (format!("time,trial\n{body}"), Vec::new());
            let read = decode("f", format!("\u{feff}{text}").replace('\n', &end).into(), &b""[..]).rows(&["time"], &mut |line| {
                rows.push(line.cells.iter().map(String::from).collect::<Vec<_>>());
                Ok(())
            });
            let mut library = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
            let mut expected: Vec<Vec<String>> = library.records().map(|row| row.unwrap().iter().map(|cell| cell.trim().into()).collect()).collect();
            // Only a last row with an open quote may be refused.
            expected.truncate(expected.len() - usize::from(read.is_err()));
            prop_assert_eq!(rows, expected);
        }
    }
}
