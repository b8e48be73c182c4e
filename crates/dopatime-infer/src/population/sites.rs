//! A Gaussian that stands in for one cell's likelihood, by expectation propagation (Minka 2001).
//!
//! It is chosen so that, times all else that is known of the cell, it has the same integral, mean
//! and covariance as the true likelihood would. Those come from Gauss–Hermite quadrature. For a
//! subject with one cell the evidence is then as exact as the quadrature.

use std::sync::LazyLock;

use nalgebra::DMatrix;

use super::cells::{Cells, MAX_FREE, Matrix, Vector};
use super::gaussian::{Gaussian, Normal, cholesky};
use crate::search::Quadratic;
use crate::{Score, maximise};

/// The quadrature's nodes along each axis, for 1 to [`MAX_FREE`] free parameters.
const NODES: [usize; MAX_FREE] = [15, 7, 5, 4];
/// The first site is at the best of this many of the likelihood's starts.
const STARTS: usize = 3;
/// One pass may narrow the posterior to no less than this share of its variance. Any less, and the
/// nodes were too far apart to show it.
const LEAST_NARROWING: f64 = 0.1;

/// A point of a rule for the mean of a function of standard normal variables.
struct Node {
    at: Vector,
    weight: f64,
}

/// The rule in so many `dimensions`. Each axis is by Golub and Welsch's method.
fn rule(dimensions: usize) -> Vec<Node> {
    let count = NODES[dimensions - 1];
    let jacobi =
        |i: usize, j: usize| if i.abs_diff(j) == 1 { (i.max(j) as f64).sqrt() } else { 0.0 };
    let axis = DMatrix::from_fn(count, count, jacobi).symmetric_eigen();
    let node = |mut number: usize| {
        let mut node = Node { at: Vector::zeros(), weight: 1.0 };
        for dimension in 0..dimensions {
            node.at[dimension] = axis.eigenvalues[number % count];
            node.weight *= axis.eigenvectors[(0, number % count)].powi(2);
            number /= count;
        }
        node
    };
    (0..count.pow(dimensions as u32)).map(node).collect()
}

static RULES: LazyLock<Vec<Vec<Node>>> = LazyLock::new(|| (1..=MAX_FREE).map(rule).collect());

/// What stands in for a cell's likelihood.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub likelihood: Gaussian,
    /// The cell's posterior mean.
    pub mean: Vector,
    /// A Gaussian cannot widen the posterior, as a likelihood can. This is twice what that leaves out
    /// of the log evidence's derivative by the covariance of the cell's prior.
    pub widening: Matrix,
}

/// The matrix with any negative eigenvalues made zero.
fn without_negative_part(matrix: Matrix) -> Matrix {
    if (matrix + 1e-9 * Matrix::identity()).cholesky().is_some() {
        return matrix;
    }
    let Some(mut eigen) = matrix.try_symmetric_eigen(1e-12, 100) else { return Matrix::zeros() };
    eigen.eigenvalues.apply(|value| *value = value.max(0.0));
    eigen.recompose()
}

impl Site {
    /// Laplace's approximation, at the cell's mode under the prior of the mean.
    pub fn first(cells: &dyn Cells, cell: usize) -> Self {
        let prior = super::values::prior_precision(0);
        let penalised = |at: [f64; MAX_FREE]| {
            let mut score: Score<MAX_FREE> = cells.score(cell, &at.into());
            for (i, x) in at.into_iter().enumerate() {
                score.value -= 0.5 * prior * x * x;
                score.gradient[i] -= prior * x;
                score.information[i][i] += prior;
            }
            score
        };
        let search =
            |start: Vector| maximise(start.into(), &[(-50.0, 50.0); MAX_FREE], 1e-2, penalised);
        let optima = cells.starts(cell).into_iter().take(STARTS).map(search);
        let mode = optima
            .max_by(|a, b| a.value.total_cmp(&b.value))
            .map_or_else(Vector::zeros, |best| best.at.into());
        let precision =
            without_negative_part(Quadratic::from(cells.score(cell, &mode)).information);
        // Times the prior, it has its maximum at the mode.
        let likelihood = Gaussian { level: 0.0, shift: precision * mode + prior * mode, precision };
        Self { likelihood, mean: mode, widening: Matrix::zeros() }
    }

    /// Matches the true likelihood times the `cavity`, and tells whether little had to change.
    pub fn refine(&mut self, cells: &dyn Cells, cell: usize, cavity: &Normal) -> bool {
        let cavity_root = cholesky(cavity.covariance);
        let before = self.likelihood.times(&cavity.mean, &cavity_root.l());
        let root = cholesky(before.normal.covariance).l();
        let whiten = root.solve_lower_triangular(&Matrix::identity()).unwrap_or_default();

        // The moments are in units in which the posterior so far is standard normal.
        let (log_ratio, mut moments) = self.moments(cells, cell, &before.normal.mean, &root);
        let resolved =
            (moments.covariance - LEAST_NARROWING * Matrix::identity()).cholesky().is_some();
        if !resolved {
            moments.covariance += LEAST_NARROWING * Matrix::identity();
        }
        let sharpening = cholesky(moments.covariance).inverse() - Matrix::identity();
        let precision = without_negative_part(
            self.likelihood.precision + whiten.transpose() * sharpening * whiten,
        );
        let mean = before.normal.mean + root * moments.mean;
        let shift = cavity_root.solve(&(mean - cavity.mean)) + precision * mean;

        let unscaled = Gaussian { level: 0.0, shift, precision };
        let after = unscaled.times(&cavity.mean, &cavity_root.l());
        let level = before.log_mass + log_ratio - after.log_mass;
        let left_out = root * moments.covariance * root.transpose() - after.normal.covariance;
        let widening = cavity_root.solve(&cavity_root.solve(&left_out).transpose());
        *self = Self { likelihood: Gaussian { level, ..unscaled }, mean, widening };

        let reshaping = whiten * after.normal.covariance * whiten.transpose() - Matrix::identity();
        resolved && moments.mean.amax() < 0.3 && reshaping.amax() < 0.3
    }

    /// For z standard normal, at `centre` + `root`·z: the log of the mean ratio of the true
    /// likelihood to this one, and the moments of z when it is weighted by that ratio.
    fn moments(
        &self,
        cells: &dyn Cells,
        cell: usize,
        centre: &Vector,
        root: &Matrix,
    ) -> (f64, Normal) {
        let free = cells.free().len();
        let nodes = &RULES[free - 1];
        let log_ratio = |node: &Node| {
            let at = centre + root * node.at;
            cells.log_likelihood(cell, &at) - self.likelihood.at(&at)
        };
        let log_ratios: Vec<f64> = nodes.iter().map(log_ratio).collect();
        let greatest = log_ratios.iter().copied().fold(f64::MIN, f64::max);

        let mut total = 0.0;
        let mut sum = Vector::zeros();
        let mut squares = Matrix::zeros();
        for (node, log_ratio) in nodes.iter().zip(log_ratios) {
            let weight = node.weight * (log_ratio - greatest).exp();
            total += weight;
            sum += weight * node.at;
            squares += (weight * node.at) * node.at.transpose();
        }
        let mean = sum / total;
        let mut covariance = squares / total - mean * mean.transpose();
        (free..MAX_FREE).for_each(|spare| covariance[(spare, spare)] = 1.0);
        (greatest + total.ln(), Normal { mean, covariance })
    }
}
