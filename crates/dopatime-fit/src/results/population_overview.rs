//! What a report shows of one model's population.

use dopatime_infer::population::{EstimateDraws, Factor, Posterior, TermPosterior};
use dopatime_infer::stats::Sample;
use dopatime_infer::{Check, Estimate, Link, Parameter, Status};
use dopatime_tasks::data::Outline;

use super::groups::Tabulation;
use super::populations::sampler_status;
use crate::{FitError, PopulationOf};

/// One group's typical subject.
#[derive(Clone, Debug)]
pub struct GroupOverview {
    /// Its level of each factor.
    pub labels: Vec<String>,
    /// The estimates that its sets say anything of.
    pub estimates: Vec<Estimate>,
    /// Whether those can be trusted.
    pub status: Status,
    /// The test of the model against its data, if the task has one.
    pub check: Option<Check>,
}

/// The difference between two groups that differ in one factor.
#[derive(Clone, Debug)]
pub struct Contrast {
    /// The place of that factor.
    pub factor: usize,
    /// The place of the first group.
    pub first: usize,
    /// The place of the second.
    pub second: usize,
    /// The second's estimates less the first's.
    pub estimates: Vec<Estimate>,
}

/// The change in a parameter for each unit of a covariate, on the scale of its link.
#[derive(Clone, Debug)]
pub struct Slope {
    /// The covariate's place among the outline's columns.
    pub column: usize,
    /// The term's name. It is the covariate's own, unless the term is an interaction.
    pub term: String,
    /// The parameter's link.
    pub link: Link,
    /// The slope, under the parameter's name.
    pub estimate: Estimate,
}

/// How a posterior was sampled.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// The sampler's name.
    pub sampler: &'static str,
    /// The draws of all chains.
    pub draws: usize,
    /// The greatest R-hat of any term.
    pub r_hat: f64,
    /// The least effective sample size of any term.
    pub ess: f64,
}

/// What a report shows of one model's population.
#[derive(Clone, Debug)]
pub struct PopulationOverview {
    /// Its factors.
    pub factors: Vec<Factor>,
    /// Its groups, in the order of their levels.
    pub groups: Vec<GroupOverview>,
    /// The rows of the table `contrasts`.
    pub contrasts: Vec<Contrast>,
    /// In a two-by-two design with an interaction, the second factor's contrast at the first factor's
    /// second level, less that at its first.
    pub interaction: Vec<Estimate>,
    /// Whether any of its terms crosses two columns.
    pub has_interactions: bool,
    /// The slopes of its covariates.
    pub slopes: Vec<Slope>,
    /// Its parameters, with their priors.
    pub parameters: Vec<Parameter>,
    /// How it was sampled, if it was.
    pub sampling: Option<Sampling>,
    /// Whether the sampler can be trusted.
    pub sampler_status: Status,
}

fn terms<'a>(posteriors: &[&'a Posterior]) -> impl Iterator<Item = &'a TermPosterior> {
    posteriors.iter().flat_map(|posterior| posterior.terms())
}

/// Such a term is `A[x]:B[y]`, `A[x]:B` or `A:B`. A level's own name may have a colon too.
fn is_interaction(term: &TermPosterior) -> bool {
    let name = &term.term;
    name.contains("]:") || name.split('[').next().is_some_and(|start| start.contains(':'))
}

fn slopes(posteriors: &[&Posterior], outline: &Outline) -> Vec<Slope> {
    let mut slopes = Vec::new();
    for term in terms(posteriors) {
        let has = |&&column: &&usize| {
            format!(":{}:", term.term).contains(&format!(":{}:", outline.columns[column]))
        };
        let Some(&column) = outline.auxiliary.iter().find(has) else { continue };
        let draws = Sample::from_iter(term.draws.iter().copied());
        let estimate =
            Estimate { interval: draws.interval(), ..Estimate::new(term.parameter, draws.mean()) };
        slopes.push(Slope { column, term: term.term.clone(), link: term.link, estimate });
    }
    slopes
}

fn sampling(posteriors: &[&Posterior], sampler: &'static str) -> Option<Sampling> {
    Some(Sampling {
        sampler,
        draws: terms(posteriors).map(|term| term.draws.len()).max()?,
        r_hat: terms(posteriors).filter_map(|term| term.r_hat).reduce(f64::max)?,
        ess: terms(posteriors).filter_map(|term| term.ess).reduce(f64::min)?,
    })
}

/// The second's draws less the first's, in each of a model's populations.
fn difference(second: &[EstimateDraws], first: &[EstimateDraws]) -> Vec<EstimateDraws> {
    second.iter().zip(first).map(|(second, first)| second.difference(first)).collect()
}

impl Tabulation<'_> {
    /// The summary of some `draws`, for the estimates that each of these `groups` says something of.
    fn informed(&self, model: usize, groups: &[usize], draws: &[EstimateDraws]) -> Vec<Estimate> {
        let is_informed = |estimate: &Estimate| {
            let informs = |&set: &usize| self.informs(set, model, &estimate.name);
            groups.iter().all(|&group| self.grouping.groups[group].sets.iter().any(informs))
        };
        draws.iter().flat_map(EstimateDraws::summary).filter(is_informed).collect()
    }

    /// Whether there are just two factors of two levels, and a term of the `posteriors` crosses them.
    fn is_two_by_two(&self, posteriors: &[&Posterior]) -> bool {
        let [first, second] = self.grouping.design.factors() else { return false };
        let has = |term: &str, factor: &Factor| term.contains(&format!("{}[", factor.name));
        let crosses = |own: &TermPosterior| has(&own.term, first) && has(&own.term, second);
        first.levels.len() == 2 && second.levels.len() == 2 && terms(posteriors).any(crosses)
    }

    pub fn overview(
        &self,
        model: usize,
        outline: &Outline,
    ) -> Result<PopulationOverview, FitError> {
        let own = &self.models[model];
        let posteriors = own.posteriors(self.effort)?;
        let typical = self.typical(model)?;
        let check = match self.of {
            PopulationOf::Trials => Some(own.check(self.effort)?),
            PopulationOf::Estimates => None,
        };

        let mut groups = Vec::new();
        for (number, group) in self.grouping.groups.iter().enumerate() {
            groups.push(GroupOverview {
                labels: group.labels.clone(),
                estimates: self.informed(model, &[number], &typical[number]),
                status: self.status(model, &[group])?,
                check: check.zip(group.in_design).map(|(check, place)| check.of_group(place)),
            });
        }
        let mut contrasts = Vec::new();
        for pair in self.pairs() {
            let (factor, first, second) = (pair.factor, pair.first, pair.second);
            let draws = difference(&typical[second], &typical[first]);
            let estimates = self.informed(model, &[first, second], &draws);
            contrasts.push(Contrast { factor, first, second, estimates });
        }
        let interaction = match &typical[..] {
            [a, b, c, d] if self.is_two_by_two(&posteriors) => {
                let draws = difference(&difference(d, c), &difference(b, a));
                self.informed(model, &[0, 1, 2, 3], &draws)
            }
            _ => Vec::new(),
        };

        let populations = || own.populations.iter().chain(&own.measures.populations);
        let sampler = populations().next().map(|first| first.sampler_name());
        Ok(PopulationOverview {
            factors: self.grouping.design.factors().to_vec(),
            groups,
            contrasts,
            interaction,
            has_interactions: terms(&posteriors).any(is_interaction),
            slopes: slopes(&posteriors, outline),
            parameters: populations().flat_map(|population| population.parameters()).collect(),
            sampling: sampler.and_then(|sampler| sampling(&posteriors, sampler)),
            sampler_status: sampler_status(&posteriors),
        })
    }
}
