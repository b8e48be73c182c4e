//! Data that have been read, in sets that are analysed apart.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{TrialNames, Trials};
use crate::Datum;

/// A value that data cannot have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DataError(pub String);

/// One trial, or a count over trials that are alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    /// Its value of each of the layout's [`variables`](super::DataLayout::variables).
    pub variables: SmallVec<[f64; 2]>,
    /// The number of yeses, or the quantity. A trial with no response has none.
    pub response: Option<f64>,
    /// The number of trials, which is 1 unless this is a count.
    pub trials: u64,
    /// Which sitting it is from. Nothing carries over from one to the next.
    pub session: u32,
}

/// One set's data, in the form that its layout's [`Response`](super::Response) gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Observations {
    /// Choices or quantities, in the order of testing if that is kept.
    Rows(Vec<Observation>),
    /// The times of each trial's responses.
    Times {
        /// The trials.
        trials: Trials,
        /// Each trial's values of the [`Outline::trial`] columns, if it has any.
        names: TrialNames,
    },
}

/// The data of, say, one subject in one condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Set {
    /// Its value of each of the [`Outline::columns`].
    pub labels: Vec<String>,
    /// Its trials.
    pub observations: Observations,
}

/// How data are divided, apart from the data themselves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outline {
    /// The columns that tell the sets apart.
    pub columns: Vec<String>,
    /// The place among those of the column of subjects.
    pub subject: Option<usize>,
    /// The place of the column of intervals.
    pub interval: Option<usize>,
    /// The places of the columns in each of whose levels subjects' labels start afresh.
    pub between: Vec<usize>,
    /// The places of the columns that define no groups: covariates, and those that only tell
    /// subjects apart. The others, but for the subjects', are factors.
    pub auxiliary: Vec<usize>,
    /// The columns that tell a set's trials apart.
    pub trial: Vec<String>,
    /// A hash of the values that were read, which shows whether they have changed.
    pub digest: String,
}

/// A corrupt row that was left out, as the user asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkippedRow {
    /// The name of the file that has the fault.
    pub file: String,
    /// Its line there, counted from 1.
    pub line: u64,
    /// What is wrong.
    pub cause: String,
}

/// Data in sets, such as one for each subject and condition.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// How they are divided.
    pub outline: Outline,
    /// The sets, in order of their labels.
    pub sets: Vec<Set>,
    /// What the user should know, such as how many rows were left out.
    pub notes: Vec<String>,
    /// The corrupt rows that were left out.
    pub skipped: Vec<SkippedRow>,
}

/// A label as a table shows it: as a number, if that has the very same spelling.
pub fn label(text: &str) -> Datum<'_> {
    if let Ok(whole) = text.parse::<i64>()
        && whole.to_string() == text
    {
        return Datum::Whole(whole);
    }
    match text.parse::<f64>() {
        Ok(real) if real.abs() < 1e15 && real.to_string() == text => Datum::Real(real),
        _ => Datum::Text(text),
    }
}

/// The order of labels: numbers by size, and then words in the order of a dictionary, with `s2` before `s10`.
pub fn label_order(a: &str, b: &str) -> Ordering {
    let stem_and_number = |text: &str| {
        let stem = text.trim_end_matches(|c: char| c.is_ascii_digit());
        (stem.to_lowercase(), text[stem.len()..].parse::<u64>().ok())
    };
    let number = |text: &str| text.parse().ok().filter(|x: &f64| x.is_finite());
    let by_meaning = match (number(a), number(b)) {
        (Some(x), Some(y)) => x.total_cmp(&y),
        (Some(_), None) => Ordering::Less,
        (None, Some(_)) => Ordering::Greater,
        (None, None) => stem_and_number(a).cmp(&stem_and_number(b)),
    };
    by_meaning.then_with(|| a.cmp(b))
}
