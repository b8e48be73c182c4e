//! The codes of single answers that are yes or no.

use std::borrow::Cow;

use dopatime_tasks::data::{Choice, Keyword, Keywords};
use foldhash::HashMap;

use super::keywords::{option, word};
use crate::FileError;
use crate::input::columns::{Column, Columns};
use crate::input::labels::{canonical, matches};
use crate::input::names::quoted;
use crate::input::row::{Fault, Row};

const IF_NO_RESPONSE: &str = "if it means no response, pass it to --missing";

/// A code that the user gave.
pub(super) enum Code {
    Text(String),
    /// It is in this column, as it differs between rows.
    In(Column),
}

impl Code {
    fn given(
        keyword: &Keyword,
        keywords: &Keywords,
        columns: &mut Columns,
        no_header: bool,
    ) -> Result<Option<Self>, FileError> {
        let Some(text) = word(keywords, keyword) else { return Ok(None) };
        // Where columns are named 1 and 2, those are far likelier to be codes.
        let column = if no_header { None } else { columns.find(&[&text])? };
        Ok(Some(column.map_or(Self::Text(text), Self::In)))
    }

    fn value<'a>(&'a self, row: &Row<'a>) -> Result<Cow<'a, str>, Fault> {
        match self {
            Self::Text(text) => Ok(text.into()),
            Self::In(column) => row.label(*column),
        }
    }
}

/// One of the task's usual pairs of codes, as a file uses it.
struct UsualPair {
    file: usize,
    codes: [&'static str; 2],
    has_no: bool,
    has_yes: bool,
}

pub(super) struct Codes {
    choice: Choice,
    pub no: Option<Code>,
    pub yes: Option<Code>,
    usual: Option<UsualPair>,
    /// For a code that was given alone, the one other that has been seen with it.
    others: HashMap<String, String>,
}

/// Whether a cell is the code for yes, if it is either code.
#[inline]
fn is_second(text: &str, [no, yes]: [&str; 2]) -> Option<bool> {
    if text.eq_ignore_ascii_case(yes) {
        return Some(true);
    }
    if matches(text, no) { Some(false) } else { matches(text, yes).then_some(true) }
}

fn third_code([first, second]: [&str; 2], advice: &str) -> String {
    format!(", a third code beside {} and {}; {advice}", quoted(first), quoted(second))
}

impl Codes {
    pub fn new(
        choice: Choice,
        keywords: &Keywords,
        columns: &mut Columns,
        no_header: bool,
    ) -> Result<Self, FileError> {
        let mut codes =
            Self { choice, no: None, yes: None, usual: None, others: HashMap::default() };
        if let Some([no, yes]) = &choice.naming {
            codes.no = Code::given(no, keywords, columns, no_header)?;
            codes.yes = Code::given(yes, keywords, columns, no_header)?;
        }
        Ok(codes)
    }

    /// The two options that name codes, as messages show them.
    fn options(&self) -> Option<String> {
        let [no, yes] = self.choice.naming?;
        Some(format!("{} and {}", option(&yes), option(&no)))
    }

    /// What to tell the user when a code is not understood.
    fn advice(&self) -> String {
        let first = match (self.options(), self.choice.codes.first()) {
            (Some(options), _) => format!("name the codes with {options}, or"),
            (None, Some([no, yes])) => format!("use {no} and {yes}, or name"),
            (None, None) => "name".into(),
        };
        format!("{first} the column of trials with --total if these are counts")
    }

    /// Whether the answer in `column` is yes.
    #[inline]
    pub fn is_yes(&mut self, row: &Row, column: Column) -> Result<bool, Fault> {
        let text = row.response(column)?;
        match (&self.no, &self.yes) {
            (None, None) => self.by_usual_pair(row, column, text),
            (Some(no), Some(yes)) => {
                let pair = [&*no.value(row)?, &*yes.value(row)?];
                if matches(pair[0], pair[1]) {
                    let options = self.options().unwrap_or_default();
                    let cause = format!("{options} are both {}", quoted(pair[0]));
                    return Err(Fault::Fatal(row.error(cause)));
                }
                is_second(text, pair)
                    .ok_or_else(|| row.corrupt(column, third_code(pair, IF_NO_RESPONSE)))
            }
            (Some(only), None) | (None, Some(only)) => {
                let code = only.value(row)?;
                let means_yes = self.yes.is_some();
                if matches(text, &code) {
                    return Ok(means_yes);
                }
                let other = self.others.entry(canonical(&code)).or_insert_with(|| text.into());
                if !matches(text, other) {
                    let other = other.clone();
                    let options = self.options().unwrap_or_default();
                    let advice = format!("give both {options}, and {IF_NO_RESPONSE}");
                    return Err(row.fatal(column, third_code([&code, &other], &advice)));
                }
                if self.others.len() > 2 && self.others.keys().all(|key| key.parse::<u32>().is_ok())
                {
                    let options = self.options().unwrap_or_default();
                    return Err(Fault::Fatal(row.error(format!(
                        "the column of codes has more than two numbers, as if they were counts; name the column of trials with --total, or give both {options}"
                    ))));
                }
                Ok(!means_yes)
            }
        }
    }

    /// A file's first answer decides which of the usual pairs it has.
    #[inline]
    fn by_usual_pair(&mut self, row: &Row, column: Column, text: &str) -> Result<bool, Fault> {
        let pair = match &mut self.usual {
            Some(pair) if pair.file == row.file => pair,
            _ => {
                let found = self.choice.codes.iter().find(|&&pair| is_second(text, pair).is_some());
                let &codes = found.ok_or_else(|| {
                    let advice = self.advice();
                    row.fatal(
                        column,
                        format!(", which is not a code that needs no option; {advice}"),
                    )
                })?;
                self.usual.insert(UsualPair {
                    file: row.file,
                    codes,
                    has_no: false,
                    has_yes: false,
                })
            }
        };
        let codes = pair.codes;
        if let Some(is_yes) = is_second(text, codes) {
            pair.has_yes |= is_yes;
            pair.has_no |= !is_yes;
            return Ok(is_yes);
        }
        if pair.has_no && pair.has_yes {
            return Err(row.corrupt(column, third_code(codes, IF_NO_RESPONSE)));
        }
        // Skipping would turn codes such as 1 and 2 into data that are all one answer.
        Err(row.fatal(column, third_code(codes, &format!("{}; {IF_NO_RESPONSE}", self.advice()))))
    }
}
