//! An experiment, checked.

use std::ops::Range;

use dopatime_tasks::{Model, ParameterError, Task};
use rayon::prelude::*;

use crate::{Cell, Experiment, ExperimentError, Setting, Shard};

/// The most cells, that is groups times combinations of swept values, in an experiment.
pub const MAX_CELLS: usize = 1_000_000;
/// The most work, in simulated steps, in one run or shard: some hours of one core.
pub const MAX_WORK: f64 = 1e13;
/// The most points in one subject's curves.
const MAX_POINTS: usize = 2_000_000;

/// An [`Experiment`] in which every cell and every drawn subject is known to be valid.
#[derive(Clone, Debug)]
pub struct Plan {
    experiment: Experiment,
    pub(crate) sizes: Vec<Size>,
    pub(crate) numbered_columns: usize,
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
pub(crate) fn subject_work(model: &dyn Model) -> u64 {
    model
        .conditions()
        .iter()
        .fold(0, |work: u64, &c| work.saturating_add(model.cost(c).total(model.trials())))
}

impl Experiment {
    /// Checks every cell and subject, and that the whole is small enough to run.
    pub fn plan(&self) -> Result<Plan, ExperimentError> {
        self.plan_in(1)
    }

    /// [`plan`](Self::plan) for a run that is split into this many shards.
    pub fn plan_in(&self, shards: u32) -> Result<Plan, ExperimentError> {
        self.check_structure()?;
        let size = |index| {
            let cell = Cell::new(self, index)?;
            let model = &*cell.model;
            let points = model.conditions().iter().map(|&c| model.points(c)).sum();
            if points > MAX_POINTS {
                let cause = format!(
                    "a subject's curves have {points} points, and may have at most {MAX_POINTS}"
                );
                return Err(ExperimentError::Design(cause));
            }
            let (subjects, simulated, work) =
                (model.subjects(), cell.simulated_subjects(), subject_work(model));
            Ok(Size {
                subjects,
                simulated,
                work,
                points,
                numbered_columns: model.numbered_columns(),
                varies: cell.varies(),
            })
        };
        let cells = self.cells() as usize;
        // A glance at a few cells refuses a hopeless sweep without checking a million.
        let glance: Vec<Size> =
            (0..cells).step_by(cells.div_ceil(97) | 1).map(size).collect::<Result<_, _>>()?;
        let lightest = glance.iter().map(Size::total).fold(f64::INFINITY, f64::min);
        self.check_work(lightest * cells as f64, shards)?;

        let mut sizes = Vec::with_capacity(cells);
        for first in (0..cells).step_by(4096) {
            let checked: Vec<_> = (first..cells.min(first + 4096))
                .into_par_iter()
                .with_min_len(64)
                .map(size)
                .collect();
            checked.into_iter().try_for_each(|size| size.map(|size| sizes.push(size)))?;
        }
        self.check_work(sizes.iter().map(Size::total).sum(), shards)?;

        let mut numbered_columns =
            sizes.iter().map(|size| size.numbered_columns).max().unwrap_or(0);
        for (index, size) in sizes.iter().enumerate().filter(|(_, size)| size.varies) {
            let cell = Cell::new(self, index)?;
            let columns = |subject| Ok(cell.subject(subject)?.model.numbered_columns());
            let subjects = (0..size.simulated).into_par_iter().with_min_len(256);
            // In parallel, the error found need not be the first.
            let first_error = |_| (0..size.simulated).try_fold(0, |_, subject| columns(subject));
            let widest: Result<_, ExperimentError> =
                subjects.map(columns).try_reduce(|| 0, |a, b| Ok(a.max(b)));
            numbered_columns = numbered_columns.max(widest.or_else(first_error)?);
        }
        Ok(Plan { experiment: self.clone(), sizes, numbered_columns })
    }

    fn cells(&self) -> f64 {
        self.sweep
            .values()
            .fold(self.groups.len().max(1) as f64, |cells, values| cells * values.len() as f64)
    }

    fn check_structure(&self) -> Result<(), ExperimentError> {
        let cells = self.cells();
        if cells > MAX_CELLS as f64 {
            let groups = (self.groups.len() > 1).then(|| format!("{} groups", self.groups.len()));
            let values =
                self.sweep.iter().map(|(name, values)| format!("{} of {name}", values.len()));
            let factors = groups.into_iter().chain(values).collect::<Vec<_>>().join(" × ");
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
                return Err(ExperimentError::Within { group: Some(group.clone()), place, error });
            }
        }
        Ok(())
    }

    /// Refuses `work` simulated steps if they are too many for this many shards.
    pub fn check_work(&self, work: f64, shards: u32) -> Result<(), ExperimentError> {
        if work <= MAX_WORK * f64::from(shards) {
            return Ok(());
        }
        Err(ExperimentError::Design(format!(
            "the run is too large: its {} cell(s) take at least {work:.1e} steps, and one run or \
             shard may take {MAX_WORK:.0e}; use fewer subjects, trials or swept values, or more shards",
            self.cells()
        )))
    }
}

impl Size {
    fn total(&self) -> f64 {
        self.work as f64 * f64::from(self.simulated)
    }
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

    /// The parameters that differ between subjects in any group.
    pub fn varied(&self) -> Vec<&'static str> {
        let Experiment { set, groups, sweep, task, .. } = &self.experiment;
        let drawn = |name: &&str| {
            let mut settings = groups.values().chain([set]).filter_map(|changes| changes.get(name));
            !sweep.contains_key(name)
                && settings.any(|setting| matches!(setting, Setting::Normal { .. }))
        };
        task.parameters.iter().map(|parameter| parameter.name).filter(drawn).collect()
    }

    /// A shard's work, in the units that [`Options::progress`](crate::Options::progress) is told.
    pub fn work(&self, shard: Shard) -> u64 {
        let work = |(cell, subjects): (usize, Range<u32>)| {
            let size = self.sizes[cell];
            size.work
                * if size.subjects == 1 { size.simulated.into() } else { subjects.len() as u64 }
        };
        self.spans(shard).map(work).sum()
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
