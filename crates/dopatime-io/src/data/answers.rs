//! Two-way answers: one trial's code, or a count out of a total.

use foldhash::HashMap;

use super::labels::{essence, matches};
use super::row::{Column, Fault, Row, quoted};
use super::scan::Scan;
use crate::FileError;

/// A code that the user gave, which is a column if the data have one of that name.
pub(super) struct Code {
    text: String,
    column: Column,
}

impl Code {
    pub fn new(text: &Option<String>, scan: &mut Scan) -> Option<Self> {
        text.as_ref()
            .map(|text| Self { text: text.trim().into(), column: scan.column(None, &[text], None) })
    }

    fn value<'a>(&'a self, row: &Row<'a>) -> Result<&'a str, Fault> {
        if row.has(self.column) { row.label(self.column) } else { Ok(&self.text) }
    }
}

pub(super) struct Answers {
    answer: Column,
    total: Column,
    /// Whether the column of totals was found by its usual name, and may hold something else.
    total_guessed: bool,
    /// The pairs of codes, for no and for yes, that need no option.
    usual: &'static [[&'static str; 2]],
    given: [Option<Code>; 2],
    /// What to tell the user when a code is not understood.
    advice: &'static str,
    /// The file, and the usual pair that it has.
    pair: Option<(usize, usize)>,
    /// Whether each code of a usual pair has been seen.
    seen: [bool; 2],
    /// For a code that was given alone, the one other that has been seen with it.
    others: HashMap<String, String>,
    /// The last file and text that meant no, and that meant yes.
    latest: [Option<(usize, String)>; 2],
    /// The greatest count and total.
    most: (u32, u32),
}

impl Answers {
    pub fn new(
        scan: &mut Scan,
        answer: Column,
        total: Option<&str>,
        usual: &'static [[&'static str; 2]],
        given: [Option<Code>; 2],
        advice: &'static str,
    ) -> Self {
        let column = match total {
            Some(none) if none.eq_ignore_ascii_case("none") => scan.column(None, &[], None),
            _ => scan.maybe(total, &["total"], "--total"),
        };
        Self {
            answer,
            total: column,
            total_guessed: total.is_none(),
            usual,
            given,
            advice,
            pair: None,
            seen: [false; 2],
            others: HashMap::default(),
            latest: [None, None],
            most: (0, 0),
        }
    }

    pub fn are_counts(&self, row: &Row) -> bool {
        row.has(self.total)
    }

    /// A row's yeses, and its trials.
    #[inline(always)]
    pub fn read(&mut self, row: &Row) -> Result<(u32, u32), Fault> {
        if !self.are_counts(row) {
            return Ok((self.remembered(row)?.into(), 1));
        }
        let (count, total) = row.counts(self.answer, self.total)?;
        self.most = (self.most.0.max(count), self.most.1.max(total));
        Ok((count, total))
    }

    /// [`is_yes`](Self::is_yes), which is the same for the same text unless a column holds a code.
    #[inline(always)]
    fn remembered(&mut self, row: &Row) -> Result<bool, Fault> {
        let text = row.text(self.answer);
        let same =
            |(file, known): &(usize, String)| *file == row.file && known.bytes().eq(text.bytes());
        if let Some(side) = self.latest.iter().position(|known| known.as_ref().is_some_and(same)) {
            return Ok(side == 1);
        }
        let is_yes = self.is_yes(row)?;
        if !self.given.iter().flatten().any(|code| row.has(code.column)) {
            self.latest[usize::from(is_yes)] = Some((row.file, text.into()));
        }
        Ok(is_yes)
    }

    #[inline(never)]
    fn is_yes(&mut self, row: &Row) -> Result<bool, Fault> {
        let text = row.response(self.answer)?;
        let third = |known: &[&str], advice: &str| {
            let known: Vec<_> = known.iter().map(|code| quoted(code)).collect();
            format!(
                "{}, a third code beside {}; {advice}",
                row.about(self.answer),
                known.join(" and ")
            )
        };
        let no_response = "if it means no response, pass it to --missing";
        let side = |pair: &[&str; 2]| pair.iter().position(|code| matches(text, code));
        let pair = match &self.given {
            [Some(no), Some(yes)] => [no.value(row)?, yes.value(row)?],
            [None, None] => {
                self.pair.take_if(|(file, _)| *file != row.file);
                let found =
                    || Some((row.file, self.usual.iter().position(|pair| side(pair).is_some())?));
                self.pair = self.pair.or_else(found);
                let unknown = || {
                    Fault::Fatal(format!(
                        "{}, which is not a code that needs no option; {}",
                        row.about(self.answer),
                        self.advice
                    ))
                };
                let pair = self.usual[self.pair.ok_or_else(unknown)?.1];
                let Some(side) = side(&pair) else {
                    // Skipping would turn codes such as 1 and 2 into data that are all one answer.
                    return Err(match self.seen {
                        [true, true] => Fault::Corrupt(third(&pair, no_response)),
                        _ => Fault::Fatal(third(&pair, &format!("{}; {no_response}", self.advice))),
                    });
                };
                self.seen[side] = true;
                return Ok(side == 1);
            }
            [Some(code), None] | [None, Some(code)] => {
                let (code, is_yes) = (code.value(row)?, self.given[1].is_some());
                if matches(text, code) {
                    return Ok(is_yes);
                }
                let other = self.others.entry(essence(code)).or_insert_with(|| text.into());
                return match matches(text, other) {
                    true => Ok(!is_yes),
                    false => Err(Fault::Fatal(third(
                        &[code, other],
                        &format!("give both --long and --short, and {no_response}"),
                    ))),
                };
            }
        };
        if matches(pair[0], pair[1]) {
            return Err(Fault::Fatal(format!("--long and --short are both {}", quoted(pair[0]))));
        }
        side(&pair).map(|side| side == 1).ok_or_else(|| Fault::Corrupt(third(&pair, no_response)))
    }

    /// Refuses single trials that were taken for counts, because some other column is called `total`.
    pub fn check(&self, scan: &Scan) -> Result<(), FileError> {
        match scan
            .found(self.total)
            .filter(|_| self.total_guessed && self.most.0 == 1 && self.most.1 > 2)
        {
            None => Ok(()),
            Some(total) => Err(FileError::general(format!(
                "no answer is above 1, yet there is a column `{total}`; pass --total {total} if rows are counts, or --total none if they are single trials"
            ))),
        }
    }
}
