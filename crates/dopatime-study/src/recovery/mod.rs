//! Whether fits find the values, and the model, that made the data.

mod findings;
mod parameter;

use dopatime_fit::FitTask;
use dopatime_fit::planning::{Analyst, Brief, SimulatedSet, Source, condition_of_sets};
use dopatime_infer::{Effort, Estimate, MAX_RESAMPLES, Status, lowest_aic};
use dopatime_runner::{Cell, Changes, Experiment, Layout, Options, Plan};
use dopatime_tasks::data::Keywords;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use self::findings::{ModelRecovery, RecoveryFindings, Tradeoff};
pub use self::parameter::{Errors, ParameterRecovery, Verdict};
use crate::rivals::{Rival, fit_task};
use crate::study::{FIT_WORK, estimates_only, subject_work};
use crate::{Place, Study, StudyError};

/// The subjects, if the experiment has only one.
const USUAL_SUBJECTS: u32 = 100;
/// The most fits in one run, each of which is kept.
const MAX_FITS: u64 = 2_000_000;

/// What [`Recovery`] is to fit.
#[derive(Clone, Debug, PartialEq)]
pub struct RecoveryOptions {
    /// The models that make data and are fitted, or `all`. With none, the experiment's theories, or
    /// else the task's usual ones.
    pub models: Vec<String>,
    /// For a task whose models are theories, the parameters to fit in place of any model, each as
    /// `NAME` or `NAME=LOW:HIGH`. With no models or theories, those that differ between subjects.
    pub free: Vec<String>,
    /// The subjects to draw. With none, the experiment's, or 100 if it has one.
    pub subjects: Option<u32>,
    /// The resamples for each subject's intervals, or 0 for none.
    pub resamples: u32,
    /// The settings of the task's fit.
    pub settings: Keywords,
}

impl Default for RecoveryOptions {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            free: Vec::new(),
            subjects: None,
            resamples: 200,
            settings: Keywords::default(),
        }
    }
}

/// One cell's subjects, when one rival is true.
#[derive(Clone, Copy)]
struct Case {
    cell: usize,
    truth: usize,
    subjects: u32,
    /// The piece of its first subject.
    first_piece: u64,
}

/// The recovery of single subjects' parameters, and of the model that made their data.
pub struct Recovery {
    task: &'static FitTask,
    rivals: Vec<Rival>,
    /// The experiment under each rival.
    plans: Vec<Plan>,
    /// For each cell.
    analysts: Vec<Box<dyn Analyst>>,
    cases: Vec<Case>,
    resamples: u32,
}

/// A parameter's true value and its estimate. Format 1 stored it as an array, in this order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimated {
    /// The value that made the data.
    pub truth: f64,
    /// The true model's estimate of it.
    pub estimate: Estimate,
}

/// One subject's fit in one condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recovered {
    /// The condition, or 0 if conditions are fitted together.
    pub condition: u32,
    /// Each parameter that has a true value.
    pub estimates: Vec<Estimated>,
    /// The status of the true model's fit.
    pub status: Status,
    /// The rival with the lowest AIC, unless there is a tie or one could not be fitted.
    pub credited: Option<usize>,
}

impl RecoveryOptions {
    fn rivals(&self, task: &FitTask, given: &Plan) -> Result<Vec<Rival>, StudyError> {
        let experiment = given.experiment();
        let has_theories = !task.planning.theories().is_empty();
        if !self.free.is_empty() && !has_theories {
            let problem = format!("has no use with {}, whose models are fixed", task.name);
            return Err(StudyError::argument("free", problem));
        }
        if !self.free.is_empty() && !self.models.is_empty() {
            return Err(StudyError::argument("free", "takes the place of a model; give only one"));
        }
        let mut free = self.free.clone();
        let names_nothing = self.models.is_empty() && experiment.theories().is_empty();
        if has_theories && names_nothing && free.is_empty() {
            free.extend(given.varied().into_iter().map(String::from));
        }
        if !free.is_empty() {
            let name = "free".into();
            return Ok(vec![Rival { name, changes: Changes::new(), free, claims: Vec::new() }]);
        }
        let usual = match has_theories {
            true => task.planning.all_rivals(task),
            false => vec![task.planning.simulated_model(task)],
        };
        Rival::all(experiment, &self.models, &usual)
    }
}

impl Recovery {
    /// Checks the question.
    pub fn new(experiment: &Experiment, options: &RecoveryOptions) -> Result<Self, StudyError> {
        let RecoveryOptions { resamples, ref settings, .. } = *options;
        if resamples > MAX_RESAMPLES {
            let problem = format!("must be from 0 to {MAX_RESAMPLES}, but is {resamples}");
            return Err(StudyError::argument("bootstrap", problem));
        }
        let task = fit_task(experiment)?;
        let given = experiment.plan()?;
        let rivals = options.rivals(task, &given)?;

        let mut experiment = experiment.clone();
        let are_lone = given.cells().all(|cell| cell.model.subjects() == 1);
        if let Some(subjects) = options.subjects.or(are_lone.then_some(USUAL_SUBJECTS)) {
            experiment.clear("subjects")?.set("subjects", subjects)?;
        }
        let plans: Vec<Plan> =
            rivals.iter().map(|rival| rival.plan(&experiment)).collect::<Result<_, _>>()?;

        let mut cases = Vec::new();
        let mut fits = 0;
        for cell in 0..plans[0].cell_count() {
            for (truth, plan) in plans.iter().enumerate() {
                let subjects = plan.cell(cell).model.subjects();
                cases.push(Case { cell, truth, subjects, first_piece: fits });
                fits += u64::from(subjects);
            }
        }
        if fits > MAX_FITS {
            return Err(StudyError::Unsuitable(format!(
                "the run would fit {fits} subjects, and may fit {MAX_FITS}; use fewer subjects or swept values"
            )));
        }

        let mut analysts = Vec::new();
        for cell in 0..plans[0].cell_count() {
            let each = rivals.iter().zip(&plans);
            let contenders = each.map(|(rival, plan)| rival.contender(&plan.cell(cell))).collect();
            let brief = Brief { contenders, controls: None, settings, seed: experiment.seed };
            analysts.push(task.planning.analyst(task, &brief)?);
        }
        Ok(Self { task, rivals, plans, analysts, cases, resamples })
    }

    /// A case's cell, with subjects of its own.
    fn cell(&self, case: Case) -> Cell<'_> {
        let mut cell = self.plans[case.truth].cell(case.cell);
        cell.enrol(&format!("recover {}", self.rivals[case.truth].name), 0);
        cell
    }

    /// Fits the true model with `effort`, and its rivals for their AICs alone.
    fn recover(
        &self,
        case: Case,
        set: &SimulatedSet,
        effort: &Effort,
    ) -> Result<Recovered, StudyError> {
        let analyst = &self.analysts[case.cell];
        let own = analyst.fit(case.truth, &set.observations, effort)?;
        let mut aics = Vec::new();
        for rival in 0..self.rivals.len() {
            aics.push(match rival == case.truth {
                true => own.aic(),
                false => analyst
                    .fit(rival, &set.observations, &Effort { resamples: 0, ..*effort })?
                    .aic(),
            });
        }
        let aics: Option<Vec<f64>> = aics.into_iter().collect();
        Ok(Recovered {
            condition: set.condition,
            estimates: beside_truth(set, &own.estimates),
            status: own.status,
            credited: aics.and_then(|aics| lowest_aic(&aics)),
        })
    }

    fn place(&self, case: Case, condition: u32) -> Place {
        let plan = &self.plans[0];
        let column = condition_of_sets(self.task, plan.task()).map(|axis| axis.column);
        let layout = Layout::new(plan, column.as_slice());
        let mut values = layout.labels(&plan.cell(case.cell));
        values.push(condition.into());
        Place::new(&layout.columns, values)
    }
}

/// Those of `estimates` whose true values are known.
fn beside_truth(set: &SimulatedSet, estimates: &[Estimate]) -> Vec<Estimated> {
    let mut pairs = Vec::new();
    for truth in &set.truth {
        if let Some(estimate) = estimates.iter().find(|estimate| estimate.name == truth.name) {
            pairs.push(Estimated { truth: truth.value, estimate: estimate.clone() });
        }
    }
    pairs
}

impl Study for Recovery {
    /// One subject, in each condition.
    type Piece = Vec<Recovered>;
    type Findings = RecoveryFindings;
    const TABLES: &[&str] = &["recovery", "tradeoffs", "confusion", "estimates"];

    fn work(&self) -> f64 {
        let analysis = FIT_WORK * (1.0 + f64::from(self.resamples) / 10.0);
        let work =
            |&case: &Case| f64::from(case.subjects) * (subject_work(&self.cell(case)) + analysis);
        self.cases.iter().map(work).sum()
    }

    fn pieces(&self) -> u64 {
        self.cases.iter().map(|case| u64::from(case.subjects)).sum()
    }

    fn run(&self, piece: u64, options: &Options) -> Result<Vec<Recovered>, StudyError> {
        let case = self.cases[self.cases.partition_point(|case| case.first_piece <= piece) - 1];
        let cell = self.cell(case);
        let subject = cell.subject((piece - case.first_piece) as u32)?;
        let source =
            Source { task: self.task, model: Some(&self.rivals[case.truth].name), cell: &cell };
        let sets = self.task.planning.simulate(&source, &subject, &options.unreported())?;
        let effort =
            Effort { key: subject.key, resamples: self.resamples, ..estimates_only(options) };
        sets.iter().map(|set| self.recover(case, set, &effort)).collect()
    }

    fn conclude(&self, pieces: Vec<Vec<Recovered>>) -> Result<RecoveryFindings, StudyError> {
        let rivals: Vec<String> = self.rivals.iter().map(|rival| rival.name.clone()).collect();
        let is_foreign = |fit: &Recovered| fit.credited.is_some_and(|rival| rival >= rivals.len());
        if pieces.len() as u64 != self.pieces()
            || pieces.iter().any(|fits| fits.is_empty() || fits.iter().any(is_foreign))
        {
            return Err(StudyError::ForeignPieces);
        }
        let mut pieces = pieces.into_iter();
        let mut models = Vec::new();
        for &case in &self.cases {
            let mut by_condition = IndexMap::<u32, Vec<Recovered>>::new();
            for fit in pieces.by_ref().take(case.subjects as usize).flatten() {
                by_condition.entry(fit.condition).or_default().push(fit);
            }
            let derived = self.task.planning.derived_estimates(&rivals[case.truth]);
            for (condition, subjects) in by_condition {
                let place = self.place(case, condition);
                models.push(ModelRecovery::new(place, case.truth, rivals.len(), subjects, derived));
            }
        }
        Ok(RecoveryFindings { rivals, models })
    }
}
