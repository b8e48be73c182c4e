//! Many sets of parameters in, and their summaries out, for simulation-based inference.

use std::sync::Arc;

use dopatime_math::Key;
use dopatime_tasks::{Model, Parameter, ParameterError, Settings, Stopped, Tally};
use rayon::prelude::*;

use crate::{ExperimentError, MAX_WORK, Options, Plan, RunError, Subject, simulate_subjects};

/// The most numbers that come out: 8 GB.
const MAX_SUMMARIES: usize = 1 << 30;
/// A thread takes rows of about this much work at a time.
const SHARE_WORK: u64 = 1 << 22;
/// The most subjects that a thread holds at once.
const HELD_SUBJECTS: usize = 2048;

/// The task's measure at each point of the main table, for each of many rows of parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Summaries {
    /// The number of values for each row.
    pub length: usize,
    /// The rows' values, end to end.
    pub values: Vec<f64>,
}

/// One row of parameters, checked.
struct Row {
    key: Key,
    model: Arc<dyn Model>,
}

fn row_model(
    settings: &mut Settings,
    parameters: &[&Parameter],
    values: &[f64],
) -> Result<Arc<dyn Model>, ParameterError> {
    for (parameter, &value) in parameters.iter().zip(values) {
        settings.set(parameter.name, value)?;
    }
    settings.check()
}

impl Plan {
    /// Simulates each row of `values`, which has a value for each of `names`.
    ///
    /// A row's random numbers depend on the seed and on its place, and not on its values.
    pub fn summaries(
        &self,
        names: &[&str],
        values: &[f64],
        options: &Options,
    ) -> Result<Summaries, RunError> {
        let parameters = self.check_array(names, values)?;
        let size = self.sizes[0];
        let mut cell = self.cell(0);
        cell.enrol("array", 0);
        let key = cell.subject(0)?.key;

        let row_work = (size.work * u64::from(size.subjects)).max(4096);
        let share = (SHARE_WORK / row_work + 1).next_multiple_of(self.task().lanes as u64) as usize;
        let run_share = |(number, (values, means)): (usize, (&[f64], &mut [f64]))| {
            let mut settings = cell.settings.clone();
            let mut rows = Vec::new();
            for (row, values) in (number * share..).zip(values.chunks(names.len())) {
                let model = row_model(&mut settings, &parameters, values).map_err(|error| {
                    let place = format!("in row {row}: ");
                    let error = Box::new(error);
                    ExperimentError::Within { group: None, condition: None, place, error }
                })?;
                rows.push(Row { key: key.with(row as u64), model });
            }
            Ok(self.mean_curves(&rows, means, options)?)
        };
        let mut means = vec![0.0; values.len() / names.len() * size.points];
        let shares =
            values.par_chunks(share * names.len()).zip(means.par_chunks_mut(share * size.points));
        match shares.enumerate().map(run_share).find_map_first(Result::<(), RunError>::err) {
            Some(error) => Err(error),
            None => Ok(Summaries { length: size.points, values: means }),
        }
    }

    /// The parameters that `names` stand for, if the array can be simulated.
    fn check_array(
        &self,
        names: &[&str],
        values: &[f64],
    ) -> Result<Vec<&'static Parameter>, ExperimentError> {
        let refuse = |cause: String| Err(ExperimentError::Design(cause));
        if self.cell_count() > 1 || self.cell(0).varies() {
            return refuse(
                "an array of parameters cannot go with groups, conditions, sweeps or drawn parameters".into(),
            );
        }
        let mut parameters: Vec<&Parameter> = Vec::new();
        for name in names {
            let parameter = self.task().parameter(name)?;
            let repeated = parameters.iter().any(|other| other.name == parameter.name);
            if repeated || !parameter.can_vary() {
                return refuse(format!(
                    "{} must be named once, and be a number that can differ between subjects",
                    parameter.name
                ));
            }
            parameters.push(parameter);
        }
        let size = self.sizes[0];
        let rows = values.len() / names.len().max(1);
        let is_whole = !names.is_empty() && rows * names.len() == values.len();
        if !is_whole || rows.saturating_mul(size.points) > MAX_SUMMARIES {
            return refuse(format!(
                "each row must have a value for each name, and there may be {MAX_SUMMARIES} summaries in all"
            ));
        }
        let work = size.work as f64 * f64::from(size.subjects) * rows as f64;
        if work > MAX_WORK {
            return refuse(format!(
                "the run is too large: its {rows} rows take {work:.1e} steps, and one run may take \
                 {MAX_WORK:.0e}; use fewer rows, subjects or trials"
            ));
        }
        Ok(parameters)
    }

    /// Simulates each row's subjects, and puts their mean curves in `means`, which starts at 0.
    fn mean_curves(
        &self,
        rows: &[Row],
        means: &mut [f64],
        options: &Options,
    ) -> Result<(), Stopped> {
        let size = self.sizes[0];
        let all = rows.len() * size.subjects as usize;
        let subject = |number: usize| {
            let row = &rows[number % rows.len()];
            let key = row.key.with((number / rows.len()) as u64);
            Subject { key, model: row.model.clone(), drawn: Vec::new() }
        };
        for first in (0..all).step_by(HELD_SUBJECTS) {
            let subjects: Vec<_> = (first..all.min(first + HELD_SUBJECTS)).map(subject).collect();
            let simulated = simulate_subjects(self.task(), &subjects, |_| false, options)?;
            for (number, tallies) in (first..).zip(simulated) {
                let sums = &mut means[number % rows.len() * size.points..];
                for (sum, total) in sums.iter_mut().zip(tallies.iter().flat_map(Tally::totals)) {
                    *sum += total as f64;
                }
            }
        }
        for (row, sums) in rows.iter().zip(means.chunks_mut(size.points)) {
            let model = &*row.model;
            let all_trials = f64::from(size.subjects) * f64::from(model.trials());
            let points = model.conditions().iter().flat_map(|&c| 0..model.points(c));
            for (sum, index) in sums.iter_mut().zip(points) {
                *sum /= all_trials * model.unit(index);
            }
        }
        Ok(())
    }
}
