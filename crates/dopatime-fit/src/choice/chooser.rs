//! How a subject chooses between two rewards.

use dopatime_math::logistic;

use super::models::{Discount, Shape, with_discount};
use super::offers::Offer;

/// One subject's values of the parameters.
#[derive(Clone, Copy)]
pub(super) struct Chooser {
    pub discount_rate: f64,
    pub brittleness: f64,
    pub action_bias: f64,
}

/// The log odds of taking the large reward.
pub(super) struct LogOdds {
    pub value: f64,
    /// Its derivative by ln `discount_rate`.
    pub by_rate: f64,
}

impl Chooser {
    #[inline(always)]
    pub fn log_odds<D: Discount>(self, offer: Offer) -> LogOdds {
        let large = D::weight(self.discount_rate * offer.large_delay);
        let small = D::weight(self.discount_rate * offer.small_delay);
        let advantage = offer.large_reward * large.value - offer.small_reward * small.value;
        let by_rate = offer.large_reward * large.by_rate - offer.small_reward * small.by_rate;
        LogOdds {
            value: self.brittleness * (advantage - self.action_bias),
            by_rate: self.brittleness * by_rate,
        }
    }

    pub fn p_large(self, shape: Shape, offer: Offer) -> f64 {
        logistic(with_discount!(shape, D => self.log_odds::<D>(offer).value))
    }
}
