//! Walker's alias method, with one random word and one table look-up a draw.

use crate::lanes::Word;

/// Alias tables of equal length, end to end.
///
/// The top bits of a word pick a column. Its entry holds a threshold for the word's other bits,
/// and the column to take in its place past that threshold. Every distribution function is
/// therefore right to 2⁻³³.
#[derive(Debug)]
pub(crate) struct AliasTables {
    pub column_bits: u32,
    entries: Box<[u32]>,
}

impl AliasTables {
    /// `rows` tables of 2^`column_bits` columns, where `weigh` sets a row's weights, from zeros.
    /// `rows` is a power of two, and `column_bits` at least 1.
    pub fn new(rows: usize, column_bits: u32, mut weigh: impl FnMut(usize, &mut [f64])) -> Self {
        let columns = 1 << column_bits;
        let mut entries = vec![0; rows * columns].into_boxed_slice();
        let mut weights = vec![0.0; columns];
        for (row, entries) in entries.chunks_exact_mut(columns).enumerate() {
            weights.fill(0.0);
            weigh(row, &mut weights);
            fill_row(entries, &weights, 32 - column_bits);
        }
        Self { column_bits, entries }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.entries)
    }

    /// The column that a random word picks in `row`.
    #[inline(always)]
    pub fn draw<W: Word>(&self, row: W, word: W) -> W {
        let mut draw = Draw::start(self.column_bits, row, word);
        self.look_up(&mut draw);
        draw.finish(self.column_bits)
    }

    /// Fetches the entry that `draw` needs.
    #[inline(always)]
    pub fn look_up<W: Word>(&self, draw: &mut Draw<W>) {
        let entries = &*self.entries;
        for slot in draw.slot.lanes_mut() {
            *slot = entries[*slot as usize];
        }
    }
}

/// A draw in three stages. Taking many draws through each stage in turn hides the wait for memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Draw<W> {
    word: W,
    /// The index of an entry, and then the entry.
    slot: W,
}

impl<W: Word> Draw<W> {
    #[inline(always)]
    pub fn start(column_bits: u32, row: W, word: W) -> Self {
        Self { word, slot: row << column_bits | word >> (32 - column_bits) }
    }

    #[inline(always)]
    pub fn finish(self, column_bits: u32) -> W {
        let low = self.word.constant(u32::MAX >> column_bits);
        let own = (self.word & low).less(self.slot & low);
        W::select(own, self.word, self.slot) >> (32 - column_bits)
    }
}

/// Vose's pairing of short columns with tall ones, in whole numbers of words.
fn fill_row(entries: &mut [u32], weights: &[f64], threshold_bits: u32) {
    let scale = 2f64.powi(32) / weights.iter().sum::<f64>();
    let (mut sum, mut given) = (0.0, 0);
    let mut words: Vec<i64> = (weights.iter())
        .map(|weight| {
            sum += weight;
            let before = std::mem::replace(&mut given, (sum * scale + 0.5) as i64);
            given - before
        })
        .collect();
    let full = 1 << threshold_bits;
    let (mut short, mut tall): (Vec<u32>, Vec<u32>) =
        (0..entries.len() as u32).partition(|&column| words[column as usize] < full);
    while let (Some(column), Some(&donor)) = (short.pop(), tall.last()) {
        let own = words[column as usize];
        entries[column as usize] = donor << threshold_bits | own as u32;
        words[donor as usize] -= full - own;
        if words[donor as usize] < full {
            short.extend(tall.pop());
        }
    }
    for column in tall {
        entries[column as usize] = column << threshold_bits;
    }
}

#[cfg(test)]
impl AliasTables {
    /// The exact chance of each column of `row`.
    pub fn chances(&self, row: usize) -> Vec<f64> {
        let (columns, bits) = (1 << self.column_bits, 32 - self.column_bits);
        let mut words = vec![0_u64; columns];
        for (column, entry) in self.entries[row * columns..][..columns].iter().enumerate() {
            let own = u64::from(entry & ((1 << bits) - 1));
            words[column] += own;
            words[(entry >> bits) as usize] += (1 << bits) - own;
        }
        words.iter().map(|&n| n as f64 / 2f64.powi(32)).collect()
    }
}
