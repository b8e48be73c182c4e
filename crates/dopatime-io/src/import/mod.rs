//! Records of timed events, cut into trials.
//!
//! A reader turns its files into sessions of events. [`Cuts`] say which codes start and end each
//! type of trial, and which are its responses.

mod codes;
mod cut;
mod events;
mod imported;
mod medpc;
mod session;
mod trial_type;

pub use self::events::EventColumns;
pub use self::imported::{COLUMNS, Imported};
pub use self::medpc::{ArrayName, MedpcLayout};
pub use self::trial_type::{Cuts, TrialType};
