//! Grids over a theory's parameters.

use std::ops::{AddAssign, Mul};

use dopatime_math::lanes::{Real, VectorLevel};
use dopatime_math::ln;

/// Nodes along one parameter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    low: f64,
    high: f64,
    /// A value beyond one end, towards which the nodes crowd: they are even in the logarithm of the
    /// distance from it. With none, they are even in the value.
    pole: Option<f64>,
    /// One fewer than the nodes. With 0, the parameter has no effect.
    pub intervals: usize,
    /// `low`, on the scale on which the nodes are even.
    origin: f64,
    intervals_per_unit: f64,
}

/// Where a value lies along an [`Axis`].
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// In intervals from the first node.
    pub intervals: f64,
    /// The derivative of that by the value.
    pub slope: f64,
}

fn even_scale(value: f64, pole: Option<f64>) -> f64 {
    pole.map_or(value, |pole| (value - pole).abs().ln())
}

impl Axis {
    pub fn new(low: f64, high: f64, pole: Option<f64>, intervals: usize) -> Self {
        let origin = even_scale(low, pole);
        let intervals_per_unit = intervals as f64 / (even_scale(high, pole) - origin);
        Self { low, high, pole, intervals, origin, intervals_per_unit }
    }

    /// The same range in another number of intervals.
    pub fn divided(self, intervals: usize) -> Self {
        Self::new(self.low, self.high, self.pole, intervals)
    }

    pub fn nodes(&self) -> usize {
        self.intervals + 1
    }

    /// The number of its last interval, from 0. An axis with none is taken to have one.
    #[inline(always)]
    pub fn last_interval(&self) -> u32 {
        self.intervals.max(1) as u32 - 1
    }

    /// The parameter's value at a node.
    pub fn value(&self, node: usize) -> f64 {
        if node == 0 {
            return self.low;
        }
        if node == self.intervals {
            return self.high;
        }
        let even = self.origin + node as f64 / self.intervals_per_unit;
        self.pole.map_or(even, |pole| pole + even.exp().copysign(self.low - pole))
    }

    /// A value beyond the range is at its end.
    #[inline]
    pub fn position(&self, value: f64) -> Position {
        let value = value.max(self.low).min(self.high);
        let intervals = (even_scale(value, self.pole) - self.origin) * self.intervals_per_unit;
        let slope = self.intervals_per_unit / self.pole.map_or(1.0, |pole| value - pole);
        Position { intervals, slope }
    }

    /// The [`position`](Self::position) of each of some `values`, in intervals and in single precision.
    #[inline(always)]
    pub fn rough_positions(&self, values: impl ExactSizeIterator<Item = f64>) -> Vec<f32> {
        let Self { low, high, pole, intervals_per_unit, .. } = *self;
        let mut positions = vec![0.0; values.len()];
        for (position, value) in positions.iter_mut().zip(values) {
            *position = (value.at_least(low).at_most(high) - low) as f32;
        }
        if let Some(pole) = pole {
            let scale = (low - pole).recip() as f32;
            positions.iter_mut().for_each(|position| *position = ln(1.0 + *position * scale));
        }
        positions.iter_mut().for_each(|position| *position *= intervals_per_unit as f32);
        positions
    }
}

/// The number of nodes in a grid with these axes.
pub(super) fn nodes(axes: &[Axis]) -> usize {
    axes.iter().map(Axis::nodes).product()
}

/// The parameters' values at a grid's `node`. The last axis varies fastest.
pub(super) fn values(axes: &[Axis], mut node: usize) -> Vec<f64> {
    let mut values = vec![0.0; axes.len()];
    for (value, axis) in values.iter_mut().zip(axes).rev() {
        *value = axis.value(node % axis.nodes());
        node /= axis.nodes();
    }
    values
}

/// Adds a multiple of some `values` to the `sums` at each node.
pub(super) fn add_scaled<S, V>(sums: &mut [S], times: S, values: &[V])
where
    S: Copy + AddAssign + Mul<Output = S>,
    V: Copy + Into<S>,
{
    VectorLevel::default().run_loops(
        #[inline(always)]
        || sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += times * value.into()),
    );
}
