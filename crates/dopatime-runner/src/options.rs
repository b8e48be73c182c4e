//! How to run, as opposed to what.

use std::cell::Cell;

use dopatime_math::lanes::VectorLevel;
use dopatime_tasks::{Context, Stopped};

/// How to do the work, and whom to tell. Neither changes a result.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The instruction set to use.
    pub level: VectorLevel,
    /// Is told of work as it is done, from any thread and every few milliseconds, and can stop it.
    pub progress: &'a (dyn Fn(u64) -> Result<(), Stopped> + Sync),
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { level: VectorLevel::default(), progress: &|_| Ok(()) }
    }
}

impl Options<'_> {
    /// Does `work` on this thread, passing on its progress in amounts worth telling.
    pub fn with_context<T>(
        &self,
        work: impl FnOnce(&Context) -> Result<T, Stopped>,
    ) -> Result<T, Stopped> {
        let (untold, calls) = (Cell::new(0), Cell::new(0_u8));
        let advance = |done: u64| {
            untold.set(untold.get() + done);
            calls.set(calls.get().wrapping_add(1));
            let due = untold.get() >= 1 << 20 || done == 0 && calls.get() % 16 == 0;
            if due { (self.progress)(untold.take()) } else { Ok(()) }
        };
        let result = work(&Context { level: self.level, advance: &advance })?;
        (self.progress)(untold.get()).map(|()| result)
    }
}
