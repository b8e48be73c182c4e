//! Rows into the sets of `--by` and `--subject`.

use dopatime_tasks::same_name;
use indexmap::IndexSet;

use super::labels::{Sets, essence, order};
use super::row::{Column, Fault, Row};
use super::scan::Scan;
use super::{Dataset, Outline, Selection};
use crate::FileError;

/// The most sets in one analysis.
const MAX_SETS: usize = 1_000_000;

struct Set<T> {
    data: T,
    /// Its first value of each column that it should not be mixing.
    first: [Option<String>; 2],
}

pub(super) struct Sorter<T> {
    /// The columns that label a set. Only an interval's may be absent.
    columns: Vec<Column>,
    subject: Option<Column>,
    interval: Option<Column>,
    numbers: Sets,
    sets: Vec<Set<T>>,
    /// The columns `group` and `subject`, and whether any set mixes their values.
    watched: [(Column, bool); 2],
    /// Each subject's first file, and those that are in others too.
    homes: (Sets, Vec<usize>, IndexSet<usize>),
    /// The last row's file and set, and its values of the columns that decide those.
    last: (Option<usize>, usize, Vec<(Column, String)>),
}

impl<T: Default> Sorter<T> {
    pub fn new(selection: &Selection, scan: &mut Scan, interval: Option<Column>) -> Self {
        let mut names: Vec<&String> = Vec::new();
        for name in selection.by.iter().chain(&selection.subject) {
            names.retain(|known| !same_name(known, name));
            names.push(name);
        }
        let option =
            |name| if Some(name) == selection.subject.as_ref() { "--subject" } else { "--by" };
        let mut columns: Vec<_> =
            names.into_iter().map(|name| scan.need(name, option(name))).collect();
        let subject = selection.subject.as_ref().and(columns.last().copied());
        columns.extend(interval);
        let watched = [&["group"][..], &["subject", "participant"]]
            .map(|names| (scan.column(None, names, None), false));
        Self {
            columns,
            subject,
            interval,
            numbers: Sets::default(),
            sets: Vec::new(),
            watched,
            homes: Default::default(),
            last: Default::default(),
        }
    }

    /// The number of a row's set, and its data.
    #[inline]
    pub fn set(&mut self, row: &Row) -> Result<(usize, &mut T), Fault> {
        let (file, number, cells) = &self.last;
        let same =
            *file == Some(row.file) && cells.iter().all(|(column, text)| row.text(*column) == text);
        let number = if same { *number } else { self.sort(row)? };
        Ok((number, &mut self.sets[number].data))
    }

    /// The data of the last row's set.
    pub fn latest(&mut self) -> &mut T {
        &mut self.sets[self.last.1].data
    }

    #[inline(never)]
    fn sort(&mut self, row: &Row) -> Result<usize, Fault> {
        if self.sets.is_empty() {
            let by_already = |own: Column| {
                self.columns.iter().any(|&c| c != own && row.name(c) == row.name(own))
            };
            if let Some(unused) =
                self.interval.filter(|&interval| !row.has(interval) || by_already(interval))
            {
                self.interval = self
                    .columns
                    .iter()
                    .copied()
                    .find(|&c| c != unused && row.name(c) == row.name(unused));
                self.columns.pop();
            }
        }
        self.columns.iter().try_for_each(|&column| row.label(column).map(drop))?;
        let number = self.numbers.number(self.columns.iter().map(|&column| row.text(column)));
        if number == self.sets.len() {
            if number == MAX_SETS {
                return Err(Fault::Fatal(format!(
                    "--by and --subject may make at most {MAX_SETS} sets of rows"
                )));
            }
            self.sets.push(Set { data: T::default(), first: [None, None] });
        }
        let set = &mut self.sets[number];
        for ((column, mixed), first) in
            self.watched.iter_mut().zip(&mut set.first).filter(|((_, mixed), _)| !mixed)
        {
            let (text, first) =
                (row.text(*column), first.get_or_insert_with(|| row.text(*column).into()));
            *mixed = first != text && essence(first) != essence(text);
        }

        let named = self.subject.or(Some(self.watched[1].0).filter(|&column| row.has(column)));
        let identity = named.as_ref().map_or(&self.columns[..], std::slice::from_ref);
        let (subjects, homes, scattered) = &mut self.homes;
        let subject = subjects.number(identity.iter().map(|&column| row.text(column)));
        homes.resize(homes.len().max(subject + 1), row.file);
        if homes[subject] != row.file && !identity.is_empty() {
            scattered.insert(subject);
        }
        let (file, last, cells) = &mut self.last;
        if file.replace(row.file).is_none() {
            let columns =
                self.columns.iter().copied().chain(self.watched.map(|(column, _)| column));
            *cells = columns
                .filter(|&column| row.has(column))
                .map(|column| (column, String::new()))
                .collect();
        }
        cells.iter_mut().for_each(|(column, text)| row.text(*column).clone_into(text));
        *last = number;
        Ok(number)
    }

    /// The sets, each made into its final form or dropped. `pools_subjects` is whether the analysis
    /// is meant for several subjects at once.
    pub fn finish<U>(
        self,
        scan: &Scan,
        pools_subjects: bool,
        mut make: impl FnMut(usize, T) -> Result<Option<U>, FileError>,
    ) -> Result<Dataset<U>, FileError> {
        let mut sets = Vec::new();
        for (number, set) in self.sets.into_iter().enumerate() {
            sets.extend(
                make(number, set.data)?.map(|data| (self.numbers.labels(number).to_vec(), data)),
            );
        }
        if sets.is_empty() {
            return Err(FileError::general(format!(
                "no trial is left to use: {}",
                scan.notes().join("; ")
            )));
        }
        sets.sort_by(|(a, _), (b, _)| {
            a.iter()
                .zip(b)
                .map(|(a, b)| order(a, b))
                .find(|order| order.is_ne())
                .unwrap_or(std::cmp::Ordering::Equal)
        });

        let mut notes = scan.notes();
        notes.extend(
            self.numbers
                .merged
                .iter()
                .map(|(own, first)| format!("`{own}` is taken to be the same as `{first}`")),
        );
        for ((column, mixed), option) in self
            .watched
            .into_iter()
            .zip(["--by", "--subject"])
            .take(if pools_subjects { 1 } else { 2 })
        {
            let name = scan.found(column).filter(|_| mixed);
            notes.extend(name.map(|name| {
                format!("rows that differ in `{name}` are pooled; {option} {name} fits them apart")
            }));
        }
        let (subjects, _, scattered) = self.homes;
        if !scattered.is_empty() {
            let names: Vec<_> = scattered
                .iter()
                .take(10)
                .map(|&one| format!("`{}`", subjects.labels(one).join(", ")))
                .collect();
            let more = if scattered.len() > 10 {
                format!(" and {} more", scattered.len() - 10)
            } else {
                String::new()
            };
            notes.push(format!("found in several files, and taken to be the same in each: {}{more}; --by file keeps files apart", names.join(", ")));
        }
        let place =
            |column: Option<Column>| self.columns.iter().position(|&own| Some(own) == column);
        let columns =
            self.columns.iter().filter_map(|&column| scan.found(column)).map(Into::into).collect();
        let outline = Outline {
            columns,
            subject: place(self.subject),
            interval: place(self.interval),
            trial: Vec::new(),
            digest: scan.digest(),
        };
        Ok(Dataset { outline, sets, notes })
    }
}
