//! `dopatime import`.

use anyhow::{Context, Result};
use clap::Args;
use dopatime_fit::Detail;
use dopatime_io::Record;
use dopatime_io::data::{Frames, Reading};
use dopatime_io::import::{COLUMNS, Cuts, EventColumns, Imported, read_medpc};
use dopatime_report::{Report, Section};
use dopatime_runner::{Options, Shard};
use dopatime_tasks::Rows;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::job::{Job, Output, Part, Source, Stream, Take};

#[derive(Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
struct CutOptions {
    /// The seconds in one unit of the file's times, such as 0.1 or 0.01 [default for events: 1]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = dopatime_fit::finite)]
    tick: Option<f64>,
    /// A kind of trial, by its codes for start, end and response. Each may be a list with commas
    #[arg(long, value_name = "NAME=START:END:RESPONSE")]
    trial_type: Vec<String>,
}

impl CutOptions {
    fn cuts(&self, usual_tick: Option<f64>) -> Result<Cuts> {
        let tick = self
            .tick
            .or(usual_tick)
            .context("give --tick, the seconds in one unit of the array's times")?;
        Ok(Cuts::new(
            self.trial_type.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
            tick,
        )?)
    }
}

#[derive(Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct MedpcOptions {
    /// MED-PC's annotated text files, or - for standard input
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// The letter of the array that holds TIME.CODE values
    #[arg(long, value_name = "LETTER")]
    array: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    cuts: CutOptions,
}

#[derive(Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct EventOptions {
    #[command(flatten)]
    #[serde(flatten)]
    columns: EventColumns,
    #[command(flatten)]
    #[serde(flatten)]
    cuts: CutOptions,
    #[command(flatten, next_help_heading = "Data")]
    #[serde(flatten)]
    reading: Reading,
}

/// It reads everything before it writes a row, so that a mistake never leaves half a table in a pipe.
#[derive(Default)]
pub(super) struct Import(Option<Imported>);

impl Import {
    fn imported(&self) -> Result<&Imported> {
        self.0.as_ref().context("the files have not been read")
    }
}

impl Job for Import {
    fn tables(&self) -> Vec<&'static str> {
        vec!["responses", "sessions"]
    }

    fn load(&mut self, frames: &Frames, record: &mut Record) -> Result<Vec<String>> {
        let imported = if record.command.as_deref() == Some("import medpc") {
            let MedpcOptions { files, array, cuts } = super::options(record)?;
            anyhow::ensure!(!files.is_empty(), "name at least one file, or - for standard input");
            read_medpc(
                &files,
                &array.context("give --array, the letter of the array of TIME.CODE values")?,
                cuts.cuts(None)?,
            )?
        } else {
            let EventOptions { columns, cuts, reading } = super::options(record)?;
            columns.read(&reading, frames, cuts.cuts(Some(1.0))?)?
        };
        record.options.insert("data".into(), json!({ "digest": imported.digest() }));
        Ok(self.0.insert(imported).notes.clone())
    }

    fn parts(&self, _: Shard, _: Detail, _: &Options, take: &mut Take) -> Result<()> {
        let mut section = Section::new("Sessions", "").listing(self.imported()?.sessions());
        section
            .paragraphs
            .extend(self.imported()?.notes.iter().take(30).map(|note| format!("Note: {note}.")));
        take(Part::Report(Report { title: "Imported trials".into(), sections: vec![section] }))
    }

    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
        super::finished_report(source, output)
    }

    fn stream(&self, table: &str) -> Option<Stream> {
        (table == "responses")
            .then(|| Stream { columns: COLUMNS.map(Into::into).into(), rows: 0.0 })
    }

    fn rows(&self, _: &str, _: Shard, _: &Options, rows: &mut Rows) -> Result<()> {
        Ok(self.imported()?.rows(rows)?)
    }
}
