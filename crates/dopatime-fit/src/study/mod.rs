//! Planning a study by simulating it many times: power, parameter recovery, and telling theories apart.
//!
//! ```
//! use dopatime_fit::study::{Power, PowerOptions, Study};
//! use dopatime_fit::runner::{Experiment, Options};
//!
//! let mut experiment = Experiment::new("mfft")?;
//! experiment.set("trials", 20)?.group("control")?.set_in_group("adhd", "appetite_gain", 1.6)?;
//! let options = PowerOptions { subjects: vec![4, 40], measure: Some("accuracy".into()), ..Default::default() };
//!
//! let power = Power::new(&experiment, &options, 1)?.findings(&Options::default())?.tables[0].numbers("power");
//! assert!(power[0] < power[1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod design;
mod measure;
mod power;
mod recovery;
mod rivals;
mod timing;

use dopatime_runner::{Cell, Options, Table};
use dopatime_tasks::Datum;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::design::{Design, DesignOptions};
pub use self::power::{Power, PowerOptions};
pub use self::recovery::{Recovery, RecoveryOptions};
use crate::FitError;
use crate::fit::require;

/// The most studies that are simulated for one answer.
const MAX_STUDIES: u32 = 10_000_000;
/// A fit counts as this many simulated steps, towards the limit on a run's work.
const FIT_WORK: f64 = 1e5;

/// What a study's simulation came to.
#[derive(Clone, Debug, PartialEq)]
pub struct Findings {
    /// Its tables, the main one first. Each starts with the columns in `labels`.
    pub tables: Vec<Table>,
    /// The columns that say which group and swept values a row is for.
    pub labels: Vec<String>,
    /// Its answers, in words.
    pub answers: Vec<String>,
}

/// A question that is answered by simulation, in pieces that can be done anywhere and in any order.
pub trait Study: Send + Sync {
    /// What one piece yields.
    type Piece: Serialize + DeserializeOwned + Send;
    /// The names of its tables, the main one first.
    const TABLES: &[&str];

    /// The number of pieces.
    fn pieces(&self) -> u64;

    /// Does one piece. Its `options` are only ever told of 0 work.
    fn run(&self, piece: u64, options: &Options) -> Result<Self::Piece, FitError>;

    /// Sums up all the pieces, which are in order.
    fn conclude(&self, pieces: Vec<Self::Piece>) -> Findings;

    /// Does every piece, and sums them up.
    fn findings(&self, options: &Options) -> Result<Findings, FitError> {
        let pieces = (0..self.pieces()).into_par_iter().map(|piece| self.run(piece, options));
        Ok(self.conclude(pieces.collect::<Result<_, _>>()?))
    }
}

fn studies(given: Option<u32>, usual: u32) -> Result<u32, FitError> {
    let studies = given.unwrap_or(usual);
    require!(
        (1..=MAX_STUDIES).contains(&studies),
        "--studies must be from 1 to {MAX_STUDIES}, but is {studies}"
    );
    Ok(studies)
}

/// The simulated steps of one of a cell's subjects.
fn work(cell: &Cell) -> f64 {
    cell.model
        .conditions()
        .iter()
        .map(|&c| cell.model.cost(c).total(cell.model.trials()) as f64)
        .sum()
}

/// The start of an answer that is for these values of these columns.
fn place(columns: &[String], values: &[Datum]) -> String {
    let value = |datum: &Datum| match *datum {
        Datum::Text(text) => text.into(),
        Datum::Flag(flag) => flag.to_string(),
        _ => datum.number().map_or("none".into(), |x| x.to_string()),
    };
    let parts: Vec<_> = columns
        .iter()
        .zip(values)
        .map(|(column, datum)| format!("{column} {}", value(datum)))
        .collect();
    if parts.is_empty() { String::new() } else { format!("for {}: ", parts.join(", ")) }
}

/// A share of so many, and its standard error.
fn share(count: u64, of: u64) -> [f64; 2] {
    let share = count as f64 / of.max(1) as f64;
    [share, (share * (1.0 - share) / of.max(1) as f64).sqrt()]
}

fn check_work(work: f64, shards: u32) -> Result<(), FitError> {
    require!(work <= dopatime_runner::MAX_WORK * f64::from(shards), "the run is too large");
    Ok(())
}
