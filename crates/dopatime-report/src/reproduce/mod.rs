//! Every simulation figure and table of the two sources, with a verdict on each claim.

mod bisection;
mod check;
mod claim;
mod clock;
mod diagrams;
mod extensions;
mod learner;
mod mfft;
mod peak;
mod reading;
mod replications;
mod run;
mod summary;

use dopatime_runner::{Options, Table};
use dopatime_tasks::Stopped;
use rayon::prelude::*;

pub use self::claim::{Claim, Values, Verdict};
pub use self::reading::Reading;
use self::run::{Findings, Run};
use crate::Report;

/// The outcome of [`reproduce`].
#[derive(Clone, Debug)]
pub struct Reproduction {
    /// The published claims, with their verdicts.
    pub claims: Vec<Claim>,
    /// The report. Its first table lists the claims.
    pub report: Report,
}

impl Reproduction {
    /// Every table, the claims first.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.report.sections.iter().flat_map(|section| &section.tables)
    }
}

/// Runs every simulation of the two sources, and tests each of their claims on the results.
///
/// The tests have margins well outside sampling error, so the verdicts do not depend on `seed`.
pub fn reproduce(seed: u64, options: &Options) -> Result<Reproduction, Stopped> {
    let topics: [fn(Run) -> Result<Findings, Stopped>; 5] = [
        mfft::findings,
        learner::findings,
        peak::findings,
        bisection::findings,
        extensions::findings,
    ];
    let findings: Vec<Findings> =
        topics.par_iter().map(|topic| topic(Run { seed, options })).collect::<Result<_, _>>()?;

    let claims: Vec<Claim> = findings.iter().flat_map(|topic| topic.claims.clone()).collect();
    let mut sections = vec![summary::section(&claims, seed)];
    sections.extend(findings.into_iter().flat_map(|topic| topic.sections));
    for claim in &claims {
        let mut figures = sections.iter_mut().flat_map(|section| &mut section.figures);
        let figure = figures.find(|figure| figure.name == claim.figure);
        figure.expect("every claim has a figure").findings.push(claim.finding());
    }
    let title = "Reproducing two models of ADHD and interval timing".into();
    Ok(Reproduction { claims, report: Report { title, sections } })
}
