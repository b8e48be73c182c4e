//! The shape that every command's work has, so that each gets shards, folders and front ends alike.

use anyhow::Result;
use dopatime_fit::{Analysis, AnalysisV1, FitTask, Needs};
use dopatime_io::data::Frames;
use dopatime_io::{DataSummary, Record};
use dopatime_report::Report;
use dopatime_runner::{Options, Point, Shard, Sums, Table};
use dopatime_tasks::Rows;
use dopatime_tasks::data::Set;
use serde::{Deserialize, Deserializer, Serialize};

/// A piece of a job's results. A shard stores its pieces, and merging reads them back in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Sums over some simulated subjects.
    Sums(Sums),
    /// A cell's place, and its exact curves.
    Exact(usize, Vec<Point>),
    /// A finished report, which holds its tables.
    Report(Report),
    /// The fits to one set of data.
    Analysis(Box<Analysis>),
    /// A piece of a simulated study, whose form is that study's own.
    Study(serde_json::Value),
}

/// The only kind of part whose form was different in format version 1.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum FitPartV1 {
    Analysis(AnalysisV1),
}

impl Part {
    /// Reads a part that was stored with this `record`, in the record's format.
    pub fn from_stored<'de, D: Deserializer<'de>>(
        stored: D,
        record: &Record,
    ) -> Result<Self, D::Error> {
        let fitted = record.command.as_deref().and_then(|command| command.strip_prefix("fit "));
        match fitted.map(FitTask::named) {
            Some(Ok(task)) if record.format_version == 1 => {
                let FitPartV1::Analysis(analysis) = FitPartV1::deserialize(stored)?;
                Ok(Self::Analysis(Box::new(analysis.upgrade(task))))
            }
            _ => Self::deserialize(stored),
        }
    }
}

/// The error for a part that another kind of job made.
pub(crate) fn foreign_part() -> anyhow::Error {
    anyhow::anyhow!("the stored results are not of this kind of run")
}

/// Takes parts, in order.
pub type TakePart<'a> = dyn FnMut(Part) -> Result<()> + 'a;
/// Gives a table's rows to whoever wants them.
pub type Fill<'a> = dyn FnMut(&mut Rows) -> Result<()> + 'a;
/// Gives one shard's rows of a table.
pub type ShardRows<'a> = dyn Fn(Shard, &Options, &mut Rows) -> Result<()> + 'a;

/// A table that may be too long to hold, and is made apart from a job's parts.
pub struct Stream<'a> {
    /// Its name.
    pub name: &'static str,
    /// Its columns.
    pub columns: Vec<String>,
    /// About how many rows it has, unless it is no longer than the user's own data.
    pub length: Option<f64>,
    /// Makes its rows.
    pub rows: Box<ShardRows<'a>>,
}

/// The user's data that one shard works on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ShardData {
    /// The number of sets in the whole run.
    pub(crate) total: u64,
    /// The place among those of the first that is here.
    pub(crate) first: u64,
    pub(crate) sets: Vec<Set>,
}

impl ShardData {
    /// The set at this place in the whole run.
    pub(crate) fn set(&self, place: u64) -> &Set {
        &self.sets[(place - self.first) as usize]
    }
}

/// A command's work.
pub trait Job: Send + Sync {
    /// The names of its tables, the main one first.
    fn tables(&self) -> Vec<&'static str>;

    /// Reads the user's data, if it has any. It comes before [`parts`](Self::parts) and any rows.
    fn load(&mut self, _: &Frames) -> Result<Option<DataSummary>> {
        Ok(None)
    }

    /// A shard's share of the data that were read, for a worker that then need not read them all.
    fn data_for(&self, _shard: Shard) -> ShardData {
        ShardData::default()
    }

    /// Takes such a share in place of [`load`](Self::load). It can then do only that shard.
    fn take_data(&mut self, _: ShardData) {}

    /// A shard's work, in the units that [`Options::progress`] is told, or 0 if that is not known.
    fn work(&self, _shard: Shard) -> u64 {
        0
    }

    /// Does a shard's work, with as much of any fits as the tables will need.
    fn parts(
        &self,
        shard: Shard,
        needs: Needs,
        options: &Options,
        take: &mut TakePart,
    ) -> Result<()>;

    /// Makes tables and a report from all the parts. It needs nothing else, such as users' files.
    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()>;

    /// Those of its tables that are streamed.
    fn streams(&self) -> Vec<Stream<'_>> {
        Vec::new()
    }
}

/// Where a job's parts and streamed rows come from.
pub trait Source {
    /// Gives all the parts, in order, with at least what the tables need.
    fn parts(&self, needs: Needs, take: &mut TakePart) -> Result<()>;
    /// Gives all the rows of a streamed table.
    fn rows(&self, stream: &Stream, rows: &mut Rows) -> Result<()>;
    /// How to do any work that is left.
    fn options(&self) -> Options<'_>;
}

/// Work that is done here and now.
pub struct Computed<'a> {
    /// The job.
    pub job: &'a dyn Job,
    /// How to run it.
    pub options: Options<'a>,
}

impl Source for Computed<'_> {
    fn parts(&self, needs: Needs, take: &mut TakePart) -> Result<()> {
        self.job.parts(Shard::WHOLE, needs, &self.options, take)
    }

    fn rows(&self, stream: &Stream, rows: &mut Rows) -> Result<()> {
        (stream.rows)(Shard::WHOLE, &self.options, rows)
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
    /// Takes a file that goes beside the report, and that the user may go on to change.
    fn file(&mut self, _name: &'static str, _text: &str) -> Result<()> {
        Ok(())
    }
    /// Takes something that the user should know, such as a count of rows left out.
    fn note(&mut self, note: &str);
    /// Is told that so much work is about to start.
    fn expect(&mut self, _work: u64) {}

    /// Takes a table that is already whole.
    fn whole(&mut self, table: &Table) -> Result<()> {
        if !self.wants(&table.name) {
            return Ok(());
        }
        self.table(&table.name, &table.columns, &mut |rows| Ok(table.send(rows)?))
    }
}

/// Gives `output` all that it wants of a job.
pub fn deliver(job: &dyn Job, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
    let mut streams = job.streams();
    streams.retain(|stream| output.wants(stream.name));
    let tables_wanted = job.tables().into_iter().filter(|table| output.wants(table)).count();
    let needs_parts = output.wants_report() || tables_wanted > streams.len();

    let passes = u64::from(needs_parts) + streams.len() as u64;
    output.expect(passes.saturating_mul(job.work(Shard::WHOLE)));
    if needs_parts {
        job.finish(source, output)?;
    }
    for stream in &streams {
        output.table(stream.name, &stream.columns, &mut |rows| source.rows(stream, rows))?;
    }
    Ok(())
}
