//! Labels, which people spell in more than one way, and the sets of rows that they mark out.

use std::cmp::Ordering;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::number::loose;

/// A label as results show it: `2.0` as `2`, and `0,5` as `0.5`.
pub(super) fn tidy(text: &str) -> String {
    let numeric = text.contains(['.', ',']) && !text.contains(['e', 'E']) && loose(text).is_some();
    let text = if numeric { text.replace(',', ".") } else { text.into() };
    match text.split_once('.').filter(|(whole, fraction)| {
        numeric && !whole.is_empty() && fraction.bytes().all(|byte| byte == b'0')
    }) {
        Some((whole, _)) => whole.into(),
        None => text,
    }
}

/// What all spellings of a label share. `1.1` and `1.10` stay apart, as they may be two subjects.
pub(super) fn essence(text: &str) -> String {
    let text = tidy(text).to_lowercase();
    text.parse::<i64>().map_or(text, |whole| whole.to_string())
}

/// Whether a cell has a value that someone typed.
pub(super) fn matches(cell: &str, value: &str) -> bool {
    cell.eq_ignore_ascii_case(value)
        || (!value.is_ascii() && cell.to_lowercase() == value.to_lowercase())
        || (cell.len().max(value.len()) < 16
            && loose(value).is_some_and(|value| loose(cell) == Some(value)))
}

/// Numbers by size, and then words in the order of a dictionary, with `s2` before `s10`.
pub(super) fn order(a: &str, b: &str) -> Ordering {
    let parts = |text: &str| {
        let stem = text.trim_end_matches(|c: char| c.is_ascii_digit());
        (stem.to_lowercase(), text[stem.len()..].parse::<u64>().ok())
    };
    match (loose(a), loose(b)) {
        (Some(x), Some(y)) => x.total_cmp(&y),
        (None, None) => parts(a).cmp(&parts(b)),
        (x, _) => x.map_or(Ordering::Greater, |_| Ordering::Less),
    }
    .then_with(|| a.cmp(b))
}

/// Numbers the combinations of some columns' values, from 0.
#[derive(Debug, Default)]
pub(crate) struct Sets {
    /// Each set's labels, by their essences.
    labels: IndexMap<Vec<String>, Vec<String>>,
    /// The first spelling of each label in each column.
    spellings: HashMap<(usize, String), String>,
    known: HashMap<String, usize>,
    last: (String, usize),
    joined: String,
    /// Some spellings that were taken for earlier ones.
    pub merged: Vec<(String, String)>,
}

impl Sets {
    pub fn number<'a>(&mut self, cells: impl Iterator<Item = &'a str> + Clone) -> usize {
        self.joined.clear();
        self.joined.extend(cells.clone().flat_map(|cell| [cell, "\u{1f}"]));
        if self.joined == self.last.0 && !self.labels.is_empty() {
            return self.last.1;
        }
        let number = self.known.get(&self.joined).copied().unwrap_or_else(|| {
            let label = |(column, cell): (usize, &str)| {
                let (own, essence) = (tidy(cell), essence(cell));
                let first = self
                    .spellings
                    .entry((column, essence.clone()))
                    .or_insert_with(|| own.clone())
                    .clone();
                let pair = (own, first.clone());
                if pair.0 != pair.1 && self.merged.len() < 5 && !self.merged.contains(&pair) {
                    self.merged.push(pair);
                }
                (essence, first)
            };
            let (essences, labels) = cells.enumerate().map(label).unzip();
            let number = self.labels.insert_full(essences, labels).0;
            self.known.insert(self.joined.clone(), number);
            number
        });
        std::mem::swap(&mut self.joined, &mut self.last.0);
        self.last.1 = number;
        number
    }

    pub fn labels(&self, number: usize) -> &[String] {
        &self.labels[number]
    }
}
