//! A report: one self-contained page, with its figures beside it.

use base64::Engine;
use dopatime_io::{FileError, Folder, Format, short_number, write_table};
use dopatime_runner::Table;
use dopatime_tasks::Datum;
use minijinja::value::Serde;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Figure;

/// A page shows this many rows of a table. Its file has them all.
const SHOWN_ROWS: usize = 200;

/// A report could not be made.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// A figure could not be drawn.
    #[error("a figure could not be drawn: {0}")]
    Drawing(String),
    /// The page could not be laid out.
    #[error(transparent)]
    Template(#[from] minijinja::Error),
    /// A file could not be written.
    #[error(transparent)]
    File(#[from] FileError),
}

/// A part of a [`Report`]. All its text is plain, and is shown as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// Its heading.
    pub heading: String,
    /// Its text.
    pub paragraphs: Vec<String>,
    /// Its figures, after the text.
    pub figures: Vec<Figure>,
    /// Its tables, after the figures.
    pub tables: Vec<Table>,
}

impl Section {
    /// A section with a heading and, unless it is empty, a paragraph.
    pub fn new(heading: impl Into<String>, text: impl Into<String>) -> Self {
        let paragraphs = Some(text.into()).filter(|text| !text.is_empty()).into_iter().collect();
        Self { heading: heading.into(), paragraphs, ..Self::default() }
    }

    /// Adds figures.
    #[must_use]
    pub fn showing(mut self, figures: impl IntoIterator<Item = Figure>) -> Self {
        self.figures.extend(figures);
        self
    }

    /// Adds a table.
    #[must_use]
    pub fn listing(mut self, table: Table) -> Self {
        self.tables.push(table);
        self
    }
}

/// A report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Its title.
    pub title: String,
    /// Its sections.
    pub sections: Vec<Section>,
}

fn table_for_page(table: &Table) -> serde_json::Value {
    let cell = |entry: &dopatime_runner::Entry| match entry.datum() {
        Datum::Text(text) => json!({ "text": text }),
        Datum::Flag(flag) => json!({ "text": flag.to_string() }),
        datum => {
            json!({ "text": datum.number().map(short_number).unwrap_or_default(), "number": true })
        }
    };
    let rows: Vec<Vec<_>> =
        table.rows().take(SHOWN_ROWS).map(|row| row.iter().map(cell).collect()).collect();
    let column = |name: &String| json!({ "text": name, "number": table.column(name).any(|datum| datum.number().is_some()) });
    let columns: Vec<_> = table.columns.iter().map(column).collect();
    json!({ "name": table.name, "columns": columns, "rows": rows, "cut": table.rows().len() > SHOWN_ROWS })
}

impl Report {
    /// Every figure, in order.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.sections.iter().flat_map(|section| &section.figures)
    }

    /// The page, which needs no other file.
    pub fn html(&self) -> Result<String, ReportError> {
        let figure = |figure: &Figure| {
            let svg = base64::engine::general_purpose::STANDARD.encode(figure.svg());
            json!({ "name": figure.name, "title": figure.title, "caption": figure.caption, "findings": figure.findings, "svg": svg })
        };
        let section = |section: &Section| {
            json!({
                "heading": section.heading,
                "paragraphs": section.paragraphs,
                "figures": section.figures.par_iter().map(figure).collect::<Vec<_>>(),
                "tables": section.tables.iter().map(table_for_page).collect::<Vec<_>>(),
            })
        };
        let sections: Vec<_> = self.sections.iter().map(section).collect();
        let page = json!({ "title": self.title, "sections": sections, "version": env!("CARGO_PKG_VERSION") });
        // The name's ending is what turns escaping on.
        Ok(minijinja::Environment::new().render_named_str(
            "report.html",
            include_str!("report.html"),
            Serde(page),
        )?)
    }

    /// Writes `report.html`, and each figure as SVG, PNG and CSV.
    pub fn write(&self, folder: &mut Folder) -> Result<(), ReportError> {
        let figures: Vec<&Figure> = self.figures().collect();
        let draw = |figure: &&Figure| {
            let mut csv = Vec::new();
            write_table(&figure.table(), Format::Csv, &mut csv)
                .map_err(FileError::system(&figure.name))?;
            Ok::<_, ReportError>([
                ("svg", figure.svg().into_bytes()),
                ("png", figure.png()?),
                ("csv", csv),
            ])
        };
        for figures in figures.chunks(32) {
            for (figure, files) in
                figures.iter().zip(figures.par_iter().map(draw).collect::<Vec<_>>())
            {
                files?.iter().try_for_each(|(ending, bytes)| {
                    folder.write(&format!("{}.{ending}", figure.name), bytes)
                })?;
            }
        }
        Ok(folder.write("report.html", self.html()?.as_bytes())?)
    }
}
