//! Tables for people to read on a terminal.

use std::io::{self, Write};

use dopatime_tasks::Datum;
use textwrap::core::display_width;

/// Columns get their widths from this many rows, and the rest are written as they come.
const MEASURED_ROWS: usize = 2000;
/// Text is not wrapped to less than this.
const NARROWEST: usize = 24;

/// A number to about four significant digits, for people to read.
pub fn short_number(x: f64) -> String {
    match x.abs() {
        size if size.fract() == 0.0 && size < 1e15 => format!("{x}"),
        size if !(1e-4..1e15).contains(&size) => format!("{x:.2e}"),
        size => format!("{x:.*}", (3 - size.log10().floor() as i32).clamp(1, 5) as usize),
    }
}

/// Takes out the first `count` items, but leaves the first `kept` of them too.
fn cut<T: Clone>(items: &mut Vec<T>, kept: usize, count: usize) -> Vec<T> {
    let first = items[..count].to_vec();
    items.drain(kept..count);
    first
}

pub(crate) struct Aligned<W> {
    out: W,
    line_width: usize,
    held: Vec<Vec<String>>,
    numeric: Vec<bool>,
    widths: Vec<usize>,
}

impl<W: Write> Aligned<W> {
    pub fn new(out: W, line_width: usize) -> Self {
        Self { out, line_width, held: Vec::new(), numeric: Vec::new(), widths: Vec::new() }
    }

    pub fn row(&mut self, row: &[Datum]) -> io::Result<()> {
        let show = |datum: &Datum| match *datum {
            // A terminal would obey control characters in a user's text.
            Datum::Text(text) => text.replace(char::is_control, " "),
            Datum::Flag(flag) => flag.to_string(),
            _ => datum.number().map(short_number).unwrap_or_default(),
        };
        if self.widths.is_empty() {
            self.numeric.resize(row.len(), false);
            self.numeric
                .iter_mut()
                .zip(row)
                .for_each(|(numeric, datum)| *numeric |= datum.number().is_some());
        }
        self.held.push(row.iter().map(show).collect());
        if self.held.len() >= MEASURED_ROWS { self.release() } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.widths.is_empty() {
            self.measure();
            self.fold()?;
        }
        self.release()?;
        self.out.flush()
    }

    /// Writes the leftmost columns as tables of their own, until the rest fit in a line. Each part
    /// repeats the columns that say whose a row is.
    fn fold(&mut self) -> io::Result<()> {
        let keys = self
            .held
            .first()
            .and_then(|header| header.iter().position(|name| name == "model"))
            .map_or(1, |model| model + 1);
        loop {
            let ends = self
                .widths
                .iter()
                .scan(0, |end, width| Some(*end + width + 2).inspect(|next| *end = *next));
            let fitting = ends.take_while(|&end| end <= self.line_width + 2).count();
            if fitting == self.widths.len() || fitting <= keys {
                return Ok(());
            }
            let held = self.held.iter_mut().map(|row| cut(row, keys, fitting)).collect();
            let (numeric, widths) =
                (cut(&mut self.numeric, keys, fitting), cut(&mut self.widths, keys, fitting));
            Aligned { out: &mut self.out, line_width: self.line_width, held, numeric, widths }
                .release()?;
            writeln!(self.out)?;
        }
    }

    fn measure(&mut self) {
        let widest = |column: usize| {
            self.held.iter().map(|row| display_width(&row[column])).max().unwrap_or(0)
        };
        self.widths = (0..self.numeric.len()).map(widest).collect();
        while self.widths.iter().map(|width| width + 2).sum::<usize>() > self.line_width + 2 {
            let Some(widest) = self.widths.iter_mut().max().filter(|width| **width > NARROWEST)
            else {
                break;
            };
            *widest -= 1;
        }
    }

    fn release(&mut self) -> io::Result<()> {
        if self.widths.is_empty() {
            self.measure();
        }
        for row in std::mem::take(&mut self.held) {
            let wrap = |(text, &width): (&String, &usize)| {
                textwrap::wrap(text, width.max(NARROWEST)).into_iter().map(String::from).collect()
            };
            let cells: Vec<Vec<String>> = row.iter().zip(&self.widths).map(wrap).collect();
            for part in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let mut line = String::new();
                for ((cell, width), numeric) in cells.iter().zip(&self.widths).zip(&self.numeric) {
                    let text = cell.get(part).map_or("", String::as_str);
                    let space = " ".repeat(width.saturating_sub(display_width(text)));
                    line.extend(if *numeric { [&space, text, "  "] } else { [text, &space, "  "] });
                }
                writeln!(self.out, "{}", line.trim_end())?;
            }
        }
        Ok(())
    }
}
