//! Laboratories' data files: CSV, TSV and xlsx, as people save them.
//!
//! ```
//! use dopatime_io::data::{BisectionColumns, Frames, Selection};
//!
//! let file = tempfile::NamedTempFile::new()?;
//! std::fs::write(&file, "Pilot study\nDuration;Response\n0,4;S\n0,8;L\n0,6;NA\n")?;
//!
//! let mut selection = Selection::default();
//! selection.reading.files.push(file.path().display().to_string());
//! let data = BisectionColumns::default().read(&selection, &Frames::new())?;
//! assert_eq!(data.sets[0].1.observed()[1].x, 0.8);
//! assert_eq!(data.notes, ["of 3 rows, left out 1 with no `Response`"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod bisection;
mod cells;
mod filter;
mod join;
pub(crate) mod labels;
mod mfft;
pub(crate) mod number;
mod peak;
mod repeats;
pub(crate) mod row;
pub(crate) mod scan;
mod sorter;
pub(crate) mod source;
pub(crate) mod text;
mod workbook;

use dopatime_tasks::Datum;
use serde::{Deserialize, Serialize};

pub use self::bisection::BisectionColumns;
pub use self::mfft::MfftColumns;
pub use self::number::Mark;
pub use self::peak::{PeakColumns, PeakData};

/// A column of a table in memory.
#[derive(Clone, Debug, PartialEq)]
pub enum Series {
    /// Whole numbers.
    Whole(Vec<i64>),
    /// Numbers, with NaN for none.
    Real(Vec<f64>),
    /// Places in a list of texts, with any other number for none.
    Text(Vec<i64>, Vec<String>),
}

impl Series {
    fn get(&self, row: usize) -> Option<Datum<'_>> {
        Some(match self {
            Self::Whole(values) => Datum::Whole(*values.get(row)?),
            Self::Real(values) => Some(*values.get(row)?).filter(|x| !x.is_nan()).into(),
            Self::Text(places, texts) => {
                texts.get(*places.get(row)? as usize).map(String::as_str).into()
            }
        })
    }

    /// Whether two rows have the same value.
    fn same(&self, a: usize, b: usize) -> bool {
        match self {
            Self::Whole(values) | Self::Text(values, _) => values.get(a) == values.get(b),
            Self::Real(values) => {
                values.get(a).map(|x| x.to_bits()) == values.get(b).map(|x| x.to_bits())
            }
        }
    }
}

/// Tables in memory, by named columns. Each stands in for the file that has its name.
pub type Frames = std::collections::HashMap<String, Vec<(String, Series)>>;

/// Which files to read, and which of their rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Reading {
    /// CSV, TSV or xlsx files, or - for standard input. A file's name is the column `file`
    #[cfg_attr(feature = "clap", arg(value_name = "FILE"))]
    pub files: Vec<String>,
    /// Use only rows where this holds: `COL=A,B`, `COL!=A,B`, `COL<X` or `COL>X`
    #[cfg_attr(feature = "clap", arg(long = "where", value_name = "TEST"))]
    #[serde(rename = "where")]
    pub tests: Vec<String>,
    /// Add the columns of a look-up table, matched on the column names that it shares
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub join: Vec<String>,
    /// Codes that mean no response, besides empty cells, NA, NaN, None and null
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "VALUE,...", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub missing: Vec<String>,
    /// Leave out, and list, each trial with an unreadable value
    #[cfg_attr(feature = "clap", arg(long))]
    pub skip_corrupt: bool,
    /// The sheet to read, if several of a workbook's sheets have the columns
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub sheet: Option<String>,
    /// The decimal mark, if a file's numbers leave it in doubt
    #[cfg_attr(feature = "clap", arg(long, value_name = "MARK", ignore_case = true))]
    pub decimal: Option<Mark>,
}

/// Which rows to read, and how to sort them into sets that are analysed apart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Selection {
    /// The files and rows.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub reading: Reading,
    /// Analyse each combination of these columns' values apart
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL,...", value_delimiter = ','))]
    pub by: Vec<String>,
    /// Analyse each subject in this column apart, and add the tables groups and contrasts
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub subject: Option<String>,
}

/// How data are laid out, apart from the data themselves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outline {
    /// The columns that tell the sets apart.
    pub columns: Vec<String>,
    /// The place among those of the column of subjects.
    pub subject: Option<usize>,
    /// The place among those of the column of intervals.
    pub interval: Option<usize>,
    /// The columns that tell a set's trials apart.
    pub trial: Vec<String>,
    /// A hash of the values that were read, which shows whether they have changed.
    pub digest: String,
}

/// Data in sets, such as one for each subject and condition.
#[derive(Clone, Debug)]
pub struct Dataset<T> {
    /// Their layout.
    pub outline: Outline,
    /// Each set's labels and data, in order of the labels.
    pub sets: Vec<(Vec<String>, T)>,
    /// What the user should know, such as how many rows were left out.
    pub notes: Vec<String>,
}
