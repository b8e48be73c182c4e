//! Experiments on dopatime's tasks: groups, conditions, subjects who differ, sweeps and shards, run on rayon.
//!
//! An [`Experiment`] says what to run, and checking it gives a [`Plan`]. A seed gives the same
//! numbers for any thread count, shard count and vector width. Work runs on rayon's current pool.
//!
//! ```
//! use dopatime_runner::{Experiment, Options, Setting};
//!
//! let mut experiment = Experiment::new("mfft")?;
//! experiment.set("subjects", 12)?.set("trial_seconds", 15)?;
//! experiment.group("control")?;
//! experiment.set_in_group("adhd", "appetite_gain", Setting::Normal { mean: 2.3, sd: 0.4 })?;
//!
//! let [control, adhd] = &experiment.plan()?.curves(&Options::default())?[..] else { unreachable!() };
//! assert!(control[0].value - adhd[0].value > 5.0 * adhd[0].se);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod array;
mod batches;
mod cell;
mod conditions;
mod draw;
mod error;
mod exact;
mod experiment;
mod layout;
mod options;
mod pilot;
mod plan;
mod schedule;
mod setting;
mod shard;
mod stored;
mod sums;
mod sweep;
mod table;
mod tables;

// So that a program can depend on this crate alone.
pub use dopatime_tasks as tasks;

pub use array::Summaries;
pub use batches::simulate_subjects;
pub use cell::{Cell, Subject};
pub use dopatime_math::{DEFAULT_SEED, Link};
pub use error::{ExperimentError, RunError};
pub use experiment::{Experiment, Variant};
pub use layout::Layout;
pub use options::Options;
pub use pilot::{Pilot, PilotSubjects};
pub use plan::{MAX_CELLS, MAX_WORK, Plan};
pub use setting::{Changes, Setting, rounded};
pub use shard::Shard;
pub use sums::{Point, Sums, Totals};
pub use sweep::sweep_values;
pub use table::{Entry, Table};
pub use tables::PlanTable;
