//! The paths that dopamine may take through ordered trials, after a warm-up or a missing answer.
//!
//! Known answers move every path alike, and decay draws them together until they are one. So this
//! is the [forward recursion](super::forward) with no rounding to levels between trials, and it
//! needs only one product for each path, trial and node.

use std::collections::BTreeMap;
use std::ops::Range;

use dopatime_math::lanes::VectorLevel;
use dopatime_math::{Stopped, ln};

use super::answers::Answer;
use super::chances::LengthChances;
use super::dopamine::{Dynamics, Level};
use super::forward::Forward;
use super::grid::add_scaled;

/// Paths are one when they are within this share of 1 + D. Levels are no closer.
const AS_ONE: f64 = 0.02;
/// The product of so many chances is within the range of single precision.
const TRIALS_TOGETHER: usize = 5;

#[derive(Debug)]
struct Path {
    dopamine: f64,
    /// At each node, the chance of this path together with the answers so far.
    chances: Vec<f64>,
}

/// Multiplies some `products` by the chances of an answer, which is right with the chances `q`.
fn multiply(products: &mut [f32], q: &[f32], correct: bool) {
    VectorLevel::default().run_loops(
        #[inline(always)]
        || {
            for (product, &q) in products.iter_mut().zip(q) {
                *product *= if correct { q } else { 1.0 - q };
            }
        },
    );
}

/// At least one path.
#[derive(Debug)]
pub(super) struct Paths(Vec<Path>);

impl From<&Forward> for Paths {
    /// A path starts at each simulated level, as chances are only interpolated between those.
    fn from(forward: &Forward) -> Self {
        let mut starts = BTreeMap::new();
        for (level, chances) in forward.levels() {
            for (simulated, share) in level.simulated() {
                let sums = starts.entry(simulated).or_insert_with(|| vec![0.0; chances.len()]);
                add_scaled(sums, share, chances);
            }
        }
        let path = |(level, chances): (Level, _)| Path { dopamine: level.dopamine(), chances };
        Self(starts.into_iter().map(path).collect())
    }
}

impl Paths {
    /// When `dopamine` is known, at so many `nodes`.
    pub fn known(dopamine: f64, nodes: usize) -> Self {
        Self(vec![Path { dopamine, chances: vec![1.0; nodes] }])
    }

    /// How many of some `trials` to take next: a few known answers, or one missing one.
    pub fn stride(trials: &[Answer]) -> usize {
        let known = trials.iter().take(TRIALS_TOGETHER).take_while(|trial| trial.correct.is_some());
        known.count().max(1)
    }

    /// After one [`stride`](Self::stride) of `trials`, given the table's `chances` for each, at these
    /// `nodes`. A missing answer splits each path in two.
    pub fn after(
        &self,
        trials: &[Answer],
        chances: &[LengthChances],
        nodes: Range<usize>,
        dynamics: Dynamics,
    ) -> Result<Self, Stopped> {
        let guesses: &[bool] = if trials[0].correct.is_some() { &[false] } else { &[false, true] };
        let mut after = Self(Vec::new());
        let mut products = vec![1.0; nodes.len()];
        for &guess in guesses {
            for path in &self.0 {
                let mut dopamine = path.dopamine;
                products.fill(1.0);
                for (trial, chances) in trials.iter().zip(chances) {
                    let correct = trial.correct.unwrap_or(guess);
                    let q = &chances.at(Level::nearest(dopamine))?.correct[nodes.clone()];
                    multiply(&mut products, q, correct);
                    dopamine = dynamics.after(dopamine, trial.seconds, correct);
                }
                after.add(dopamine, &path.chances, &products);
            }
        }
        Ok(after)
    }

    /// Adds a path whose chances are those `before` times some `products`. It joins any that is close.
    fn add(&mut self, dopamine: f64, before: &[f64], products: &[f32]) {
        let is_close = |path: &Path| (path.dopamine - dopamine).abs() < AS_ONE * (1.0 + dopamine);
        let place = self.0.iter().position(is_close).unwrap_or_else(|| {
            self.0.push(Path { dopamine, chances: vec![0.0; before.len()] });
            self.0.len() - 1
        });
        let path = &mut self.0[place];
        path.dopamine = path.dopamine.midpoint(dopamine);
        VectorLevel::default().run_loops(
            #[inline(always)]
            || {
                for ((sum, before), &product) in path.chances.iter_mut().zip(before).zip(products) {
                    *sum += before * f64::from(product);
                }
            },
        );
    }

    /// The dopamine, if only one path is left.
    pub fn dopamine(&self) -> Option<f64> {
        (self.0.len() == 1).then(|| self.0[0].dopamine)
    }

    /// At each node, the chance of the answers so far, whatever the path.
    fn total(&self) -> Vec<f64> {
        let mut total = self.0[0].chances.clone();
        self.0[1..].iter().for_each(|path| add_scaled(&mut total, 1.0, &path.chances));
        total
    }

    /// The logarithm of that.
    pub fn log_total(&self) -> Vec<f64> {
        let mut logs = self.total();
        // An eighth root is within the range of single precision, whose logarithm is vectorised.
        VectorLevel::default().run_loops(
            #[inline(always)]
            || {
                logs.iter_mut()
                    .for_each(|x| *x = 8.0 * f64::from(ln(x.sqrt().sqrt().sqrt() as f32)))
            },
        );
        logs
    }

    /// Divides by the total, so that the chances are given the answers so far.
    pub fn normalise(&mut self) {
        let total = self.total();
        for path in &mut self.0 {
            path.chances.iter_mut().zip(&total).for_each(|(chance, total)| *chance /= total);
        }
    }
}
