//! Simulated children on the MFFT, and the theories that are fitted to them.

use std::sync::{Arc, LazyLock};

use dopatime_infer::{Effort, Estimate, Fit};
use dopatime_runner::{Options, Subject};
use dopatime_tasks::Settings;
use dopatime_tasks::data::Observations;

use super::account::{Account, GroupAnswers, Tables};
use super::{Answers, MAX_FREE, THEORIES, race};
use crate::planning::{
    self, Analyst, Brief, Groups, Planning, SimulatedSet, Source, cell_estimates, simulated_sets,
};
use crate::{FitError, FitTask};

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

fn answers(set: &Observations) -> Result<Arc<Answers>, FitError> {
    let Observations::Rows(rows) = set else { return Err(FitError::ForeignData) };
    Answers::from_rows(rows).map(Arc::new)
}

fn group_answers(by_condition: &[impl AsRef<[Observations]>]) -> Result<GroupAnswers, FitError> {
    let children = by_condition.first().map_or(0, |sets| sets.as_ref().len());
    let child =
        |child: usize| by_condition.iter().map(|sets| answers(&sets.as_ref()[child])).collect();
    (0..children).map(child).collect()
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
        Ok(answers(set)?.fit(self.all()?[contender].theory(), effort)?)
    }

    fn fit_together(
        &self,
        contender: usize,
        sets: &[Observations],
        effort: &Effort,
    ) -> Result<Vec<Vec<Estimate>>, FitError> {
        let account = &self.all()?[contender];
        let cases = account.cohorts(&group_answers(&[sets])?, &Vec::new(), effort)?.swap_remove(0);
        let population = cases.begin(effort)?.finish(effort)?;
        Ok((0..sets.len()).map(|cell| cell_estimates(&population, cell)).collect())
    }

    fn winner(&self, study: Groups, effort: &Effort) -> Result<Option<usize>, FitError> {
        let cases = group_answers(study.cases)?;
        let controls = group_answers(study.controls)?;
        let cohorts = self.all()?.iter().map(|account| account.cohorts(&cases, &controls, effort));
        Ok(race::winner(cohorts.collect::<Result<_, _>>()?, effort)?)
    }
}
