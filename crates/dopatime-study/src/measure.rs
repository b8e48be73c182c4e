//! The one number that a study takes from each subject.

use dopatime_fit::FitTask;
use dopatime_fit::planning::{Analyst, Brief, Contender, Source};
use dopatime_infer::stats::Moments;
use dopatime_runner::{Cell, Experiment, Options, Subject, simulate_subjects};
use dopatime_tasks::data::{Keywords, Observations};
use dopatime_tasks::{Model, Tally, Task, find_name};
use rayon::prelude::*;

use crate::StudyError;
use crate::study::estimates_only;

/// Where a measure comes from.
#[derive(Clone, Copy)]
enum Kind {
    /// A polynomial contrast of the task's own measure over its conditions. Degree 0 is the mean.
    Contrast { degree: usize },
    /// It is read off a subject's trials, with no model.
    Direct(&'static FitTask),
    /// It is an estimate of a fitted model.
    Fitted(&'static FitTask),
}

fn known_measures(task: &Task) -> Vec<(&'static str, Kind)> {
    let mut known = Vec::new();
    if let Ok(fit) = FitTask::named(task.name) {
        known.extend(fit.planning.fitted_measures().iter().map(|&name| (name, Kind::Fitted(fit))));
        known.extend(fit.planning.direct_measures().iter().map(|&name| (name, Kind::Direct(fit))));
    }
    known.push((task.measure.column, Kind::Contrast { degree: 0 }));
    if task.condition.is_some() {
        known.push(("linear", Kind::Contrast { degree: 1 }));
        known.push(("quadratic", Kind::Contrast { degree: 2 }));
    }
    let usual = FitTask::named(task.name).ok().and_then(|fit| fit.planning.usual_measure());
    known.sort_by_key(|&(name, _)| Some(name) != usual);
    known
}

/// The names of what [`Power`](crate::Power) can measure in a task's subjects, the default first.
pub fn measures(task: &Task) -> Vec<&'static str> {
    known_measures(task).into_iter().map(|(name, _)| name).collect()
}

pub(crate) struct Measure {
    name: &'static str,
    kind: Kind,
    /// What fits the model, if the measure needs one.
    analyst: Option<Box<dyn Analyst>>,
    /// The one condition to measure, in place of them all.
    pub at: Option<u32>,
}

impl Measure {
    /// From `NAME` or `NAME@CONDITION`. Without text, the task's first.
    pub fn new(
        experiment: &Experiment,
        text: Option<&str>,
        model: Option<&str>,
        settings: &Keywords,
    ) -> Result<Self, StudyError> {
        let task = experiment.task();
        let known = known_measures(task);
        let text = text.unwrap_or(known[0].0);
        let (name, at) = text.split_once('@').map_or((text, None), |(name, at)| (name, Some(at)));
        let names = known.iter().map(|&(name, _)| name);
        let (name, kind) = known[find_name(format_args!("{} measure", task.name), name, names)?];

        let has_one_condition =
            task.condition.is_some() && !matches!(kind, Kind::Contrast { degree: 1.. });
        let misplaced = || {
            StudyError::Unsuitable(format!(
                "in `{text}`, @ must be followed by one trial length or interval, for a measure that has one"
            ))
        };
        let condition = |at: &str| at.trim().parse().ok().filter(|_| has_one_condition);
        let at = at.map(|at| condition(at).ok_or_else(misplaced)).transpose()?;

        let analyst = match kind {
            Kind::Fitted(fit) => {
                let name = model.unwrap_or(fit.planning.measuring_model(fit));
                let contenders = vec![Contender { name, free: &[], known: task.settings() }];
                let brief = Brief { contenders, controls: None, settings, seed: experiment.seed };
                fit.planning.analysts(fit, &[brief])?.pop()
            }
            _ if model.is_some() => {
                let problem = format!("has no use, as {name} is measured without a model");
                return Err(StudyError::argument("model", problem));
            }
            _ => None,
        };
        Ok(Self { name, kind, analyst, at })
    }

    pub fn needs_fit(&self) -> bool {
        self.analyst.is_some()
    }

    /// Checks that a cell's subjects have enough conditions.
    pub fn check(&self, cell: &Cell) -> Result<(), StudyError> {
        let found = cell.model.conditions().len();
        match self.kind {
            Kind::Contrast { degree } if found <= degree => Err(StudyError::Unsuitable(format!(
                "this contrast needs at least {} trial lengths or intervals, and there are {found}",
                degree + 1
            ))),
            _ => Ok(()),
        }
    }

    /// Each subject's value, if it has one that can be trusted.
    pub fn take(
        &self,
        cell: &Cell,
        subjects: &[Subject],
        options: &Options,
    ) -> Result<Vec<Option<f64>>, StudyError> {
        let fit = match self.kind {
            Kind::Contrast { degree } => return contrasts(degree, cell, subjects, options),
            Kind::Direct(fit) | Kind::Fitted(fit) => fit,
        };
        let source = Source { task: fit, model: None, cell };
        let mean_over_sets = |subject: &Subject| {
            let mut values = Moments::default();
            for set in fit.planning.simulate(&source, subject, &options.unreported())? {
                let Some(value) = self.read(fit, &set.observations, options)? else {
                    return Ok(None);
                };
                values.push(value);
            }
            Ok(Some(values.mean))
        };
        subjects.par_iter().map(mean_over_sets).collect()
    }

    fn read(
        &self,
        task: &FitTask,
        observations: &Observations,
        options: &Options,
    ) -> Result<Option<f64>, StudyError> {
        let Some(analyst) = &self.analyst else {
            return Ok(task.planning.measure(self.name, observations));
        };
        let fit = analyst.fit(0, observations, &estimates_only(options))?;
        Ok(fit.value(self.name).filter(|_| fit.status.counts()))
    }
}

fn contrasts(
    degree: usize,
    cell: &Cell,
    subjects: &[Subject],
    options: &Options,
) -> Result<Vec<Option<f64>>, StudyError> {
    let weights = contrast_weights(cell.model.conditions(), degree);
    let task = cell.settings.task();
    let simulated = simulate_subjects(task, subjects, |_| false, &options.unreported())?;
    let contrast = |tallies: &Vec<Tally>| {
        let means = tallies.iter().map(|tally| mean_over_points(&*cell.model, tally));
        Some(weights.iter().zip(means).map(|(weight, mean)| weight * mean).sum())
    };
    Ok(simulated.iter().map(contrast).collect())
}

/// The task's measure in one condition.
fn mean_over_points(model: &dyn Model, tally: &Tally) -> f64 {
    let mut sum = 0.0;
    let mut points = 0.0;
    for (index, total) in tally.totals().enumerate() {
        sum += total as f64 / model.unit(index);
        points += 1.0;
    }
    sum / (f64::from(model.trials()) * points)
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

/// The weights of an orthogonal polynomial, by Gram and Schmidt's method. For three evenly spaced
/// values they are the usual ⅓ ⅓ ⅓, −1 0 1 and 1 −2 1.
fn contrast_weights(values: &[u32], degree: usize) -> Vec<f64> {
    let values = values.iter().map(|&x| f64::from(x));
    let centre = values.clone().collect::<Moments>().mean;
    let mut polynomials: Vec<Vec<f64>> = Vec::new();
    for power in 0..=degree as i32 {
        let mut weights: Vec<f64> = values.clone().map(|x| (x - centre).powi(power)).collect();
        for lower in &polynomials {
            let overlap = dot(lower, &weights) / dot(lower, lower);
            for (weight, lower) in weights.iter_mut().zip(lower) {
                *weight -= overlap * lower;
            }
        }
        polynomials.push(weights);
    }
    let weights = &polynomials[degree];
    let size: f64 = weights.iter().map(|weight| weight.abs()).sum();
    weights.iter().map(|weight| weight / size * f64::from(1 << degree)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn contrasts_are_the_usual_ones_and_allow_for_uneven_spacing() {
        for (values, degree, expected) in [
            ([5, 10, 15], 1, [-1.0, 0.0, 1.0]),
            ([15, 10, 5], 2, [1.0, -2.0, 1.0]),
            ([1, 2, 5], 2, [1.5, -2.0, 0.5]),
        ] {
            let found = super::contrast_weights(&values, degree);
            assert!((0..3).all(|i| (found[i] - expected[i]).abs() < 1e-12), "{found:?}");
        }
    }
}
