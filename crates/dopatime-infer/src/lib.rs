//! Estimators, each written once for any model: maximum likelihood, the bootstrap, populations of
//! subjects, and the comparison of models. It knows no task.

mod bootstrap;
mod check;
mod comparison;
mod effort;
mod fit;
mod likelihood;
mod parameter;
pub mod population;
mod search;
mod single;
pub mod stats;

// So that a program can depend on this crate alone.
pub use dopatime_math as math;

pub use bootstrap::{FEWEST_RESAMPLED, Intervals};
pub use check::{Check, Misfit};
pub use comparison::{Rival, Standing, aic, compare, lowest_aic, resample_terms};
pub use effort::{
    DEFAULT_DRAWS, DEFAULT_RESAMPLES, Detail, Effort, MAX_DRAWS, MAX_RESAMPLES, MIN_DRAWS, redrawn,
};
pub use fit::{Estimate, Fit, Fitted, Observed, Status};
pub use likelihood::{
    LEAST_EXPECTED, Likelihood, Score, Summary, Term, count_information, log_term,
};
pub use parameter::{Link, Parameter};
pub use search::{Optimum, maximise};
pub use single::{SingleFit, Tolerances, Verdict, fit, fit_among_rivals};

/// Where `function` is within `tolerance` of 0, if it changes sign between `from` and `to`.
pub fn root(from: f64, to: f64, tolerance: f64, function: impl FnMut(f64) -> f64) -> Option<f64> {
    let mut convergency = roots::SimpleConvergency { eps: tolerance, max_iter: 200 };
    roots::find_root_brent(from, to, function, &mut convergency).ok()
}
