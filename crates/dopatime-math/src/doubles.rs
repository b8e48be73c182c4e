//! Eight `f64`s at once, for likelihoods, which need more digits than [`lanes`](crate::lanes) have.
//!
//! There are eight on every processor, and every operation is exact or correctly rounded, so results
//! have the same bits whichever instructions [`with_simd`](crate::with_simd) picks. Any function that
//! takes [`Doubles`] must be `#[inline(always)]`, or it is compiled for the baseline instructions.
//!
//! ```
//! use dopatime_math::doubles::prelude::*;
//!
//! let column = Column::new([1.0, 2.0, 4.0], 1.0);
//! let sum = with_simd!(simd => column.block(simd, 0).ln().reduce_sum());
//! assert!((sum - 8_f64.ln()).abs() < 1e-15);
//! ```

use std::f64::consts::{LN_2, LOG2_E, SQRT_2, TAU};
use std::ops::Deref;

use fearless_simd::prelude::*;
#[doc(hidden)]
pub use fearless_simd::{Level, dispatch};

/// All that code over [`Doubles`] needs.
pub mod prelude {
    pub use fearless_simd::prelude::*;

    pub use super::{BLOCK, Column, Doubles, Functions, gather};
    pub use crate::with_simd;
}

/// The numbers in a block.
pub const BLOCK: usize = 8;

/// A block of numbers, in the registers of the instruction set `S`.
pub type Doubles<S> = fearless_simd::f64x8<S>;

/// `with_simd!(simd => expression)` evaluates the expression with this processor's best instructions.
#[macro_export]
macro_rules! with_simd {
    ($simd:ident => $work:expr) => {
        $crate::doubles::dispatch!($crate::doubles::Level::new(), $simd => $work)
    };
}

/// One `field` of each of up to eight `rows`. Any places that are left over hold `padding`.
#[inline(always)]
pub fn gather<S: Simd, T>(
    simd: S,
    rows: &[T],
    padding: f64,
    field: impl Fn(&T) -> f64,
) -> Doubles<S> {
    Doubles::from_fn(simd, |place| rows.get(place).map_or(padding, &field))
}

/// A list of numbers that can be read in blocks.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    padded: Vec<f64>,
    len: usize,
}

impl Column {
    /// The last block is filled up with `padding`.
    pub fn new(values: impl IntoIterator<Item = f64>, padding: f64) -> Self {
        let values = values.into_iter();
        let mut padded = Vec::with_capacity(values.size_hint().0 + BLOCK);
        padded.extend(values);
        let len = padded.len();
        padded.resize(len.next_multiple_of(BLOCK), padding);
        Self { padded, len }
    }

    /// The number of its blocks.
    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.padded.len() / BLOCK
    }

    /// The block with this `number`.
    #[inline(always)]
    pub fn block<S: Simd>(&self, simd: S, number: usize) -> Doubles<S> {
        let (blocks, _) = self.padded.as_chunks();
        Doubles::load_array_ref(simd, &blocks[number])
    }
}

impl Deref for Column {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        &self.padded[..self.len]
    }
}

/// Functions of each number in a block, good to 13 digits or more.
pub trait Functions: Sized {
    /// eˣ. It is 0 below e⁻³⁴⁵ and stops at e³⁴⁵, so that the product of two is a normal number.
    fn exp(self) -> Self;
    /// The natural logarithm of a positive normal number.
    fn ln(self) -> Self;
    /// φ, the standard normal density.
    fn normal_density(self) -> Self;
    /// Φ(−z) / φ(z), for z from 0 to 10³⁰.
    fn mills_ratio(self) -> Self;
}

const GREATEST_POWER: f64 = 345.0;
/// Adding 1.5·2⁵² rounds to a whole number, and leaves that number in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
/// ln 2 in two parts. The first is so short that its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

/// A rational function, fitted by least squares to Mills's ratio. Its relative error is 2·10⁻¹⁴.
const MILLS_NUMERATOR: [f64; 9] = [
    1.253_314_137_315_500_3,
    1.863_926_314_840_874_2,
    1.361_743_048_414_868_7,
    0.624_851_711_268_562_6,
    0.195_274_789_240_275_72,
    0.042_479_980_893_884_293,
    0.006_304_227_947_769_83,
    0.000_589_287_431_706_457_1,
    2.713_660_937_415_560_3e-5,
];
const MILLS_DENOMINATOR: [f64; 10] = [
    1.0,
    2.285_082_589_890_080_4,
    2.409_745_872_697_481_4,
    1.544_678_786_309_556,
    0.666_153_194_986_639_3,
    0.201_524_741_939_960_92,
    0.043_069_268_357_156_06,
    0.006_331_364_556_898_080_5,
    0.000_589_287_431_707_115_2,
    2.713_660_937_415_560_3e-5,
];

/// The polynomial with these `coefficients`, from the constant up. Taking them in pairs halves the
/// chain of operations that wait for each other.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: Doubles<S>, coefficients: [f64; N]) -> Doubles<S> {
    let square = x * x;
    let (pairs, odd_one) = coefficients.as_chunks();
    let mut sum = odd_one.first().map(|&highest| Doubles::splat(x.simd, highest));
    for &[constant, slope] in pairs.iter().rev() {
        let line = x * slope + constant;
        sum = Some(if let Some(higher) = sum { higher * square + line } else { line });
    }
    sum.expect("there is a coefficient")
}

impl<S: Simd> Functions for Doubles<S> {
    #[inline(always)]
    fn exp(self) -> Self {
        // x = n·ln 2 + r, and eʳ is its Padé approximant of degree 5.
        let x = self.max(-GREATEST_POWER).min(GREATEST_POWER);
        let shifted = x * LOG2_E + ROUNDER;
        let n = shifted - ROUNDER;
        let r = (x - n * LN_2_HIGH) - n * LN_2_LOW;
        let even = polynomial(r * r, [30_240.0, 3360.0, 30.0]);
        let odd = polynomial(r * r, [15_120.0, 420.0, 1.0]) * r;
        let mantissa = (even + odd) / (even - odd);
        let power = Self::from_bits(mantissa.to_bits() + (shifted.to_bits() << 52));
        self.simd_lt(-GREATEST_POWER).select(Self::splat(self.simd, 0.0), power)
    }

    #[inline(always)]
    fn ln(self) -> Self {
        // x = m·2ⁿ with m from √½ to √2, where the series for 2·artanh converges quickly.
        const BIAS: u64 = 1023;
        let bits = self.to_bits();
        let biased = (bits + (1_f64.to_bits() - (SQRT_2 / 2.0).to_bits())) >> 52;
        let m = Self::from_bits(bits - ((biased - BIAS) << 52));
        let n = Self::from_bits(biased + ROUNDER.to_bits()) - (ROUNDER + BIAS as f64);
        let z = (m - 1.0) / (m + 1.0);
        let series = [1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 17.0].map(|odd| 2.0 / odd);
        n * LN_2 + z * polynomial(z * z, series)
    }

    #[inline(always)]
    fn normal_density(self) -> Self {
        (self * self * -0.5).exp() * TAU.sqrt().recip()
    }

    #[inline(always)]
    fn mills_ratio(self) -> Self {
        let z = self.min(1e30);
        polynomial(z, MILLS_NUMERATOR) / polynomial(z, MILLS_DENOMINATOR)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::normal_cdf;

    /// eˣ, ln eˣ, Φ(−|x|/20) and the sum of a block, with the instructions of one `level`.
    fn values(level: Level, x: f64) -> [f64; 4] {
        dispatch!(level, simd => {
            let x = Doubles::from_fn(simd, |place| x + place as f64 / 7.0);
            let z = x.abs() / 20.0;
            [x.exp()[0], x.exp().ln()[0], (z.normal_density() * z.mills_ratio())[0], x.reduce_sum()]
        })
    }

    #[test]
    fn functions_keep_their_digits_and_have_the_same_bits_with_any_instructions() {
        for x in (-34_000..34_000).map(|i| f64::from(i) / 100.0) {
            let best = values(Level::new(), x);
            assert_eq!(best, values(Level::baseline(), x));
            let [power, logarithm, tail, _] = best;
            assert!((power / x.exp() - 1.0).abs() < 2e-15, "{x}");
            assert!((logarithm - power.ln()).abs() <= 2e-15 * x.abs(), "{x}");
            assert!((tail / normal_cdf(-x.abs() / 20.0) - 1.0).abs() < 1e-13, "{x}");
        }
        assert_eq!(values(Level::new(), -1e100)[0], 0.0);
    }
}
