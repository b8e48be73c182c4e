//! Shards on disk: `run.json`, and files with one JSON value on each line.
//!
//! `parts.jsonl` has the job's parts, and `TABLE.jsonl` the rows of each streamed table. The last
//! line of each is the number of lines before it, which shows that the file is whole.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use dopatime_fit::Detail;
use dopatime_io::{FileError, Folder, RECORD_FILE, Record};
use dopatime_runner::{Entry, Options, Shard};
use dopatime_tasks::Rows;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::console::Console;
use crate::job::{Halt, Output, Source, Take};
use crate::request::Request;

const PARTS: &str = "parts";

struct Lines {
    file: BufWriter<File>,
    path: PathBuf,
    count: u64,
}

impl Lines {
    fn create(folder: &mut Folder, stem: &str) -> Result<Self> {
        let name = format!("{stem}.jsonl");
        Ok(Self {
            file: BufWriter::new(folder.file(&name)?),
            path: folder.destination(&name),
            count: 0,
        })
    }

    fn push(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.count += 1;
        let written = serde_json::to_writer(&mut self.file, value).map_err(Into::into);
        Ok(written
            .and_then(|()| self.file.write_all(b"\n"))
            .map_err(FileError::system(&self.path))?)
    }

    fn finish(mut self) -> Result<()> {
        self.push(&self.count.clone())?;
        Ok(self.file.flush().map_err(FileError::system(&self.path))?)
    }
}

fn read_lines<T: DeserializeOwned>(
    path: &Path,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let file = BufReader::new(File::open(path).map_err(FileError::system(path))?);
    let mut lines = (0_u64..).zip(file.lines());
    while let Some((before, line)) = lines.next() {
        let line = line.map_err(FileError::system(path))?;
        if line.trim().parse() == Ok(before) && lines.next().is_none() {
            return Ok(());
        }
        let damaged = |_| FileError::new(path, "the shard is damaged; run it again").at(before + 1);
        take(serde_json::from_str(&line).map_err(damaged)?)?;
    }
    bail!(FileError::new(path, "the shard is cut short; run it again"))
}

/// Does one shard's work, into the console's folder.
pub(crate) fn write(
    request: &Request,
    shard: Shard,
    options: &Options,
    console: &mut Console,
) -> Result<()> {
    let streamed: Vec<_> =
        console.saved.iter().copied().filter(|table| request.job.stream(table).is_some()).collect();
    console.expect(request.job.work(shard).saturating_mul(1 + streamed.len() as u64));
    let folder = console.folder.as_mut().context("a shard needs --out")?;
    let mut lines = Lines::create(folder, PARTS)?;
    request.job.parts(shard, Detail::Figure, options, &mut |part| lines.push(&part))?;
    lines.finish()?;
    for table in streamed {
        let (mut lines, mut halt) = (Lines::create(folder, table)?, Halt::default());
        let outcome =
            request.job.rows(table, shard, options, &mut |row| halt.unless(lines.push(row)));
        halt.or(outcome)?;
        lines.finish()?;
    }
    Ok(())
}

/// All the shards of one run, in order.
pub(crate) struct Shards(Vec<(Shard, PathBuf, Record)>);

impl Shards {
    pub fn open(folders: &[PathBuf]) -> Result<Self> {
        let (mut shards, version) =
            (Vec::<(Shard, PathBuf, Record)>::new(), env!("CARGO_PKG_VERSION"));
        for folder in folders {
            let (name, path) = (folder.display(), folder.join(RECORD_FILE));
            ensure!(path.is_file(), "{name} has no {RECORD_FILE}, so it is not a finished shard");
            let record = Record::read(path)?;
            let shard =
                record.shard.with_context(|| format!("{name} holds a whole run, not a shard"))?;
            if let Some((first, first_folder, run)) = shards.first() {
                let (other, theirs, ours) =
                    (first_folder.display(), &run.product_version, &record.product_version);
                ensure!(
                    ours == theirs,
                    "{name} is from dopatime version {ours}, and {other} from version {theirs}"
                );
                ensure!(
                    record.same_run(run),
                    "{name} and {other} are shards of different runs: their seeds or settings differ"
                );
                ensure!(
                    shard.count() == first.count(),
                    "{name} is shard {shard}, and {other} is shard {first} of a different split"
                );
            }
            let numbers = |text: &str| {
                text.split('.').map(|part| part.parse().unwrap_or(u64::MAX)).collect::<Vec<u64>>()
            };
            ensure!(
                numbers(&record.product_version) <= numbers(version),
                "{name} is from dopatime version {}, and this is version {version}; merge it with that version or a later one",
                record.product_version
            );
            shards.push((shard, folder.clone(), record));
        }
        shards.sort_by_key(|(shard, ..)| shard.number());
        if let Some([(shard, first, _), (_, second, _)]) =
            shards.array_windows().find(|[a, b]| a.0 == b.0)
        {
            bail!("shard {shard} is repeated, in {} and {}", first.display(), second.display());
        }
        let count = shards.first().context("there are no shards")?.0.count();
        let absent = |number: &u32| {
            shards.binary_search_by_key(number, |(shard, ..)| shard.number()).is_err()
        };
        let missing: Vec<_> =
            (1..=count).filter(absent).map(|number| format!("{number}/{count}")).collect();
        ensure!(
            missing.is_empty(),
            "{} shard(s) missing: {}{}",
            missing.len(),
            missing[..missing.len().min(20)].join(", "),
            if missing.len() > 20 { ", …" } else { "" }
        );
        Ok(Self(shards))
    }

    /// The number of shards.
    pub fn count(&self) -> u32 {
        self.0.len() as u32
    }

    /// The record of the whole run.
    pub fn record(&self) -> Record {
        Record { shard: None, files: Vec::new(), ..self.0[0].2.clone() }
    }
}

impl Source for Shards {
    fn parts(&self, _: Detail, take: &mut Take) -> Result<()> {
        self.0.iter().try_for_each(|(_, folder, _)| {
            read_lines(&folder.join(format!("{PARTS}.jsonl")), &mut *take)
        })
    }

    fn rows(&self, table: &str, rows: &mut Rows) -> Result<()> {
        let name = format!("{table}.jsonl");
        self.0.iter().try_for_each(|(_, folder, record)| {
            ensure!(
                record.files.contains(&name),
                "the shards do not hold the table `{table}`; run them with --table {table}"
            );
            read_lines(&folder.join(&name), |row: Vec<Entry>| {
                Ok(rows(&row.iter().map(Entry::datum).collect::<Vec<_>>())?)
            })
        })
    }
}
