//! What a curve's intervals must allow for beyond the resampling of its trials.
//!
//! A curve's tails hang on rare early and late trials. A session that lacks them, or whose base and
//! ramp absorb them, gives too sharp a peak, and so does every resample of it. The factors here are
//! set by simulation, which `examples/peak.rs` repeats.

use dopatime_infer::Fit;
use dopatime_infer::stats::Z_95;

use super::bins::Bins;

/// A kind of trial that a session does not have may still come this often in sessions of its size.
const UNSEEN_TRIALS: f64 = 3.0;
/// Each side of a curve's band is stretched by this factor.
const BAND: f64 = 1.5;

/// Widens the intervals and the band of a `fit` to these `bins`.
pub(super) fn widen(fit: &mut Fit, bins: &Bins) {
    let mean_rate = bins.mean_rate() / bins.length;
    let unseen_rate = mean_rate * UNSEEN_TRIALS / bins.trials as f64;
    for estimate in &mut fit.estimates {
        // Resamples whose base or ramp is always 0 do not make it certain.
        let unseen = match &*estimate.name {
            "base" => unseen_rate,
            "ramp" => 2.0 * unseen_rate / bins.length,
            _ => 0.0,
        };
        estimate.se = estimate.se.map(|se| se.max(unseen / (2.0 * Z_95)));
        let (Some(value), Some((low, high))) = (estimate.value, &mut estimate.interval) else {
            continue;
        };
        match &*estimate.name {
            "width" | "width_over_peak" => *high = stretched(value, *high, 1.5),
            "cv" => *high = stretched(value, *high, 2.5),
            "generalisation" => *low = stretched(value, *low, 2.0),
            "base" | "ramp" => *high = stretched(value, *high, 1.5).max(unseen),
            _ => {}
        }
    }
    for point in fit.curve.iter_mut().chain(&mut fit.smooth) {
        if let Some((low, high)) = &mut point.band {
            *low = stretched(point.value, *low, BAND);
            *high = stretched(point.value, *high, BAND).max(unseen_rate);
        }
    }
}

/// An interval's `end`, so many `times` as far from its `value`, and not below 0.
fn stretched(value: f64, end: f64, times: f64) -> f64 {
    (value + times * (end - value)).max(0.0)
}
