//! How many subjects it takes to find a difference between two groups.

mod findings;
mod welch;

use std::ops::Range;

use dopatime_runner::{Experiment, Options, Plan};
use dopatime_tasks::data::Keywords;

pub use self::findings::{Comparison, Group, PowerFindings, SampleSize, Size};
use self::welch::Level;
pub use self::welch::Tests;
use crate::measure::Measure;
use crate::study::{FIT_WORK, check_studies, subject_work};
use crate::{Place, Study, StudyError};

/// The most subjects in a group.
const MAX_SUBJECTS: u32 = 100_000;
/// So many subjects fill the lanes, and still fit in the processor's cache.
const AT_ONCE: usize = 96;

/// What [`Power`] is to find.
#[derive(Clone, Debug, PartialEq)]
pub struct PowerOptions {
    /// The sizes of each group to report. With none, the experiment's `subjects`.
    pub subjects: Vec<u32>,
    /// One of the task's [`measures`](crate::measures), or else its first. `NAME@10` is at one
    /// trial length or interval.
    pub measure: Option<String>,
    /// The studies to simulate.
    pub studies: u32,
    /// The level of Welch's two-sided test.
    pub alpha: f64,
    /// The power that the smallest sample must reach.
    pub target: f64,
    /// The model that a fitted measure comes from, in place of the task's usual one.
    pub model: Option<String>,
    /// The settings of that model's fit.
    pub settings: Keywords,
}

impl Default for PowerOptions {
    fn default() -> Self {
        Self {
            subjects: Vec::new(),
            measure: None,
            studies: 1000,
            alpha: 0.05,
            target: 0.8,
            model: None,
            settings: Keywords::default(),
        }
    }
}

/// The power of a comparison between an experiment's two groups.
///
/// A smaller study is the first subjects of a larger one, so one simulation gives every size.
pub struct Power {
    /// With the largest size. Its first half of cells is the first group's.
    plan: Plan,
    measure: Measure,
    /// The sizes to report, in order.
    sizes: Vec<u32>,
    largest: u32,
    studies: u32,
    studies_in_piece: u32,
    level: Level,
    target: f64,
}

fn check_layout(experiment: &Experiment) -> Result<(), StudyError> {
    let groups = experiment.groups().len().max(1);
    if groups != 2 {
        return Err(StudyError::Unsuitable(format!(
            "power compares two groups, and the experiment has {groups}; give it two, as in [groups.control] and [groups.adhd]"
        )));
    }
    if experiment.swept().contains_key("subjects") {
        return Err(StudyError::argument("subjects", "must list the sizes, which cannot be swept"));
    }
    Ok(())
}

impl PowerOptions {
    fn check_levels(&self) -> Result<(), StudyError> {
        let Self { alpha, target, .. } = *self;
        if !(1e-9..=0.5).contains(&alpha) {
            let problem = format!("must be from 1e-9 to 0.5, but is {alpha}");
            return Err(StudyError::argument("alpha", problem));
        }
        if !(alpha < target && target < 1.0) {
            let problem = format!("must be above alpha and below 1, but is {target}");
            return Err(StudyError::argument("target", problem));
        }
        Ok(())
    }

    fn sizes(&self, given: &Plan) -> Result<Vec<u32>, StudyError> {
        let mut sizes = self.subjects.clone();
        if sizes.is_empty() {
            sizes.push(given.cell(0).model.subjects());
        }
        sizes.sort_unstable();
        sizes.dedup();
        if !sizes.iter().all(|size| (2..=MAX_SUBJECTS).contains(size)) {
            let problem = format!("must list sizes from 2 to {MAX_SUBJECTS}, such as 10,20,40");
            return Err(StudyError::argument("subjects", problem));
        }
        Ok(sizes)
    }
}

impl Power {
    /// Checks the question.
    pub fn new(experiment: &Experiment, options: &PowerOptions) -> Result<Self, StudyError> {
        check_layout(experiment)?;
        options.check_levels()?;
        let studies = check_studies(options.studies)?;
        let PowerOptions { measure, model, settings, .. } = options;
        let measure = Measure::new(experiment, measure.as_deref(), model.as_deref(), settings)?;
        let given = experiment.plan()?;
        let sizes = options.sizes(&given)?;
        let largest = sizes[sizes.len() - 1];

        let mut experiment = experiment.clone();
        if let Some((at, axis)) = measure.at.zip(experiment.task().condition) {
            if given.cells().any(|cell| !cell.model.conditions().contains(&at)) {
                return Err(StudyError::Unsuitable(format!(
                    "the measure is at {} {at}, which the experiment does not have throughout",
                    axis.column
                )));
            }
            experiment.clear(axis.column)?.set(axis.column, at)?;
        }
        let plan = experiment.clear("subjects")?.set("subjects", largest)?.plan()?;
        plan.cells().try_for_each(|cell| measure.check(&cell))?;

        let subjects_in_piece = if measure.needs_fit() { 64 } else { 2048 };
        Ok(Self {
            plan,
            measure,
            sizes,
            largest,
            studies,
            studies_in_piece: (subjects_in_piece / largest).max(1),
            level: Level::new(options.alpha, largest),
            target: options.target,
        })
    }

    /// One for each combination of swept values.
    fn comparisons(&self) -> usize {
        self.plan.cell_count() / 2
    }

    fn pieces_in_comparison(&self) -> u64 {
        self.studies.div_ceil(self.studies_in_piece).into()
    }

    /// The measure of each of a cell's subjects in these studies, end to end.
    fn measure_cell(
        &self,
        cell: usize,
        studies: Range<u32>,
        options: &Options,
    ) -> Result<Vec<Option<f64>>, StudyError> {
        let mut cell = self.plan.cell(cell);
        let mut waiting = Vec::new();
        let mut values = Vec::new();
        for study in studies.clone() {
            cell.enrol("power", study.into());
            for subject in cell.subjects(0..self.largest) {
                waiting.push(subject?);
            }
            if waiting.len() >= AT_ONCE || study + 1 == studies.end {
                values.extend(self.measure.take(&cell, &waiting, options)?);
                waiting.clear();
            }
        }
        Ok(values)
    }

    fn comparison(&self, index: usize, tests: &Tests) -> Comparison {
        let experiment = self.plan.experiment();
        let place = Place::new(experiment.swept().keys(), self.plan.cell(index).labels().skip(1));
        let group = |index| Group {
            name: experiment.groups().keys()[index].clone(),
            measure: tests.groups[index],
        };
        let mut comparison = Comparison {
            place,
            groups: [group(0), group(1)],
            sizes: tests.by_size(&self.sizes, self.studies),
            simulated: 2 * u64::from(self.largest) * u64::from(self.studies),
            sample_size: SampleSize::NoSpread,
        };
        comparison.sample_size = match tests.smallest_sample(self.target, self.studies) {
            Some(size) => SampleSize::Reached(size),
            None => comparison.extrapolate(self.level.alpha, self.target, self.largest),
        };
        comparison
    }
}

impl Study for Power {
    type Piece = Tests;
    type Findings = PowerFindings;
    const TABLES: &[&str] = &["power", "samples"];

    fn work(&self) -> f64 {
        let analysis = if self.measure.needs_fit() { FIT_WORK } else { 100.0 };
        let one_each: f64 = self.plan.cells().map(|cell| subject_work(&cell) + analysis).sum();
        one_each * f64::from(self.largest) * f64::from(self.studies)
    }

    fn pieces(&self) -> u64 {
        self.comparisons() as u64 * self.pieces_in_comparison()
    }

    fn run(&self, piece: u64, options: &Options) -> Result<Tests, StudyError> {
        let comparison = (piece / self.pieces_in_comparison()) as usize;
        let start = (piece % self.pieces_in_comparison()) as u32 * self.studies_in_piece;
        let studies = start..self.studies.min(start + self.studies_in_piece);
        let first = self.measure_cell(comparison, studies.clone(), options)?;
        let second = self.measure_cell(comparison + self.comparisons(), studies, options)?;

        let mut tests = Tests::new(&self.sizes);
        let largest = self.largest as usize;
        for (first, second) in first.chunks(largest).zip(second.chunks(largest)) {
            tests.add_study(first, second, &self.sizes, &self.level);
        }
        Ok(tests)
    }

    fn conclude(&self, pieces: Vec<Tests>) -> Result<PowerFindings, StudyError> {
        if pieces.len() as u64 != self.pieces() {
            return Err(StudyError::ForeignPieces);
        }
        let mut comparisons = Vec::new();
        for (index, pieces) in pieces.chunks(self.pieces_in_comparison() as usize).enumerate() {
            let mut tests = Tests::new(&self.sizes);
            for piece in pieces {
                tests.merge(piece)?;
            }
            comparisons.push(self.comparison(index, &tests));
        }
        Ok(PowerFindings { comparisons, target: self.target })
    }
}
