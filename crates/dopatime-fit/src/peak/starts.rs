//! Where a peak may be: stretches of time that stand out from their flanks.

use super::bins::Bins;

/// The most stretches that are searched from.
const MOST: usize = 3;

/// A guess at a peak. Times are shares of the longest trial.
#[derive(Clone, Copy, Debug)]
pub(super) struct Guess {
    pub centre: f64,
    pub width: f64,
    /// In units of the mean rate.
    pub height: f64,
}

impl Guess {
    fn resembles(&self, other: &Self) -> bool {
        (self.centre - other.centre).abs() < 0.7 * self.width.max(other.width)
            && (self.width / other.width).ln().abs() < 1.7
    }
}

/// The sum of the values before each place.
fn running_sums(values: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0];
    for value in values {
        sums.push(sums[sums.len() - 1] + value);
    }
    sums
}

/// Stretches of many widths, each with its excess of responses over its flanks in standard errors.
fn stretches(bins: &Bins) -> Vec<(f64, Guess)> {
    let counts = running_sums(&bins.whole.counts);
    let watched = running_sums(&bins.whole.watched);
    let mean_rate = bins.mean_rate();
    let total = bins.times.len();
    let mut stretches = Vec::new();
    for span in (1..8).map(|power| (total >> power).max(1)) {
        for from in (0..=total - span).step_by(span.div_ceil(8)) {
            let to = from + span;
            let left = from.saturating_sub(span);
            let right = (to + span).min(total);
            let inside = counts[to] - counts[from];
            let with_flanks = counts[right] - counts[left];
            let time = watched[to] - watched[from];
            let share = time / (watched[right] - watched[left]);
            let excess =
                (inside - share * with_flanks) / (with_flanks * share * (1.0 - share)).sqrt();
            if excess > 0.0 {
                let centre = bins.times[from].share.midpoint(bins.times[to - 1].share);
                let width = span as f64 / total as f64;
                stretches
                    .push((excess, Guess { centre, width, height: inside / time / mean_rate }));
            }
        }
    }
    stretches
}

/// The likeliest peaks that are unlike each other, and last a broad one.
pub(super) fn guesses(bins: &Bins) -> Vec<Guess> {
    let mut stretches = stretches(bins);
    stretches.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let greatest = stretches.first().map_or(0.0, |&(excess, _)| excess);
    let mut guesses: Vec<Guess> = Vec::new();
    for (_, guess) in stretches.into_iter().take_while(|&(excess, _)| excess > 0.3 * greatest) {
        if guesses.len() < MOST && !guesses.iter().any(|known| known.resembles(&guess)) {
            guesses.push(guess);
        }
    }
    guesses.push(Guess { centre: 0.4, width: 0.6, height: 1.5 });
    guesses
}
