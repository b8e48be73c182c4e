//! How a subject chooses between two rewards.

use dopatime_infer::{Score, ScoreSums};
use dopatime_math::doubles::prelude::*;
use dopatime_math::logistic;

use super::models::{Discount, Shape, with_discount};
use super::offers::{Choices, Offer, Offers, Rewards};

/// One subject's values of the parameters.
#[derive(Clone, Copy)]
pub(super) struct Chooser {
    pub discount_rate: f64,
    pub brittleness: f64,
    pub action_bias: f64,
}

/// A quantity for each of a block of offers.
struct Sloped<S: Simd> {
    value: Doubles<S>,
    /// Its derivative by ln `discount_rate`.
    by_rate: Doubles<S>,
}

impl Chooser {
    /// What a block of `rewards` are worth after their delays.
    #[inline(always)]
    fn worth<D: Discount, S: Simd>(self, simd: S, rewards: &Rewards, block: usize) -> Sloped<S> {
        let size = rewards.sizes.block(simd, block);
        if rewards.are_immediate {
            return Sloped { value: size, by_rate: Doubles::splat(simd, 0.0) };
        }
        let weight = D::weight(self.discount_rate * rewards.delays.block(simd, block));
        Sloped { value: size * weight.value, by_rate: size * weight.by_rate }
    }

    /// The log odds of taking the large reward.
    #[inline(always)]
    fn log_odds<D: Discount, S: Simd>(self, simd: S, offers: &Offers, block: usize) -> Sloped<S> {
        let large = self.worth::<D, S>(simd, &offers.large, block);
        let small = self.worth::<D, S>(simd, &offers.small, block);
        Sloped {
            value: self.brittleness * (large.value - small.value - self.action_bias),
            by_rate: self.brittleness * (large.by_rate - small.by_rate),
        }
    }

    /// The chance of a large choice at each offer.
    pub fn chances(self, shape: Shape, offers: &Offers) -> Vec<f64> {
        let mut log_odds = Vec::new();
        with_discount!(shape, D => with_simd!(simd => {
            for block in 0..offers.trials.blocks() {
                log_odds.extend(*self.log_odds::<D, _>(simd, offers, block).value);
            }
        }));
        log_odds.into_iter().take(offers.trials.len()).map(logistic).collect()
    }

    pub fn p_large(self, shape: Shape, offer: Offer) -> f64 {
        self.chances(shape, &Offers::new(&[offer], [1.0]))[0]
    }

    /// The log-likelihood, with its derivatives by ln `discount_rate`, ln `brittleness`, and
    /// `action_bias` in units of `bias_unit`.
    pub fn score(self, shape: Shape, bias_unit: f64, choices: &Choices) -> Score<3> {
        with_discount!(shape, D => with_simd!(simd => self.score_as::<D, _>(simd, bias_unit, choices)))
    }

    #[inline(always)]
    fn score_as<D: Discount, S: Simd>(
        self,
        simd: S,
        bias_unit: f64,
        choices: &Choices,
    ) -> Score<3> {
        let offers = &*choices.offers;
        let by_bias = Doubles::splat(simd, -self.brittleness * bias_unit);
        let mut sums = ScoreSums::new(simd);
        for block in 0..offers.trials.blocks() {
            let total = offers.trials.block(simd, block);
            let large = choices.large.block(simd, block);
            let log_odds = self.log_odds::<D, S>(simd, offers, block);

            // Working from the less likely choice keeps the digits, however sure the subject is.
            let favours_large = log_odds.value.simd_gt(0.0);
            let unlikely = favours_large.select(total - large, large);
            let odds_against = (-log_odds.value.abs()).exp();
            sums.value -= unlikely * log_odds.value.abs() + total * (1.0 + odds_against).ln();

            let p_unlikely = odds_against / (1.0 + odds_against);
            let shortfall = total * p_unlikely - unlikely;
            let slope = favours_large.select(shortfall, -shortfall);
            let information = total * p_unlikely * (1.0 - p_unlikely);
            sums.add(slope, information, 0, [log_odds.by_rate, log_odds.value, by_bias]);
        }
        sums.total()
    }
}
