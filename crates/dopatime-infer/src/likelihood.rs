//! The seam between models and estimators.

use dopatime_math::Stream;

use crate::Parameter;

/// An expected count is never less than this, so that its logarithm and reciprocal stay finite.
pub const LEAST_EXPECTED: f64 = 1e-140;
/// Below this expected count, the information about it stops growing unless something is observed.
pub(crate) const FEW_EXPECTED: f64 = 0.05;

/// `count`·ln(`chance`), which is 0 when the count is.
#[inline]
pub fn log_term(count: f64, chance: f64) -> f64 {
    if count > 0.0 { count * chance.max(LEAST_EXPECTED).ln() } else { 0.0 }
}

/// The information that one count has about its expected value.
///
/// Where little is expected, 1/expected would be huge, and would pin a lapse or a base rate to zero.
#[inline]
pub fn count_information(observed: f64, expected: f64) -> f64 {
    if expected > FEW_EXPECTED {
        return expected.recip();
    }
    (observed / expected.powi(2)).max(FEW_EXPECTED.recip())
}

/// A log-likelihood at one point, with its gradient and its information matrix.
#[derive(Clone, Copy, Debug)]
pub struct Score<const N: usize> {
    /// The log-likelihood.
    pub value: f64,
    /// Its derivative by each coordinate.
    pub gradient: [f64; N],
    /// Fisher's information, or anything close to it that is positive semi-definite. It only guides
    /// searches, and only `[i][j]` with j ≤ i is read.
    pub information: [[f64; N]; N],
}

impl<const N: usize> Score<N> {
    /// That of no data.
    pub const ZERO: Self = Self { value: 0.0, gradient: [0.0; N], information: [[0.0; N]; N] };

    /// Adds an observation's share of the gradient and information. It is given by way of the
    /// observation's mean: the log-likelihood's `slope` by that mean, the `information` about it,
    /// and the mean's own `derivatives` by the coordinates.
    #[inline]
    pub fn add(&mut self, slope: f64, information: f64, derivatives: [f64; N]) {
        for (i, &first) in derivatives.iter().enumerate() {
            self.gradient[i] += slope * first;
            for (j, &second) in derivatives[..=i].iter().enumerate() {
                self.information[i][j] += information * first * second;
            }
        }
    }
}

/// Some trials, or a subject, that each add the same to a log-likelihood.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    /// What each adds.
    pub log_likelihood: f64,
    /// How many there are.
    pub count: u64,
}

/// One number that describes a group's data, for testing a fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// What it is, in words, such as "accuracy at 10 s".
    pub name: String,
    /// Its value, if the data have one. It is a proportion, or on a scale on which 0.1 is as much.
    pub value: Option<f64>,
    /// Its place along the task's curve, if it is a point of that.
    pub x: Option<f64>,
    /// The trials that it rests on.
    pub trials: f64,
}

/// One model, with `N` parameters, of one subject's data in one condition.
///
/// Every estimator is written over this. A point `at` has a [coordinate](Parameter) for each
/// parameter, scaled so that a change of 1 is a long way.
pub trait Likelihood<const N: usize>: Send + Sync {
    /// One subject's data in one condition.
    type Data: Send + Sync;

    /// Its parameters.
    fn parameters(&self) -> [Parameter; N];

    /// The log-likelihood, with its gradient and information.
    fn score(&self, at: [f64; N], data: &Self::Data) -> Score<N>;

    /// The log-likelihood alone, which quadrature needs millions of times.
    fn log_likelihood(&self, at: [f64; N], data: &Self::Data) -> f64 {
        self.score(at, data).value
    }

    /// The same at many `points`, to the precision that quadrature needs.
    fn log_likelihoods(&self, points: &[[f64; N]], data: &Self::Data) -> Vec<f64> {
        points.iter().map(|&at| self.log_likelihood(at, data)).collect()
    }

    /// Whether the parameter in this `place` can have any effect on the likelihood of these data.
    fn depends_on(&self, _place: usize, _data: &Self::Data) -> bool {
        true
    }

    /// The log-likelihood and its gradient, which the sampler needs millions of times.
    fn gradient(&self, at: [f64; N], data: &Self::Data) -> (f64, [f64; N]) {
        let score = self.score(at, data);
        (score.value, score.gradient)
    }

    /// Points to search from: at least one, the likeliest first, and one near each local maximum.
    fn starts(&self, data: &Self::Data) -> Vec<[f64; N]>;

    /// Makes further data with the design of `like`, as a subject `at` this point might give them.
    fn generator(
        &self,
        at: [f64; N],
        like: &Self::Data,
    ) -> impl Fn(&mut Stream) -> Self::Data + Sync;

    /// The names of what a fit reports. By default those are the free parameters.
    fn estimate_names(&self) -> Vec<&'static str> {
        let free = self.parameters().into_iter().filter(Parameter::is_free);
        free.map(|parameter| parameter.name).collect()
    }

    /// The value of each of [`estimate_names`](Self::estimate_names), where it has one.
    fn estimates(&self, at: [f64; N]) -> Vec<Option<f64>> {
        let all = self.parameters().into_iter().zip(at);
        let free = all.filter(|(parameter, _)| parameter.is_free());
        free.map(|(parameter, coordinate)| Some(parameter.value(coordinate))).collect()
    }

    /// The log-likelihood split among the trials, for resampling them when models are compared.
    /// Every model of a task must list the same trials in the same order.
    fn terms(&self, _at: [f64; N], _data: &Self::Data) -> Vec<Term> {
        Vec::new()
    }

    /// The task's curve at each of `xs`, for a population's figures. With none, they show the
    /// subjects' own fits.
    fn expected(&self, _at: [f64; N], _data: &Self::Data, _xs: &[f64]) -> Option<Vec<f64>> {
        None
    }

    /// What the test of fit compares between a group's real and generated data. Data with one design
    /// must give the same summaries in the same order. With none, there is no test.
    fn summaries(&self, _group: &[&Self::Data]) -> Vec<Summary> {
        Vec::new()
    }
}
