//! A subject's answers, and what they show before any model is fitted.

use std::ops::RangeInclusive;

use dopatime_infer::{Observed, Status, Summary, log_term};
use dopatime_tasks::data::{DataError, Observations};

use crate::FitError;

/// The durations that can be fitted, in any unit.
pub(super) const DURATIONS: RangeInclusive<f64> = 1e-12..=1e12;
/// A rise of fewer standard errors than this is taken for chance, as 1 random subject in 700 has.
const RELIABLE: f64 = 3.0;
/// With more durations than this, populations, bootstraps and the test of fit pool neighbours.
const FEW_DURATIONS: usize = 16;
/// Durations within this share of each other are pooled. That adds a spread of 0.6%, which no `cv` shows.
pub(super) const CLOSE: f64 = 0.02;

pub(super) fn check_duration(duration: f64) -> Result<(), DataError> {
    if DURATIONS.contains(&duration) {
        return Ok(());
    }
    Err(DataError(format!("a duration must be above 0 and at most 1e12, but is {duration}")))
}

/// The answers at one duration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Count {
    pub duration: f64,
    pub long: f64,
    pub total: f64,
}

impl Count {
    pub fn short(&self) -> f64 {
        self.total - self.long
    }
}

/// The long answers at each duration.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    /// From the shortest duration to the longest.
    pub(super) rows: Vec<Count>,
}

impl Counts {
    /// From durations, long answers and trials, in any order. A duration may come many times.
    pub fn new(rows: impl IntoIterator<Item = (f64, u64, u64)>) -> Result<Self, FitError> {
        let mut counts = Vec::new();
        for (duration, long, total) in rows {
            check_duration(duration)?;
            if long > total {
                return Err(
                    DataError(format!("there are {long} long answers in {total} trials")).into()
                );
            }
            if total > 0 {
                counts.push(Count { duration, long: long as f64, total: total as f64 });
            }
        }
        Ok(Self::sorted(counts))
    }

    fn sorted(mut rows: Vec<Count>) -> Self {
        rows.sort_by(|a, b| a.duration.total_cmp(&b.duration));
        rows.dedup_by(|next, kept| {
            let same = next.duration - kept.duration <= 1e-9 * kept.duration;
            if same {
                kept.long += next.long;
                kept.total += next.total;
            }
            same
        });
        Self { rows }
    }

    /// The counts behind an [`observed`](Self::observed) curve. Durations that were measured on each
    /// trial are pooled with their close neighbours, or a population would take as many times longer.
    pub(super) fn for_population(observed: &[Observed]) -> Self {
        let count = |point: &Observed| Count {
            duration: point.x,
            long: (point.value * point.trials).round(),
            total: point.trials,
        };
        let all = Self { rows: observed.iter().map(count).collect() };
        all.pooled_within(CLOSE).unwrap_or(all)
    }

    /// The counts with durations pooled that are within this `share` of each other, unless there are
    /// few durations or none are so close.
    pub(super) fn pooled_within(&self, share: f64) -> Option<Self> {
        if self.rows.len() <= FEW_DURATIONS {
            return None;
        }
        let mut rows = Vec::new();
        let mut rest = &self.rows[..];
        while let Some(first) = rest.first() {
            let longest = (1.0 + share) * first.duration;
            let close = rest.partition_point(|count| count.duration <= longest);
            let (neighbours, later) = rest.split_at(close);
            rows.push(pooled(neighbours));
            rest = later;
        }
        (rows.len() < self.rows.len()).then_some(Self { rows })
    }

    pub(super) fn durations(&self) -> Vec<f64> {
        self.rows.iter().map(|count| count.duration).collect()
    }

    /// The share of long answers at each duration.
    pub fn observed(&self) -> Vec<Observed> {
        let point =
            |c: &Count| Observed { x: c.duration, value: c.long / c.total, trials: c.total };
        self.rows.iter().map(point).collect()
    }

    /// The shortest and the longest duration, if there are any trials.
    pub(super) fn tested(&self) -> Option<RangeInclusive<f64>> {
        Some(self.rows.first()?.duration..=self.rows.last()?.duration)
    }

    pub(super) fn sum(&self, term: impl Fn(&Count) -> f64) -> f64 {
        self.rows.iter().map(term).sum()
    }

    /// The log-likelihood of a model that fits every duration perfectly.
    pub(super) fn saturated(&self) -> f64 {
        self.sum(|c| {
            log_term(c.long, c.long / c.total) + log_term(c.short(), 1.0 - c.long / c.total)
        })
    }

    /// Cochran and Armitage's test of a rise with log duration, in standard errors.
    fn trend(&self) -> f64 {
        let trials = self.sum(|c| c.total);
        let long = self.sum(|c| c.long);
        let centre = self.sum(|c| c.total * c.duration.ln()) / trials;
        let spread = self.sum(|c| c.total * (c.duration.ln() - centre).powi(2));
        let covariation = self.sum(|c| c.long * (c.duration.ln() - centre));
        covariation / (spread * long * (trials - long)).sqrt() * trials
    }

    /// Why no rising curve with so many `parameters` should be fitted, if that is so.
    pub(super) fn screen(&self, parameters: usize) -> Option<Status> {
        let flawless = self.rows.iter().all(|c| c.long == 0.0 || c.short() == 0.0)
            && self.rows.is_sorted_by_key(|c| c.long > 0.0);
        let trend = self.trend();
        if self.rows.is_empty() {
            Some(Status::Unusable("no trials".into()))
        } else if self.sum(Count::short) == 0.0 {
            Some(Status::doubtful("all long: every answer is the same"))
        } else if self.sum(|c| c.long) == 0.0 {
            Some(Status::doubtful("all short: every answer is the same"))
        } else if self.rows.len() > 1 && trend < -RELIABLE {
            let reason = "reversed: long answers fall with duration, as with swapped keys";
            Some(Status::Unusable(reason.into()))
        } else if self.rows.len() < parameters {
            Some(Status::doubtful("too few durations for the model's parameters"))
        } else if trend < RELIABLE && !flawless {
            Some(Status::doubtful("random: long answers do not rise reliably with duration"))
        } else {
            None
        }
    }

    /// The share of long answers at each duration, over all of a `group`.
    pub(super) fn summaries(group: &[&Self]) -> Vec<Summary> {
        let all = Self::sorted(group.iter().flat_map(|counts| &counts.rows).copied().collect());
        let summary = |neighbours: &[Count]| {
            let Count { duration, long, total } = pooled(neighbours);
            let name = format!("P(long) at {}", duration as f32);
            Summary { name, value: Some(long / total), x: Some(duration), trials: total }
        };
        all.rows.chunks(all.rows.len().div_ceil(FEW_DURATIONS).max(1)).map(summary).collect()
    }
}

/// Several counts as one, at their mean duration.
fn pooled(counts: &[Count]) -> Count {
    let total = counts.iter().map(|count| count.total).sum();
    let long = counts.iter().map(|count| count.long).sum();
    let duration = counts.iter().map(|count| count.duration * (count.total / total)).sum();
    Count { duration, long, total }
}

impl TryFrom<&Observations> for Counts {
    type Error = FitError;

    fn try_from(observations: &Observations) -> Result<Self, FitError> {
        let Observations::Rows(rows) = observations else { return Err(FitError::ForeignData) };
        let mut counts = Vec::with_capacity(rows.len());
        for row in rows {
            let [duration] = row.variables[..] else { return Err(FitError::ForeignData) };
            counts.extend(row.response.map(|long| (duration, long as u64, row.trials)));
        }
        Self::new(counts)
    }
}
