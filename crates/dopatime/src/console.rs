//! Standard output, standard error, and the folder of `--out`.

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dopatime_io::{FileError, Folder, Format, Overwrite, TableWriter};
use dopatime_report::Report;
use dopatime_tasks::Datum;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::job::{Fill, Halt, Output};
use crate::request::Request;

/// A progress bar, which shows only on a terminal and only once a run has proved slow.
pub(crate) struct Progress {
    bar: ProgressBar,
    started: Instant,
    shown: OnceLock<()>,
}

impl Progress {
    pub fn new() -> Self {
        Self { bar: ProgressBar::hidden(), started: Instant::now(), shown: OnceLock::new() }
    }

    pub fn advance(&self, work: u64) {
        self.bar.inc(work);
        if self.started.elapsed() > Duration::from_millis(500) {
            self.shown.get_or_init(|| {
                let template = if self.bar.length() > Some(0) {
                    "{wide_bar} {percent}%, {eta} left"
                } else {
                    "{spinner} {elapsed}"
                };
                self.bar.set_style(
                    ProgressStyle::with_template(template).expect("the template is valid"),
                );
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            });
        }
    }

    /// Clears the bar for good.
    fn hide(&self) {
        self.shown.get_or_init(|| ());
        self.bar.finish_and_clear();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.hide();
    }
}

/// Standard output, which makes way for the progress bar on a shared terminal.
struct Stdout<'a>(Option<&'a ProgressBar>);

impl Write for Stdout<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let write = || std::io::stdout().write(bytes);
        self.0.map_or_else(write, |bar| bar.suspend(write))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        std::io::stdout().flush()
    }
}

pub(crate) struct Console<'a> {
    /// The table for standard output, and its format.
    shown: Option<(&'static str, Format)>,
    pub folder: Option<Folder>,
    /// The tables for the folder.
    pub saved: Vec<&'static str>,
    progress: &'a Progress,
    has_report: bool,
}

impl<'a> Console<'a> {
    /// Without a `format` it prints nothing, notes included.
    pub fn new(
        request: &Request,
        format: Option<Format>,
        folder: Option<(&Path, Overwrite)>,
        progress: &'a Progress,
    ) -> Result<Self> {
        let shown = format.map(|format| (request.table, format));
        let mut console =
            Self { shown, folder: None, saved: Vec::new(), progress, has_report: false };
        request.notes.iter().for_each(|note| console.note(note));
        if let Some((path, overwrite)) = folder {
            let (folder, saved, note) = request.folder(path, overwrite)?;
            (console.folder, console.saved) = (Some(folder), saved);
            note.iter().for_each(|note| console.note(note));
        }
        Ok(console)
    }

    /// Puts the folder in place, and tells whether it has a report.
    pub fn finish(self) -> Result<bool> {
        self.progress.hide();
        self.folder.map(Folder::commit).transpose()?;
        Ok(self.has_report)
    }
}

impl Output for Console<'_> {
    fn wants(&self, table: &str) -> bool {
        self.shown.is_some_and(|(shown, _)| shown == table) || self.saved.contains(&table)
    }

    fn wants_report(&self) -> bool {
        self.folder.is_some()
    }

    fn table(&mut self, name: &str, columns: &[String], fill: &mut Fill) -> Result<()> {
        let stdout = Stdout(std::io::stdout().is_terminal().then_some(&self.progress.bar));
        let mut shown = (self.shown.filter(|&(shown, _)| shown == name))
            .map(|(_, format)| TableWriter::new(stdout, format, columns))
            .transpose()?;
        let file_name = format!("{name}.csv");
        let failed = FileError::system(
            self.folder.as_ref().map(|folder| folder.destination(&file_name)).unwrap_or_default(),
        );
        let mut saved = match &mut self.folder {
            Some(folder) if self.saved.contains(&name) => Some(
                TableWriter::new(folder.file(&file_name)?, Format::Csv, columns)
                    .map_err(&failed)?,
            ),
            _ => None,
        };
        // A reader that has seen enough ends the run, unless there is a folder to finish.
        let carries_on =
            |error: &std::io::Error| error.kind() == ErrorKind::BrokenPipe && self.folder.is_some();
        let check = |result: std::io::Result<()>| match result {
            Err(error) if carries_on(&error) => Ok(false),
            result => result.map(|()| true).context("standard output"),
        };
        let mut write = |row: &[Datum]| -> Result<()> {
            if let Some(writer) = &mut shown
                && !check(writer.row(row))?
            {
                shown = None;
            }
            Ok(saved.as_mut().map_or(Ok(()), |writer| writer.row(row)).map_err(&failed)?)
        };
        let mut halt = Halt::default();
        let outcome = fill(&mut |row| halt.unless(write(row)));
        halt.or(outcome)?;
        check(shown.map_or(Ok(()), TableWriter::finish))?;
        Ok(saved.map_or(Ok(()), TableWriter::finish).map_err(failed)?)
    }

    fn report(&mut self, report: Report) -> Result<()> {
        self.has_report = true;
        Ok(self.folder.as_mut().map_or(Ok(()), |folder| report.write(folder))?)
    }

    fn note(&mut self, note: &str) {
        if self.shown.is_some() {
            let note = note.replace(char::is_control, " ");
            self.progress.bar.suspend(|| writeln!(std::io::stderr(), "note: {note}").ok());
        }
    }

    fn expect(&mut self, work: u64) {
        self.progress.bar.set_length(work);
    }
}
