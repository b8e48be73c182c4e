//! How to run, as opposed to what.

use std::cell::Cell;

use dopatime_math::lanes::VectorLevel;
use dopatime_math::{Cancel, Stopped};
use dopatime_tasks::Context;

/// Progress is passed on in amounts of at least this much work: a few milliseconds.
const WORTH_TELLING: u64 = 1 << 20;

/// How to do the work, whom to tell, and when to stop. None of it changes a result.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The instruction set to use.
    pub level: VectorLevel,
    /// Is told of work as it is done, from any thread and every few milliseconds.
    pub progress: &'a (dyn Fn(u64) + Sync),
    /// Stops the work.
    pub cancel: Cancel<'a>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { level: VectorLevel::default(), progress: &|_| {}, cancel: Cancel::default() }
    }
}

impl Options<'_> {
    /// The same, for work that does not count as progress.
    #[must_use]
    pub fn unreported(&self) -> Self {
        Self { progress: &|_| {}, ..*self }
    }

    /// Reports so much `work` as done, and says whether to stop.
    pub fn advance(&self, work: u64) -> Result<(), Stopped> {
        (self.progress)(work);
        self.cancel.check()
    }

    /// Does `work` on this thread, passing on its progress in amounts worth telling.
    pub fn with_context<T>(
        &self,
        work: impl FnOnce(&Context) -> Result<T, Stopped>,
    ) -> Result<T, Stopped> {
        let untold = Cell::new(0);
        let progress = |done: u64| {
            untold.set(untold.get() + done);
            if untold.get() >= WORTH_TELLING {
                (self.progress)(untold.take());
            }
        };
        let result =
            work(&Context { level: self.level, progress: &progress, cancel: self.cancel })?;
        self.advance(untold.get())?;
        Ok(result)
    }
}
