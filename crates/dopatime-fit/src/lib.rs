//! Measures of behaviour, model fits with intervals, model comparison, and the planning of studies.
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

pub mod bisection;
mod climb;
mod comparison;
mod effort;
mod fit;
mod groups;
pub mod mfft;
pub mod peak;
mod results;
pub mod stats;
pub mod study;

// So that a program can depend on this crate alone.
pub use dopatime_runner as runner;
pub use dopatime_tasks as tasks;

pub use effort::{DEFAULT_RESAMPLES, Detail, Effort, MAX_RESAMPLES};
pub use fit::{Estimate, Fit, FitError, Fitted, Status};
pub use results::{Analysis, Observed, Results, label};

/// Reads an option's number, which JSON must be able to hold.
pub fn finite(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|x: &f64| x.is_finite())
        .ok_or("it must be a number, with a point for any decimals")
}
