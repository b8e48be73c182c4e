//! The analysis of simulated subjects and studies.

use std::sync::Arc;

use dopatime_infer::population::{Column, Design, Population, Role};
use dopatime_infer::{Effort, Estimate, Fit, Status, lowest_aic};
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
    /// The simulator's settings in each condition that a subject does, of which there is at least
    /// one. The analysis takes them as known unless it fits them.
    pub known: Vec<Settings>,
}

/// A group to whom no theory applies.
#[derive(Clone, Debug)]
pub struct Controls {
    /// The unknown parameters that they share with the cases. Every contender frees these too. One
    /// that frees such a parameter itself holds that the cases differ from the controls in it.
    pub shared: Vec<&'static str>,
    /// Their settings of the others, in each condition.
    pub known: Vec<Settings>,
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

/// The sets of one study's subjects, by condition. Every condition has them in the same order.
#[derive(Clone, Copy, Debug)]
pub struct Groups<'a> {
    /// Of those whom the models are about.
    pub cases: &'a [Vec<Observations>],
    /// Of the [`Controls`], if there are any.
    pub controls: &'a [Vec<Observations>],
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

    /// The contender with the lowest AIC for a whole study, unless it is tied or they cannot be
    /// compared on it.
    fn winner(&self, study: Groups, effort: &Effort) -> Result<Option<usize>, FitError>;
}

/// Whose a set is, and in which condition.
#[derive(Clone, Copy)]
pub(crate) struct SetLabel {
    pub subject: usize,
    pub condition: usize,
}

/// The design of some `sets`, in which any conditions are a factor within subjects.
pub(crate) fn design_of(sets: &[SetLabel]) -> Result<Arc<Design>, FitError> {
    if sets.iter().all(|set| set.condition == sets[0].condition) {
        return Ok(Arc::new(Design::one_group(sets.len())?));
    }
    let subjects: Vec<usize> = sets.iter().map(|set| set.subject).collect();
    let conditions: Vec<String> = sets.iter().map(|set| set.condition.to_string()).collect();
    let values = conditions.iter().map(String::as_str).collect();
    let column = Column { name: "condition", role: Role::Factor(Vec::new()), values };
    Ok(Arc::new(Design::new(&subjects, &[column], None)?))
}

pub(crate) fn cell_estimates(population: &Population, cell: usize) -> Vec<Estimate> {
    let named = population.estimate_names().into_iter().zip(population.cell_estimates(cell));
    named.map(|(name, value)| Estimate::new(name, value)).collect()
}

fn is_usable(analysis: &Analysis) -> bool {
    !analysis.fits.iter().any(|fit| matches!(fit.status, Status::Unusable(_)))
}

/// The sets of a study that a population can use.
#[derive(Default)]
struct UsableSets {
    labels: Vec<SetLabel>,
    analyses: Vec<Analysis>,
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

    /// What a population needs of each usable set, which is the same for every contender.
    fn usable<'a>(
        &self,
        by_condition: impl IntoIterator<Item = &'a [Observations]>,
        effort: &Effort,
    ) -> Result<UsableSets, FitError> {
        let mut usable = UsableSets::default();
        for (condition, sets) in by_condition.into_iter().enumerate() {
            for (subject, set) in sets.iter().enumerate() {
                let analysis = self.fitters[0].analyse(set, effort)?;
                if is_usable(&analysis) {
                    usable.labels.push(SetLabel { subject, condition });
                    usable.analyses.push(analysis);
                }
            }
        }
        Ok(usable)
    }

    /// The population of the `usable` sets, if there are any.
    fn population(
        &self,
        contender: usize,
        usable: &UsableSets,
        effort: &Effort,
    ) -> Result<Option<Population>, FitError> {
        if usable.labels.is_empty() {
            return Ok(None);
        }
        let cells = Vec::from_iter(&usable.analyses);
        let design = design_of(&usable.labels)?;
        Ok(self.fitters[contender].populations(0, &cells, &design, effort)?.pop())
    }

    /// Each contender's AIC, from its population's evidence.
    fn population_aics(
        &self,
        by_condition: &[Vec<Observations>],
        effort: &Effort,
    ) -> Result<Option<Vec<f64>>, FitError> {
        let usable = self.usable(by_condition.iter().map(Vec::as_slice), effort)?;
        let aic = |contender| {
            Ok(self.population(contender, &usable, effort)?.map(|population| population.aic()))
        };
        (0..self.fitters.len()).map(aic).collect()
    }

    /// Each contender's AIC, summed over the sets that all of them can be fitted to.
    fn summed_aics(
        &self,
        by_condition: &[Vec<Observations>],
        effort: &Effort,
    ) -> Result<Option<Vec<f64>>, FitError> {
        let mut sums = None;
        for set in by_condition.iter().flatten() {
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
        let usable = self.usable([sets], effort)?;
        let mut estimates = vec![Vec::new(); sets.len()];
        if let Some(population) = self.population(contender, &usable, effort)? {
            for (cell, label) in usable.labels.iter().enumerate() {
                estimates[label.subject] = cell_estimates(&population, cell);
            }
        }
        Ok(estimates)
    }

    fn winner(&self, study: Groups, effort: &Effort) -> Result<Option<usize>, FitError> {
        let aics = match self.population {
            PopulationOf::Estimates => self.summed_aics(study.cases, effort)?,
            PopulationOf::Trials => self.population_aics(study.cases, effort)?,
        };
        Ok(aics.and_then(|aics| lowest_aic(&aics)))
    }
}
