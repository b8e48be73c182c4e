//! Shards on disk. Beside its `run.json`, a shard has `parts.jsonl` with the job's parts, and
//! `TABLE.jsonl` with the rows of each streamed table.

mod lines;
mod set;

use anyhow::{Result, ensure};
use dopatime_fit::Needs;
use dopatime_io::Folder;
use dopatime_runner::{Entry, Options, Shard};
use dopatime_tasks::Rows;

use self::lines::{LineWriter, read_lines};
pub(crate) use self::set::ShardSet;
use crate::callback::write_rows;
use crate::job::{Job, Part, Source, Stream, TakePart};

const PARTS_FILE: &str = "parts.jsonl";

fn file_of(stream: &Stream) -> String {
    format!("{}.jsonl", stream.name)
}

/// Does one shard's work, and writes its parts and its rows of some `streams`.
pub(crate) fn write(
    job: &dyn Job,
    shard: Shard,
    streams: &[Stream],
    options: &Options,
    folder: &mut Folder,
) -> Result<()> {
    let mut lines = LineWriter::create(folder, PARTS_FILE)?;
    job.parts(shard, Needs::ALL, options, &mut |part| lines.push(&part))?;
    lines.finish()?;
    for stream in streams {
        let mut lines = LineWriter::create(folder, &file_of(stream))?;
        write_rows(|rows| (stream.rows)(shard, options, rows), |row| lines.push(row))?;
        lines.finish()?;
    }
    Ok(())
}

/// Work that shards have done.
pub(crate) struct Merged<'a> {
    pub shards: &'a ShardSet,
    pub options: Options<'a>,
}

impl Source for Merged<'_> {
    fn parts(&self, _: Needs, take: &mut TakePart) -> Result<()> {
        for shard in self.shards.iter() {
            let parse = |line: &str| {
                let mut json = serde_json::Deserializer::from_str(line);
                let part = Part::from_stored(&mut json, &shard.record)?;
                json.end().map(|()| part)
            };
            read_lines(&shard.folder.join(PARTS_FILE), parse, |part| {
                self.options.cancel.check()?;
                take(part)
            })?;
        }
        Ok(())
    }

    fn rows(&self, stream: &Stream, rows: &mut Rows) -> Result<()> {
        let file = file_of(stream);
        for shard in self.shards.iter() {
            ensure!(
                shard.record.files.contains(&file),
                "the shards do not hold the table `{0}`; run them with --table {0}",
                stream.name
            );
            let parse = |line: &str| serde_json::from_str::<Vec<Entry>>(line);
            read_lines(&shard.folder.join(&file), parse, |row| {
                self.options.cancel.check()?;
                let mut row: Vec<_> = row.iter().map(Entry::datum).collect();
                // A column that is newer than the shard has no values.
                row.resize(row.len().max(stream.columns.len()), dopatime_tasks::Datum::Empty);
                Ok(rows(&row)?)
            })?;
        }
        Ok(())
    }

    fn options(&self) -> Options<'_> {
        self.options
    }
}
