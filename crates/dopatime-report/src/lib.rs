//! Figures, HTML reports, and the published claims with their verdicts.
//!
//! ```
//! use dopatime_report::{Figure, Series};
//! use dopatime_report::runner::{Experiment, Options};
//!
//! let curves = Experiment::new("bisection")?.plan()?.curves(&Options::default())?;
//! let points = curves[0].iter().map(|point| (point.point.into(), point.value));
//!
//! let figure = Figure::new("bisection", "One subject", "Duration (steps)", "P(long)")
//!     .with(Series::line("simulated", 0, points));
//! assert!(figure.svg().contains("Duration (steps)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod experiment;
mod figure;
mod fit;
mod page_table;
mod report;
mod reproduce;
mod study;
mod words;

// So that a program can depend on this crate alone.
pub use dopatime_runner as runner;

pub use experiment::ExperimentFigures;
pub use figure::{
    Arrangement, Axis, Compression, Figure, Finding, HeatMap, Panels, Series, Style, diagram,
};
pub use fit::{DRAWN_SETS, FitRun, fit_report};
pub use report::{Report, ReportError, Section};
pub use reproduce::{Claim, Reading, Reproduction, Values, Verdict, reproduce};
pub use study::{Reported, study_report};
