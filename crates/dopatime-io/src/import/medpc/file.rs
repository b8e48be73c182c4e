//! The sessions and arrays in MED-PC's text files.
//!
//! In the annotated format, a session is a header of `Name: value` lines, and then the variables A
//! to Z. An array is its letter on a line alone, and then rows that each start with their first
//! index. The stripped format has only values.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::FileError;
use crate::import::session::Labels;
use crate::input::labels::composed;
use crate::input::names::quoted;
use crate::input::number::loose;

/// A program writes this after an array's last value.
const SEAL: f64 = -987.987;

/// The letter of one of MED-PC's arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ArrayName(char);

impl ArrayName {
    /// What a stripped file's one list of values goes by.
    pub(super) const STRIPPED: Self = Self('A');

    pub(super) fn new(text: &str) -> Option<Self> {
        let letter = text.parse::<char>().ok().filter(char::is_ascii_alphabetic)?;
        Some(Self(letter.to_ascii_uppercase()))
    }
}

impl FromStr for ArrayName {
    type Err = FileError;

    fn from_str(text: &str) -> Result<Self, FileError> {
        Self::new(text.trim().trim_end_matches(':')).ok_or_else(|| {
            FileError::general(format!(
                "an array's name must be one letter, but is {}",
                quoted(text)
            ))
        })
    }
}

impl fmt::Display for ArrayName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

crate::stored_as_text!(ArrayName);

/// An array's values, as text: a long session's TIME.CODE would cost a float its code.
#[derive(Debug, Default)]
pub(super) struct Array {
    pub len: usize,
    /// The first value that is not 0, if there is one.
    pub example: Option<String>,
    /// Each line's number and values, if the array is wanted.
    lines: Vec<(u64, Box<str>)>,
    is_sealed: bool,
}

/// One value of an array.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub text: &'a str,
    pub line: u64,
}

pub(super) fn is_zero(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0' | b'.' | b','))
}

/// Whether a value is the seal, which a file with fewer decimals has rounded.
fn is_seal(text: &str) -> bool {
    text.starts_with('-') && loose(text).is_some_and(|value| (value - SEAL).abs() < 0.02)
}

impl Array {
    pub fn add(&mut self, line: u64, values: &str, is_wanted: bool) {
        if self.is_sealed {
            return;
        }
        for text in values.split_whitespace() {
            self.is_sealed = is_seal(text);
            if self.is_sealed {
                break;
            }
            self.len += 1;
            if self.example.is_none() && !is_zero(text) {
                self.example = Some(text.into());
            }
        }
        if is_wanted {
            self.lines.push((line, values.into()));
        }
    }

    /// Its values before any seal.
    pub fn values(&self) -> impl Iterator<Item = Value<'_>> {
        let lines = self.lines.iter();
        let values = lines.flat_map(|(line, values)| {
            values.split_whitespace().map(|text| Value { text, line: *line })
        });
        values.take(self.len)
    }
}

/// One session as a file has it.
#[derive(Debug, Default)]
pub(super) struct Saved {
    pub first_line: u64,
    pub labels: Labels,
    pub start_time: String,
    pub arrays: BTreeMap<ArrayName, Array>,
}

/// Reads the annotated format, a line at a time.
pub(super) struct Annotated<'a> {
    wanted: &'a [ArrayName],
    pub sessions: Vec<Saved>,
    /// The array whose rows are being read.
    array: Option<ArrayName>,
    /// Whether the current session's variables have begun.
    is_past_header: bool,
}

impl<'a> Annotated<'a> {
    pub fn new(wanted: &'a [ArrayName]) -> Self {
        Self { wanted, sessions: Vec::new(), array: None, is_past_header: false }
    }

    pub fn line(&mut self, number: u64, line: &str) -> Result<(), String> {
        let line = line.trim();
        if line.is_empty() || line.starts_with('\\') {
            return Ok(());
        }
        let (name, value) = line.split_once(':').unwrap_or(("", line));
        let name = name.trim();
        let value = value.trim();
        if name.starts_with(char::is_alphabetic) {
            self.array = None;
            return match ArrayName::new(name) {
                Some(variable) => self.variable(number, variable, value),
                None => {
                    self.header_field(number, name, value);
                    Ok(())
                }
            };
        }

        let Some((letter, session)) = self.array.zip(self.sessions.last_mut()) else {
            return Ok(());
        };
        let array = session.arrays.entry(letter).or_default();
        let is_wanted = self.wanted.contains(&letter);
        if is_wanted && !array.is_sealed && name.parse() != Ok(array.len) {
            return Err(format!(
                "array {letter} should go on from index {}, but the line is {}",
                array.len,
                quoted(line)
            ));
        }
        array.add(number, value, is_wanted);
        Ok(())
    }

    /// The current session, which starts at this line if there is none or `is_new` says so.
    fn session(&mut self, line: u64, is_new: bool) -> &mut Saved {
        if is_new || self.sessions.is_empty() {
            self.sessions.push(Saved { first_line: line, ..Saved::default() });
        }
        let last = self.sessions.len() - 1;
        &mut self.sessions[last]
    }

    fn header_field(&mut self, line: u64, name: &str, value: &str) {
        let field: fn(&mut Saved) -> &mut String = match name.to_lowercase().as_str() {
            "subject" => |session| &mut session.labels.subject,
            "start date" => |session| &mut session.labels.date,
            "box" => |session| &mut session.labels.chamber,
            "start time" => |session| &mut session.start_time,
            _ => return,
        };
        let is_new = std::mem::take(&mut self.is_past_header);
        *field(self.session(line, is_new)) = composed(value).into();
    }

    fn variable(&mut self, line: u64, letter: ArrayName, value: &str) -> Result<(), String> {
        self.is_past_header = true;
        let is_wanted = self.wanted.contains(&letter);
        let session = self.session(line, false);
        if !value.is_empty() {
            return match is_wanted {
                true => Err(format!("{letter} is a single number here, and not an array")),
                false => Ok(()),
            };
        }
        if session.arrays.insert(letter, Array::default()).is_some() && is_wanted {
            return Err(format!("array {letter} comes twice in one session"));
        }
        self.array = Some(letter);
        Ok(())
    }
}
