//! The search for a psychometric function's greatest likelihood.

use super::{Count, Curve, Lapse, MAX_LAPSE, SPREADS, Shape, Spread};
use crate::climb::{LEAST, Local, ROUGH, Summit, climb, information};
use crate::stats::Z_95;

/// k·ln(p), which is 0 when k is.
#[inline]
pub(super) fn log_term(count: f64, chance: f64) -> f64 {
    if count > 0.0 { count * chance.max(LEAST).ln() } else { 0.0 }
}

/// The limit of any shape as its spread goes to 0. It is 0 below a duration and 1 above it, and
/// can have any value there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    /// The duration of the step, or the middle of the gap that it is in.
    pub location: f64,
    pub lapse: f64,
    pub value: f64,
    /// The ratio of the durations on either side, as a logarithm.
    gap: f64,
}

/// A model's search over (ln m, ln s, lapse).
pub(super) struct Search {
    pub shape: Shape,
    pub bounds: [(f64, f64); 3],
}

impl Search {
    /// For `counts` at two durations or more.
    pub fn new(shape: Shape, lapse: Lapse, counts: &[Count]) -> Self {
        let (shortest, longest) = (counts[0].duration, counts[counts.len() - 1].duration);
        let lapses = match lapse {
            Lapse::Free => (0.0, MAX_LAPSE),
            Lapse::Fixed(lapse) => (lapse, lapse),
        };
        let locations = ((shortest / 20.0).ln(), (longest * 20.0).ln());
        Self { shape, bounds: [locations, (SPREADS.0.ln(), SPREADS.1.ln()), lapses] }
    }

    pub fn curve(&self, [location, spread, lapse]: [f64; 3]) -> Curve {
        Curve { shape: self.shape, location: location.exp(), spread: spread.exp(), lapse }
    }

    fn local(&self, counts: &[Count], at: [f64; 3]) -> Local<3> {
        let Curve { location, spread, lapse, .. } = self.curve(at);
        let spread = Spread::new(self.shape, spread);
        let (mut local, kept) = (Local::ZERO, 1.0 - lapse);
        for &Count { duration, long, total } in counts {
            let f = self.shape.at(duration / location, spread);
            let [p, q] = [f.long, f.short].map(|f| (lapse / 2.0 + kept * f).max(LEAST));
            let short = total - long;
            local.value += log_term(long, p) + log_term(short, q);
            let weight =
                total * total * (information(long, total * p) + information(short, total * q));
            local.add(
                long / p - short / q,
                weight,
                [-kept * f.slope, kept * f.by_spread, 0.5 - f.long],
            );
        }
        local
    }

    pub fn climb(&self, counts: &[Count], start: [f64; 3], tolerance: f64) -> Summit<3> {
        climb(start, &self.bounds, tolerance, |at| self.local(counts, at))
    }

    /// Every step, the likeliest first.
    pub fn steps(&self, counts: &[Count]) -> Vec<Step> {
        let (least, most) = self.bounds[2];
        let all: f64 = counts.iter().map(|count| count.total).sum();
        // The answers on the wrong side of a step that is below every duration.
        let mut errors: f64 = counts.iter().map(|count| count.total - count.long).sum();
        let sides = |errors: f64, trials: f64| {
            let lapse = (2.0 * errors / trials).clamp(least, most);
            (lapse, log_term(errors, lapse / 2.0) + log_term(trials - errors, 1.0 - lapse / 2.0))
        };
        let mut steps = Vec::with_capacity(2 * counts.len());
        for (index, &Count { duration, long, total }) in counts.iter().enumerate() {
            let (before, after) =
                (counts[index.saturating_sub(1)], counts[(index + 1).min(counts.len() - 1)]);
            errors -= total - long;
            let ((lapse, value), share) = (sides(errors, all - total), long / total);
            if lapse / 2.0 < share && share < 1.0 - lapse / 2.0 {
                let value = value + log_term(long, share) + log_term(total - long, 1.0 - share);
                let gap = (after.duration / before.duration).ln() / 2.0;
                steps.push(Step { location: duration, lapse, value, gap });
            }
            errors += long;
            if after.duration > duration {
                let ((lapse, value), gap) = (sides(errors, all), (after.duration / duration).ln());
                steps.push(Step { location: duration.midpoint(after.duration), lapse, value, gap });
            }
        }
        steps.sort_by(|a, b| b.value.total_cmp(&a.value));
        steps
    }

    /// The highest summit from starts of both kinds that lapses allow: a gradual curve that explains
    /// the errors itself, and steep ones that leave them to lapses.
    pub fn best(&self, counts: &[Count], steps: &[Step]) -> Summit<3> {
        // Spearman and Kärber's mean and variance, of the curve read as a distribution function.
        let (first, last) = (counts[0].duration.ln(), counts[counts.len() - 1].duration.ln());
        let (mut mean, mut square) = (0.0, 0.0);
        for [a, b] in counts.array_windows() {
            let (from, to) = (a.duration.ln() - first, b.duration.ln() - first);
            let short = 1.0 - (a.long + b.long) / (a.total + b.total);
            mean += short * (to - from);
            square += short * (to * to - from * from);
        }
        let spread = (square - mean * mean).max(((last - first) / 20.0).powi(2)).sqrt();
        let gradual = [(1.3, 0.0), (0.6, 0.1), (1.0, MAX_LAPSE)]
            .map(|(wider, lapse)| [first + mean, (wider * spread).ln(), lapse]);
        let steep = steps
            .iter()
            .take(3)
            .map(|step| [step.location.ln(), (0.5 * step.gap).max(spread / 8.0).ln(), step.lapse]);
        // Many errors make many hills.
        let noisy = steps[0].lapse >= self.bounds[2].1.min(0.15);
        let more = steps.iter().take(if noisy { 6 } else { 0 }).flat_map(|step| {
            [0.25, 0.7].map(|narrower| [step.location.ln(), (narrower * spread).ln(), step.lapse])
        });
        let aside = [
            (-0.5, 0.6, MAX_LAPSE),
            (0.5, 0.6, MAX_LAPSE),
            (0.0, 0.35, MAX_LAPSE),
            (-0.5, 4.0, 0.0),
        ]
        .into_iter()
        .filter(|_| noisy);
        let aside = aside.map(|(shift, wider, lapse)| {
            [first + mean + shift * spread, (wider * spread).ln(), lapse]
        });
        let starts = gradual.into_iter().chain(steep).chain(more).chain(aside);
        // Without lapses one hill is all that has ever been found, and for three shapes all there is.
        let tried = if self.bounds[2].1 > 0.0 { usize::MAX } else { 1 };
        Summit::highest(starts.take(tried).map(|start| self.climb(counts, start, ROUGH / 100.0)))
    }

    /// The lapse rates that the likelihood does not rule out at 95%.
    ///
    /// A bootstrap will not do: from a fitted rate of 0 it draws no lapses, and is falsely certain.
    pub fn lapse_interval(&self, counts: &[Count], summit: Summit<3>) -> (f64, f64) {
        let allowed = |lapse: f64| {
            let fixed = Self { bounds: [self.bounds[0], self.bounds[1], (lapse, lapse)], ..*self };
            fixed.climb(counts, summit.at, ROUGH).value > summit.value - Z_95 * Z_95 / 2.0
        };
        let end = |bound: f64| {
            let halve = |(inside, outside): (f64, f64), _| match inside.midpoint(outside) {
                middle if allowed(middle) => (middle, outside),
                middle => (inside, middle),
            };
            if allowed(bound) { bound } else { (0..14).fold((summit.at[2], bound), halve).1 }
        };
        (end(0.0), end(MAX_LAPSE))
    }

    /// The fit to counts that were drawn from the curve `at`.
    pub fn refit(&self, counts: &[Count], at: [f64; 3]) -> Summit<3> {
        let ([location, spread, lapse], (least, most)) = (at, self.bounds[2]);
        let other_kind = match lapse > 0.0 {
            true => [location, spread + 0.4, 0.0],
            false => [location, spread - 0.4, 0.08],
        };
        let starts = [Some(at), (least < most).then_some(other_kind)].into_iter().flatten();
        Summit::highest(starts.map(|start| self.climb(counts, start, ROUGH)))
    }
}
