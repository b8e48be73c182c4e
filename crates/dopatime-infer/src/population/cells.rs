//! Any likelihood with its cells' data, as a function of standard scores.

use dopatime_math::Stream;
use nalgebra::SMatrix;

use crate::{Likelihood, Parameter, Score, Summary, Term};

/// The most free parameters that a population's model may have.
pub const MAX_FREE: usize = 4;

/// A number for each free parameter. The places after those are spare.
pub(super) type Vector = SMatrix<f64, MAX_FREE, 1>;
pub(super) type Matrix = SMatrix<f64, MAX_FREE, MAX_FREE>;

/// [`Likelihood`] by cell, for the free parameters alone.
pub(super) trait Cells: Send + Sync {
    fn free(&self) -> &[Parameter];
    /// How many of the first free parameters have no effect in a cell. One is always left.
    fn idle(&self, cell: usize) -> usize;
    fn log_likelihoods(&self, cell: usize, points: &[Vector]) -> Vec<f64>;
    fn gradient(&self, cell: usize, at: &Vector) -> (f64, Vector);
    fn score(&self, cell: usize, at: &Vector) -> Score<MAX_FREE>;
    fn starts(&self, cell: usize) -> Vec<Vector>;
    fn terms(&self, cell: usize, at: &Vector) -> Vec<Term>;
    fn estimate_names(&self) -> Vec<&'static str>;
    fn estimates(&self, at: &Vector) -> Vec<Option<f64>>;
    fn expected(&self, cell: usize, at: &Vector, xs: &[f64]) -> Option<Vec<f64>>;
    fn summaries(&self, group: &[usize]) -> Vec<Summary>;
    /// The summaries of new data, with each cell at its own of `scores`.
    fn generated_summaries(
        &self,
        group: &[usize],
        scores: &[Vector],
        rng: &mut Stream,
    ) -> Vec<Summary>;
}

pub(super) struct Modelled<const N: usize, L: Likelihood<N>> {
    model: L,
    data: Vec<L::Data>,
    free: Vec<Parameter>,
    /// Each free parameter's place among all of them.
    places: Vec<usize>,
    /// The coordinates of the fixed ones.
    fixed: [f64; N],
}

impl<const N: usize, L: Likelihood<N>> Modelled<N, L> {
    pub fn new(model: L, data: Vec<L::Data>) -> Self {
        let parameters = model.parameters();
        let places: Vec<usize> = (0..N).filter(|&place| parameters[place].is_free()).collect();
        assert!(
            (1..=MAX_FREE).contains(&places.len()),
            "a population frees 1 to {MAX_FREE} parameters"
        );
        let free = places.iter().map(|&place| parameters[place]).collect();
        Self { model, data, free, places, fixed: parameters.map(|parameter| parameter.bounds.0) }
    }

    /// All the coordinates, and each free one's derivative by its score.
    #[inline]
    fn coordinates(&self, at: &Vector) -> ([f64; N], Vector) {
        let mut coordinates = self.fixed;
        let mut slopes = Vector::zeros();
        for (index, (parameter, &place)) in self.free.iter().zip(&self.places).enumerate() {
            (coordinates[place], slopes[index]) = parameter.coordinate(at[index]);
        }
        (coordinates, slopes)
    }
}

impl<const N: usize, L: Likelihood<N>> Cells for Modelled<N, L> {
    fn free(&self) -> &[Parameter] {
        &self.free
    }

    fn idle(&self, cell: usize) -> usize {
        let is_idle = |place: &&usize| !self.model.depends_on(**place, &self.data[cell]);
        self.places.iter().take_while(is_idle).count().min(self.places.len() - 1)
    }

    fn log_likelihoods(&self, cell: usize, points: &[Vector]) -> Vec<f64> {
        let mut coordinates = vec![self.fixed; points.len()];
        for (index, (parameter, &place)) in self.free.iter().zip(&self.places).enumerate() {
            for (coordinates, at) in coordinates.iter_mut().zip(points) {
                (coordinates[place], _) = parameter.coordinate(at[index]);
            }
        }
        self.model.log_likelihoods(&coordinates, &self.data[cell])
    }

    fn gradient(&self, cell: usize, at: &Vector) -> (f64, Vector) {
        let (coordinates, mut gradient) = self.coordinates(at);
        let (value, by_coordinate) = self.model.gradient(coordinates, &self.data[cell]);
        for (index, &place) in self.places.iter().enumerate() {
            gradient[index] *= by_coordinate[place];
        }
        (value, gradient)
    }

    fn score(&self, cell: usize, at: &Vector) -> Score<MAX_FREE> {
        let (coordinates, slopes) = self.coordinates(at);
        let own = self.model.score(coordinates, &self.data[cell]);
        let mut score = Score { value: own.value, ..Score::ZERO };
        for (i, &first) in self.places.iter().enumerate() {
            score.gradient[i] = slopes[i] * own.gradient[first];
            for (j, &second) in self.places[..=i].iter().enumerate() {
                score.information[i][j] = slopes[i] * slopes[j] * own.information[first][second];
            }
        }
        score
    }

    fn starts(&self, cell: usize) -> Vec<Vector> {
        let standard = |start: [f64; N]| {
            let scores = self
                .free
                .iter()
                .zip(&self.places)
                .map(|(free, &place)| free.standard(start[place]));
            Vector::from_iterator(scores.chain(std::iter::repeat(0.0)))
        };
        self.model.starts(&self.data[cell]).into_iter().map(standard).collect()
    }

    fn terms(&self, cell: usize, at: &Vector) -> Vec<Term> {
        let (coordinates, _) = self.coordinates(at);
        self.model.terms(coordinates, &self.data[cell])
    }

    fn estimate_names(&self) -> Vec<&'static str> {
        self.model.estimate_names()
    }

    fn estimates(&self, at: &Vector) -> Vec<Option<f64>> {
        let (coordinates, _) = self.coordinates(at);
        self.model.estimates(coordinates)
    }

    fn expected(&self, cell: usize, at: &Vector, xs: &[f64]) -> Option<Vec<f64>> {
        let (coordinates, _) = self.coordinates(at);
        self.model.expected(coordinates, &self.data[cell], xs)
    }

    fn summaries(&self, group: &[usize]) -> Vec<Summary> {
        self.model.summaries(&Vec::from_iter(group.iter().map(|&cell| &self.data[cell])))
    }

    fn generated_summaries(
        &self,
        group: &[usize],
        scores: &[Vector],
        rng: &mut Stream,
    ) -> Vec<Summary> {
        let generate = |&cell: &usize| {
            let (coordinates, _) = self.coordinates(&scores[cell]);
            self.model.generator(coordinates, &self.data[cell])(rng)
        };
        let generated: Vec<L::Data> = group.iter().map(generate).collect();
        self.model.summaries(&Vec::from_iter(&generated))
    }
}
