//! ln r has the mean ln t and the variance cv².

use dopatime_infer::{Link, Parameter};

use super::{Model, Prediction, Schedule, Shown, Sloped};

pub(in crate::reproduction) struct Scalar {
    variance: Sloped,
}

impl Model for Scalar {
    const PULL: Parameter = Parameter {
        name: "pull",
        link: Link::Identity,
        bounds: (0.0, 0.0),
        centre: 0.0,
        scale: 1.0,
    };

    fn pull_for(_: f64, _: &Schedule) -> f64 {
        0.0
    }

    fn new(cv: f64, _: f64, _: &Schedule) -> Self {
        Self { variance: Sloped { value: cv * cv, by_cv: 2.0 * cv * cv, by_pull: 0.0 } }
    }

    #[inline(always)]
    fn see(&mut self, shown: &Shown) -> Prediction {
        Prediction { mean: Sloped::constant(shown.log_target), variance: self.variance }
    }
}
