//! W = e^(−kd).

use dopatime_math::doubles::prelude::*;

use super::{Discount, Weight};

pub(in crate::choice) struct Exponential;

impl Discount for Exponential {
    const HALVED_AT: f64 = std::f64::consts::LN_2;

    #[inline(always)]
    fn weight<S: Simd>(scaled_delay: Doubles<S>) -> Weight<S> {
        let value = (-scaled_delay).exp();
        Weight { value, by_rate: -scaled_delay * value }
    }
}
