//! Sessions that have been cut into trials, as tables.

use dopatime_runner::Table;
use dopatime_tasks::data::{SkippedRow, label};
use dopatime_tasks::{Datum, Rows, Stopped, row};

use super::codes::Codes;
use super::cut::{Cut, Trial, cut};
use super::session::{Labels, Session};
use crate::FileError;
use crate::input::account::counted;
use crate::input::digest::Digest;

/// The columns of [`Imported::rows`].
pub const COLUMNS: [&str; 9] =
    ["file", "subject", "date", "box", "session", "type", "trial", "trial_length", "time"];

/// Sessions, cut into trials.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The names of the types of trial.
    types: Vec<String>,
    sessions: Vec<(Labels, Cut)>,
    /// What the user should know, such as how many trials were cut off.
    pub notes: Vec<String>,
    /// The corrupt rows that were left out.
    pub skipped: Vec<SkippedRow>,
}

fn cells(labels: &Labels) -> [Datum<'_>; 4] {
    let Labels { file, subject, date, chamber } = labels;
    [file, subject, date, chamber]
        .map(|text| if text.is_empty() { Datum::Empty } else { label(text) })
}

impl Imported {
    /// `advice` ends the message if there is no trial.
    pub(super) fn new(
        sessions: Vec<Session>,
        codes: &Codes,
        notes: Vec<String>,
        advice: &str,
    ) -> Result<Self, FileError> {
        let before_reset = sessions.iter().map(|session| session.before_reset).sum();
        let unused: u64 = sessions.iter().map(|session| session.unused).sum();
        let cut_up = |session: Session| (session.labels.clone(), cut(&session, codes));
        let mut imported = Self {
            types: codes.cuts.types.iter().map(|kind| kind.name.clone()).collect(),
            sessions: sessions.into_iter().map(cut_up).collect(),
            notes,
            skipped: Vec::new(),
        };
        if imported.trials().next().is_none() {
            return Err(FileError::general(format!(
                "no trial has both its start and its end; the codes found are: {}; {advice}",
                codes.shown(|_| true)
            )));
        }

        let sum =
            |count: fn(&Cut) -> u64| imported.sessions.iter().map(|(_, cut)| count(cut)).sum();
        let unused_codes = codes.shown(|code| !codes.is_used(code));
        let counts = [
            (sum(|cut| cut.cut_off), "trial(s) cut off by the end of a session are left out"),
            (
                sum(|cut| cut.past_last_event),
                "trial(s) end after their session's last event, and are kept; check that they were not cut off",
            ),
            (sum(|cut| cut.unpaired), "start(s) or end(s) of a trial with no partner are left out"),
            (sum(|cut| cut.outside), "response(s) outside their type of trial are left out"),
            (before_reset, "event(s) from before the clock was reset are left out"),
            (unused, &format!("event(s) with other codes are not used ({unused_codes})")),
        ];
        imported.notes.extend(counted(&counts));
        imported.note_empty_types();
        Ok(imported)
    }

    fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.sessions.iter().flat_map(|(_, cut)| &cut.trials)
    }

    fn note_empty_types(&mut self) {
        for (kind, name) in self.types.iter().enumerate() {
            let own = || self.trials().filter(|trial| trial.kind == kind);
            if own().next().is_none() {
                self.notes.push(format!("there is no trial of type `{name}`; check its codes"));
            } else if own().all(|trial| trial.times.is_empty()) {
                self.notes
                    .push(format!("no trial of type `{name}` has a response; check its codes"));
            }
        }
    }

    /// Gives `rows` a row for each response, and one with no time for each trial that has none.
    pub fn rows(&self, rows: &mut Rows) -> Result<(), Stopped> {
        let mut number = 0_usize;
        for (session, (labels, cut)) in (1_usize..).zip(&self.sessions) {
            let [file, subject, date, chamber] = cells(labels);
            for Trial { kind, length, times } in &cut.trials {
                number += 1;
                let kind = label(&self.types[*kind]);
                let mut row = |time: Option<f64>| {
                    rows(&row![file, subject, date, chamber, session, kind, number, *length, time])
                };
                if times.is_empty() {
                    row(None)?;
                }
                times.iter().try_for_each(|&time| row(Some(time)))?;
            }
        }
        Ok(())
    }

    /// A hash of the sessions and their trials, which shows whether they have changed.
    pub fn digest(&self) -> String {
        let mut digest = Digest::default();
        for (Labels { subject, date, chamber, .. }, cut) in &self.sessions {
            digest.add(format!("{subject}\t{date}\t{chamber}\n").as_bytes());
            for trial in &cut.trials {
                let sizes = [trial.kind as f64, trial.length, trial.times.len() as f64];
                sizes.iter().chain(&trial.times).for_each(|x| digest.add(&x.to_le_bytes()));
            }
        }
        digest.text()
    }

    /// A row for each session, with its counts.
    pub fn sessions(&self) -> Table {
        let labels = ["file", "subject", "date", "box", "session"];
        let counts = ["trials", "responses", "cut_off", "unpaired", "outside"];
        let mut table = Table::new("sessions", labels.iter().chain(&counts));
        for (session, (labels, cut)) in (1_usize..).zip(&self.sessions) {
            let responses: usize = cut.trials.iter().map(|trial| trial.times.len()).sum();
            let kept = row![session, cut.trials.len(), responses];
            let lost =
                [cut.cut_off, cut.unpaired, cut.outside].map(|count| Datum::Whole(count as i64));
            table.push(cells(labels).into_iter().chain(kept).chain(lost));
        }
        table
    }
}
