//! Where to look for a psychometric function's greatest likelihood.

use dopatime_infer::log_term;

use super::counts::{Count, Counts};
use super::curve::MAX_LAPSE;

/// The limit of any shape as its spread goes to 0. It is 0 below a duration and 1 above it, and
/// can have any value there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    /// The duration of the step, or the middle of the gap that it is in.
    pub location: f64,
    pub lapse: f64,
    pub log_likelihood: f64,
    /// The ratio of the durations on either side, as a logarithm.
    gap: f64,
}

/// Every step with a lapse rate within `lapses`, the likeliest first. There are two durations or more.
pub(super) fn steps(counts: &Counts, lapses: (f64, f64)) -> Vec<Step> {
    let rows = &counts.rows;
    let trials = counts.sum(|count| count.total);
    // The best lapse rate for so many answers on the wrong side, and their log-likelihood.
    let as_lapses = |errors: f64, trials: f64| {
        let lapse = (2.0 * errors / trials).clamp(lapses.0, lapses.1);
        (lapse, log_term(errors, lapse / 2.0) + log_term(trials - errors, 1.0 - lapse / 2.0))
    };
    // The step starts below every duration, where each short answer is an error.
    let mut errors = counts.sum(Count::short);
    let mut steps = Vec::with_capacity(2 * rows.len());
    for (index, count) in rows.iter().enumerate() {
        let before = rows[index.saturating_sub(1)].duration;
        let after = rows[(index + 1).min(rows.len() - 1)].duration;

        // A step at this duration, where it takes the observed share.
        errors -= count.short();
        let (lapse, elsewhere) = as_lapses(errors, trials - count.total);
        let share = count.long / count.total;
        if lapse / 2.0 < share && share < 1.0 - lapse / 2.0 {
            let log_likelihood =
                elsewhere + log_term(count.long, share) + log_term(count.short(), 1.0 - share);
            let gap = (after / before).ln() / 2.0;
            steps.push(Step { location: count.duration, lapse, log_likelihood, gap });
        }

        // A step between this duration and the next.
        errors += count.long;
        if after > count.duration {
            let (lapse, log_likelihood) = as_lapses(errors, trials);
            let gap = (after / count.duration).ln();
            steps.push(Step {
                location: count.duration.midpoint(after),
                lapse,
                log_likelihood,
                gap,
            });
        }
    }
    steps.sort_by(|a, b| b.log_likelihood.total_cmp(&a.log_likelihood));
    steps
}

/// Spearman and Kärber's mean and SD of log duration, with the curve read as a distribution function.
fn spearman_karber(rows: &[Count]) -> (f64, f64) {
    let first = rows[0].duration.ln();
    let last = rows[rows.len() - 1].duration.ln();
    let mut mean = 0.0;
    let mut square = 0.0;
    for [a, b] in rows.array_windows() {
        let from = a.duration.ln() - first;
        let to = b.duration.ln() - first;
        let short = 1.0 - (a.long + b.long) / (a.total + b.total);
        mean += short * (to - from);
        square += short * (to * to - from * from);
    }
    let variance = (square - mean * mean).max(((last - first) / 20.0).powi(2));
    (first + mean, variance.sqrt())
}

/// Starts of both kinds that lapses allow: gradual curves that explain the errors themselves, and
/// steep ones that leave them to lapses. There are two durations or more.
pub(super) fn starts(counts: &Counts, lapses: (f64, f64)) -> Vec<[f64; 3]> {
    let (centre, sd) = spearman_karber(&counts.rows);
    let gradual =
        |shift: f64, wider: f64, lapse: f64| [centre + shift * sd, (wider * sd).ln(), lapse];
    let steep = |step: &Step, cv: f64| [step.location.ln(), cv.ln(), step.lapse];

    let mut starts = vec![gradual(0.0, 1.3, 0.0)];
    // Without lapses one maximum is all that has ever been found, and for three shapes all there is.
    if lapses.1 == 0.0 {
        return starts;
    }
    starts.extend([gradual(0.0, 0.6, 0.1), gradual(0.0, 1.0, MAX_LAPSE)]);
    let steps = steps(counts, lapses);
    starts.extend(steps.iter().take(3).map(|step| steep(step, (0.5 * step.gap).max(sd / 8.0))));

    // Many errors make many maxima.
    if steps[0].lapse >= lapses.1.min(0.15) {
        for step in steps.iter().take(6) {
            starts.extend([steep(step, 0.25 * sd), steep(step, 0.7 * sd)]);
        }
        starts.extend([
            gradual(-0.5, 0.6, MAX_LAPSE),
            gradual(0.5, 0.6, MAX_LAPSE),
            gradual(0.0, 0.35, MAX_LAPSE),
            gradual(-0.5, 4.0, 0.0),
        ]);
    }
    starts
}
