//! What a task's fit says of the columns that its data have.

use super::{DataError, Keyword, KeywordKind};

/// A column that a fit needs.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// The keyword that names it in a user's files.
    pub keyword: Keyword,
    /// The names under which it is found without that, the likeliest first.
    pub usual: &'static [&'static str],
}

/// A number that the experimenter set for a trial, such as its duration.
///
/// If its keyword is [`NumberOrText`](KeywordKind::NumberOrText), one number may stand for a column.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// Its column.
    pub column: Column,
    /// Refuses a value that it cannot have.
    pub check: fn(f64) -> Result<(), DataError>,
}

/// A response that is yes or no, for one trial or counted over several.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// The column of answers, or of counts of yes.
    pub column: Column,
    /// The pairs of codes, for no and for yes, that need no keyword.
    pub codes: &'static [[&'static str; 2]],
    /// The keywords that name other codes for no and for yes, if there are such.
    pub naming: Option<[Keyword; 2]>,
}

impl Choice {
    /// The keyword for the column of trials, when rows are counts.
    pub const TOTAL: Keyword = Keyword {
        name: "total",
        kind: KeywordKind::NumberOrText,
        placeholder: "COL|N",
        help: "If rows are counts, the column of numbers of trials, or that number; or none (default: total, if there is one)",
    };
}

/// What a subject did on a trial.
#[derive(Clone, Copy, Debug)]
pub enum Response {
    /// One of two answers.
    Choice(Choice),
    /// A number, such as a reproduced duration.
    Quantity(Column),
    /// Any number of responses, each at a time from the trial's start.
    Times,
}

impl Response {
    /// For [`Times`](Self::Times), the keyword for the column of times.
    pub const TIME: Keyword = Keyword {
        name: "time",
        kind: KeywordKind::Text,
        placeholder: "COL",
        help: "The column of times from the trial's start, with one or a list in each cell (default: time)",
    };
    /// For [`Times`](Self::Times), the keyword for the columns that name a trial.
    pub const TRIAL: Keyword = Keyword {
        name: "trial",
        kind: KeywordKind::List,
        placeholder: "COL,...",
        help: "The columns that tell a file's trials apart (default: group, subject and trial)",
    };
    /// For [`Times`](Self::Times), the keyword for a trial's length.
    pub const TRIAL_LENGTH: Keyword = Keyword {
        name: "trial_length",
        kind: KeywordKind::NumberOrText,
        placeholder: "SECONDS|COL|3x",
        help: "A trial's length in the unit of its times, a column of those, or a multiple of the interval (default: trial_length)",
    };
    /// For [`Times`](Self::Times), the keyword for the reinforced interval.
    pub const INTERVAL: Keyword = Keyword {
        name: "interval",
        kind: KeywordKind::NumberOrText,
        placeholder: "SECONDS|COL",
        help: "The reinforced interval in the unit of the times, or a column of intervals, which are analysed apart (default: interval, if there is one)",
    };
}

/// Whether a fit needs its trials in the order of testing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// It does not, so answers to trials with the same variables are added up as they are read.
    Ignored,
    /// It does. Every row is kept, and so is a trial with no response.
    Kept,
}

/// The columns of a task's data.
#[derive(Clone, Copy, Debug)]
pub struct DataLayout {
    /// What was set for each trial.
    pub variables: &'static [Variable],
    /// What the subject did.
    pub response: Response,
    /// Whether the order of trials matters.
    pub order: Order,
    /// If subjects are never pooled, the columns that tell them apart when no subject is named.
    pub subjects: Option<Column>,
}

impl DataLayout {
    /// The keywords that say where a user's columns are, and how they are coded.
    pub fn keywords(&self) -> Vec<Keyword> {
        let mut keywords: Vec<_> =
            self.variables.iter().map(|variable| variable.column.keyword).collect();
        match self.response {
            Response::Choice(choice) => {
                keywords.push(choice.column.keyword);
                keywords.extend(choice.naming.into_iter().flatten().rev());
                keywords.push(Choice::TOTAL);
            }
            Response::Quantity(column) => keywords.push(column.keyword),
            Response::Times => keywords.extend([
                Response::TIME,
                Response::TRIAL,
                Response::TRIAL_LENGTH,
                Response::INTERVAL,
            ]),
        }
        keywords.extend(self.subjects.map(|column| column.keyword));
        keywords
    }
}
