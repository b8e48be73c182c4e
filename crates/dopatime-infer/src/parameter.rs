//! A model's parameter: its range, its link and its prior.

use dopatime_math::{Link, logistic};

/// A [`Link::Floor`] rounds its corner over this share of the prior's scale, either side.
const ROUNDING: f64 = 0.1;

/// One parameter of a model.
///
/// A [`Likelihood`](crate::Likelihood) takes each parameter as a *coordinate*. That is its
/// logarithm if its link is [`Log`](Link::Log), and else its value, so that a search can reach a
/// lapse rate or an appetite of exactly 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    /// Its name.
    pub name: &'static str,
    /// Its link.
    pub link: Link,
    /// The least and greatest coordinates. If they are equal, it is fixed.
    pub bounds: (f64, f64),
    /// On the link scale, the centre of the prior of a population's mean.
    pub centre: f64,
    /// On the link scale, the size of a large effect or of a large spread between subjects.
    pub scale: f64,
}

impl Parameter {
    /// A parameter whose prior has the centre 0 and the scale 1.
    pub fn new(name: &'static str, link: Link, bounds: (f64, f64)) -> Self {
        Self { name, link, bounds, centre: 0.0, scale: 1.0 }
    }

    /// A parameter that stays at this coordinate.
    pub fn fixed(name: &'static str, coordinate: f64) -> Self {
        Self::new(name, Link::Identity, (coordinate, coordinate))
    }

    /// Whether it is estimated.
    pub fn is_free(&self) -> bool {
        self.bounds.0 < self.bounds.1
    }

    /// Its value at a coordinate.
    pub fn value(&self, coordinate: f64) -> f64 {
        if self.link == Link::Log { coordinate.exp() } else { coordinate }
    }

    /// The coordinate on which its prior is centred.
    pub fn at_centre(&self) -> f64 {
        self.coordinate(0.0).0
    }

    /// The coordinate at a `standard` score, which counts scales from the centre on the link scale,
    /// and the coordinate's derivative by that score. Beyond a bound, it stays on the bound.
    #[inline]
    pub(crate) fn coordinate(&self, standard: f64) -> (f64, f64) {
        let linked = self.centre + self.scale * standard;
        let (least, most) = self.bounds;
        let corner = ROUNDING * self.scale;
        match self.link {
            Link::Logit => {
                let share = logistic(linked);
                let slope = (most - least) * share * (1.0 - share);
                (least + (most - least) * share, slope * self.scale)
            }
            Link::Floor if (linked - least).abs() < corner => {
                let slope = (linked - least + corner) / (2.0 * corner);
                (least + corner * slope * slope, slope * self.scale)
            }
            _ if linked < least => (least, 0.0),
            _ if linked > most => (most, 0.0),
            _ => (linked, self.scale),
        }
    }

    /// About the standard score of a coordinate, kept off the ends where the link is flat.
    pub(crate) fn standard(&self, coordinate: f64) -> f64 {
        let (least, most) = self.bounds;
        let linked = match self.link {
            Link::Logit => {
                let share = ((coordinate - least) / (most - least)).clamp(0.02, 0.98);
                (share / (1.0 - share)).ln()
            }
            Link::Identity | Link::Log | Link::Floor => coordinate,
        };
        (linked - self.centre) / self.scale
    }
}
