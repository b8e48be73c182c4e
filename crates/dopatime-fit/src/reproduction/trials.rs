//! A subject's trials, in the order of testing and in the form that the models need.

use std::f64::consts::FRAC_1_PI;
use std::sync::Arc;

use dopatime_infer::stats::{Moments, Sample};
use dopatime_infer::{Observed, Summary};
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

/// What is shown on one trial.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shown {
    pub target: f64,
    pub log_target: f64,
    /// The target's place in [`Schedule::targets`].
    pub place: usize,
    /// Whether it starts a sitting, so that there is no memory of earlier targets.
    pub is_first: bool,
}

/// All that is shown to a subject.
#[derive(Debug)]
pub(super) struct Schedule {
    pub shown: Vec<Shown>,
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

        let mut shown = Vec::with_capacity(rows.len());
        let mut session = None;
        for (row, target) in rows.iter().zip(in_order) {
            shown.push(Shown {
                target,
                log_target: target.ln(),
                place: targets.partition_point(|&other| other < target),
                is_first: session.replace(row.session) != Some(row.session),
            });
        }
        let logs: Moments = shown.iter().map(|shown| shown.log_target).collect();
        let squares: f64 = shown.iter().map(|shown| (shown.log_target - logs.mean).powi(2)).sum();
        let log_variance = squares / logs.count.max(1.0);
        Ok(Self { shown, targets, log_mean: logs.mean, log_variance })
    }
}

/// A response above 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Response {
    /// ln r.
    pub log: f64,
    /// The density of ln r in a lapse, which is Cauchy about μ.
    pub lapse_density: f64,
}

/// One subject's targets and responses, in the order of testing.
#[derive(Clone, Debug)]
pub struct Reproductions {
    pub(super) schedule: Arc<Schedule>,
    /// One for each trial. A target with no response was still seen, and moves memory.
    pub(super) responses: Vec<Option<Response>>,
    /// The sum of ln r, which turns the likelihood of the logarithms into that of the responses.
    pub(super) log_sum: f64,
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
        let logs = rows.iter().map(|row| row.response.map(f64::ln));
        Ok(Self::from_logs(Arc::new(Schedule::new(rows)?), logs))
    }

    pub(super) fn from_logs(
        schedule: Arc<Schedule>,
        logs: impl Iterator<Item = Option<f64>>,
    ) -> Self {
        let response = |log: f64| {
            let lapse_density = FRAC_1_PI / (1.0 + (log - schedule.log_mean).powi(2));
            log.is_finite().then_some(Response { log, lapse_density })
        };
        let responses: Vec<_> = logs.map(|log| log.and_then(response)).collect();
        let log_sum = responses.iter().flatten().map(|response| response.log).sum();
        Self { schedule, responses, log_sum }
    }

    /// The trials that have a response.
    pub(super) fn answered(&self) -> impl Iterator<Item = (&Shown, Response)> {
        let all = self.schedule.shown.iter().zip(&self.responses);
        all.filter_map(|(shown, &response)| Some((shown, response?)))
    }

    /// The median of ln(r / t). There must be a response.
    pub(super) fn median_log_ratio(&self) -> f64 {
        let logs = self.answered().map(|(shown, response)| response.log - shown.log_target);
        Sample::from_iter(logs).quantile(0.5)
    }

    /// The median response to each target that has any.
    pub fn observed(&self) -> Vec<Observed> {
        let mut by_target = vec![Vec::new(); self.schedule.targets.len()];
        for (shown, response) in self.answered() {
            by_target[shown.place].push(response.log);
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
        for (shown, response) in group.iter().flat_map(|trials| trials.answered()) {
            let ratio = (response.log - shown.log_target).exp();
            if Keep::USUAL.holds(1.0, ratio) {
                ratios[shortest.partition_point(|&other| other <= shown.target) - 1].push(ratio);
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
