//! Tables from users' files and data frames, as rows that a reader can ask for values.
//!
//! A [`Source`](source::Source) gives one file's lines, whatever its format. A [`Scan`](scan::Scan)
//! goes through all the files, with their joins and tests, and accounts for every row.

pub(crate) mod account;
pub(crate) mod columns;
pub(crate) mod decode;
pub(crate) mod digest;
mod filter;
pub(crate) mod frame;
mod header;
mod join;
pub(crate) mod labels;
mod line;
mod list;
pub(crate) mod names;
pub(crate) mod number;
pub(crate) mod reading;
pub(crate) mod row;
pub(crate) mod row_test;
pub(crate) mod scan;
mod screen;
mod source;
mod text;
mod workbook;
