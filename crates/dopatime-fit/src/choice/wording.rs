//! How a report speaks of delay choice.

use crate::{Quantity, Unit, Wording};

const P_LARGE: Quantity = Quantity::new("p_large", "proportion of later choices", Unit::None);

pub(super) const WORDING: Wording = Wording {
    estimates: &[
        Quantity::new("discount_rate", "discount rate", Unit::PerTime),
        Quantity::new("brittleness", "brittleness", Unit::Fixed("per unit of reward")),
        Quantity::new("half_life", "half-life of value", Unit::Time),
        Quantity::new("action_bias", "action bias", Unit::Fixed("units of reward")),
        P_LARGE,
    ],
    method: "The chance of choosing the larger, later reward was a logistic function of the difference between the \
             two discounted values, with a binomial likelihood. The slope of that function is the brittleness. \
             Where every subject had only one offer, the chance itself was estimated instead.",
    resamples: "parametric bootstrap resamples, and for the discount rate and brittleness from the profile likelihood",
    models: &[
        ("exponential", "discounting by exp(−k·delay), for the discount rate k"),
        ("hyperbolic", "discounting by 1 / (1 + k·delay), for the discount rate k"),
    ],
    ..Wording::new(Quantity::new("large_delay", "delay of the larger reward", Unit::Time), P_LARGE)
};
