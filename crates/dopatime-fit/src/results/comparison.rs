//! The table of which model fits best.

use dopatime_infer::{Check, Fit, Rival, compare, lowest_aic};
use dopatime_runner::Table;
use dopatime_tasks::data::label;
use dopatime_tasks::{Datum, row};

use super::groups::Tabulation;
use super::overview::ModelOverview;
use super::populations::ModelPopulation;
use super::sets::{FittedSets, labels};
use super::table::{FitTable, labelled};
use crate::{Analysis, FitError};

const COLUMNS: [&str; 13] = [
    "model",
    "scope",
    "fits",
    "log_likelihood",
    "aic",
    "bic",
    "delta_aic",
    "aic_weight",
    "lowest_aic",
    "share_of_wins",
    "winner",
    "p_fit",
    "misfit",
];

/// The models' showing on some sets of data.
#[derive(Default)]
struct Contest<'a> {
    models: Vec<&'a str>,
    rivals: Vec<Rival>,
    /// The sets that it rests on.
    sets: usize,
    /// For each model, the sets in which its own fit has the lowest AIC.
    lowest: Vec<u32>,
    /// For each model, the p-value of its test of fit, if it has one test.
    p_fit: Vec<Option<f64>>,
}

impl<'a> Contest<'a> {
    /// The sum of the sets' own fits, over those that every model could fit.
    fn summed(analyses: &'a [Analysis]) -> Self {
        let first = analyses.first().map_or(&[][..], |first| &first.fits);
        let models: Vec<_> = first.iter().map(|fit| &*fit.model).collect();
        let mut rivals = vec![Rival::default(); models.len()];
        let mut lowest = vec![0; models.len()];
        let mut sets = 0;
        for Analysis { fits, .. } in analyses {
            let Some(aics) = fits.iter().map(Fit::aic).collect::<Option<Vec<_>>>() else {
                continue;
            };
            sets += 1;
            if let Some(best) = lowest_aic(&aics) {
                lowest[best] += 1;
            }
            rivals.iter_mut().zip(fits).for_each(|(rival, fit)| rival.add(fit));
        }
        let p_fit =
            first.iter().map(|fit| fit.value("p_fit").filter(|_| analyses.len() == 1)).collect();
        Self { models, rivals, sets, lowest, p_fit }
    }

    /// The evidence of a whole `population`, beside the counts of its parts' `own` lowest AICs.
    fn of_population(population: &Tabulation<'a>, own: &Self) -> Result<Self, FitError> {
        let mut contest = Self { sets: population.grouping.cells.len(), ..Self::default() };
        for model in population.models {
            let rival = model.of_trials()?.rival(population.effort)?;
            contest.enter(model, rival, model.check(population.effort)?);
            let place = own.models.iter().position(|name| *name == model.name);
            contest.lowest.push(place.map_or(0, |place| own.lowest[place]));
        }
        Ok(contest)
    }

    /// The evidence of one `group` of a population. There is none if its subjects are in others too.
    fn of_group(population: &Tabulation<'a>, group: usize) -> Result<Self, FitError> {
        let mut contest = Self::default();
        for model in population.models {
            let rival = model.of_trials()?.rival_in(group, population.effort)?;
            contest.sets = usize::from(rival.is_some());
            let check = model.check(population.effort)?.of_group(group);
            contest.enter(model, rival.unwrap_or_default(), &check);
        }
        let best = lowest_aic(&Vec::from_iter(contest.rivals.iter().map(Rival::aic)));
        contest.lowest =
            (0..contest.models.len()).map(|model| u32::from(best == Some(model))).collect();
        Ok(contest)
    }

    fn enter(&mut self, model: &'a ModelPopulation, rival: Rival, check: &Check) {
        self.models.push(&model.name);
        let is_untestable = model.doubt.is_some();
        self.rivals.push(Rival { misfit: check.misfit(), is_untestable, ..rival });
        self.p_fit.push(check.p_fit());
    }

    fn add_rows(&self, table: &mut Table, labels: &[Datum], scope: &str) {
        for (model, standing) in compare(&self.rivals).into_iter().enumerate() {
            let rival = &self.rivals[model];
            let misfit = rival.misfit.as_ref().map(ToString::to_string);
            let mut row = labels.to_vec();
            row.extend(row![self.models[model], scope, self.sets]);
            if self.sets > 0 {
                row.extend(row![rival.log_likelihood, rival.aic(), rival.bic]);
                row.extend(row![standing.delta_aic, standing.aic_weight, self.lowest[model]]);
                row.extend(row![
                    standing.share_of_wins,
                    standing.winner,
                    self.p_fit[model],
                    misfit.as_deref()
                ]);
            }
            table.push(row);
        }
    }
}

/// Rows for each of the `sets`, if there are several, and then the overall ones. Those are from the
/// `population` of their trials if there is one, and else from the sum of their own fits.
pub(super) fn of_sets(
    sets: &FittedSets,
    population: Option<&Tabulation>,
) -> Result<Table, FitError> {
    let mut table = labelled(FitTable::Comparison.name(), &sets.columns, COLUMNS);
    let mut shared = vec![Datum::Empty; sets.columns.len()];
    match sets.analyses {
        [only] => shared = labels(only).collect(),
        several => {
            for analysis in several {
                let own: Vec<_> = labels(analysis).collect();
                Contest::summed(std::slice::from_ref(analysis)).add_rows(&mut table, &own, "each");
            }
        }
    }
    let mut overall = Contest::summed(sets.analyses);
    if let Some(population) = population {
        overall = Contest::of_population(population, &overall)?;
    }
    overall.add_rows(&mut table, &shared, "overall");
    Ok(table)
}

/// What the overall rows say of each model.
pub(super) fn overall(
    analyses: &[Analysis],
    population: Option<&Tabulation>,
) -> Result<Vec<ModelOverview>, FitError> {
    let mut contest = Contest::summed(analyses);
    if let Some(population) = population {
        contest = Contest::of_population(population, &contest)?;
    }
    let overview = |(model, standing): (usize, _)| ModelOverview {
        name: contest.models[model].into(),
        standing: (contest.sets > 0).then_some(standing),
        p_fit: contest.p_fit[model],
        misfit: contest.rivals[model].misfit.clone(),
        is_untestable: contest.rivals[model].is_untestable,
    };
    Ok(compare(&contest.rivals).into_iter().enumerate().map(overview).collect())
}

/// The table for the groups of a `population` whose subjects are not fitted alone.
pub(super) fn of_groups(population: &Tabulation) -> Result<Table, FitError> {
    let factors = population.grouping.factors();
    let mut table = labelled(FitTable::Comparison.name(), &factors, COLUMNS);
    let mut shared = vec![Datum::Empty; factors.len()];
    let models: Vec<&str> = population.models.iter().map(|model| &*model.name).collect();
    let mut counts = Contest { lowest: vec![0; models.len()], models, ..Contest::default() };
    for group in &population.grouping.groups {
        let Some(in_design) = group.in_design else { continue };
        let contest = Contest::of_group(population, in_design)?;
        counts.lowest.iter_mut().zip(&contest.lowest).for_each(|(sum, own)| *sum += own);
        let own: Vec<_> = group.labels.iter().map(|text| label(text)).collect();
        if population.grouping.design.groups().len() == 1 {
            shared = own;
        } else {
            contest.add_rows(&mut table, &own, "each");
        }
    }
    Contest::of_population(population, &counts)?.add_rows(&mut table, &shared, "overall");
    Ok(table)
}
