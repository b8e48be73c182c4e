//! Fits of one theory, for programs that have their data in hand.

use dopatime_infer::{Effort, Fit};
use dopatime_math::Stopped;

use super::answers::{Answers, Block, Count};
use super::likelihood::{Child, with_likelihood};
use super::theory::Theory;
use crate::FitError;

impl Answers {
    /// Fits a theory to this child alone. Intervals come from the profile likelihood.
    pub fn fit(&self, theory: &Theory, effort: &Effort) -> Result<Fit, Stopped> {
        let child = Child::new(theory, self.clone(), effort)?;
        with_likelihood!(theory, likelihood => dopatime_infer::fit(&likelihood, &child, effort))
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

/// The scores of one child.
#[derive(Clone, Debug)]
pub struct Scores {
    children: Vec<Answers>,
}

impl Scores {
    /// Checks the scores.
    pub fn new(scores: impl IntoIterator<Item = Score>) -> Result<Self, FitError> {
        let mut blocks = std::collections::BTreeMap::<u32, Vec<Block>>::new();
        for Score { subject, seconds, correct, trials } in scores {
            let count = Count { seconds, correct: correct.into(), trials: trials.into() };
            if trials > 0 {
                blocks.entry(subject).or_default().push(Block::Counted(count));
            }
        }
        crate::error::require!(blocks.len() == 1, "the scores must be those of one child");
        Ok(Self { children: blocks.into_values().map(Answers::new).collect::<Result<_, _>>()? })
    }

    /// Fits a theory.
    pub fn fit(&self, theory: &Theory, effort: &Effort) -> Result<Fit, FitError> {
        Ok(self.children[0].fit(theory, effort)?)
    }
}
