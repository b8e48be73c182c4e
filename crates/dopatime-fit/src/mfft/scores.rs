//! Fits of one theory, for programs that have their data in hand.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dopatime_infer::population::{Design, Population};
use dopatime_infer::{Effort, Fit, Status};
use dopatime_math::Stopped;
use rayon::prelude::*;

use super::answers::{Answers, Block, Count};
use super::likelihood::{Child, with_likelihood};
use super::theory::Theory;
use crate::FitError;
use crate::error::require;

impl Answers {
    /// Fits a theory to this child alone. Intervals come from the profile likelihood.
    pub fn fit(&self, theory: &Theory, effort: &Effort) -> Result<Fit, Stopped> {
        let child = Child::new(theory, self.clone(), effort)?;
        with_likelihood!(theory, likelihood => dopatime_infer::fit(&likelihood, &child, effort))
    }
}

impl Theory {
    /// Fits it to a population, given the answers in each of the `design`'s cells.
    ///
    /// # Panics
    /// If there are not as many `cells` as the design has.
    pub fn population(
        &self,
        cells: &[Answers],
        design: Arc<Design>,
        effort: &Effort,
    ) -> Result<Population, Stopped> {
        let children = cells.par_iter().map(|answers| Child::new(self, answers.clone(), effort));
        let children = children.collect::<Result<_, _>>()?;
        with_likelihood!(self, likelihood => Population::fit(likelihood, children, design, effort))
    }
}

/// One child's number correct in a block of consecutive trials at one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    /// Any number that tells its child from the others.
    pub subject: u32,
    /// The length of a trial.
    pub seconds: u32,
    /// The correct answers.
    pub correct: u32,
    /// The trials.
    pub trials: u32,
}

/// The scores of one or more children.
#[derive(Clone, Debug)]
pub struct Scores {
    children: Vec<Answers>,
}

impl Scores {
    /// Checks the scores.
    pub fn new(scores: impl IntoIterator<Item = Score>) -> Result<Self, FitError> {
        let mut blocks = BTreeMap::<u32, Vec<Block>>::new();
        for Score { subject, seconds, correct, trials } in scores {
            let count = Count { seconds, correct: correct.into(), trials: trials.into() };
            if trials > 0 {
                blocks.entry(subject).or_default().push(Block::Counted(count));
            }
        }
        require!(!blocks.is_empty(), "there are no trials");
        Ok(Self { children: blocks.into_values().map(Answers::new).collect::<Result<_, _>>()? })
    }

    /// Fits a theory. Several children are a population, and the estimates are the typical child's.
    pub fn fit(&self, theory: &Theory, effort: &Effort) -> Result<Fit, FitError> {
        if let [only] = &self.children[..] {
            return Ok(only.fit(theory, effort)?);
        }
        let design = Design::one_group(self.children.len())?;
        let population = theory.population(&self.children, design.into(), effort)?;
        let posterior = population.posterior(effort)?;
        let trials = self.children.iter().map(Answers::trials).sum();
        let mut fit = Fit::new(&theory.name, trials, population.parameter_count(), &[]);
        fit.log_likelihood = Some(population.log_evidences().iter().sum());
        fit.estimates = posterior.typical(0).summary();
        let lengths = self.children.iter().flat_map(|child| child.by_length().into_keys());
        let doubt = theory.doubt_among(&[], BTreeSet::from_iter(lengths).len());
        let doubt = doubt.or_else(|| posterior.doubt_of(0));
        fit.status = doubt.unwrap_or(posterior.status);
        if fit.status != Status::Ok {
            fit.estimates.iter_mut().for_each(|estimate| estimate.interval = None);
        }
        Ok(fit)
    }
}
