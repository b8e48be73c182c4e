//! The best population values, with every deviation integrated out.
//!
//! Fisher scoring moves the effects and the variances. At each step every cell's [`Site`] is refined,
//! and the evidence and its derivatives are then those of a linear mixed model. The weak priors are
//! part of what is maximised, so that there is always a maximum, and no part of the evidence.

use dopatime_math::{Cancel, Stopped};
use nalgebra::{DMatrix, DVector, Dyn};
use rayon::prelude::*;

use super::cells::{Cells, Matrix, Vector};
use super::design::{Design, Subject};
use super::gaussian::{GaussianSubject, Product};
use super::sites::Site;
use super::values::{Places, Values, prior_precision};
use crate::search::{Quadratic, Tolerance, ascend};

/// The least SD in the search. Quadrature needs some width, and this is too little to matter.
const LEAST_SD: f64 = 1e-3;
const MOST_SD: f64 = 30.0;
const MOST_EFFECT: f64 = 100.0;
/// The most times that a subject's sites are refined at one step.
const PASSES: usize = 8;

/// The best population values, and what is known there.
pub(super) struct Best {
    pub values: Values,
    /// For each subject.
    pub log_evidences: Vec<f64>,
    /// For each cell.
    pub sites: Vec<Site>,
    pub cell_means: Vec<Vector>,
    /// The information about the effects, in the order of [`Places`].
    pub information: DMatrix<f64>,
}

struct Search<'a> {
    cells: &'a dyn Cells,
    design: &'a Design,
    places: Places,
    /// By subject, and then by its cell.
    sites: Vec<Vec<Site>>,
}

pub(super) fn best(cells: &dyn Cells, design: &Design, cancel: Cancel) -> Result<Best, Stopped> {
    let first_sites = |subject: &Subject| {
        cancel.check()?;
        Ok(subject.cells.iter().map(|&cell| Site::first(cells, cell)).collect())
    };
    let sites =
        design.subjects.par_iter().with_min_len(8).map(first_sites).collect::<Result<_, _>>()?;
    let places = Places::new(design, cells.free().len());
    let mut search = Search { cells, design, places, sites };

    let effects = places.effects();
    let mut bounds = vec![(-MOST_EFFECT, MOST_EFFECT); effects];
    bounds.resize(places.len(), (LEAST_SD.powi(2), MOST_SD.powi(2)));
    let start = DVector::from_fn(places.len(), |place, _| if place < effects { 0.0 } else { 0.25 });

    // Laplace's approximation costs next to nothing, and comes close.
    let rough = Tolerance::of(0.1);
    let (mut at, _) = ascend(start, &bounds, rough, |at| search.quadratic(at).0);
    at.rows_range_mut(effects..).apply(|variance| *variance = variance.max(0.01));

    let noise = 0.02 + 5e-4 * design.cell_count() as f64;
    let (at, _) = ascend(at, &bounds, Tolerance { noise, ..Tolerance::of(0.01) }, |at| {
        search.refine(at, cancel);
        search.quadratic(at).0
    });
    search.refine(&at, cancel);
    cancel.check()?;
    Ok(search.conclude(&at))
}

fn gaussian_subject(
    design: &Design,
    subject: &Subject,
    sites: &[Site],
    values: &Values,
) -> GaussianSubject {
    let means = subject.cells.iter().map(|&cell| values.mean(design.row(cell))).collect();
    let likelihoods = sites.iter().map(|site| &site.likelihood);
    GaussianSubject::new(likelihoods, means, values.between[subject.spread], values.within)
}

impl Search<'_> {
    /// The values in a list that holds variances.
    fn values(&self, at: &DVector<f64>) -> Values {
        let mut values = Values::zeros(self.design);
        self.places.unpack(at.as_slice(), &mut values);
        values.between.iter_mut().for_each(|sds| sds.apply(|sd| *sd = sd.sqrt().max(LEAST_SD)));
        values.within.apply(|sd| *sd = sd.sqrt());
        values
    }

    fn refine(&mut self, at: &DVector<f64>, cancel: Cancel) {
        let values = self.values(at);
        let Self { cells, design, .. } = *self;
        let subjects = design.subjects.par_iter().zip(&mut self.sites).with_min_len(4);
        subjects.for_each(|(subject, sites)| {
            for _ in (0..PASSES).take_while(|_| cancel.check().is_ok()) {
                let gaussian = gaussian_subject(design, subject, sites, &values);
                let mut settled = true;
                for (index, site) in sites.iter_mut().enumerate() {
                    settled &= site.refine(cells, subject.cells[index], &gaussian.cavity(index));
                }
                if settled {
                    break;
                }
            }
        });
    }

    /// The log evidence with the priors, near `at`; and each subject's log evidence.
    fn quadratic(&self, at: &DVector<f64>) -> (Quadratic<Dyn>, Vec<f64>) {
        let values = self.values(at);
        let size = self.places.len();
        let mut sums = Sums {
            places: self.places,
            total: Quadratic {
                value: 0.0,
                gradient: DVector::zeros(size),
                information: DMatrix::zeros(size, size),
            },
        };
        let mut log_evidences = Vec::with_capacity(self.sites.len());
        for (subject, sites) in self.design.subjects.iter().zip(&self.sites) {
            let gaussian = gaussian_subject(self.design, subject, sites, &values);
            let deviation = gaussian.deviation();
            sums.total.value += deviation.log_mass;
            sums.add_effects(self.design, subject, &gaussian, &deviation);
            sums.add_variances(subject, sites, &gaussian, &deviation);
            log_evidences.push(deviation.log_mass);
        }
        sums.add_priors(at);
        sums.total.information.fill_upper_triangle_with_lower_triangle();
        (sums.total, log_evidences)
    }

    fn conclude(self, at: &DVector<f64>) -> Best {
        let (quadratic, log_evidences) = self.quadratic(at);
        let effects = self.places.effects();
        let information = quadratic.information.view((0, 0), (effects, effects)).into_owned();
        let values = self.values(at);
        let cells = self.design.subjects.iter().flat_map(|subject| &subject.cells);
        let mut sites: Vec<_> = cells.zip(self.sites.into_iter().flatten()).collect();
        sites.sort_by_key(|&(cell, _)| *cell);
        let sites: Vec<Site> = sites.into_iter().map(|(_, site)| site).collect();
        let cell_means = sites.iter().map(|site| site.mean).collect();
        Best { values, log_evidences, sites, cell_means, information }
    }
}

/// The derivatives of a linear mixed model's log-likelihood, summed over subjects.
///
/// With V the covariance of a subject's cells, the gradient by the means is α = V⁻¹(y − mean), and
/// that by V is ½(αα' − V⁻¹). The block of V⁻¹ for cells c and d is [c = d]·Pc − Pc·G·Pd, where Pc is
/// a cell's precision about the subject's deviation, and G is that deviation's posterior covariance.
struct Sums {
    places: Places,
    total: Quadratic<Dyn>,
}

impl Sums {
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
        let place = |column| Some(Places::effect(self.places, column));
        let places: Vec<_> = (0..design.width()).map(place).collect();
        // For each column of the design, the sum over cells of its value times their precision.
        let mut weighted = vec![Matrix::zeros(); design.width()];
        for (&cell, own) in subject.cells.iter().zip(&gaussian.cells) {
            let alpha = own.shift - own.precision * deviation.normal.mean;
            let row = design.row(cell);
            for i in (0..row.len()).filter(|&i| row[i] != 0.0) {
                weighted[i] += row[i] * own.precision;
                self.add_gradient(places[i], &(row[i] * alpha));
                for j in (0..=i).filter(|&j| row[j] != 0.0) {
                    self.add_information(places[i], places[j], &(row[i] * row[j] * own.precision));
                }
            }
        }
        for i in 0..weighted.len() {
            let shared = -weighted[i] * deviation.normal.covariance;
            for j in 0..=i {
                self.add_information(places[i], places[j], &(shared * weighted[j]));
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

    fn add_priors(&mut self, at: &DVector<f64>) {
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
    }
}
