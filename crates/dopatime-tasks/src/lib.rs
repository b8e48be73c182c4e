//! The tasks that dopatime simulates: their parameters, trials and exact predictions.
//!
//! Each task has a plain struct of parameters with the published defaults, and a checked model
//! made from it. Once checked, simulation cannot fail.
//!
//! ```
//! use dopatime_tasks::math::Key;
//! use dopatime_tasks::{Mfft, MfftParams};
//!
//! // Figure 2c: a two-tailed appetite for dopamine.
//! let adhd = Mfft::new(MfftParams { appetite_gain: 2.3, ..Default::default() })?;
//! let [short, medium, long] = adhd.accuracy(&mut Key::new(1).rng(0))[..] else { unreachable!() };
//! assert!(short < long && long < medium);
//!
//! let error = Mfft::new(MfftParams { pictures: 1, ..Default::default() }).unwrap_err();
//! assert_eq!(error.to_string(), "pictures must be a whole number from 2 to 100, but is 1");
//! # Ok::<(), dopatime_tasks::ParameterError>(())
//! ```
//!
//! Code that serves any task finds it with [`Task::named`], sets its parameters by name in
//! [`Settings`], and runs the [`Model`] that those give.

#[macro_use]
mod parameter;

pub mod bisection;
pub mod choice_delay;
mod clock;
pub mod curve;
pub mod data;
pub mod mfft;
mod model;
mod outcome;
pub mod peak;
mod task;
pub mod time_reproduction;

// So that a program can depend on this crate alone.
pub use dopatime_math as math;

pub use bisection::{Bisection, BisectionParams};
pub use choice_delay::{ChoiceDelay, ChoiceDelayParams};
pub use dopatime_math::{Cancel, Stopped};
pub use mfft::{Appetite, AppetiteTarget, Mfft, MfftParams};
pub use model::{Batch, Context, Cost, Datum, Model, NoExactForm, Prediction, Rows};
pub use outcome::{Outcome, QuantitySums, Tally};
pub use parameter::{
    Field, Kind, Parameter, ParameterError, Settings, UnknownName, Value, find_name, same_name,
};
pub use peak::{Peak, PeakParams};
pub use task::{Axis, Landmark, SIMULATED_BY, Table, Task};
pub use time_reproduction::{TimeReproduction, TimeReproductionParams};

/// Every task. A new one is a module, and an entry here.
pub static TASKS: &[&Task] =
    &[&mfft::TASK, &choice_delay::TASK, &peak::TASK, &bisection::TASK, &time_reproduction::TASK];
