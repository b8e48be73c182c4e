//! Numbers, with either decimal mark.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::names::quoted;
use crate::FileError;

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Mark {
    /// 1.5
    Point,
    /// 1,5
    Comma,
}

impl Mark {
    fn sign(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    /// A number without its thousands marks, if it has them and this is its decimal mark.
    pub(super) fn without_thousands(self, text: &str) -> Option<String> {
        let (whole, fraction) = text.split_once(self.sign()).unwrap_or((text, ""));
        let is_grouped = is_grouped(whole, self.other()) && is_digits(fraction);
        is_grouped.then(|| text.replace(self.other().sign(), ""))
    }
}

crate::stored_as_text!(Mark);

impl FromStr for Mark {
    type Err = FileError;

    fn from_str(text: &str) -> Result<Self, FileError> {
        match text.trim().to_lowercase().as_str() {
            "point" => Ok(Self::Point),
            "comma" => Ok(Self::Comma),
            _ => Err(FileError::general(format!(
                "the decimal mark must be point or comma, but is {}",
                quoted(text)
            ))),
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Point => "point",
            Self::Comma => "comma",
        })
    }
}

/// Whether a cell says that it has no value.
#[inline]
pub(crate) fn is_blank(text: &str) -> bool {
    const BLANKS: [&str; 10] = ["", "na", "n/a", "nan", "none", "null", "#n/a", "<na>", ".", "[]"];
    !text.starts_with(|c: char| c.is_ascii_digit())
        && BLANKS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[inline]
fn plain(text: &str) -> Option<f64> {
    text.parse().ok().filter(|x: &f64| x.is_finite())
}

/// A number with either mark, for uses in which a thousands mark would do no harm.
pub(crate) fn loose(text: &str) -> Option<f64> {
    if text.contains(',') { plain(&text.replace(',', ".")) } else { plain(text) }
}

/// Whether these digits have `mark` in them, and it could be separating thousands.
pub(super) fn is_grouped(digits: &str, mark: Mark) -> bool {
    let Some((first, rest)) = digits.trim_start_matches(['-', '+']).split_once(mark.sign()) else {
        return false;
    };
    (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && rest.split(mark.sign()).all(|group| group.len() == 3 && is_digits(group))
}

/// A number without the gaps between its thousands, if it has them, as `1'250.5` does. An ordinary
/// space is no such gap, as it may separate the items of a list.
pub(super) fn without_gaps(text: &str) -> Option<String> {
    const GAPS: [char; 5] = ['\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let is_grouped = is_grouped(&whole.replace(GAPS, ","), Mark::Comma) && is_digits(fraction);
    is_grouped.then(|| text.replace(GAPS, ""))
}

/// A cell that could be read in two ways.
#[derive(Clone, Debug)]
pub(super) struct Doubtful {
    pub line: u64,
    pub text: String,
}

/// What a column's numbers show about one mark.
#[derive(Clone, Debug, Default)]
struct Evidence {
    /// Whether it has been seen where it could only be a decimal mark.
    is_proven: bool,
    /// The first number in which it could be something else.
    doubtful: Option<Doubtful>,
}

/// Reads the numbers of one column of one file.
///
/// `1,250` is taken for a decimal, and [`doubt`] says at the end if the file's other numbers do not
/// bear that out.
#[derive(Clone, Debug, Default)]
pub(super) struct Numbers {
    pub given: Option<Mark>,
    point: Evidence,
    comma: Evidence,
    /// Whether there is a number such as 400, beside which `1.000` is hardly 1.
    has_hundreds: bool,
}

impl Numbers {
    pub fn new(given: Option<Mark>) -> Self {
        Self { given, ..Self::default() }
    }

    fn evidence(&self, mark: Mark) -> &Evidence {
        match mark {
            Mark::Point => &self.point,
            Mark::Comma => &self.comma,
        }
    }

    fn evidence_mut(&mut self, mark: Mark) -> &mut Evidence {
        match mark {
            Mark::Point => &mut self.point,
            Mark::Comma => &mut self.comma,
        }
    }

    pub fn prove(&mut self, mark: Mark) {
        self.evidence_mut(mark).is_proven = true;
    }

    pub fn suspect(&mut self, mark: Mark, text: &str, line: u64) {
        self.evidence_mut(mark)
            .doubtful
            .get_or_insert_with(|| Doubtful { line, text: text.into() });
    }

    /// A number whose point, if it has one, is in no doubt.
    #[inline]
    pub fn parse_plain(&mut self, text: &str) -> Option<f64> {
        let value = plain(text)?;
        self.has_hundreds |= value.abs() >= 100.0;
        Some(value)
    }

    #[inline]
    pub fn parse(&mut self, text: &str, line: u64) -> Option<f64> {
        if is_digits(text) {
            return self.parse_plain(text);
        }
        self.parse_marked(text, line).or_else(|| {
            let joined = without_gaps(&text.replace(' ', "\u{a0}"))?;
            self.parse_marked(&joined, line)
        })
    }

    fn parse_marked(&mut self, text: &str, line: u64) -> Option<f64> {
        if let Some(size) = text.strip_prefix('−') {
            return self.parse(&format!("-{size}"), line);
        }
        let last_mark = match text.bytes().rfind(|byte| matches!(byte, b'.' | b',')) {
            None => return self.parse_plain(text),
            Some(b'.') => Mark::Point,
            Some(_) => Mark::Comma,
        };
        let mark = self.given.unwrap_or(last_mark);
        if text.contains(mark.other().sign()) {
            self.prove(mark);
            return loose(&mark.without_thousands(text)?);
        }
        let value = if mark == Mark::Point { plain(text) } else { loose(text) }?;
        let Evidence { is_proven, doubtful } = self.evidence(mark);
        let is_news = !is_proven || doubtful.is_none();
        if is_news && is_grouped(text, mark) {
            self.suspect(mark, text, line);
        } else {
            self.prove(mark);
        }
        Some(value)
    }
}

/// The line of a number that could be read in two ways, and what to say of it, from all that was
/// read of one file's `columns`.
pub(super) fn doubt(columns: &[Numbers], separator: Option<u8>) -> Option<(u64, String)> {
    let is_proven = |mark| columns.iter().any(|column| column.evidence(mark).is_proven);
    for column in columns.iter().filter(|column| column.given.is_none()) {
        for mark in [Mark::Comma, Mark::Point] {
            let Some(Doubtful { line, text }) = &column.evidence(mark).doubtful else { continue };
            let is_usual = mark == Mark::Point && separator != Some(b';') && !column.has_hundreds;
            if is_proven(mark.other()) || !(is_usual || is_proven(mark)) {
                let cause = format!(
                    "the `{}` in `{text}` may be a decimal mark or a separator; say which the file has with --decimal point or --decimal comma",
                    mark.sign()
                );
                return Some((*line, cause));
            }
        }
    }
    None
}
