//! Which files to read, and which of their rows.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::decode::Encoding;
use super::number::Mark;
use super::row_test::RowTest;

/// Which files to read, and which of their rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    /// CSV, TSV or xlsx files, or `-` for standard input. A file's name is the column `file`.
    pub files: Vec<PathBuf>,
    /// Only rows that pass all of these are used.
    #[serde(rename = "where")]
    pub tests: Vec<RowTest>,
    /// Look-up tables whose columns are added, matched on the column names that they share.
    pub join: Vec<PathBuf>,
    /// Codes that mean no response, besides empty cells, `NA`, `NaN`, `None` and `null`.
    pub missing: Vec<String>,
    /// Whether to leave out, and list, each trial with an unreadable value.
    pub skip_corrupt: bool,
    /// The sheet to read, if several of a workbook's sheets have the columns.
    pub sheet: Option<String>,
    /// The decimal mark, if a file's numbers leave it in doubt.
    pub decimal: Option<Mark>,
    /// Whether the files have no header, so that their columns are named 1, 2 and so on.
    pub no_header: bool,
    /// The encoding of text files that have no byte order mark. It is otherwise guessed.
    pub encoding: Option<Encoding>,
}
