//! A population of quantities that have no trustworthy likelihood, such as a peak's width.
//!
//! Each subject's own estimate is taken to be normal about its true value on the link scale, with its
//! standard error from resampling trials.

use std::sync::Arc;

use dopatime_math::{Stopped, Stream};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::gibbs::{self, Reading};
use super::{Design, Population};
use crate::stats::Moments;
use crate::{Effort, Estimate, Likelihood, Link, Parameter, Score};

/// A standard error is at least this share of the prior's scale. Resamples that all sit on a bound
/// give none at all, and neither does a fit that was not resampled.
const LEAST_ERROR: f64 = 0.005;

/// An estimate and its standard error, on the link scale.
#[derive(Clone, Copy, Debug)]
struct Measurement {
    value: f64,
    se: f64,
}

impl Measurement {
    /// An estimate on the scale of a `link`, by the delta method. An unknown error is infinite.
    fn new(link: Link, estimate: &Estimate) -> Option<Self> {
        let value = estimate.value?;
        let se = estimate.se.unwrap_or(f64::INFINITY);
        let linked = match link {
            Link::Identity | Link::Floor => Self { value, se },
            Link::Log => Self { value: value.ln(), se: se / value },
            Link::Logit => {
                Self { value: 2.0 * value.atanh(), se: 2.0 * se / (1.0 - value * value) }
            }
        };
        linked.value.is_finite().then_some(linked)
    }
}

/// A quantity whose coordinate is on its link scale.
struct Measured {
    parameter: Parameter,
    link: Link,
}

impl Likelihood<1> for Measured {
    /// A cell with no estimate says nothing.
    type Data = Option<Measurement>;

    fn parameters(&self) -> [Parameter; 1] {
        [self.parameter]
    }

    fn estimates(&self, [linked]: [f64; 1]) -> Vec<Option<f64>> {
        vec![Some(match self.link {
            Link::Identity => linked,
            Link::Floor => linked.max(0.0),
            Link::Log => linked.exp(),
            Link::Logit => (linked / 2.0).tanh(),
        })]
    }

    fn score(&self, [coordinate]: [f64; 1], data: &Self::Data) -> Score<1> {
        let Some(Measurement { value, se }) = *data else { return Score::ZERO };
        let z = (value - coordinate) / se;
        Score { value: -0.5 * z * z, gradient: [z / se], information: [[se.powi(-2)]] }
    }

    fn starts(&self, data: &Self::Data) -> Vec<[f64; 1]> {
        vec![[data.map_or(self.parameter.centre, |data| data.value)]]
    }

    fn generator(
        &self,
        [coordinate]: [f64; 1],
        like: &Self::Data,
    ) -> impl Fn(&mut Stream) -> Self::Data + Sync {
        move |rng| {
            let se = like.as_ref()?.se;
            Some(Measurement { value: coordinate + se * rng.sample::<f64, _>(StandardNormal), se })
        }
    }
}

impl Population {
    /// The population of the quantity with this `name`, from each cell's own estimate of it, if any
    /// cell has one. With [`Link::Floor`] it is never below 0, and with [`Link::Logit`] it is a
    /// correlation, from −1 to 1.
    ///
    /// Such a quantity may be in any unit, so its prior is centred on the estimates' mean. Its scale
    /// is their root mean square or, on the log and logit scales, their SD and at least 0.5 and 1.
    pub fn of_estimates(
        name: &'static str,
        link: Link,
        estimates: &[Option<&Estimate>],
        design: Arc<Design>,
        effort: &Effort,
    ) -> Result<Option<Self>, Stopped> {
        let measure = |estimate: &Option<&Estimate>| Measurement::new(link, estimate.as_ref()?);
        let mut data: Vec<Option<Measurement>> = estimates.iter().map(measure).collect();
        let values: Moments = data.iter().flatten().map(|cell| cell.value).collect();
        if values.count == 0.0 {
            return Ok(None);
        }
        let sd = values.variance().sqrt();
        let scale = match link {
            Link::Log => sd.max(0.5),
            Link::Logit => sd.max(1.0),
            Link::Identity | Link::Floor => sd.hypot(values.mean).max(1e-100),
        };

        // An estimate from too few trials to resample is taken to be no better than the worst other.
        let worst = data
            .iter()
            .flatten()
            .map(|cell| cell.se)
            .filter(|se| se.is_finite())
            .fold(0.0, f64::max);
        for cell in data.iter_mut().flatten() {
            cell.se = cell.se.min(worst).max(LEAST_ERROR * scale);
        }
        let reach = 100.0 * scale;
        let bounds = (values.mean - reach, values.mean + reach);
        let parameter =
            Parameter { name, link: Link::Identity, bounds, centre: values.mean, scale };
        let reading = |cell: &Option<Measurement>| match cell {
            Some(Measurement { value, se }) => {
                Reading { score: (value - values.mean) / scale, variance: (se / scale).powi(2) }
            }
            None => Reading { score: 0.0, variance: f64::INFINITY },
        };
        let readings =
            (design.width() <= gibbs::MOST_EFFECTS).then(|| data.iter().map(reading).collect());
        let mut population = Self::fit(Measured { parameter, link }, data, design, effort)?;
        population.links = vec![link];
        population.readings = readings;
        Ok(Some(population))
    }
}
