//! Whether fits find the values, and the model, that made the data.

mod findings;
mod options;
mod parameter;
mod piece;

use dopatime_fit::planning::{Analyst, Brief, SimulatedSet, Source, condition_of_sets};
use dopatime_fit::{FitTask, PopulationOf};
use dopatime_infer::{Effort, MAX_RESAMPLES, lowest_aic};
use dopatime_runner::{Cell, Experiment, Layout, Options, Plan, Subject};
use indexmap::IndexMap;

pub use self::findings::{ModelRecovery, RecoveryFindings, Tradeoff};
pub use self::options::RecoveryOptions;
pub use self::parameter::{Errors, ParameterRecovery, Verdict};
use self::piece::beside_truth;
pub use self::piece::{Estimated, Piece, Recovered};
use crate::rivals::{Rival, fit_task};
use crate::study::{FIT_WORK, estimates_only, subject_work};
use crate::{Place, Study, StudyError};

/// The subjects, if the experiment has only one.
const USUAL_SUBJECTS: u32 = 100;
/// The most fits in one run, each of which is kept.
const MAX_FITS: u64 = 2_000_000;

/// The most subjects who are fitted as a population. More would tell each of them little more.
const MOST_TOGETHER: u32 = 500;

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
    /// Of all the cases.
    subjects: u64,
    resamples: u32,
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

        let mut briefs = Vec::new();
        for cell in 0..plans[0].cell_count() {
            let each = rivals.iter().zip(&plans);
            let contenders = each.map(|(rival, plan)| rival.contender([plan.cell(cell)])).collect();
            briefs.push(Brief { contenders, controls: None, settings, seed: experiment.seed });
        }
        let analysts = task.planning.analysts(task, &briefs)?;
        Ok(Self { task, rivals, plans, analysts, cases, subjects: fits, resamples })
    }

    /// A case's cell, with subjects of its own.
    fn cell(&self, case: Case) -> Cell<'_> {
        let mut cell = self.plans[case.truth].cell(case.cell);
        cell.enrol(&format!("recover {}", self.rivals[case.truth].name), 0);
        cell
    }

    fn simulate(
        &self,
        case: Case,
        cell: &Cell,
        subject: &Subject,
        options: &Options,
    ) -> Result<Vec<SimulatedSet>, StudyError> {
        let source = Source { task: self.task, model: Some(&self.rivals[case.truth].name), cell };
        Ok(source.simulate(subject, &options.unreported())?)
    }

    fn fit_alone(&self, case: Case, number: u32, options: &Options) -> Result<Piece, StudyError> {
        let cell = self.cell(case);
        let subject = cell.subject(number)?;
        let effort =
            Effort { key: subject.key, resamples: self.resamples, ..estimates_only(options) };
        let sets = self.simulate(case, &cell, &subject, options)?;
        let fits = sets.iter().map(|set| self.recover(case, set, &effort));
        Ok(Piece::Alone(fits.collect::<Result<_, _>>()?))
    }

    /// Fits the true model to the very subjects who are also fitted alone, in their first set.
    fn fit_together(&self, case: Case, options: &Options) -> Result<Piece, StudyError> {
        let cell = self.cell(case);
        let mut sets = Vec::new();
        let mut truths = Vec::new();
        for subject in cell.subjects(0..case.subjects.min(MOST_TOGETHER)) {
            let set = self.simulate(case, &cell, &subject?, options)?.swap_remove(0);
            sets.push(set.observations);
            truths.push(set.truth);
        }
        let analyst = &self.analysts[case.cell];
        let estimates = analyst.fit_together(case.truth, &sets, &estimates_only(options))?;
        let pairs = truths.iter().zip(&estimates).map(|(truth, own)| beside_truth(truth, own));
        Ok(Piece::Together { together: pairs.collect() })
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
            estimates: beside_truth(&set.truth, &own.estimates),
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

impl Study for Recovery {
    type Piece = Piece;
    type Findings = RecoveryFindings;
    const TABLES: &[&str] = &["recovery", "tradeoffs", "confusion", "estimates", "population"];

    fn work(&self) -> f64 {
        let analysis = FIT_WORK * (1.0 + f64::from(self.resamples) / 10.0);
        let work =
            |&case: &Case| f64::from(case.subjects) * (subject_work(&self.cell(case)) + analysis);
        self.cases.iter().map(work).sum()
    }

    /// Each subject, and then any populations.
    fn pieces(&self) -> u64 {
        let populations = match self.task.population {
            PopulationOf::Trials => self.cases.len() as u64,
            PopulationOf::Estimates => 0,
        };
        self.subjects + populations
    }

    fn run(&self, piece: u64, options: &Options) -> Result<Piece, StudyError> {
        if let Some(case) = piece.checked_sub(self.subjects) {
            return self.fit_together(self.cases[case as usize], options);
        }
        let case = self.cases[self.cases.partition_point(|case| case.first_piece <= piece) - 1];
        self.fit_alone(case, (piece - case.first_piece) as u32, options)
    }

    fn conclude(&self, pieces: Vec<Piece>) -> Result<RecoveryFindings, StudyError> {
        let rivals: Vec<String> = self.rivals.iter().map(|rival| rival.name.clone()).collect();
        let is_known = |fit: &Recovered| fit.credited.is_none_or(|rival| rival < rivals.len());
        // Format 1 stored no populations.
        let is_whole = [self.pieces(), self.subjects].contains(&(pieces.len() as u64));
        let mut subjects = Vec::new();
        let mut populations = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Alone(fits) if !fits.is_empty() && fits.iter().all(is_known) => {
                    subjects.push(fits)
                }
                Piece::Alone(_) => return Err(StudyError::ForeignPieces),
                Piece::Together { together } => populations.push(together),
            }
        }
        if !is_whole || subjects.len() as u64 != self.subjects {
            return Err(StudyError::ForeignPieces);
        }

        let mut subjects = subjects.into_iter();
        let mut populations = populations.into_iter();
        let mut models = Vec::new();
        for &case in &self.cases {
            let mut by_condition = IndexMap::<u32, Vec<Recovered>>::new();
            for fit in subjects.by_ref().take(case.subjects as usize).flatten() {
                by_condition.entry(fit.condition).or_default().push(fit);
            }
            let mut together = populations.next();
            let derived = self.task.planning.derived_estimates(&rivals[case.truth]);
            for (condition, alone) in by_condition {
                let place = self.place(case, condition);
                let model = ModelRecovery::new(place, case.truth, rivals.len(), alone, derived);
                models
                    .push(ModelRecovery { together: together.take().unwrap_or_default(), ..model });
            }
        }
        Ok(RecoveryFindings { rivals, models })
    }
}
