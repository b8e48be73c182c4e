//! For a task that fits no subject alone: each group's typical subject, as if it were a set's fit.

use dopatime_infer::population::EstimateDraws;
use dopatime_infer::{Effort, Estimate, Fit, Status};

use super::groups::Tabulation;
use crate::{Analysis, FitError};

impl Tabulation<'_> {
    /// An analysis for each group.
    pub fn typical_sets(&self) -> Result<Vec<Analysis>, FitError> {
        let typical = self.all_typical()?;
        // A fit shows only its evidence. The comparison does its own resampling.
        let unresampled = Effort { resamples: 0, ..*self.effort };
        let mut analyses = Vec::new();
        for (number, group) in self.grouping.groups.iter().enumerate() {
            let Some(in_design) = group.in_design else { continue };
            let rows = group.sets.iter().flat_map(|&set| &self.analyses[set].rows);
            let trials = rows.filter(|row| row.response.is_some()).map(|row| row.trials).sum();
            let mut analysis = Analysis { labels: group.labels.clone(), ..Analysis::default() };
            for (model, own) in self.models.iter().enumerate() {
                let mut fit = Fit::new(&own.name, trials, 0, &[]);
                fit.status = self.status(model, &[group])?;
                fit.estimates =
                    typical[model][number].iter().flat_map(EstimateDraws::summary).collect();
                if fit.status != Status::Ok {
                    fit.estimates.iter_mut().for_each(|estimate| estimate.interval = None);
                }

                // Subjects who are in several groups have no evidence in one alone.
                if let Some(rival) = own.of_trials()?.rival_in(in_design, &unresampled)? {
                    fit.log_likelihood = Some(rival.log_likelihood);
                    fit.parameters = rival.parameters;
                }

                let check = own.check(self.effort)?.of_group(in_design);
                fit.goodness.push(Estimate::new("p_fit", check.p_fit()));
                (analysis.observed, fit.curve) = check.curve().unzip();
                analysis.fits.push(fit);
            }
            analyses.push(analysis);
        }
        Ok(analyses)
    }
}
