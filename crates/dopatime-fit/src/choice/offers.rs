//! A subject's choices, and what they show before any model is fitted.

use std::sync::Arc;

use dopatime_infer::{Observed, Summary};
use dopatime_math::doubles::Column;
use dopatime_tasks::data::{DataError, Observation};

use crate::FitError;

/// A curve, or the test of fit, pools neighbouring offers into this many points at most.
const POINTS: usize = 10;

pub(super) fn check_amount(amount: f64) -> Result<(), DataError> {
    if amount == 0.0 || (1e-12..=1e12).contains(&amount) {
        return Ok(());
    }
    Err(DataError(format!("a reward or a delay must be 0, or from 1e-12 to 1e12, but is {amount}")))
}

/// Two rewards to choose between. The rewards share any unit, and so do the delays.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Offer {
    /// The wait for the large reward.
    pub large_delay: f64,
    /// Its size.
    pub large_reward: f64,
    /// The wait for the small reward.
    pub small_delay: f64,
    /// Its size.
    pub small_reward: f64,
}

impl Offer {
    /// Its parts, in the order of the layout's variables.
    pub(super) fn variables(self) -> [f64; 4] {
        [self.small_reward, self.small_delay, self.large_reward, self.large_delay]
    }

    /// The small reward's share of the large one.
    fn reward_ratio(self) -> f64 {
        // Rounded, so that offers are pooled alike in any unit.
        f64::from((self.small_reward / self.large_reward.max(f64::MIN_POSITIVE)) as f32)
    }
}

/// Some choices.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Count {
    pub large: f64,
    pub total: f64,
}

impl Count {
    pub fn small(self) -> f64 {
        self.total - self.large
    }

    pub fn share(self) -> f64 {
        self.large / self.total
    }

    fn add(&mut self, more: Self) {
        self.large += more.large;
        self.total += more.total;
    }
}

/// The choices at one offer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Offered {
    pub offer: Offer,
    pub count: Count,
}

/// One side of each offer.
#[derive(Debug, PartialEq)]
pub(super) struct Rewards {
    pub sizes: Column,
    pub delays: Column,
    /// Whether every delay is 0, as the small reward's usually is.
    pub are_immediate: bool,
}

impl Rewards {
    fn new(offers: &[Offer], size: fn(&Offer) -> f64, delay: fn(&Offer) -> f64) -> Self {
        Self {
            sizes: Column::new(offers.iter().map(size), 0.0),
            delays: Column::new(offers.iter().map(delay), 0.0),
            are_immediate: offers.iter().all(|offer| delay(offer) == 0.0),
        }
    }
}

/// The distinct offers that a subject had, which all resamples of its choices share.
#[derive(Debug, PartialEq)]
pub(super) struct Offers {
    pub large: Rewards,
    pub small: Rewards,
    /// How often each was made.
    pub trials: Column,
}

impl Offers {
    pub fn new(offers: &[Offer], trials: impl IntoIterator<Item = f64>) -> Self {
        Self {
            large: Rewards::new(offers, |offer| offer.large_reward, |offer| offer.large_delay),
            small: Rewards::new(offers, |offer| offer.small_reward, |offer| offer.small_delay),
            trials: Column::new(trials, 0.0),
        }
    }
}

/// The choices of the large reward at each offer.
#[derive(Clone, Debug, PartialEq)]
pub struct Choices {
    /// From the shortest large delay to the longest.
    pub(super) offers: Arc<Offers>,
    pub(super) large: Column,
}

impl Choices {
    /// From offers, choices of the large reward and trials, in any order. An offer may come many times.
    pub fn new(all: impl IntoIterator<Item = (Offer, u64, u64)>) -> Result<Self, FitError> {
        let mut rows = Vec::new();
        for (offer, large, total) in all {
            offer.variables().into_iter().try_for_each(check_amount)?;
            if large > total {
                let cause = format!("there are {large} large choices in {total} trials");
                return Err(DataError(cause).into());
            }
            if total > 0 {
                let count = Count { large: large as f64, total: total as f64 };
                rows.push(Offered { offer, count });
            }
        }
        rows.sort_by(|a, b| a.offer.partial_cmp(&b.offer).expect("the amounts were checked"));
        rows.dedup_by(|next, kept| {
            let is_same = next.offer == kept.offer;
            if is_same {
                kept.count.add(next.count);
            }
            is_same
        });
        let offers: Vec<Offer> = rows.iter().map(|row| row.offer).collect();
        Ok(Self {
            offers: Arc::new(Offers::new(&offers, rows.iter().map(|row| row.count.total))),
            large: Column::new(rows.iter().map(|row| row.count.large), 0.0),
        })
    }

    /// Each distinct offer, with its choices.
    pub(super) fn rows(&self) -> impl ExactSizeIterator<Item = Offered> {
        let Offers { large, small, trials } = &*self.offers;
        (0..trials.len()).map(move |place| Offered {
            offer: Offer {
                large_delay: large.delays[place],
                large_reward: large.sizes[place],
                small_delay: small.delays[place],
                small_reward: small.sizes[place],
            },
            count: Count { large: self.large[place], total: trials[place] },
        })
    }

    pub(super) fn from_rows(rows: &[Observation]) -> Result<Self, FitError> {
        let mut counts = Vec::with_capacity(rows.len());
        for row in rows {
            let [small_reward, small_delay, large_reward, large_delay] = row.variables[..] else {
                return Err(FitError::ForeignData);
            };
            let offer = Offer { small_reward, small_delay, large_reward, large_delay };
            counts.extend(row.response.map(|large| (offer, large as u64, row.trials)));
        }
        Self::new(counts)
    }

    /// The choices at all its offers.
    pub(super) fn count(&self) -> Count {
        let mut count = Count::default();
        self.rows().for_each(|row| count.add(row.count));
        count
    }

    /// The same offers and trials, with other numbers of `large` choices.
    pub(super) fn with_large(&self, large: impl Iterator<Item = f64>) -> Self {
        Self { offers: self.offers.clone(), large: Column::new(large, 0.0) }
    }

    /// The share of large choices at each delay of the large reward.
    pub fn observed(&self) -> Vec<Observed> {
        pooled_by(&[self], |offer| offer.large_delay)
    }

    /// The share of large choices by delay, and by the ratio of the rewards, over all of a `group`.
    pub(super) fn summaries(group: &[&Self]) -> Vec<Summary> {
        let summary = |what: &str, point: Observed| Summary {
            name: format!("P(large) at a {what} of {}", point.x as f32),
            value: Some(point.value),
            x: None,
            trials: point.trials,
        };
        let by_delay = pooled_by(group, |offer| offer.large_delay).into_iter();
        let by_ratio = pooled_by(group, Offer::reward_ratio).into_iter();
        let by_delay = by_delay.map(|point| summary("delay", point));
        by_delay.chain(by_ratio.map(|point| summary("reward ratio", point))).collect()
    }
}

/// A `group`'s share of large choices at each `value` of its offers, or at the mean of neighbours.
fn pooled_by(group: &[&Choices], value: fn(Offer) -> f64) -> Vec<Observed> {
    let rows = group.iter().flat_map(|choices| choices.rows());
    let mut rows: Vec<(f64, Count)> = rows.map(|row| (value(row.offer), row.count)).collect();
    rows.sort_by(|(first, _), (second, _)| first.total_cmp(second));
    rows.dedup_by(|(next, more), (kept, count)| {
        if next == kept {
            count.add(*more);
        }
        next == kept
    });

    let point = |neighbours: &[(f64, Count)]| {
        let mut count = Count::default();
        neighbours.iter().for_each(|&(_, more)| count.add(more));
        let x = neighbours.iter().map(|(x, own)| x * (own.total / count.total)).sum();
        Observed { x, value: count.share(), trials: count.total }
    };
    rows.chunks(rows.len().div_ceil(POINTS).max(1)).map(point).collect()
}
