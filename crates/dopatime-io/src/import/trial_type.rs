//! Types of trial, by their codes.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::FileError;
use crate::input::labels::folded;
use crate::input::number::loose;

/// An event's code, in which `010` is `10`, and `Press` is `press`.
pub(super) fn canonical_code(text: &str) -> String {
    let text = text.trim();
    loose(text).map_or_else(|| folded(text), |number| number.to_string())
}

/// What ends a trial.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum End {
    Codes(Vec<String>),
    /// It lasts this many seconds.
    After(f64),
    /// Its length, in ticks, is in this column of its first event.
    AfterColumn(String),
}

/// A kind of trial, by its codes.
///
/// Its text is `NAME=START:END:RESPONSE`, and each of the three may be a list with commas. `END` may
/// instead be `+SECONDS`, or `+COLUMN` for a column of lengths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TrialType {
    pub(super) name: String,
    pub(super) starts: Vec<String>,
    pub(super) end: End,
    pub(super) responses: Vec<String>,
}

impl TrialType {
    pub(super) fn end_codes(&self) -> &[String] {
        match &self.end {
            End::Codes(codes) => codes,
            End::After(_) | End::AfterColumn(_) => &[],
        }
    }

    pub(super) fn codes(&self) -> impl Iterator<Item = &String> {
        self.starts.iter().chain(self.end_codes()).chain(&self.responses)
    }

    fn parse(text: &str) -> Option<Self> {
        let (name, codes) = text.rsplit_once('=').filter(|(name, _)| !name.trim().is_empty())?;
        let [starts, end, responses] = codes.split(':').collect::<Vec<_>>().try_into().ok()?;
        let list = |codes: &str| codes.split(',').map(canonical_code).collect::<Vec<_>>();
        let end = match end.trim().strip_prefix('+').map(|length| (length, loose(length))) {
            None => End::Codes(list(end)),
            Some((_, Some(seconds))) if (1e-9..=1e12).contains(&seconds) => End::After(seconds),
            Some((column, None)) if !column.is_empty() => End::AfterColumn(column.into()),
            Some(_) => return None,
        };
        let kind = Self {
            name: name.trim().into(),
            starts: list(starts),
            end,
            responses: list(responses),
        };
        let is_marker = |code| kind.starts.contains(code) || kind.end_codes().contains(code);
        let is_sound = !kind.responses.iter().any(is_marker) && !kind.codes().any(String::is_empty);
        is_sound.then_some(kind)
    }
}

impl FromStr for TrialType {
    type Err = FileError;

    fn from_str(text: &str) -> Result<Self, FileError> {
        Self::parse(text).ok_or_else(|| {
            FileError::general(format!(
                "--trial-type must be NAME=START:END:RESPONSE, with a response code that is neither of the others, and an END that is a code or a length above 0 such as +10, but is `{text}`"
            ))
        })
    }
}

impl fmt::Display for TrialType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = match &self.end {
            End::Codes(codes) => codes.join(","),
            End::After(seconds) => format!("+{seconds}"),
            End::AfterColumn(column) => format!("+{column}"),
        };
        write!(f, "{}={}:{end}:{}", self.name, self.starts.join(","), self.responses.join(","))
    }
}

crate::stored_as_text!(TrialType);

/// How to cut events into trials.
#[derive(Clone, Debug)]
pub struct Cuts {
    pub(super) types: Vec<TrialType>,
    tick: f64,
}

impl Cuts {
    /// Trials of these `types`, from times that count in units of `tick` seconds.
    pub fn new(types: Vec<TrialType>, tick: f64) -> Result<Self, FileError> {
        if types.is_empty() {
            return Err(FileError::general(
                "give at least one --trial-type NAME=START:END:RESPONSE",
            ));
        }
        if !(1e-9..=1e6).contains(&tick) {
            let cause = format!("--tick must be from 1e-9 to 1e6 seconds, but is {tick}");
            return Err(FileError::general(cause));
        }
        for (place, TrialType { name, .. }) in types.iter().enumerate() {
            if types[..place].iter().any(|earlier| earlier.name == *name) {
                return Err(FileError::general(format!(
                    "there are two trial types called `{name}`"
                )));
            }
        }
        Ok(Self { types, tick })
    }

    /// To the nanosecond, so that 3 ticks of 0.1 s are 0.3 s.
    pub(super) fn seconds(&self, ticks: f64) -> f64 {
        (ticks * self.tick * 1e9).round() / 1e9
    }

    /// Rewrites every code.
    pub(super) fn map_codes(&mut self, rewrite: impl Fn(&str) -> String) {
        for kind in &mut self.types {
            let ends = match &mut kind.end {
                End::Codes(codes) => &mut codes[..],
                End::After(_) | End::AfterColumn(_) => &mut [],
            };
            for code in kind.starts.iter_mut().chain(ends).chain(&mut kind.responses) {
                *code = rewrite(code);
            }
        }
    }
}
