//! How well the curves of several intervals lie on each other.

use dopatime_infer::stats::Moments;
use dopatime_tasks::data::label;
use dopatime_tasks::row;

use crate::{Line, Observed, Results, Sketch, TaskTable, labelled};

/// Curves are compared at this many times.
const POINTS: usize = 30;
/// A report has at most this many figures of them.
const DRAWN_FAMILIES: usize = 24;
/// A figure has at most this many curves.
const DRAWN_CURVES: usize = 12;

/// Each curve's mean in equal stretches of time, as a share of its own highest such mean.
///
/// A curve comes with the unit that its times are divided by. The stretches cover the time that
/// all the curves share, and are no finer than the coarsest curve.
pub fn aligned(curves: &[(f64, &[Observed])]) -> Vec<Vec<(f64, f64)>> {
    let ends = curves.iter().filter_map(|(unit, curve)| Some(curve.last()?.x / unit));
    let end = ends.fold(f64::INFINITY, f64::min) * (1.0 + 1e-9);
    let shared =
        |unit: f64, curve: &[Observed]| curve.partition_point(|point| point.x / unit < end);
    let halves = curves.iter().map(|&(unit, curve)| shared(unit, curve) / 2);
    let stretches = halves.fold(POINTS, usize::min).max(1);

    let align = |&(unit, curve): &(f64, &[Observed])| {
        let mut rates = vec![Moments::default(); stretches];
        for point in &curve[..shared(unit, curve)] {
            let stretch = (point.x / unit / end * stretches as f64) as usize;
            rates[stretch.min(stretches - 1)].push(point.value);
        }
        let highest = rates.iter().map(|rate| rate.mean).fold(f64::MIN_POSITIVE, f64::max);
        let middle = |stretch: usize| (stretch as f64 + 0.5) * end / stretches as f64;
        rates.iter().enumerate().map(|(i, rate)| (middle(i), rate.mean / highest)).collect()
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

/// The curves of sets that differ only in their interval.
struct Family<'a> {
    /// The labels that they share.
    labels: Vec<&'a str>,
    /// Each interval, and its curve.
    curves: Vec<(f64, &'a [Observed])>,
}

fn families(results: &Results) -> Vec<Family<'_>> {
    let Some(column) = results.outline().interval else { return Vec::new() };
    let mut families = Vec::new();
    for (labels, analyses) in results.across(column) {
        let mut curves = Vec::new();
        for analysis in analyses {
            let interval = analysis.labels[column].parse().ok();
            curves.extend(interval.map(|interval| (interval, &analysis.observed[..])));
        }
        if curves.len() > 1 {
            families.push(Family { labels, curves });
        }
    }
    families
}

pub(super) const TABLE: TaskTable = TaskTable {
    name: "superimposition",
    heading: "Superimposition",
    about: "eta_squared is the share of the curves' variance that their mean accounts for.",
    has_intervals: false,
    make: |results| {
        let own = ["intervals", "eta_squared", "eta_squared_absolute"];
        let mut columns = results.outline().columns.clone();
        results.outline().interval.map(|interval| columns.remove(interval));
        let mut table = labelled("superimposition", &columns, own);
        for Family { labels, curves } in families(results) {
            let absolute: Vec<_> = curves.iter().map(|&(_, curve)| (1.0, curve)).collect();
            let own = row![
                curves.len(),
                eta_squared(&aligned(&curves)),
                eta_squared(&aligned(&absolute))
            ];
            table.push(labels.into_iter().map(label).chain(own));
        }
        table
    },
    sketch: |results| {
        let sketch = |Family { labels, curves }: Family| {
            let line =
                |(points, (interval, _))| Line { label: format!("interval {interval}"), points };
            let lines =
                aligned(&curves).into_iter().zip(curves).take(DRAWN_CURVES).map(line).collect();
            Sketch {
                title: [&["Superimposition"], &labels[..]].concat().join(", "),
                x_label: "Time / interval",
                y_label: "Rate / highest rate",
                y_limits: Some((0.0, 1.05)),
                lines,
            }
        };
        families(results).into_iter().take(DRAWN_FAMILIES).map(sketch).collect()
    },
};
