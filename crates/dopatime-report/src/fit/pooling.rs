//! The mean data and the mean fitted curve of some sets.

use dopatime_fit::infer::stats::Moments;
use dopatime_fit::{CurveKind, Fit, Fitted, Observed, SetOverview};
use indexmap::IndexMap;

/// A mean curve is drawn in this many steps.
const STEPS: u32 = 96;
/// Data at so few values are never pooled.
const FEW_VALUES: usize = 12;

/// A fit's curve, in as small steps as it has.
pub(super) fn own_curve(fit: &Fit) -> &[Fitted] {
    if fit.smooth.is_empty() { &fit.curve } else { &fit.smooth }
}

/// A `curve`'s value at `x`, if that is within its range or just beyond.
fn value_at(curve: &[Fitted], x: f64) -> Option<f64> {
    let (first, last) = curve.first().zip(curve.last())?;
    let slack = 0.03 * (last.x - first.x) + 1e-9 * last.x.abs();
    if !(first.x - slack..=last.x + slack).contains(&x) {
        return None;
    }
    let next = curve.partition_point(|point| point.x < x);
    let before = curve[next.saturating_sub(1)];
    Some(match curve.get(next) {
        Some(after) if next > 0 => {
            before.value + (after.value - before.value) * (x - before.x) / (after.x - before.x)
        }
        _ => before.value,
    })
}

/// One set's data and curve.
#[derive(Clone, Copy)]
pub(super) struct Track<'a> {
    pub subject: usize,
    pub observed: &'a [Observed],
    /// It is empty if the set could not be fitted.
    pub curve: &'a [Fitted],
}

impl<'a> Track<'a> {
    /// With the `set`'s own curve, or the population's if the task fits no set alone.
    pub fn own(set: &'a SetOverview) -> Self {
        let curve = set.fit.map_or(&set.pooled_curve[..], own_curve);
        Self { subject: set.subject, observed: &set.analysis.observed, curve }
    }

    /// With the population's curve for the `set` if it has one, as even a failed fit then has a curve.
    pub fn pooled(set: &'a SetOverview) -> Self {
        let own = Self::own(set);
        if set.pooled_curve.is_empty() { own } else { Self { curve: &set.pooled_curve, ..own } }
    }

    /// The trials or, for a rate, the responses that its data rest on.
    fn events(self, kind: CurveKind) -> f64 {
        match (kind, self.observed) {
            (CurveKind::Rate, [first, .., last]) => {
                let width = (last.x - first.x) / (self.observed.len() - 1) as f64;
                self.observed.iter().map(|bin| bin.value * bin.trials * width).sum()
            }
            _ => self.observed.iter().map(|point| point.trials).sum(),
        }
    }
}

/// The least x of each bin. Their number follows Rice's rule, which is twice the cube root of the
/// trials or responses, and neighbours that are further apart than a bin is wide stay apart.
fn bin_starts(tracks: &[Track], kind: CurveKind) -> Vec<f64> {
    let points = tracks.iter().flat_map(|track| track.observed);
    let mut xs: Vec<f64> = points.map(|point| point.x).collect();
    xs.sort_by(f64::total_cmp);
    xs.dedup_by(|next, kept| *next - *kept <= 1e-9 * kept.abs());

    let events: f64 = tracks.iter().map(|track| track.events(kind)).sum();
    let most = if kind == CurveKind::Rate { 80.0 } else { 30.0 };
    let bins = (2.0 * events.cbrt()).clamp(6.0, most);
    if xs.len() > FEW_VALUES.max(bins as usize) {
        let width = (xs[xs.len() - 1] - xs[0]) / bins;
        xs.dedup_by(|next, kept| *next - *kept < width);
    }
    if kind != CurveKind::Rate {
        join_sparse(&mut xs, tracks);
    }
    xs
}

fn bin_of(starts: &[f64], x: f64) -> usize {
    starts.partition_point(|&start| start <= x).saturating_sub(1)
}

/// Joins each bin that few of the `tracks` have data in to its nearest neighbour. Alone, it would
/// show those few subjects beside a curve that is everyone's.
fn join_sparse(starts: &mut Vec<f64>, tracks: &[Track]) {
    loop {
        let mut counts = vec![0; starts.len()];
        for track in tracks {
            let mut bins = Vec::from_iter(track.observed.iter().map(|own| bin_of(starts, own.x)));
            bins.dedup();
            bins.into_iter().for_each(|bin| counts[bin] += 1);
        }
        let most = counts.iter().copied().max().unwrap_or(0);
        let Some(bin) = counts.iter().position(|&count| 3 * count < most) else { return };
        let before = if bin > 0 { starts[bin] - starts[bin - 1] } else { f64::INFINITY };
        let after = starts.get(bin + 1).map_or(f64::INFINITY, |next| next - starts[bin]);
        starts.remove(if before <= after { bin } else { bin + 1 });
    }
}

/// One subject's data in one bin, as sums that are weighted by trials.
#[derive(Default)]
struct Sums {
    trials: f64,
    x: f64,
    value: f64,
    residual: f64,
}

/// The subjects' data in one bin.
#[derive(Clone, Copy, Default)]
pub(super) struct Bin {
    xs: Moments,
    pub values: Moments,
    /// The data less the curve.
    pub residuals: Moments,
}

impl Bin {
    pub fn x(&self) -> f64 {
        self.xs.mean
    }
}

/// From a standard error below a mean to one above. With one value, there is none.
pub(super) fn within_error(moments: Moments) -> Option<(f64, f64)> {
    let error = (moments.variance() / moments.count).sqrt();
    (moments.count > 1.0).then_some((moments.mean - error, moments.mean + error))
}

/// The data of some `tracks` in bins, where every subject has the same weight.
pub(super) fn binned(tracks: &[Track], kind: CurveKind) -> Vec<Bin> {
    let starts = bin_starts(tracks, kind);
    let mut sums: Vec<IndexMap<usize, Sums>> = starts.iter().map(|_| IndexMap::new()).collect();
    for track in tracks {
        for &Observed { x, value, trials } in track.observed {
            let own = sums[bin_of(&starts, x)].entry(track.subject).or_default();
            own.trials += trials;
            own.x += trials * x;
            own.value += trials * value;
            own.residual += trials * (value - value_at(track.curve, x).unwrap_or(value));
        }
    }
    let bin = |subjects: IndexMap<usize, Sums>| {
        let mut bin = Bin::default();
        for own in subjects.values().filter(|own| own.trials > 0.0) {
            bin.xs.push(own.x / own.trials);
            bin.values.push(own.value / own.trials);
            bin.residuals.push(own.residual / own.trials);
        }
        bin
    };
    sums.into_iter().map(bin).filter(|bin| bin.values.count > 0.0).collect()
}

/// The mean of some `tracks`' curves, over the range of their `bins`.
pub(super) fn mean_curve(tracks: &[Track], bins: &[Bin]) -> Vec<(f64, f64)> {
    let Some((first, last)) = bins.first().zip(bins.last()) else { return Vec::new() };
    let step = |step| first.x() + (last.x() - first.x()) * f64::from(step) / f64::from(STEPS);
    let mut xs: Vec<f64> = (1..STEPS).map(step).chain(bins.iter().map(Bin::x)).collect();
    xs.sort_by(f64::total_cmp);
    xs.dedup();

    let mut points = Vec::new();
    for x in xs {
        let mut subjects = IndexMap::<usize, Moments>::new();
        for track in tracks {
            if let Some(value) = value_at(track.curve, x) {
                subjects.entry(track.subject).or_default().push(value);
            }
        }
        let mean: Moments = subjects.values().map(|own| own.mean).collect();
        points.extend((mean.count > 0.0).then_some((x, mean.mean)));
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    fn track(subject: usize, observed: &[Observed]) -> Track<'_> {
        Track { subject, observed, curve: &[] }
    }

    #[test]
    fn subjects_have_the_same_weight_whatever_their_trials() {
        let many = [Observed { x: 1.0, value: 0.2, trials: 1000.0 }];
        let few = [Observed { x: 1.0, value: 0.6, trials: 5.0 }];
        let bins = binned(&[track(0, &many), track(1, &few)], CurveKind::Proportion);
        let (low, high) = within_error(bins[0].values).unwrap();
        assert!((low - 0.2).abs() < 1e-12 && (high - 0.6).abs() < 1e-12);
    }

    #[test]
    fn more_responses_get_more_bins() {
        let bins = |trials: f64| {
            let bin = |bin| Observed { x: f64::from(bin) + 0.5, value: 0.25, trials };
            binned(&[track(0, &Vec::from_iter((0..240).map(bin)))], CurveKind::Rate).len()
        };
        // There are 300 responses, and then 60,000.
        assert_eq!([bins(5.0), bins(1000.0)], [14, 60]);
    }
}
