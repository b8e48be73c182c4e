//! Simulated children who are like those of a fit. Every theory is the simulator itself.

use dopatime_infer::population::GroupValue;
use dopatime_runner::Changes;
use dopatime_tasks::data::Keywords;

use super::fitter::fixed;
use crate::following::Following;
use crate::{Analysis, FitError};

pub(super) struct Children;

impl Following for Children {
    fn known(&self, _: &str, _: &[&Analysis], settings: &Keywords) -> Result<Changes, FitError> {
        Ok(fixed(settings)?.into_iter().map(|(name, value)| (name, value.into())).collect())
    }

    /// The simulator drops a delay's fraction of a second, which is half a second on average.
    fn restate(&self, value: GroupValue, _: &str, _: &[&Analysis]) -> Option<GroupValue> {
        let dropped = if value.name == "start_delay" { 0.5 } else { 0.0 };
        Some(GroupValue { typical: value.typical + dropped, ..value })
    }
}
