//! MED-PC's annotated text files.
//!
//! A session is a header of `Name: value` lines, from `Start Date:` on, and then the variables A to Z.
//! An array is its letter on a line alone, and then rows that each start with their first index.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::{Code, Cuts, Imported, Session};
use crate::FileError;
use crate::data::row::quoted;
use crate::data::scan::short_names;
use crate::data::source::{self, shown};
use crate::data::text;

/// A program writes this after an array's last value.
const SEAL: &str = "-987.987";

/// The code that the digits after a point stand for. `.1` is `.100`, cut short by a spreadsheet.
fn fraction_code(digits: &str) -> Code {
    let whole = digits.trim_start_matches('0');
    Code(if whole.is_empty() {
        "0".into()
    } else {
        format!("{whole}{}", &"000"[digits.len().min(3)..])
    })
}

/// A TIME.CODE value. It is read as text, as a long session's times would cost a float its code.
fn event(value: &str) -> Option<(f64, Code)> {
    let (time, code) = value.split_once(['.', ',']).unwrap_or((value, ""));
    let digits = |text: &str| text.len() < 16 && text.bytes().all(|byte| byte.is_ascii_digit());
    (digits(time) && digits(code)).then(|| Some((time.parse().ok()?, fraction_code(code))))?
}

#[derive(Default)]
struct Parser {
    sessions: Vec<Session>,
    /// Each session's first line and start time, and whether it has the array.
    headers: Vec<(u64, String, bool)>,
    /// Within the array, the index of its next value.
    next: Option<u64>,
    /// Whether the current session's variables have begun.
    past_header: bool,
    codes: BTreeSet<Code>,
}

impl Parser {
    fn line(
        &mut self,
        file: &str,
        number: u64,
        line: &str,
        array: &str,
        cuts: &Cuts,
    ) -> Result<(), String> {
        let line = line.trim();
        if line.is_empty() || line.starts_with('\\') {
            return Ok(());
        }
        let (name, value) =
            line.split_once(':').map_or(("", line), |(name, value)| (name.trim(), value.trim()));
        if let Some(next) = self.next.filter(|_| !name.starts_with(char::is_alphabetic)) {
            return match name.parse() == Ok(next) {
                true => self.values(value, cuts),
                false => Err(format!(
                    "array {array} should go on from index {next}, but the line is {}",
                    quoted(line)
                )),
            };
        }
        self.next = None;
        let place = ["subject", "start date", "box", "start time"]
            .iter()
            .position(|field| field.eq_ignore_ascii_case(name));
        let is_variable = name.len() == 1 && name.starts_with(char::is_alphabetic);
        if (place.is_some() && std::mem::take(&mut self.past_header))
            || (self.headers.is_empty() && (place.is_some() || is_variable))
        {
            self.sessions.push(Session::new([file, "", "", ""].map(Into::into)));
            self.headers.push((number, String::new(), false));
        }
        let Some((session, (_, start_time, has_array))) =
            self.sessions.last_mut().zip(self.headers.last_mut())
        else {
            return Ok(());
        };
        self.past_header |= is_variable;
        match place {
            Some(3) => *start_time = value.into(),
            Some(place) => session.labels[place + 1] = value.into(),
            None if !name.eq_ignore_ascii_case(array) => {}
            None if !value.is_empty() => {
                return Err(format!("{array} is a single number here, and not an array"));
            }
            None if std::mem::replace(has_array, true) => {
                return Err(format!("array {array} comes twice in one session"));
            }
            None => self.next = Some(0),
        }
        Ok(())
    }

    fn values(&mut self, values: &str, cuts: &Cuts) -> Result<(), String> {
        for value in values.split_whitespace() {
            if value.starts_with('-') && value.replace(',', ".") == SEAL {
                self.next = None;
                break;
            }
            let (time, code) = event(value)
                .ok_or_else(|| format!("{} is not a TIME.CODE value", quoted(value)))?;
            self.next = self.next.map(|next| next + 1);
            // The unused end of an array is zeros.
            if let Some(session) = self.sessions.last_mut().filter(|_| time > 0.0 || code.0 != "0")
            {
                session.event(cuts, time, &code)?;
                if self.codes.len() < 100 {
                    self.codes.insert(code);
                }
            }
        }
        Ok(())
    }
}

/// Reads the TIME.CODE values of an `array`, such as `C`, from each session in `files`.
pub fn read_medpc(files: &[String], array: &str, mut cuts: Cuts) -> Result<Imported, FileError> {
    let array = array.trim().trim_end_matches(':');
    if array.len() != 1 || !array.starts_with(char::is_alphabetic) {
        return Err(FileError::general(format!(
            "--array must be one letter, but is {}",
            quoted(array)
        )));
    }
    for code in cuts.types.iter_mut().flat_map(|kind| kind.codes.iter_mut().flatten()) {
        *code = code.0.strip_prefix("0.").map_or_else(|| code.clone(), fraction_code);
    }
    let (mut sessions, mut notes, mut codes) = (Vec::<Session>::new(), Vec::new(), BTreeSet::new());
    let mut known = HashMap::default();
    for (path, file) in files.iter().zip(short_names(files)?) {
        let ((head, rest), name, mut parser) =
            (source::open(path)?, shown(path), Parser::default());
        let (mut text, mut number) = (text::decode(name, head, rest), 0);
        while text.more()? {
            for line in text.lines.drain(..).as_str().lines() {
                number += 1;
                parser
                    .line(&file, number, line, array, &cuts)
                    .map_err(|cause| FileError::new(name, cause).at(number))?;
            }
        }
        if !parser.headers.iter().any(|header| header.2) {
            return Err(FileError::new(
                name,
                format!("it has no array {array} in MED-PC's annotated text format"),
            ));
        }
        codes.append(&mut parser.codes);
        for (session, (line, start_time, has_array)) in
            parser.sessions.into_iter().zip(parser.headers)
        {
            let first = *known
                .entry((session.labels[1..].to_vec(), start_time.clone()))
                .or_insert(sessions.len());
            let left_out = |why: String| {
                FileError::new(shown(&file), format!("the session {why}, and is left out"))
                    .at(line)
                    .to_string()
            };
            match sessions.get(first).filter(|first| {
                !start_time.is_empty()
                    && first.labels[1..] == session.labels[1..]
                    && first.trials == session.trials
            }) {
                _ if !has_array => notes.push(left_out(format!("has no array {array}"))),
                Some(first) => {
                    notes.push(left_out(format!("is a copy of one in {}", first.labels[0])))
                }
                None => sessions.push(session),
            }
        }
    }
    Imported::new(cuts, sessions, notes, codes.into_iter().map(|code| format!("{:0>3}", code.0)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_lines_give_sound_trials_or_an_error(lines in prop::collection::vec("C:|A: 1|Box: é|Subject:|é:|:|[0-9]:( [0-9]{0,2}[.,]?[0-3é]{0,4}){0,5}", 0..12)) {
            let (cuts, mut parser) = (Cuts::new(vec!["a=100:200:300".parse().unwrap()], 0.1).unwrap(), Parser::default());
            for line in ["C:", "0: 1.1"].into_iter().chain(lines.iter().map(String::as_str)) {
                parser.line("f", 1, line, "C", &cuts).ok();
            }
            prop_assert_eq!(parser.sessions.len(), parser.headers.len());
            for trial in parser.sessions.iter().flat_map(|session| &session.trials) {
                prop_assert!(trial.length > 0.0 && trial.times.iter().all(|time| time.is_finite()));
            }
        }
    }
}
