//! The scalar property: the peak is at the interval, and its width is in proportion to that.

use std::sync::Arc;

use dopatime_infer::population::{Column, Design, Formula, Role};
use dopatime_infer::stats::{Moments, Sample};
use dopatime_infer::{Detail, Effort, Estimate, Link, Status};
use dopatime_runner::Table;
use dopatime_tasks::data::{Outline, label};
use dopatime_tasks::{Datum, row};
use indexmap::IndexSet;
use rayon::prelude::*;

use super::families::{Family, families, is_shared, subject};
use crate::peak::population::population;
use crate::results::{cells, with_interval};
use crate::{FitError, Needs, Results, TaskTable, labelled};

const LOG_INTERVAL: &str = "log_interval";

pub(super) const TABLE: TaskTable = TaskTable {
    name: "scalar",
    heading: "The scalar property",
    about: "The ratios are geometric means over the intervals. slope is that of log width on log interval, and is 1 if timing \
            is scalar.",
    needs: Needs { detail: Detail::Estimates, bootstrap: true },
    make,
    sketch: |_| Vec::new(),
};

/// One set's estimate.
struct Point<'a> {
    subject: Vec<&'a str>,
    log_interval: f64,
    estimate: &'a Estimate,
    log_value: f64,
    trials: u64,
}

/// A straight line through the logarithms of an estimate, against those of the interval.
struct Trend {
    /// The estimate at the mean log interval, in its own unit.
    level: Estimate,
    slope: Estimate,
    status: Status,
}

/// The estimates with this `name` in the sets of a `family` whose `model` has a peak.
fn points<'a>(outline: &Outline, family: &Family<'a>, model: usize, name: &str) -> Vec<Point<'a>> {
    let points = family.sets.iter().filter_map(|set| {
        let estimate = set.estimate(model, name)?;
        Some(Point {
            subject: subject(outline, set),
            log_interval: set.interval(outline)?.ln(),
            estimate,
            log_value: estimate.value?.ln(),
            trials: set.fits[model].trials,
        })
    });
    points.collect()
}

fn subject_count(points: &[Point]) -> usize {
    IndexSet::<_>::from_iter(points.iter().map(|point| &point.subject)).len()
}

fn interval_count(points: &[Point]) -> usize {
    IndexSet::<_>::from_iter(points.iter().map(|point| point.log_interval.to_bits())).len()
}

impl Trend {
    fn new(name: &'static str, points: &[Point], effort: &Effort) -> Result<Self, FitError> {
        let mut trend = Self {
            level: Estimate::new("level", None),
            slope: Estimate::new("slope", None),
            status: Status::Ok,
        };
        match subject_count(points) {
            0 => trend.status = Status::doubtful("no peak in any set"),
            1 => trend.fit_one_subject(points, effort),
            _ => trend.fit_population(name, points, effort)?,
        }
        trend.level.value = trend.level.value.map(f64::exp);
        trend.level.interval = trend.level.interval.map(|(low, high)| (low.exp(), high.exp()));
        Ok(trend)
    }

    /// By least squares. The sets are independent, so their margins of error add as squares.
    fn fit_one_subject(&mut self, points: &[Point], effort: &Effort) {
        let weighted_sum = |weight: &dyn Fn(&Point) -> f64| {
            let squared_margin = |point: &Point| {
                let (low, high) = point.estimate.interval?;
                Some((weight(point) * (high - low) / 2.0 / point.estimate.value?).powi(2))
            };
            let value: f64 = points.iter().map(|point| weight(point) * point.log_value).sum();
            let margin = points.iter().map(squared_margin).sum::<Option<f64>>().map(f64::sqrt);
            let interval = margin.map(|margin| (value - margin, value + margin));
            Estimate { interval, ..Estimate::new("", value) }
        };
        let intervals: Moments = points.iter().map(|point| point.log_interval).collect();
        self.level = weighted_sum(&|_| intervals.count.recip());
        if intervals.varies() {
            let squares = intervals.variance() * (intervals.count - 1.0);
            self.slope = weighted_sum(&|point| (point.log_interval - intervals.mean) / squares);
        }
        if effort.resamples > 0 && self.level.interval.is_none() {
            self.status = Status::doubtful("no intervals, as the fit of a set has none");
        }
    }

    /// By the population model, with the log interval as its only effect.
    fn fit_population(
        &mut self,
        name: &'static str,
        points: &[Point],
        effort: &Effort,
    ) -> Result<(), FitError> {
        let subjects: Vec<_> = points.iter().map(|point| &point.subject).collect();
        let texts: Vec<_> = points.iter().map(|point| point.log_interval.to_string()).collect();
        let values = texts.iter().map(String::as_str).collect();
        let column = Column { name: LOG_INTERVAL, role: Role::Covariate, values };
        let formula: Formula = LOG_INTERVAL.parse().expect("a name is a formula");
        let formula = (interval_count(points) > 1).then_some(&formula);
        let design = match Design::new(&subjects, &[column], formula) {
            Ok(design) => Arc::new(design),
            Err(error) => {
                self.status = Status::doubtful(error.to_string());
                return Ok(());
            }
        };

        let own = points.iter().map(|point| Some((point.estimate, point.trials)));
        let Some(population) = population(name, Link::Log, own, &design, effort)? else {
            return Ok(());
        };
        let posterior = population.posterior(&effort.named("scalar"))?;
        for term in posterior.terms() {
            let draws = Sample::from_iter(term.draws.iter().copied());
            let summary =
                Estimate { interval: draws.interval(), ..Estimate::new("", draws.mean()) };
            match &*term.term {
                "mean" => self.level = summary,
                LOG_INTERVAL => self.slope = summary,
                _ => {}
            }
        }
        self.status = posterior.status;
        Ok(())
    }
}

/// A family's row for one model, after its labels.
struct Scalar {
    intervals: usize,
    subjects: usize,
    peak_over_interval: Trend,
    width_over_peak: Trend,
    width: Trend,
}

impl Scalar {
    fn new(
        outline: &Outline,
        family: &Family,
        model: usize,
        effort: &Effort,
    ) -> Result<Self, FitError> {
        let trend = |name| Trend::new(name, &points(outline, family, model, name), effort);
        let widths = points(outline, family, model, "width");
        Ok(Self {
            intervals: interval_count(&widths),
            subjects: subject_count(&widths),
            peak_over_interval: trend("peak_over_interval")?,
            width_over_peak: trend("width_over_peak")?,
            width: trend("width")?,
        })
    }

    fn status(&self) -> &Status {
        let trends = [&self.width, &self.peak_over_interval, &self.width_over_peak];
        let mut statuses = trends.into_iter().map(|trend| &trend.status);
        statuses.find(|status| **status != Status::Ok).unwrap_or(&self.width.status)
    }
}

fn make(results: &Results, effort: &Effort) -> Result<Table, FitError> {
    let outline = results.outline();
    let places = (0..outline.columns.len()).filter(|&place| is_shared(outline, place));
    let shared: Vec<_> = places.map(|place| outline.columns[place].clone()).collect();
    let mut columns = Vec::from(["model", "intervals", "subjects"].map(String::from));
    columns.extend(["peak_over_interval", "width_over_peak", "slope"].map(with_interval).concat());
    columns.push("status".into());
    let mut table = labelled("scalar", &shared, columns);
    if outline.interval.is_none() {
        return Ok(table);
    }

    for family in families(results) {
        let fits = &family.sets[0].fits;
        let models = (0..fits.len()).into_par_iter();
        let scalars = models.map(|model| Scalar::new(outline, &family, model, effort));
        for (fit, scalar) in fits.iter().zip(scalars.collect::<Result<Vec<_>, _>>()?) {
            let status = scalar.status().to_string();
            let subjects = outline.subject.map(|_| scalar.subjects);
            let mut row: Vec<_> = family.labels.iter().flatten().map(|text| label(text)).collect();
            row.extend(row![&*fit.model, scalar.intervals, subjects]);
            row.extend(cells(Some(&scalar.peak_over_interval.level)));
            row.extend(cells(Some(&scalar.width_over_peak.level)));
            row.extend(cells(Some(&scalar.width.slope)));
            row.push(Datum::Text(&status));
            table.push(row);
        }
    }
    Ok(table)
}
