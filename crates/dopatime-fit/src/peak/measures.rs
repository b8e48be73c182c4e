//! What the runs of timed trials come to. None of it depends on a curve.

use dopatime_infer::stats::{Moments, Sample, Z_95, critical_t};
use dopatime_infer::{Effort, Estimate, Link};
use dopatime_tasks::Stopped;
use dopatime_tasks::data::Trials;

use super::runs::Run;
use super::sums::Sums;
use super::timed::{Divided, TimedAt};
use crate::Measures;

/// With fewer timed trials than this, no measure has an interval. No median could have one.
pub(super) const FEWEST_TIMED: usize = 6;

pub(super) const MEANS: [&str; 4] = ["mean_start", "mean_stop", "mean_spread", "mean_middle"];
const MEDIANS: [&str; 4] = ["median_start", "median_stop", "median_spread", "median_middle"];
const SDS: [&str; 4] = ["sd_start", "sd_stop", "sd_spread", "sd_middle"];
const CVS: [&str; 4] = ["cv_start", "cv_stop", "cv_spread", "cv_middle"];

/// Two of [`MEASURES`](super::MEASURES) that are correlated, by their places there.
pub(crate) struct Pair {
    pub name: &'static str,
    pub first: usize,
    pub second: usize,
}

pub(crate) const CORRELATIONS: [Pair; 6] = [
    Pair { name: "r_start_stop", first: 0, second: 1 },
    Pair { name: "r_start_spread", first: 0, second: 2 },
    Pair { name: "r_start_middle", first: 0, second: 3 },
    Pair { name: "r_stop_spread", first: 1, second: 2 },
    Pair { name: "r_stop_middle", first: 1, second: 3 },
    Pair { name: "r_spread_middle", first: 2, second: 3 },
];

/// Every measure's name, with its link in a population.
pub(super) fn names() -> impl Iterator<Item = (&'static str, Link)> {
    let positive = [MEANS, MEDIANS, SDS, CVS].into_iter().flatten().map(|name| (name, Link::Log));
    positive.chain(CORRELATIONS.iter().map(|pair| (pair.name, Link::Logit)))
}

/// Those that enter a population. A median would say what its mean does, less precisely.
pub(super) fn pooled_names() -> impl Iterator<Item = (&'static str, Link)> {
    names().filter(|(name, _)| !MEDIANS.contains(name))
}

/// The kinds of statistic. Each has a scale on which its error is nearly normal.
#[derive(Clone, Copy)]
enum Kind {
    Mean,
    /// An SD or a CV, on the log scale.
    Variability,
    /// On the scale of Fisher's z.
    Correlation,
}

impl Kind {
    fn scaled(self, value: f64) -> f64 {
        match self {
            Self::Mean => value,
            Self::Variability => value.ln(),
            Self::Correlation => value.atanh(),
        }
    }

    fn unscaled(self, scaled: f64) -> f64 {
        match self {
            Self::Mean => scaled.max(0.0),
            Self::Variability => scaled.exp(),
            Self::Correlation => scaled.tanh(),
        }
    }

    /// The change in a `value` for a small change on the scale.
    fn derivative(self, value: f64) -> f64 {
        match self {
            Self::Mean => 1.0,
            Self::Variability => value,
            Self::Correlation => 1.0 - value * value,
        }
    }

    /// The standard error on the scale for normal data. Trials whose own is less are likelier to lack
    /// their rare extremes than to have none.
    fn least_error(self, trials: f64) -> f64 {
        match self {
            Self::Mean => 0.0,
            Self::Variability => (2.0 * (trials - 1.0)).sqrt().recip(),
            Self::Correlation => (trials - 3.0).sqrt().recip(),
        }
    }

    /// The degrees of freedom of a standard error. Starts and stops have long tails, which make it
    /// less certain than for normal data, and most of all that of an SD.
    fn freedom(self, trials: f64) -> f64 {
        match self {
            Self::Mean | Self::Correlation => (trials - 1.0) / 2.0,
            Self::Variability => 2.0 + trials / 10.0,
        }
    }
}

/// A set's timed runs.
struct Timed<'a> {
    runs: &'a [Run],
    sums: Sums,
    wants_intervals: bool,
}

impl Timed<'_> {
    /// A `statistic`, with the standard error that leaving out each trial in turn gives.
    fn jackknifed(
        &self,
        name: &'static str,
        kind: Kind,
        statistic: impl Fn(&Sums) -> Option<f64>,
    ) -> Estimate {
        let mut estimate = Estimate::new(name, statistic(&self.sums));
        let Some(value) = estimate.value.filter(|_| self.wants_intervals) else { return estimate };
        let without =
            |&run: &Run| statistic(&self.sums.without(run)).map(|value| kind.scaled(value));
        let Some(others) = self.runs.iter().map(without).collect::<Option<Moments>>() else {
            return estimate;
        };
        let trials = others.count;
        let own_error = (trials - 1.0) * (others.variance() / trials).sqrt();
        let error = own_error.max(kind.least_error(trials));
        if !(own_error.is_finite() && error.is_finite()) {
            return estimate;
        }
        estimate.se = Some(error * kind.derivative(value));
        if self.runs.len() >= FEWEST_TIMED {
            let margin = critical_t(0.05, kind.freedom(trials)) * error;
            let low = kind.unscaled(kind.scaled(value) - margin);
            let high = kind.unscaled(kind.scaled(value) + margin);
            estimate.interval = high.is_finite().then_some((low, high));
        }
        estimate
    }

    /// A median, between the ranks that hold it 95% of the time whatever the distribution.
    fn median(&self, name: &'static str, measure: usize) -> Estimate {
        let sample = Sample::from_iter(self.runs.iter().map(|run| run.measures()[measure]));
        let values = sample.values();
        let mut estimate = Estimate::new(name, (!values.is_empty()).then(|| sample.quantile(0.5)));
        if self.wants_intervals && values.len() >= FEWEST_TIMED {
            let trials = values.len() as f64;
            let rank = ((trials + 1.0 - Z_95 * trials.sqrt()) / 2.0) as usize;
            let (low, high) = (values[rank - 1], values[values.len() - rank]);
            estimate.interval = Some((low, high));
            estimate.se = Some((high - low) / (2.0 * Z_95));
        }
        estimate
    }
}

/// The mean, median, SD and CV of each of [`MEASURES`](super::MEASURES), and the correlation of each
/// pair of them, over the trials that are timed by this `rule`.
pub fn measures(trials: &Trials, rule: TimedAt, effort: &Effort) -> Result<Measures, Stopped> {
    effort.cancel.check()?;
    let Divided { timed: runs, untimed } = Divided::new(trials, rule);
    let timed =
        Timed { runs: &runs, sums: Sums::new(&runs), wants_intervals: effort.resamples > 0 };
    let mut estimates = Vec::new();
    for (measure, name) in MEANS.into_iter().enumerate() {
        estimates.push(timed.jackknifed(name, Kind::Mean, |sums| sums.mean(measure)));
    }
    for (measure, name) in MEDIANS.into_iter().enumerate() {
        estimates.push(timed.median(name, measure));
    }
    for (measure, name) in SDS.into_iter().enumerate() {
        estimates.push(timed.jackknifed(name, Kind::Variability, |sums| sums.sd(measure)));
    }
    for (measure, name) in CVS.into_iter().enumerate() {
        let cv = |sums: &Sums| Some(sums.sd(measure)? / sums.mean(measure)?);
        estimates.push(timed.jackknifed(name, Kind::Variability, cv));
    }
    for Pair { name, first, second } in CORRELATIONS {
        let correlation = |sums: &Sums| sums.correlation(first, second);
        estimates.push(timed.jackknifed(name, Kind::Correlation, correlation));
    }
    Ok(Measures { trials: runs.len() as u64, untimed: untimed.len() as u64, estimates })
}
