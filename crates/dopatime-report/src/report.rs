//! A report: one self-contained page, with its figures beside it.

use base64::Engine;
use dopatime_io::{FileError, Folder, Format, write_table};
use dopatime_runner::Table;
use minijinja::value::Serde;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Figure;
use crate::page_table::PageTable;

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
    /// What the reader must know before anything else in it.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Its text.
    pub paragraphs: Vec<String>,
    /// Its figures, after the text.
    pub figures: Vec<Figure>,
    /// Its tables, after the figures.
    pub tables: Vec<Table>,
    /// Long or wide tables, which a page shows when the reader opens them.
    #[serde(default)]
    pub folded: Vec<Table>,
    /// The names of the tables whose files have all its numbers.
    #[serde(default)]
    pub files: Vec<String>,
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

impl Report {
    /// Every figure, in order.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.sections.iter().flat_map(|section| &section.figures)
    }

    /// The page, which needs no other file.
    pub fn html(&self) -> Result<String, ReportError> {
        let figures: Vec<&Figure> = self.figures().collect();
        self.page(figures.into_par_iter().map(Figure::svg).collect())
    }

    /// The page, given each figure's SVG in order.
    fn page(&self, svgs: Vec<String>) -> Result<String, ReportError> {
        let mut svgs = svgs.into_iter();
        let mut figure = |figure: &Figure| {
            json!({
                "name": figure.name,
                "title": figure.title,
                "caption": figure.caption,
                "findings": figure.findings,
                "is_wide": figure.panels.is_some(),
                "svg": svgs.next().map(|svg| base64::engine::general_purpose::STANDARD.encode(svg)),
            })
        };
        let section = |section: &Section| {
            json!({
                "heading": section.heading,
                "warnings": section.warnings,
                "paragraphs": section.paragraphs,
                "figures": Vec::from_iter(section.figures.iter().map(&mut figure)),
                "tables": Vec::from_iter(section.tables.iter().map(PageTable::new)),
                "folded": Vec::from_iter(section.folded.iter().map(PageTable::new)),
                "files": section.files,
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
        let mut svgs = Vec::new();
        for figures in figures.chunks(32) {
            let drawn: Vec<_> = figures.par_iter().map(|figure| FigureFiles::new(figure)).collect();
            for (Figure { name, .. }, files) in figures.iter().zip(drawn) {
                let FigureFiles { svg, png, csv } = files?;
                folder.write(&format!("{name}.svg"), svg.as_bytes())?;
                folder.write(&format!("{name}.png"), &png)?;
                folder.write(&format!("{name}.csv"), &csv)?;
                svgs.push(svg);
            }
        }
        Ok(folder.write("report.html", self.page(svgs)?.as_bytes())?)
    }
}

/// The contents of a figure's files.
struct FigureFiles {
    svg: String,
    png: Vec<u8>,
    csv: Vec<u8>,
}

impl FigureFiles {
    fn new(figure: &Figure) -> Result<Self, ReportError> {
        let mut csv = Vec::new();
        write_table(&figure.table(), Format::Csv, &mut csv)
            .map_err(FileError::system(&figure.name))?;
        let svg = figure.svg();
        Ok(Self { png: figure.png_of(&svg)?, svg, csv })
    }
}
