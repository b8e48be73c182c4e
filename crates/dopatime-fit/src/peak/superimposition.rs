//! How well the curves of several intervals lie on each other.

use crate::Observed;
use crate::stats::Moments;

/// Curves are compared at this many times.
const POINTS: usize = 30;

/// Each curve's mean in equal stretches of time, as a share of its own highest such mean.
///
/// A curve comes with the unit that its times are divided by. The stretches cover the time that
/// all the curves share, and are no finer than the coarsest curve.
pub fn aligned(curves: &[(f64, &[Observed])]) -> Vec<Vec<(f64, f64)>> {
    let ends = curves.iter().filter_map(|(unit, curve)| Some(curve.last()?.x / unit));
    let end = ends.fold(f64::INFINITY, f64::min) * (1.0 + 1e-9);
    let shared =
        |(unit, curve): &(f64, &[Observed])| curve.partition_point(|point| point.x / unit < end);
    let points = curves.iter().map(|curve| shared(curve) / 2).fold(POINTS, usize::min).max(1);
    let align = |whole @ (unit, curve): &(f64, &[Observed])| {
        let mut means = vec![Moments::default(); points];
        for point in &curve[..shared(whole)] {
            means[((point.x / unit / end * points as f64) as usize).min(points - 1)]
                .push(point.value);
        }
        let top = means.iter().map(|mean| mean.mean).fold(f64::MIN_POSITIVE, f64::max);
        let point = |(i, mean): (usize, &Moments)| {
            ((i as f64 + 0.5) * end / points as f64, mean.mean / top)
        };
        means.iter().enumerate().map(point).collect()
    };
    curves.iter().map(align).collect()
}

/// η²: the share of the variance of [`aligned`] curves that their mean curve accounts for.
pub fn eta_squared(curves: &[Vec<(f64, f64)>]) -> Option<f64> {
    let scatter = |moments: Moments| moments.variance() * (moments.count - 1.0);
    let all: Moments = curves.iter().flatten().map(|point| point.1).collect();
    let at = |i: usize| scatter(curves.iter().map(|curve| curve[i].1).collect());
    let within: f64 = (0..curves.first()?.len()).map(at).sum();
    (all.varies() && curves[0].len() > 2).then(|| 1.0 - within / scatter(all))
}
