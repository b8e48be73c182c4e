//! Planning a study by simulating it many times: power, parameter recovery, and telling theories
//! apart. It knows no task: what a task adds comes from [`dopatime_fit::planning`].
//!
//! ```
//! use dopatime_study::runner::{Experiment, Options};
//! use dopatime_study::{Power, PowerOptions, Study};
//!
//! let mut experiment = Experiment::new("mfft")?;
//! experiment.set("trials", 20)?.group("control")?.set_in_group("adhd", "appetite_gain", 1.6)?;
//! let options = PowerOptions { subjects: vec![4, 40], ..Default::default() };
//!
//! let findings = Power::new(&experiment, &options)?.findings(&Options::default())?;
//! let [small, large] = &findings.comparisons[0].sizes[..] else { unreachable!() };
//! assert!(small.power.value() < large.power.value());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod confusion;
pub mod design;
mod error;
mod measure;
mod place;
pub mod power;
pub mod recovery;
mod rivals;
mod share;
mod study;

// So that a program can depend on this crate alone.
pub use dopatime_runner as runner;
pub use dopatime_tasks::data::Keywords;

pub use confusion::Credits;
pub use design::{Design, DesignFindings, DesignOptions};
pub use error::StudyError;
pub use measure::measures;
pub use place::{Label, Place};
pub use power::{Power, PowerFindings, PowerOptions, Test};
pub use recovery::{Recovery, RecoveryFindings, RecoveryOptions};
pub use share::Share;
pub use study::{Findings, Study};
