//! Peak procedure data: a row for each response, or for each trial with a list of times.

use std::hash::BuildHasher;

use dopatime_fit::peak::Trials;
use foldhash::HashSet;
use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize};

use super::labels::tidy;
use super::number::{is_blank, loose};
use super::row::{Column, Fault, Row, quoted};
use super::scan::{Reader, Scan};
use super::sorter::Sorter;
use super::{Dataset, Frames, Selection};
use crate::FileError;

/// These end each value of a trial's name, and the name.
const ENDS: [char; 2] = ['\u{1f}', '\u{1e}'];

/// Where peak procedure data are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct PeakColumns {
    /// The column of times from the trial's start, with one or a list in each cell (default: time)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub time: Option<String>,
    /// The columns that tell a file's trials apart (default: group, subject and trial)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL,...", value_delimiter = ','))]
    pub trial: Vec<String>,
    /// A trial's length in the unit of its times, or a column of those (default: trial_length)
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "SECONDS|COL", allow_negative_numbers = true)
    )]
    pub trial_length: Option<String>,
    /// The column of reinforced intervals, which are analysed apart (default: interval, if there is one)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub interval: Option<String>,
}

/// One set's trials, with their names.
#[derive(Clone, Debug, Default)]
pub struct PeakData {
    /// The trials.
    pub trials: Trials,
    names: String,
}

impl PeakData {
    /// Each trial's values of the [`Outline::trial`](super::Outline::trial) columns.
    pub fn names(&self) -> impl Iterator<Item = impl Iterator<Item = String>> {
        self.names.split_terminator(ENDS[1]).map(|name| name.split_terminator(ENDS[0]).map(tidy))
    }
}

#[derive(Default)]
struct Set {
    data: PeakData,
    /// Of its last trial: where its name starts, its length, and its latest time.
    last: (usize, f64, f64),
}

struct Rows {
    time: Column,
    interval: Column,
    length: Result<f64, Column>,
    /// The columns that name a trial. The last is the one that must be there, or else lines are trials.
    key: Vec<Column>,
    /// Whether the file is part of a trial's name.
    several_files: bool,
    sorter: Sorter<Set>,
    name: String,
    times: Vec<f64>,
    seen: HashSet<u64>,
    spoilt: HashSet<u64>,
    lists: bool,
    /// The rows with no time.
    timeless: u64,
    /// Responses that are outside their trial, blank, and out of order.
    odd: [u64; 3],
}

fn identity(set: usize, name: &str) -> u64 {
    FixedState::with_seed(1).hash_one((set, name))
}

impl Rows {
    fn numbered(&self, row: &Row) -> bool {
        self.key.last().is_some_and(|&column| row.has(column))
    }

    fn name_trial(&mut self, row: &Row) {
        let line = (!self.numbered(row)).then(|| row.line.to_string());
        let values =
            self.key.iter().filter(|&&column| row.has(column)).map(|&column| row.text(column));
        self.name.clear();
        for value in self
            .several_files
            .then_some(row.file_name)
            .into_iter()
            .chain(values)
            .chain(line.as_deref())
        {
            self.name.extend(value.split(ENDS));
            self.name.push(ENDS[0]);
        }
    }
}

impl Reader for Rows {
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        self.read(row)?;
        if self.numbered(row) {
            let set = self.sorter.latest();
            row.repeats(self.time, |time| set.respond(time, &mut self.odd));
        }
        Ok(())
    }

    fn skipped(&mut self, row: &Row) {
        self.name_trial(row);
        if let Ok((number, _)) = self.sorter.set(row) {
            self.spoilt.insert(identity(number, &self.name));
        }
    }
}

impl Set {
    #[inline(always)]
    fn respond(&mut self, time: f64, odd: &mut [u64; 3]) {
        match self.data.trials.respond(time) {
            true => odd[2] += u64::from(time < std::mem::replace(&mut self.last.2, time)),
            false => odd[0] += 1,
        }
    }
}

impl Rows {
    fn read(&mut self, row: &Row) -> Result<(), Fault> {
        let responded = row.response(self.time).is_ok();
        if let Some(&column) =
            self.key.last().filter(|&&column| row.has(column) && is_blank(row.text(column)))
        {
            let cause = format!("it has a time, but no `{}`", row.name(column));
            return Err(if responded { Fault::Corrupt(cause) } else { Fault::Blank(column) });
        }
        self.name_trial(row);
        self.times.clear();
        let blanks = if responded { row.list(self.time, &mut self.times)? } else { 0 };
        let listed = self.times.len();
        if !row.missing.is_empty() {
            self.times.retain(|time| !row.is_missing(&time.to_string()));
        }
        let length = self.length.or_else(|column| row.number(column))?;
        if row.has(self.interval) && row.number(self.interval)? <= 0.0 {
            return Err(Fault::Corrupt(format!(
                "{}, and an interval must be above 0",
                row.about(self.interval)
            )));
        }
        let (number, Set { data, last }) = self.sorter.set(row)?;
        let merged = |how: &str| {
            let name = quoted(&self.name.trim_end_matches(ENDS[0]).replace(ENDS[0], ", "));
            Fault::Fatal(format!(
                "trial {name} {how}, as if sessions or subjects were merged; name every column that tells trials apart with --trial"
            ))
        };
        if data.names[last.0..].strip_suffix(ENDS[1]) != Some(&self.name) {
            data.trials.begin(length)?;
            if !self.seen.insert(identity(number, &self.name)) {
                return Err(merged("comes back after other trials"));
            }
            *last = (data.names.len(), length, 0.0);
            data.names.push_str(&self.name);
            data.names.push(ENDS[1]);
        } else if listed > 1 {
            return Err(merged("has a second list of times"));
        } else if length != last.1 {
            return Err(Fault::Corrupt(format!(
                "the trial's length is {length} here, and {} on its first row",
                last.1
            )));
        }
        self.lists |= listed > 1;
        self.timeless += u64::from(!responded);
        self.odd[1] += blanks + (listed - self.times.len()) as u64;
        self.times.iter().for_each(|&time| self.sorter.latest().respond(time, &mut self.odd));
        Ok(())
    }
}

impl PeakColumns {
    /// Reads the selected rows. A row with no time is a trial with no response.
    pub fn read(
        &self,
        selection: &Selection,
        frames: &Frames,
    ) -> Result<Dataset<PeakData>, FileError> {
        let mut scan = Scan::new(&selection.reading)?;
        let time = scan.column(self.time.as_deref(), &["time"], Some("--time"));
        let length = self.trial_length.as_deref().and_then(loose);
        length
            .map(|length| Trials::default().begin(length))
            .transpose()
            .map_err(FileError::general)?;
        let option = "--trial-length, which takes a number or a column";
        let length = length.ok_or_else(|| {
            scan.column(self.trial_length.as_deref(), &["trial_length"], Some(option))
        });
        let key = match &self.trial[..] {
            [] => ["group", "subject", "trial"].map(|name| scan.column(None, &[name], None)).into(),
            names => names.iter().map(|name| scan.need(name, "--trial")).collect(),
        };
        let interval = scan.maybe(self.interval.as_deref(), &["interval"], "--interval");
        let (sorter, several_files) =
            (Sorter::new(selection, &mut scan, Some(interval)), selection.reading.files.len() > 1);
        let (name, times, seen, spoilt, lists, timeless, odd) = Default::default();
        let mut rows = Rows {
            time,
            interval,
            length,
            key,
            several_files,
            sorter,
            name,
            times,
            seen,
            spoilt,
            lists,
            timeless,
            odd,
        };
        scan.run(frames, &mut rows)?;
        let numbered = rows.key.last().and_then(|&column| scan.found(column)).is_some();
        if !numbered && !rows.lists {
            return Err(FileError::new(
                super::source::shown(&selection.reading.files[0]),
                "it has one time in each row, and no column `trial`; name the columns that tell trials apart with --trial",
            ));
        }

        drop(rows.seen);
        let mut data = rows.sorter.finish(&scan, false, |number, Set { mut data, .. }| {
            if !rows.spoilt.is_empty() {
                let names: Vec<_> = data.names.split_inclusive(ENDS[1]).collect();
                let sound = |name: &str| {
                    !rows.spoilt.contains(&identity(number, name.trim_end_matches(ENDS[1])))
                };
                data.trials.retain(|index| sound(names[index]));
                data.names = names.into_iter().filter(|name| sound(name)).collect();
            }
            Ok((!data.trials.is_empty()).then_some(data))
        })?;
        let named = rows.key.iter().filter_map(|&column| scan.found(column));
        data.outline.trial = several_files
            .then_some("file")
            .into_iter()
            .chain(named)
            .chain((!numbered).then_some("line"))
            .map(Into::into)
            .collect();
        let silent = data
            .sets
            .iter()
            .flat_map(|(_, set)| set.trials.iter())
            .filter(|(times, _)| times.is_empty());
        rows.odd[1] += rows.timeless.saturating_sub(silent.count() as u64);
        let counts = [
            (rows.spoilt.len() as u64, "trial(s) with a corrupt row are left out whole"),
            (
                rows.odd[0],
                "response(s) outside the trial, at or before 0 or after its length, are left out",
            ),
            (rows.odd[1], "missing time(s) in trials that have others are left out"),
            (
                rows.odd[2],
                "response(s) are earlier than the one before, and are put in order; check that --trial tells trials apart",
            ),
        ];
        data.notes.extend(
            counts
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, what)| format!("{count} {what}")),
        );
        Ok(data)
    }
}
