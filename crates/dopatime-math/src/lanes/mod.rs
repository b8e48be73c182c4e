//! Numbers that may be several at once.
//!
//! A model's rule is written once, over [`Real`], [`Lanes`] or [`Word`]. A plain `f32` or `u32` is
//! such a type with one lane, and [`VectorLevel::run`] supplies wide ones. Every operation here is
//! exact or correctly rounded, so a lane's result depends neither on the width nor on its
//! neighbours. That is why there is no fused multiply-add and no approximate reciprocal.

mod dispatch;
mod plain;
mod vector;

use std::fmt::Debug;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

pub use dispatch::{Kernel, VectorLevel};

/// The number of lanes in the widest type.
pub const MAX_WIDTH: usize = 16;

/// A truth value in each lane. `bool` has one lane.
pub trait Mask:
    Copy + Debug + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// Whether any lane is true.
    fn any(self) -> bool;
    /// The lanes as bits, with the first lane lowest.
    fn bits(self) -> u64;
}

/// A real number in each lane, never NaN. `f32` and `f64` have one lane.
pub trait Real:
    Copy
    + Debug
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The result of a comparison.
    type Mask: Mask;

    /// `value` in as many lanes as `self` has.
    fn constant(self, value: f32) -> Self;
    /// `self < other`.
    fn less(self, other: Self) -> Self::Mask;
    /// `yes` where `mask` holds, and `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// The larger of the two.
    fn at_least(self, other: Self) -> Self;
    /// The smaller of the two.
    fn at_most(self, other: Self) -> Self;

    /// `self > other`.
    #[inline(always)]
    fn greater(self, other: Self) -> Self::Mask {
        other.less(self)
    }

    /// `self` where `mask` holds, and 0 elsewhere.
    #[inline(always)]
    fn only(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, self.constant(0.0))
    }
}

/// An `f32` in each lane, with whole numbers of the same width beside it.
pub trait Lanes: Real {
    /// Whole numbers of the same width.
    type Word: Word<Mask = Self::Mask>;
    /// The number of lanes.
    const WIDTH: usize;

    /// As many lanes as `self` has, the `i`th being `value(i)`.
    fn fill(self, value: impl FnMut(usize) -> f32) -> Self;
    /// One lane's value.
    fn lane(self, index: usize) -> f32;
    /// The bits of each lane.
    fn to_word(self) -> Self::Word;
    /// The numbers that have these bits.
    fn from_word(bits: Self::Word) -> Self;
    /// Whole numbers below 2³¹, as reals.
    fn from_count(count: Self::Word) -> Self;
    /// Rounds numbers from 0 to 2³¹ down.
    fn to_count(self) -> Self::Word;
}

/// A `u32` in each lane. Arithmetic wraps round.
pub trait Word:
    Copy
    + Debug
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shl<Output = Self>
    + Shr<u32, Output = Self>
{
    /// The result of a comparison.
    type Mask: Mask;

    /// `value` in as many lanes as `self` has.
    fn constant(self, value: u32) -> Self;
    /// As many lanes as `self` has, the `i`th being `value(i)`.
    fn fill(self, value: impl FnMut(usize) -> u32) -> Self;
    /// One lane's value.
    fn lane(self, index: usize) -> u32;
    /// The lanes, in order.
    fn lanes_mut(&mut self) -> &mut [u32];
    /// The sum.
    fn plus(self, other: Self) -> Self;
    /// The difference.
    fn minus(self, other: Self) -> Self;
    /// The product.
    fn times(self, other: Self) -> Self;
    /// The number of bits that are set.
    fn ones(self) -> Self;
    /// `self == other`.
    fn equals(self, other: Self) -> Self::Mask;
    /// `self < other`, for numbers below 2³¹.
    fn less(self, other: Self) -> Self::Mask;
    /// `yes` where `mask` holds, and `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// One more where `mask` holds.
    #[inline(always)]
    fn count(self, mask: Self::Mask) -> Self {
        self.plus(Self::select(mask, self.constant(1), self.constant(0)))
    }

    /// A mask of as many lanes as `self` has, the `i`th being `holds(i)`.
    #[inline(always)]
    fn mask(self, mut holds: impl FnMut(usize) -> bool) -> Self::Mask {
        self.fill(|i| holds(i).into()).equals(self.constant(1))
    }
}
