//! Whether responding really rises to a fitted peak and falls from it.
//!
//! Responses come in bouts, so a likelihood takes one long bout for a peak. Trials are independent,
//! so this test asks whether the trials agree.

use std::ops::Range;

use dopatime_infer::stats::{Moments, critical_t};

use super::bins::{Bins, Block};
use super::models::Landmarks;

/// The one-sided p-value that the rise and the fall must each reach, for a peak as wide as the trial.
/// The peak was put where the data favour it most, so this is shared among the places it could have had.
const LEVEL: f64 = 0.04;
/// However wide a peak is, it is taken to have had at least four places.
const WIDEST: f64 = 0.25;
/// A flank's middle is this many of the peak's widths away, if the trial is long enough.
const DISTANCE: f64 = 1.5;

/// Whether the trials have reliably more responses at the `peak` than both before it and after it.
/// A rate that only rises, or only falls, fails on one side whatever its shape.
pub(super) fn rises_and_falls(bins: &Bins, peak: Landmarks) -> bool {
    let nearer_end = peak.time.min(1.0 - peak.time);
    let level = LEVEL * peak.width.min(WIDEST);
    let exceeds_flank = |direction: f64, room: f64| {
        // The stretches are equally long, so that with no peak either is as likely to have more.
        let length = peak.width.min(room / 2.0).min(2.0 * nearer_end);
        let distance = (DISTANCE * peak.width).min(room - length / 2.0);
        let top = stretch(bins, peak.time, length);
        let flank = stretch(bins, peak.time + direction * distance, length);
        let excesses = bins.blocks.iter().filter_map(|block| excess(block, &top, &flank));
        is_above_zero(excesses.collect(), level)
    };
    exceeds_flank(-1.0, peak.time) && exceeds_flank(1.0, 1.0 - peak.time)
}

/// The bins of a stretch of time, of which there is at least one. Times are shares of the trial.
fn stretch(bins: &Bins, middle: f64, length: f64) -> Range<usize> {
    let total = bins.times.len();
    let count = ((length * total as f64).round() as usize).clamp(1, total);
    let first = bins.times.partition_point(|time| time.share < middle - length / 2.0);
    let first = first.min(total - count);
    first..first + count
}

/// The root of a block's count at the `top` less that on the `flank`, if both were watched. Roots keep
/// one long bout from outweighing the other trials.
fn excess(block: &Block, top: &Range<usize>, flank: &Range<usize>) -> Option<f64> {
    let watched = |bins: &Range<usize>| block.watched[bins.clone()].iter().sum::<f64>();
    let shorter = watched(top).min(watched(flank));
    let root_count = |bins: &Range<usize>| {
        let count: f64 = block.counts[bins.clone()].iter().sum();
        (count * shorter / watched(bins)).sqrt()
    };
    (shorter > 0.0).then(|| root_count(top) - root_count(flank))
}

/// Student's test, at a one-sided `level`.
fn is_above_zero(excesses: Moments, level: f64) -> bool {
    let trials = excesses.count;
    // A few small counts can agree exactly by chance, which must not make them certain.
    let variance = excesses.variance() + trials.recip();
    trials > 1.0
        && excesses.mean > critical_t(2.0 * level, trials - 1.0) * (variance / trials).sqrt()
}
