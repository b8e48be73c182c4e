//! The tests of `--where`, as they are written.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::labels::canonical_date;
use super::number::{Mark, is_grouped, loose};
use crate::FileError;
use crate::writer::unguarded;

/// A test that a row must pass to be used.
///
/// Its text is `COL=A,B` or `COL!=A,B`, or `COL<X`, `COL<=X`, `COL>X` or `COL>=X` with a number or
/// a date. In a list with double quotation marks, every value is taken as it stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RowTest {
    pub(super) column: String,
    pub(super) condition: Condition,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Condition {
    Values(Values),
    Compare(Comparison, Limit),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Values {
    pub values: Vec<String>,
    /// Whether rows with those values are kept, or left out.
    pub are_kept: bool,
    /// Whether the commas between them are known not to be parts of values.
    pub are_quoted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Comparison {
    AtMost,
    AtLeast,
    Below,
    Above,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Limit {
    Number(f64),
    Date(String),
}

impl Comparison {
    /// The longer signs are first, so that `<=` is not read as `<`.
    const ALL: [Self; 4] = [Self::AtMost, Self::AtLeast, Self::Below, Self::Above];

    fn sign(self) -> &'static str {
        match self {
            Self::AtMost => "<=",
            Self::AtLeast => ">=",
            Self::Below => "<",
            Self::Above => ">",
        }
    }

    pub fn holds<T: PartialOrd + ?Sized>(self, value: &T, limit: &T) -> bool {
        match self {
            Self::AtMost => value <= limit,
            Self::AtLeast => value >= limit,
            Self::Below => value < limit,
            Self::Above => value > limit,
        }
    }
}

impl RowTest {
    /// Keeps the rows that have one of these values.
    pub fn among(column: impl Into<String>, values: Vec<String>) -> Self {
        let values = Values { values, are_kept: true, are_quoted: true };
        Self { column: column.into(), condition: Condition::Values(values) }
    }

    /// Keeps the rows that have none of these values.
    pub fn not_among(column: impl Into<String>, values: Vec<String>) -> Self {
        let values = Values { values, are_kept: false, are_quoted: true };
        Self { column: column.into(), condition: Condition::Values(values) }
    }
}

impl Values {
    fn parse(text: &str, are_kept: bool) -> Self {
        let mut csv = csv::ReaderBuilder::new().from_reader(text.trim().as_bytes());
        let cells = csv.headers().cloned().unwrap_or_default();
        let value = |cell: &str| {
            // The library sees no quotation marks that come after a space.
            let spaced = cell.strip_prefix(" \"").and_then(|rest| rest.strip_suffix('"'));
            unguarded(spaced.unwrap_or(cell).trim()).to_owned()
        };
        let mut values: Vec<_> = cells.iter().map(value).collect();
        if values.is_empty() {
            values.push(String::new());
        }
        let are_quoted = text.split(',').any(|part| part.trim().starts_with('"'));
        Self { values, are_kept, are_quoted }
    }
}

impl FromStr for RowTest {
    type Err = FileError;

    fn from_str(text: &str) -> Result<Self, FileError> {
        let wrong = || {
            FileError::general(format!(
                "--where needs COL=VALUE, COL!=VALUE, COL<NUMBER or COL>NUMBER, but has `{text}`"
            ))
        };
        let sign_at = text.find(['=', '!', '<', '>']).filter(|&at| at > 0).ok_or_else(wrong)?;
        let (column, rest) = text.split_at(sign_at);
        let test = |condition| Ok(Self { column: column.trim().into(), condition });

        if let Some(values) = rest.strip_prefix("!=") {
            return test(Condition::Values(Values::parse(values, false)));
        }
        if let Some(values) = rest.strip_prefix("==").or(rest.strip_prefix('=')) {
            return test(Condition::Values(Values::parse(values, true)));
        }
        let comparison = Comparison::ALL.into_iter().find(|one| rest.starts_with(one.sign()));
        let comparison = comparison.ok_or_else(wrong)?;
        let limit = rest[comparison.sign().len()..].trim();
        if is_grouped(limit, Mark::Comma) {
            return Err(FileError::general(format!(
                "in --where {text}, the comma may be a decimal mark or a separator; write {} or {}",
                limit.replace(',', "."),
                limit.replace(',', "")
            )));
        }
        let limit = loose(limit).map(Limit::Number).or(canonical_date(limit).map(Limit::Date));
        test(Condition::Compare(comparison, limit.ok_or_else(wrong)?))
    }
}

impl fmt::Display for RowTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.column)?;
        match &self.condition {
            Condition::Values(Values { values, are_kept, are_quoted }) => {
                let written = |value: &String| match are_quoted {
                    true => format!("\"{}\"", value.replace('"', "\"\"")),
                    false => value.clone(),
                };
                let values: Vec<_> = values.iter().map(written).collect();
                write!(f, "{}{}", if *are_kept { "=" } else { "!=" }, values.join(","))
            }
            Condition::Compare(how, Limit::Number(limit)) => write!(f, "{}{limit}", how.sign()),
            Condition::Compare(how, Limit::Date(limit)) => write!(f, "{}{limit}", how.sign()),
        }
    }
}

crate::stored_as_text!(RowTest);
