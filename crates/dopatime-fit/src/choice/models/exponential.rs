//! W = e^(−kd).

use super::{Discount, Weight};

pub(in crate::choice) struct Exponential;

impl Discount for Exponential {
    const HALVED_AT: f64 = std::f64::consts::LN_2;

    #[inline]
    fn weight(scaled_delay: f64) -> Weight {
        let value = (-scaled_delay).exp();
        Weight { value, by_rate: -scaled_delay * value }
    }
}
