//! How many subjects it takes to find a difference between groups, or between conditions.

mod answers;
mod contrast;
mod findings;
mod options;
mod pilot;
mod reliability;
mod sample;
mod studies;
mod welch;

use std::sync::OnceLock;

use dopatime_infer::kept;
use dopatime_runner::{Experiment, Options, Plan};
use dopatime_tasks::Datum;
use rayon::prelude::*;

use self::contrast::Contrast;
pub use self::contrast::Test;
pub use self::findings::{Comparison, Group, PilotInterval, PowerFindings, Size};
pub use self::options::PowerOptions;
pub use self::reliability::Reliability;
use self::sample::Goal;
pub use self::sample::SampleSize;
use self::studies::Studies;
pub use self::welch::Tests;
use self::welch::{Analysis, Level};
use crate::measure::{Asked, Measures};
use crate::place::COMPARISON;
use crate::study::{FIT_WORK, check_studies, subject_work};
use crate::{Label, Place, Study, StudyError};

/// The name of the table of every measure's reliability.
const RELIABILITY: &str = "reliability";
/// A reliability is from a twentieth as many subjects as the studies have, within these limits.
const RETESTED: (u64, u64) = (200, 2000);

/// The power of a comparison between an experiment's groups, its conditions, or both.
///
/// A smaller study is the first subjects of a larger one, so one simulation gives every size.
pub struct Power {
    /// With the largest size.
    plan: Plan,
    options: PowerOptions,
    asked: Asked,
    measure: Measures,
    contrasts: Vec<Contrast>,
    /// For each comparison, half the width of any pilot's interval, with the sign of its effect.
    margins: Vec<OnceLock<Option<f64>>>,
    /// The sizes to report, in order.
    sizes: Vec<u32>,
    largest: u32,
    studies_in_piece: u32,
    level: Level,
}

/// The experiment with so many `subjects` in each group, and only what the measure needs.
fn measured_plan(given: &Plan, asked: Asked, subjects: u32) -> Result<Plan, StudyError> {
    let mut experiment = given.experiment().clone();
    if let Some((at, axis)) = asked.at.zip(given.task().condition) {
        if given.cells().any(|cell| !cell.model.conditions().contains(&at)) {
            return Err(StudyError::Unsuitable(format!(
                "the measure is at {} {at}, which the experiment does not have throughout",
                axis.column
            )));
        }
        experiment.clear(axis.column)?.set(axis.column, at)?;
        // The pilot is measured at that length too.
        if let Some(pilot) = &mut experiment.pilot {
            pilot.design.shift_remove(axis.column);
        }
    }
    let plan = experiment.clear("subjects")?.set("subjects", subjects)?.plan()?;
    plan.cells().try_for_each(|cell| asked.check(&cell))?;
    Ok(plan)
}

impl Power {
    /// Checks the question.
    pub fn new(experiment: &Experiment, options: &PowerOptions) -> Result<Self, StudyError> {
        let test = Test::of(experiment, options.test)?;
        if experiment.swept().contains_key("subjects") {
            return Err(StudyError::argument(
                "subjects",
                "must list the sizes, which cannot be swept",
            ));
        }
        options.check_levels()?;
        check_studies(options.studies)?;
        let asked = Asked::new(experiment.task(), options.measure.as_deref())?;
        if options.model.is_some() && !asked.needs_fit() {
            let problem = format!("has no use, as {} is measured without a model", asked.name);
            return Err(StudyError::argument("model", problem));
        }
        let given = experiment.plan()?;
        let sizes = options.sizes(&given)?;
        let largest = sizes[sizes.len() - 1];
        let plan = measured_plan(&given, asked, largest)?;

        let subjects_in_piece = if asked.needs_fit() { 64 } else { 2048 };
        let contrasts = Contrast::all(test, &plan)?;
        Ok(Self {
            measure: Measures::new(
                &plan,
                Some(asked),
                options.model.as_deref(),
                &options.settings,
            )?,
            margins: vec![OnceLock::new(); plan.sweep_count() * contrasts.len()],
            contrasts,
            plan,
            options: options.clone(),
            asked,
            sizes,
            largest,
            studies_in_piece: (subjects_in_piece / largest).max(1),
            level: Level::new(options.alpha, largest),
        })
    }

    /// One for each contrast at each combination of swept values.
    fn comparisons(&self) -> usize {
        self.plan.sweep_count() * self.contrasts.len()
    }

    fn contrast(&self, comparison: usize) -> &Contrast {
        &self.contrasts[comparison % self.contrasts.len()]
    }

    /// The place of a comparison's swept values among their combinations.
    fn swept(&self, comparison: usize) -> usize {
        comparison / self.contrasts.len()
    }

    fn pieces_in_comparison(&self) -> u64 {
        self.options.studies.div_ceil(self.studies_in_piece).into()
    }

    fn analysis(&self, comparison: usize, margin: Option<f64>) -> Analysis<'_> {
        let contrast = self.contrast(comparison);
        Analysis { contrast, sizes: &self.sizes, level: &self.level, margin }
    }

    /// Half the width of any pilot's interval.
    fn margin(&self, comparison: usize, options: &Options) -> Result<Option<f64>, StudyError> {
        let swept = self.swept(comparison);
        let contrast = self.contrast(comparison);
        let work_out = || pilot::margin(&self.plan, swept, contrast, &self.measure, options);
        kept(&self.margins[comparison], work_out).copied()
    }

    fn place(&self, comparison: usize) -> Place {
        let experiment = self.plan.experiment();
        let cell = self.plan.cell(self.swept(comparison));
        let mut place = Place::new(experiment.swept().keys(), cell.swept.iter().map(|&v| v.into()));
        if self.contrasts.len() > 1 {
            let name = self.contrast(comparison).name(experiment);
            place
                .labels
                .push(Label { column: COMPARISON.into(), value: Datum::Text(&name).into() });
        }
        place
    }

    fn goal(&self) -> Goal {
        let PowerOptions { alpha, target, studies, .. } = self.options;
        Goal { alpha, target, studies, largest: self.largest }
    }
}

impl Study for Power {
    type Piece = Tests;
    type Findings = PowerFindings;
    const TABLES: &[&str] = &["power", "samples", RELIABILITY];

    fn work(&self) -> f64 {
        let analysis = if self.asked.needs_fit() { FIT_WORK } else { 100.0 };
        let all_cells: f64 = self.plan.cells().map(|cell| subject_work(&cell) + analysis).sum();
        let Contrast { groups, conditions, .. } = &self.contrasts[0];
        let cells = self.comparisons() * groups.len() * conditions.len();
        let one_each = all_cells * cells as f64 / self.plan.cell_count() as f64;
        one_each * f64::from(self.largest) * f64::from(self.options.studies)
    }

    fn pieces(&self) -> u64 {
        self.comparisons() as u64 * self.pieces_in_comparison()
    }

    fn run(&self, piece: u64, options: &Options) -> Result<Tests, StudyError> {
        let comparison = (piece / self.pieces_in_comparison()) as usize;
        let first = (piece % self.pieces_in_comparison()) as u32 * self.studies_in_piece;
        let numbers = first..self.options.studies.min(first + self.studies_in_piece);
        let studies = Studies { purpose: "power", numbers, size: self.largest };
        let analysis = self.analysis(comparison, self.margin(comparison, options)?);
        let swept = self.swept(comparison);
        let measured =
            studies.measure(&self.plan, swept, analysis.contrast, &self.measure, options)?;

        let mut tests = Tests::new(&analysis);
        let size = self.largest as usize;
        for study in 0..studies.numbers.len() {
            tests.add_study(&measured, study * size..(study + 1) * size, &analysis);
        }
        Ok(tests)
    }

    fn conclude(&self, pieces: Vec<Tests>) -> Result<PowerFindings, StudyError> {
        if pieces.len() as u64 != self.pieces() {
            return Err(StudyError::ForeignPieces);
        }
        let experiment = self.plan.experiment();
        let mut comparisons = Vec::new();
        for (index, pieces) in pieces.chunks(self.pieces_in_comparison() as usize).enumerate() {
            let analysis = self.analysis(index, pieces[0].margin);
            let mut tests = Tests::new(&analysis);
            for piece in pieces {
                tests.merge(piece)?;
            }
            let names = analysis.contrast.sides(experiment);
            comparisons.push(Comparison::new(
                self.place(index),
                names,
                &tests,
                &analysis,
                self.goal(),
            ));
        }
        Ok(PowerFindings {
            test: self.contrasts[0].test,
            measure: self.options.measure.clone().unwrap_or(self.asked.name.into()),
            comparisons,
            reliabilities: Vec::new(),
            target: self.options.target,
        })
    }

    /// Retests some subjects of each cell, for the tested measure or for all.
    fn complete(
        &self,
        findings: &mut PowerFindings,
        wanted: &dyn Fn(&str) -> bool,
        options: &Options,
    ) -> Result<(), StudyError> {
        let PowerOptions { model, settings, studies, .. } = &self.options;
        let only = Some(self.asked).filter(|_| !wanted(RELIABILITY));
        let measures = Measures::new(&self.plan, only, model.as_deref(), settings)?;
        let subjects =
            (u64::from(*studies) * u64::from(self.largest) / 20).clamp(RETESTED.0, RETESTED.1);
        let retest = |index| {
            let cell = self.plan.cell(index);
            let place = Place::of_cell(&self.plan, &cell);
            Reliability::of(cell, place, &measures, subjects as u32, options)
        };
        let by_cell: Vec<Vec<Reliability>> =
            (0..self.plan.cell_count()).into_par_iter().map(retest).collect::<Result<_, _>>()?;

        for (index, comparison) in findings.comparisons.iter_mut().enumerate() {
            let groups = &self.contrast(index).groups;
            let in_first_condition = |&group: &usize| {
                let own = &by_cell[self.plan.cell_at(group, 0, self.swept(index)).index];
                own.iter().find(|one| one.measure == self.asked.name)?.correlation
            };
            let sum: Option<f64> = groups.iter().map(in_first_condition).sum();
            comparison.reliability = sum.map(|sum| sum / groups.len() as f64);
        }
        findings.reliabilities = by_cell.into_iter().flatten().collect();
        Ok(())
    }
}
