//! A population of quantities that have no trustworthy likelihood, such as a peak's width.
//!
//! Each subject's own estimate is taken to be normal about its true value on the link scale, with its
//! standard error from resampling trials.

use std::sync::Arc;

use dopatime_math::{Stopped, Stream};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Design, Population};
use crate::stats::Moments;
use crate::{Effort, Estimate, Likelihood, Link, Parameter, Score};

/// A standard error is at least this share of the prior's scale. Resamples that all sit on a bound
/// give none at all, and neither does a fit that was not resampled.
const LEAST_ERROR: f64 = 0.005;

/// An estimate and its standard error, as a coordinate.
#[derive(Clone, Copy, Debug)]
struct Measurement {
    value: f64,
    se: f64,
}

struct Measured(Parameter);

impl Likelihood<1> for Measured {
    /// A cell with no estimate says nothing.
    type Data = Option<Measurement>;

    fn parameters(&self) -> [Parameter; 1] {
        [self.0]
    }

    fn score(&self, [coordinate]: [f64; 1], data: &Self::Data) -> Score<1> {
        let Some(Measurement { value, se }) = *data else { return Score::ZERO };
        let z = (value - coordinate) / se;
        Score { value: -0.5 * z * z, gradient: [z / se], information: [[se.powi(-2)]] }
    }

    fn starts(&self, data: &Self::Data) -> Vec<[f64; 1]> {
        vec![[data.map_or(self.0.centre, |data| data.value)]]
    }

    fn generator(&self, [coordinate]: [f64; 1], like: &Self::Data) -> impl Fn(&mut Stream) -> Self::Data + Sync {
        move |rng| {
            let se = like.as_ref()?.se;
            Some(Measurement { value: coordinate + se * rng.sample::<f64, _>(StandardNormal), se })
        }
    }
}

impl Population {
    /// The population of the quantity with this `name`, from each cell's own estimate of it, if any
    /// cell has one. A `positive` quantity has the log link, and any other the identity.
    ///
    /// Such a quantity may be in any unit, so its prior is centred on the estimates' mean, and its
    /// scale is their root mean square or, with the log link, their SD and at least 0.5.
    pub fn of_estimates(
        name: &'static str,
        positive: bool,
        estimates: &[Option<&Estimate>],
        design: Arc<Design>,
        effort: &Effort,
    ) -> Result<Option<Self>, Stopped> {
        // On the link scale, a value and any standard error.
        let linked = |estimate: &Option<&Estimate>| {
            let Estimate { value, se, .. } = **estimate.as_ref()?;
            let value = value.filter(|&value| value > 0.0 || !positive)?;
            Some(if positive { (value.ln(), se.map(|se| se / value)) } else { (value, se) })
        };
        let linked: Vec<_> = estimates.iter().map(linked).collect();
        let values: Moments = linked.iter().flatten().map(|&(value, _)| value).collect();
        let sd = values.variance().sqrt();
        let (link, scale) = if positive { (Link::Log, sd.max(0.5)) } else { (Link::Identity, sd.hypot(values.mean)) };
        if values.count == 0.0 || scale == 0.0 {
            return Ok(None);
        }

        // An estimate from too few trials to resample is taken to be no better than the worst other.
        let worst = linked.iter().flatten().filter_map(|&(_, se)| se).fold(0.0, f64::max);
        let measurement = |(value, se): (f64, Option<f64>)| {
            Measurement { value, se: se.unwrap_or(worst).max(LEAST_ERROR * scale) }
        };
        let data = linked.into_iter().map(|cell| cell.map(measurement)).collect();
        let bounds = (values.mean - 100.0 * scale, values.mean + 100.0 * scale);
        let parameter = Parameter { name, link, bounds, centre: values.mean, scale };
        Self::fit(Measured(parameter), data, design, effort).map(Some)
    }
}
