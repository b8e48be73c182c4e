//! The one number that a study takes from each subject.

use dopatime_runner::{Cell, Options, Subject, simulate_subjects};
use dopatime_tasks::{Task, find_name};
use rayon::prelude::*;

use super::timing::{Data, Timing};
use crate::bisection::Lapse;
use crate::fit::require;
use crate::peak::{self, MEASURES};
use crate::stats::Moments;
use crate::{Effort, FitError};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// A polynomial contrast of the share of hits over the conditions. Degree 0 is the mean.
    Contrast(usize),
    /// The estimate of this name from a fit.
    Fitted(Timing, &'static str),
    /// The mean over peak trials of one of [`MEASURES`].
    Run(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Measure {
    kind: Kind,
    /// The one condition to measure, in place of them all.
    pub at: Option<u32>,
}

impl Measure {
    /// From `NAME` or `NAME@CONDITION`. Without text, the task's first.
    pub fn new(
        task: &Task,
        text: Option<&str>,
        model: Option<&str>,
        lapse: Lapse,
    ) -> Result<Self, FitError> {
        let fitted = |usual: &str, names: &[&'static str]| -> Result<Vec<_>, FitError> {
            let model = Timing::named(task.name, model.unwrap_or(usual), lapse)?;
            Ok(names.iter().map(|&name| (name, Kind::Fitted(model, name))).collect())
        };
        let mut all = match task.name {
            "bisection" => {
                fitted("accumulator", &["bisection_point", "weber_ratio", "difference_limen"])?
            }
            "peak" => fitted("gaussian", &["peak_time", "width", "height"])?,
            _ => Vec::new(),
        };
        all.extend(
            MEASURES
                .into_iter()
                .enumerate()
                .filter(|_| task.name == "peak")
                .map(|(i, name)| (name, Kind::Run(i))),
        );
        all.push((task.measure.column, Kind::Contrast(0)));
        all.extend(
            [("linear", Kind::Contrast(1)), ("quadratic", Kind::Contrast(2))]
                .into_iter()
                .filter(|_| task.condition.is_some()),
        );

        let text = text.unwrap_or(all[0].0);
        let (name, at) =
            text.split_once('@').map_or((text, None), |(name, at)| (name, Some(at.trim())));
        let kind = all
            [find_name(format_args!("{} measure", task.name), name, all.iter().map(|one| one.0))?]
        .1;
        require!(
            model.is_none() || matches!(kind, Kind::Fitted(..)),
            "{name} is measured without a model, so --model has no use"
        );
        let single = task.condition.is_some() && !matches!(kind, Kind::Contrast(1..));
        require!(
            at.is_none_or(|at| single && at.parse::<u32>().is_ok()),
            "in `{text}`, @ must be followed by one trial length or interval, for a measure that has one"
        );
        Ok(Self { kind, at: at.and_then(|at| at.parse().ok()) })
    }

    pub fn needs_fit(&self) -> bool {
        matches!(self.kind, Kind::Fitted(..))
    }

    /// Checks that a cell's subjects have enough conditions.
    pub fn check(&self, cell: &Cell) -> Result<(), FitError> {
        let (Kind::Contrast(degree), found) = (self.kind, cell.model.conditions().len()) else {
            return Ok(());
        };
        require!(
            found > degree,
            "this contrast needs at least {} trial lengths or intervals, and there are {found}",
            degree + 1
        );
        Ok(())
    }

    /// Each subject's value, unless its fit is in doubt or it has no run.
    pub fn take(
        &self,
        cell: &Cell,
        subjects: &[Subject],
        options: &Options,
    ) -> Result<Vec<Option<f64>>, FitError> {
        let conditions = cell.model.conditions();
        let one = |model: Timing, subject: &Subject, condition: u32| {
            let (data, _) = model.network().observe(cell, subject, condition, options)?;
            Ok::<_, FitError>(match (self.kind, &data) {
                (Kind::Run(measure), Data::Peak(trials)) => {
                    let runs: Moments =
                        trials.runs().flatten().map(|run| run.measures()[measure]).collect();
                    (runs.count > 0.0).then_some(runs.mean)
                }
                (Kind::Fitted(_, name), _) => Some(model.fit(&data, &Effort::minimal())?)
                    .filter(|fit| fit.status.counts())
                    .and_then(|fit| fit.value(name)),
                _ => None,
            })
        };
        let model = match self.kind {
            Kind::Fitted(model, _) => model,
            Kind::Run(_) => Timing::Peak(peak::Shape::Accumulator),
            Kind::Contrast(degree) => {
                let (weights, trials) =
                    (contrast(conditions, degree), f64::from(cell.model.trials()));
                let quiet = options.unreported();
                let tallies = simulate_subjects(cell.settings.task(), subjects, |_| false, &quiet)?;
                let share = |hits: &[u32]| {
                    hits.iter().map(|&hits| f64::from(hits)).sum::<f64>()
                        / (trials * hits.len() as f64)
                };
                return Ok(tallies
                    .iter()
                    .map(|own| {
                        Some(
                            own.iter()
                                .zip(&weights)
                                .map(|(tally, weight)| weight * share(&tally.hits))
                                .sum(),
                        )
                    })
                    .collect());
            }
        };
        let mean = |subject: &Subject| {
            let values = conditions
                .iter()
                .map(|&condition| one(model, subject, condition))
                .collect::<Result<Option<Vec<_>>, _>>()?;
            Ok(values.map(|values| Moments::from_iter(values).mean))
        };
        subjects.par_iter().map(mean).collect()
    }
}

/// The weights of an orthogonal polynomial. For three evenly spaced values they are the usual
/// ⅓ ⅓ ⅓, −1 0 1 and 1 −2 1.
fn contrast(values: &[u32], degree: usize) -> Vec<f64> {
    let (mut found, centre) =
        (Vec::<Vec<f64>>::new(), Moments::from_iter(values.iter().map(|&x| f64::from(x))).mean);
    for power in 0..=degree as i32 {
        let mut weights: Vec<f64> =
            values.iter().map(|&x| (f64::from(x) - centre).powi(power)).collect();
        for lower in &found {
            let dot = |other: &[f64]| lower.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
            let share = dot(&weights) / dot(lower);
            weights.iter_mut().zip(lower).for_each(|(weight, lower)| *weight -= share * lower);
        }
        found.push(weights);
    }
    let size: f64 = found[degree].iter().map(|weight| weight.abs()).sum();
    found[degree].iter().map(|weight| weight / size * f64::from(1 << degree)).collect()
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
            assert!(
                super::contrast(&values, degree)
                    .iter()
                    .zip(expected)
                    .all(|(found, expected)| (found - expected).abs() < 1e-12)
            );
        }
    }
}
