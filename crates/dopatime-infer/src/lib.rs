//! Estimators, each written once for any model: maximum likelihood, the bootstrap, populations of
//! subjects, and the comparison of models. It knows no task.
//!
//! A model is a [`Likelihood`]. This one is of how often a subject succeeds:
//!
//! ```
//! use std::sync::Arc;
//!
//! use dopatime_infer::math::rand::RngExt;
//! use dopatime_infer::math::Stream;
//! use dopatime_infer::population::{Design, Population};
//! use dopatime_infer::{Effort, Likelihood, Link, Parameter, Score, log_term};
//!
//! const TRIALS: f64 = 20.0;
//!
//! struct Successes;
//!
//! impl Likelihood<1> for Successes {
//!     type Data = f64;
//!
//!     fn parameters(&self) -> [Parameter; 1] {
//!         [Parameter::new("chance", Link::Logit, (0.001, 0.999))]
//!     }
//!
//!     fn score(&self, [chance]: [f64; 1], hits: &f64) -> Score<1> {
//!         let misses = TRIALS - hits;
//!         Score {
//!             value: log_term(*hits, chance) + log_term(misses, 1.0 - chance),
//!             gradient: [hits / chance - misses / (1.0 - chance)],
//!             information: [[TRIALS / (chance * (1.0 - chance))]],
//!         }
//!     }
//!
//!     fn starts(&self, hits: &f64) -> Vec<[f64; 1]> {
//!         vec![[hits / TRIALS]]
//!     }
//!
//!     fn generator(&self, [chance]: [f64; 1], _: &f64) -> impl Fn(&mut Stream) -> f64 + Sync {
//!         move |rng| (0..TRIALS as u32).filter(|_| rng.random_bool(chance)).count() as f64
//!     }
//! }
//!
//! // Synthetic data from eight subjects, one of whom never fails.
//! let hits = vec![12.0, 15.0, 20.0, 9.0, 14.0, 17.0, 13.0, 16.0];
//! let design = Arc::new(Design::one_group(hits.len())?);
//! let effort = Effort::default();
//! let posterior = Population::fit(Successes, hits, design, &effort)?.posterior(&effort)?;
//!
//! let (low, high) = posterior.typical(0).summary()[0].interval.unwrap();
//! assert!(0.5 < low && low < 0.7 && 0.8 < high && high < 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bootstrap;
mod check;
mod comparison;
mod effort;
mod fit;
mod kept;
mod likelihood;
mod parameter;
pub mod population;
mod search;
mod single;
pub mod stats;
mod sums;

// So that a program can depend on this crate alone.
pub use dopatime_math as math;

pub use bootstrap::{FEWEST_RESAMPLED, Intervals};
pub use check::{Check, Compared, Misfit};
pub use comparison::{Rival, Standing, aic, compare, lowest_aic, resample_terms};
pub use dopatime_math::Link;
pub use effort::{
    DEFAULT_DRAWS, DEFAULT_RESAMPLES, Detail, Effort, MAX_DRAWS, MAX_RESAMPLES, MIN_DRAWS, redrawn,
};
pub use fit::{Estimate, Fit, Fitted, Observed, Status};
pub use kept::kept;
pub use likelihood::{
    LEAST_EXPECTED, Likelihood, Score, Summary, Term, count_information, log_term,
};
pub use parameter::Parameter;
pub use search::{Optimum, maximise};
pub use single::{SingleFit, Tolerances, Verdict, fit, fit_among_rivals};
pub use sums::{ScoreSums, block_information};

/// Where `function` is within `tolerance` of 0, if it changes sign between `from` and `to`.
pub fn root(from: f64, to: f64, tolerance: f64, function: impl FnMut(f64) -> f64) -> Option<f64> {
    let mut convergency = roots::SimpleConvergency { eps: tolerance, max_iter: 200 };
    roots::find_root_brent(from, to, function, &mut convergency).ok()
}
