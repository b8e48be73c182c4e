//! A table as a page shows it: an interval shares its estimate's column, and a status is short.

use dopatime_io::short_number;
use dopatime_runner::{Entry, Table};
use dopatime_tasks::Datum;
use serde::Serialize;

use crate::words::with_interval;

/// A page shows this many rows of a table. Its file has them all.
const SHOWN_ROWS: usize = 200;
/// Text with more letters than this may take several lines.
const LONG: usize = 45;

#[derive(Default, Serialize)]
struct Cell {
    text: String,
    /// Its class in the style sheet.
    class: &'static str,
    /// The whole text, if it has been shortened.
    whole: String,
}

/// What a column of the page shows, by the place of a column of the table.
#[derive(Clone, Copy)]
enum Column {
    Plain(usize),
    /// The next two columns are the ends of its interval.
    Estimate(usize),
    Status(usize),
}

impl Column {
    fn all(table: &Table) -> Vec<Self> {
        let mut columns = Vec::new();
        let mut place = 0;
        while let Some(name) = table.columns.get(place) {
            if table.columns[place..].starts_with(&dopatime_fit::with_interval(name)) {
                columns.push(Self::Estimate(place));
                place += 3;
                continue;
            }
            if name == "status" {
                // It says whether the estimates can be trusted, so it must not be off the screen.
                let first = columns.iter().position(|column| matches!(column, Self::Estimate(_)));
                columns.insert(first.unwrap_or(columns.len()), Self::Status(place));
            } else {
                columns.push(Self::Plain(place));
            }
            place += 1;
        }
        columns
    }

    fn heading(self, table: &Table) -> Cell {
        let (Self::Plain(place) | Self::Estimate(place) | Self::Status(place)) = self;
        let is_numeric = table.rows().any(|row| self.cell(row).class == "number");
        let class = if is_numeric { "number" } else { "" };
        Cell { text: table.columns[place].clone(), class, ..Cell::default() }
    }

    fn cell(self, row: &[Entry]) -> Cell {
        let (Self::Plain(place) | Self::Estimate(place) | Self::Status(place)) = self;
        let number = |place: usize| row[place].datum().number();
        let text = match (self, row[place].datum()) {
            (Self::Status(_), Datum::Text(whole)) if whole.contains(':') => {
                let text = whole.split(':').next().unwrap_or(whole).into();
                return Cell { text, whole: whole.into(), ..Cell::default() };
            }
            (_, Datum::Text(text)) => {
                let class = if text.chars().count() > LONG { "long" } else { "" };
                return Cell { text: text.into(), class, ..Cell::default() };
            }
            (_, Datum::Flag(flag)) => return Cell { text: flag.to_string(), ..Cell::default() },
            (Self::Estimate(_), datum) => {
                let interval = number(place + 1).zip(number(place + 2));
                datum.number().map(|value| with_interval(value, interval, ""))
            }
            (_, datum) => datum.number().map(short_number),
        };
        text.map_or_else(Cell::default, |text| Cell { text, class: "number", ..Cell::default() })
    }
}

#[derive(Serialize)]
pub(crate) struct PageTable<'a> {
    name: &'a str,
    columns: Vec<Cell>,
    rows: Vec<Vec<Cell>>,
    /// The rows of the whole table.
    length: usize,
}

impl<'a> PageTable<'a> {
    pub fn new(table: &'a Table) -> Self {
        let columns = Column::all(table);
        let row = |row| columns.iter().map(|column| column.cell(row)).collect();
        Self {
            name: &table.name,
            columns: columns.iter().map(|column| column.heading(table)).collect(),
            rows: table.rows().take(SHOWN_ROWS).map(row).collect(),
            length: table.rows().len(),
        }
    }
}

/// Whether a table is short and narrow enough to be read at a glance.
pub(crate) fn is_brief(table: &Table) -> bool {
    table.rows().len() <= 16 && Column::all(table).len() <= 9
}
