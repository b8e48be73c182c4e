//! The posterior density, in coordinates in which it is close to a standard normal.

use nalgebra::{DMatrix, DVectorView, DVectorViewMut};

use super::Population;
use super::cells::{MAX_FREE, Vector};
use super::design::Subject;
use super::deviation::{Deviation, Guide, guides};
use super::values::{Places, Values, prior_precision};
use crate::stats::Sample;

/// What is worked out for one of a subject's cells.
#[derive(Clone, Copy, Debug, Default)]
struct CellState {
    mean: Vector,
    deviations: [Deviation; MAX_FREE],
    scores: Vector,
    /// The log-likelihood's gradient by the scores.
    gradient: Vector,
}

/// The log posterior density of a population.
///
/// A position has the population's values in the order of [`Places`], then each subject's
/// deviations, then any cell's. The effects are whitened by their information. An SD is
/// `knee`·sinh(x): straight where the data cannot tell it from 0, and exponential beyond. Its sign
/// has no effect, which spares the sampler a boundary.
#[derive(Clone)]
pub(super) struct Density<'a> {
    population: &'a Population,
    places: Places,
    guides: Vec<[Guide; MAX_FREE]>,
    /// The effects are the best ones plus this times their coordinates.
    whitening: DMatrix<f64>,
    /// The best effects, and then the knee of each SD.
    anchors: Vec<f64>,
    // The rest is room to work in.
    list: Vec<f64>,
    slopes: Vec<f64>,
    values: Values,
    states: Vec<CellState>,
}

impl<'a> Density<'a> {
    pub fn new(population: &'a Population) -> Self {
        let Population { cells, design, best, .. } = population;
        let places = Places::new(design, cells.free().len());
        let mut all_guides = vec![Default::default(); design.cell_count()];
        for subject in &design.subjects {
            let sds = best.values.between[subject.spread].zip_map(&best.values.within, f64::hypot);
            for &cell in &subject.cells {
                let mean = best.values.mean(design.row(cell));
                all_guides[cell] = guides(&best.sites[cell].likelihood, cells.free(), mean, sds);
            }
        }

        // A cell's usual standard error.
        let error = Vector::from_fn(|k, _| {
            let precisions =
                all_guides.iter().map(|guides: &[Guide; MAX_FREE]| guides[k].precision);
            Sample::from_iter(precisions).quantile(0.5).max(1.0).powf(-0.5)
        });
        let mut anchors = vec![0.0; places.len()];
        for (column, effect) in best.values.effects.iter().enumerate() {
            places.add(&mut anchors, Some(places.effect(column)), effect);
        }
        for spread in 0..places.spreads {
            places.add(
                &mut anchors,
                places.between(spread),
                &error.zip_map(&best.values.within, f64::hypot),
            );
        }
        places.add(&mut anchors, places.within(), &error);

        let identity = DMatrix::identity(places.effects(), places.effects());
        let root = best.information.clone().cholesky();
        let whitening =
            root.and_then(|root| root.l().tr_solve_lower_triangular(&identity)).unwrap_or(identity);
        Self {
            population,
            places,
            guides: all_guides,
            whitening,
            list: anchors.clone(),
            slopes: anchors.clone(),
            anchors,
            values: best.values.clone(),
            states: Vec::new(),
        }
    }

    fn subject_place(&self, subject: usize) -> Option<usize> {
        (self.places.spreads > 0).then_some(self.places.len() + subject * self.places.free)
    }

    fn cell_place(&self, cell: usize) -> Option<usize> {
        let subjects = self.population.design.subjects.len();
        self.places.has_within.then_some(self.places.len() + (subjects + cell) * self.places.free)
    }

    pub fn dimensions(&self) -> usize {
        let design = &self.population.design;
        let end =
            self.cell_place(design.cell_count()).or(self.subject_place(design.subjects.len()));
        end.unwrap_or(self.places.len())
    }

    /// How many draws of the cells' scores to keep: enough for their intervals, in bounded memory.
    pub fn cell_draws(&self) -> usize {
        (1_000_000 / self.population.design.cell_count()).clamp(200, 2000)
    }

    /// A position to start a chain from, given standard `normal` numbers.
    pub fn start(&self, mut normal: impl FnMut() -> f64) -> Vec<f64> {
        let best = &self.population.best.values;
        let mut sds = vec![0.0; self.places.len()];
        for (spread, sd) in best.between.iter().enumerate() {
            self.places.add(&mut sds, self.places.between(spread), sd);
        }
        self.places.add(&mut sds, self.places.within(), &best.within);
        let coordinate = |place: usize| {
            if (self.places.effects()..self.places.len()).contains(&place) {
                (sds[place] / self.anchors[place]).asinh() + 0.2 * normal()
            } else {
                normal()
            }
        };
        (0..self.dimensions()).map(coordinate).collect()
    }

    /// Works out the population's values at a `position`, and gives their log prior with its Jacobian.
    fn place_population(&mut self, position: &[f64]) -> f64 {
        let effects = self.places.effects();
        self.list.copy_from_slice(&self.anchors);
        let coordinates = DVectorView::from_slice(position, effects);
        DVectorViewMut::from_slice(&mut self.list, effects).gemv(
            1.0,
            &self.whitening,
            &coordinates,
            1.0,
        );

        let mut log_prior = 0.0;
        for (place, value) in self.list.iter_mut().enumerate() {
            let precision = if place < effects {
                prior_precision(place / self.places.free)
            } else {
                *value *= position[place].sinh();
                log_prior += position[place].cosh().ln();
                1.0
            };
            log_prior -= 0.5 * precision * *value * *value;
            self.slopes[place] = -precision * *value;
        }
        self.places.unpack(&self.list, &mut self.values);
        log_prior
    }

    /// Works out the state of each of a subject's cells, and gives the subject's own deviations.
    fn place_subject(
        &mut self,
        position: &[f64],
        number: usize,
        subject: &Subject,
    ) -> [Deviation; MAX_FREE] {
        let design = &self.population.design;
        self.states.resize(subject.cells.len(), CellState::default());
        for (state, &cell) in self.states.iter_mut().zip(&subject.cells) {
            state.mean = self.values.mean(design.row(cell));
        }
        let coordinate =
            |place: Option<usize>, k: usize| place.map_or(0.0, |place| position[place + k]);
        let mut own = [Deviation::default(); MAX_FREE];
        for (k, own) in own.iter_mut().enumerate().take(self.places.free) {
            let within = self.values.within[k];
            let mut whole = Guide::default();
            for (state, &cell) in self.states.iter().zip(&subject.cells) {
                let guide = self.guides[cell][k];
                let shrinkage = Deviation::shrinkage(within, guide.precision);
                whole.precision += shrinkage * guide.precision;
                whole.shift += shrinkage * (guide.shift - guide.precision * state.mean[k]);
            }
            let between = self.values.between[subject.spread][k];
            *own = Deviation::new(between, whole, coordinate(self.subject_place(number), k));

            for (index, &cell) in subject.cells.iter().enumerate() {
                let coordinate = coordinate(self.cell_place(cell), k);
                let state = &mut self.states[index];
                let Guide { precision, shift } = self.guides[cell][k];
                let origin = state.mean[k] + own.size();
                let guide = Guide { precision, shift: shift - precision * origin };
                state.deviations[k] = Deviation::new(within, guide, coordinate);
                state.scores[k] = origin + state.deviations[k].size();
            }
        }
        own
    }

    /// Passes the cells' gradients back through the steps of [`place_subject`](Self::place_subject).
    fn add_slopes(
        &mut self,
        gradient: &mut [f64],
        number: usize,
        subject: &Subject,
        own: &[Deviation],
    ) {
        let mut by_between = Vector::zeros();
        let mut by_within = Vector::zeros();
        for k in 0..self.places.free {
            // From here on, a state's gradient is by the population's mean in that cell.
            let mut by_own = 0.0;
            for (index, &cell) in subject.cells.iter().enumerate() {
                let place = self.cell_place(cell);
                let state = &mut self.states[index];
                let slopes = state.deviations[k].slopes(state.gradient[k]);
                place.into_iter().for_each(|place| gradient[place + k] = slopes.coordinate);
                by_within[k] += slopes.sd;
                state.gradient[k] -= slopes.guide.shift * state.deviations[k].guide.precision;
                by_own += state.gradient[k];
            }

            let slopes = own[k].slopes(by_own);
            self.subject_place(number)
                .into_iter()
                .for_each(|place| gradient[place + k] = slopes.coordinate);
            by_between[k] = slopes.sd;
            for (state, &cell) in self.states.iter_mut().zip(&subject.cells) {
                let Guide { precision, shift } = self.guides[cell][k];
                let Deviation { sd, shrinkage, .. } = state.deviations[k];
                let by_shrinkage = slopes.guide.precision * precision
                    + slopes.guide.shift * (shift - precision * state.mean[k]);
                by_within[k] -= by_shrinkage * shrinkage * shrinkage * 2.0 * sd * precision;
                state.gradient[k] -= slopes.guide.shift * shrinkage * precision;
            }
        }

        let places = self.places;
        places.add(&mut self.slopes, places.between(subject.spread), &by_between);
        places.add(&mut self.slopes, places.within(), &by_within);
        for (state, &cell) in self.states.iter().zip(&subject.cells) {
            for (column, &weight) in self.population.design.row(cell).iter().enumerate() {
                places.add(
                    &mut self.slopes,
                    Some(places.effect(column)),
                    &(weight * state.gradient),
                );
            }
        }
    }

    /// The log density at a `position`, but for a constant, and its `gradient`.
    pub fn log_density(&mut self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let Population { cells, design, .. } = self.population;
        let free = self.places.free;
        let log_prior = |deviations: &[Deviation]| {
            let shrinkage: f64 = deviations.iter().map(|own| own.shrinkage).product();
            0.5 * (shrinkage.ln() - deviations.iter().map(|own| own.score * own.score).sum::<f64>())
        };
        let mut total = self.place_population(position);
        for (number, subject) in design.subjects.iter().enumerate() {
            let own = self.place_subject(position, number, subject);
            total += log_prior(&own[..free]);
            for (state, &cell) in self.states.iter_mut().zip(&subject.cells) {
                let (log_likelihood, by_scores) = cells.gradient(cell, &state.scores);
                state.gradient = by_scores;
                total += log_likelihood + log_prior(&state.deviations[..free]);
            }
            self.add_slopes(gradient, number, subject, &own);
        }

        let effects = self.places.effects();
        let by_effects = DVectorView::from_slice(&self.slopes, effects);
        DVectorViewMut::from_slice(gradient, effects).gemv_tr(
            1.0,
            &self.whitening,
            &by_effects,
            0.0,
        );
        for place in effects..self.places.len() {
            let x = position[place];
            gradient[place] = self.slopes[place] * self.anchors[place] * x.cosh() + x.tanh();
        }
        total
    }

    /// The population's values at a `position`.
    pub fn values(&mut self, position: &[f64]) -> Values {
        self.place_population(position);
        let Values { effects, between, within } = &self.values;
        Values {
            effects: effects.clone(),
            between: between.iter().map(Vector::abs).collect(),
            within: within.abs(),
        }
    }

    /// Each cell's scores at a `position`.
    pub fn cell_scores(&mut self, position: &[f64]) -> Vec<[f32; MAX_FREE]> {
        let design = &self.population.design;
        self.place_population(position);
        let mut scores = vec![[0.0; MAX_FREE]; design.cell_count()];
        for (number, subject) in design.subjects.iter().enumerate() {
            self.place_subject(position, number, subject);
            for (state, &cell) in self.states.iter().zip(&subject.cells) {
                scores[cell] = state.scores.map(|score| score as f32).into();
            }
        }
        scores
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use dopatime_math::Key;
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::super::{Column, Design, Role};
    use super::*;
    use crate::{Effort, Estimate, Link};

    #[test]
    fn the_gradient_is_that_of_the_density() {
        let mut rng = Key::new(1).rng(0);
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let factor = |name, values: &'static str| Column {
            name,
            role: Role::Factor(Vec::new()),
            values: values.split(' ').collect(),
        };
        let columns = [factor("group", "a a a a a b b b b"), factor("drug", "x y x y x x y x y")];
        let design = Arc::new(Design::new(&[0, 0, 1, 1, 2, 3, 3, 4, 4], &columns, None).unwrap());
        let estimates = [(); 9]
            .map(|()| Estimate { se: Some(0.3 + normal().abs()), ..Estimate::new("x", normal()) });
        let estimates = estimates.each_ref().map(Some);
        let population =
            Population::of_estimates("x", Link::Identity, &estimates, design, &Effort::minimal());
        let population = population.unwrap().unwrap();

        let mut density = Density::new(&population);
        let position: Vec<f64> = (0..density.dimensions()).map(|_| normal()).collect();
        let mut gradient = position.clone();
        density.log_density(&position, &mut gradient);
        for (place, found) in gradient.into_iter().enumerate() {
            let mut moved = |step: f64| {
                let mut position = position.clone();
                position[place] += step;
                density.log_density(&position, &mut position.clone())
            };
            let difference = (moved(1e-6) - moved(-1e-6)) / 2e-6;
            assert!((found - difference).abs() < 1e-6, "{place}: {found} {difference}");
        }
    }
}
