//! How a subject's or a cell's deviation is made from the coordinate that the sampler moves.
//!
//! Deviations that are sampled as they are make a funnel with their SD when the data are weak, and
//! scaled by it they make one when the data are strong. So each is sampled as its distance from its
//! conditional mean, in conditional SDs, under the Gaussian that stands in for its likelihood. That
//! is only a change of variables: the density is exact, however poor the Gaussian.

use super::cells::{MAX_FREE, Vector};
use super::gaussian::Gaussian;
use crate::{Link, Parameter};

/// A parameter's likelihood in one cell, as exp(`shift`·x − ½·`precision`·x²).
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Guide {
    pub precision: f64,
    pub shift: f64,
}

/// Guides are made for an SD of at least this, as the best one may be 0 and most draws are not.
const LEAST_SD: f64 = 0.2;
/// A population whose mean is within so many scales of a floor may well be on it.
const NEAR_FLOOR: f64 = 1.0;

/// For each of the `free` parameters alone, the guide that gives the same posterior as a cell's
/// `likelihood`, in a population of this `mean` and these `sds`.
pub(super) fn guides(
    likelihood: &Gaussian,
    free: &[Parameter],
    mean: Vector,
    sds: Vector,
) -> [Guide; MAX_FREE] {
    let widened = sds.map(|sd| sd.max(LEAST_SD));
    let posterior = likelihood.times(&mean, &widened).normal;
    let mut guides = [Guide::default(); MAX_FREE];
    for (k, parameter) in free.iter().enumerate() {
        let prior_precision = widened[k].powi(-2);
        let precision = (posterior.covariance[(k, k)].recip() - prior_precision).max(0.0);
        let shift = (precision + prior_precision) * posterior.mean[k] - prior_precision * mean[k];
        // Below a floor the likelihood is flat, and a guide would make the funnel that it is meant
        // to remove. Where the data are weak, none is needed above the floor either.
        let height = mean[k] - parameter.standard(parameter.bounds.0);
        let may_be_on_floor = parameter.link == Link::Floor && height < NEAR_FLOOR;
        let is_weak = precision * sds[k] * sds[k] < 1.0;
        if !(may_be_on_floor && is_weak) {
            guides[k] = Guide { precision, shift };
        }
    }
    guides
}

/// A deviation of one parameter, of a subject or of a cell, made from its sampled coordinate.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deviation {
    pub sd: f64,
    /// Its likelihood, as a function of itself.
    pub guide: Guide,
    pub coordinate: f64,
    /// Its conditional variance, over its prior variance.
    pub shrinkage: f64,
    /// Its size, in units of its SD.
    pub score: f64,
}

/// The derivatives of the log density by what a [`Deviation`] was made from.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slopes {
    pub sd: f64,
    pub guide: Guide,
    pub coordinate: f64,
}

impl Deviation {
    #[inline]
    pub fn shrinkage(sd: f64, precision: f64) -> f64 {
        (1.0 + sd * sd * precision).recip()
    }

    #[inline]
    pub fn new(sd: f64, guide: Guide, coordinate: f64) -> Self {
        let shrinkage = Self::shrinkage(sd, guide.precision);
        let score = sd * guide.shift * shrinkage + coordinate * shrinkage.sqrt();
        Self { sd, guide, coordinate, shrinkage, score }
    }

    #[inline]
    pub fn size(&self) -> f64 {
        self.sd * self.score
    }

    /// Given the slope of the rest of the density `by_size`, the slopes with its own prior and
    /// Jacobian, which are −½·score² + ½·ln(shrinkage).
    #[inline]
    pub fn slopes(&self, by_size: f64) -> Slopes {
        let Self { sd, guide, coordinate, shrinkage, score } = *self;
        let root = shrinkage.sqrt();
        let by_score = by_size * sd - score;
        // By 1/shrinkage, which is 1 + sd²·precision.
        let by_inverse = -shrinkage
            * (by_score * (sd * guide.shift * shrinkage + 0.5 * coordinate * root) + 0.5);
        Slopes {
            sd: by_size * score
                + by_score * guide.shift * shrinkage
                + by_inverse * 2.0 * sd * guide.precision,
            guide: Guide { precision: by_inverse * sd * sd, shift: by_score * sd * shrinkage },
            coordinate: by_score * root,
        }
    }
}
