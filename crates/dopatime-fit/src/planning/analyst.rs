//! The analysis of simulated subjects and studies.

use std::sync::Arc;

use dopatime_infer::population::{Design, Population};
use dopatime_infer::{Effort, Estimate, Fit, Status};
use dopatime_tasks::data::{Keywords, Observations};
use dopatime_tasks::{Settings, find_name};

use crate::{Analysis, FitError, FitTask, Fitter, PopulationOf};

/// One of the models that are fitted.
#[derive(Clone, Debug)]
pub struct Contender<'a> {
    /// Its name.
    pub name: &'a str,
    /// If it is a theory, the parameters that it frees, each as `NAME` or `NAME=LOW:HIGH`.
    pub free: &'a [String],
    /// The simulator's settings, which the analysis takes as known unless it fits them.
    pub known: Settings,
}

/// A group to whom no theory applies.
#[derive(Clone, Debug)]
pub struct Controls {
    /// The unknown parameters that they share with the cases. Every contender frees these too. One
    /// that frees such a parameter itself holds that the cases differ from the controls in it.
    pub shared: Vec<&'static str>,
    /// Their settings of the others.
    pub known: Settings,
}

/// What an [`Analyst`] is told before it sees any data.
#[derive(Clone, Debug)]
pub struct Brief<'a> {
    /// The models to fit.
    pub contenders: Vec<Contender<'a>>,
    /// The control group of a study of theories, if it has one.
    pub controls: Option<Controls>,
    /// The settings of the task's fit.
    pub settings: &'a Keywords,
    /// The seed of any simulated likelihood.
    pub seed: u64,
}

/// The sets of one study's subjects.
#[derive(Clone, Copy, Debug)]
pub struct Groups<'a> {
    /// Of those whom the models are about.
    pub cases: &'a [Observations],
    /// Of the [`Controls`], if there are any.
    pub controls: &'a [Observations],
}

/// Fits a [`Brief`]'s contenders to any number of simulated subjects and studies.
pub trait Analyst: Send + Sync {
    /// One contender's fit to one set alone.
    fn fit(&self, contender: usize, set: &Observations, effort: &Effort) -> Result<Fit, FitError>;

    /// One contender's estimates for each set, when the sets are the subjects of one population.
    /// A set that a population cannot use has none. It is for a population of
    /// [trials](PopulationOf::Trials).
    fn fit_together(
        &self,
        contender: usize,
        sets: &[Observations],
        effort: &Effort,
    ) -> Result<Vec<Vec<Estimate>>, FitError>;

    /// Each contender's AIC for a whole study, unless they cannot be compared on it.
    fn aics(&self, study: Groups, effort: &Effort) -> Result<Option<Vec<f64>>, FitError>;
}

/// The design of so many subjects with one set each.
pub(crate) fn one_group(subjects: usize) -> Result<Arc<Design>, FitError> {
    Ok(Arc::new(Design::one_group(subjects)?))
}

pub(crate) fn cell_estimates(population: &Population, cell: usize) -> Vec<Estimate> {
    let named = population.estimate_names().into_iter().zip(population.cell_estimates(cell));
    named.map(|(name, value)| Estimate::new(name, value)).collect()
}

fn is_usable(analysis: &Analysis) -> bool {
    !analysis.fits.iter().any(|fit| matches!(fit.status, Status::Unusable(_)))
}

/// Contenders that are a task's own models.
pub(crate) struct NamedModels {
    /// One for each, so that it can be fitted alone.
    fitters: Vec<Arc<dyn Fitter>>,
    population: PopulationOf,
}

impl NamedModels {
    pub fn new(task: &FitTask, brief: &Brief) -> Result<Self, FitError> {
        let mut fitters = Vec::new();
        for Contender { name, .. } in &brief.contenders {
            let place =
                find_name(format_args!("{} model", task.name), name, task.models.iter().copied())?;
            fitters.push(task.fitter(&[task.models[place].into()], brief.settings, brief.seed)?);
        }
        Ok(Self { fitters, population: task.population })
    }

    /// What a population needs of each set, which is the same for every contender.
    fn analyses(&self, sets: &[Observations], effort: &Effort) -> Result<Vec<Analysis>, FitError> {
        sets.iter().map(|set| self.fitters[0].analyse(set, effort)).collect()
    }

    /// The population of the usable sets, if there are any.
    fn population(
        &self,
        contender: usize,
        analyses: &[Analysis],
        effort: &Effort,
    ) -> Result<Option<Population>, FitError> {
        let cells: Vec<&Analysis> =
            analyses.iter().filter(|analysis| is_usable(analysis)).collect();
        if cells.is_empty() {
            return Ok(None);
        }
        Ok(self.fitters[contender].populations(0, &cells, &one_group(cells.len())?, effort)?.pop())
    }

    /// Each contender's AIC, summed over the sets that all of them can be fitted to.
    fn summed_aics(
        &self,
        sets: &[Observations],
        effort: &Effort,
    ) -> Result<Option<Vec<f64>>, FitError> {
        let mut sums = None;
        for set in sets {
            let aic = |contender| self.fit(contender, set, effort).map(|fit| fit.aic());
            let aics: Option<Vec<f64>> =
                (0..self.fitters.len()).map(aic).collect::<Result<_, _>>()?;
            let Some(aics) = aics else { continue };
            for (sum, aic) in sums.get_or_insert(vec![0.0; aics.len()]).iter_mut().zip(aics) {
                *sum += aic;
            }
        }
        Ok(sums)
    }
}

impl Analyst for NamedModels {
    fn fit(&self, contender: usize, set: &Observations, effort: &Effort) -> Result<Fit, FitError> {
        self.fitters[contender].analyse(set, effort)?.fits.pop().ok_or(FitError::ForeignData)
    }

    fn fit_together(
        &self,
        contender: usize,
        sets: &[Observations],
        effort: &Effort,
    ) -> Result<Vec<Vec<Estimate>>, FitError> {
        let analyses = self.analyses(sets, effort)?;
        let mut estimates = vec![Vec::new(); sets.len()];
        if let Some(population) = self.population(contender, &analyses, effort)? {
            let usable = (0..sets.len()).filter(|&set| is_usable(&analyses[set]));
            for (cell, set) in usable.enumerate() {
                estimates[set] = cell_estimates(&population, cell);
            }
        }
        Ok(estimates)
    }

    fn aics(&self, study: Groups, effort: &Effort) -> Result<Option<Vec<f64>>, FitError> {
        if self.population == PopulationOf::Estimates {
            return self.summed_aics(study.cases, effort);
        }
        let analyses = self.analyses(study.cases, effort)?;
        let aic = |contender| {
            Ok(self.population(contender, &analyses, effort)?.map(|population| population.aic()))
        };
        (0..self.fitters.len()).map(aic).collect()
    }
}
