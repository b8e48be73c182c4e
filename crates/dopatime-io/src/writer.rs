//! Tables as CSV, JSON or aligned text, a row at a time.

use std::io::{self, BufWriter, Write};

use dopatime_runner::{Entry, Table};
use dopatime_tasks::Datum;

use crate::aligned::Aligned;

/// How to write a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Comma-separated, with every digit. Text that a spreadsheet would take for a formula gets an
    /// apostrophe in front.
    Csv,
    /// An array with an object for each row.
    Json,
    /// Columns for people, with rounded numbers and long text wrapped.
    Aligned {
        /// The characters in a line.
        width: usize,
    },
}

/// Writes a table in constant memory.
pub struct TableWriter<W: Write>(Kind<W>);

enum Kind<W: Write> {
    Csv(Box<csv::Writer<W>>),
    Json { out: BufWriter<W>, keys: Vec<String>, started: bool },
    Aligned(Aligned<BufWriter<W>>),
}

impl<W: Write> TableWriter<W> {
    /// Starts a table with these columns.
    pub fn new(out: W, format: Format, columns: &[String]) -> io::Result<Self> {
        let mut writer = Self(match format {
            Format::Csv => Kind::Csv(Box::new(
                csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out),
            )),
            Format::Json => {
                let keys = columns
                    .iter()
                    .map(|column| format!("{}:", serde_json::json!(column)))
                    .collect();
                Kind::Json { out: BufWriter::with_capacity(1 << 16, out), keys, started: false }
            }
            Format::Aligned { width } => Kind::Aligned(Aligned::new(BufWriter::new(out), width)),
        });
        if format != Format::Json {
            writer.row(&columns.iter().map(|column| Datum::Text(column)).collect::<Vec<_>>())?;
        }
        Ok(writer)
    }

    /// Writes a row.
    pub fn row(&mut self, row: &[Datum]) -> io::Result<()> {
        match &mut self.0 {
            Kind::Csv(out) => csv_row(out, row).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                other => io::Error::other(format!("{other:?}")),
            }),
            Kind::Json { out, keys, started } => {
                out.write_all(if std::mem::replace(started, true) { b",\n{" } else { b"[\n{" })?;
                for (index, (key, datum)) in keys.iter().zip(row).enumerate() {
                    out.write_all(if index > 0 { b"," } else { b"" })?;
                    out.write_all(key.as_bytes())?;
                    let datum =
                        if let Datum::Single(x) = *datum { Datum::Real(widen(x)) } else { *datum };
                    serde_json::to_writer(&mut *out, &datum)?;
                }
                out.write_all(b"}")
            }
            Kind::Aligned(out) => out.row(row),
        }
    }

    /// Ends the table, and flushes it.
    pub fn finish(self) -> io::Result<()> {
        match self.0 {
            Kind::Csv(mut out) => out.flush(),
            Kind::Json { mut out, started, .. } => {
                out.write_all(if started { b"\n]\n" } else { b"[]\n" })?;
                out.flush()
            }
            Kind::Aligned(out) => out.finish(),
        }
    }
}

/// Gives `take` a value as text, with every digit.
#[inline]
pub(crate) fn spell<T>(datum: Datum, take: impl FnOnce(&str) -> T) -> T {
    match datum {
        Datum::Empty => take(""),
        Datum::Whole(x) => take(itoa::Buffer::new().format(x)),
        Datum::Real(x) if x == f64::from(x as i32) => take(itoa::Buffer::new().format(x as i32)),
        Datum::Real(x) => take(without_point_zero(ryu::Buffer::new().format(x))),
        Datum::Single(x) if (1e-4..1e12).contains(&x.abs()) => {
            take(without_point_zero(ryu::Buffer::new().format(x)))
        }
        // The two precisions turn to exponents at different sizes, and a shard's numbers come back as doubles.
        Datum::Single(x) => take(without_point_zero(ryu::Buffer::new().format(widen(x)))),
        Datum::Flag(flag) => take(if flag { "true" } else { "false" }),
        Datum::Text(text) => take(text),
    }
}

/// A single-precision number as its CSV reads back: 0.3, and not 0.30000001192092896.
pub fn widen(x: f32) -> f64 {
    // Adding 0 turns −0 into 0.
    ryu::Buffer::new().format(x + 0.0).parse().unwrap_or(x.into())
}

fn csv_row<W: Write>(out: &mut csv::Writer<W>, row: &[Datum]) -> csv::Result<()> {
    for &datum in row {
        match datum {
            Datum::Text(text) if is_formula(text) => out.write_field(format!("'{text}")),
            _ => spell(datum, |text| out.write_field(text)),
        }?;
    }
    out.write_record(None::<&[u8]>)
}

fn without_point_zero(number: &str) -> &str {
    number.strip_suffix(".0").unwrap_or(number)
}

fn is_formula(text: &str) -> bool {
    let signed_number = || text.bytes().skip(1).all(|byte| byte.is_ascii_digit() || byte == b'.');
    text.trim_start().starts_with(['=', '+', '-', '@'])
        && (text.starts_with('=') || !signed_number())
}

/// A cell without the apostrophe that [`Format::Csv`] puts before a formula.
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

/// Writes a whole table.
pub fn write_table(table: &Table, format: Format, out: impl Write) -> io::Result<()> {
    let mut writer = TableWriter::new(out, format, &table.columns)?;
    table
        .rows()
        .try_for_each(|row| writer.row(&row.iter().map(Entry::datum).collect::<Vec<_>>()))?;
    writer.finish()
}
