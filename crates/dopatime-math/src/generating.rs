//! The generating function of the accumulator's count.
//!
//! With f₀(s) = s and fₖ₊₁ = (1 − 1/Nc + fₖ/Nc)^Nc, that of Sa(t) is the product of fₖ(s)^Ni over
//! k < t. Values near 1 are held as their distance from 1, which keeps their digits.

use std::f64::consts::{PI, TAU};
use std::ops::{Add, Mul};

use realfft::num_complex::Complex64;

use crate::Branching;

/// Terms smaller than this are dropped.
const NEGLIGIBLE: f64 = 1e-17;
/// Frequencies are worked on in groups, which the compiler turns into vector code.
pub(crate) const GROUP: usize = 8;

/// A complex number for each of a group of frequencies.
#[derive(Clone, Copy)]
pub(crate) struct Group {
    re: [f64; GROUP],
    im: [f64; GROUP],
}

impl Group {
    const ONE: Self = Self { re: [1.0; GROUP], im: [0.0; GROUP] };

    pub fn get(&self, i: usize) -> Complex64 {
        Complex64::new(self.re[i], self.im[i])
    }

    #[inline(always)]
    fn from_fn(value: impl Fn(usize) -> Complex64) -> Self {
        let mut group = Self::ONE;
        for i in 0..GROUP {
            Complex64 { re: group.re[i], im: group.im[i] } = value(i);
        }
        group
    }
}

impl Add for Group {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::from_fn(|i| self.get(i) + other.get(i))
    }
}

impl Mul for Group {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::from_fn(|i| self.get(i) * other.get(i))
    }
}

impl Mul<f64> for Group {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self::from_fn(|i| self.get(i) * factor)
    }
}

/// `x` combined with itself `times` times, by repeated squaring.
#[inline(always)]
fn power<T: Copy>(x: T, times: u32, combine: impl Fn(T, T) -> T) -> T {
    (0..times.ilog2()).rev().fold(x, |result, bit| {
        let square = combine(result, result);
        if times >> bit & 1 == 1 { combine(square, x) } else { square }
    })
}

/// From f − 1 to the same for one more generation.
#[inline(always)]
fn generation<T>(distance: T, connections: u32, retention: f64) -> T
where
    T: Copy + Add<Output = T> + Mul<Output = T> + Mul<f64, Output = T>,
{
    power(distance * (retention / f64::from(connections)), connections, |a, b| a + b + a * b)
}

/// The generating function on the unit circle, built up from the last step back to the first.
#[derive(Clone, Copy)]
pub(crate) struct Transform {
    clock: Branching,
    distance: Group,
    product: Group,
    smallest: f64,
}

impl Transform {
    /// That of an empty clock, at the frequencies from `first` of a transform of `length` points.
    pub fn new(clock: Branching, first: usize, length: usize) -> Self {
        let distance = Group::from_fn(|i| {
            let angle = -TAU * (first + i) as f64 / length as f64;
            Complex64::new(-2.0 * (angle / 2.0).sin().powi(2), angle.sin())
        });
        let smallest = NEGLIGIBLE.powf(2.0 / f64::from(clock.inputs()));
        Self { clock, distance, product: Group::ONE, smallest }
    }

    /// Puts `steps` ordinary steps before those so far. Returns false once the function is
    /// negligible, which no earlier step can undo.
    #[inline]
    pub fn prepend(&mut self, steps: u32) -> bool {
        (0..steps).all(|_| {
            self.product = self.product * (Group::ONE + self.distance);
            self.distance = generation(self.distance, self.clock.connections(), 1.0);
            (0..GROUP).any(|i| self.product.get(i).norm_sqr() > self.smallest)
        })
    }

    /// Puts `steps` steps of a gap before those so far.
    pub fn prepend_gap(&mut self, steps: u32, retention: f64) {
        for _ in 0..steps {
            self.distance = generation(self.distance, self.clock.connections(), retention);
        }
    }

    pub fn value(&self) -> Group {
        power(self.product, self.clock.inputs(), Group::mul)
    }
}

/// A power of two that the count passes within `steps` with negligible chance, by Chernoff's bound.
pub(crate) fn transform_length(clock: Branching, steps: u32) -> usize {
    let bound = |slope: f64| {
        let (mut distance, mut log_product) = (slope.exp_m1(), 0.0);
        for _ in 0..steps {
            log_product += distance.ln_1p();
            distance = generation(distance, clock.connections(), 1.0);
        }
        (f64::from(clock.inputs()) * log_product - NEGLIGIBLE.ln()) / slope
    };
    // The function is finite for slopes up to at least 2/steps.
    let bounds = [0.03, 0.3, 1.0, 1.7, 3.0].map(|x| bound(x / f64::from(steps.max(1))));
    let count = bounds.into_iter().fold(f64::INFINITY, f64::min);
    (count as usize + 1).next_power_of_two().max(2 * GROUP)
}

/// About how many frequency-steps a transform takes, given that high frequencies die out early.
pub(crate) fn work(clock: Branching, steps: u32, length: usize) -> f64 {
    let variance = 1.0 - 1.0 / f64::from(clock.connections());
    let (frequencies, steps) = (length as f64 / 2.0, f64::from(steps));
    if variance == 0.0 {
        return frequencies * steps;
    }
    // In the gamma limit, the modulus at frequency ω is (1 + (ω·variance·t/2)²)^(−Ni/variance).
    let reach = (NEGLIGIBLE.powf(-variance / f64::from(clock.inputs())) - 1.0).sqrt();
    let all_alive = (2.0 * reach / (variance * PI)).min(steps).max(1.0);
    frequencies * all_alive * (1.0 + (steps / all_alive).max(1.0).ln())
}
