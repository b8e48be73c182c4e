//! A row's cells, as text.

use dopatime_tasks::Datum;

/// A row's cells. In `text`, one byte follows each but the last.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cells<'a> {
    pub text: &'a str,
    pub ends: &'a [usize],
}

impl<'a> Cells<'a> {
    pub fn len(self) -> usize {
        self.ends.len()
    }

    /// A cell without the spaces around it, or nothing if the row is too short.
    #[inline(always)]
    pub fn get(self, index: usize) -> &'a str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let cell = &self.text[if index == 0 { 0 } else { self.ends[index - 1] + 1 }..end];
        match cell.as_bytes() {
            [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => cell,
            _ => cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'),
        }
    }

    pub fn iter(self) -> impl Iterator<Item = &'a str> + Clone {
        (0..self.len()).map(move |index| self.get(index))
    }
}

/// Cells that own their text.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    text: String,
    ends: Vec<usize>,
}

impl Record {
    pub fn cells(&self) -> Cells<'_> {
        Cells { text: &self.text, ends: &self.ends }
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    /// Adds a value, spelt so that it reads back exactly.
    pub fn push(&mut self, datum: Datum) {
        crate::writer::spell(datum, |text| self.text.push_str(text));
        self.ends.push(self.text.len());
        self.text.push('\u{1f}');
    }
}

impl<'a> FromIterator<&'a str> for Record {
    fn from_iter<I: IntoIterator<Item = &'a str>>(cells: I) -> Self {
        let mut record = Self::default();
        cells.into_iter().for_each(|cell| record.push(Datum::Text(cell)));
        record
    }
}
