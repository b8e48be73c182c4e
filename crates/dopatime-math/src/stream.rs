//! Random streams, named by what they simulate.

use std::convert::Infallible;

use rand::rand_core::utils;
use rand::{Rng, TryRng};

use crate::lanes::{Lanes, Word};

/// The name of a family of random streams, one for each trial.
///
/// A key starts from the seed and is narrowed by what is being simulated. Nothing else enters it,
/// so the draws do not depend on threads, lanes or what else is in the run.
///
/// ```
/// use dopatime_math::Key;
/// use dopatime_math::rand::RngExt;
///
/// let subject = Key::new(7).named("control").with(3);
/// let draw: f64 = subject.rng(12).random();
/// assert_eq!(draw, subject.rng(12).random::<f64>());
/// assert_ne!(draw, subject.rng(13).random::<f64>());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key([u64; 2]);

/// SplitMix64's step, a bijection.
#[inline]
fn mix64(x: u64) -> u64 {
    let x = x.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

/// MurmurHash3's finaliser, a bijection.
#[inline(always)]
fn mix32<W: Word>(x: W) -> W {
    let x = (x ^ (x >> 16)).times(x.constant(0x85EB_CA6B));
    let x = (x ^ (x >> 13)).times(x.constant(0xC2B2_AE35));
    x ^ (x >> 16)
}

/// 2³² over the golden ratio.
const GOLDEN: u32 = 0x9E37_79B9;

/// The seed when none is given.
pub const DEFAULT_SEED: u64 = 2004;

impl Key {
    /// The root of everything drawn with `seed`.
    pub fn new(seed: u64) -> Self {
        Self([0, 0]).with(seed)
    }

    /// A key drawn from any generator.
    pub fn from_rng(rng: &mut (impl Rng + ?Sized)) -> Self {
        Self([rng.next_u64(), rng.next_u64()])
    }

    /// The key of a numbered part, such as a subject.
    #[inline]
    #[must_use]
    pub fn with(self, number: u64) -> Self {
        let first = mix64(self.0[0] ^ number);
        let second = mix64(self.0[1] ^ first);
        Self([first ^ mix64(second), second])
    }

    /// The key of a named part, such as a group or a purpose.
    #[inline]
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        name.as_bytes().chunks(8).fold(self.with(!(name.len() as u64)), |key, bytes| {
            key.with(bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
        })
    }

    /// The stream of one trial.
    #[inline]
    pub fn rng(self, trial: u32) -> Stream {
        Keys::new(0, |_| self).stream(trial)
    }

    #[inline(always)]
    fn word(self, index: usize) -> u32 {
        (self.0[index / 2] >> (32 * (index % 2))) as u32
    }
}

/// A [`Key`] in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Keys<W>([W; 4]);

impl<W: Word> Keys<W> {
    /// As many lanes as `like` has, the `i`th being `key(i)`.
    #[inline(always)]
    pub fn new(like: W, key: impl Fn(usize) -> Key) -> Self {
        Self([
            like.fill(|i| key(i).word(0)),
            like.fill(|i| key(i).word(1)),
            like.fill(|i| key(i).word(2)),
            like.fill(|i| key(i).word(3)),
        ])
    }

    /// In each lane, the stream of that lane's trial.
    #[inline(always)]
    pub fn stream(&self, trial: W) -> Stream<W> {
        let step = trial.times(trial.constant(GOLDEN));
        let [a, b, c, d] = self.0;
        Stream([mix32(a.plus(step)), mix32(b.plus(step)), mix32(c.plus(step)), mix32(d.plus(step))])
    }
}

/// A xoshiro128++ generator in each lane. With one lane it is an ordinary [`Rng`].
#[derive(Clone, Copy, Debug)]
pub struct Stream<W = u32>([W; 4]);

impl<W: Word> Stream<W> {
    /// `yes` where `mask` holds, and `no` elsewhere.
    #[inline(always)]
    pub fn select(mask: W::Mask, yes: Self, mut no: Self) -> Self {
        for (no, yes) in no.0.iter_mut().zip(yes.0) {
            *no = W::select(mask, yes, *no);
        }
        no
    }
}

/// Something that gives random words. Any `&mut impl Rng` does, with one lane.
pub trait Source<W: Word> {
    /// A random word in each lane.
    fn word(&mut self) -> W;
    /// A random word where `mask` holds. The other lanes use up nothing, and get an arbitrary word.
    fn word_where(&mut self, mask: W::Mask) -> W;
}

impl<W: Word> Source<W> for Stream<W> {
    #[inline(always)]
    fn word(&mut self) -> W {
        let [a, b, c, d] = self.0;
        let sum = a.plus(d);
        let (c, d) = (c ^ a, d ^ b);
        self.0 = [a ^ d, b ^ c, c ^ (b << 9), d << 11 | d >> 21];
        (sum << 7 | sum >> 25).plus(a)
    }

    #[inline(always)]
    fn word_where(&mut self, mask: W::Mask) -> W {
        let (before, word) = (*self, self.word());
        *self = Self::select(mask, *self, before);
        word
    }
}

impl<R: Rng + ?Sized> Source<u32> for &mut R {
    #[inline]
    fn word(&mut self) -> u32 {
        self.next_u32()
    }

    #[inline]
    fn word_where(&mut self, mask: bool) -> u32 {
        if mask { self.next_u32() } else { 0 }
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(Source::word(self))
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_u64_via_u32(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}

/// A number from 0 up to 1, from the top 24 bits of a random word.
#[inline(always)]
pub fn uniform<L: Lanes>(word: L::Word) -> L {
    let count = L::from_count(word >> 8);
    count * count.constant(1.0 / 16_777_216.0)
}

/// A whole number below `limit`, which is at most 256, from the top 24 bits of a random word.
#[inline(always)]
pub fn below<W: Word>(word: W, limit: W) -> W {
    (word >> 8).times(limit) >> 24
}

/// Three words from one, each good for one threshold or small choice.
///
/// The 2³² possible triples form a lattice that fills the cube evenly: the share of them in a box
/// is its volume to about 10⁻⁸, which is finer than the 24 bits of [`uniform`].
#[inline(always)]
pub fn split<W: Word>(word: W) -> [W; 3] {
    // The multipliers are the fractional parts of the golden ratio and of √2, made odd.
    [word, word.times(word.constant(GOLDEN)), word.times(word.constant(0x6A09_E667))]
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::Xoshiro128PlusPlus;

    use super::*;

    #[test]
    fn a_stream_is_xoshiro128_plus_plus() {
        let mut ours = Key::new(3).rng(9);
        let seed = ours.0.map(u32::to_le_bytes).concat();
        let mut theirs = Xoshiro128PlusPlus::from_seed(seed.try_into().unwrap());
        for _ in 0..1000 {
            assert_eq!(ours.next_u32(), theirs.next_u32());
        }
    }

    #[test]
    fn keys_tell_names_and_order_apart() {
        let root = Key::new(1);
        let keys = [
            root,
            root.named(""),
            root.named("\0"),
            root.named("ab").named("c"),
            root.named("a").named("bc"),
            root.with(1).with(2),
            root.with(2).with(1),
        ];
        for (i, key) in keys.iter().enumerate() {
            assert!(!keys[..i].contains(key), "{i}");
        }
    }

    #[test]
    fn neighbouring_trials_and_subjects_are_independent() {
        let root = Key::new(1);
        let by_trial = |i: u32| root.rng(i).next_u32();
        let by_subject = |i: u32| root.with(i.into()).rng(0).next_u32();
        for draw in [&by_trial as &dyn Fn(u32) -> u32, &by_subject] {
            let mut cells = [0.0; 4096];
            for i in 0..1 << 20 {
                cells[((draw(2 * i) >> 26) * 64 + (draw(2 * i + 1) >> 26)) as usize] += 1.0;
            }
            let chi_square: f64 = cells.iter().map(|n| (n - 256.0) * (n - 256.0) / 256.0).sum();
            // 4095 degrees of freedom: the standard deviation is 90.5, and this allows four.
            assert!((chi_square - 4095.0).abs() < 362.0, "{chi_square}");
        }
    }

    #[test]
    fn split_words_fill_a_box_by_its_volume() {
        let sides = [0.953_f64, 0.31, 1.0 / 6.0];
        let [a, b, c] = sides.map(|side| (side * 2f64.powi(32)) as u32);
        let mut inside = 0_u32;
        for word in 0..a {
            let [_, second, third] = split(word);
            inside = inside.wrapping_add(u32::from((second < b) & (third < c)));
        }
        let error = f64::from(inside) / 2f64.powi(32) - sides.iter().product::<f64>();
        assert!(error.abs() < 2e-8, "{error}");
    }
}
