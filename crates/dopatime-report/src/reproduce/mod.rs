//! Every simulation figure and table of the two sources, with a verdict on each claim.

mod bisection;
mod claim;
mod extensions;
mod figure_2;
mod learner;
mod peak;
mod replications;
mod variations;

use dopatime_io::ExperimentFile;
use dopatime_runner::{Experiment, Options, Plan, RunError, Table};
use dopatime_tasks::{Stopped, row};
use rayon::prelude::*;

pub use self::claim::{Claim, Verdict};
use crate::{Report, Section};

const PAPER: &str = "Williams & Taylor 2004";
const THESIS: &str = "Accumulator thesis";

/// The text of a figure's settings.
macro_rules! settings {
    ($name:literal) => {
        include_str!(concat!("../../figures/", $name, ".toml"))
    };
}
use settings;

/// The seed and options of one reproduction.
#[derive(Clone, Copy)]
struct Run<'a> {
    seed: u64,
    options: &'a Options<'a>,
}

impl Run<'_> {
    /// Plans one of the built-in experiments, after `change`.
    fn plan_with(
        &self,
        settings: &str,
        change: impl FnOnce(
            &mut Experiment,
        ) -> Result<&mut Experiment, dopatime_runner::ExperimentError>,
    ) -> Plan {
        let mut experiment = ExperimentFile::parse("built-in", settings)
            .expect("built-in settings are valid")
            .experiment;
        experiment.seed = self.seed;
        change(&mut experiment)
            .and_then(|changed| changed.plan())
            .expect("built-in settings are valid")
    }

    fn plan(&self, settings: &str) -> Plan {
        self.plan_with(settings, |experiment| Ok(experiment))
    }

    fn table(&self, plan: &Plan, name: &str) -> Result<Table, Stopped> {
        plan.table(name, self.options).map_err(|error| match error {
            RunError::Stopped(stopped) => stopped,
            RunError::Experiment(error) => panic!("a built-in table is missing: {error}"),
        })
    }
}

/// What one topic adds to the reproduction.
struct Findings {
    section: Section,
    claims: Vec<Claim>,
}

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
    let topics: [fn(Run) -> Result<Findings, Stopped>; 6] = [
        figure_2::findings,
        variations::findings,
        learner::findings,
        peak::findings,
        bisection::findings,
        extensions::findings,
    ];
    let findings: Vec<Findings> =
        topics.par_iter().map(|topic| topic(Run { seed, options })).collect::<Result<_, _>>()?;
    let claims: Vec<Claim> = findings.iter().flat_map(|topic| topic.claims.clone()).collect();

    let mut table = Table::new("claims", ["claim", "source", "statement", "measured", "verdict"]);
    for claim in &claims {
        table.push(row![
            claim.name,
            &*claim.source,
            claim.statement,
            &*claim.measured(),
            claim.verdict().word()
        ]);
    }
    let count = |verdict| claims.iter().filter(|claim| claim.verdict() == verdict).count();
    let mut summary = Section::new(
        "Claims",
        format!(
            "Of {} published claims, {} are reproduced, {} partly, and {} not. The sources are \
             Williams and Taylor (2004), “Dopamine appetite and cognitive impairment in attention \
             deficit/hyperactivity disorder”, and sections 8 and 9 of a thesis on an accumulator \
             network for interval timing, whose author and title our copy does not give.",
            claims.len(),
            count(Verdict::Reproduced),
            count(Verdict::Partly),
            count(Verdict::NotReproduced)
        ),
    );
    summary.paragraphs.push(format!(
        "Each claim is one or more tests on this run (seed {seed}), each marked ✓ or ✗. It is \
         reproduced if all pass, not reproduced if the first fails, and otherwise partly. Our copies \
         of the sources lack their figures, so every curve here is simulated or exact, and none is \
         data from children or animals."
    ));
    let explained = |topic: Findings| {
        let mut section = topic.section;
        let shortfall = |claim: &Claim| {
            Some(format!("{} ({}). {}", claim.name, claim.verdict().word(), claim.shortfall()?))
        };
        section.paragraphs.extend(topic.claims.iter().filter_map(shortfall));
        section
    };
    let sections =
        [summary.listing(table)].into_iter().chain(findings.into_iter().map(explained)).collect();
    Ok(Reproduction {
        claims,
        report: Report {
            title: "Reproducing two models of ADHD and interval timing".into(),
            sections,
        },
    })
}
