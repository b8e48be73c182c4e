//! W = 1 / (1 + kd).

use dopatime_math::doubles::prelude::*;

use super::{Discount, Weight};

pub(in crate::choice) struct Hyperbolic;

impl Discount for Hyperbolic {
    const HALVED_AT: f64 = 1.0;

    #[inline(always)]
    fn weight<S: Simd>(scaled_delay: Doubles<S>) -> Weight<S> {
        let value = (1.0 + scaled_delay).recip();
        Weight { value, by_rate: -scaled_delay * value * value }
    }
}
