//! A folder of results, which appears whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use same_file::Handle;
use tempfile::TempDir;

use crate::{FORMAT_VERSION, FileError, FittedModels, RECORD_FILE, Record};

/// Unfinished work has this in its name, and so has each of its files.
const UNFINISHED: &str = ".unfinished";

/// What a [`Folder`] may replace. It never replaces a file that the run reads.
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
    /// The names of the files in the folder that the run reads.
    inputs: Vec<String>,
    /// For reading the record of an earlier run.
    models: FittedModels,
}

impl Folder {
    /// Starts the results of `record`, or says at once that they would overwrite something.
    ///
    /// `inputs` are the files that the run reads, with `-` for standard input.
    pub fn create(
        path: impl Into<PathBuf>,
        record: Record,
        overwrite: Overwrite,
        inputs: &[PathBuf],
        models: FittedModels,
    ) -> Result<Self, FileError> {
        let path =
            std::path::absolute(path.into()).map_err(FileError::system("the output folder"))?;
        // Files can only be moved within one file system, and an existing folder may be its own.
        let nearby = if path.is_dir() { &*path } else { path.parent().unwrap_or(&path) };
        fs::create_dir_all(nearby).map_err(FileError::system(nearby))?;
        let stage = tempfile::Builder::new()
            .prefix(UNFINISHED)
            .tempdir_in(nearby)
            .map_err(FileError::system(nearby))?;

        let _turn = wait_for_turn(&path);
        let inputs = names_among(&path, inputs)?;
        let record = Record { format_version: FORMAT_VERSION, files: Vec::new(), ..record };
        let folder = Self { path, stage, record, overwrite, inputs, models };
        folder.earlier_results()?;
        Ok(folder)
    }

    /// Where the file `name` will be in the end.
    pub fn destination(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Refuses the `name` of a file here that the run reads.
    pub fn check_not_input(&self, name: &str) -> Result<(), FileError> {
        // On some file systems, names that differ only in case are one file.
        let is_taken = self.inputs.iter().any(|input| input.eq_ignore_ascii_case(name))
            && self.destination(name).exists();
        if is_taken {
            let cause = "this run reads that file, and its results would replace or remove it; \
                         choose another folder";
            return Err(FileError::new(self.destination(name), cause));
        }
        Ok(())
    }

    /// Starts a file. `name` is the program's own, and never a user's text.
    pub fn file(&mut self, name: &str) -> Result<File, FileError> {
        self.check_not_input(name)?;
        self.record.files.push(name.into());
        File::create_new(self.staged(name)).map_err(FileError::system(self.destination(name)))
    }

    /// Writes a whole file.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<(), FileError> {
        self.file(name)?.write_all(bytes).map_err(FileError::system(self.destination(name)))
    }

    /// Writes a file that users are meant to change, and tells whether it kept their version of it
    /// instead. It does so unless it may overwrite anything.
    pub fn write_unless_changed(&mut self, name: &str, bytes: &[u8]) -> Result<bool, FileError> {
        let theirs = fs::read(self.destination(name)).ok();
        let theirs =
            theirs.filter(|theirs| theirs != bytes && self.overwrite == Overwrite::SameRun);
        self.write(name, theirs.as_deref().unwrap_or(bytes))?;
        Ok(theirs.is_some())
    }

    fn staged(&self, name: &str) -> PathBuf {
        self.stage.path().join(format!("{name}{UNFINISHED}"))
    }

    /// Adds `run.json`, and puts everything in place.
    pub fn commit(mut self) -> Result<(), FileError> {
        self.record.files.sort();
        let json = self.record.stored_in(&self.path).to_json();
        // A run that is repeated in place from its own record leaves that record as it is.
        if fs::read(self.destination(RECORD_FILE)).is_ok_and(|old| old == json.as_bytes()) {
            self.inputs.retain(|name| name != RECORD_FILE);
        }
        self.write(RECORD_FILE, json.as_bytes())?;
        let finished = self.gather().map_err(FileError::system(&self.path))?;

        if !self.path.exists() {
            match fs::rename(&finished, &self.path) {
                // Another run has just made the folder.
                Err(_) if self.path.is_dir() => {}
                moved => return moved.map_err(FileError::system(&self.path)),
            }
        }
        let _turn = wait_for_turn(&self.path);
        let earlier = self.earlier_results()?;
        self.exchange(&earlier, &finished)
    }

    /// Gives the staged files their real names, in a folder of their own.
    fn gather(&self) -> std::io::Result<PathBuf> {
        for name in &self.record.files {
            // Some file systems only admit to a full disk here.
            File::options().write(true).open(self.staged(name))?.sync_all()?;
        }
        let finished = self.stage.path().join("new");
        fs::create_dir(&finished)?;
        for name in &self.record.files {
            fs::rename(self.staged(name), finished.join(name))?;
        }
        Ok(finished)
    }

    /// Puts the `finished` files in place of the `earlier` ones, or else leaves all as it was.
    fn exchange(&mut self, earlier: &[String], finished: &Path) -> Result<(), FileError> {
        let discarded = self.stage.path().join("old");
        fs::create_dir(&discarded).map_err(FileError::system(&self.path))?;

        // The old record goes first and the new one comes last, so a mixture never looks whole.
        let mut leaving = IndexSet::from([RECORD_FILE]);
        leaving.extend(earlier.iter().chain(&self.record.files).map(String::as_str));
        let mut moves = Vec::new();
        for name in leaving {
            if fs::symlink_metadata(self.destination(name)).is_ok_and(|file| !file.is_dir()) {
                moves.push((self.destination(name), discarded.join(name)));
            }
        }
        for name in &self.record.files {
            moves.push((finished.join(name), self.destination(name)));
        }

        for (done, (from, to)) in moves.iter().enumerate() {
            let Err(error) = fs::rename(from, to) else { continue };
            let undone = moves[..done].iter().rev().try_for_each(|(from, to)| fs::rename(to, from));
            // If the old files cannot go back, the stage has their only copies.
            self.stage.disable_cleanup(undone.is_err());
            return Err(FileError::system(to)(error));
        }
        Ok(())
    }

    /// The files of an earlier run in the folder, if this run may take their place.
    fn earlier_results(&self) -> Result<Vec<String>, FileError> {
        let earlier = Record::read(self.destination(RECORD_FILE), self.models).ok();
        // Only names that are really here count, so a record cannot point outside its folder.
        let is_result = |name: &String| {
            earlier.as_ref().is_some_and(|run| name == RECORD_FILE || run.files.contains(name))
        };
        let (results, others): (Vec<_>, Vec<_>) =
            names_in(&self.path)?.into_iter().partition(is_result);

        let same_run = earlier
            .as_ref()
            .is_some_and(|run| run.same_run(&self.record) && run.shard == self.record.shard);
        for name in results.iter().filter(|name| !(same_run && *name == RECORD_FILE)) {
            self.check_not_input(name)?;
        }

        let obstacle = if self.overwrite == Overwrite::Anything {
            None
        } else if same_run {
            let clash = others.iter().find(|name| self.record.files.contains(name));
            clash.map(|name| format!("it holds another `{name}`"))
        } else if earlier.is_some() {
            Some("it holds another run's results".into())
        } else {
            let visible = others.iter().find(|name| !name.starts_with('.'));
            visible.map(|name| format!("it is not empty (it holds `{name}`)"))
        };
        let Some(obstacle) = obstacle else { return Ok(results) };
        let advice = if self.inputs.is_empty() { ", or pass --force to write there" } else { "" };
        Err(FileError::new(&self.path, format!("{obstacle}; choose another folder{advice}")))
    }
}

/// Keeps other runs out of a folder until the result is dropped, where folders can be locked.
fn wait_for_turn(folder: &Path) -> Option<File> {
    let handle = File::open(folder).ok()?;
    handle.lock().ok()?;
    Some(handle)
}

/// The names in a folder, but for unfinished work. A folder that is not there has none.
fn names_in(folder: &Path) -> Result<Vec<String>, FileError> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(FileError::system(folder))?,
    };
    let mut names = Vec::new();
    for entry in entries {
        let name = entry.map_err(FileError::system(folder))?.file_name();
        names.push(name.to_string_lossy().into_owned());
    }
    names.retain(|name| !name.starts_with(UNFINISHED));
    Ok(names)
}

/// The names in `folder` that are one of `files`, by whatever path or link.
fn names_among(folder: &Path, files: &[PathBuf]) -> Result<Vec<String>, FileError> {
    // Opening a pipe could wait for ever.
    let identify = |path: &Path| match path.to_str() {
        Some("-") => Handle::stdin().ok(),
        _ => path.is_file().then(|| Handle::from_path(path).ok()).flatten(),
    };
    let mut names = names_in(folder)?;
    // A handle keeps its file open, and there may be thousands, so only their hashes are kept.
    let hasher = RandomState::new();
    let fingerprint = |path: &Path| identify(path).map(|handle| hasher.hash_one(handle));
    let wanted: HashSet<u64> = files.iter().filter_map(|file| fingerprint(file)).collect();
    names.retain(|name| fingerprint(&folder.join(name)).is_some_and(|own| wanted.contains(&own)));
    Ok(names)
}
