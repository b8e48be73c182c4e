//! How uncertain an effect is, given the size of the pilot that it comes from.
//!
//! The pilot's interval is the one that its own t-test would give, with the spread of subjects that
//! the experiment has. So there is one for every measure and every test.

use dopatime_infer::stats::{Moments, Welch, critical_t};
use dopatime_runner::{Experiment, Options, PilotSubjects, Plan};
use dopatime_tasks::same_name;

use super::contrast::{Contrast, Test};
use super::studies::Studies;
use crate::StudyError;
use crate::measure::Measures;

/// So many simulated subjects give the SD of a score to about 2%.
const SUBJECTS: u32 = 1000;

/// The pilot's subjects in each of a `contrast`'s groups, if it made that comparison.
fn pilot_sizes(experiment: &Experiment, contrast: &Contrast) -> Option<Vec<u32>> {
    let pilot = experiment.pilot.as_ref()?;
    let was_done = |&condition: &usize| {
        let name = &experiment.conditions().keys()[condition];
        pilot.conditions.iter().any(|own| same_name(own, name))
    };
    if contrast.test != Test::Group && !contrast.conditions.iter().all(was_done) {
        return None;
    }
    let size = |&group: &usize| match &pilot.subjects {
        PilotSubjects::Ungrouped(all) => {
            (contrast.test == Test::Condition).then_some(all / contrast.groups.len() as u32)
        }
        PilotSubjects::ByGroup(sizes) => {
            let (name, _) = experiment.groups().get_index(group)?;
            sizes.iter().find(|(own, _)| same_name(own, name)).map(|(_, &size)| size)
        }
    };
    contrast.groups.iter().map(size).collect()
}

/// The experiment at one combination of `swept` values, with its pilot's design.
fn pilot_plan(plan: &Plan, swept: usize) -> Result<Plan, StudyError> {
    let mut experiment = plan.experiment().at_swept(&plan.cell(swept));
    let design = experiment.pilot.take().map(|pilot| pilot.design).unwrap_or_default();
    Ok(experiment.changed(&design)?.clear("subjects")?.set("subjects", SUBJECTS)?.plan()?)
}

/// Half the width of the pilot's 95% interval for a `contrast`, with the sign of its effect.
pub(super) fn margin(
    plan: &Plan,
    swept: usize,
    contrast: &Contrast,
    measure: &Measures,
    options: &Options,
) -> Result<Option<f64>, StudyError> {
    let Some(sizes) = pilot_sizes(plan.experiment(), contrast) else { return Ok(None) };
    let studies = Studies { purpose: "pilot", numbers: 0..1, size: SUBJECTS };
    let measured = studies.measure(&pilot_plan(plan, swept)?, 0, contrast, measure, options)?;

    let mut groups = Vec::new();
    for (by_condition, size) in measured.iter().zip(sizes) {
        let subjects = 0..SUBJECTS as usize;
        let scores: Moments =
            subjects.filter_map(|one| contrast.score(by_condition, one)).collect();
        groups.push(scores.resized(f64::from(size) * scores.count / f64::from(SUBJECTS)));
    }
    let Some(test) = Welch::of_sum(&contrast.weights(), &groups) else { return Ok(None) };
    Ok(Some((critical_t(0.05, test.freedom.max(1.0)) * test.se).copysign(test.t)))
}
