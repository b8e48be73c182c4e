//! A population's values, and their priors.

use super::Design;
use super::cells::Vector;

/// The precision of the prior of the design's effect in this `column`. The first is the mean.
///
/// The mean's SD is two scales and any other's is one, and standard deviations are half-normal
/// with one scale.
pub(super) fn prior_precision(column: usize) -> f64 {
    if column == 0 { 0.25 } else { 1.0 }
}

/// A population's values, in standard scores.
#[derive(Clone, Debug)]
pub(super) struct Values {
    /// For each column of the design.
    pub effects: Vec<Vector>,
    /// The SD of subjects' deviations, for each of the design's spreads.
    pub between: Vec<Vector>,
    /// The SD of cells' deviations.
    pub within: Vector,
}

impl Values {
    pub fn zeros(design: &Design) -> Self {
        Self {
            effects: vec![Vector::zeros(); design.width()],
            between: vec![Vector::zeros(); design.spreads.len().max(1)],
            within: Vector::zeros(),
        }
    }

    /// The scores of a typical subject with this `row` of the design.
    #[inline]
    pub fn mean(&self, row: &[f64]) -> Vector {
        self.effects.iter().zip(row).map(|(effect, &weight)| effect * weight).sum()
    }
}

/// Where a population's values are in one long list: the effects, then the spreads between
/// subjects, then any within them, each with a number for each free parameter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Places {
    pub free: usize,
    pub width: usize,
    pub spreads: usize,
    pub has_within: bool,
}

impl Places {
    pub fn new(design: &Design, free: usize) -> Self {
        Self {
            free,
            width: design.width(),
            spreads: design.spreads.len(),
            has_within: design.has_within,
        }
    }

    pub fn effect(self, column: usize) -> usize {
        column * self.free
    }

    /// The number of effects, which come first.
    pub fn effects(self) -> usize {
        self.width * self.free
    }

    /// Where a spread between subjects is, if subjects have deviations.
    pub fn between(self, spread: usize) -> Option<usize> {
        (spread < self.spreads).then_some((self.width + spread) * self.free)
    }

    pub fn within(self) -> Option<usize> {
        self.has_within.then_some((self.width + self.spreads) * self.free)
    }

    pub fn len(self) -> usize {
        (self.width + self.spreads + usize::from(self.has_within)) * self.free
    }

    /// The numbers that start at `place`, or zeros if there is no such place.
    #[inline]
    pub fn read(self, list: &[f64], place: Option<usize>) -> Vector {
        let mut vector = Vector::zeros();
        if let Some(place) = place {
            vector.as_mut_slice()[..self.free].copy_from_slice(&list[place..place + self.free]);
        }
        vector
    }

    /// Adds to the numbers that start at `place`, if there is such a place.
    #[inline]
    pub fn add(self, list: &mut [f64], place: Option<usize>, more: &Vector) {
        if let Some(place) = place {
            list[place..place + self.free]
                .iter_mut()
                .zip(more)
                .for_each(|(sum, more)| *sum += more);
        }
    }

    /// The values in a list that holds standard deviations.
    pub fn unpack(self, list: &[f64], values: &mut Values) {
        for (column, effect) in values.effects.iter_mut().enumerate() {
            *effect = self.read(list, Some(self.effect(column)));
        }
        for (spread, sd) in values.between.iter_mut().enumerate() {
            *sd = self.read(list, self.between(spread));
        }
        values.within = self.read(list, self.within());
    }
}
