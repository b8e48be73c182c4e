//! Maximum likelihood for counts, by Fisher scoring with damping and bounds.
//!
//! It needs about five evaluations from a good start, where a search without derivatives needs a
//! hundred. That is most of why the bootstraps are fast.

/// A log-likelihood at one point, with its gradient and its information matrix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Local<const N: usize> {
    pub value: f64,
    pub slope: [f64; N],
    /// Only the lower triangle is used.
    pub information: [[f64; N]; N],
}

/// An expected count is never less than this, so that its logarithm and reciprocal stay finite.
pub(crate) const LEAST: f64 = 1e-140;

/// The information about a mean in one count.
///
/// Where little is expected, 1/mean would be huge, and would pin a lapse or a base rate to zero.
#[inline]
pub(crate) fn information(observed: f64, expected: f64) -> f64 {
    const SMALL: f64 = 0.05;
    if expected > SMALL { expected.recip() } else { (observed / expected.powi(2)).max(1.0 / SMALL) }
}

impl<const N: usize> Local<N> {
    pub const ZERO: Self = Self { value: 0.0, slope: [0.0; N], information: [[0.0; N]; N] };

    /// Adds a term, given its `score` and `information` for a mean that has these `derivatives`.
    #[inline]
    pub fn add(&mut self, score: f64, information: f64, derivatives: [f64; N]) {
        for (i, &first) in derivatives.iter().enumerate() {
            self.slope[i] += score * first;
            for (j, &second) in derivatives[..=i].iter().enumerate() {
                self.information[i][j] += information * first * second;
            }
        }
    }

    /// The step to the top of the local parabola, by Cholesky's method. What is `held` stays.
    fn step(&self, held: [bool; N], damping: f64) -> [f64; N] {
        let (mut root, mut step) = ([[0.0; N]; N], [0.0; N]);
        let free = || (0..N).filter(|&i| !held[i]);
        for i in free() {
            for j in free().take_while(|&j| j < i) {
                let known: f64 = (0..j).map(|k| root[i][k] * root[j][k]).sum();
                root[i][j] = (self.information[i][j] - known) / root[j][j];
            }
            let own = self.information[i][i] * (1.0 + damping) + 1e-30;
            let known: f64 = (0..i).map(|k| root[i][k] * root[i][k]).sum();
            root[i][i] = (own - known).max(1e-12 * own).sqrt();
            let known: f64 = (0..i).map(|k| root[i][k] * step[k]).sum();
            step[i] = (self.slope[i] - known) / root[i][i];
        }
        for i in free().rev() {
            let known: f64 = (i + 1..N).map(|k| root[k][i] * step[k]).sum();
            step[i] = (step[i] - known) / root[i][i];
        }
        step
    }
}

/// The top of a hill.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summit<const N: usize> {
    pub at: [f64; N],
    pub value: f64,
}

impl<const N: usize> Summit<N> {
    /// The first of the highest.
    pub fn highest(summits: impl IntoIterator<Item = Self>) -> Self {
        let higher =
            |best: Self, next: Self| if next.value > best.value + 1e-10 { next } else { best };
        summits.into_iter().reduce(higher).expect("there is a start")
    }
}

/// The tolerance of a fit, in log-likelihood.
pub(crate) const EXACT: f64 = 1e-13;
/// The tolerance of a resample's fit, which is about a hundredth of a standard error.
pub(crate) const ROUGH: f64 = 1e-4;

/// Climbs from `start`, within `bounds`, until less than `tolerance` is left to gain.
///
/// Coordinates must be scaled so that a change of 1 is a long way.
pub(crate) fn climb<const N: usize>(
    start: [f64; N],
    bounds: &[(f64, f64); N],
    tolerance: f64,
    mut evaluate: impl FnMut([f64; N]) -> Local<N>,
) -> Summit<N> {
    let mut at: [f64; N] = std::array::from_fn(|i| start[i].clamp(bounds[i].0, bounds[i].1));
    let (mut here, mut damping, mut reach) = (evaluate(at), 0.0_f64, 1.0_f64);
    for _ in 0..300 {
        let edge = |i: usize, way: f64| if way < 0.0 { bounds[i].0 } else { bounds[i].1 };
        let blocked = |i: usize, way: f64| way != 0.0 && at[i] == edge(i, way);
        let mut held: [bool; N] = std::array::from_fn(|i| blocked(i, here.slope[i]));
        let mut step = here.step(held, damping);
        while let Some(i) = (0..N).find(|&i| blocked(i, step[i])) {
            held[i] = true;
            step = here.step(held, damping);
        }
        let rise: f64 = (0..N).map(|i| step[i] * here.slope[i]).sum();
        if rise.is_nan() || rise * (1.0 + damping) < tolerance || reach < 1e-10 {
            break;
        }

        let room =
            |i: usize| if step[i] == 0.0 { f64::MAX } else { (edge(i, step[i]) - at[i]) / step[i] };
        let length = step.iter().fold(0.0, |longest: f64, x| longest.max(x.abs()));
        let share = (0..N).map(room).fold((reach / length).min(1.0), f64::min);
        let next = std::array::from_fn(|i| match room(i) <= share {
            true => edge(i, step[i]),
            false => (at[i] + share * step[i]).clamp(bounds[i].0, bounds[i].1),
        });
        let (there, promised) = (evaluate(next), share * rise * (1.0 - share / 2.0));
        let gained = there.value - here.value;
        // A move too small to show in the value, such as the last hair to a bound, is taken on trust.
        let trusted = promised < 1e-13 * here.value.abs();
        if gained > 0.25 * promised || trusted {
            (damping, reach) = (if gained > 0.6 * promised { damping / 8.0 } else { damping }, 1.0);
        } else {
            (damping, reach) = ((damping * 6.0).max(1e-3), share * length / 2.0);
        }
        if gained > 0.0 || trusted {
            (at, here) = (next, there);
        }
        if trusted && share == 1.0 {
            break;
        }
    }
    Summit { at, value: here.value }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn least_squares_on_a_curved_valley_ends_at_the_known_answer() {
        let rosenbrock = |[x, y]: [f64; 2]| {
            let mut local = Local::ZERO;
            for (miss, derivatives) in
                [(10.0 * (x * x - y), [-20.0 * x, 10.0]), (1.0 - x, [1.0, 0.0])]
            {
                local.value -= miss * miss / 2.0;
                local.add(miss, 1.0, derivatives);
            }
            local
        };
        for (highest, [x, y]) in [(5.0, [1.0, 1.0]), (0.5, [0.5, 0.25])] {
            let top = climb([-1.2, 1.0], &[(-5.0, highest), (-5.0, 5.0)], EXACT, rosenbrock).at;
            assert!((top[0] - x).abs() + (top[1] - y).abs() < 1e-5, "{top:?}");
        }
    }
}
