//! A subject's trials, in the order of testing and in the form that the models need.

use std::sync::Arc;

use dopatime_infer::stats::{Moments, Sample};
use dopatime_infer::{Observed, Summary};
use dopatime_math::doubles::Column;
use dopatime_tasks::data::{DataError, Observation};

use super::measures::Keep;
use crate::FitError;

/// With more targets than this, the test of fit pools neighbours.
const FEW_TARGETS: usize = 16;

pub(super) fn check_target(target: f64) -> Result<(), DataError> {
    if (1e-12..=1e12).contains(&target) {
        return Ok(());
    }
    Err(DataError(format!("a target must be above 0 and at most 1e12, but is {target}")))
}

/// All that is shown to a subject, which all resamples of its responses share.
#[derive(Debug)]
pub(super) struct Schedule {
    /// Each trial's target t.
    pub shown: Column,
    /// 1 for each trial that follows another in its sitting, and 0 for one with no memory before it.
    pub follows: Column,
    /// Each trial's ln t.
    pub log_targets: Column,
    /// 1 for each trial that has a response, and else 0. A target with none was still seen, and moves
    /// memory.
    pub answered: Column,
    /// The distinct targets, from the shortest.
    pub targets: Vec<f64>,
    /// μ, the mean of the trials' log targets.
    pub log_mean: f64,
    /// v, their variance.
    pub log_variance: f64,
}

impl Schedule {
    fn new(rows: &[Observation]) -> Result<Self, FitError> {
        let mut in_order = Vec::with_capacity(rows.len());
        for row in rows {
            let [target] = row.variables[..] else { return Err(FitError::ForeignData) };
            check_target(target)?;
            in_order.push(target);
        }
        let mut targets = in_order.clone();
        targets.sort_by(f64::total_cmp);
        targets.dedup();

        let mut session = None;
        let follows =
            rows.iter().map(|row| (session.replace(row.session) == Some(row.session)).into());
        let log_targets = Column::new(in_order.iter().map(|target| target.ln()), 0.0);
        let logs: Moments = log_targets.iter().copied().collect();
        let squares: f64 = log_targets.iter().map(|log| (log - logs.mean).powi(2)).sum();
        Ok(Self {
            shown: Column::new(in_order, 1.0),
            follows: Column::new(follows, 0.0),
            log_targets,
            answered: Column::new(rows.iter().map(|row| log_response(row).is_some().into()), 0.0),
            targets,
            log_mean: logs.mean,
            log_variance: squares / logs.count.max(1.0),
        })
    }

    /// The place of one of its targets among the distinct ones.
    pub fn place(&self, target: f64) -> usize {
        self.targets.partition_point(|&other| other < target)
    }
}

/// ln r, if there is a response above 0.
fn log_response(row: &Observation) -> Option<f64> {
    row.response.map(f64::ln).filter(|log| log.is_finite())
}

/// A trial that has a response.
pub(super) struct Answered {
    /// Its place in the order of testing.
    pub trial: usize,
    pub target: f64,
    /// ln r.
    pub log: f64,
    /// ln(r / t).
    pub log_ratio: f64,
}

/// One subject's targets and responses, in the order of testing.
#[derive(Clone, Debug)]
pub struct Reproductions {
    pub(super) schedule: Arc<Schedule>,
    /// Each trial's ln r. It is finite, but means nothing, where there is no response.
    pub(super) logs: Column,
}

impl Reproductions {
    /// From the targets and responses of one sitting. A response of 0 or less is taken as none.
    pub fn new(trials: impl IntoIterator<Item = (f64, f64)>) -> Result<Self, FitError> {
        let row = |(target, response)| Observation {
            variables: [target].into_iter().collect(),
            response: Some(response),
            trials: 1,
            session: 0,
        };
        Self::from_rows(&Vec::from_iter(trials.into_iter().map(row)))
    }

    pub(super) fn from_rows(rows: &[Observation]) -> Result<Self, FitError> {
        let logs = rows.iter().map(|row| log_response(row).unwrap_or(0.0));
        Ok(Self { schedule: Arc::new(Schedule::new(rows)?), logs: Column::new(logs, 0.0) })
    }

    /// Each trial's ln r, if it has a response.
    pub(super) fn log_responses(&self) -> impl Iterator<Item = Option<f64>> {
        let trials = self.logs.iter().zip(self.schedule.answered.iter());
        trials.map(|(&log, &answered)| (answered > 0.0).then_some(log))
    }

    /// The trials that have a response.
    pub(super) fn answered(&self) -> impl Iterator<Item = Answered> {
        self.log_responses().enumerate().filter_map(|(trial, log)| {
            let log = log?;
            let log_ratio = log - self.schedule.log_targets[trial];
            Some(Answered { trial, target: self.schedule.shown[trial], log, log_ratio })
        })
    }

    /// The median of ln(r / t). There must be a response.
    pub(super) fn median_log_ratio(&self) -> f64 {
        Sample::from_iter(self.answered().map(|trial| trial.log_ratio)).quantile(0.5)
    }

    /// The median response to each target that has any.
    pub fn observed(&self) -> Vec<Observed> {
        let mut by_target = vec![Vec::new(); self.schedule.targets.len()];
        for Answered { target, log, .. } in self.answered() {
            by_target[self.schedule.place(target)].push(log);
        }
        let mut points = Vec::new();
        for (&target, logs) in self.schedule.targets.iter().zip(by_target) {
            if !logs.is_empty() {
                let trials = logs.len() as f64;
                let value = Sample::from_iter(logs).quantile(0.5).exp();
                points.push(Observed { x: target, value, trials });
            }
        }
        points
    }

    /// The mean and SD of r / t at each target, over all of a `group`. Lapses have neither, so these
    /// are of the responses that are usually kept.
    pub(super) fn summaries(group: &[&Self]) -> Vec<Summary> {
        let mut targets: Vec<f64> =
            group.iter().flat_map(|trials| &trials.schedule.targets).copied().collect();
        targets.sort_by(f64::total_cmp);
        targets.dedup();
        let pooled = targets.len().div_ceil(FEW_TARGETS).max(1);
        let shortest: Vec<f64> = targets.into_iter().step_by(pooled).collect();

        let mut ratios = vec![Moments::default(); shortest.len()];
        for Answered { target, log_ratio, .. } in group.iter().flat_map(|trials| trials.answered())
        {
            let ratio = log_ratio.exp();
            if Keep::USUAL.holds(1.0, ratio) {
                ratios[shortest.partition_point(|&other| other <= target) - 1].push(ratio);
            }
        }

        let mut summaries = Vec::new();
        for (target, ratios) in shortest.into_iter().zip(ratios) {
            for (what, value) in [("mean", ratios.mean), ("SD", ratios.variance().sqrt())] {
                summaries.push(Summary {
                    name: format!("the {what} of response / target at {}", target as f32),
                    value: (ratios.count > 1.0).then_some(value),
                    x: None,
                    trials: ratios.count,
                });
            }
        }
        summaries
    }
}
