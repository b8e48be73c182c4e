//! Fits against exhaustive searches, reference values and known truths. All the data are synthetic.

mod any_data;
mod bisection;
mod bouts;
mod choice;
mod mfft;
mod peak;
mod peak_inference;
mod reproduction;

use dopatime_fit::Fit;
use dopatime_fit::infer::Likelihood;

/// Checks a model's gradient against differences of its log-likelihood.
#[track_caller]
fn assert_gradient<const N: usize, L: Likelihood<N>>(model: &L, at: [f64; N], data: &L::Data) {
    let (_, gradient) = model.gradient(at, data);
    for (index, slope) in gradient.into_iter().enumerate() {
        let moved = |step: f64| {
            let mut at = at;
            at[index] += step;
            model.log_likelihood(at, data)
        };
        let difference = (moved(1e-6) - moved(-1e-6)) / 2e-6;
        assert!((slope - difference).abs() < 1e-4 * slope.abs().max(1.0), "{index}: {slope}");
    }
}

/// Checks that each estimate and interval of the `second` fit is the `first`'s times its `factor`.
#[track_caller]
fn assert_scaled(first: &Fit, second: &Fit, factor: impl Fn(&str) -> f64) {
    for (first, second) in first.estimates.iter().zip(&second.estimates) {
        let [expected, found] = [first, second].map(|estimate| {
            let (low, high) = estimate.interval.unwrap();
            [estimate.value.unwrap(), low, high]
        });
        for (expected, found) in expected.into_iter().zip(found) {
            let miss = found / factor(&first.name) - expected;
            assert!(miss.abs() <= 1e-5 * expected.abs().max(0.01), "{first:?} {second:?}");
        }
    }
}
