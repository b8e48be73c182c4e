//! A Gaussian that stands in for one cell's likelihood, by expectation propagation (Minka 2001).
//!
//! It is chosen so that, times all else that is known of the cell, it has the same integral, mean
//! and covariance as the true likelihood would. Those come from Gauss–Hermite quadrature. For a
//! subject with one cell the evidence is then as exact as the quadrature.

use std::ops::AddAssign;

use dopatime_math::exp;
use dopatime_math::lanes::{Real, VectorLevel};

use super::cells::{Cells, MAX_FREE, Matrix, Vector};
use super::cholesky::Cholesky;
use super::gaussian::{Gaussian, Normal};
use super::quadrature::rule;
use crate::search::Quadratic;
use crate::{Score, maximise};

/// The first site is at the best of this many of the likelihood's starts.
const STARTS: usize = 3;
/// One pass may narrow the posterior to no less than this share of its variance. Any less, and the
/// nodes were too far apart to show it.
const LEAST_NARROWING: f64 = 0.1;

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
    if Cholesky::new(&(matrix + 1e-9 * Matrix::identity())).is_positive_definite {
        return matrix;
    }
    let Some(mut eigen) = matrix.try_symmetric_eigen(1e-12, 100) else { return Matrix::zeros() };
    eigen.eigenvalues.apply(|value| *value = value.max(0.0));
    eigen.recompose()
}

/// A cell's posterior, when a Gaussian stands in for its likelihood.
struct CellPosterior {
    mean: Vector,
    /// The precision is `whitening`'·`whitening`.
    whitening: Matrix,
    /// The covariance is `root`·`root`'. It is upper triangular.
    root: Matrix,
    /// The log evidence, but for a term that depends on the prior alone.
    log_mass: f64,
}

impl CellPosterior {
    fn new(likelihood: &Gaussian, prior_mean: &Vector, prior_precision: &Matrix) -> Self {
        let local = likelihood.around(prior_mean);
        let precision = Cholesky::new(&(prior_precision + local.precision));
        let root = precision.root_of_inverse();
        let offset = root.transpose() * local.shift;
        let height = local.level + 0.5 * offset.norm_squared();
        Self {
            mean: prior_mean + root * offset,
            whitening: precision.lower.transpose(),
            root,
            log_mass: height - precision.root_of_determinant().ln(),
        }
    }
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
        let cavity_precision = Cholesky::new(&cavity.covariance).inverse();
        let before = CellPosterior::new(&self.likelihood, &cavity.mean, &cavity_precision);
        let CellPosterior { whitening, root, .. } = before;

        // The moments are in units in which the posterior so far is standard normal.
        let (log_ratio, mut moments) = VectorLevel::default().run_loops(
            #[inline(always)]
            || self.moments(cells, cell, &before),
        );
        let narrowest = LEAST_NARROWING * Matrix::identity();
        let resolved = Cholesky::new(&(moments.covariance - narrowest)).is_positive_definite;
        if !resolved {
            moments.covariance += narrowest;
        }
        let sharpening = Cholesky::new(&moments.covariance).inverse() - Matrix::identity();
        let precision = without_negative_part(
            self.likelihood.precision + whitening.transpose() * sharpening * whitening,
        );
        let mean = before.mean + root * moments.mean;
        let shift = cavity_precision * (mean - cavity.mean) + precision * mean;

        let unscaled = Gaussian { level: 0.0, shift, precision };
        let after = CellPosterior::new(&unscaled, &cavity.mean, &cavity_precision);
        let level = before.log_mass + log_ratio - after.log_mass;
        let covariance = after.root * after.root.transpose();
        let left_out = root * moments.covariance * root.transpose() - covariance;
        let widening = cavity_precision * left_out * cavity_precision;
        *self = Self { likelihood: Gaussian { level, ..unscaled }, mean, widening };

        let reshaping = whitening * covariance * whitening.transpose() - Matrix::identity();
        resolved && moments.mean.amax() < 0.3 && reshaping.amax() < 0.3
    }

    /// For z standard normal, at the `posterior`'s mean + root·z: the log of the mean ratio of the
    /// true likelihood to this one, and the moments of z when it is weighted by that ratio.
    #[inline(always)]
    fn moments(&self, cells: &dyn Cells, cell: usize, posterior: &CellPosterior) -> (f64, Normal) {
        // The root is upper triangular, so the first axes of z move only the first parameters.
        let axes = cells.idle(cell)..cells.free().len();
        let nodes = rule(axes.clone());
        let mut points = vec![posterior.mean; nodes.len()];
        for (point, node) in points.iter_mut().zip(nodes) {
            for axis in 0..MAX_FREE {
                *point += posterior.root.column(axis) * node.at[axis];
            }
        }
        let mut log_ratios = cells.log_likelihoods(cell, &points);
        for (log_ratio, at) in log_ratios.iter_mut().zip(&points) {
            *log_ratio -= self.likelihood.at(at);
        }
        let greatest = log_ratios.iter().fold(f64::MIN, |most, &own| own.at_least(most));
        let mut ratios = log_ratios;
        ratios.iter_mut().for_each(|ratio| *ratio = exp((*ratio - greatest) as f32).into());

        let mut total = 0.0;
        let mut sum = Vector::zeros();
        let mut squares = Matrix::zeros();
        for (node, ratio) in nodes.iter().zip(ratios) {
            let weight = node.weight * ratio;
            total += weight;
            sum += weight * node.at;
            for axis in 0..MAX_FREE {
                squares.column_mut(axis).add_assign(weight * node.at * node.at[axis]);
            }
        }
        let mean = sum / total;
        let mut covariance = squares / total - mean * mean.transpose();
        for spare in (0..MAX_FREE).filter(|axis| !axes.contains(axis)) {
            covariance[(spare, spare)] = 1.0;
        }
        (greatest + total.ln(), Normal { mean, covariance })
    }
}
