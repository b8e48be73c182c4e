//! The libraries' callbacks can say that work must stop, but not why. These keep the reason.

use anyhow::Result;
use dopatime_tasks::{Datum, Rows, Stopped};

/// The error that made a callback stop some work.
#[derive(Default)]
pub(crate) struct StopReason(Option<anyhow::Error>);

impl StopReason {
    /// Keeps any error in a callback's `result`, and gives what the callback should return.
    pub fn keep(&mut self, result: Result<()>) -> Result<(), Stopped> {
        result.map_err(|error| {
            self.0 = Some(error);
            Stopped
        })
    }

    /// The `outcome` of the work, with the reason in place of a bare stop.
    pub fn explain(self, outcome: Result<(), impl Into<anyhow::Error>>) -> Result<()> {
        match self.0 {
            Some(reason) => Err(reason),
            None => outcome.map_err(Into::into),
        }
    }
}

/// Gives `write` each row that `fill` makes, until either fails.
pub(crate) fn write_rows(
    fill: impl FnOnce(&mut Rows) -> Result<()>,
    mut write: impl FnMut(&[Datum]) -> Result<()>,
) -> Result<()> {
    let mut reason = StopReason::default();
    let outcome = fill(&mut |row| reason.keep(write(row)));
    reason.explain(outcome)
}
