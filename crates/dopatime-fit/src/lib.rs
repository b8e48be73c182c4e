//! Each task's data, measures and models, and the tables of their fits.
//!
//! ```
//! use dopatime_fit::bisection::{Counts, Lapse, Shape};
//! use dopatime_fit::{Effort, Status};
//!
//! // Synthetic data: durations in ms, long answers, and trials.
//! let counts = Counts::new([(200.0, 1, 40), (400.0, 13, 40), (600.0, 33, 40), (800.0, 39, 40)])?;
//! let fit = counts.fit(Shape::Accumulator, Lapse::Free, &Effort::default())?;
//!
//! let point = fit.estimate("bisection_point").unwrap();
//! let (low, high) = point.interval.unwrap();
//! assert!(fit.status == Status::Ok && 380.0 < low && high < 520.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Code that serves any task finds it with [`FitTask::named`], analyses each set of data with its
//! [`Fitter`], and makes tables from the [`Results`].

mod analysis;
pub mod bisection;
pub mod choice;
mod error;
mod following;
mod interpolation;
pub mod mfft;
pub mod peak;
pub mod planning;
mod registry;
pub mod reproduction;
mod results;
mod successes;
mod version_1;
mod wording;

// So that a program can depend on this crate alone.
pub use dopatime_infer as infer;
pub use dopatime_runner as runner;
pub use dopatime_tasks as tasks;

pub use analysis::{Analysis, Mark, Measures, Raster};
pub use dopatime_infer::population::Formula;
pub use dopatime_infer::{Detail, Effort, Estimate, Fit, Fitted, Observed, Status};
pub use error::FitError;
pub use following::{Following, following, following_tasks};
pub use registry::{CurveKind, FitTask, Fitter, PopulationOf, TrialRows, TrialTable};
pub use results::overview::{ModelOverview, Overview, SetOverview};
pub use results::population_overview::{
    Contrast, GroupOverview, PopulationOverview, Sampling, Slope,
};
pub use results::{
    FitTable, FittedSets, LevelOrder, Line, Needs, NextStudy, Question, Results, Sketch, TaskTable,
    cells, labelled, with_interval,
};
pub use version_1::AnalysisV1;
pub use wording::{Quantity, TIME_UNIT, Unit, Wording};

/// Every task that can be fitted. A new one is a folder, and an entry here.
pub static FITS: &[&FitTask] =
    &[&bisection::FIT, &peak::FIT, &mfft::FIT, &reproduction::FIT, &choice::FIT];
