//! A run's results, which are worked out when they are first asked for, and then kept.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use dopatime::{Computed, Fill, Output, Part, Source, Stream, TakePart};
use dopatime_fit::Needs;
use dopatime_io::Record;
use dopatime_report::Report;
use dopatime_runner::{Options, Table};
use dopatime_tasks::Rows;
use serde::{Deserialize, Serialize};

use crate::columns::Column;

struct KeptParts {
    meet: Needs,
    parts: Arc<Vec<Part>>,
}

/// A run, with the work that has been done for it so far.
pub(crate) struct Kept {
    pub run: dopatime::Run,
    shards: u32,
    parts: Mutex<Option<KeptParts>>,
    /// After unpickling, the streamed tables that only the user's data could give again.
    tables: Vec<Table>,
}

/// All that a result needs, with none of the user's files. Older pickles have these fields in a list.
#[derive(Serialize, Deserialize)]
struct Pickle<Parts> {
    record: String,
    table: String,
    notes: Vec<String>,
    shards: u32,
    parts: Parts,
    tables: Vec<Table>,
}

impl Kept {
    pub fn new(run: dopatime::Run, shards: u32) -> Self {
        Self { run, shards, parts: Mutex::default(), tables: Vec::new() }
    }

    fn lock(&self) -> MutexGuard<'_, Option<KeptParts>> {
        self.parts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps parts that `meet` some needs, and gives them back.
    pub fn keep(&self, parts: Vec<Part>, meet: Needs) -> Arc<Vec<Part>> {
        let parts = Arc::new(parts);
        *self.lock() = Some(KeptParts { meet, parts: parts.clone() });
        parts
    }

    pub fn unpickle(json: &[u8]) -> Result<Self> {
        let pickle: Pickle<Vec<serde_json::Value>> = serde_json::from_slice(json)?;
        let record = Record::parse("the pickle", &pickle.record, dopatime_fit::following)?;
        let read = |part| Part::from_stored(part, &record);
        let parts = pickle.parts.into_iter().map(read).collect::<Result<_, _>>()?;
        let mut run = dopatime::Run::from_record(record, Some(&pickle.table), pickle.shards)?;
        run.notes = pickle.notes;
        let kept = Self { tables: pickle.tables, ..Self::new(run, pickle.shards) };
        kept.keep(parts, Needs::ALL);
        Ok(kept)
    }
}

/// A source that does no work twice.
pub(crate) struct Remembered<'a> {
    pub kept: &'a Kept,
    pub options: Options<'a>,
}

impl Remembered<'_> {
    fn computed(&self) -> Computed<'_> {
        Computed { job: &*self.kept.run.job, options: self.options }
    }

    fn all_parts(&self, needs: Needs) -> Result<Arc<Vec<Part>>> {
        let needs = match &*self.kept.lock() {
            Some(kept) if kept.meet.covers(needs) => return Ok(kept.parts.clone()),
            Some(kept) => kept.meet.and(needs),
            None => needs,
        };
        let mut parts = Vec::new();
        self.computed().parts(needs, &mut |part| {
            parts.push(part);
            Ok(())
        })?;
        Ok(self.kept.keep(parts, needs))
    }

    pub fn pickle(&self) -> Result<Vec<u8>> {
        let run = &self.kept.run;
        let has_data = run.record.data.is_some();
        let mut tables = Vec::new();
        if has_data {
            for stream in run.job.streams() {
                let mut table = Table::new(stream.name, &stream.columns);
                self.rows(&stream, &mut |row| {
                    table.push(row.iter().copied());
                    Ok(())
                })?;
                tables.push(table);
            }
        }
        let parts = self.all_parts(if has_data { Needs::ALL } else { Needs::LEAST })?;
        Ok(serde_json::to_vec(&Pickle {
            record: run.record.to_json(),
            table: run.table.into(),
            notes: run.notes.clone(),
            shards: self.kept.shards,
            parts: &*parts,
            tables,
        })?)
    }
}

impl Source for Remembered<'_> {
    fn parts(&self, needs: Needs, take: &mut TakePart) -> Result<()> {
        self.all_parts(needs)?.iter().cloned().try_for_each(take)
    }

    fn rows(&self, stream: &Stream, rows: &mut Rows) -> Result<()> {
        match self.kept.tables.iter().find(|table| table.name == stream.name) {
            Some(table) => Ok(table.send(rows)?),
            None => self.computed().rows(stream, rows),
        }
    }

    fn options(&self) -> Options<'_> {
        self.options
    }
}

/// Takes one table, or with none the report.
#[derive(Default)]
pub(crate) struct Taken {
    pub wanted: Option<&'static str>,
    pub columns: Vec<(String, Column)>,
    pub report: Report,
    pub notes: Vec<String>,
}

impl Output for Taken {
    fn wants(&self, table: &str) -> bool {
        self.wanted == Some(table)
    }

    fn wants_report(&self) -> bool {
        self.wanted.is_none()
    }

    fn table(&mut self, name: &str, columns: &[String], fill: &mut Fill) -> Result<()> {
        if self.wants(name) {
            self.columns =
                columns.iter().map(|name| (name.clone(), Column::Whole(Vec::new()))).collect();
        }
        fill(&mut |row| {
            self.columns.iter_mut().zip(row).for_each(|((_, column), &datum)| column.push(datum));
            Ok(())
        })
    }

    fn report(&mut self, report: Report) -> Result<()> {
        self.report = report;
        Ok(())
    }

    fn note(&mut self, note: &str) {
        self.notes.push(note.into());
    }
}
