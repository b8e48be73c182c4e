//! Cubic splines through values on a grid. They have two continuous derivatives, as a sampler needs.

use std::sync::Arc;

use dopatime_math::lanes::VectorLevel;
use nalgebra::DMatrix;

use super::grid::{self, Axis, add_scaled};
use super::patch::{Near, Patch, Place, b_splines, sum, width};

/// So many numbers are taken together, where that is quicker.
const IN_A_VECTOR: usize = 16;
/// A weight this small is lost in single precision. Weights fall by 3.7 times with each node.
const NEGLIGIBLE: f64 = 1e-8;

/// The B-splines' weights at each of `nodes` even positions from one end of an axis to the other.
fn basis(axis: &Axis, nodes: usize) -> DMatrix<f64> {
    let mut basis = DMatrix::zeros(nodes, width(axis));
    for node in 0..nodes {
        let position = (node * axis.intervals) as f64 / (nodes - 1).max(1) as f64;
        let Place { interval, within } = Place::new(axis, position);
        let [weights, ..] = b_splines(within);
        basis.view_mut((node, interval as usize), (1, 4)).copy_from_slice(&weights);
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
        values = VectorLevel::default().run_loops(
            #[inline(always)]
            || along_first_axis(matrix, &values),
        );
    }
    values
}

#[inline(always)]
fn along_first_axis(matrix: &DMatrix<f32>, values: &[f32]) -> Vec<f32> {
    let others = values.len() / matrix.ncols();
    let mut product = vec![0.0; others * matrix.nrows()];
    for first in (0..matrix.nrows()).step_by(IN_A_VECTOR) {
        let rows = first..matrix.nrows().min(first + IN_A_VECTOR);
        // The columns that have any weight in these rows.
        let mut columns = Vec::with_capacity(matrix.ncols());
        for (column, all) in matrix.as_slice().chunks_exact(matrix.nrows()).enumerate() {
            let mut weights = [0.0; IN_A_VECTOR];
            weights[..rows.len()].copy_from_slice(&all[rows.clone()]);
            if weights != [0.0; IN_A_VECTOR] {
                columns.push((weights, &values[column * others..][..others]));
            }
        }
        for (other, line) in product.chunks_exact_mut(matrix.nrows()).enumerate() {
            let mut sums = [0.0; IN_A_VECTOR];
            for (weights, values) in &columns {
                let value = values[other];
                sums = std::array::from_fn(|row| sums[row] + weights[row] * value);
            }
            line[rows.clone()].copy_from_slice(&sums[..rows.len()]);
        }
    }
    product
}

/// Makes splines on one grid.
#[derive(Debug)]
pub(super) struct Interpolator {
    pub axes: Arc<[Axis]>,
    matrices: Vec<DMatrix<f32>>,
}

impl Interpolator {
    pub fn new(axes: Vec<Axis>) -> Self {
        let single = |weight: f64| if weight.abs() > NEGLIGIBLE { weight as f32 } else { 0.0 };
        let matrices = axes.iter().map(|axis| interpolation(axis).map(single)).collect();
        Self { axes: axes.into(), matrices }
    }

    /// The spline through these values at the grid's nodes.
    pub fn through(&self, values: &[f64]) -> Spline {
        // Counting down from the greatest keeps single precision exact where it matters.
        let level = values.iter().fold(f64::MIN, |most, &own| if own > most { own } else { most });
        let below = values.iter().map(|value| (value - level) as f32).collect();
        Spline { axes: self.axes.clone(), level, coefficients: along_axes(&self.matrices, below) }
    }

    /// The spline that has this value everywhere.
    pub fn constant(&self, level: f64) -> Spline {
        let coefficients = vec![0.0; self.axes.iter().map(width).product()];
        Spline { axes: self.axes.clone(), level, coefficients }
    }
}

/// A smooth function of a theory's parameters.
#[derive(Clone, Debug)]
pub(super) struct Spline {
    axes: Arc<[Axis]>,
    /// What is added to the B-splines, so that their coefficients are small near the maximum.
    level: f64,
    coefficients: Vec<f32>,
}

/// Near a [`Spline`]'s maximum.
#[derive(Clone, Debug)]
pub(super) struct Highest {
    pub at: Vec<f64>,
    /// Where a spline curves down, as at a maximum, its coefficients are above it.
    pub value: f64,
}

impl Spline {
    /// Its values at the nodes of another grid with the same ranges.
    pub fn on_grid(&self, grid: &[Axis]) -> Vec<f64> {
        let axes = self.axes.iter().zip(grid);
        let matrices: Vec<_> = axes.map(|(own, other)| basis(own, other.nodes()).cast()).collect();
        let below = along_axes(&matrices, self.coefficients.clone());
        below.into_iter().map(|below| self.level + f64::from(below)).collect()
    }

    /// Adds a multiple of another spline on the same grid.
    pub fn add(&mut self, times: f64, other: &Self) {
        self.level += times * other.level;
        add_scaled(&mut self.coefficients, times as f32, &other.coefficients);
    }

    /// About its maximum: the node with the greatest coefficient, and that coefficient.
    pub fn highest(&self) -> Highest {
        let mut highest = f32::MIN;
        let mut best = 0;
        for (run, coefficients) in self.coefficients.chunks(IN_A_VECTOR).enumerate() {
            // Most runs have nothing higher, which one comparison of vectors shows.
            if !coefficients.iter().fold(false, |any, &own| any | (own > highest)) {
                continue;
            }
            for (place, &coefficient) in (run * IN_A_VECTOR..).zip(coefficients) {
                if coefficient > highest
                    && let Some(node) = self.node_of(place as u32)
                {
                    highest = coefficient;
                    best = node;
                }
            }
        }
        Highest {
            at: grid::values(&self.axes, best as usize),
            value: self.level + f64::from(highest),
        }
    }

    /// The node on which the B-spline in this `place` is centred. The outermost have none.
    fn node_of(&self, mut place: u32) -> Option<u32> {
        let mut node = 0;
        let mut stride = 1;
        for axis in self.axes.iter().rev() {
            let nodes = axis.nodes() as u32;
            let along =
                (place % width(axis) as u32).checked_sub(1).filter(|&along| along < nodes)?;
            node += stride * along;
            stride *= nodes;
            place /= width(axis) as u32;
        }
        Some(node)
    }

    /// The part of it that a point depends on.
    #[inline(always)]
    pub fn near<const N: usize>(&self, at: [f64; N]) -> Near<'_, N> {
        let mut places = [Place { interval: 0, within: 0.0 }; N];
        let mut slopes = [0.0; N];
        for (index, axis) in self.axes[..N].iter().enumerate() {
            let position = axis.position(at[index]);
            places[index] = Place::new(axis, position.intervals);
            slopes[index] = position.slope;
        }
        let patch = Patch::new(&self.axes, &self.coefficients, places);
        Near { patch, level: self.level, slopes }
    }

    /// Its values at many `points`, in single precision.
    pub fn values<const N: usize>(&self, points: &[[f64; N]]) -> Vec<f64> {
        VectorLevel::default().run_loops(
            #[inline(always)]
            || {
                // Each step is taken for all the points before the next, so that it is vectorised.
                let mut places = vec![[Place { interval: 0, within: 0.0 }; N]; points.len()];
                for (index, axis) in self.axes[..N].iter().enumerate() {
                    let positions = axis.rough_positions(points.iter().map(|at| at[index]));
                    for (places, position) in places.iter_mut().zip(positions) {
                        let interval = (position as u32).min(axis.last_interval());
                        places[index] = Place { interval, within: position - interval as f32 };
                    }
                }
                let mut terms = vec![[0.0_f32; 4]; points.len()];
                for (terms, &places) in terms.iter_mut().zip(&places) {
                    *terms = Patch::new(&self.axes, &self.coefficients, places).terms([0; N]);
                }
                terms.into_iter().map(|terms| self.level + f64::from(sum(terms))).collect()
            },
        )
    }
}

#[cfg(test)]
mod tests {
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
        close(spline.values(&[at])[0], exact(&at));
        let by_z = 2.0 * (z + 0.5).ln() / (z + 0.5);
        let gradient = [3.0 * x * x * (1.1 - y).ln(), x.powi(3) / (y - 1.1), 0.0, by_z];
        patch.gradient().into_iter().zip(gradient).for_each(|(ours, exact)| close(ours, exact));
        close(patch.curvature(0, 0), 6.0 * x * (1.1 - y).ln());
        close(patch.curvature(1, 0), 3.0 * x * x / (y - 1.1));

        let finer: Vec<_> = axes.iter().map(|axis| axis.divided(axis.intervals * 3 / 2)).collect();
        spline.on_grid(&finer).into_iter().zip(on(&finer)).for_each(|(a, b)| close(a, b));
    }
}
