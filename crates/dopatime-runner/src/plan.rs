//! An experiment, checked.

use std::ops::Range;

use dopatime_tasks::{Model, Outcome, ParameterError, Task};
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::{Cell, Changes, Experiment, ExperimentError, Setting, Shard};

/// The most cells, that is groups times conditions times combinations of swept values, in an experiment.
pub const MAX_CELLS: usize = 1_000_000;
/// The most work, in simulated steps, that it is reasonable to give one process: some hours of one core.
pub const MAX_WORK: f64 = 1e13;
/// The most points in one subject's curves.
const MAX_POINTS: usize = 2_000_000;

/// An [`Experiment`] in which every cell and every drawn subject is known to be valid.
#[derive(Clone, Debug)]
pub struct Plan {
    experiment: Experiment,
    pub(crate) sizes: Vec<Size>,
    pub(crate) numbered_columns: usize,
    outcome: Outcome,
}

/// What scheduling needs to know of a cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub subjects: u32,
    pub simulated: u32,
    /// For each subject.
    pub work: u64,
    pub points: usize,
    numbered_columns: usize,
    varies: bool,
}

/// A subject's work in all its conditions.
fn subject_work(model: &dyn Model) -> u64 {
    model
        .conditions()
        .iter()
        .fold(0, |work: u64, &c| work.saturating_add(model.cost(c).total(model.trials())))
}

impl Experiment {
    /// About how many steps it takes to simulate, judged quickly from at most 97 cells.
    ///
    /// Checking takes time for each cell and drawn subject, so a program with a limit, such as
    /// [`MAX_WORK`], applies it to this before it calls [`plan`](Self::plan).
    pub fn work(&self) -> Result<f64, ExperimentError> {
        self.check_structure()?;
        let cells = self.cells() as usize;
        let sample = (0..cells).step_by(cells.div_ceil(97) | 1);
        let mut work = 0.0;
        for index in sample.clone() {
            let size = self.size(index)?;
            work += size.work as f64 * f64::from(size.simulated);
        }
        Ok(work * cells as f64 / sample.len() as f64)
    }

    /// Checks every cell and every drawn subject.
    pub fn plan(&self) -> Result<Plan, ExperimentError> {
        self.check_structure()?;
        let cells = self.cells() as usize;
        let mut sizes = Vec::with_capacity(cells);
        // In waves, so that the error is the first cell's, and comes soon.
        for first in (0..cells).step_by(4096) {
            let wave = (first..cells.min(first + 4096)).into_par_iter().with_min_len(64);
            for size in wave.map(|index| self.size(index)).collect::<Vec<_>>() {
                sizes.push(size?);
            }
        }
        let mut numbered_columns = 0;
        for (index, size) in sizes.iter().enumerate() {
            numbered_columns = numbered_columns.max(size.numbered_columns);
            if size.varies {
                let widest = check_subjects(&Cell::new(self, index)?, size.simulated)?;
                numbered_columns = numbered_columns.max(widest);
            }
        }
        let outcome = Cell::new(self, 0)?.model.outcome();
        Ok(Plan { experiment: self.clone(), sizes, numbered_columns, outcome })
    }

    fn size(&self, index: usize) -> Result<Size, ExperimentError> {
        let cell = Cell::new(self, index)?;
        let model = &*cell.model;
        let points = model.conditions().iter().map(|&c| model.points(c)).sum();
        if points > MAX_POINTS {
            let cause = format!(
                "a subject's curves have {points} points, and may have at most {MAX_POINTS}"
            );
            return Err(ExperimentError::Design(cause));
        }
        Ok(Size {
            subjects: model.subjects(),
            simulated: cell.simulated_subjects(),
            work: subject_work(model),
            points,
            numbered_columns: model.numbered_columns(),
            varies: cell.varies(),
        })
    }

    fn cells(&self) -> f64 {
        let unswept = self.groups.len().max(1) * self.conditions.len().max(1);
        self.sweep.values().fold(unswept as f64, |cells, values| cells * values.len() as f64)
    }

    fn check_structure(&self) -> Result<(), ExperimentError> {
        let cells = self.cells();
        if cells > MAX_CELLS as f64 {
            let groups = (self.groups.len() > 1).then(|| format!("{} groups", self.groups.len()));
            let conditions = self.conditions.len();
            let conditions = (conditions > 1).then(|| format!("{conditions} conditions"));
            let values =
                self.sweep.iter().map(|(name, values)| format!("{} of {name}", values.len()));
            let factors = Vec::from_iter(groups.into_iter().chain(conditions).chain(values));
            let factors = factors.join(" × ");
            let cause = format!(
                "the sweep has {cells} cells ({factors}), and may have at most {MAX_CELLS}"
            );
            return Err(ExperimentError::Design(cause));
        }
        for (group, changes) in &self.groups {
            if let Some(parameter) = self
                .task
                .parameters
                .iter()
                .find(|p| changes.contains_key(p.name) && self.sweep.contains_key(p.name))
            {
                let cause = format!(
                    "{} is set for this group and also swept; remove one of the two",
                    parameter.name
                );
                let names = std::slice::from_ref(&parameter.name);
                let error = ParameterError::Conflict { names, cause }.into();
                let place = format!("for group `{group}`: ");
                let group = Some(group.clone());
                return Err(ExperimentError::Within { group, condition: None, place, error });
            }
        }
        Ok(())
    }
}

/// Checks a cell's first `subjects`, and gives the most numbered columns that any of them has.
fn check_subjects(cell: &Cell, subjects: u32) -> Result<usize, ExperimentError> {
    let columns = |subject| Ok(cell.subject(subject)?.model.numbered_columns());
    let in_parallel = (0..subjects).into_par_iter().with_min_len(256).map(columns);
    let widest: Result<_, ExperimentError> = in_parallel.try_reduce(|| 0, |a, b| Ok(a.max(b)));
    // In parallel, the error found need not be the first.
    widest.or_else(|_| (0..subjects).try_fold(0, |_, subject| columns(subject)))
}

impl Plan {
    /// The experiment.
    pub fn experiment(&self) -> &Experiment {
        &self.experiment
    }

    /// The task.
    pub fn task(&self) -> &'static Task {
        self.experiment.task
    }

    /// What the task's trials yield.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The number of cells.
    pub fn cell_count(&self) -> usize {
        self.sizes.len()
    }

    /// One cell.
    ///
    /// # Panics
    /// If `index` is not below [`cell_count`](Self::cell_count).
    pub fn cell(&self, index: usize) -> Cell<'_> {
        assert!(index < self.cell_count(), "there is no cell {index}");
        Cell::new(&self.experiment, index).expect("the plan checked every cell")
    }

    /// Every cell, in order.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.cell_count()).map(|index| self.cell(index))
    }

    /// The number of combinations of swept values.
    pub fn sweep_count(&self) -> usize {
        self.experiment.sweep.values().map(Vec::len).product()
    }

    /// The cell with these places among the groups, the conditions and the combinations of swept
    /// values. An experiment with no groups or no conditions has only the place 0 for them.
    pub fn cell_at(&self, group: usize, condition: usize, swept: usize) -> Cell<'_> {
        let conditions = self.experiment.conditions.len().max(1);
        self.cell((group * conditions + condition) * self.sweep_count() + swept)
    }

    /// The parameters that differ between subjects in any group or condition.
    pub fn varied(&self) -> Vec<&'static str> {
        let Experiment { set, groups, conditions, group_conditions, sweep, task, .. } =
            &self.experiment;
        let is_drawn = |name: &&str| {
            let varies = |changes: &Changes| changes.get(name).is_some_and(Setting::varies);
            let is_own = !sweep.contains_key(name) && groups.values().chain([set]).any(varies);
            let all_conditions = group_conditions.values().chain([conditions]);
            is_own || all_conditions.flat_map(IndexMap::values).any(varies)
        };
        task.parameters.iter().map(|parameter| parameter.name).filter(is_drawn).collect()
    }

    /// A shard's work, in the units that [`Options::progress`](crate::Options::progress) is told.
    pub fn work(&self, shard: Shard) -> u64 {
        let work = |(cell, subjects): (usize, Range<u32>)| {
            let size = self.sizes[cell];
            let simulated = if size.subjects == 1 { size.simulated } else { subjects.len() as u32 };
            size.work.saturating_mul(simulated.into())
        };
        self.spans(shard).map(work).fold(0, u64::saturating_add)
    }

    /// The cells that a shard has any subjects of, with those subjects.
    pub(crate) fn spans(&self, shard: Shard) -> impl Iterator<Item = (usize, Range<u32>)> {
        let own = shard.share(self.sizes.iter().map(|size| u64::from(size.subjects)).sum());
        let spans = self.sizes.iter().scan(0, move |first, size| {
            let within = |unit: u64| unit.saturating_sub(*first).min(size.subjects.into()) as u32;
            let span = within(own.start)..within(own.end);
            *first += u64::from(size.subjects);
            Some(span)
        });
        spans.enumerate().filter(|(_, subjects)| !subjects.is_empty())
    }
}
