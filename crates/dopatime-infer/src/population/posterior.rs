//! What a population's posterior says of its terms, groups and cells.

use std::sync::Arc;

use rayon::prelude::*;

use super::cells::{Cells, MAX_FREE, Vector};
use super::diagnostics::Diagnostics;
use super::values::{Values, prior_precision};
use super::{CHAINS, Design, Population};
use crate::stats::{Sample, Z_95};
use crate::{Estimate, Link, Status};

/// A parameter is not identified if its interval is at least this share as wide as the prior's.
const AS_THE_PRIOR: f64 = 0.75;

/// Draws from the posterior.
#[derive(Clone, Default)]
pub(super) struct Draws {
    pub values: Vec<Values>,
    /// For some of the draws, each cell's scores.
    pub cell_scores: Vec<Vec<[f32; MAX_FREE]>>,
    pub divergences: usize,
}

/// The posterior of one term of one parameter, on its link scale.
#[derive(Clone, Debug)]
pub struct TermPosterior {
    /// The parameter's name.
    pub parameter: &'static str,
    /// Its link.
    pub link: Link,
    /// `mean`, `COL[level]`, `COL` for a slope, `A[x]:B[y]`, `sd_between` or `sd_within`. Where groups
    /// have their own spreads, those are `sd_between[level]`.
    pub term: String,
    /// Its draws, chain after chain. Without sampling, there is only its best value.
    pub draws: Vec<f64>,
    /// The bulk effective sample size.
    pub ess: Option<f64>,
    /// The rank-normalised split R-hat.
    pub r_hat: Option<f64>,
}

/// A population's posterior or, without sampling, its best values as a single draw.
pub struct Posterior {
    /// Whether the sampler can be trusted.
    pub status: Status,
    cells: Arc<dyn Cells>,
    design: Arc<Design>,
    pub(super) cell_scores: Vec<Vec<[f32; MAX_FREE]>>,
    terms: Vec<TermPosterior>,
    /// By group, the scores of its typical subject in each draw.
    pub(super) typical: Vec<Vec<Vector>>,
    /// Beside best values alone, any draws that were taken only to judge those.
    pub(super) judged_by: Option<Box<Self>>,
}

/// Each term of the free parameter `k`.
fn terms(population: &Population, k: usize, draws: &[Values]) -> Vec<TermPosterior> {
    let design = &population.design;
    let parameter = population.cells.free()[k];
    let term = |term: String, origin: f64, score: &dyn Fn(&Values) -> f64| TermPosterior {
        parameter: parameter.name,
        link: population.links[k],
        term,
        draws: draws.iter().map(|values| origin + parameter.scale * score(values)).collect(),
        ess: None,
        r_hat: None,
    };
    let mut terms = vec![term("mean".into(), parameter.centre, &|values| values.effects[0][k])];
    for coded in &design.coding.terms {
        for effect in &coded.effects {
            terms.push(term(effect.name.clone(), 0.0, &|values| {
                let coefficients = &values.effects[coded.first_column..];
                effect.weights.iter().zip(coefficients).map(|(weight, own)| weight * own[k]).sum()
            }));
        }
    }
    for (spread, levels) in design.spreads.iter().enumerate() {
        let name =
            if levels.is_empty() { "sd_between".into() } else { format!("sd_between[{levels}]") };
        terms.push(term(name, 0.0, &|values| values.between[spread][k]));
    }
    if design.has_within {
        terms.push(term("sd_within".into(), 0.0, &|values| values.within[k]));
    }
    terms
}

/// The mean and 95% interval of some draws. There are none if over 2.5% of the draws have no value.
fn summarise(name: &'static str, draws: impl ExactSizeIterator<Item = Option<f64>>) -> Estimate {
    let count = draws.len();
    let sample = Sample::from_iter(draws.flatten().filter(|draw| draw.is_finite()));
    if 40 * (count - sample.values().len()) > count {
        return Estimate::new(name, None);
    }
    // Where nearly all draws sit on a floor, the few others lift the mean off it.
    let mean = sample.mean();
    let interval = sample.interval().map(|(low, high)| (low.min(mean), high.max(mean)));
    Estimate { interval, ..Estimate::new(name, mean) }
}

impl Posterior {
    fn new(population: &Population, draws: Draws) -> Self {
        let Population { cells, design, .. } = population;
        let typical = |group: &super::Group| {
            let row = design.coding.typical_row(group.cells[0]);
            draws.values.iter().map(|values| values.mean(row)).collect()
        };
        Self {
            status: Status::Ok,
            terms: (0..cells.free().len())
                .flat_map(|k| terms(population, k, &draws.values))
                .collect(),
            typical: design.groups().iter().map(typical).collect(),
            cell_scores: draws.cell_scores,
            cells: cells.clone(),
            design: design.clone(),
            judged_by: None,
        }
    }

    pub(super) fn at_best(population: &Population) -> Self {
        let best = &population.best;
        let cells = best.cell_means.iter().map(|mean| mean.map(|score| score as f32).into());
        let draw = Draws {
            values: vec![best.values.clone()],
            cell_scores: vec![cells.collect()],
            ..Draws::default()
        };
        Self::new(population, draw)
    }

    pub(super) fn from_chains(population: &Population, chains: Vec<Draws>) -> Self {
        let diagnostics = Diagnostics::new(CHAINS, chains[0].values.len());
        let mut all = Draws::default();
        for chain in chains {
            all.values.extend(chain.values);
            all.cell_scores.extend(chain.cell_scores);
        }
        let mut posterior = Self::new(population, all);
        posterior.terms.par_iter_mut().for_each(|term| {
            term.ess = Some(diagnostics.effective_size(&term.draws)).filter(|ess| ess.is_finite());
            term.r_hat = Some(diagnostics.r_hat(&term.draws)).filter(|r_hat| r_hat.is_finite());
        });
        posterior
    }

    /// Its design.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Each term of each free parameter.
    pub fn terms(&self) -> &[TermPosterior] {
        &self.terms
    }

    /// The estimates in each draw of a `group`'s typical subject, whose deviations are zero and whose
    /// covariates are at their means.
    pub fn typical(&self, group: usize) -> EstimateDraws {
        self.estimate_draws(self.typical[group].iter().copied())
    }

    /// A cell's estimates.
    pub fn cell(&self, cell: usize) -> Vec<Estimate> {
        let scores = self.cell_scores.iter().map(|cells| Vector::from(cells[cell].map(f64::from)));
        self.estimate_draws(scores).summary()
    }

    fn estimate_draws(&self, scores: impl Iterator<Item = Vector>) -> EstimateDraws {
        let draws = scores.map(|scores| self.cells.estimates(&scores)).collect();
        EstimateDraws { names: self.cells.estimate_names(), draws }
    }

    /// What is wrong with the estimates of a `group`'s typical subject, if anything: one is beyond its
    /// range in most draws, or the data add little to its prior.
    pub fn doubt_of(&self, group: usize) -> Option<Status> {
        if let Some(sampled) = &self.judged_by {
            return sampled.doubt_of(group);
        }
        let row = self.design.coding.typical_row(self.design.groups()[group].cells[0]);
        let variances = row
            .iter()
            .enumerate()
            .map(|(column, weight)| weight * weight / prior_precision(column));
        let reach = Z_95 * variances.sum::<f64>().sqrt();
        let mut unidentified = Vec::new();
        for (k, parameter) in self.cells.free().iter().enumerate() {
            let coordinate = |score: f64| parameter.coordinate(score).0;
            let draws =
                Sample::from_iter(self.typical[group].iter().map(|scores| coordinate(scores[k])));
            let median = draws.quantile(0.5);
            let (least, most) = parameter.bounds;
            if median == most || (median == least && parameter.link != Link::Floor) {
                return Some(Status::on_bound(parameter.name));
            }
            let prior_width = coordinate(reach) - coordinate(-reach);
            if draws.interval().is_some_and(|(low, high)| high - low > AS_THE_PRIOR * prior_width) {
                unidentified.push(parameter.name.to_owned());
            }
        }
        let reason = format!("the data say little of {}", unidentified.join(", "));
        (!unidentified.is_empty()).then_some(Status::Unidentified(unidentified, reason))
    }
}

/// A model's estimates in each draw.
#[derive(Clone, Debug)]
pub struct EstimateDraws {
    names: Vec<&'static str>,
    draws: Vec<Vec<Option<f64>>>,
}

impl EstimateDraws {
    /// Each estimate's posterior mean and 95% interval.
    pub fn summary(&self) -> Vec<Estimate> {
        let one =
            |(index, &name)| summarise(name, self.draws.iter().map(|draw: &Vec<_>| draw[index]));
        self.names.iter().enumerate().map(one).collect()
    }

    /// The same for its difference from `first`, which is from the same posterior.
    pub fn less(&self, first: &Self) -> Vec<Estimate> {
        self.difference(first).summary()
    }

    /// The draws of that difference.
    #[must_use]
    pub fn difference(&self, first: &Self) -> Self {
        let subtract = |(second, first): (&Vec<Option<f64>>, &Vec<Option<f64>>)| {
            second.iter().zip(first).map(|(&second, &first)| Some(second? - first?)).collect()
        };
        let draws = self.draws.iter().zip(&first.draws).map(subtract).collect();
        Self { names: self.names.clone(), draws }
    }
}
