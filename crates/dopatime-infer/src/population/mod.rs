//! One model of all subjects' trials.
//!
//! A *cell* is one subject's trials in one condition. On its link scale, each parameter in a cell is
//! the mean, plus the [`Design`]'s effects, plus the subject's own normal deviation, plus the cell's.
//!
//! [`Population::fit`] finds the best population values, and the evidence there with all deviations
//! integrated out. That needs no sampler. [`Population::posterior`] samples the posterior.
//!
//! Inside this module a parameter is always a *standard score*: its distance on the link scale from
//! its prior's centre, in units of its prior's scale. So all parameters have the same priors.

mod cells;
mod cholesky;
mod coding;
mod density;
mod design;
mod deviation;
mod diagnostics;
mod evidence;
mod formula;
mod gaussian;
mod gibbs;
mod group_values;
mod measured;
mod mixed;
mod partial;
mod posterior;
mod quadrature;
mod sampler;
mod sites;
mod values;

use std::sync::Arc;

use dopatime_math::Stopped;
use rand::RngExt;
use rand_distr::StandardNormal;

pub use self::cells::MAX_FREE;
use self::cells::{Cells, Vector};
pub use self::design::{
    Column, Design, DesignError, Factor, Group, MAX_CELLS, MAX_EFFECTS, MAX_SUBJECTS, Role,
};
use self::evidence::Best;
pub use self::formula::{Formula, FormulaError};
pub use self::group_values::GroupValue;
pub use self::partial::PartialFit;
pub use self::posterior::{EstimateDraws, Posterior, TermPosterior};
pub use self::sampler::CHAINS;
use crate::{Check, Effort, Likelihood, Link, Parameter, Rival, Term, resample_terms};

/// So few cells often cannot identify a model, which best values do not show. They take only
/// milliseconds to sample, so that is done for their status even when no intervals are wanted.
const FEW_CELLS: usize = 4;

/// A model of a population, at its best values.
pub struct Population {
    cells: Arc<dyn Cells>,
    design: Arc<Design>,
    best: Best,
    /// The link of each free parameter, as tables name it.
    links: Vec<Link>,
    /// Each cell's measurement, if it is a population of those that suits Gibbs sampling.
    readings: Option<Vec<gibbs::Reading>>,
}

impl Population {
    /// Fits a `model` to the `data` of each of the design's cells.
    ///
    /// # Panics
    /// If there is not one set of data for each cell, or the model does not have from 1 to
    /// [`MAX_FREE`] free parameters.
    pub fn fit<const N: usize, L: Likelihood<N> + 'static>(
        model: L,
        data: Vec<L::Data>,
        design: Arc<Design>,
        effort: &Effort,
    ) -> Result<Self, Stopped> {
        PartialFit::new(model, data, design, effort)?.finish(effort)
    }

    /// Its design.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The names of what it estimates for a group or a cell.
    pub fn estimate_names(&self) -> Vec<&'static str> {
        self.cells.estimate_names()
    }

    /// Its free parameters, with their links and priors.
    pub fn parameters(&self) -> Vec<Parameter> {
        let linked = self.cells.free().iter().zip(&self.links);
        linked.map(|(&parameter, &link)| Parameter { link, ..parameter }).collect()
    }

    /// The name of the sampler that draws its posterior.
    pub fn sampler_name(&self) -> &'static str {
        if self.readings.is_some() { "a collapsed Gibbs sampler" } else { "the No-U-Turn sampler" }
    }

    /// The number of population parameters: means, effects and standard deviations.
    pub fn parameter_count(&self) -> u32 {
        self.design.parameter_count(self.cells.free().len())
    }

    /// Each subject's log-likelihood, with its deviations integrated out.
    pub fn log_evidences(&self) -> &[f64] {
        &self.best.log_evidences
    }

    /// Akaike's information criterion, from the evidence.
    pub fn aic(&self) -> f64 {
        crate::aic(self.log_evidences().iter().sum(), self.parameter_count())
    }

    /// A cell's estimates, given its data and the best population values.
    pub fn cell_estimates(&self, cell: usize) -> Vec<Option<f64>> {
        self.cells.estimates(&self.best.cell_means[cell])
    }

    /// A cell's curve at each of `xs`, at those same estimates, if its model has a curve.
    pub fn cell_curve(&self, cell: usize, xs: &[f64]) -> Option<Vec<f64>> {
        self.cells.expected(cell, &self.best.cell_means[cell], xs)
    }

    /// Its showing among rivals.
    pub fn rival(&self, effort: &Effort) -> Result<Rival, Stopped> {
        let everyone = Vec::from_iter(0..self.design.subjects.len());
        self.rival_on(&everyone, self.parameter_count(), effort)
    }

    /// Its showing on one group's subjects alone, with that group's share of the parameters. There
    /// is none if subjects are in several groups.
    pub fn rival_in(&self, group: usize, effort: &Effort) -> Result<Option<Rival>, Stopped> {
        let design = &self.design;
        if design.groups().len() == 1 {
            return self.rival(effort).map(Some);
        }
        if !design.factors().iter().all(|factor| factor.between) {
            return Ok(None);
        }
        let subjects = design.subjects_of(&design.groups()[group].cells);
        let values = design.value_count().div_ceil(design.groups().len());
        self.rival_on(&subjects, (self.cells.free().len() * values) as u32, effort).map(Some)
    }

    /// Subjects are resampled, at the fitted values. One subject's trials are.
    fn rival_on(
        &self,
        subjects: &[usize],
        parameters: u32,
        effort: &Effort,
    ) -> Result<Rival, Stopped> {
        let evidences = || subjects.iter().map(|&subject| self.best.log_evidences[subject]);
        let terms: Vec<Term> = match *subjects {
            [only] => {
                let cells = self.design.subjects[only].cells.iter();
                cells
                    .flat_map(|&cell| self.cells.terms(cell, &self.best.cell_means[cell]))
                    .collect()
            }
            _ => evidences().map(|log_likelihood| Term { log_likelihood, count: 1 }).collect(),
        };
        let log_likelihood: f64 = evidences().sum();
        let observations = terms.iter().map(|term| term.count).sum::<u64>().max(1) as f64;
        let resampled = resample_terms(&terms, effort)?.into_iter();
        Ok(Rival {
            log_likelihood,
            parameters,
            bic: f64::from(parameters) * observations.ln() - 2.0 * log_likelihood,
            resampled: resampled.map(|own| own - f64::from(parameters)).collect(),
            ..Rival::default()
        })
    }

    /// Tests each group's data against those of new subjects from the best population.
    pub fn check(&self, effort: &Effort) -> Result<Check, Stopped> {
        let (design, values) = (&*self.design, &self.best.values);
        let real = design.groups().iter().map(|group| self.cells.summaries(&group.cells)).collect();
        let means: Vec<Vector> =
            (0..design.cell_count()).map(|cell| values.mean(design.row(cell))).collect();
        Check::new(real, effort, |rng| {
            let mut scores = means.clone();
            for subject in &design.subjects {
                let mut deviation =
                    |sd: &Vector| sd.map(|sd| sd * rng.sample::<f64, _>(StandardNormal));
                let own = deviation(&values.between[subject.spread]);
                for &cell in &subject.cells {
                    scores[cell] += own + deviation(&values.within);
                }
            }
            let generate =
                |group: &Group| self.cells.generated_summaries(&group.cells, &scores, rng);
            design.groups().iter().map(generate).collect()
        })
    }

    /// Samples the posterior. With no resamples in `effort`, it is the best values alone.
    pub fn posterior(&self, effort: &Effort) -> Result<Posterior, Stopped> {
        self.posterior_unless(effort, || Ok(false))
    }

    /// [`posterior`](Self::posterior), but the sampler does not try again for a model that
    /// `is_rejected`. That is asked only if an attempt fails.
    pub fn posterior_unless(
        &self,
        effort: &Effort,
        is_rejected: impl Fn() -> Result<bool, Stopped>,
    ) -> Result<Posterior, Stopped> {
        if effort.resamples > 0 {
            return sampler::sample(self, effort, is_rejected);
        }
        let mut best_values = Posterior::at_best(self);
        if self.design.cell_count() <= FEW_CELLS {
            best_values.judged_by = Some(Box::new(sampler::sample(self, effort, is_rejected)?));
        }
        Ok(best_values)
    }
}
