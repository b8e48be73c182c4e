//! The options of every command that reads tables.

use std::path::{Path, PathBuf};

use clap::Args;
use dopatime_io::data::{Encoding, Mark, Reading, RowTest};
use serde::{Deserialize, Serialize};

/// Which files to read, and which of their rows.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadingOptions {
    /// CSV, TSV or xlsx files, or - for standard input. A file's name is the column `file`
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Use only rows where this holds: `COL=A,B`, `COL!=A,B`, `COL<X` or `COL>X`
    #[arg(long = "where", value_name = "TEST")]
    #[serde(rename = "where")]
    pub tests: Vec<RowTest>,
    /// Add the columns of a look-up table, matched on the column names that it shares
    #[arg(long, value_name = "FILE")]
    pub join: Vec<PathBuf>,
    /// Codes that mean no response, besides empty cells, NA, NaN, None and null
    #[arg(long, value_name = "VALUE,...", value_delimiter = ',', allow_hyphen_values = true)]
    pub missing: Vec<String>,
    /// Leave out each trial with an unreadable value, and list those in the table skipped
    #[arg(long)]
    pub skip_corrupt: bool,
    /// The sheet to read, if several of a workbook's sheets have the columns
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The decimal mark, point or comma, if a file's numbers leave it in doubt
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Mark>,
    /// The files have no header, so their columns are named 1, 2, ...
    #[arg(long)]
    pub no_header: bool,
    /// The files' text encoding, such as windows-1252, if it is not found rightly
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
}

impl ReadingOptions {
    pub(crate) fn sources(&self) -> Vec<&Path> {
        self.files.iter().chain(&self.join).map(PathBuf::as_path).collect()
    }

    pub(crate) fn reading(&self) -> Reading {
        let Self { files, tests, join, missing, skip_corrupt, sheet, decimal, no_header, encoding } =
            self.clone();
        Reading { files, tests, join, missing, skip_corrupt, sheet, decimal, no_header, encoding }
    }
}
