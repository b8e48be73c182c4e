//! The peak procedure: single trials' starts and stops, and the mean response curve.
//!
//! ```
//! use dopatime_fit::Effort;
//! use dopatime_fit::peak::{Bins, Shape, Trials};
//!
//! // Synthetic trials of 90 s, with a burst of responses around 30 s.
//! let mut trials = Trials::default();
//! for shift in -10..=10 {
//!     trials.begin(90.0)?;
//!     (-20..=20).for_each(|i| _ = trials.respond(30.0 + 0.71 * f64::from(shift) + 0.37 * f64::from(i)));
//! }
//! let fit = Bins::new(&trials, None)?.fit(Shape::Gaussian, &Effort::minimal())?;
//! assert!((fit.value("peak_time").unwrap() - 30.0).abs() < 0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bins;
mod columns;
mod fitter;
mod following;
mod likelihood;
mod measures;
mod models;
mod planning;
mod population;
mod presence;
mod runs;
mod simulation;
mod starts;
mod sums;
mod tables;
mod timed;
mod widening;
mod wording;

use std::sync::Arc;

pub use dopatime_tasks::data::Trials;
use dopatime_tasks::data::{Keyword, KeywordKind};

pub use self::bins::Bins;
use self::fitter::PeakFitter;
pub use self::fitter::{Method, analyse};
pub(crate) use self::measures::CORRELATIONS;
pub use self::measures::measures;
pub use self::models::Shape;
pub(crate) use self::runs::raster;
pub use self::runs::{MEASURES, Run, runs};
pub use self::tables::superimposition::{aligned, eta_squared};
pub use self::timed::TimedAt;
use crate::{CurveKind, FitTask, PopulationOf, TrialTable};

const BIN: Keyword = Keyword {
    name: "bin",
    kind: KeywordKind::Number,
    placeholder: "SECONDS",
    help: "The width of the mean curve's bins, in the unit of the times (default: a 240th of a trial)",
};

const TIMED_AT: Keyword = Keyword {
    name: "timed_at",
    kind: KeywordKind::Text,
    placeholder: "interval|middle|none",
    help: "The time that a run must span for its trial to count as timed (default: interval)",
};

pub(crate) static FIT: FitTask = FitTask {
    name: "peak",
    title: "Peak procedure",
    about: "Single trials' starts and stops, and the mean response curve",
    example: "dopatime simulate peak --set trials=100 --table responses | dopatime fit peak -",
    definitions: "The mean rate is base + ramp·t + a peak. peak_time and width, which is at half height, are the peak's own. \
                  A trial's start and stop bound the run with the most responses beyond the trial's mean rate, and their \
                  means are of timed trials. Intervals are 95%, from resampling trials. Responses within a trial are \
                  not independent, so AIC alone is falsely certain.",
    layout: columns::LAYOUT,
    settings: &[BIN, TIMED_AT],
    models: Shape::NAMES,
    default_models: 2,
    wording: wording::WORDING,
    curve: CurveKind::Rate,
    population: PopulationOf::Estimates,
    own_tables: tables::TABLES,
    trial_table: Some(TrialTable { columns: timed::TRIAL_COLUMNS }),
    planning: &planning::PeakPlanning,
    build: |named, settings, _| {
        let shapes = Shape::each_named(FIT.or_default(named))?;
        let timed_at = settings.text(&TIMED_AT).map(TimedAt::named).transpose()?;
        Ok(Arc::new(PeakFitter {
            shapes,
            method: Method { bin: settings.number(&BIN), timed_at: timed_at.unwrap_or_default() },
        }))
    },
};
