//! Each model's population, worked out as far as it is needed and then kept.

use std::sync::{Arc, OnceLock};

use dopatime_infer::population::{Population, Posterior};
use dopatime_infer::{Check, Effort, Status, kept};
use dopatime_tasks::Stopped;
use rayon::prelude::*;

use super::grouping::Grouping;
use crate::{Analysis, FitError, Fitter, PopulationOf};

/// A model whose AIC is this far above a rival's has next to no support.
const FAR_BEHIND: f64 = 10.0;

/// The populations of the measures that need no model.
pub(super) struct MeasurePopulations {
    pub populations: Vec<Population>,
    posteriors: OnceLock<Vec<Posterior>>,
}

impl MeasurePopulations {
    pub fn posteriors(&self, effort: &Effort) -> Result<&[Posterior], Stopped> {
        let sample = |population: &Population| population.posterior(&effort.named("population"));
        Ok(kept(&self.posteriors, || self.populations.par_iter().map(sample).collect())?)
    }
}

/// One model of the population.
pub(super) struct ModelPopulation {
    pub name: String,
    /// One for the model's likelihood, or one for each of its estimates.
    pub populations: Vec<Population>,
    /// These are the same for every model.
    pub measures: Arc<MeasurePopulations>,
    /// What is wrong with it whatever the answers, if anything.
    pub doubt: Option<Status>,
    /// Whether its AIC is [`FAR_BEHIND`] a rival's.
    is_outdone: bool,
    posteriors: OnceLock<Vec<Posterior>>,
    check: OnceLock<Check>,
}

impl ModelPopulation {
    /// Each of the `fitter`'s models.
    pub fn all(
        fitter: &dyn Fitter,
        of: PopulationOf,
        grouping: &Grouping,
        analyses: &[Analysis],
        effort: &Effort,
    ) -> Result<Vec<Self>, FitError> {
        let cells: Vec<&Analysis> = grouping.cells.iter().map(|&set| &analyses[set]).collect();
        let measures = Arc::new(MeasurePopulations {
            populations: fitter.measure_populations(&cells, &grouping.design, effort)?,
            posteriors: OnceLock::new(),
        });
        let fit = |(model, name): (usize, &str)| {
            Ok(Self {
                name: name.into(),
                populations: fitter.populations(model, &cells, &grouping.design, effort)?,
                measures: measures.clone(),
                doubt: fitter.doubt(model, &cells),
                is_outdone: false,
                posteriors: OnceLock::new(),
                check: OnceLock::new(),
            })
        };
        let models = fitter.models().into_par_iter().enumerate().map(fit);
        let mut models = models.collect::<Result<Vec<Self>, FitError>>()?;
        if of == PopulationOf::Trials {
            let mut lowest = f64::INFINITY;
            for model in &models {
                lowest = lowest.min(model.of_trials()?.aic());
            }
            for model in &mut models {
                model.is_outdone = model.of_trials()?.aic() > lowest + FAR_BEHIND;
            }
        }
        Ok(models)
    }

    /// The posterior of one of its populations. Wrong models are the hardest to sample and the least
    /// worth it, so one with a fault gets a single attempt, and one that is also outdone gets none.
    fn sample(&self, population: &Population, effort: &Effort) -> Result<Posterior, Stopped> {
        let misfit = || Ok(misfit_status(kept(&self.check, || population.check(effort))?));
        let effort = effort.named("population");
        if self.is_outdone
            && let Some(status) = misfit()?
        {
            let mut best_values = population.posterior(&Effort { resamples: 0, ..effort })?;
            best_values.status = status;
            return Ok(best_values);
        }
        let is_rejected = || Ok(self.is_outdone || self.doubt.is_some() || misfit()?.is_some());
        population.posterior_unless(&effort, is_rejected)
    }

    /// The posterior of each of its populations, and then of each measure's.
    pub fn posteriors(&self, effort: &Effort) -> Result<Vec<&Posterior>, Stopped> {
        let sample = |population| self.sample(population, effort);
        let own = kept(&self.posteriors, || self.populations.par_iter().map(sample).collect())?;
        Ok(own.iter().chain(self.measures.posteriors(effort)?).collect())
    }

    /// The population of its trials, for a task that has one.
    pub fn of_trials(&self) -> Result<&Population, FitError> {
        self.populations.first().ok_or(FitError::ForeignData)
    }

    /// The test of that population's fit.
    pub fn check(&self, effort: &Effort) -> Result<&Check, FitError> {
        kept(&self.check, || Ok(self.of_trials()?.check(effort)?))
    }

    /// What the user should know of what has been worked out so far.
    pub fn notes(&self) -> Vec<String> {
        let posteriors =
            self.posteriors.get().into_iter().chain(self.measures.posteriors.get()).flatten();
        let unsettled = posteriors.filter(|posterior| posterior.status != Status::Ok);
        let mut notes: Vec<_> =
            unsettled.map(|posterior| format!("{}: {}", self.name, posterior.status)).collect();
        notes.dedup();
        notes
    }

    /// Its test of fit, if that has been done.
    pub fn checked(&self) -> Option<&Check> {
        self.check.get()
    }
}

/// The first status of `posteriors` that is not ok.
pub(super) fn sampler_status(posteriors: &[&Posterior]) -> Status {
    let mut statuses = posteriors.iter().map(|posterior| &posterior.status);
    statuses.find(|status| **status != Status::Ok).cloned().unwrap_or(Status::Ok)
}

/// The status of a model that misses the data of a `check`, if it does.
pub(super) fn misfit_status(check: &Check) -> Option<Status> {
    check.misfit().map(|misfit| Status::doubtful(format!("poor fit: {misfit}")))
}
