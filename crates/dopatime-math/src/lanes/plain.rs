//! Plain numbers as types with one lane.

use super::{Lanes, Mask, Real, Word};

impl Mask for bool {
    #[inline(always)]
    fn any(self) -> bool {
        self
    }
    #[inline(always)]
    fn bits(self) -> u64 {
        self.into()
    }
}

macro_rules! real {
    ($($float:ty),*) => {$(
        impl Real for $float {
            type Mask = bool;

            #[inline(always)]
            fn constant(self, value: f32) -> Self {
                value.into()
            }
            #[inline(always)]
            fn less(self, other: Self) -> bool {
                self < other
            }
            #[inline(always)]
            fn select(mask: bool, yes: Self, no: Self) -> Self {
                if mask { yes } else { no }
            }
            #[inline(always)]
            fn at_least(self, other: Self) -> Self {
                if self > other { self } else { other }
            }
            #[inline(always)]
            fn at_most(self, other: Self) -> Self {
                if self < other { self } else { other }
            }
        }
    )*};
}
real!(f32, f64);

impl Lanes for f32 {
    type Word = u32;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn fill(self, mut value: impl FnMut(usize) -> f32) -> Self {
        value(0)
    }
    #[inline(always)]
    fn lane(self, _: usize) -> f32 {
        self
    }
    #[inline(always)]
    fn to_word(self) -> u32 {
        self.to_bits()
    }
    #[inline(always)]
    fn from_word(bits: u32) -> Self {
        f32::from_bits(bits)
    }
    #[inline(always)]
    fn from_count(count: u32) -> Self {
        count as i32 as f32
    }
    #[inline(always)]
    fn to_count(self) -> u32 {
        self as u32
    }
}

impl Word for u32 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: u32) -> Self {
        value
    }
    #[inline(always)]
    fn fill(self, mut value: impl FnMut(usize) -> u32) -> Self {
        value(0)
    }
    #[inline(always)]
    fn lane(self, _: usize) -> u32 {
        self
    }
    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [u32] {
        std::slice::from_mut(self)
    }
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self.wrapping_mul(other)
    }
    #[inline(always)]
    fn ones(self) -> Self {
        self.count_ones()
    }
    #[inline(always)]
    fn equals(self, other: Self) -> bool {
        self == other
    }
    #[inline(always)]
    fn less(self, other: Self) -> bool {
        (self as i32) < other as i32
    }
    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        std::hint::select_unpredictable(mask, yes, no)
    }
}
