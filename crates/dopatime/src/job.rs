//! The shape that every command's work has, so that each gets shards, folders and front ends alike.

use anyhow::Result;
use dopatime_fit::{Analysis, Detail};
use dopatime_io::Record;
use dopatime_io::data::Frames;
use dopatime_report::Report;
use dopatime_runner::{Options, Point, Shard, Sums, Table};
use dopatime_tasks::{Rows, Stopped};
use serde::{Deserialize, Serialize};

/// A piece of a job's results. A shard stores its pieces, and merging reads them back in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Sums over some simulated subjects.
    Sums(Sums),
    /// A cell's exact curves.
    Exact(usize, Vec<Point>),
    /// A finished report, which holds its tables.
    Report(Report),
    /// The fits to one set of data.
    Analysis(Box<Analysis>),
    /// A piece of a simulated study.
    Study(serde_json::Value),
}

/// Takes parts, in order.
pub type Take<'a> = dyn FnMut(Part) -> Result<()> + 'a;
/// Gives a table's rows to whoever wants them.
pub type Fill<'a> = dyn FnMut(&mut Rows) -> Result<()> + 'a;

/// A table that may be too long to hold, and is made apart from a job's parts.
pub struct Stream {
    /// Its columns.
    pub columns: Vec<String>,
    /// About how many rows it has.
    pub rows: f64,
}

/// A command's work.
pub trait Job: Send + Sync {
    /// The names of its tables, the main one first.
    fn tables(&self) -> Vec<&'static str>;

    /// Reads the user's data, notes what it found in the record, and returns notes for the user.
    /// It comes before [`parts`](Self::parts) and [`rows`](Self::rows).
    fn load(&mut self, _: &Frames, _: &mut Record) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// A shard's work, in the units that [`Options::progress`] is told, or 0 if that is not known.
    fn work(&self, _shard: Shard) -> u64 {
        0
    }

    /// Does a shard's work, keeping this much `detail` of any fits.
    fn parts(&self, shard: Shard, detail: Detail, options: &Options, take: &mut Take)
    -> Result<()>;

    /// Makes tables and a report from all the parts. It needs nothing else, such as users' files.
    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()>;

    /// Describes one of its tables, if that one is streamed.
    fn stream(&self, _table: &str) -> Option<Stream> {
        None
    }

    /// Gives a shard's rows of a streamed table.
    fn rows(
        &self,
        _table: &str,
        _shard: Shard,
        _options: &Options,
        _rows: &mut Rows,
    ) -> Result<()> {
        Ok(())
    }
}

/// Where a job's parts and streamed rows come from.
pub trait Source {
    /// Gives all the parts, in order, with at least this much `detail`.
    fn parts(&self, detail: Detail, take: &mut Take) -> Result<()>;
    /// Gives all the rows of a streamed table.
    fn rows(&self, table: &str, rows: &mut Rows) -> Result<()>;
    /// How to do any work that is left.
    fn options(&self) -> Options<'_> {
        Options::default()
    }
}

/// Work that is done here and now.
pub struct Computed<'a> {
    /// The job.
    pub job: &'a dyn Job,
    /// How to run it.
    pub options: Options<'a>,
}

impl Source for Computed<'_> {
    fn parts(&self, detail: Detail, take: &mut Take) -> Result<()> {
        self.job.parts(Shard::WHOLE, detail, &self.options, take)
    }

    fn rows(&self, table: &str, rows: &mut Rows) -> Result<()> {
        self.job.rows(table, Shard::WHOLE, &self.options, rows)
    }

    fn options(&self) -> Options<'_> {
        self.options
    }
}

/// Where results go.
pub trait Output {
    /// Whether it has a use for this table.
    fn wants(&self, table: &str) -> bool;
    /// Whether it has a use for the report.
    fn wants_report(&self) -> bool;
    /// Takes a table. It calls `fill` once, even if it has no use for the rows.
    fn table(&mut self, name: &str, columns: &[String], fill: &mut Fill) -> Result<()>;
    /// Takes the report.
    fn report(&mut self, report: Report) -> Result<()>;
    /// Takes something that the user should know, such as a count of rows left out.
    fn note(&mut self, note: &str);
    /// Is told that so much work is about to start.
    fn expect(&mut self, _work: u64) {}

    /// Takes a table that is already whole.
    fn whole(&mut self, table: &Table) -> Result<()> {
        match self.wants(&table.name) {
            true => self.table(&table.name, &table.columns, &mut |rows| Ok(table.send(rows)?)),
            false => Ok(()),
        }
    }
}

/// Gives `output` all that it wants of a job.
pub fn deliver(job: &dyn Job, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
    let wanted = job.tables().into_iter().filter(|table| output.wants(table));
    let wanted: Vec<_> = wanted.map(|table| (table, job.stream(table))).collect();
    let finishes = output.wants_report() || wanted.iter().any(|(_, stream)| stream.is_none());
    let passes =
        u64::from(finishes) + wanted.iter().filter(|(_, stream)| stream.is_some()).count() as u64;
    output.expect(passes.saturating_mul(job.work(Shard::WHOLE)));
    if finishes {
        job.finish(source, output)?;
    }
    for (table, stream) in wanted {
        if let Some(stream) = stream {
            output.table(table, &stream.columns, &mut |rows| source.rows(table, rows))?;
        }
    }
    Ok(())
}

/// Carries an error through code that can only be told to stop.
#[derive(Default)]
pub(crate) struct Halt(Option<anyhow::Error>);

impl Halt {
    pub fn unless(&mut self, result: Result<(), impl Into<anyhow::Error>>) -> Result<(), Stopped> {
        result.map_err(|error| {
            self.0 = Some(error.into());
            Stopped
        })
    }

    /// The error that stopped the work, or else the work's own outcome.
    pub fn or(self, outcome: Result<(), impl Into<anyhow::Error>>) -> Result<()> {
        self.0.map_or_else(|| outcome.map_err(Into::into), Err)
    }
}

/// The error for a part that another kind of job made.
pub(crate) fn foreign_part() -> anyhow::Error {
    anyhow::anyhow!("the stored results are not of this kind of run")
}
