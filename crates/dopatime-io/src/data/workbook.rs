//! A sheet of an xlsx workbook as rows of text.

use std::io::Cursor;
use std::ops::ControlFlow;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use dopatime_tasks::{Datum, find_name};

use super::cells::Record;
use super::source::{Each, HEAD, Line, likeness};
use crate::FileError;

type Workbook = Xlsx<Cursor<Vec<u8>>>;
/// The columns that Excel has.
const MAX_COLUMNS: u32 = 16_384;

fn push_cell(cells: &mut Record, value: &DataRef) {
    match value {
        DataRef::Int(x) => cells.push(Datum::Whole(*x)),
        DataRef::Float(x) => cells.push(Datum::Real(*x)),
        DataRef::Bool(flag) => cells.push(Datum::Flag(*flag)),
        DataRef::SharedString(text) => cells.push(Datum::Text(text)),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            cells.push(Datum::Text(text))
        }
        // Never as a number: Excel turns a typed 1.5 into a date in some countries, and counts time in days.
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let text = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
            cells.push(Datum::Text(text.trim_end_matches("T00:00:00")));
        }
        DataRef::Error(error) => cells.push(Datum::Text(&error.to_string())),
        DataRef::Empty => cells.push(Datum::Text("")),
    }
}

/// Gives `each` the rows that have any value. It goes cell by cell, as a sheet may be vast and empty.
fn rows(
    name: &str,
    book: &mut Workbook,
    sheet: &str,
    mut each: impl FnMut(&Line) -> Result<ControlFlow<()>, FileError>,
) -> Result<(), FileError> {
    let damaged = |error| FileError::new(name, format!("sheet `{sheet}` cannot be read: {error}"));
    let mut reader = book.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut cells, mut row) = (Record::default(), 0);
    loop {
        let cell = reader.next_cell().map_err(damaged)?;
        let place = cell.as_ref().map(calamine::Cell::get_position);
        if place.is_none_or(|(next, _)| next != row) && cells.cells().len() > 0 {
            if each(&Line {
                number: u64::from(row) + 1,
                cells: cells.cells(),
                separator: None,
                repeats: None,
            })?
            .is_break()
            {
                return Ok(());
            }
            cells.clear();
        }
        let Some((cell, (next, column))) = cell.zip(place) else { return Ok(()) };
        row = next;
        if (column as usize) < cells.cells().len() || column >= MAX_COLUMNS {
            return Err(FileError::new(
                name,
                "its cells are out of order; open it and save it again",
            )
            .at(u64::from(row) + 1));
        }
        if *cell.get_value() != DataRef::Empty {
            (cells.cells().len()..column as usize).for_each(|_| cells.push(Datum::Text("")));
            push_cell(&mut cells, cell.get_value());
        }
    }
}

pub(super) fn read(
    name: &str,
    bytes: Vec<u8>,
    sheet: Option<&str>,
    wanted: &[&str],
    each: &mut Each,
) -> Result<(), FileError> {
    let mut book = Workbook::new(Cursor::new(bytes)).map_err(|error| {
        FileError::new(name, format!("it is not a readable xlsx workbook ({error})"))
    })?;
    let sheets = book.sheets_metadata().iter().filter(|one| one.typ == SheetType::WorkSheet);
    let mut sheets: Vec<_> = sheets
        .filter(|one| sheet.is_some() || one.visible == SheetVisible::Visible)
        .map(|one| one.name.clone())
        .collect();
    if let Some(sheet) = sheet {
        let found = find_name("sheet", sheet, sheets.iter().map(String::as_str));
        sheets = vec![sheets.swap_remove(found.map_err(|error| FileError::new(name, error))?)];
    }

    let mut headers = Vec::new();
    for sheet in &sheets {
        let (mut header, mut seen) = (None, 0);
        rows(name, &mut book, sheet, |line| {
            let rank = likeness(line.cells.iter(), wanted);
            if header.is_none_or(|(best, _)| rank > best) {
                header = Some((rank, line.number));
            }
            seen += 1;
            Ok(if seen < HEAD.0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        headers.extend(header.map(|((found, _), number)| (found, number, sheet.as_str())));
    }
    let most = headers
        .iter()
        .map(|header| header.0)
        .max()
        .ok_or_else(|| FileError::new(name, "it is empty"))?;
    headers.retain(|header| header.0 == most);
    if headers.len() > 1 && most > 0 {
        let names: Vec<_> = headers.iter().map(|header| header.2).collect();
        return Err(FileError::new(
            name,
            format!(
                "several sheets have the columns ({}); choose one with --sheet",
                names.join(", ")
            ),
        ));
    }
    let (_, first, sheet) = headers[0];
    rows(name, &mut book, sheet, |line| {
        if line.number < first { Ok(()) } else { each(line) }.map(ControlFlow::Continue)
    })
}
