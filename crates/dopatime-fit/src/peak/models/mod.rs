//! The shapes of the peak. A new one is a file, and a line in the list below.

pub(super) mod accumulator;
pub(super) mod gaussian;
mod log_gamma;

use dopatime_infer::Parameter;

use super::bins::Time;
use super::starts::Guess;

crate::registry::models! {
    /// The shape in rate(t) = base + ramp·t + gain·shape(t).
    Shape of peak, as with_peak {
        /// The chance that the accumulator's gamma limit is within G·memory of memory.
        Accumulator = "accumulator" in accumulator,
        /// A Gaussian of height 1.
        Gaussian = "gaussian" in gaussian,
    }
}

/// A Gaussian's width at half height, in standard deviations.
pub(super) const HALF_HEIGHT: f64 = 2.354_820_045_030_949;

/// A shape's coordinates: its location, its spread, and any window.
pub(super) type Form = [f64; 3];

/// Where a peak is highest, and its width at half that height.
#[derive(Clone, Copy, Debug)]
pub(super) struct Landmarks {
    pub time: f64,
    pub width: f64,
}

/// A shape with its parameters' values. Times are shares of the longest trial.
pub(super) trait Peak: Sized {
    /// What it reports beyond the peak's time, width and height.
    const ESTIMATES: &[&str] = &[];

    /// Its parameters, for bins that are twice `half_bin` wide.
    fn parameters(half_bin: f64) -> [Parameter; 3];

    /// Forms to search from, for a `guess` at the peak.
    fn starts(guess: Guess) -> Vec<Form>;

    /// The shape, for its heights alone.
    fn new(form: Form) -> Self;

    /// The shape, for its derivatives too.
    fn with_derivatives(form: Form) -> Self {
        Self::new(form)
    }

    /// Its height, and the derivatives of that by its coordinates.
    fn at(&self, time: Time) -> (f64, Form);

    fn landmarks(&self) -> Landmarks;

    /// The values of [`ESTIMATES`](Self::ESTIMATES), for a longest trial of this `length`.
    fn estimates(_form: Form, _length: f64) -> Vec<f64> {
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<P: Peak>(form: Form) {
        let height = |form: Form, time: f64| P::new(form).at(Time::new(time)).0;
        let peak = P::with_derivatives(form);
        let times = (1..20_000).map(|i| f64::from(i) / 2e4);
        let curve: Vec<_> = times.map(|time| (time, peak.at(Time::new(time)).0)).collect();
        let &(time, highest) = curve.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        let width = curve.iter().filter(|point| point.1 > highest / 2.0).count() as f64 / 2e4;
        let found = peak.landmarks();
        assert!((found.time - time).abs() < 1e-4 && (found.width - width).abs() < 1e-4);

        for (i, time) in (0..3).flat_map(|i| [0.2, 0.31, 0.45].map(|time| (i, time))) {
            let mut moved = form;
            moved[i] += 1e-7;
            let change = (height(moved, time) - height(form, time)) / 1e-7;
            assert!((change - peak.at(Time::new(time)).1[i]).abs() < 1e-4, "{form:?} {i}");
        }
    }

    #[test]
    fn landmarks_and_derivatives_agree_with_the_heights() {
        check::<gaussian::Gaussian>([0.3_f64.ln(), -3.0, 0.0]);
        check::<accumulator::Accumulator>([0.3_f64.ln(), -1.5, 0.09]);
    }
}
