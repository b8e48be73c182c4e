//! How a report speaks of bisection.

use crate::{Quantity, Unit, Wording};

pub(super) const WORDING: Wording = Wording {
    estimates: &[
        Quantity::new("bisection_point", "bisection point", Unit::Time),
        Quantity::new("weber_ratio", "Weber ratio", Unit::None),
        Quantity::new("difference_limen", "difference limen", Unit::Time),
        Quantity::new("lapse", "lapse rate", Unit::None),
        Quantity::new("location", "location of the curve", Unit::Time),
        Quantity::new("cv", "coefficient of variation", Unit::None),
        Quantity::new("inputs", "number of clock inputs", Unit::None),
    ],
    method: "The chance of a long answer at the duration t was lapse/2 + (1 − lapse)·F(t), with a binomial \
             likelihood. F has a location m and a coefficient of variation s. The bisection point is where F is ½, \
             the difference limen is half the distance from where F is ¼ to where it is ¾, and the Weber ratio is \
             the limen over the point.",
    resamples: "parametric bootstrap resamples, and for the lapse rate from the profile likelihood",
    models: &[
        (
            "accumulator",
            "the chance that a gamma clock reading with the mean t and the SD s·t exceeds m",
        ),
        ("scalar-gaussian", "F(t) = Φ((t − m) / (s·t))"),
        ("diffusion", "the inverse Gaussian distribution function of a drift-diffusion timer"),
        ("log-gaussian", "F(t) = Φ(ln(t/m) / s)"),
        ("gaussian", "F(t) = Φ((t − m) / (s·m))"),
        ("logistic", "F(t) = logistic(π(t − m) / (√3·s·m))"),
    ],
    ..Wording::new(
        Quantity::new("duration", "duration", Unit::Time),
        Quantity::new("p_long", "proportion of long answers", Unit::None),
    )
};
