//! The terms of a population's model, as R writes them.

use std::fmt;
use std::str::FromStr;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

/// The most columns in a formula.
pub(super) const MAX_COLUMNS: usize = 30;
/// The most columns that are crossed in one term.
pub(super) const MAX_CROSSED: usize = 6;
const MAX_LENGTH: usize = 2000;

/// A formula that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the formula `{formula}` {cause}")]
pub struct FormulaError {
    formula: String,
    cause: String,
}

/// The effects in a population: columns joined by `+`, `*` and `:`.
///
/// `a:b` is the interaction of two columns, and `a*b` is `a + b + a:b`. A name that has one of
/// those signs in it goes between backticks. `1` stands for no effects at all.
///
/// ```
/// use dopatime_infer::population::Formula;
///
/// let formula: Formula = "group*drug + age".parse()?;
/// assert_eq!(formula.columns(), ["group", "drug", "age"]);
/// assert!("group + (1 | subject)".parse::<Formula>().is_err());
/// # Ok::<(), dopatime_infer::population::FormulaError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Formula {
    text: String,
    columns: Vec<String>,
    /// Each term's columns, by their places.
    terms: Vec<Vec<usize>>,
}

impl Formula {
    /// The columns that it names.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub(super) fn terms(&self) -> &[Vec<usize>] {
        &self.terms
    }
}

/// Splits `text` at each `sign` that is not between backticks.
fn split(text: &str, sign: char) -> impl Iterator<Item = &str> {
    let mut quoted = false;
    text.split(move |c| {
        quoted ^= c == '`';
        c == sign && !quoted
    })
}

/// The column that `text` names, or what is wrong with it.
fn column(text: &str) -> Result<&str, String> {
    let text = text.trim();
    if let Some(name) = text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
        return Ok(name);
    }
    match text.chars().find(|c| "~|()^/`,=".contains(*c)) {
        _ if text.is_empty() => Err("has a sign with no column beside it".into()),
        Some('~') => Err("has `~`; give only the terms, as they apply to every parameter".into()),
        _ if text.contains('|') => {
            Err("has `|`; subjects' deviations are always in the model".into())
        }
        Some(sign) => Err(format!(
            "has `{sign}`; join columns with +, * or :, and put a name that has other signs between backticks"
        )),
        None => Ok(text),
    }
}

fn parse(text: &str) -> Result<Formula, String> {
    if text.len() > MAX_LENGTH {
        return Err(format!("is longer than {MAX_LENGTH} characters"));
    }
    let mut columns = IndexSet::<&str>::new();
    let mut terms = IndexSet::<Vec<usize>>::new();
    let right_side = text.trim().trim_start_matches('~');
    for product in split(right_side, '+').filter(|product| product.trim() != "1") {
        if split(product, '*').flat_map(|factor| split(factor, ':')).count() > MAX_CROSSED {
            return Err(format!("crosses more than {MAX_CROSSED} columns"));
        }
        let mut crossed: Vec<Vec<usize>> = vec![Vec::new()];
        for factor in split(product, '*') {
            let mut places = Vec::new();
            for name in split(factor, ':') {
                places.push(columns.insert_full(column(name)?).0);
            }
            let with_factor: Vec<_> =
                crossed.iter().map(|term| [&term[..], &places].concat()).collect();
            crossed.extend(with_factor);
        }
        terms.extend(crossed.into_iter().skip(1));
    }
    if columns.len() > MAX_COLUMNS {
        return Err(format!("has more than {MAX_COLUMNS} columns"));
    }
    Ok(Formula {
        text: text.trim().into(),
        columns: columns.into_iter().map(Into::into).collect(),
        terms: terms.into_iter().collect(),
    })
}

impl FromStr for Formula {
    type Err = FormulaError;

    fn from_str(text: &str) -> Result<Self, FormulaError> {
        parse(text)
            .map_err(|cause| FormulaError { formula: text.chars().take(80).collect(), cause })
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl TryFrom<String> for Formula {
    type Error = FormulaError;

    fn try_from(text: String) -> Result<Self, FormulaError> {
        text.parse()
    }
}

impl From<Formula> for String {
    fn from(formula: Formula) -> Self {
        formula.text
    }
}
