//! The table of which model fits best.

use dopatime_infer::{Fit, Rival, compare, lowest_aic};
use dopatime_runner::Table;
use dopatime_tasks::{Datum, row};

use super::groups::Tabulation;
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
pub(super) struct Contest<'a> {
    pub models: Vec<&'a str>,
    pub rivals: Vec<Rival>,
    /// The sets that it rests on.
    pub sets: usize,
    /// For each model, the sets in which its own fit has the lowest AIC.
    pub lowest: Vec<u32>,
    /// For each model, the p-value of its test of fit, if it has one test.
    pub p_fit: Vec<Option<f64>>,
}

impl<'a> Contest<'a> {
    /// The sum of the sets' own fits, over those that every model could fit.
    pub fn summed(analyses: &'a [Analysis]) -> Self {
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

    /// The evidence of a `population`, beside the counts of the sets' `own` fits.
    pub fn of_population(population: &Tabulation<'a>, own: &Self) -> Result<Self, FitError> {
        let mut contest = Self { sets: population.grouping.cells.len(), ..Self::default() };
        for model in population.models {
            let check = model.check(population.effort)?;
            let place = own.models.iter().position(|name| *name == model.name);
            contest.models.push(&model.name);
            contest.rivals.push(Rival {
                misfit: check.misfit(),
                ..model.of_trials()?.rival(population.effort)?
            });
            contest.lowest.push(place.map_or(0, |place| own.lowest[place]));
            contest.p_fit.push(check.p_fit());
        }
        Ok(contest)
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

/// Rows for each of the `sets`, if there are several, and then the `overall` ones.
pub(super) fn table(sets: &FittedSets, overall: &Contest) -> Table {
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
    overall.add_rows(&mut table, &shared, "overall");
    table
}
