//! Results on their way to standard output and to the folder of `--out`.

use std::io::ErrorKind;

use anyhow::{Context, Result};
use dopatime_io::{FileError, Folder, Format, TableWriter};
use dopatime_report::Report;
use dopatime_tasks::Datum;

use crate::callback::write_rows;
use crate::job::{Fill, Output};
use crate::progress::Progress;

/// The table for standard output.
#[derive(Clone, Copy)]
pub(crate) struct Printed {
    pub table: &'static str,
    pub format: Format,
}

/// A folder, and the tables that go into it.
pub(crate) struct Saved {
    pub folder: Folder,
    pub tables: Vec<&'static str>,
    /// The tables that are too long to write unasked, each with its length.
    pub left_out: Vec<String>,
}

pub(crate) struct Console<'a> {
    /// With none, it prints no notes either.
    pub printed: Option<Printed>,
    pub saved: Option<Saved>,
    pub progress: &'a Progress,
}

impl Console<'_> {
    fn format_of(&self, table: &str) -> Option<Format> {
        self.printed.filter(|printed| printed.table == table).map(|printed| printed.format)
    }

    /// Puts any folder in place.
    pub fn finish(self) -> Result<()> {
        self.progress.hide();
        Ok(self.saved.map_or(Ok(()), |saved| saved.folder.commit())?)
    }
}

impl Output for Console<'_> {
    fn wants(&self, table: &str) -> bool {
        self.format_of(table).is_some()
            || self.saved.as_ref().is_some_and(|saved| saved.tables.contains(&table))
    }

    fn wants_report(&self) -> bool {
        self.saved.is_some()
    }

    fn table(&mut self, name: &str, columns: &[String], fill: &mut Fill) -> Result<()> {
        let mut printer = None;
        if let Some(format) = self.format_of(name) {
            printer = Some(TableWriter::new(self.progress.stdout(), format, columns)?);
        }
        let mut file = None;
        if let Some(Saved { folder, tables, .. }) = &mut self.saved
            && tables.contains(&name)
        {
            let file_name = format!("{name}.csv");
            let failed = FileError::system(folder.destination(&file_name));
            let writer = TableWriter::new(folder.file(&file_name)?, Format::Csv, columns);
            file = Some((writer.map_err(&failed)?, failed));
        }

        // A reader that has seen enough ends the run, unless there is a folder to finish.
        let has_folder = self.saved.is_some();
        let still_open = |printing: std::io::Result<()>| match printing {
            Err(error) if error.kind() == ErrorKind::BrokenPipe && has_folder => Ok(false),
            printing => printing.map(|()| true).context("standard output"),
        };
        write_rows(fill, |row: &[Datum]| {
            if let Some(writer) = &mut printer
                && !still_open(writer.row(row))?
            {
                printer = None;
            }
            if let Some((writer, failed)) = &mut file {
                writer.row(row).map_err(&*failed)?;
            }
            Ok(())
        })?;

        if let Some(writer) = printer {
            still_open(writer.finish())?;
        }
        if let Some((writer, failed)) = file {
            writer.finish().map_err(failed)?;
        }
        Ok(())
    }

    fn report(&mut self, report: Report) -> Result<()> {
        Ok(self.saved.as_mut().map_or(Ok(()), |saved| report.write(&mut saved.folder))?)
    }

    fn file(&mut self, name: &'static str, text: &str) -> Result<()> {
        if let Some(saved) = &mut self.saved
            && saved.folder.write_unless_changed(name, text.as_bytes())?
        {
            self.note(&format!("{name} has been changed, and is kept; --force writes it afresh"));
        }
        Ok(())
    }

    fn note(&mut self, note: &str) {
        if self.printed.is_some() {
            self.progress.print(&format!("note: {}", note.replace(char::is_control, " ")));
        }
    }

    fn expect(&mut self, work: u64) {
        self.progress.expect(work);
    }
}
