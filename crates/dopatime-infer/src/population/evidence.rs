//! The best population values, with every deviation integrated out.
//!
//! Fisher scoring moves the effects and the variances. At each step every cell's [`Site`] is refined,
//! and the evidence and its derivatives are then those of a linear mixed model. The weak priors are
//! part of what is maximised, so that there is always a maximum, and no part of the evidence.

use std::sync::Arc;

use dopatime_math::{Cancel, Stopped};
use nalgebra::{DMatrix, DVector, Dyn};
use rayon::prelude::*;

use super::cells::{Cells, Vector};
use super::design::{Design, Subject};
use super::gaussian::GaussianSubject;
use super::mixed::Sums;
use super::sites::Site;
use super::values::{Places, Values};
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

/// A search for the best values, part of the way through.
pub(super) struct Search {
    pub cells: Arc<dyn Cells>,
    pub design: Arc<Design>,
    places: Places,
    /// By subject, and then by its cell.
    sites: Vec<Vec<Site>>,
    /// The effects and variances at which the sites were last refined.
    refined_at: DVector<f64>,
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

impl Search {
    /// Comes close by Laplace's approximation, which costs next to nothing, and refines the sites there.
    pub fn begin(
        cells: Arc<dyn Cells>,
        design: Arc<Design>,
        cancel: Cancel,
    ) -> Result<Self, Stopped> {
        let first_sites = |subject: &Subject| {
            cancel.check()?;
            Ok(subject.cells.iter().map(|&cell| Site::first(&*cells, cell)).collect())
        };
        let sites = design
            .subjects
            .par_iter()
            .with_min_len(8)
            .map(first_sites)
            .collect::<Result<_, _>>()?;
        let places = Places::new(&design, cells.free().len());
        let mut search = Self { cells, design, places, sites, refined_at: DVector::zeros(0) };

        let effects = places.effects();
        let start =
            DVector::from_fn(places.len(), |place, _| if place < effects { 0.0 } else { 0.25 });
        let rough = Tolerance::of(0.1);
        let (mut at, _) = ascend(start, &search.bounds(), rough, |at| search.quadratic(at).0);
        at.rows_range_mut(effects..).apply(|variance| *variance = variance.max(0.01));
        search.refine(&at, cancel);
        cancel.check()?;
        Ok(search)
    }

    /// The log evidence with the priors, so far. The priors only take away, and the search only
    /// adds, so the final log evidence is no less.
    pub fn reached(&self) -> f64 {
        self.quadratic(&self.refined_at).0.value
    }

    /// Goes on to the best values.
    pub fn finish(mut self, cancel: Cancel) -> Result<Best, Stopped> {
        let noise = 0.02 + 5e-4 * self.design.cell_count() as f64;
        let tolerance = Tolerance { noise, ..Tolerance::of(0.01) };
        let (at, _) = ascend(self.refined_at.clone(), &self.bounds(), tolerance, |at| {
            self.refine(at, cancel);
            self.quadratic(at).0
        });
        self.refine(&at, cancel);
        cancel.check()?;
        Ok(self.conclude(&at))
    }

    fn bounds(&self) -> Vec<(f64, f64)> {
        let mut bounds = vec![(-MOST_EFFECT, MOST_EFFECT); self.places.effects()];
        bounds.resize(self.places.len(), (LEAST_SD.powi(2), MOST_SD.powi(2)));
        bounds
    }

    /// The values in a list that holds variances.
    fn values(&self, at: &DVector<f64>) -> Values {
        let mut values = Values::zeros(&self.design);
        self.places.unpack(at.as_slice(), &mut values);
        values.between.iter_mut().for_each(|sds| sds.apply(|sd| *sd = sd.sqrt().max(LEAST_SD)));
        values.within.apply(|sd| *sd = sd.sqrt());
        values
    }

    fn refine(&mut self, at: &DVector<f64>, cancel: Cancel) {
        if *at == self.refined_at {
            return;
        }
        self.refined_at = at.clone();
        let values = self.values(at);
        let cells = &*self.cells;
        let design = &*self.design;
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
        let mut sums = Sums::new(self.places);
        let mut log_evidences = Vec::with_capacity(self.sites.len());
        for (subject, sites) in self.design.subjects.iter().zip(&self.sites) {
            let gaussian = gaussian_subject(&self.design, subject, sites, &values);
            log_evidences.push(sums.add_subject(&self.design, subject, sites, &gaussian));
        }
        (sums.with_priors(at), log_evidences)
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
