//! Files with one JSON value on each line. The last line is the number of lines before it, which
//! shows that the file is whole.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use dopatime_io::{FileError, Folder};
use serde::Serialize;

pub(super) struct LineWriter {
    file: BufWriter<File>,
    path: PathBuf,
    count: u64,
}

impl LineWriter {
    pub fn create(folder: &mut Folder, name: &str) -> Result<Self> {
        let file = BufWriter::new(folder.file(name)?);
        Ok(Self { file, path: folder.destination(name), count: 0 })
    }

    pub fn push(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let failed = FileError::system(&self.path);
        serde_json::to_writer(&mut self.file, value).map_err(|error| failed(error.into()))?;
        self.file.write_all(b"\n").map_err(failed)?;
        self.count += 1;
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        let count = self.count;
        self.push(&count)?;
        Ok(self.file.flush().map_err(FileError::system(&self.path))?)
    }
}

/// Gives `take` what `parse` makes of each line.
pub(super) fn read_lines<T>(
    path: &Path,
    parse: impl Fn(&str) -> serde_json::Result<T>,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let file = File::open(path).map_err(FileError::system(path))?;
    let mut lines = (0_u64..).zip(BufReader::new(file).lines()).peekable();
    while let Some((before, line)) = lines.next() {
        let line = line.map_err(FileError::system(path))?;
        if lines.peek().is_none() && line.trim().parse() == Ok(before) {
            return Ok(());
        }
        let damaged = |_| FileError::new(path, "the shard is damaged; run it again").at(before + 1);
        take(parse(&line).map_err(damaged)?)?;
    }
    bail!(FileError::new(path, "the shard is cut short; run it again"))
}
