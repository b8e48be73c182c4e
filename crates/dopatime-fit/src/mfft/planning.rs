//! Simulated children on the MFFT, and the theories that are fitted to them.

use std::sync::{Arc, LazyLock};

use dopatime_infer::population::Population;
use dopatime_infer::{Effort, Estimate, Fit};
use dopatime_runner::{Options, Subject};
use dopatime_tasks::Settings;
use dopatime_tasks::data::Observations;

use super::likelihood::with_likelihood;
use super::{Answers, Child, Free, MAX_FREE, THEORIES, Theory};
use crate::planning::{
    self, Analyst, Brief, Contender, Controls, Groups, Planning, SimulatedSet, Source,
    cell_estimates, one_group, simulated_sets,
};
use crate::{FitError, FitTask};

/// A new theory is compared with so many of the last ones, to see if it can share a table.
const RECENT_THEORIES: usize = 200;

pub(super) struct MfftPlanning;

impl Planning for MfftPlanning {
    fn following(&self) -> &'static dyn crate::Following {
        &super::following::Children
    }

    /// A study knows what all children share, or learns it from controls. So a theory frees only
    /// what it changes, and `detection` only if it changes nothing.
    fn theories(&self) -> &'static [planning::Theory] {
        static ALL: LazyLock<Vec<planning::Theory>> = LazyLock::new(|| {
            let planned = |named: &super::NamedTheory| planning::Theory {
                name: named.name,
                free: named.frees().take(named.changes.len().max(1)).collect(),
                values: named.changes,
            };
            THEORIES.iter().map(planned).collect()
        });
        &ALL
    }

    fn simulate(
        &self,
        source: &Source,
        subject: &Subject,
        options: &Options,
    ) -> Result<Vec<SimulatedSet>, FitError> {
        let mut sets = simulated_sets(source, subject, options)?;
        for truth in sets.iter_mut().flat_map(|set| &mut set.truth) {
            // Only whole seconds of a delay have any effect.
            if truth.name == "start_delay" {
                truth.value = truth.value.floor();
            }
        }
        Ok(sets)
    }

    fn analysts(&self, _: &FitTask, briefs: &[Brief]) -> Result<Vec<Box<dyn Analyst>>, FitError> {
        let mut tables = Tables::default();
        let mut analysts: Vec<Box<dyn Analyst>> = Vec::new();
        for Brief { contenders, controls, seed, .. } in briefs {
            let account =
                |contender| Account::new(contender, controls.as_ref(), *seed, &mut tables);
            let accounts: Result<_, _> = contenders.iter().map(account).collect();
            // Format 1 allowed a theory five parameters, and its shards must still merge. So a
            // theory with too many is refused only when it is to be fitted.
            let shared = controls.as_ref().map_or(0, |controls| controls.shared.len());
            let has_too_many = contenders.iter().any(|one| one.free.len() + shared > MAX_FREE);
            analysts.push(Box::new(Accounts(if has_too_many { accounts } else { Ok(accounts?) })));
        }
        Ok(analysts)
    }

    /// The paper's three theories.
    fn all_rivals(&self, _: &FitTask) -> Vec<&'static str> {
        vec!["basic-td", "state-regulation", "cognitive-deficit"]
    }

    /// The two that the paper could not tell apart.
    fn usual_rivals(&self, _: &FitTask) -> Vec<&'static str> {
        vec!["state-regulation", "cognitive-deficit"]
    }

    fn design_parameters(&self) -> Option<&'static [&'static str]> {
        Some(&["trial_seconds", "trials", "warmup_trials", "subjects"])
    }

    fn warmup_trials(&self, settings: &Settings) -> f64 {
        settings.get("warmup_trials").ok().and_then(|value| value.number()).unwrap_or(0.0)
    }
}

/// The theories made so far. Those that are alike share one table of simulated chances.
#[derive(Default)]
struct Tables(Vec<Theory>);

impl Tables {
    fn share(&mut self, theory: Theory) -> Theory {
        let mut recent = self.0.iter().rev().take(RECENT_THEORIES);
        if let Some(known) = recent.find(|known| known.is_like(&theory)) {
            return Theory { name: theory.name, ..known.clone() };
        }
        self.0.push(theory.clone());
        theory
    }
}

/// How a theory explains a study's controls.
enum ControlsTheory {
    /// There are none.
    Absent,
    /// They are of the cases' population in the shared parameters.
    Together(Theory),
    /// The theory holds that the cases differ in a shared parameter, so each group is a population.
    Apart(Theory),
}

/// One contender's account of a whole study.
struct Account {
    cases: Theory,
    controls: ControlsTheory,
}

impl Account {
    fn new(
        contender: &Contender,
        controls: Option<&Controls>,
        seed: u64,
        tables: &mut Tables,
    ) -> Result<Self, FitError> {
        let Contender { name, known, .. } = contender;
        let own: Vec<Free> =
            contender.free.iter().map(|text| Free::parse(text)).collect::<Result<_, _>>()?;
        let Some(controls) = controls else {
            let cases = tables.share(Theory::new(name, own, known, seed)?);
            return Ok(Self { cases, controls: ControlsTheory::Absent });
        };
        let shared: Vec<Free> =
            controls.shared.iter().map(|name| Free::parse(name)).collect::<Result<_, _>>()?;
        let is_own = |free: &Free| own.iter().any(|own| own.name() == free.name());
        let mut free = own.clone();
        free.extend(shared.iter().filter(|free| !is_own(free)));
        let cases = tables.share(Theory::new(name, free, known, seed)?);
        let controls = if shared.iter().any(is_own) {
            ControlsTheory::Apart(tables.share(Theory::new(name, shared, &controls.known, seed)?))
        } else {
            let theory = cases.for_controls(&controls.shared, &controls.known)?;
            ControlsTheory::Together(tables.share(theory))
        };
        Ok(Self { cases, controls })
    }

    fn aic(
        &self,
        cases: &[Arc<Answers>],
        controls: &[Arc<Answers>],
        effort: &Effort,
    ) -> Result<f64, FitError> {
        let mut together = children(&self.cases, cases, effort)?;
        let mut apart = 0.0;
        match &self.controls {
            ControlsTheory::Absent => {}
            ControlsTheory::Together(theory) => {
                together.extend(children(theory, controls, effort)?)
            }
            ControlsTheory::Apart(theory) => {
                apart = population(theory, children(theory, controls, effort)?, effort)?.aic();
            }
        }
        Ok(population(&self.cases, together, effort)?.aic() + apart)
    }
}

fn answers(set: &Observations) -> Result<Arc<Answers>, FitError> {
    let Observations::Rows(rows) = set else { return Err(FitError::ForeignData) };
    Answers::from_rows(rows).map(Arc::new)
}

fn all_answers(sets: &[Observations]) -> Result<Vec<Arc<Answers>>, FitError> {
    sets.iter().map(answers).collect()
}

fn children(
    theory: &Theory,
    all: &[Arc<Answers>],
    effort: &Effort,
) -> Result<Vec<Child>, FitError> {
    all.iter().map(|answers| Ok(Child::new(theory, answers.clone(), effort)?)).collect()
}

fn population(
    theory: &Theory,
    children: Vec<Child>,
    effort: &Effort,
) -> Result<Population, FitError> {
    let design = one_group(children.len())?;
    Ok(
        with_likelihood!(theory, likelihood => Population::fit(likelihood, children, design, effort))?,
    )
}

/// Each contender's account, or why they cannot be fitted.
struct Accounts(Result<Vec<Account>, FitError>);

impl Accounts {
    fn all(&self) -> Result<&[Account], FitError> {
        self.0.as_deref().map_err(FitError::clone)
    }
}

impl Analyst for Accounts {
    fn fit(&self, contender: usize, set: &Observations, effort: &Effort) -> Result<Fit, FitError> {
        Ok(answers(set)?.fit(&self.all()?[contender].cases, effort)?)
    }

    fn fit_together(
        &self,
        contender: usize,
        sets: &[Observations],
        effort: &Effort,
    ) -> Result<Vec<Vec<Estimate>>, FitError> {
        let theory = &self.all()?[contender].cases;
        let population =
            population(theory, children(theory, &all_answers(sets)?, effort)?, effort)?;
        Ok((0..sets.len()).map(|cell| cell_estimates(&population, cell)).collect())
    }

    fn aics(&self, study: Groups, effort: &Effort) -> Result<Option<Vec<f64>>, FitError> {
        let cases = all_answers(study.cases)?;
        let controls = all_answers(study.controls)?;
        self.all()?.iter().map(|account| account.aic(&cases, &controls, effort).map(Some)).collect()
    }
}
