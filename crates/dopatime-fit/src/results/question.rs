//! What is asked of a population.

use std::fmt;
use std::str::FromStr;

use dopatime_infer::population::Formula;
use serde::{Deserialize, Serialize};

use crate::FitError;

/// The order of a factor's levels. Its text form is `COL=A,B,C`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct LevelOrder {
    /// The factor's column.
    pub column: String,
    /// Its first levels. Any others follow, in their usual order.
    pub levels: Vec<String>,
}

impl FromStr for LevelOrder {
    type Err = FitError;

    fn from_str(text: &str) -> Result<Self, FitError> {
        let wrong = || FitError::Invalid(format!("an order must be COL=A,B,..., but is `{text}`"));
        let (column, levels) = text.split_once('=').ok_or_else(wrong)?;
        let levels: Vec<String> = levels.split(',').map(|level| level.trim().into()).collect();
        if column.trim().is_empty() || levels.iter().any(String::is_empty) {
            return Err(wrong());
        }
        Ok(Self { column: column.trim().into(), levels })
    }
}

impl fmt::Display for LevelOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.column, self.levels.join(","))
    }
}

impl TryFrom<String> for LevelOrder {
    type Error = FitError;

    fn try_from(text: String) -> Result<Self, FitError> {
        text.parse()
    }
}

impl From<LevelOrder> for String {
    fn from(order: LevelOrder) -> Self {
        order.to_string()
    }
}

/// What is asked of a population.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Question {
    /// Its terms. Without them, every factor has an effect, with all their interactions.
    pub effects: Option<Formula>,
    /// The order of factors' levels. A contrast is a later level less an earlier one.
    pub order: Vec<LevelOrder>,
}
