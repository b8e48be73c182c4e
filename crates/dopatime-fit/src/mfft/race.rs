//! The theory with the lowest AIC, found with no more fitting than it takes to be sure.

use std::sync::Arc;

use dopatime_infer::population::{Design, PartialFit};
use dopatime_infer::{Effort, aic, lowest_aic};
use dopatime_math::Stopped;

use super::likelihood::with_likelihood;
use super::{Child, Theory};

/// A bound on an AIC decides nothing by less than this, which is far more than its own error.
const CLEAR_LEAD: f64 = 4.0;

/// Children who are to be fitted as one population.
pub(super) struct Cohort<'a> {
    pub theory: &'a Theory,
    /// For each of the design's cells.
    pub children: Vec<Child>,
    pub design: Arc<Design>,
}

impl Cohort<'_> {
    /// No population explains a child better than the child's own best values do.
    fn aic_at_least(&self) -> f64 {
        let log_likelihood = self.children.iter().map(Child::greatest_log_likelihood).sum();
        aic(log_likelihood, self.design.parameter_count(self.theory.free().len()))
    }

    pub fn begin(self, effort: &Effort) -> Result<PartialFit, Stopped> {
        let Self { theory, children, design } = self;
        with_likelihood!(theory, likelihood => PartialFit::new(likelihood, children, design, effort))
    }
}

/// One rival in the race.
struct Entrant<'a> {
    place: usize,
    cohorts: Vec<Cohort<'a>>,
    aic_at_least: f64,
}

fn begin(cohorts: Vec<Cohort>, effort: &Effort) -> Result<Vec<PartialFit>, Stopped> {
    cohorts.into_iter().map(|cohort| cohort.begin(effort)).collect()
}

fn final_aic(fits: Vec<PartialFit>, effort: &Effort) -> Result<f64, Stopped> {
    fits.into_iter().map(|fit| Ok(fit.finish(effort)?.aic())).sum()
}

/// The place of the one of some `rivals` whose cohorts' AICs have the lowest sum, unless it is tied.
pub(super) fn winner(rivals: Vec<Vec<Cohort>>, effort: &Effort) -> Result<Option<usize>, Stopped> {
    let mut aics = vec![f64::INFINITY; rivals.len()];
    let mut entrants = Vec::new();
    for (place, cohorts) in rivals.into_iter().enumerate() {
        let aic_at_least = cohorts.iter().map(Cohort::aic_at_least).sum();
        entrants.push(Entrant { place, cohorts, aic_at_least });
    }
    entrants.sort_by(|a, b| a.aic_at_least.total_cmp(&b.aic_at_least));
    let mut entrants = entrants.into_iter();
    let Some(favourite) = entrants.next() else { return Ok(None) };

    let begun = begin(favourite.cohorts, effort)?;
    let favourite_at_most: f64 = begun.iter().map(PartialFit::aic_at_most).sum();
    let mut best_of_rest = f64::INFINITY;
    for Entrant { place, cohorts, aic_at_least } in entrants {
        if aic_at_least < favourite_at_most.min(best_of_rest) + CLEAR_LEAD {
            aics[place] = final_aic(begin(cohorts, effort)?, effort)?;
            best_of_rest = best_of_rest.min(aics[place]);
        }
    }
    if favourite_at_most + CLEAR_LEAD < best_of_rest {
        return Ok(Some(favourite.place));
    }
    aics[favourite.place] = final_aic(begun, effort)?;
    Ok(lowest_aic(&aics))
}
