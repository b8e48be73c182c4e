//! The wide lane types, on `fearless_simd`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u32x16};

use super::{Lanes, MAX_WIDTH, Mask, Real, Word};

impl<S: Simd> Mask for mask32x16<S> {
    #[inline(always)]
    fn any(self) -> bool {
        self.any_true()
    }
    #[inline(always)]
    fn bits(self) -> u64 {
        self.to_bitmask()
    }
}

impl<S: Simd> Real for f32x16<S> {
    type Mask = mask32x16<S>;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }
    #[inline(always)]
    fn less(self, other: Self) -> mask32x16<S> {
        self.simd_lt(other)
    }
    #[inline(always)]
    fn select(mask: mask32x16<S>, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }
    #[inline(always)]
    fn at_least(self, other: Self) -> Self {
        self.max(other)
    }
    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        self.min(other)
    }
    #[inline(always)]
    fn only(self, mask: mask32x16<S>) -> Self {
        (self.bitcast::<i32x16<S>>() & mask.to_vector()).bitcast()
    }
}

impl<S: Simd> Lanes for f32x16<S> {
    type Word = u32x16<S>;
    const WIDTH: usize = MAX_WIDTH;

    #[inline(always)]
    fn fill(self, value: impl FnMut(usize) -> f32) -> Self {
        Self::from_fn(self.simd, value)
    }
    #[inline(always)]
    fn lane(self, index: usize) -> f32 {
        self[index]
    }
    #[inline(always)]
    fn to_word(self) -> u32x16<S> {
        self.bitcast()
    }
    #[inline(always)]
    fn from_word(bits: u32x16<S>) -> Self {
        bits.bitcast()
    }
    #[inline(always)]
    fn from_count(count: u32x16<S>) -> Self {
        count.cast_signed().to_float()
    }
    #[inline(always)]
    fn to_count(self) -> u32x16<S> {
        self.to_int::<i32x16<S>>().cast_unsigned()
    }
}

impl<S: Simd> Word for u32x16<S> {
    type Mask = mask32x16<S>;

    #[inline(always)]
    fn constant(self, value: u32) -> Self {
        Self::splat(self.simd, value)
    }
    #[inline(always)]
    fn fill(self, value: impl FnMut(usize) -> u32) -> Self {
        Self::from_fn(self.simd, value)
    }
    #[inline(always)]
    fn lane(self, index: usize) -> u32 {
        self[index]
    }
    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [u32] {
        self.as_mut_slice()
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self - other
    }
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self * other
    }
    #[inline(always)]
    fn ones(self) -> Self {
        self.count_ones()
    }
    #[inline(always)]
    fn equals(self, other: Self) -> mask32x16<S> {
        self.simd_eq(other)
    }
    #[inline(always)]
    fn less(self, other: Self) -> mask32x16<S> {
        self.cast_signed().simd_lt(other.cast_signed())
    }
    #[inline(always)]
    fn select(mask: mask32x16<S>, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }
    #[inline(always)]
    fn count(self, mask: mask32x16<S>) -> Self {
        self - mask.to_vector().cast_unsigned()
    }
}
