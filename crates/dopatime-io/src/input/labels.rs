//! Labels, which people spell in more than one way, and the sets of rows that they mark out.

use std::borrow::Cow;

use dopatime_tasks::data::label_order;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use super::number::loose;

/// Text with each accent joined to its letter, and without the two code points that XML forbids.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    text.nfc().filter(|c| !matches!(c, '\u{fffe}' | '\u{ffff}')).collect()
}

/// Text in small letters, with one form of each letter and of each gap between words.
pub(crate) fn folded(text: &str) -> String {
    let plain: String = composed(text).nfkc().collect();
    plain.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// A label as results show it: `2.0` as `2`, and `0,5` as `0.5`.
pub(crate) fn tidy(text: &str) -> String {
    let is_decimal =
        text.contains(['.', ',']) && !text.contains(['e', 'E']) && loose(text).is_some();
    if !is_decimal {
        return composed(text).into();
    }
    let text = text.replace(',', ".");
    match text.split_once('.') {
        Some((whole, fraction)) if !whole.is_empty() && fraction.bytes().all(|b| b == b'0') => {
            whole.into()
        }
        _ => text,
    }
}

/// What all spellings of a label share. `1.1` and `1.10` stay apart, as they may be two subjects.
pub(crate) fn canonical(text: &str) -> String {
    let text = folded(&tidy(text));
    if let Ok(whole) = text.parse::<i64>() {
        return whole.to_string();
    }
    canonical_date(&text).unwrap_or(text)
}

/// A date such as `2024-01-31`, and any time after it, in a form that sorts by time.
pub(crate) fn canonical_date(text: &str) -> Option<String> {
    let (date, time) = text.split_at_checked("2024-01-31".len())?;
    let fits = |(byte, model): (u8, u8)| match model {
        b'-' => byte == b'-',
        _ => byte.is_ascii_digit(),
    };
    if !date.bytes().zip("2024-01-31".bytes()).all(fits) {
        return None;
    }
    let time = if time.is_empty() { time } else { time.strip_prefix([' ', 'T', 't'])? };
    let is_midnight = time.bytes().all(|byte| matches!(byte, b'0' | b':' | b'.'));
    Some(if is_midnight { date.into() } else { format!("{date} {time}") })
}

/// Whether a cell has a value that someone typed.
#[inline]
pub(crate) fn matches(cell: &str, value: &str) -> bool {
    if cell.eq_ignore_ascii_case(value) {
        return true;
    }
    if !(cell.is_ascii() && value.is_ascii()) {
        return canonical(cell) == canonical(value);
    }
    // A longer number may have more digits than a float holds.
    if let Some(number) = loose(value).filter(|_| cell.len().max(value.len()) < 16) {
        return loose(cell) == Some(number);
    }
    canonical_date(value).is_some_and(|date| canonical_date(cell) == Some(date))
}

/// Numbers the labels of one column, from 0.
#[derive(Debug, Default)]
pub(crate) struct Levels {
    /// Each label as it was first spelt, by its canonical form.
    labels: IndexMap<Box<str>, Box<str>, RandomState>,
    by_spelling: HashMap<Box<str>, u32>,
    /// Notes on the first few spellings that were taken for earlier ones.
    pub notes: IndexSet<String>,
}

impl Levels {
    #[inline]
    pub fn number(&mut self, text: &str) -> u32 {
        match self.by_spelling.get(text) {
            Some(&level) => level,
            None => self.add_spelling(text),
        }
    }

    fn add_spelling(&mut self, text: &str) -> u32 {
        let own = tidy(text);
        let entry = self.labels.entry(canonical(text).into());
        let level = entry.index() as u32;
        let first = entry.or_insert_with(|| own.as_str().into());
        if **first != own && self.notes.len() < 5 {
            self.notes.insert(format!("`{own}` is taken to be the same as `{first}`"));
        }
        self.by_spelling.insert(text.into(), level);
        level
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn label(&self, level: u32) -> &str {
        &self.labels[level as usize]
    }

    /// Each level's place when the labels are sorted.
    pub fn ranks(&self) -> Vec<u32> {
        let mut sorted: Vec<_> = (0..self.len()).collect();
        sorted.sort_by(|&a, &b| label_order(&self.labels[a], &self.labels[b]));
        let mut ranks = vec![0; self.len()];
        for (rank, level) in (0..).zip(sorted) {
            ranks[level] = rank;
        }
        ranks
    }
}

/// A level of each of some columns.
pub(crate) type Combination = SmallVec<[u32; 4]>;

/// Numbers the combinations of some columns' labels, from 0.
#[derive(Debug, Default)]
pub(crate) struct Combinations {
    pub columns: Vec<Levels>,
    seen: IndexSet<Combination, RandomState>,
}

impl Combinations {
    pub fn new(columns: usize) -> Self {
        Self { columns: (0..columns).map(|_| Levels::default()).collect(), ..Self::default() }
    }

    #[inline]
    pub fn number(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
        let mut combination = Combination::new();
        for (levels, cell) in self.columns.iter_mut().zip(cells) {
            combination.push(levels.number(cell.as_ref()));
        }
        let (number, _) = self.seen.insert_full(combination);
        number
    }

    pub fn levels(&self, number: usize) -> &[u32] {
        &self.seen[number]
    }

    /// One combination's labels, for a message.
    pub fn shown(&self, number: usize) -> String {
        let labels = (0..self.columns.len()).map(|column| self.label(number, column));
        format!("`{}`", labels.filter(|label| !label.is_empty()).collect::<Vec<_>>().join(", "))
    }

    /// One combination's label in one column.
    pub fn label(&self, number: usize, column: usize) -> &str {
        self.columns[column].label(self.seen[number][column])
    }
}
