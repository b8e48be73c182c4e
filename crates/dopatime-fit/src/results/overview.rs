//! What a report shows of a fit: how the models stand, and all that one of them says.

use std::borrow::Cow;

use dopatime_infer::{Effort, Estimate, Fit, Fitted, Misfit, Standing, Status};
use rayon::prelude::*;

use super::groups::Tabulation;
use super::population_overview::PopulationOverview;
use super::{Results, comparison};
use crate::{Analysis, FitError, PopulationOf};

/// A curve is drawn in this many steps.
const STEPS: u32 = 48;

/// One model's showing on all the data.
#[derive(Clone, Debug)]
pub struct ModelOverview {
    /// Its name.
    pub name: String,
    /// How it fares among its rivals, if there are any data that they could all fit.
    pub standing: Option<Standing>,
    /// The p-value of its test of fit, if it has one test.
    pub p_fit: Option<f64>,
    /// Where it misses the data, if it does.
    pub misfit: Option<Misfit>,
    /// Whether a study of this design could not test it.
    pub is_untestable: bool,
}

/// What the reported model says of one set of data.
#[derive(Clone, Debug)]
pub struct SetOverview<'a> {
    /// Its analysis.
    pub analysis: &'a Analysis,
    /// Its own fit, unless the task fits subjects only together.
    pub fit: Option<&'a Fit>,
    /// The number of its subject. Without a population, each set is a subject.
    pub subject: usize,
    /// The place of its group, unless there is no population or that leaves it out.
    pub group: Option<usize>,
    /// The estimates of its own fit or, if it has none, those that the population gives it.
    pub estimates: Cow<'a, [Estimate]>,
    /// Its curve with the population's help, if the task has such a curve.
    pub pooled_curve: Vec<Fitted>,
}

impl SetOverview<'_> {
    /// Its estimate or measure with this name.
    pub fn estimate(&self, name: &str) -> Option<&Estimate> {
        let own = self.estimates.iter().find(|estimate| estimate.name == name);
        own.or_else(|| self.analysis.measures.estimate(name))
    }

    /// What is wrong with its own fit, if anything.
    pub fn doubt(&self) -> Option<&Status> {
        self.fit.map(|fit| &fit.status).filter(|status| **status != Status::Ok)
    }
}

/// What a report shows of a fit.
#[derive(Clone, Debug)]
pub struct Overview<'a> {
    /// Every model.
    pub models: Vec<ModelOverview>,
    /// The place of the one that the rest is about. It is the task's usual model if that was fitted,
    /// and else has the lowest AIC of those that the design can test.
    pub reported: usize,
    /// Every set of data.
    pub sets: Vec<SetOverview<'a>>,
    /// The population, if there is one.
    pub population: Option<PopulationOverview>,
}

/// Where to draw a set's curve: in even steps, and at its data if they are few enough to be corners.
fn curve_xs(analysis: &Analysis) -> Vec<f64> {
    let observed = &analysis.observed;
    let Some((first, last)) = observed.first().zip(observed.last()) else { return Vec::new() };
    let step = |step| first.x + (last.x - first.x) * f64::from(step) / f64::from(STEPS);
    let mut xs: Vec<f64> = (0..=STEPS).map(step).collect();
    if observed.len() <= STEPS as usize {
        xs.extend(observed.iter().map(|point| point.x));
    }
    xs.sort_by(f64::total_cmp);
    xs.dedup();
    xs
}

/// Gives each of the `sets` what the `population` knows of it under a `model`.
fn place_sets(
    sets: &mut [SetOverview],
    population: &Tabulation,
    model: usize,
) -> Result<(), FitError> {
    let grouping = population.grouping;
    let own = &population.models[model];
    let posteriors = own.posteriors(population.effort)?;
    for (number, group) in grouping.groups.iter().enumerate() {
        group.sets.iter().for_each(|&set| sets[set].group = Some(number));
    }
    sets.par_iter_mut().enumerate().try_for_each(|(place, set)| {
        population.effort.cancel.check()?;
        set.subject = grouping.subjects[place];
        let Ok(cell) = grouping.cells.binary_search(&place) else {
            set.group = None;
            return Ok(());
        };
        if set.fit.is_none() {
            set.estimates = posteriors.iter().flat_map(|posterior| posterior.cell(cell)).collect();
        }
        if population.of == PopulationOf::Trials {
            let xs = curve_xs(set.analysis);
            let values = own.of_trials()?.cell_curve(cell, &xs).unwrap_or_default();
            let point = |(x, value)| Fitted { x, value, band: None };
            set.pooled_curve = xs.into_iter().zip(values).map(point).collect();
        }
        Ok(())
    })
}

impl Results {
    pub(super) fn model_overviews(&self, effort: &Effort) -> Result<Vec<ModelOverview>, FitError> {
        let of_trials = self.population(effort)?.filter(|own| own.of == PopulationOf::Trials);
        comparison::overall(&self.analyses, of_trials.as_ref())
    }

    /// The place of the model that a report and the next study are about.
    pub(super) fn reported(&self, models: &[ModelOverview]) -> usize {
        let usual = self.task.wording.usual_model;
        if let Some(place) = models.iter().position(|model| Some(&*model.name) == usual) {
            return place;
        }
        let rank = |place: &usize| {
            let model = &models[*place];
            (model.is_untestable, model.standing.map_or(0.0, |standing| standing.delta_aic))
        };
        let order = |a: &usize, b: &usize| rank(a).partial_cmp(&rank(b));
        (0..models.len()).min_by(|a, b| order(a, b).unwrap_or(a.cmp(b))).unwrap_or(0)
    }

    /// What a report shows of it. The numbers are those of its tables.
    pub fn overview(&self, effort: &Effort) -> Result<Overview<'_>, FitError> {
        let population = self.population(effort)?;
        let models = self.model_overviews(effort)?;
        let reported = self.reported(&models);

        let mut sets = Vec::with_capacity(self.analyses.len());
        for (subject, analysis) in self.analyses.iter().enumerate() {
            let fit = analysis.fits.get(reported);
            let estimates = fit.map_or(&[][..], |fit| &fit.estimates).into();
            let pooled_curve = Vec::new();
            sets.push(SetOverview { analysis, fit, subject, group: None, estimates, pooled_curve });
        }
        let Some(population) = population else {
            return Ok(Overview { models, reported, sets, population: None });
        };
        place_sets(&mut sets, &population, reported)?;
        let population = Some(population.overview(reported, &self.outline)?);
        Ok(Overview { models, reported, sets, population })
    }
}
