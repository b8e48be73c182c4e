//! Laboratories' data, between the files that hold them and the fits that use them.
//!
//! A task's fit declares a [`DataLayout`]. A reader follows that, and the [`Keywords`] that say where
//! one user's columns are, and gives a [`Dataset`]. So readers know no fit, and fits know no file.

mod dataset;
mod keyword;
mod layout;
mod names;
mod trials;

pub use dataset::{
    DataError, Dataset, Observation, Observations, Outline, Set, SkippedRow, label, label_order,
};
pub use keyword::{Given, Keyword, KeywordKind, Keywords};
pub use layout::{Choice, Column, DataLayout, Order, Response, Variable};
pub use names::TrialNames;
pub use trials::Trials;
