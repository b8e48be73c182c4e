//! How a report speaks of time reproduction.

use crate::{Quantity, Unit, Wording};

pub(super) const WORDING: Wording = Wording {
    estimates: &[
        Quantity::new("gain", "response gain", Unit::None),
        Quantity::new("cv", "coefficient of variation", Unit::None),
        Quantity::new("memory_rate", "memory rate", Unit::None),
        Quantity::new("sensory_cv", "sensory noise", Unit::None),
        Quantity::new("lapse", "lapse rate", Unit::None),
    ],
    leading: 3,
    method: "Responses were log-normal, except for a share of lapses, whose logarithms were Cauchy about the mean \
             log target. The response gain scales every response, and the coefficient of variation is the noise of \
             producing one.",
    resamples: "parametric bootstrap resamples or from the profile likelihood",
    models: &[
        ("accumulator", "a clock whose memory moves a fixed share of the way to each new target"),
        (
            "observer",
            "a Bayesian observer who weighs a noisy reading against the spread of all the targets",
        ),
        ("scalar", "responding in proportion to the target"),
    ],
    diagonal: Some("Exact reproduction"),
    ..Wording::new(
        Quantity::new("target", "target duration", Unit::Time),
        Quantity::new("median_response", "median response", Unit::Time),
    )
};
