//! Responses at any time: a row for each response, or for each trial with a list of times.

use std::hash::BuildHasher;

use dopatime_tasks::data::{DataLayout, Dataset, Keywords, Observations, TrialNames, Trials};
use foldhash::HashSet;
use foldhash::fast::RandomState;
use foldhash::quality::FixedState;
use indexmap::IndexSet;

use super::Selection;
use super::selection::Labelling;
use super::sorter::Sorter;
use super::time_notes::{EmptyEnds, Routines, TimeCounts};
use super::timed_columns::TimedColumns;
use crate::FileError;
use crate::input::columns::Column;
use crate::input::names::{quoted, shown};
use crate::input::number::{is_blank, loose};
use crate::input::row::{Fault, Row};
use crate::input::scan::{Reader, Scan};

/// One set's trials.
#[derive(Default)]
struct TimedSet {
    trials: Trials,
    names: TrialNames,
    /// A hash of each trial's name.
    hashes: IndexSet<u64, RandomState>,
    /// The hashes of the names of trials with a corrupt row.
    spoilt: HashSet<u64>,
    /// The last trial's length, and its latest response.
    length: f64,
    latest: f64,
}

/// The trial that the last row was in.
struct OpenTrial {
    file: usize,
    set: usize,
    /// Its values of the columns that describe a trial.
    values: Vec<Box<str>>,
}

struct Times {
    columns: TimedColumns,
    /// The columns that describe a trial, and so are the same in all its rows.
    describing: Vec<Column>,
    open: Option<OpenTrial>,
    sorter: Sorter<TimedSet>,
    /// The numbers that mean no response.
    missing: Vec<f64>,
    /// The current row's times.
    times: Vec<f64>,
    has_lists: bool,
    counts: TimeCounts,
    routines: Routines,
}

fn hash(name: &[String]) -> u64 {
    FixedState::with_seed(1).hash_one(name)
}

impl Times {
    /// The set of the open trial, if a row is another of its responses.
    #[inline]
    fn set_if_open(&self, row: &Row) -> Option<usize> {
        let open = self.open.as_ref().filter(|open| open.file == row.file)?;
        let mut values = self.describing.iter().zip(&open.values);
        values.all(|(&column, value)| row.text(column) == &**value).then_some(open.set)
    }

    /// Starts a row's trial, or goes on with the last of its set. Returns the set.
    fn open_trial(&mut self, row: &Row) -> Result<usize, Fault> {
        let is_no_name = |text: &str| is_blank(text) || !text.contains(char::is_alphanumeric);
        if let Some(trial) = self.columns.trial.filter(|&trial| is_no_name(row.text(trial))) {
            let cause = format!("it has a time, but no `{}`", row.columns.name(trial));
            let has_time = row.response(self.columns.time).is_ok();
            return Err(if has_time {
                Fault::Corrupt(row.error(cause))
            } else {
                Fault::Blank(trial)
            });
        }
        let interval = self.columns.interval(row)?;
        let length = self.columns.length(row, interval)?;
        let name = self.columns.name(row);
        let number = self.sorter.sort(row)?;
        let set = self.sorter.data(number);
        let merged = |how: &str| {
            Fault::Fatal(row.error(format!(
                "trial {} {how}, as if sessions or subjects were merged; name every column that tells trials apart with --trial",
                quoted(&name.join(", "))
            )))
        };
        let hash = hash(&name);
        if set.hashes.last() != Some(&hash) {
            set.trials.begin(length).map_err(|error| Fault::Corrupt(row.error(error)))?;
            if !set.hashes.insert(hash) {
                return Err(merged("comes back after other trials"));
            }
            set.trials.set_interval(interval);
            set.names.push(&name);
            set.length = length;
            set.latest = 0.0;
        } else if self.times.len() > 1 {
            return Err(merged("has a second list of times"));
        } else if length != set.length {
            let first = set.length;
            let cause =
                format!("the trial's length is {length} here, and {first} on its first row");
            return Err(Fault::Corrupt(row.error(cause)));
        }
        if self.columns.trial.is_some() {
            let values = self.describing.iter().map(|&column| row.text(column).into()).collect();
            self.open = Some(OpenTrial { file: row.file, set: number, values });
        }
        Ok(number)
    }
}

impl Reader for Times {
    #[inline]
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        self.times.clear();
        let has_time = row.response(self.columns.time).is_ok();
        let blanks = if has_time { row.list(self.columns.time, &mut self.times)? } else { 0 };
        let is_list = self.times.len() > 1;
        let set = match self.set_if_open(row).filter(|_| !is_list) {
            Some(set) => set,
            None => self.open_trial(row)?,
        };
        self.has_lists |= is_list;
        self.counts.timeless_rows += u64::from(!has_time);
        self.counts.missing += blanks;
        if is_list || !has_time {
            self.routines.watch(row, self.columns.time);
        }

        let set = self.sorter.data(set);
        for &time in &self.times {
            if self.missing.contains(&time) {
                self.counts.missing += 1;
            } else if !set.trials.respond(time) {
                self.counts.leave_out(time);
            } else if time < std::mem::replace(&mut set.latest, time) {
                self.counts.went_back(row);
            }
        }
        Ok(())
    }

    fn skipped(&mut self, row: &Row) {
        if let Ok(set) = self.sorter.sort(row) {
            self.sorter.data(set).spoilt.insert(hash(&self.columns.name(row)));
        }
    }
}

impl TimedSet {
    /// Its trials that have no corrupt row, if there are any.
    fn finish(mut self, counts: &mut TimeCounts) -> Option<Observations> {
        counts.silent_trials +=
            self.trials.iter().filter(|(times, _)| times.is_empty()).count() as u64;
        counts.spoilt_trials += self.spoilt.len() as u64;
        if !self.spoilt.is_empty() {
            let is_sound = |trial: usize| !self.spoilt.contains(&self.hashes[trial]);
            self.trials.retain(is_sound);
            self.names.retain(is_sound);
        }
        let Self { trials, names, .. } = self;
        (!trials.is_empty()).then_some(Observations::Times { trials, names })
    }
}

/// A row with no time is a trial with no response.
pub(super) fn read(
    mut scan: Scan,
    layout: &DataLayout,
    keywords: &Keywords,
    selection: &Selection,
) -> Result<Dataset, FileError> {
    let reading = &selection.reading;
    let columns = TimedColumns::new(keywords, &mut scan.columns, reading)?;
    let labelling = Labelling::new(
        selection,
        layout,
        keywords,
        &mut scan.columns,
        &[],
        columns.interval_column(),
    )?;
    let sorter = Sorter::new(labelling, &mut scan.columns, selection)?;
    let describing = columns.naming.iter().copied().chain(columns.length_column());
    let describing: IndexSet<_> = describing.chain(sorter.columns()).collect();
    let mut times = Times {
        columns,
        describing: describing.into_iter().collect(),
        open: None,
        sorter,
        missing: reading.missing.iter().filter_map(|code| loose(code.trim())).collect(),
        times: Vec::new(),
        has_lists: false,
        counts: TimeCounts::default(),
        routines: Routines::default(),
    };
    let scanned = scan.run(&mut times)?;

    let Times { columns, sorter, has_lists, mut counts, routines, .. } = times;
    if columns.trial.is_none() && !has_lists {
        let cause = "it has one time in each row, and no column `trial`; name the columns that tell trials apart with --trial";
        return Err(FileError::new(shown(&reading.files[0]), cause));
    }
    routines.check(scanned.columns.name(columns.time))?;
    let headings = columns.headings(&scanned.columns);
    let mut data = sorter.finish(scanned, |set| set.finish(&mut counts))?;
    data.outline.trial = headings;
    data.notes.extend(counts.notes());
    data.notes.extend(EmptyEnds::new(&data).notes());
    Ok(data)
}
