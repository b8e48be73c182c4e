//! A folder of results, which appears whole or not at all.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{FileError, RECORD_FILE, Record};

/// Unfinished work has this in its name, and so has each of its files.
const UNFINISHED: &str = ".unfinished";

/// What a [`Folder`] may replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    /// Only the results of the very same run.
    SameRun,
    /// Any run's results, and other files that have the names of new ones.
    Anything,
}

/// Results on their way to a folder.
///
/// Files are written to a hidden folder nearby, and moved into place by [`commit`](Self::commit).
/// Dropping it before that leaves everything as it was.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    stage: TempDir,
    record: Record,
    overwrite: Overwrite,
}

impl Folder {
    /// Starts the results of `record`, or says at once that they would overwrite something.
    pub fn create(
        path: impl Into<PathBuf>,
        record: Record,
        overwrite: Overwrite,
    ) -> Result<Self, FileError> {
        let path =
            std::path::absolute(path.into()).map_err(FileError::system("the output folder"))?;
        let record = Record { files: Vec::new(), ..record };
        replaceable(&path, &record, overwrite)?;
        // Files can only be moved within one file system, and an existing folder may be its own.
        let home = if path.is_dir() { &*path } else { path.parent().unwrap_or(&path) };
        fs::create_dir_all(home).map_err(FileError::system(home))?;
        let stage = tempfile::Builder::new()
            .prefix(UNFINISHED)
            .tempdir_in(home)
            .map_err(FileError::system(home))?;
        fs::create_dir(stage.path().join("new")).map_err(FileError::system(&path))?;
        Ok(Self { path, stage, record, overwrite })
    }

    /// Where the file `name` will be in the end.
    pub fn destination(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Starts a file. `name` is the program's own, and never a user's text.
    pub fn file(&mut self, name: &str) -> Result<File, FileError> {
        self.record.files.push(name.into());
        File::create_new(self.staged(name)).map_err(FileError::system(self.destination(name)))
    }

    /// Writes a whole file.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<(), FileError> {
        self.file(name)?.write_all(bytes).map_err(FileError::system(self.destination(name)))
    }

    fn staged(&self, name: &str) -> PathBuf {
        self.stage.path().join(format!("{name}{UNFINISHED}"))
    }

    /// Adds `run.json`, and puts everything in place.
    pub fn commit(mut self) -> Result<(), FileError> {
        self.record.files.sort();
        self.write(RECORD_FILE, self.record.to_json().as_bytes())?;
        let (new, old) = (self.stage.path().join("new"), self.stage.path().join("old"));
        let failed = FileError::system(&self.path);
        for name in &self.record.files {
            // Some file systems only admit to a full disk here.
            File::options()
                .write(true)
                .open(self.staged(name))
                .and_then(|file| file.sync_all())
                .map_err(&failed)?;
        }
        for name in &self.record.files {
            fs::rename(self.staged(name), new.join(name)).map_err(&failed)?;
        }
        // Another run may have finished here meanwhile.
        let earlier = replaceable(&self.path, &self.record, self.overwrite)?;
        if !self.path.exists() {
            return fs::rename(new, &self.path).map_err(failed);
        }

        // The old record goes first and the new one comes last, so a mixture never looks whole.
        fs::create_dir(&old).map_err(&failed)?;
        let leaving = [RECORD_FILE]
            .into_iter()
            .chain(earlier.iter().chain(&self.record.files).map(String::as_str));
        let leaving = indexmap::IndexSet::<&str>::from_iter(leaving).into_iter();
        let leaving = leaving.filter(|name| {
            fs::symlink_metadata(self.path.join(name)).is_ok_and(|file| !file.is_dir())
        });
        let out = leaving.map(|name| (self.path.join(name), old.join(name)));
        let moves: Vec<_> = out
            .chain(self.record.files.iter().map(|name| (new.join(name), self.path.join(name))))
            .collect();
        for (done, (from, to)) in moves.iter().enumerate() {
            if let Err(error) = fs::rename(from, to) {
                if moves[..done]
                    .iter()
                    .rev()
                    .try_for_each(|(from, to)| fs::rename(to, from))
                    .is_err()
                {
                    self.stage.disable_cleanup(true);
                }
                return Err(FileError::system(to)(error));
            }
        }
        Ok(())
    }
}

/// The files of an earlier run in `path`, if `record` may be written there.
fn replaceable(
    path: &Path,
    record: &Record,
    overwrite: Overwrite,
) -> Result<Vec<String>, FileError> {
    let present: Vec<String> = match fs::read_dir(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing
            .and_then(|listing| {
                listing.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
            })
            .map_err(FileError::system(path))?,
    };
    let earlier = Record::read(path.join(RECORD_FILE)).ok();
    // Only names that are really here count, so a record cannot point outside its folder.
    let is_result = |name: &String| {
        earlier.as_ref().is_some_and(|run| name == RECORD_FILE || run.files.contains(name))
    };
    let (results, others): (Vec<_>, Vec<_>) =
        present.into_iter().filter(|name| !name.starts_with(UNFINISHED)).partition(is_result);
    let problem = match &earlier {
        _ if overwrite == Overwrite::Anything => None,
        Some(run) if !run.same_run(record) || run.shard != record.shard => {
            Some("it holds another run's results".into())
        }
        Some(_) => others
            .iter()
            .find(|name| record.files.contains(name))
            .map(|name| format!("it holds another `{name}`")),
        None => others
            .iter()
            .find(|name| !name.starts_with('.'))
            .map(|name| format!("it is not empty (it holds `{name}`)")),
    };
    match problem {
        Some(problem) => Err(FileError::new(
            path,
            format!("{problem}; choose another folder, or pass --force to write there"),
        )),
        None => Ok(results),
    }
}
