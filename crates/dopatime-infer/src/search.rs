//! Maximum likelihood by Fisher scoring, with damping and bounds.
//!
//! It needs about five evaluations from a good start, where a search without derivatives needs a
//! hundred. That is most of why the bootstraps are fast.

use nalgebra::allocator::Allocator;
use nalgebra::{Const, DefaultAllocator, Dim, OMatrix, OVector, SMatrix};

use crate::{Likelihood, Score};

const MAX_ITERATIONS: usize = 300;
/// Over a step this short, a log-likelihood is close to its quadratic approximation.
const SHORT_STEP: f64 = 0.03;

/// A maximum of a likelihood.
#[derive(Clone, Copy, Debug)]
pub struct Optimum<const N: usize> {
    /// Its coordinates.
    pub at: [f64; N],
    /// The log-likelihood there.
    pub value: f64,
}

/// Searches from `start`, within `bounds`, until less than `tolerance` is left to gain.
pub fn maximise<const N: usize>(
    start: [f64; N],
    bounds: &[(f64, f64); N],
    tolerance: f64,
    evaluate: impl FnMut([f64; N]) -> Score<N>,
) -> Optimum<N> {
    maximise_to(start, bounds, Tolerance::of(tolerance), evaluate)
}

fn maximise_to<const N: usize>(
    start: [f64; N],
    bounds: &[(f64, f64); N],
    tolerance: Tolerance,
    mut evaluate: impl FnMut([f64; N]) -> Score<N>,
) -> Optimum<N> {
    let (at, there) = ascend(start.into(), bounds, tolerance, |at| evaluate((*at).into()).into());
    Optimum { at: at.into(), value: there.value }
}

/// The first of the highest maxima that searches from `starts` reach.
pub(crate) fn maximise_from<const N: usize, L: Likelihood<N>>(
    model: &L,
    data: &L::Data,
    starts: impl IntoIterator<Item = [f64; N]>,
    bounds: &[(f64, f64); N],
    tolerance: Tolerance,
) -> Optimum<N> {
    let search = |start| maximise_to(start, bounds, tolerance, |at| model.score(at, data));
    let higher = |best: Optimum<N>, next: Optimum<N>| {
        if next.value > best.value + 1e-10 { next } else { best }
    };
    starts.into_iter().map(search).reduce(higher).expect("a likelihood has a start")
}

/// When a search ends.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    /// It ends when less than this is left to gain.
    pub gain: f64,
    /// Or when a step fails that promised less than this, the error of the function's own values.
    pub noise: f64,
    /// Or with a short step that promises less than this, which is taken to keep its promise.
    pub last_step: f64,
}

impl Tolerance {
    /// The search ends only when less than `gain` is left.
    pub fn of(gain: f64) -> Self {
        Self { gain, noise: 0.0, last_step: 0.0 }
    }
}

/// A function near a point: its value, gradient and information. [`Score`] for any dimension.
pub(crate) struct Quadratic<D: Dim>
where
    DefaultAllocator: Allocator<D> + Allocator<D, D>,
{
    pub value: f64,
    pub gradient: OVector<f64, D>,
    pub information: OMatrix<f64, D, D>,
}

impl<const N: usize> From<Score<N>> for Quadratic<Const<N>> {
    #[inline]
    fn from(score: Score<N>) -> Self {
        let information = SMatrix::from_fn(|i, j| score.information[i.max(j)][i.min(j)]);
        Self { value: score.value, gradient: score.gradient.into(), information }
    }
}

impl<D: Dim> Quadratic<D>
where
    DefaultAllocator: Allocator<D> + Allocator<D, D>,
{
    /// The step to its maximum in the coordinates that are not `held`, unless it has none.
    #[inline]
    fn step(&self, held: &OVector<bool, D>, damping: f64) -> Option<OVector<f64, D>> {
        let mut information = self.information.clone();
        let mut step = self.gradient.clone();
        for i in 0..step.len() {
            if held[i] {
                information.row_mut(i).fill(0.0);
                information.column_mut(i).fill(0.0);
                step[i] = 0.0;
            }
            // The last two terms keep a flat direction from making the matrix singular.
            information[(i, i)] = information[(i, i)] * (1.0 + damping + 1e-12) + 1e-30;
        }
        information.cholesky()?.solve_mut(&mut step);
        Some(step)
    }

    /// The same, holding each coordinate that is on a bound and would go past it.
    #[inline]
    fn step_within(
        &self,
        at: &OVector<f64, D>,
        bounds: &[(f64, f64)],
        damping: f64,
    ) -> Option<OVector<f64, D>> {
        let blocked = |i: usize, way: f64| way != 0.0 && at[i] == bound_ahead(bounds[i], way);
        let mut held = self.gradient.map_with_location(|i, _, slope| blocked(i, slope));
        loop {
            let step = self.step(&held, damping)?;
            match (0..step.len()).find(|&i| blocked(i, step[i])) {
                Some(i) => held[i] = true,
                None => return Some(step),
            }
        }
    }
}

fn bound_ahead((least, most): (f64, f64), way: f64) -> f64 {
    if way < 0.0 { least } else { most }
}

/// [`maximise`] in any dimension. It gives the best point, and the function there.
pub(crate) fn ascend<D: Dim>(
    start: OVector<f64, D>,
    bounds: &[(f64, f64)],
    tolerance: Tolerance,
    mut evaluate: impl FnMut(&OVector<f64, D>) -> Quadratic<D>,
) -> (OVector<f64, D>, Quadratic<D>)
where
    DefaultAllocator: Allocator<D> + Allocator<D, D>,
{
    let mut at = start.map_with_location(|i, _, x| x.clamp(bounds[i].0, bounds[i].1));
    let mut here = evaluate(&at);
    let mut damping = 0.0_f64;
    // The furthest that any coordinate may move in one step.
    let mut reach = 1.0_f64;
    for _ in 0..MAX_ITERATIONS {
        let Some(step) = here.step_within(&at, bounds, damping) else { break };
        let rise = step.dot(&here.gradient);
        if rise.is_nan() || rise * (1.0 + damping) < tolerance.gain || reach < 1e-10 {
            break;
        }

        // The share of the step that is taken stops at the reach, and at the first bound.
        let room = step.map_with_location(|i, _, way| {
            if way == 0.0 { f64::MAX } else { (bound_ahead(bounds[i], way) - at[i]) / way }
        });
        let length = step.amax();
        let share = room.min().min(reach / length).min(1.0);
        let next = step.map_with_location(|i, _, way| {
            if room[i] <= share {
                bound_ahead(bounds[i], way)
            } else {
                (at[i] + share * way).clamp(bounds[i].0, bounds[i].1)
            }
        });

        let promised = share * rise * (1.0 - share / 2.0);
        if promised < tolerance.last_step && share == 1.0 && damping == 0.0 && length < SHORT_STEP {
            here.value += promised;
            return (next, here);
        }

        let there = evaluate(&next);
        let gained = there.value - here.value;
        // A move too small to show in the value, such as the last hair to a bound, is taken on trust.
        let meets_bound = room.min() <= share;
        let trusted =
            promised < 1e-13 * here.value.abs() || (meets_bound && promised < tolerance.noise);
        let succeeded = gained > 0.25 * promised || trusted;
        if succeeded {
            reach = 1.0;
            if gained > 0.6 * promised {
                damping /= 8.0;
            }
        } else {
            reach = share * length / 2.0;
            damping = (damping * 6.0).max(1e-3);
        }
        if gained > 0.0 || trusted {
            at = next;
            here = there;
        }
        if (trusted && share == 1.0) || (!succeeded && promised < tolerance.noise) {
            break;
        }
    }
    (at, here)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn least_squares_on_a_curved_valley_ends_at_the_known_answer() {
        let rosenbrock = |[x, y]: [f64; 2]| {
            let mut score = Score::ZERO;
            for (miss, derivatives) in
                [(10.0 * (x * x - y), [-20.0 * x, 10.0]), (1.0 - x, [1.0, 0.0])]
            {
                score.value -= miss * miss / 2.0;
                score.add(miss, 1.0, derivatives);
            }
            score
        };
        for (highest, [x, y]) in [(5.0, [1.0, 1.0]), (0.5, [0.5, 0.25])] {
            let at = maximise([-1.2, 1.0], &[(-5.0, highest), (-5.0, 5.0)], 1e-13, rosenbrock).at;
            assert!((at[0] - x).abs() + (at[1] - y).abs() < 1e-5, "{at:?}");
        }
    }
}
