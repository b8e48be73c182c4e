//! The `dopatime` command line, as a library that other front ends can drive.
//!
//! A front end makes a [`Request`], which becomes a [`Run`] once it is checked. Its [`Job`] does the
//! work in [`Part`]s, which can be spread over shards, and [`deliver`] turns those into tables and a
//! report for an [`Output`].
//!
//! To use the models from Rust, depend on `dopatime-tasks` or `dopatime-runner` instead.
//!
//! ```
//! assert_eq!(dopatime::main(["dopatime", "predict", "bisection", "--set", "criterion=38"]), 0);
//! ```

mod callback;
mod cli;
mod console;
mod execute;
mod job;
mod jobs;
mod progress;
pub mod request;
mod run;
mod shards;

pub use crate::cli::{Cli, Speed};
pub use crate::execute::main;
pub use crate::job::{
    Computed, Fill, Job, Output, Part, ShardData, ShardRows, Source, Stream, TakePart, deliver,
};
pub use crate::request::Request;
pub use crate::run::Run;
