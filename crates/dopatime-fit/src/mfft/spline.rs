//! Cubic splines through values on a grid. They have two continuous derivatives, as a sampler needs.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::grid::Axis;

/// The weights of four neighbouring B-splines, so far into an interval: for the value, and for its
/// first and second derivatives.
#[inline(always)]
fn b_splines(t: f64) -> [[f64; 4]; 3] {
    const SIXTH: f64 = 1.0 / 6.0;
    let s = 1.0 - t;
    let inner = |x: f64| 4.0 * SIXTH + x * x * (0.5 * x - 1.0);
    [
        [s * s * s * SIXTH, inner(t), inner(s), t * t * t * SIXTH],
        [-0.5 * s * s, t * (1.5 * t - 2.0), s * (2.0 - 1.5 * s), 0.5 * t * t],
        [s, 3.0 * t - 2.0, 3.0 * s - 2.0, t],
    ]
}

/// The number of B-splines along an axis.
#[inline(always)]
fn width(axis: &Axis) -> usize {
    axis.intervals.max(1) + 3
}

/// The interval that holds a position, and how far into it that is.
#[inline(always)]
fn locate(axis: &Axis, position: f64) -> (usize, f64) {
    let interval = (position as u32).min(axis.intervals.max(1) as u32 - 1);
    (interval as usize, position - f64::from(interval))
}

/// The B-splines' weights at each of `nodes` even positions from one end of an axis to the other.
fn basis(axis: &Axis, nodes: usize) -> DMatrix<f64> {
    let mut basis = DMatrix::zeros(nodes, width(axis));
    for node in 0..nodes {
        let position = (node * axis.intervals) as f64 / (nodes - 1).max(1) as f64;
        let (first, t) = locate(axis, position);
        let [weights, ..] = b_splines(t);
        basis.view_mut((node, first), (1, 4)).copy_from_slice(&weights);
    }
    basis
}

/// The matrix that turns the values at an axis's nodes into the B-splines' coefficients.
fn interpolation(axis: &Axis) -> DMatrix<f64> {
    let nodes = axis.nodes();
    // At each end, one polynomial spans two intervals ("not a knot"), of a degree that the nodes allow.
    let difference: &[f64] = match nodes {
        1 => return DMatrix::repeat(width(axis), 1, 1.0),
        2 => &[1.0, -2.0, 1.0],
        3 => &[1.0, -3.0, 3.0, -1.0],
        _ => &[1.0, -4.0, 6.0, -4.0, 1.0],
    };
    let mut equations = basis(axis, nodes).resize_vertically(nodes + 2, 0.0);
    let shape = (1, difference.len());
    equations.view_mut((nodes, 0), shape).copy_from_slice(difference);
    equations
        .view_mut((nodes + 1, nodes + 2 - difference.len()), shape)
        .copy_from_slice(difference);
    let inverse = equations.try_inverse().expect("one spline passes through any values");
    inverse.columns(0, nodes).into()
}

/// Multiplies a grid of `values` by one matrix along each axis.
fn along_axes(matrices: &[DMatrix<f32>], mut values: Vec<f32>) -> Vec<f32> {
    // Each pass works on the slowest axis and makes it the fastest, so the order ends as it began.
    for matrix in matrices {
        let others = values.len() / matrix.ncols();
        let mut product = vec![0.0; others * matrix.nrows()];
        for (other, line) in product.chunks_exact_mut(matrix.nrows()).enumerate() {
            for (node, column) in matrix.as_slice().chunks_exact(matrix.nrows()).enumerate() {
                let value = values[node * others + other];
                line.iter_mut().zip(column).for_each(|(sum, weight)| *sum += weight * value);
            }
        }
        values = product;
    }
    values
}

/// Makes splines on one grid.
#[derive(Debug)]
pub(super) struct Interpolator {
    pub axes: Arc<[Axis]>,
    matrices: Vec<DMatrix<f32>>,
}

impl Interpolator {
    pub fn new(axes: Vec<Axis>) -> Self {
        let matrices = axes.iter().map(|axis| interpolation(axis).cast()).collect();
        Self { axes: axes.into(), matrices }
    }

    /// The spline through these values at the grid's nodes.
    pub fn through(&self, values: &[f64]) -> Spline {
        // Counting down from the greatest keeps single precision exact where it matters.
        let greatest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let below = values.iter().map(|value| (value - greatest) as f32).collect();
        Spline {
            axes: self.axes.clone(),
            greatest,
            coefficients: along_axes(&self.matrices, below),
        }
    }
}

/// A smooth function of a theory's parameters.
#[derive(Clone, Debug)]
pub(super) struct Spline {
    axes: Arc<[Axis]>,
    greatest: f64,
    coefficients: Vec<f32>,
}

impl Spline {
    /// Its values at the nodes of another grid with the same ranges.
    pub fn on_grid(&self, grid: &[Axis]) -> Vec<f64> {
        let axes = self.axes.iter().zip(grid);
        let matrices: Vec<_> = axes.map(|(own, other)| basis(own, other.nodes()).cast()).collect();
        let below = along_axes(&matrices, self.coefficients.clone());
        below.into_iter().map(|below| self.greatest + f64::from(below)).collect()
    }

    /// The part of it that a point depends on.
    #[inline(always)]
    pub fn near<const N: usize>(&self, at: [f64; N]) -> Patch<'_, N> {
        let mut weights = [[[0.0; 4]; 3]; N];
        let mut slopes = [0.0; N];
        let mut strides = [0; N];
        let mut corner = 0;
        let mut stride = 1;
        for (index, axis) in self.axes[..N].iter().enumerate().rev() {
            let position = axis.position(at[index]);
            let (interval, t) = locate(axis, position.intervals);
            weights[index] = b_splines(t);
            slopes[index] = position.slope;
            strides[index] = stride;
            corner += interval * stride;
            stride *= width(axis);
        }
        let coefficients = &self.coefficients[corner..];
        Patch { coefficients, greatest: self.greatest, strides, weights, slopes }
    }
}

/// A spline near one point: four coefficients along each axis.
pub(super) struct Patch<'a, const N: usize> {
    coefficients: &'a [f32],
    greatest: f64,
    strides: [usize; N],
    /// By axis, and then by the order of the derivative.
    weights: [[[f64; 4]; 3]; N],
    /// Each axis's intervals per unit of its parameter.
    slopes: [f64; N],
}

impl<const N: usize> Patch<'_, N> {
    /// The derivative of this order along each axis, by intervals.
    #[inline(always)]
    fn derivative(&self, orders: [usize; N]) -> f64 {
        let weights: [_; N] = std::array::from_fn(|axis| self.weights[axis][orders[axis]]);
        // Along the last axis the coefficients lie side by side, so it is summed last.
        let line = |start: usize| {
            let line = &self.coefficients[start..start + 4];
            std::array::from_fn(|i| f64::from(line[i]))
        };
        let along = |axis: usize, start: usize, inner: &dyn Fn(usize) -> [f64; 4]| {
            weighted_sum(weights[axis], |i| inner(start + i * self.strides[axis]))
        };
        let plane = |start| along(N - 2, start, &line);
        let cube = |start| along(N - 3, start, &plane);
        let sums = match N {
            1 => line(0),
            2 => plane(0),
            3 => cube(0),
            _ => along(0, 0, &cube),
        };
        sums.iter().zip(weights[N - 1]).map(|(sum, weight)| sum * weight).sum()
    }

    #[inline(always)]
    pub fn value(&self) -> f64 {
        self.greatest + self.derivative([0; N])
    }

    #[inline(always)]
    pub fn gradient(&self) -> [f64; N] {
        let mut gradient = self.slopes;
        for (axis, slope) in gradient.iter_mut().enumerate() {
            *slope *= self.derivative(std::array::from_fn(|other| usize::from(other == axis)));
        }
        gradient
    }

    /// The second derivative by two parameters, as if the nodes were even in them.
    #[inline(always)]
    pub fn curvature(&self, first: usize, second: usize) -> f64 {
        let order = |axis| usize::from(axis == first) + usize::from(axis == second);
        self.derivative(std::array::from_fn(order)) * self.slopes[first] * self.slopes[second]
    }
}

#[inline(always)]
fn weighted_sum(weights: [f64; 4], line: impl Fn(usize) -> [f64; 4]) -> [f64; 4] {
    let mut sums = [0.0; 4];
    for (index, weight) in weights.into_iter().enumerate() {
        sums.iter_mut().zip(line(index)).for_each(|(sum, value)| *sum += weight * value);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::super::grid;
    use super::*;

    #[test]
    fn a_polynomial_that_the_nodes_allow_is_met_exactly_with_its_derivatives() {
        let axes = vec![
            Axis::new(0.0, 2.0, None, 5),
            Axis::new(0.0, 1.0, Some(1.1), 2),
            Axis::new(0.0, 1.0, None, 0),
            Axis::new(0.0, 3.0, Some(-0.5), 7),
        ];
        let exact = |at: &[f64]| at[0].powi(3) * (1.1 - at[1]).ln() + (at[3] + 0.5).ln().powi(2);
        let on = |axes: &[Axis]| -> Vec<f64> {
            (0..grid::nodes(axes)).map(|node| exact(&grid::values(axes, node))).collect()
        };
        let spline = Interpolator::new(axes.clone()).through(&on(&axes));
        // Coefficients have single precision, and the values reach 20.
        let close = |ours: f64, exact: f64| assert!((ours - exact).abs() < 1e-4, "{ours} {exact}");

        let at @ [x, y, _, z] = [1.3, 0.4, 0.9, 2.95];
        let patch = spline.near(at);
        close(patch.value(), exact(&at));
        let by_z = 2.0 * (z + 0.5).ln() / (z + 0.5);
        let gradient = [3.0 * x * x * (1.1 - y).ln(), x.powi(3) / (y - 1.1), 0.0, by_z];
        patch.gradient().into_iter().zip(gradient).for_each(|(ours, exact)| close(ours, exact));
        close(patch.curvature(0, 0), 6.0 * x * (1.1 - y).ln());
        close(patch.curvature(1, 0), 3.0 * x * x / (y - 1.1));

        let finer: Vec<_> = axes.iter().map(|axis| axis.divided(axis.intervals * 3 / 2)).collect();
        spline.on_grid(&finer).into_iter().zip(on(&finer)).for_each(|(a, b)| close(a, b));
    }
}
