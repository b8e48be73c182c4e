//! How well the curves of several intervals lie on each other.

use dopatime_infer::Effort;
use dopatime_infer::stats::Moments;
use dopatime_runner::Table;
use dopatime_tasks::data::{Outline, label};
use dopatime_tasks::{Datum, row};

use super::families::{families, subject};
use crate::{Analysis, FitError, Line, Needs, Observed, Results, Sketch, TaskTable, labelled};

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

/// The curves of one subject, or of one group's subjects, at several intervals.
struct Overlay<'a> {
    /// The label that they share in each column but the interval's, if they share one.
    labels: Vec<Option<&'a str>>,
    /// Each set's interval and curve, in order of the interval.
    curves: Vec<(f64, &'a [Observed])>,
    /// The different intervals.
    intervals: Vec<f64>,
}

impl<'a> Overlay<'a> {
    /// That of `sets` with these `labels`, if they have several intervals.
    fn new(outline: &Outline, labels: Vec<Option<&'a str>>, sets: &[&'a Analysis]) -> Option<Self> {
        let curve = |set: &&'a Analysis| Some((set.interval(outline)?, &set.observed[..]));
        let mut curves: Vec<_> = sets.iter().filter_map(curve).collect();
        curves.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let mut intervals: Vec<f64> = curves.iter().map(|&(interval, _)| interval).collect();
        intervals.dedup();
        (intervals.len() > 1).then_some(Self { labels, curves, intervals })
    }

    /// For each interval, the mean of its sets' [`aligned`] curves, as a share of its highest. Times
    /// are divided by the `unit` for their interval.
    fn mean_curves(&self, unit: fn(f64) -> f64) -> Vec<Vec<(f64, f64)>> {
        let curves = self.curves.iter().map(|&(interval, curve)| (unit(interval), curve));
        let aligned = aligned(&Vec::from_iter(curves));
        let mean_curve = |&interval: &f64| {
            let mut sum: Vec<_> = aligned[0].iter().map(|&(time, _)| (time, 0.0)).collect();
            for (curve, _) in
                aligned.iter().zip(&self.curves).filter(|(_, (own, _))| *own == interval)
            {
                sum.iter_mut().zip(curve).for_each(|((_, sum), (_, rate))| *sum += rate);
            }
            let highest = sum.iter().map(|&(_, rate)| rate).fold(f64::MIN_POSITIVE, f64::max);
            sum.into_iter().map(|(time, rate)| (time, rate / highest)).collect()
        };
        self.intervals.iter().map(mean_curve).collect()
    }

    fn sketch(&self) -> Sketch {
        let line = |(points, interval)| Line { label: format!("Interval {interval}"), points };
        let curves = self.mean_curves(|interval| interval).into_iter().zip(&self.intervals);
        let labels = self.labels.iter().flatten().copied();
        Sketch {
            title: Vec::from_iter(labels).join(", "),
            x_label: "Time as a share of the interval",
            y_label: "Rate as a share of the highest",
            y_limits: Some((0.0, 1.05)),
            lines: curves.map(line).collect(),
        }
    }
}

/// First those of groups with several subjects, and then those of single subjects.
fn overlays(results: &Results) -> Vec<Overlay<'_>> {
    let outline = results.outline();
    let Some(column) = outline.interval else { return Vec::new() };
    let mut overlays = Vec::new();
    for mut family in families(results) {
        let first = subject(outline, family.sets[0]);
        if outline.subject.is_some() && family.sets.iter().any(|set| subject(outline, set) != first)
        {
            family.labels.remove(column);
            overlays.extend(Overlay::new(outline, family.labels, &family.sets));
        }
    }
    for (labels, sets) in results.across(column) {
        overlays.extend(Overlay::new(outline, labels.into_iter().map(Some).collect(), &sets));
    }
    overlays
}

fn make(results: &Results, _: &Effort) -> Result<Table, FitError> {
    let own = ["intervals", "eta_squared", "eta_squared_absolute"];
    let mut columns = results.outline().columns.clone();
    if let Some(interval) = results.outline().interval {
        columns.remove(interval);
    }
    let mut table = labelled("superimposition", &columns, own);
    for overlay in overlays(results) {
        let labels = overlay.labels.iter().map(|own| own.map_or(Datum::Empty, label));
        let relative = eta_squared(&overlay.mean_curves(|interval| interval));
        let absolute = eta_squared(&overlay.mean_curves(|_| 1.0));
        table.push(labels.chain(row![overlay.intervals.len(), relative, absolute]));
    }
    Ok(table)
}

pub(super) const TABLE: TaskTable = TaskTable {
    name: "superimposition",
    heading: "Superimposition",
    about: "eta_squared is the share of the curves' variance that their mean accounts for. A row with no subject is of a \
            group's mean curves.",
    needs: Needs::LEAST,
    make,
    sketch: |results| overlays(results).iter().map(Overlay::sketch).collect(),
};
