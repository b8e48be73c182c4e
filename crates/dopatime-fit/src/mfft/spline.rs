//! Cubic splines through values on a grid. They have two continuous derivatives, as a sampler needs.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::grid::Axis;

/// A weight this small is lost in single precision. Weights fall by 3.7 times with each node.
const NEGLIGIBLE: f32 = 1e-8;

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
        let mut sums = vec![0.0; others];
        for (row, weights) in matrix.row_iter().enumerate() {
            sums.fill(0.0);
            for (weight, slice) in weights.iter().zip(values.chunks_exact(others)) {
                if weight.abs() > NEGLIGIBLE {
                    sums.iter_mut().zip(slice).for_each(|(sum, value)| *sum += weight * value);
                }
            }
            for (line, &sum) in product.chunks_exact_mut(matrix.nrows()).zip(&sums) {
                line[row] = sum;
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
        // Along the last axis the coefficients lie side by side, so it is summed last.
        let sums = match N {
            1 => self.line(0),
            2 => self.plane(orders, 0),
            3 => self.cube(orders, 0),
            _ => {
                let [a, b, c, d] = self.starts(0, 0);
                let cubes = [
                    self.cube(orders, a),
                    self.cube(orders, b),
                    self.cube(orders, c),
                    self.cube(orders, d),
                ];
                weighted_sum(self.weights[0][orders[0]], cubes)
            }
        };
        let [a, b, c, d] = self.weights[N - 1][orders[N - 1]];
        (a * sums[0] + c * sums[2]) + (b * sums[1] + d * sums[3])
    }

    /// The places of four neighbours along an `axis`.
    #[inline(always)]
    fn starts(&self, axis: usize, first: usize) -> [usize; 4] {
        std::array::from_fn(|step| first + step * self.strides[axis])
    }

    #[inline(always)]
    fn line(&self, start: usize) -> [f64; 4] {
        let line = &self.coefficients[start..start + 4];
        std::array::from_fn(|i| f64::from(line[i]))
    }

    /// Four lines, summed along the last axis but one.
    #[inline(always)]
    fn plane(&self, orders: [usize; N], start: usize) -> [f64; 4] {
        let axis = N.saturating_sub(2);
        let [a, b, c, d] = self.starts(axis, start);
        let lines = [self.line(a), self.line(b), self.line(c), self.line(d)];
        weighted_sum(self.weights[axis][orders[axis]], lines)
    }

    /// Four planes, summed along the axis before that.
    #[inline(always)]
    fn cube(&self, orders: [usize; N], start: usize) -> [f64; 4] {
        let axis = N.saturating_sub(3);
        let [a, b, c, d] = self.starts(axis, start);
        let planes = [
            self.plane(orders, a),
            self.plane(orders, b),
            self.plane(orders, c),
            self.plane(orders, d),
        ];
        weighted_sum(self.weights[axis][orders[axis]], planes)
    }

    #[inline(always)]
    pub fn value(&self) -> f64 {
        self.greatest + self.derivative([0; N])
    }

    /// It is written out, and not a loop, so that the compiler shares the axes' common sums.
    #[inline(always)]
    pub fn gradient(&self) -> [f64; N] {
        let all = [self.slope(0), self.slope(1), self.slope(2), self.slope(3)];
        std::array::from_fn(|axis| all[axis])
    }

    #[inline(always)]
    fn slope(&self, axis: usize) -> f64 {
        let Some(slope) = self.slopes.get(axis) else { return 0.0 };
        slope * self.derivative(std::array::from_fn(|other| usize::from(other == axis)))
    }

    /// The second derivative by two parameters, as if the nodes were even in them.
    #[inline(always)]
    pub fn curvature(&self, first: usize, second: usize) -> f64 {
        let order = |axis| usize::from(axis == first) + usize::from(axis == second);
        self.derivative(std::array::from_fn(order)) * self.slopes[first] * self.slopes[second]
    }
}

#[inline(always)]
fn weighted_sum(weights: [f64; 4], lines: [[f64; 4]; 4]) -> [f64; 4] {
    let term = |line: usize, i: usize| weights[line] * lines[line][i];
    std::array::from_fn(|i| (term(0, i) + term(1, i)) + (term(2, i) + term(3, i)))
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
