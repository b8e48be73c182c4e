//! A file's bytes as UTF-8 text, in which one line feed ends every line.

use std::fmt;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::str::FromStr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use super::names::{is_standard_input, quoted, shown};
use crate::FileError;

/// How much of a file's start is looked at to tell its format.
pub(super) const HEAD_BYTES: u64 = 1 << 20;
/// The longest line of text, or quoted cell.
pub(crate) const MAX_LINE_BYTES: u64 = 64 << 20;

/// The encoding of a text file, by any name that web browsers know, such as `windows-1252`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Encoding(&'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = FileError;

    fn from_str(name: &str) -> Result<Self, FileError> {
        let known = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        known.map(Self).ok_or_else(|| {
            FileError::general(format!(
                "there is no encoding {}; some are utf-8, utf-16le, windows-1252 and shift_jis",
                quoted(name)
            ))
        })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.name().to_lowercase())
    }
}

crate::stored_as_text!(Encoding);

/// A file whose first bytes have been read.
pub(crate) struct Opened {
    head: Vec<u8>,
    rest: Box<dyn Read>,
}

/// A file's text.
pub(crate) struct Decoded {
    pub text: Box<dyn Read>,
    /// The encoding, if that could only be guessed.
    pub guessed: Option<Encoding>,
}

impl Opened {
    pub fn new(path: &Path) -> Result<Self, FileError> {
        let failed = FileError::system(shown(path));
        let mut rest: Box<dyn Read> = if is_standard_input(path) {
            Box::new(io::stdin())
        } else {
            Box::new(std::fs::File::open(path).map_err(&failed)?)
        };
        let mut head = Vec::new();
        rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(failed)?;
        Ok(Self { head, rest })
    }

    pub(super) fn is_zip(&self) -> bool {
        self.head.starts_with(b"PK\x03\x04")
    }

    pub(super) fn into_bytes(mut self) -> io::Result<Vec<u8>> {
        self.rest.read_to_end(&mut self.head)?;
        Ok(self.head)
    }

    /// The text. A byte order mark overrules the encoding that is `given`.
    pub fn decode(self, given: Option<Encoding>) -> Decoded {
        let Encoding(encoding) = given.unwrap_or_else(|| self.likeliest_encoding());
        let is_certain = given.is_some()
            || encoding == encoding_rs::UTF_8
            || encoding_rs::Encoding::for_bom(&self.head).is_some();
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .bom_override(true)
            .strip_bom(true)
            .build(Cursor::new(self.head).chain(self.rest));
        Decoded {
            text: Box::new(LineFeeds { text: text.chain(&b"\n"[..]), after_return: false }),
            guessed: (!is_certain).then_some(Encoding(encoding)),
        }
    }

    fn likeliest_encoding(&self) -> Encoding {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&self.head, (self.head.len() as u64) < HEAD_BYTES);
        let guess = detector.guess(None, Utf8Detection::Allow);
        // `µg` is a Chinese character too, but Chinese text has bytes above 127 side by side.
        let is_chinese = guess == encoding_rs::BIG5 || guess == encoding_rs::GBK;
        if is_chinese && self.head.windows(2).all(|pair| pair.iter().any(u8::is_ascii)) {
            return Encoding(encoding_rs::WINDOWS_1252);
        }
        Encoding(guess)
    }
}

/// Turns CR and CR LF into LF, so that lines are counted alike in every file.
struct LineFeeds<R> {
    text: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.text.read(buffer)?;
            if read == 0 || !(self.after_return || buffer[..read].contains(&b'\r')) {
                return Ok(read);
            }
            let mut kept = 0;
            for index in 0..read {
                let byte = buffer[index];
                if !(byte == b'\n' && self.after_return) {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.after_return = byte == b'\r';
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}
