//! Many sets of parameters in, and their summaries out, for simulation-based inference.

use dopatime_tasks::Stopped;
use rayon::prelude::*;

use crate::plan::subject_work;
use crate::{ExperimentError, Options, Plan, Subject, simulate_subjects};

/// The most numbers that come out: 8 GB.
const MAX_SUMMARIES: usize = 1 << 30;

impl Plan {
    /// Simulates each row of `values`, which has a value for each of `names`. Returns the length of
    /// the main table, and for each row the proportions in that table, end to end.
    ///
    /// A row's random numbers depend on the seed and on its place, and not on its values.
    pub fn summaries(
        &self,
        names: &[&str],
        values: &[f64],
        options: &Options,
    ) -> Result<Result<(usize, Vec<f64>), Stopped>, ExperimentError> {
        let refuse = |cause: String| Err(ExperimentError::Design(cause));
        let (mut cell, size) = (self.cell(0), self.sizes[0]);
        if self.cell_count() > 1 || cell.varies() {
            return refuse(
                "an array of parameters cannot go with groups, sweeps or drawn parameters".into(),
            );
        }
        let parameters =
            names.iter().map(|name| self.task().parameter(name)).collect::<Result<Vec<_>, _>>()?;
        for (index, parameter) in parameters.iter().enumerate() {
            if !parameter.can_vary()
                || parameters[..index].iter().any(|other| other.name == parameter.name)
            {
                return refuse(format!(
                    "{} must be named once, and be a number that can differ between subjects",
                    parameter.name
                ));
            }
        }
        let rows = values.len() / names.len().max(1);
        if names.is_empty()
            || rows * names.len() != values.len()
            || rows.saturating_mul(size.points) > MAX_SUMMARIES
        {
            return refuse(format!(
                "each row must have a value for each name, and there may be {MAX_SUMMARIES} summaries in all"
            ));
        }
        self.experiment()
            .check_work(size.work as f64 * f64::from(size.subjects) * rows as f64, 1)?;
        cell.enrol("array", 0);
        let key = cell.subject(0)?.key;

        let length = ((1 << 22) / (subject_work(&*cell.model) * u64::from(size.subjects)).max(4096)
            + 1)
        .next_multiple_of(self.task().lanes as u64) as usize;
        let share = |(number, (values, summaries)): (usize, (&[f64], &mut [f64]))| {
            let (mut settings, mut models) = (cell.settings.clone(), Vec::new());
            for (row, values) in (number * length..).zip(values.chunks(names.len())) {
                let set = parameters
                    .iter()
                    .zip(values)
                    .try_for_each(|(parameter, &value)| settings.set(parameter.name, value));
                let place = |error| ExperimentError::Within {
                    group: None,
                    place: format!("in row {row}: "),
                    error: Box::new(error),
                };
                models.push((
                    key.with(row as u64),
                    set.and_then(|()| settings.check()).map_err(place)?,
                ));
            }
            let (mut done, all) = (0, models.len() * size.subjects as usize);
            while done < all {
                let subject = |i: usize| {
                    let (key, model) = &models[i % models.len()];
                    Subject {
                        key: key.with((i / models.len()) as u64),
                        model: model.clone(),
                        drawn: Vec::new(),
                    }
                };
                let subjects: Vec<_> = (done..all.min(done + 2048)).map(subject).collect();
                let Ok(tallies) = simulate_subjects(self.task(), &subjects, |_| false, options)
                else {
                    return Ok(Err(Stopped));
                };
                for own in tallies {
                    let sums = &mut summaries[done % models.len() * size.points..];
                    sums.iter_mut()
                        .zip(own.iter().flat_map(|tally| &tally.hits))
                        .for_each(|(sum, &hits)| *sum += f64::from(hits));
                    done += 1;
                }
            }
            summaries
                .iter_mut()
                .for_each(|sum| *sum /= f64::from(size.subjects) * f64::from(cell.model.trials()));
            Ok(Ok(()))
        };
        let mut summaries = vec![0.0; rows * size.points];
        let shares = values
            .par_chunks(length * names.len())
            .zip(summaries.par_chunks_mut(length * size.points));
        let failure = shares
            .enumerate()
            .map(share)
            .find_first(|outcome: &Result<_, ExperimentError>| !matches!(outcome, Ok(Ok(()))));
        Ok(failure.unwrap_or(Ok(Ok(())))?.map(|()| (size.points, summaries)))
    }
}
