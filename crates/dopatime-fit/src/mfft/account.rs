//! What one theory says of a whole simulated study: of its cases and controls, in each condition.

use std::sync::Arc;

use dopatime_infer::Effort;
use dopatime_tasks::Settings;

use super::race::Cohort;
use super::{Answers, Child, Free, Theory};
use crate::FitError;
use crate::planning::{Contender, Controls, SetLabel, design_of};

/// A new theory is compared with so many of the last ones, to see if it can share a table.
const RECENT_THEORIES: usize = 200;

/// The theories made so far. Those that are alike share one table of simulated chances.
#[derive(Default)]
pub(super) struct Tables(Vec<Theory>);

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

/// One group's answers, by child and then by condition.
pub(super) type GroupAnswers = Vec<Vec<Arc<Answers>>>;

/// A theory of one group.
struct GroupTheory {
    /// Each has that condition's known settings.
    by_condition: Vec<Theory>,
    /// Whether the conditions differ in something that is free, so that their effects are unknown.
    has_unknown_effects: bool,
}

impl GroupTheory {
    /// `theory` makes it from each condition's `known` settings. The `free` parameters apply to it.
    fn new(
        free: &[Free],
        known: &[Settings],
        tables: &mut Tables,
        theory: impl Fn(&Settings) -> Result<Theory, FitError>,
    ) -> Result<Self, FitError> {
        let differs = |free: &Free| {
            known.iter().any(|own| own.get(free.name()).ok() != known[0].get(free.name()).ok())
        };
        let by_condition = known.iter().map(|known| Ok(tables.share(theory(known)?)));
        Ok(Self {
            by_condition: by_condition.collect::<Result<_, FitError>>()?,
            has_unknown_effects: free.iter().any(differs),
        })
    }
}

/// How a theory explains a study's controls.
enum ControlsTheory {
    /// There are none.
    Absent,
    /// They are of the cases' population in the shared parameters.
    Together(GroupTheory),
    /// The theory holds that the cases differ in a shared parameter, so each group is a population.
    Apart(GroupTheory),
}

/// One contender's account of a whole study.
pub(super) struct Account {
    cases: GroupTheory,
    controls: ControlsTheory,
}

impl Account {
    pub fn new(
        contender: &Contender,
        controls: Option<&Controls>,
        seed: u64,
        tables: &mut Tables,
    ) -> Result<Self, FitError> {
        let Contender { name, known, .. } = contender;
        let own: Vec<Free> =
            contender.free.iter().map(|text| Free::parse(text)).collect::<Result<_, _>>()?;
        let shared = controls.iter().flat_map(|controls| &controls.shared);
        let shared: Vec<Free> = shared.map(|name| Free::parse(name)).collect::<Result<_, _>>()?;
        let is_own = |free: &Free| own.iter().any(|own| own.name() == free.name());
        let mut free = own.clone();
        free.extend(shared.iter().filter(|free| !is_own(free)));

        let of_cases = |known: &Settings| Theory::new(name, free.clone(), known, seed);
        let cases = GroupTheory::new(&free, known, tables, of_cases)?;
        let controls = match controls {
            None => ControlsTheory::Absent,
            Some(Controls { known, .. }) if shared.iter().any(is_own) => {
                let theory = |known: &Settings| Theory::new(name, shared.clone(), known, seed);
                ControlsTheory::Apart(GroupTheory::new(&shared, known, tables, theory)?)
            }
            Some(Controls { known, shared: names }) => {
                let theory = |known: &Settings| cases.by_condition[0].for_controls(names, known);
                ControlsTheory::Together(GroupTheory::new(&shared, known, tables, theory)?)
            }
        };
        Ok(Self { cases, controls })
    }

    /// Its theory of the cases, in the first condition.
    pub fn theory(&self) -> &Theory {
        &self.cases.by_condition[0]
    }

    /// The populations that it makes of a study. The cases' is the first.
    pub fn cohorts(
        &self,
        cases: &GroupAnswers,
        controls: &GroupAnswers,
        effort: &Effort,
    ) -> Result<Vec<Cohort<'_>>, FitError> {
        let cases = Group { theory: &self.cases, answers: cases };
        let controls = |theory| Group { theory, answers: controls };
        Ok(match &self.controls {
            ControlsTheory::Absent => vec![cohort(&[cases], effort)?],
            ControlsTheory::Together(theory) => vec![cohort(&[cases, controls(theory)], effort)?],
            ControlsTheory::Apart(theory) => {
                vec![cohort(&[cases], effort)?, cohort(&[controls(theory)], effort)?]
            }
        })
    }
}

/// One group's answers, with a theory of them.
struct Group<'theory, 'study> {
    theory: &'theory GroupTheory,
    answers: &'study GroupAnswers,
}

/// Some `groups` as one population.
///
/// A child has one likelihood for all conditions if their effects are known. If not, each condition
/// is a cell of its own, and its effects on all the free parameters are fitted.
fn cohort<'a>(groups: &[Group<'a, '_>], effort: &Effort) -> Result<Cohort<'a>, FitError> {
    let has_unknown_effects = groups.iter().any(|group| group.theory.has_unknown_effects);
    let mut children = Vec::new();
    let mut labels = Vec::new();
    let mut subject = 0;
    for Group { theory, answers } in groups {
        for answers in *answers {
            if has_unknown_effects {
                for (condition, theory) in theory.by_condition.iter().enumerate() {
                    children.push(Child::new(theory, answers[condition].clone(), effort)?);
                    labels.push(SetLabel { subject, condition });
                }
            } else {
                children.push(Child::in_conditions(&theory.by_condition, answers, effort)?);
                labels.push(SetLabel { subject, condition: 0 });
            }
            subject += 1;
        }
    }
    Ok(Cohort { theory: &groups[0].theory.by_condition[0], children, design: design_of(&labels)? })
}
