//! What power, recovery and design have in common.

use dopatime_infer::Effort;
use dopatime_runner::{Cell, Options, Plan, Table};
use dopatime_tasks::Task;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::StudyError;

/// The most studies that are simulated for one answer.
const MAX_STUDIES: u32 = 10_000_000;
/// A fit counts as this many simulated steps in [`Study::work`].
pub(crate) const FIT_WORK: f64 = 1e5;

/// What a [`Study`] came to.
pub trait Findings {
    /// Its tables, in the order of [`Study::TABLES`].
    fn tables(&self) -> Vec<Table>;

    /// Its answers, in words.
    fn answers(&self) -> Vec<String>;
}

/// A question that is answered by simulation, in pieces that can be done anywhere and in any order.
pub trait Study: Send + Sync {
    /// What one piece yields.
    type Piece: Serialize + DeserializeOwned + Send;
    /// What all the pieces come to.
    type Findings: Findings;
    /// The names of its tables, the main one first.
    const TABLES: &[&str];

    /// About how much work it is in all, in simulated steps.
    fn work(&self) -> f64;

    /// The number of pieces.
    fn pieces(&self) -> u64;

    /// Does one piece. It reports no progress.
    fn run(&self, piece: u64, options: &Options) -> Result<Self::Piece, StudyError>;

    /// Sums up all the pieces, which are in order.
    fn conclude(&self, pieces: Vec<Self::Piece>) -> Result<Self::Findings, StudyError>;

    /// Adds to `findings` what needs little work beside the pieces, and so has none of its own. That
    /// includes whatever is only for the tables that are `wanted`.
    fn complete(
        &self,
        _findings: &mut Self::Findings,
        _wanted: &dyn Fn(&str) -> bool,
        _options: &Options,
    ) -> Result<(), StudyError> {
        Ok(())
    }

    /// Does every piece, and sums them up. Progress is in pieces.
    fn findings(&self, options: &Options) -> Result<Self::Findings, StudyError> {
        let run = |piece| {
            let done = self.run(piece, options)?;
            options.advance(1)?;
            Ok(done)
        };
        let pieces: Result<_, StudyError> = (0..self.pieces()).into_par_iter().map(run).collect();
        let mut findings = self.conclude(pieces?)?;
        self.complete(&mut findings, &|_| true, options)?;
        Ok(findings)
    }
}

pub(crate) fn check_studies(studies: u32) -> Result<u32, StudyError> {
    if (1..=MAX_STUDIES).contains(&studies) {
        return Ok(studies);
    }
    Err(StudyError::argument(
        "studies",
        format!("must be from 1 to {MAX_STUDIES}, but is {studies}"),
    ))
}

/// The simulated steps of one of a cell's subjects.
pub(crate) fn subject_work(cell: &Cell) -> f64 {
    let model = &*cell.model;
    model.conditions().iter().map(|&c| model.cost(c).total(model.trials()) as f64).sum()
}

/// The fitted model that a plan's subjects follow, if they follow one.
pub(crate) fn followed_model(plan: &Plan) -> Option<String> {
    plan.cell(0).settings.get(Task::MODEL).ok().map(ToString::to_string)
}

/// The effort of a fit that gives estimates alone.
pub(crate) fn estimates_only<'a>(options: &Options<'a>) -> Effort<'a> {
    Effort { level: options.level, cancel: options.cancel, ..Effort::minimal() }
}
