//! One model of all subjects' trials.

mod formula;

pub use formula::{Formula, FormulaError};
