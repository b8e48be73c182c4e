//! Which model fits best.

use dopatime_runner::Table;
use dopatime_tasks::{Datum, row};

use crate::{Analysis, Fit, Results, label};

/// A model must win this share of resamples to be named the winner.
const CONVINCING: f64 = 0.95;

/// The place of the first of the least.
pub(crate) fn least(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}

/// Adds a row for each model, over the `sets` of data that every model has a likelihood for.
fn compare(table: &mut Table, labels: &[Datum], scope: &str, sets: &[Analysis]) {
    let (models, is_peak) = (&sets[0].fits, sets[0].runs.is_some());
    let sets: Vec<_> = sets
        .iter()
        .map(|set| &set.fits)
        .filter(|fits| fits.iter().all(|fit| fit.aic().is_some()))
        .collect();
    let sum = |model: usize, of: fn(&Fit) -> Option<f64>| {
        sets.iter().filter_map(|fits| of(&fits[model])).sum::<f64>()
    };
    let aics: Vec<f64> = (0..models.len()).map(|model| sum(model, Fit::aic)).collect();
    let best = least(aics.iter().copied());
    let weights: Vec<f64> = aics.iter().map(|aic| ((aics[best] - aic) / 2.0).exp()).collect();

    let mut lowest = vec![0_u32; models.len()];
    sets.iter().for_each(|fits| lowest[least(fits.iter().filter_map(Fit::aic))] += 1);
    let resampled: Vec<_> =
        sets.iter().filter(|fits| fits.iter().all(|fit| !fit.resampled.is_empty())).collect();
    let resamples = resampled
        .iter()
        .flat_map(|fits| fits.iter())
        .map(|fit| fit.resampled.len())
        .min()
        .unwrap_or(0);
    let mut wins = vec![0.0; models.len()];
    for resample in 0..resamples {
        let loss = |model: usize| {
            resampled
                .iter()
                .map(|fits| f64::from(fits[model].parameters) - fits[model].resampled[resample])
                .sum()
        };
        wins[least((0..models.len()).map(loss))] += 1.0;
    }

    for (model, fit) in models.iter().enumerate() {
        let start = labels.iter().copied().chain(row![&*fit.model, scope, sets.len()]);
        let share = (resamples > 0).then(|| wins[model] / resamples as f64);
        // Responses within a peak trial are far from independent, so there AIC alone names no winner.
        let by_aic = model == best
            && !is_peak
            && aics.iter().filter(|&&aic| aic < aics[best] + 1e-6).count() == 1;
        let own = row![
            sum(model, |fit| fit.log_likelihood),
            aics[model],
            sum(model, Fit::bic),
            aics[model] - aics[best],
            weights[model] / weights.iter().sum::<f64>(),
            lowest[model],
            share,
            models.len() > 1 && share.map_or(by_aic, |share| share >= CONVINCING),
        ];
        table.push(start.chain(own.into_iter().filter(|_| !sets.is_empty())));
    }
}

impl Results {
    /// The comparison of the models: for each set of data, and then overall.
    pub fn comparison(&self) -> Table {
        let own = [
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
        ];
        let mut table = self.table("comparison", own);
        for analysis in self.analyses.iter().filter(|_| self.analyses.len() > 1) {
            let labels: Vec<_> = analysis.labels.iter().map(|text| label(text)).collect();
            compare(&mut table, &labels, "each", std::slice::from_ref(analysis));
        }
        if let [first, rest @ ..] = &self.analyses[..] {
            let labels = first
                .labels
                .iter()
                .map(|text| if rest.is_empty() { label(text) } else { Datum::Empty });
            compare(&mut table, &labels.collect::<Vec<_>>(), "overall", &self.analyses);
        }
        table
    }
}
