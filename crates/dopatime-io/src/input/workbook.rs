//! A table in a sheet of an xlsx workbook.

use std::collections::VecDeque;
use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use dopatime_runner::Entry;
use dopatime_tasks::{Datum, find_name};
use foldhash::HashMap;

use super::digest::Digest;
use super::header::{HEADER_WITHIN, Likeness, Search};
use super::line::Line;
use crate::FileError;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// The columns that Excel has.
const MAX_COLUMNS: u32 = 16_384;

/// A cell that has a value. A sheet may be vast and nearly empty, so only those are held.
struct Cell {
    /// Counted from 0, as the column is.
    row: u32,
    column: u32,
    value: Entry,
}

#[derive(Default)]
pub(super) struct Sheet {
    /// The cells not yet given, row by row.
    cells: VecDeque<Cell>,
    /// The last row of each range of merged cells, by its first row and column.
    merged: HashMap<(u32, u32), u32>,
    /// The merged cells that reach further down, each with its last row.
    reaching: Vec<Cell>,
    pub digest: Digest,
}

/// A date or a time as text. It is never a number: Excel turns a typed 1.5 into a date in some
/// countries, and counts time in days.
fn date_text(moment: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let fraction = if milli > 0 { format!(".{milli:03}") } else { String::new() };
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let hours = 24 * days as u64 + u64::from(hour);
        return format!("{hours:02}:{minute:02}:{second:02}{fraction}");
    }
    let text = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{fraction}");
    text.trim_end_matches("T00:00:00").into()
}

fn entry(value: &DataRef) -> Option<Entry> {
    Some(match value {
        DataRef::Empty => return None,
        DataRef::Int(x) => Datum::Whole(*x).into(),
        DataRef::Float(x) => Datum::Real(*x).into(),
        DataRef::Bool(flag) => Datum::Flag(*flag).into(),
        DataRef::SharedString(text) => Datum::Text(text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Datum::Text(text).into()
        }
        DataRef::DateTime(moment) => Datum::Text(&date_text(moment)).into(),
        DataRef::Error(error) => Datum::Text(&error.to_string()).into(),
    })
}

/// A sheet that may hold the table, and the line at which that would start.
struct Candidate {
    sheet: String,
    line: u64,
    likeness: Likeness,
}

impl Sheet {
    /// Finds the table in a workbook, and returns it with its first line.
    pub fn open(name: &str, bytes: Vec<u8>, search: Search) -> Result<(Self, Line), FileError> {
        let mut book = Workbook::new(Cursor::new(bytes)).map_err(|error| {
            FileError::new(name, format!("it is not a readable xlsx workbook ({error})"))
        })?;
        let chosen = choose_sheet(name, &mut book, search)?;
        let mut sheet = Self::load(name, &mut book, &chosen.sheet, usize::MAX)?;
        let merged = book.merge_cells_by_sheet_name(&chosen.sheet);
        for range in merged.map_err(damaged(name, &chosen.sheet))? {
            let (last_row, _) = range.end;
            sheet.merged.insert(range.start, last_row);
        }
        let mut first = Line::default();
        while first.number < chosen.line && sheet.next(&mut first) {}
        // A heading that is merged down over two rows is no value.
        sheet.reaching.retain(|_| !search.has_header);
        Ok((sheet, first))
    }

    fn load(
        name: &str,
        book: &mut Workbook,
        sheet: &str,
        most_rows: usize,
    ) -> Result<Self, FileError> {
        let mut reader = book.worksheet_cells_reader(sheet).map_err(damaged(name, sheet))?;
        let mut cells = VecDeque::<Cell>::new();
        let mut rows = 0;
        while let Some(cell) = reader.next_cell().map_err(damaged(name, sheet))? {
            let Some(value) = entry(cell.get_value()) else { continue };
            let (row, column) = cell.get_position();
            let is_early = |last: &Cell| (row, column) <= (last.row, last.column);
            if column >= MAX_COLUMNS || cells.back().is_some_and(is_early) {
                let cause = "its cells are out of order; open it and save it again";
                return Err(FileError::new(name, cause).at(u64::from(row) + 1));
            }
            rows += usize::from(cells.back().is_none_or(|last| last.row != row));
            if rows > most_rows {
                break;
            }
            cells.push_back(Cell { row, column, value });
        }
        Ok(Self { cells, ..Self::default() })
    }

    /// Reads the next row that has any value into `line`, unless the sheet has ended.
    pub fn next(&mut self, line: &mut Line) -> bool {
        let Some(row) = self.cells.front().map(|cell| cell.row) else { return false };
        self.reaching.retain(|merged| merged.row >= row);
        let own_count = self.cells.iter().take_while(|cell| cell.row == row).count();
        let own: Vec<_> = self.cells.drain(..own_count).collect();

        let mut cells: Vec<_> = self.reaching.iter().chain(&own).collect();
        cells.sort_by_key(|cell| cell.column);
        cells.dedup_by_key(|cell| cell.column);
        line.clear();
        line.number = u64::from(row) + 1;
        for cell in cells {
            (line.len()..cell.column as usize).for_each(|_| line.push(Datum::Empty));
            line.push(cell.value.datum());
        }
        for cell in &line.cells {
            self.digest.add(cell.as_bytes());
            self.digest.add(b"\t");
        }
        self.digest.add(b"\n");

        for cell in own {
            if let Some(&last_row) = self.merged.get(&(row, cell.column)) {
                self.reaching.push(Cell { row: last_row, ..cell });
            }
        }
        true
    }
}

fn damaged(name: &str, sheet: &str) -> impl Fn(calamine::XlsxError) -> FileError {
    move |error| FileError::new(name, format!("sheet `{sheet}` cannot be read: {error}"))
}

/// The sheet that the user named, or else the visible ones.
fn sheets_to_search(name: &str, book: &Workbook, search: Search) -> Result<Vec<String>, FileError> {
    let sheets = book.sheets_metadata().iter().filter(|one| one.typ == SheetType::WorkSheet);
    let Some(named) = search.sheet else {
        let visible = sheets.filter(|one| one.visible == SheetVisible::Visible);
        return Ok(visible.map(|one| one.name.clone()).collect());
    };
    let names: Vec<_> = sheets.map(|one| one.name.as_str()).collect();
    let found = find_name("sheet", named, names.iter().copied());
    Ok(vec![names[found.map_err(|error| FileError::new(name, error))?].into()])
}

fn choose_sheet(name: &str, book: &mut Workbook, search: Search) -> Result<Candidate, FileError> {
    let mut candidates = Vec::new();
    for sheet in sheets_to_search(name, book, search)? {
        let rows = if search.has_header { HEADER_WITHIN } else { 1 };
        let mut top = Sheet::load(name, book, &sheet, rows)?;
        let mut best: Option<Candidate> = None;
        let mut line = Line::default();
        while top.next(&mut line) {
            let likeness =
                if search.has_header { search.likeness(line.iter()) } else { Likeness::default() };
            if best.as_ref().is_none_or(|best| likeness > best.likeness) {
                best = Some(Candidate { sheet: sheet.clone(), line: line.number, likeness });
            }
        }
        candidates.extend(best);
    }
    let most = candidates.iter().map(|one| one.likeness.wanted_names).max();
    let most = most.ok_or_else(|| FileError::new(name, "it is empty"))?;
    candidates.retain(|one| one.likeness.wanted_names == most);
    if candidates.len() > 1 && (most > 0 || !search.has_header) {
        let sheets: Vec<_> = candidates.iter().map(|one| one.sheet.as_str()).collect();
        let sheets = sheets.join(", ");
        let cause = format!("several sheets have the columns ({sheets}); choose one with --sheet");
        return Err(FileError::new(name, cause));
    }
    Ok(candidates.swap_remove(0))
}
