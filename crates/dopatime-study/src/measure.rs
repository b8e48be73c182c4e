//! The numbers that a study takes from each subject.

use dopatime_fit::FitTask;
use dopatime_fit::planning::{Analyst, Brief, Contender, SimulatedSet, Source};
use dopatime_infer::stats::Moments;
use dopatime_runner::{Cell, Options, Plan, Subject, simulate_subjects};
use dopatime_tasks::data::Keywords;
use dopatime_tasks::{Model, Tally, Task, find_name};
use rayon::prelude::*;

use crate::StudyError;
use crate::study::{estimates_only, followed_model};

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

impl Kind {
    fn fit_task(self) -> Option<&'static FitTask> {
        match self {
            Self::Contrast { .. } => None,
            Self::Direct(task) | Self::Fitted(task) => Some(task),
        }
    }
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

/// Each subject's value of one measure, where it has one.
pub(crate) type Values = Vec<Option<f64>>;

/// One or more measures that are taken from the same trials.
pub(crate) struct Measures {
    all: Vec<(&'static str, Kind)>,
    /// What fits the model, if any of them needs one.
    analyst: Option<Box<dyn Analyst>>,
}

/// The measure that a user asks for.
#[derive(Clone, Copy)]
pub(crate) struct Asked {
    pub name: &'static str,
    kind: Kind,
    /// The one trial length or interval to measure, in place of them all.
    pub at: Option<u32>,
}

impl Asked {
    /// From `NAME` or `NAME@LENGTH`. Without text, the task's first.
    pub fn new(task: &Task, text: Option<&str>) -> Result<Self, StudyError> {
        let known = known_measures(task);
        let text = text.unwrap_or(known[0].0);
        let (name, at) = text.split_once('@').map_or((text, None), |(name, at)| (name, Some(at)));
        let names = known.iter().map(|&(name, _)| name);
        let (name, kind) = known[find_name(format_args!("{} measure", task.name), name, names)?];

        let has_one_length =
            task.condition.is_some() && !matches!(kind, Kind::Contrast { degree: 1.. });
        let misplaced = || {
            StudyError::Unsuitable(format!(
                "in `{text}`, @ must be followed by one trial length or interval, for a measure that has one"
            ))
        };
        let length = |at: &str| at.trim().parse().ok().filter(|_| has_one_length);
        let at = at.map(|at| length(at).ok_or_else(misplaced)).transpose()?;
        Ok(Self { name, kind, at })
    }

    pub fn needs_fit(self) -> bool {
        matches!(self.kind, Kind::Fitted(_))
    }

    /// Checks that a cell's subjects have enough trial lengths or intervals.
    pub fn check(self, cell: &Cell) -> Result<(), StudyError> {
        let found = cell.model.conditions().len();
        match self.kind {
            Kind::Contrast { degree } if found <= degree => Err(StudyError::Unsuitable(format!(
                "this contrast needs at least {} trial lengths or intervals, and there are {found}",
                degree + 1
            ))),
            _ => Ok(()),
        }
    }
}

impl Measures {
    /// The one that was `asked` for or, with none, all that a plan's subjects have. Any that is fitted
    /// comes from the `model`, or else from the one that the subjects follow, or else the usual one.
    pub fn new(
        plan: &Plan,
        asked: Option<Asked>,
        model: Option<&str>,
        settings: &Keywords,
    ) -> Result<Self, StudyError> {
        let task = plan.task();
        let mut all = asked.map_or_else(|| known_measures(task), |one| vec![(one.name, one.kind)]);
        all.retain(|&(name, kind)| {
            plan.cells().all(|cell| Asked { name, kind, at: None }.check(&cell).is_ok())
        });

        let mut analyst = None;
        if let Some((_, Kind::Fitted(fit))) =
            all.iter().find(|(_, kind)| matches!(kind, Kind::Fitted(_)))
        {
            let followed = followed_model(plan);
            let name = model.or(followed.as_deref()).unwrap_or(fit.planning.measuring_model(fit));
            let contenders = vec![Contender { name, free: &[], known: vec![task.settings()] }];
            let brief =
                Brief { contenders, controls: None, settings, seed: plan.experiment().seed };
            analyst = fit.planning.analysts(fit, &[brief])?.pop();
        }
        Ok(Self { all, analyst })
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.all.iter().map(|&(name, _)| name)
    }

    /// The values of each measure, in order. A doubtful fit's estimate counts like any other, as
    /// leaving it out would select subjects by their result.
    pub fn take(
        &self,
        cell: &Cell,
        subjects: &[Subject],
        options: &Options,
    ) -> Result<Vec<Values>, StudyError> {
        let options = &options.unreported();
        let mut tallies = Vec::new();
        if self.all.iter().any(|(_, kind)| matches!(kind, Kind::Contrast { .. })) {
            tallies = simulate_subjects(cell.settings.task(), subjects, |_| false, options)?;
        }
        let mut of_trials = Vec::new();
        if let Some(task) = self.all.iter().find_map(|(_, kind)| kind.fit_task()) {
            let source = Source { task, model: None, cell };
            let read = |subject| self.read(&source, subject, options);
            of_trials = subjects.par_iter().map(read).collect::<Result<_, _>>()?;
        }

        let values = |(place, (_, kind)): (usize, &(_, Kind))| match *kind {
            Kind::Contrast { degree } => contrasts(degree, &*cell.model, &tallies),
            Kind::Direct(_) | Kind::Fitted(_) => {
                of_trials.iter().map(|own: &Values| own[place]).collect()
            }
        };
        Ok(self.all.iter().enumerate().map(values).collect())
    }

    /// Each of one subject's measures that comes from its single trials, as a mean over its sets.
    fn read(
        &self,
        source: &Source,
        subject: &Subject,
        options: &Options,
    ) -> Result<Vec<Option<f64>>, StudyError> {
        let sets = source.simulate(subject, options)?;
        let mut means = vec![Some(0.0); self.all.len()];
        for SimulatedSet { observations, .. } in &sets {
            let fit =
                self.analyst.as_ref().map(|one| one.fit(0, observations, &estimates_only(options)));
            let fit = fit.transpose()?;
            for (mean, &(name, kind)) in means.iter_mut().zip(&self.all) {
                let value = match kind {
                    Kind::Fitted(task) => {
                        fit.as_ref().and_then(|fit| task.planning.fitted_measure(name, fit))
                    }
                    Kind::Direct(task) => task.planning.measure(name, observations),
                    Kind::Contrast { .. } => None,
                };
                *mean = mean.zip(value).map(|(mean, value)| mean + value / sets.len() as f64);
            }
        }
        Ok(means)
    }
}

/// Each subject's contrast, from its tally at each trial length or interval.
fn contrasts(degree: usize, model: &dyn Model, subjects: &[Vec<Tally>]) -> Values {
    let weights = contrast_weights(model.conditions(), degree);
    let contrast = |tallies: &Vec<Tally>| {
        let means = tallies.iter().map(|tally| mean_over_points(model, tally));
        Some(weights.iter().zip(means).map(|(weight, mean)| weight * mean).sum())
    };
    subjects.iter().map(contrast).collect()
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
