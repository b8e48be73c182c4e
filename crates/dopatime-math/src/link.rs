//! The scales on which a quantity can be normal in a population.

use crate::logistic;

/// The scale on which a parameter is normal in a population, and on which effects add up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    /// The value itself.
    Identity,
    /// Its logarithm.
    Log,
    /// The logit of its share of the way between its bounds.
    Logit,
    /// x, where the value is the greater of x and its lower bound. A whole group can sit there.
    Floor,
}

impl Link {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Identity, Self::Log, Self::Logit, Self::Floor];

    /// Its name in tables and files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Identity => "identity",
            Self::Log => "log",
            Self::Logit => "logit",
            Self::Floor => "floor",
        }
    }

    /// A `value` on this scale. It is not finite if the scale does not reach the value. Only the
    /// logit uses the `bounds`.
    pub fn linked(self, value: f64, (least, most): (f64, f64)) -> f64 {
        match self {
            Self::Identity | Self::Floor => value,
            Self::Log => value.ln(),
            Self::Logit => ((value - least) / (most - value)).ln(),
        }
    }

    /// The inverse of [`linked`](Self::linked).
    pub fn unlinked(self, linked: f64, (least, most): (f64, f64)) -> f64 {
        match self {
            Self::Identity | Self::Floor => linked,
            Self::Log => linked.exp(),
            Self::Logit => least + (most - least) * logistic(linked),
        }
    }
}
