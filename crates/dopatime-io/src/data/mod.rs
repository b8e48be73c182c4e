//! Laboratories' data files: CSV, TSV and xlsx, as people save them.
//!
//! A task declares its columns in a [`DataLayout`], and [`read`] finds them in a user's files.
//!
//! ```
//! use dopatime_io::data::{Frames, Selection, read};
//! use dopatime_tasks::data::*;
//!
//! const fn column(name: &'static str, usual: &'static [&'static str]) -> Column {
//!     Column { keyword: Keyword { name, kind: KeywordKind::Text, placeholder: "COL", help: "" }, usual }
//! }
//! const LAYOUT: DataLayout = DataLayout {
//!     variables: &[Variable { column: column("duration", &["duration"]), check: |_| Ok(()) }],
//!     response: Response::Choice(Choice {
//!         column: column("response", &["response"]),
//!         codes: &[["S", "L"]],
//!         naming: None,
//!     }),
//!     order: Order::Ignored,
//!     subjects: None,
//! };
//!
//! let file = tempfile::NamedTempFile::new()?;
//! std::fs::write(&file, "Pilot study\nDuration;Key\n0,4;S\n0,8;L\n0,6;NA\n")?;
//!
//! let mut selection = Selection::default();
//! selection.reading.files.push(file.path().into());
//! let keywords = Keywords::default().with("response", "key");
//! let data = read(&LAYOUT, &keywords, &selection, &Frames::new())?;
//!
//! let Observations::Rows(rows) = &data.sets[0].observations else { unreachable!() };
//! assert_eq!(rows[1].variables[0], 0.8);
//! assert_eq!(data.notes, ["of 3 rows, left out 1 with no `Key`"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod codes;
mod conditions;
mod fields;
mod keywords;
mod oddities;
mod pool;
mod rows;
mod selection;
mod sorter;
mod time_notes;
mod timed_columns;
mod times;

use dopatime_tasks::data::{DataLayout, Dataset, Keywords, Response};

pub use self::selection::Selection;
use crate::FileError;
pub use crate::input::account::skipped_table;
pub use crate::input::decode::Encoding;
pub use crate::input::digest::has_changed;
pub use crate::input::frame::{Frame, Frames, Series};
pub use crate::input::number::Mark;
pub use crate::input::reading::Reading;
pub use crate::input::row_test::RowTest;
use crate::input::scan::Scan;

/// Reads the selected rows into sets. `keywords` say where the files have the `layout`'s columns.
pub fn read(
    layout: &DataLayout,
    keywords: &Keywords,
    selection: &Selection,
    frames: &Frames,
) -> Result<Dataset, FileError> {
    let mut wanted = keywords::column_names(layout, keywords);
    wanted.extend(selection.column_names().map(Into::into));
    let scan = Scan::open(&selection.reading, frames, &wanted)?;
    match layout.response {
        Response::Choice(choice) => rows::read(scan, layout, choice.column, keywords, selection),
        Response::Quantity(column) => rows::read(scan, layout, column, keywords, selection),
        Response::Times => times::read(scan, layout, keywords, selection),
    }
}
