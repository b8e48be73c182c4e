//! `dopatime import`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use dopatime_fit::Needs;
use dopatime_io::DataSummary;
use dopatime_io::data::{Frames, Reading};
use dopatime_io::import::{COLUMNS, Cuts, EventColumns, Imported, MedpcLayout};
use dopatime_report::{Report, Section};
use dopatime_runner::{Options, Shard};
use dopatime_tasks::data::Outline;

use super::{SKIPPED, skipped_stream};
use crate::job::{Job, Output, Part, Source, Stream, TakePart};
use crate::request::{EventOptions, MedpcOptions};

const RESPONSES: &str = "responses";
/// The report shows this many notes.
const MOST_NOTES: usize = 30;

enum Files {
    Medpc { layout: MedpcLayout, paths: Vec<PathBuf> },
    Events { columns: EventColumns, reading: Reading },
}

/// It reads everything before it writes a row, so that a mistake never leaves half a table in a pipe.
pub(super) struct Import {
    files: Files,
    cuts: Cuts,
    imported: Option<Imported>,
}

impl Import {
    pub fn medpc(options: &MedpcOptions) -> Result<Self> {
        ensure!(!options.files.is_empty(), "name at least one file, or - for standard input");
        let files = Files::Medpc { layout: options.layout(), paths: options.files.clone() };
        Ok(Self { files, cuts: options.cuts()?, imported: None })
    }

    pub fn events(options: &EventOptions) -> Result<Self> {
        let files =
            Files::Events { columns: options.columns(), reading: options.reading.reading() };
        Ok(Self { files, cuts: options.cuts()?, imported: None })
    }

    fn imported(&self) -> Result<&Imported> {
        self.imported.as_ref().context("the files have not been read")
    }

    fn lists_skipped(&self) -> bool {
        matches!(&self.files, Files::Events { reading, .. } if reading.skip_corrupt)
    }
}

impl Job for Import {
    fn tables(&self) -> Vec<&'static str> {
        let mut tables = vec![RESPONSES, "sessions"];
        tables.extend(self.lists_skipped().then_some(SKIPPED));
        tables
    }

    fn load(&mut self, frames: &Frames) -> Result<Option<DataSummary>> {
        let cuts = self.cuts.clone();
        let imported = match &self.files {
            Files::Medpc { layout, paths } => layout.read(paths, cuts)?,
            Files::Events { columns, reading } => columns.read(reading, frames, cuts)?,
        };
        let outline = Outline { digest: imported.digest(), ..Outline::default() };
        let summary = DataSummary { outline, notes: imported.notes.clone() };
        self.imported = Some(imported);
        Ok(Some(summary))
    }

    fn parts(&self, _: Shard, _: Needs, _: &Options, take: &mut TakePart) -> Result<()> {
        let imported = self.imported()?;
        let mut section = Section::new("Sessions", "").listing(imported.sessions());
        for note in imported.notes.iter().take(MOST_NOTES) {
            section.paragraphs.push(format!("Note: {note}."));
        }
        take(Part::Report(Report { title: "Imported trials".into(), sections: vec![section] }))
    }

    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
        super::finished_report(source, output)
    }

    fn streams(&self) -> Vec<Stream<'_>> {
        let mut streams = vec![Stream {
            name: RESPONSES,
            columns: COLUMNS.map(Into::into).into(),
            length: None,
            rows: Box::new(|_, _, rows| Ok(self.imported()?.rows(rows)?)),
        }];
        if self.lists_skipped() {
            let skipped = self.imported.as_ref().map(|imported| &imported.skipped[..]);
            streams.push(skipped_stream(skipped.unwrap_or_default()));
        }
        streams
    }
}
