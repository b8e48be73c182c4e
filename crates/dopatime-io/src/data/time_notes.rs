//! What users should know about the times of their responses.

use dopatime_tasks::data::{Dataset, Observations};
use indexmap::IndexMap;

use crate::FileError;
use crate::aligned::short_number;
use crate::input::account::counted;
use crate::input::columns::Column;
use crate::input::names::shown;
use crate::input::row::Row;

/// The trials and responses that were not used as they stood.
#[derive(Default)]
pub(super) struct TimeCounts {
    pub spoilt_trials: u64,
    pub silent_trials: u64,
    pub timeless_rows: u64,
    /// Blanks and codes for no response, in lists.
    pub missing: u64,
    zeros: u64,
    outside: u64,
    out_of_order: u64,
    /// Where the first response out of order is.
    first_out_of_order: Option<String>,
}

impl TimeCounts {
    /// Counts a response that is not within its trial.
    pub fn leave_out(&mut self, time: f64) {
        if time == 0.0 { self.zeros += 1 } else { self.outside += 1 }
    }

    /// Counts a response that is earlier than the one before.
    pub fn went_back(&mut self, row: &Row) {
        self.out_of_order += 1;
        let place = || format!("{}, line {}", shown(row.file_name), row.line_number());
        self.first_out_of_order.get_or_insert_with(place);
    }

    pub fn notes(&self) -> Vec<String> {
        let missing = self.missing + self.timeless_rows.saturating_sub(self.silent_trials);
        let out_of_order = format!(
            "response(s) are earlier than the one before, first in {}, and are put in order; check that --trial tells trials apart",
            self.first_out_of_order.as_deref().unwrap_or_default()
        );
        counted(&[
            (self.spoilt_trials, "trial(s) with a corrupt row are left out whole"),
            (self.zeros, "time(s) of 0 are taken for padding, and are left out"),
            (
                self.outside,
                "response(s) outside the trial, before 0 or after its length, are left out",
            ),
            (missing, "missing time(s) in trials that have others are left out"),
            (self.out_of_order, &out_of_order),
        ])
        .collect()
    }
}

/// How often another column has a list, in rows with and without times.
#[derive(Default)]
struct OtherLists {
    beside_times: u64,
    instead_of_times: u64,
    first_instead: Option<FileError>,
}

/// Looks for the rows of another kind of trial, as PsychoPy writes each routine's responses in a
/// column of its own. They would pass for trials with no response.
#[derive(Default)]
pub(super) struct Routines {
    others: IndexMap<String, OtherLists>,
}

impl Routines {
    pub fn watch(&mut self, row: &Row, time: Column) {
        for place in row.places_of_lists() {
            let other = self.others.entry(row.columns.header()[place].clone()).or_default();
            if row.text(time).is_empty() {
                other.instead_of_times += 1;
                other.first_instead.get_or_insert_with(|| *row.error(""));
            } else {
                other.beside_times += 1;
            }
        }
    }

    pub fn check(self, time: &str) -> Result<(), FileError> {
        for (name, other) in self.others {
            if let Some(first) = other.first_instead.filter(|_| other.beside_times == 0) {
                let cause = format!(
                    "{} row(s) have no `{time}` but have a list in `{name}`, and seem to be another kind of trial; leave them out with --where, such as --where {name}=, or write [] in `{time}` for a trial with no response",
                    other.instead_of_times
                );
                return Err(FileError { cause, ..first });
            }
        }
        Ok(())
    }
}

/// How far into their trials the responses at one interval reach.
#[derive(Default)]
struct Reach {
    responses: usize,
    latest: f64,
    longest_trial: f64,
}

/// Looks for trials that were read as much longer than they were.
pub(super) struct EmptyEnds<'a> {
    by_interval: IndexMap<Option<&'a str>, Reach>,
}

impl<'a> EmptyEnds<'a> {
    /// An end with no response is long if it is this share of the trial.
    const LONG: f64 = 0.4;
    /// Fewer responses than this may leave a long end empty by chance.
    const ENOUGH: usize = 50;

    pub fn new(data: &'a Dataset) -> Self {
        let mut by_interval = IndexMap::<_, Reach>::new();
        for set in &data.sets {
            let Observations::Times { trials, .. } = &set.observations else { continue };
            let interval = data.outline.interval.map(|place| set.labels[place].as_str());
            let reach = by_interval.entry(interval).or_default();
            for (times, length) in trials.iter() {
                reach.responses += times.len();
                reach.latest = times.iter().copied().fold(reach.latest, f64::max);
                reach.longest_trial = reach.longest_trial.max(length);
            }
        }
        Self { by_interval }
    }

    pub fn notes(&self) -> Vec<String> {
        if self.by_interval.values().all(|reach| reach.responses == 0) {
            return vec!["no trial has a response; check --time and --trial-length".into()];
        }
        let mut notes = Vec::new();
        for (interval, Reach { responses, latest, longest_trial }) in &self.by_interval {
            if *responses >= Self::ENOUGH && *latest <= (1.0 - Self::LONG) * longest_trial {
                notes.push(format!(
                    "no trial{} has a response after {}, yet trials are read as {} long; if they were shorter, correct --trial-length",
                    interval.map_or(String::new(), |interval| format!(" at interval {interval}")),
                    short_number(*latest),
                    short_number(*longest_trial)
                ));
            }
        }
        notes.truncate(5);
        notes
    }
}
