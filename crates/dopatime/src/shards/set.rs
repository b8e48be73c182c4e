//! Checking that some folders are all the shards of one run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use dopatime_io::{RECORD_FILE, Record};
use dopatime_runner::Shard;

/// An error lists this many missing shards.
const MOST_LISTED: usize = 20;

/// A shard on disk.
pub(crate) struct StoredShard {
    pub folder: PathBuf,
    pub record: Record,
    shard: Shard,
}

impl StoredShard {
    fn open(folder: &Path) -> Result<Self> {
        let name = folder.display();
        let path = folder.join(RECORD_FILE);
        ensure!(path.is_file(), "{name} has no {RECORD_FILE}, so it is not a finished shard");
        let record = Record::read(path, dopatime_fit::following)?;
        let shard =
            record.shard.with_context(|| format!("{name} holds a whole run, not a shard"))?;
        let (theirs, ours) = (&record.product_version, env!("CARGO_PKG_VERSION"));
        ensure!(
            version_numbers(theirs) <= version_numbers(ours),
            "{name} is from dopatime version {theirs}, and this is version {ours}; \
             merge it with that version or a later one"
        );
        Ok(Self { folder: folder.into(), record, shard })
    }

    fn check_belongs_with(&self, first: &Self) -> Result<()> {
        let (name, other) = (self.folder.display(), first.folder.display());
        ensure!(
            self.record.product_version == first.record.product_version,
            "{name} is from dopatime version {}, and {other} from version {}",
            self.record.product_version,
            first.record.product_version
        );
        ensure!(
            self.record.same_run(&first.record),
            "{name} and {other} are shards of different runs: their seeds, settings or data differ"
        );
        ensure!(
            self.shard.count() == first.shard.count(),
            "{name} is shard {}, and {other} is shard {} of a different split",
            self.shard,
            first.shard
        );
        Ok(())
    }
}

fn version_numbers(version: &str) -> Vec<u64> {
    version.split('.').map(|number| number.parse().unwrap_or(u64::MAX)).collect()
}

/// All the shards of one run, in order. There is at least one.
pub(crate) struct ShardSet(Vec<StoredShard>);

impl ShardSet {
    pub fn open(folders: &[PathBuf]) -> Result<Self> {
        let mut shards: Vec<StoredShard> = Vec::new();
        for folder in folders {
            let shard = StoredShard::open(folder)?;
            if let Some(first) = shards.first() {
                shard.check_belongs_with(first)?;
            }
            shards.push(shard);
        }
        shards.sort_by_key(|stored| stored.shard.number());
        for [first, second] in shards.array_windows() {
            ensure!(
                first.shard != second.shard,
                "shard {} is repeated, in {} and {}",
                first.shard,
                first.folder.display(),
                second.folder.display()
            );
        }

        let count = shards.first().context("there are no shards")?.shard.count();
        let is_missing = |number: &u32| {
            shards.binary_search_by_key(number, |stored| stored.shard.number()).is_err()
        };
        let mut missing: Vec<_> =
            (1..=count).filter(is_missing).map(|number| format!("{number}/{count}")).collect();
        if !missing.is_empty() {
            let total = missing.len();
            missing.truncate(MOST_LISTED);
            let more = if total > MOST_LISTED { ", …" } else { "" };
            bail!("{total} shard(s) missing: {}{more}", missing.join(", "));
        }
        Ok(Self(shards))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &StoredShard> {
        self.0.iter()
    }

    /// The record of the whole run.
    pub fn record(&self) -> Record {
        Record { shard: None, files: Vec::new(), ..self.0[0].record.clone() }
    }

    /// The records of the shards. A folder that has one keeps the shard's other files too.
    pub fn record_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.iter().map(|stored| stored.folder.join(RECORD_FILE))
    }
}
