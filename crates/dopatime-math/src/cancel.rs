//! Stopping long work from outside, as Ctrl-C does.

use std::sync::atomic::{AtomicBool, Ordering};

/// The work was stopped from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped before the end")]
pub struct Stopped;

/// Lets long work find out that it should stop. The default never stops it.
///
/// ```
/// use std::sync::atomic::{AtomicBool, Ordering};
/// use dopatime_math::{Cancel, Stopped};
///
/// let interrupted = AtomicBool::new(false);
/// let cancel = Cancel::when(&interrupted);
/// assert_eq!(cancel.check(), Ok(()));
/// interrupted.store(true, Ordering::Relaxed);
/// assert_eq!(cancel.check(), Err(Stopped));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Cancel<'a>(Option<&'a AtomicBool>);

impl<'a> Cancel<'a> {
    /// Stops the work once any thread has set `flag`.
    pub fn when(flag: &'a AtomicBool) -> Self {
        Self(Some(flag))
    }

    /// An error if the work should stop. It is cheap enough for any loop.
    #[inline]
    pub fn check(self) -> Result<(), Stopped> {
        match self.0 {
            Some(flag) if flag.load(Ordering::Relaxed) => Err(Stopped),
            _ => Ok(()),
        }
    }
}
