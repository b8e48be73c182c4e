//! Records of timed events, cut into trials.

mod cut;
mod events;
mod medpc;

use std::str::FromStr;

use dopatime_fit::label;
use dopatime_runner::Table;
use dopatime_tasks::{Rows, Stopped, row};

use self::cut::Session;
pub use self::events::EventColumns;
pub use self::medpc::read_medpc;
use crate::FileError;
use crate::data::number::loose;

/// The columns of [`Imported::rows`].
pub const COLUMNS: [&str; 9] =
    ["file", "subject", "date", "box", "session", "type", "trial", "trial_length", "time"];

/// An event's code, in which `010` is `10`, and `Press` is `press`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Code(String);

impl Code {
    fn new(text: &str) -> Self {
        Self(
            loose(text.trim())
                .map_or_else(|| text.trim().to_lowercase(), |number| number.to_string()),
        )
    }
}

/// A kind of trial, by its codes. Its text form is `NAME=START:END:RESPONSE`, and each of the three
/// may be a list with commas.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrialType {
    name: String,
    /// The codes for its start, its end and a response.
    codes: [Vec<Code>; 3],
}

impl FromStr for TrialType {
    type Err = FileError;

    fn from_str(text: &str) -> Result<Self, FileError> {
        let parse = || {
            let (name, codes) =
                text.rsplit_once('=').filter(|(name, _)| !name.trim().is_empty())?;
            let codes: Vec<Vec<Code>> =
                codes.split(':').map(|list| list.split(',').map(Code::new).collect()).collect();
            let [starts, ends, responses]: [_; 3] = codes.try_into().ok()?;
            let distinct =
                responses.iter().all(|code| !starts.contains(code) && !ends.contains(code));
            let codes = [starts, ends, responses];
            (distinct && codes.iter().flatten().all(|code| !code.0.is_empty()))
                .then(|| Self { name: name.trim().into(), codes })
        };
        parse().ok_or_else(|| FileError::general(format!("--trial-type must be NAME=START:END:RESPONSE, with a response code that is neither of the others, but is `{text}`")))
    }
}

/// How to cut events into trials.
#[derive(Clone, Debug)]
pub struct Cuts {
    types: Vec<TrialType>,
    tick: f64,
}

impl Cuts {
    /// Trials of these `types`, from times that count in units of `tick` seconds.
    pub fn new(types: Vec<TrialType>, tick: f64) -> Result<Self, FileError> {
        let repeated = types
            .iter()
            .enumerate()
            .find(|(i, one)| types[..*i].iter().any(|other| other.name == one.name));
        Err(FileError::general(match repeated {
            _ if types.is_empty() => {
                "give at least one --trial-type NAME=START:END:RESPONSE".into()
            }
            _ if !(1e-9..=1e6).contains(&tick) => {
                format!("--tick must be from 1e-9 to 1e6 seconds, but is {tick}")
            }
            Some((_, one)) => format!("there are two trial types called `{}`", one.name),
            None => return Ok(Self { types, tick }),
        }))
    }
}

/// Sessions, cut into trials.
#[derive(Clone, Debug)]
pub struct Imported {
    cuts: Cuts,
    sessions: Vec<Session>,
    /// What the user should know, such as how many trials were cut off.
    pub notes: Vec<String>,
}

impl Imported {
    /// `codes` are some that the files have, for the message if none of them makes a trial.
    fn new(
        cuts: Cuts,
        mut sessions: Vec<Session>,
        mut notes: Vec<String>,
        codes: impl Iterator<Item = String>,
    ) -> Result<Self, FileError> {
        sessions.iter_mut().for_each(Session::end);
        let sum = |count: fn(&Session) -> u64| sessions.iter().map(count).sum::<u64>();
        let counts = [
            (sum(|s| s.cut_off), "trial(s) cut off by the end of a session are left out"),
            (sum(|s| s.unpaired), "start(s) or end(s) of a trial with no partner are left out"),
            (sum(|s| s.outside), "response(s) outside their type of trial are left out"),
        ];
        notes.extend(
            counts
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, what)| format!("{count} {what}")),
        );
        let used = |code: &String| {
            cuts.types
                .iter()
                .any(|kind| kind.codes.iter().flatten().any(|own| *own == Code::new(code)))
        };
        let codes: Vec<_> =
            codes.take(60).map(|code| code.chars().take(30).collect::<String>()).collect();
        if let others @ 1.. = sum(|s| s.other) {
            let unused: Vec<_> = codes.iter().filter(|code| !used(code)).cloned().collect();
            notes.push(format!(
                "{others} event(s) with other codes are not used ({})",
                unused.join(", ")
            ));
        }
        let trials = || sessions.iter().flat_map(|session| &session.trials);
        if trials().next().is_none() {
            let codes = codes.join(", ");
            return Err(FileError::general(format!(
                "no trial has both its start and its end; the codes found are: {codes}"
            )));
        }
        for (index, kind) in cuts.types.iter().enumerate() {
            let mut own = trials().filter(|trial| trial.kind == index).peekable();
            if own.peek().is_none() {
                notes.push(format!("there is no trial of type `{}`; check its codes", kind.name));
            } else if own.all(|trial| trial.times.is_empty()) {
                notes.push(format!(
                    "no trial of type `{}` has a response; check its codes",
                    kind.name
                ));
            }
        }
        Ok(Self { cuts, sessions, notes })
    }

    /// Gives `rows` a row for each response, and one with no time for each trial that has none.
    pub fn rows(&self, rows: &mut Rows) -> Result<(), Stopped> {
        let mut number = 0_usize;
        for (session, own) in (1_usize..).zip(&self.sessions) {
            let [file, subject, date, chamber] = own.cells();
            for trial in &own.trials {
                number += 1;
                let kind = label(&self.cuts.types[trial.kind].name);
                let mut row = |time: Option<f64>| {
                    rows(&row![
                        file,
                        subject,
                        date,
                        chamber,
                        session,
                        kind,
                        number,
                        trial.length,
                        time
                    ])
                };
                match &trial.times[..] {
                    [] => row(None)?,
                    times => times.iter().try_for_each(|&time| row(Some(time)))?,
                }
            }
        }
        Ok(())
    }

    /// A hash of the trials, which shows whether they have changed.
    pub fn digest(&self) -> String {
        let trials = self.sessions.iter().flat_map(|session| &session.trials);
        let numbers = trials.flat_map(|trial| trial.times.iter().chain([&trial.length]));
        format!(
            "{:016x}",
            numbers.fold(0, |hash, x| crate::data::source::digest(hash, &x.to_le_bytes()))
        )
    }

    /// A row for each session, with its counts.
    pub fn sessions(&self) -> Table {
        let counts = ["trials", "responses", "cut_off", "unpaired", "outside"];
        let mut table = Table::new("sessions", COLUMNS[..5].iter().chain(&counts));
        for (number, own) in (1_usize..).zip(&self.sessions) {
            let responses: usize = own.trials.iter().map(|trial| trial.times.len()).sum();
            let counts = row![
                number,
                own.trials.len(),
                responses,
                own.cut_off as i64,
                own.unpaired as i64,
                own.outside as i64
            ];
            table.push(own.cells().into_iter().chain(counts));
        }
        table
    }
}
