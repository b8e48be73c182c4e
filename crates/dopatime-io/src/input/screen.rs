//! The rows that no reader should see: empty, ragged, unwanted or unmatched ones.

use super::account::Reason;
use super::columns::{Column, Place};
use super::filter::Filter;
use super::names::quoted;
use super::number::is_blank;
use super::row::{Fault, Row};

/// Why a row is not for the reader, if it is not. `keys` are the columns that each join shares.
#[inline]
pub(super) fn screen(
    row: &Row,
    filters: &mut [Filter],
    keys: &[Vec<Column>],
) -> Result<Option<Reason>, Fault> {
    let source = &row.columns.source;
    let first = row.line.get(0);
    if first.is_empty() && row.line.iter().all(str::is_empty) {
        return Ok(Some(Reason::Empty));
    }
    if source.header_line > 0
        && source.header.first().is_some_and(|name| name == first)
        && row.line.iter().take(source.header.len()).eq(&source.header)
    {
        return Ok(Some(Reason::RepeatsHeader));
    }
    let ragged = source.ragged(row.line);
    if let Some(cause) = &ragged {
        if row.line.cells.as_slice().contains('\n') {
            return Err(Fault::Fatal(
                row.error(format!("{cause}; a quotation mark seems to be open")),
            ));
        }
        // Logs have short rows for other kinds of event, which a test may still leave out.
        if row.line.len() > source.header.len() {
            return Err(Fault::Corrupt(row.error(cause)));
        }
    }
    if let Some(test) = first_failed(row, filters, ragged.is_some())? {
        return Ok(Some(Reason::Test(test)));
    }
    if let Some(cause) = ragged {
        return Err(Fault::Corrupt(row.error(cause)));
    }

    let Some(join) = row.joined.iter().position(Option::is_none) else { return Ok(None) };
    if keys[join].iter().any(|&column| is_blank(row.text(column))) {
        return Ok(Some(Reason::NoKey(join)));
    }
    let value = |&column| format!("{} {}", row.columns.name(column), quoted(row.text(column)));
    Err(Fault::Fatal(row.error(format!(
        "{} has no row for {}; add one, or leave these rows out with --where",
        row.columns.joins[join].source.name,
        keys[join].iter().map(value).collect::<Vec<_>>().join(", ")
    ))))
}

/// The place of the first test that a row fails. Every test sees the row, so that each can tell
/// which of its values are in the data.
#[inline]
fn first_failed(row: &Row, filters: &mut [Filter], is_short: bool) -> Result<Option<usize>, Fault> {
    let mut failed = None;
    for (test, filter) in filters.iter_mut().enumerate() {
        let has_cell = match row.columns.get(filter.column).place {
            Place::Own(place) => !is_short || place < row.line.len(),
            Place::Joined { join, .. } => row.joined[join].is_some(),
            Place::FileName => true,
        };
        if has_cell {
            let outcome = filter.passes(row);
            if failed.is_none() && !outcome? {
                failed = Some(test);
            }
        }
    }
    Ok(failed)
}
