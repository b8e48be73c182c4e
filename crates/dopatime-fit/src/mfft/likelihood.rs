//! A theory as the estimators see it.

use std::sync::{Arc, OnceLock};

use dopatime_infer::{
    Intervals, Likelihood, Observed, Optimum, Parameter, Score, SingleFit, Summary, Term,
    Tolerances, Verdict,
};
use dopatime_math::{Stopped, Stream};
use nalgebra::{Matrix4, SMatrix};

use super::answers::Answers;
use super::prediction::Prediction;
use super::spline::{Highest, Spline};
use super::table::ChanceTable;
use super::theory::Theory;
use super::{identification, summaries, tabulation};
use crate::Effort;

/// Why work that is given [`Effort::minimal`] cannot fail.
const UNCANCELLED: &str = "nothing can cancel it";

/// A child's log-likelihood at any values of a theory's parameters.
///
/// It is a spline, so it costs the same however many trials there are.
#[derive(Clone, Debug)]
struct Surface {
    spline: Spline,
    highest: Highest,
}

impl From<Spline> for Surface {
    fn from(spline: Spline) -> Self {
        Self { highest: spline.highest(), spline }
    }
}

/// One child's answers, with their likelihood under one theory.
#[derive(Clone, Debug)]
pub struct Child {
    answers: Arc<Answers>,
    table: Arc<ChanceTable>,
    /// Generated answers are seldom fitted, so theirs waits until it is needed.
    surface: OnceLock<Surface>,
}

impl Child {
    /// Works out the likelihood. The first child with each length of trial takes most of the time.
    pub fn new(
        theory: &Theory,
        answers: impl Into<Arc<Answers>>,
        effort: &Effort,
    ) -> Result<Self, Stopped> {
        Self::in_conditions(std::slice::from_ref(theory), &[answers.into()], effort)
    }

    /// A child who has given some `answers` under each of some `theories`, which differ only in what
    /// is known. Its likelihood is of them all, but it predicts only the first.
    pub(super) fn in_conditions(
        theories: &[Theory],
        answers: &[Arc<Answers>],
        effort: &Effort,
    ) -> Result<Self, Stopped> {
        let table = theories[0].table.clone();
        let mut sum = tabulation::log_likelihood(&table, &answers[0], effort)?;
        for (theory, answers) in theories.iter().zip(answers).skip(1) {
            sum.add(1.0, &tabulation::log_likelihood(&theory.table, answers, effort)?);
        }
        Ok(Self { answers: answers[0].clone(), table, surface: Surface::from(sum).into() })
    }

    /// Its answers.
    pub fn answers(&self) -> &Answers {
        &self.answers
    }

    /// About the most that its log-likelihood can be.
    pub(super) fn greatest_log_likelihood(&self) -> f64 {
        self.surface().highest.value
    }

    #[inline]
    fn surface(&self) -> &Surface {
        self.surface.get().unwrap_or_else(|| {
            // The work is done outside the lock, as rayon could deadlock on that.
            let surface =
                tabulation::log_likelihood(&self.table, &self.answers, &Effort::minimal());
            self.surface.get_or_init(|| surface.expect(UNCANCELLED).into())
        })
    }

    fn predict<const N: usize>(&self, at: [f64; N]) -> Prediction<'_, N> {
        Prediction::new(&self.table, at, &self.answers)
    }
}

/// The likelihood of a [`Theory`] that frees `N` parameters, each of which is its own coordinate.
#[derive(Clone, Debug)]
pub struct TheoryLikelihood<const N: usize> {
    theory: Theory,
    parameters: [Parameter; N],
}

impl Theory {
    /// Its likelihood, if it frees just `N` parameters.
    pub fn likelihood<const N: usize>(&self) -> Option<TheoryLikelihood<N>> {
        let parameters: Vec<_> = self.free().iter().map(|free| free.estimated()).collect();
        Some(TheoryLikelihood { theory: self.clone(), parameters: parameters.try_into().ok()? })
    }
}

/// `with_likelihood!(theory, likelihood => expression)` evaluates the expression with the theory's
/// likelihood, whose type depends on how many parameters it frees.
macro_rules! with_likelihood {
    ($theory:expr, $likelihood:ident => $body:expr) => {{
        let theory: &$crate::mfft::Theory = $theory;
        if let Some($likelihood) = theory.likelihood::<1>() {
            $body
        } else if let Some($likelihood) = theory.likelihood::<2>() {
            $body
        } else if let Some($likelihood) = theory.likelihood::<3>() {
            $body
        } else {
            let $likelihood = theory.likelihood::<4>().expect("a theory frees from 1 to 4");
            $body
        }
    }};
}
pub(super) use with_likelihood;

/// The nearest matrix to a symmetric one that is positive semi-definite.
fn without_negative_curvature<const N: usize>(matrix: SMatrix<f64, N, N>) -> SMatrix<f64, N, N> {
    if matrix.cholesky().is_some() {
        return matrix;
    }
    let padded = Matrix4::from_fn(|i, j| matrix.get((i, j)).copied().unwrap_or(0.0));
    let mut eigen = padded.symmetric_eigen();
    eigen.eigenvalues.apply(|value| *value = value.max(0.0));
    eigen.recompose().fixed_view::<N, N>(0, 0).into()
}

impl<const N: usize> Likelihood<N> for TheoryLikelihood<N> {
    type Data = Child;

    fn parameters(&self) -> [Parameter; N] {
        self.parameters
    }

    fn score(&self, at: [f64; N], child: &Child) -> Score<N> {
        let patch = child.surface().spline.near(at);
        // Parameters differ in their units, so the curvature is judged on the priors' scales.
        let scale = |i: usize, j: usize| self.parameters[i].scale * self.parameters[j].scale;
        let mut information = SMatrix::<f64, N, N>::zeros();
        for i in 0..N {
            for j in 0..=i {
                information[(i, j)] = -patch.curvature(i, j) * scale(i, j);
                information[(j, i)] = information[(i, j)];
            }
        }
        // A little more makes a flat direction invertible, in spite of rounding.
        let ridge = SMatrix::identity() * 1e-9 * (1.0 + information.amax());
        let information = without_negative_curvature(information + ridge) + ridge;
        let row = |i| std::array::from_fn(|j| information[(i, j)] / scale(i, j));
        Score {
            value: patch.value(),
            gradient: patch.gradient(),
            information: std::array::from_fn(row),
        }
    }

    #[inline]
    fn log_likelihood(&self, at: [f64; N], child: &Child) -> f64 {
        child.surface().spline.near(at).value()
    }

    fn log_likelihoods(&self, points: &[[f64; N]], child: &Child) -> Vec<f64> {
        child.surface().spline.values(points)
    }

    fn depends_on(&self, place: usize, child: &Child) -> bool {
        child.table.fine.axes[place].intervals > 0
    }

    #[inline]
    fn gradient(&self, at: [f64; N], child: &Child) -> (f64, [f64; N]) {
        let patch = child.surface().spline.near(at);
        (patch.value(), patch.gradient())
    }

    fn starts(&self, child: &Child) -> Vec<[f64; N]> {
        // With few trials, the likeliest node may be at the far end of a ridge.
        let best = &child.surface().highest.at;
        let within =
            |i: usize| best[i].clamp(self.parameters[i].bounds.0, self.parameters[i].bounds.1);
        vec![std::array::from_fn(within), self.parameters.map(|parameter| parameter.at_centre())]
    }

    fn generator(&self, at: [f64; N], like: &Child) -> impl Fn(&mut Stream) -> Child + Sync {
        move |rng| {
            let answers = like.predict(at).generate(rng).expect(UNCANCELLED);
            Child { answers: answers.into(), table: like.table.clone(), surface: OnceLock::new() }
        }
    }

    fn terms(&self, at: [f64; N], child: &Child) -> Vec<Term> {
        child.predict(at).terms().expect(UNCANCELLED)
    }

    fn expected(&self, at: [f64; N], child: &Child, xs: &[f64]) -> Option<Vec<f64>> {
        Some(xs.iter().copied().map(self.curve(at, child)).collect())
    }

    fn summaries(&self, group: &[&Child]) -> Vec<Summary> {
        summaries::summaries(group.iter().map(|child| child.answers()))
    }
}

impl<const N: usize> SingleFit<N> for TheoryLikelihood<N> {
    const INTERVALS: Intervals = Intervals::Profile;
    const TOLERANCES: Tolerances = Tolerances { survey: 1e-4, exact: 1e-8, refit: 1e-4 };

    fn name(&self) -> &str {
        &self.theory.name
    }

    fn trials(&self, child: &Child) -> u64 {
        child.answers.trials()
    }

    fn observed(&self, child: &Child) -> Vec<Observed> {
        child.answers.observed()
    }

    /// The expected accuracy at the lengths that were tested, and straight lines between.
    fn curve(&self, at: [f64; N], child: &Child) -> impl Fn(f64) -> f64 {
        let lengths = child.predict(at).by_length().expect(UNCANCELLED);
        move |x| {
            let point = |(&seconds, tally): (&u32, &super::answers::Tally)| {
                (f64::from(seconds), tally.correct / tally.trials)
            };
            let before = lengths.range(..=x as u32).next_back().map(point);
            let after = lengths.range(x as u32 + 1..).next().map(point);
            match before.zip(after) {
                Some(((x0, y0), (x1, y1))) => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
                None => before.or(after).map_or(0.0, |(_, accuracy)| accuracy),
            }
        }
    }

    fn judge(&self, optimum: &Optimum<N>, child: &Child) -> Verdict {
        let surface = child.surface().spline.on_grid(&child.table.fine.axes);
        Verdict::Fitted(identification::status(&self.theory, &child.answers, optimum, &surface))
    }
}
