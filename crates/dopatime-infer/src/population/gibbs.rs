//! Draws from the posterior of a population of measurements, by Gibbs sampling.
//!
//! Given the standard deviations, everything in that model is normal. So the deviations are
//! integrated out, the effects are drawn exactly, and only the standard deviations need a slice
//! sampler. That is several times as fast as following gradients, and a peak fit has dozens of these.

use dopatime_math::{Cancel, Stream};
use indexmap::IndexMap;
use nalgebra::{DMatrix, DVector, DVectorView};
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::Design;
use super::cells::Vector;
use super::design::Subject;
use super::posterior::Draws;
use super::values::{Values, prior_precision};

/// A step costs the square of the number of effects, so with more than this gradients are faster.
pub(super) const MOST_EFFECTS: usize = 40;
/// The chains forget their start within a few steps.
const WARMUP: usize = 50;
/// The range of the logarithm of a standard deviation in which a step looks.
const SLICE_WIDTH: f64 = 5.0;

/// A cell's measurement as a standard score. A cell that has none has an infinite variance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub score: f64,
    pub variance: f64,
}

/// What one subject's cells say of its deviation. Each cell is weighted by its precision.
#[derive(Clone, Copy, Default)]
struct Residuals {
    weight: f64,
    sum: f64,
}

impl Residuals {
    /// The posterior variance of the deviation, if deviations have this `sd`.
    fn variance(self, sd: f64) -> f64 {
        sd * sd / (1.0 + sd * sd * self.weight)
    }

    /// What integrating over the deviation adds to the log-likelihood.
    fn log_evidence(self, sd: f64) -> f64 {
        (self.variance(sd) * self.sum * self.sum - (1.0 + sd * sd * self.weight).ln()) / 2.0
    }
}

/// The next value of a standard deviation whose prior is half-normal, by Neal's slice sampler.
fn next_sd(sd: f64, rng: &mut Stream, log_likelihood: impl Fn(f64) -> f64) -> f64 {
    let log_density = |log_sd: f64| {
        let sd = log_sd.exp();
        log_likelihood(sd) - sd * sd / 2.0 + log_sd
    };
    let current = sd.ln();
    let level = log_density(current) - rng.sample::<f64, _>(Exp1);
    let mut low = current - SLICE_WIDTH * rng.random::<f64>();
    let mut high = low + SLICE_WIDTH;
    while high - low > 1e-12 {
        let candidate = low + (high - low) * rng.random::<f64>();
        if log_density(candidate) > level {
            return candidate.exp();
        }
        if candidate < current {
            low = candidate;
        } else {
            high = candidate;
        }
    }
    sd
}

/// One chain, at its latest draw.
pub(super) struct Chain<'a> {
    design: &'a Design,
    readings: &'a [Reading],
    /// The cells that have the same row of the design, for each different row.
    alike: Vec<Vec<usize>>,
    effects: DVector<f64>,
    /// Each cell's score without deviations.
    means: Vec<f64>,
    between: Vec<f64>,
    within: f64,
}

impl<'a> Chain<'a> {
    /// Chains start apart, so that their agreement means something.
    pub fn new(design: &'a Design, readings: &'a [Reading], rng: &mut Stream) -> Self {
        let mut start = |is_free: bool| if is_free { rng.random_range(0.05..2.0) } else { 0.0 };
        let spreads = design.spreads.len();
        let mut alike = IndexMap::<Vec<u64>, Vec<usize>>::new();
        for cell in 0..readings.len() {
            let row = design.row(cell).iter().map(|weight| weight.to_bits());
            alike.entry(row.collect()).or_default().push(cell);
        }
        Self {
            design,
            readings,
            alike: alike.into_values().collect(),
            effects: DVector::zeros(design.width()),
            means: vec![0.0; readings.len()],
            between: (0..spreads.max(1)).map(|_| start(spreads > 0)).collect(),
            within: start(design.has_within),
        }
    }

    fn weight(&self, cell: usize, within: f64) -> f64 {
        (self.readings[cell].variance + within * within).recip()
    }

    fn residual(&self, cell: usize) -> f64 {
        self.readings[cell].score - self.means[cell]
    }

    fn residuals(&self, subject: &Subject, within: f64) -> Residuals {
        let mut residuals = Residuals::default();
        for &cell in &subject.cells {
            let weight = self.weight(cell, within);
            residuals.weight += weight;
            residuals.sum += weight * self.residual(cell);
        }
        residuals
    }

    /// Generalised least squares, with the prior. It fails only if rounding swamps that prior.
    fn draw_effects(&mut self, rng: &mut Stream) -> Option<()> {
        let width = self.design.width();
        let row = |cell| DVectorView::from_slice(self.design.row(cell), width);
        let prior = |i, j| if i == j { prior_precision(i) } else { 0.0 };
        let mut precision = DMatrix::from_fn(width, width, prior);
        let mut pull = DVector::zeros(width);
        for cells in &self.alike {
            let weight = cells.iter().map(|&cell| self.weight(cell, self.within)).sum();
            precision.syger(weight, &row(cells[0]), &row(cells[0]), 1.0);
        }
        let mut rows = DVector::zeros(width);
        for subject in &self.design.subjects {
            let mut scores = Residuals::default();
            rows.fill(0.0);
            for &cell in &subject.cells {
                let weight = self.weight(cell, self.within);
                let weighted_score = weight * self.readings[cell].score;
                pull.axpy(weighted_score, &row(cell), 1.0);
                rows.axpy(weight, &row(cell), 1.0);
                scores.weight += weight;
                scores.sum += weighted_score;
            }
            // What a subject's cells have in common may be its deviation, and so counts for less.
            let shared = scores.variance(self.between[subject.spread]);
            precision.syger(-shared, &rows, &rows, 1.0);
            pull.axpy(-shared * scores.sum, &rows, 1.0);
        }
        let root = precision.cholesky()?;
        root.l_dirty().solve_lower_triangular_mut(&mut pull);
        pull.apply(|value| *value += rng.sample::<f64, _>(StandardNormal));
        root.l_dirty().tr_solve_lower_triangular_mut(&mut pull);
        for (cell, mean) in self.means.iter_mut().enumerate() {
            *mean = row(cell).dot(&pull);
        }
        self.effects = pull;
        Some(())
    }

    fn draw_between(&mut self, rng: &mut Stream) {
        for spread in 0..self.design.spreads.len() {
            let subjects = self.design.subjects.iter().filter(|subject| subject.spread == spread);
            let residuals: Vec<_> = subjects.map(|one| self.residuals(one, self.within)).collect();
            let log_likelihood = |sd| residuals.iter().map(|own| own.log_evidence(sd)).sum();
            self.between[spread] = next_sd(self.between[spread], rng, log_likelihood);
        }
    }

    fn draw_within(&mut self, rng: &mut Stream) {
        let log_likelihood = |within: f64| {
            let mut sum = 0.0;
            for cell in 0..self.readings.len() {
                let weight = self.weight(cell, within);
                if weight > 0.0 {
                    sum += (weight.ln() - weight * self.residual(cell).powi(2)) / 2.0;
                }
            }
            for subject in &self.design.subjects {
                sum += self.residuals(subject, within).log_evidence(self.between[subject.spread]);
            }
            sum
        };
        self.within = next_sd(self.within, rng, log_likelihood);
    }

    fn step(&mut self, rng: &mut Stream) -> Option<()> {
        self.draw_effects(rng)?;
        self.draw_between(rng);
        if self.design.has_within {
            self.draw_within(rng);
        }
        Some(())
    }

    fn values(&self) -> Values {
        let vector = |&score: &f64| Vector::x() * score;
        Values {
            effects: self.effects.iter().map(vector).collect(),
            between: self.between.iter().map(vector).collect(),
            within: vector(&self.within),
        }
    }

    /// Draws each subject's deviation, and then each of its cells'.
    fn cell_scores(&self, rng: &mut Stream) -> Vec<f64> {
        let mut scores = self.means.clone();
        let mut normal = |variance: f64| variance.sqrt() * rng.sample::<f64, _>(StandardNormal);
        let within_variance = self.within * self.within;
        for subject in &self.design.subjects {
            let residuals = self.residuals(subject, self.within);
            let variance = residuals.variance(self.between[subject.spread]);
            let deviation = variance * residuals.sum + normal(variance);
            for &cell in &subject.cells {
                let trust = within_variance * self.weight(cell, self.within);
                let own = trust * (self.residual(cell) - deviation);
                scores[cell] += deviation + own + normal(within_variance * (1.0 - trust));
            }
        }
        scores
    }

    /// Keeps so many `draws`, one for each so many `steps`, and the cells' scores at every
    /// `cell_thinning`th of those. There are none if it failed or was stopped.
    pub fn run(
        mut self,
        draws: usize,
        steps: usize,
        cell_thinning: usize,
        cancel: Cancel,
        rng: &mut Stream,
    ) -> Option<Draws> {
        (0..WARMUP).try_for_each(|_| self.step(rng))?;
        let mut kept = Draws::default();
        for draw in 0..draws {
            cancel.check().ok()?;
            (0..steps).try_for_each(|_| self.step(rng))?;
            kept.values.push(self.values());
            if draw % cell_thinning == 0 {
                let scores = self.cell_scores(rng).into_iter();
                kept.cell_scores
                    .push(scores.map(|own| (Vector::x() * own).cast().into()).collect());
            }
        }
        Some(kept)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::super::{Column, Population, Role};
    use super::*;
    use crate::stats::Sample;
    use crate::{Effort, Estimate, Link};

    /// The two samplers share nothing but the model. Two groups of four have two conditions each, and
    /// one cell has no estimate.
    #[test]
    fn the_posterior_is_the_one_that_gradients_find() {
        let subjects = Vec::from_iter((0..16).map(|cell| cell / 2));
        let factor = |name, every: usize| Column {
            name,
            role: Role::Factor(Vec::new()),
            values: (0..16).map(|cell| ["a", "b"][cell / every % 2]).collect(),
        };
        let design =
            Design::new(&subjects, &[factor("group", 8), factor("drug", 1)], None).unwrap();
        let values = [30, 33, 25, 29, 41, 40, 35, 0, 52, 61, 20, 29, 70, 95, 44, 47].map(f64::from);
        let measured = |value: f64| Estimate { se: Some(2.0), ..Estimate::new("width", value) };
        let estimates = values.map(|value| (value > 0.0).then(|| measured(value)));
        let estimates = estimates.each_ref().map(Option::as_ref);
        let effort = Effort { draws: 2000, ..Effort::default() };
        let found =
            Population::of_estimates("width", Link::Log, &estimates, Arc::new(design), &effort);
        let mut population = found.unwrap().unwrap();

        let gibbs = population.posterior(&effort).unwrap();
        assert!(population.readings.take().is_some());
        let gradients = population.posterior(&effort).unwrap();
        for (own, other) in gibbs.terms().iter().zip(gradients.terms()) {
            let error = (own.ess.unwrap().recip() + other.ess.unwrap().recip()).sqrt();
            assert!(error < 0.04, "{}", own.term);
            let [first, second] = [own, other].map(|term| Sample::from_iter(term.draws.clone()));
            assert!(
                (first.mean() - second.mean()).abs() < 4.0 * error * first.sd(),
                "{}",
                own.term
            );
            assert!((first.sd() / second.sd() - 1.0).abs() < 5.0 * error, "{}", own.term);
        }
        // An end of an interval from 2000 draws has a standard error of about 2% of the interval.
        for cell in [0, 7, 13] {
            let [(low, high), (other_low, other_high)] =
                [&gibbs, &gradients].map(|posterior| posterior.cell(cell)[0].interval.unwrap());
            let miss = (low - other_low).abs().max((high - other_high).abs());
            assert!(miss < 0.12 * (high - low), "{cell}");
        }
    }
}
