//! The linear mixed model that a population is, once a Gaussian stands in for each cell.

use nalgebra::{DMatrix, DVector, Dyn};

use super::cells::{Matrix, Vector};
use super::design::{Design, Subject};
use super::gaussian::{GaussianSubject, Product};
use super::sites::Site;
use super::values::{Places, prior_precision};
use crate::search::Quadratic;

/// The derivatives of a linear mixed model's log-likelihood, summed over subjects.
///
/// With V the covariance of a subject's cells, the gradient by the means is α = V⁻¹(y − mean), and
/// that by V is ½(αα' − V⁻¹). The block of V⁻¹ for cells c and d is [c = d]·Pc − Pc·G·Pd, where Pc is
/// a cell's precision about the subject's deviation, and G is that deviation's posterior covariance.
pub(super) struct Sums {
    places: Places,
    total: Quadratic<Dyn>,
}

impl Sums {
    pub fn new(places: Places) -> Self {
        let size = places.len();
        let gradient = DVector::zeros(size);
        let information = DMatrix::zeros(size, size);
        Self { places, total: Quadratic { value: 0.0, gradient, information } }
    }

    /// Adds a subject, and gives its log evidence.
    pub fn add_subject(
        &mut self,
        design: &Design,
        subject: &Subject,
        sites: &[Site],
        gaussian: &GaussianSubject,
    ) -> f64 {
        let deviation = gaussian.deviation();
        self.total.value += deviation.log_mass;
        self.add_effects(design, subject, gaussian, &deviation);
        self.add_variances(subject, sites, gaussian, &deviation);
        deviation.log_mass
    }

    fn add_gradient(&mut self, place: Option<usize>, gradient: &Vector) {
        self.places.add(self.total.gradient.as_mut_slice(), place, gradient);
    }

    /// Adds to the information between the values at `row` and at `column`, which is not after it.
    fn add_information(&mut self, row: Option<usize>, column: Option<usize>, block: &Matrix) {
        let Some(corner) = row.zip(column) else { return };
        let shape = (self.places.free, self.places.free);
        let mut sum = self.total.information.view_mut(corner, shape);
        sum += block.view((0, 0), shape);
    }

    fn add_effects(
        &mut self,
        design: &Design,
        subject: &Subject,
        gaussian: &GaussianSubject,
        deviation: &Product,
    ) {
        let places = self.places;
        let place = |column| Some(places.effect(column));
        // For each column of the design, the sum over cells of its value times their precision.
        let mut weighted = vec![Matrix::zeros(); design.width()];
        for (&cell, own) in subject.cells.iter().zip(&gaussian.cells) {
            let alpha = own.shift - own.precision * deviation.normal.mean;
            let row = design.row(cell);
            for i in (0..row.len()).filter(|&i| row[i] != 0.0) {
                weighted[i] += row[i] * own.precision;
                self.add_gradient(place(i), &(row[i] * alpha));
                for j in (0..=i).filter(|&j| row[j] != 0.0) {
                    self.add_information(place(i), place(j), &(row[i] * row[j] * own.precision));
                }
            }
        }
        for i in 0..weighted.len() {
            let shared = -weighted[i] * deviation.normal.covariance;
            for (j, other) in weighted[..=i].iter().enumerate() {
                self.add_information(place(i), place(j), &(shared * other));
            }
        }
    }

    fn add_variances(
        &mut self,
        subject: &Subject,
        sites: &[Site],
        gaussian: &GaussianSubject,
        deviation: &Product,
    ) {
        let between = self.places.between(subject.spread);
        let within = self.places.within();
        let squared = |matrix: &Matrix| matrix.component_mul(matrix);
        let gradient = |alpha: Vector, inverse: &Matrix| {
            0.5 * (alpha.component_mul(&alpha) - inverse.diagonal())
        };
        let (mean, covariance) = (deviation.normal.mean, deviation.normal.covariance);

        // The subject's deviation moves all its cells together.
        let whole = &gaussian.whole;
        let shrinkage = Matrix::identity() - whole.precision * covariance;
        let inverse = shrinkage * whole.precision;
        self.add_gradient(between, &gradient(whole.shift - whole.precision * mean, &inverse));
        self.add_information(between, between, &(0.5 * squared(&inverse)));
        for (index, site) in sites.iter().enumerate() {
            if sites.len() == 1 {
                self.add_gradient(between, &(0.5 * site.widening.diagonal()));
                continue;
            }
            let (others, posterior) = gaussian.without(index);
            let passed_on = Matrix::identity() - others.precision * posterior.covariance;
            self.add_gradient(
                between,
                &(0.5 * (passed_on * site.widening * passed_on.transpose()).diagonal()),
            );
        }
        if within.is_none() {
            return;
        }

        // For each parameter, the sum over cells of its column of Pc times that column's transpose.
        let mut outer = [Matrix::zeros(); super::MAX_FREE];
        for (own, site) in gaussian.cells.iter().zip(sites) {
            let shared = own.precision * covariance * own.precision;
            let inverse = own.precision - shared - site.widening;
            self.add_gradient(within, &gradient(own.shift - own.precision * mean, &inverse));
            self.add_information(
                within,
                between,
                &(0.5 * squared(&(shrinkage * own.precision)).transpose()),
            );
            let unshared = own.precision.component_mul(&(own.precision - 2.0 * shared));
            self.add_information(within, within, &(0.5 * unshared));
            for (sum, column) in outer.iter_mut().zip(own.precision.column_iter()) {
                *sum += column * column.transpose();
            }
        }
        let pairs_of_cells =
            Matrix::from_fn(|k, l| (outer[k] * covariance * outer[l] * covariance).trace());
        self.add_information(within, within, &(0.5 * pairs_of_cells));
    }

    /// The sums, with the priors of the population's values `at` which they were taken.
    pub fn with_priors(mut self, at: &DVector<f64>) -> Quadratic<Dyn> {
        for (place, &x) in at.iter().enumerate() {
            if place < self.places.effects() {
                let precision = prior_precision(place / self.places.free);
                self.total.value -= 0.5 * precision * x * x;
                self.total.gradient[place] -= precision * x;
                self.total.information[(place, place)] += precision;
            } else {
                // A half-normal SD is a straight line in the variance. The information only steadies steps.
                self.total.value -= 0.5 * x;
                self.total.gradient[place] -= 0.5;
                self.total.information[(place, place)] += 0.1;
            }
        }
        self.total.information.fill_upper_triangle_with_lower_triangle();
        self.total
    }
}
