//! The parts from which dopatime's model subjects are put together. Each can be stepped by hand.
//!
//! Williams and Taylor's (2004) child is a [`TdLearner`] or a fixed set of values, with a
//! [`DopamineAppetite`] and a [`WorkingMemory`]. The timing animal is an [`Accumulator`], a
//! [`ReferenceMemory`] and a [`DifferenceNetwork`].
//!
//! Some parts have a type parameter, which is a plain number unless you say otherwise. The tasks
//! give it vector lanes, to step many subjects at once by the same rules.
//!
//! ```
//! use dopatime_agents::{Accumulator, DifferenceNetwork, ReferenceMemory};
//! use dopatime_agents::math::{Branching, Key};
//!
//! let mut rng = Key::new(1).rng(0);
//! let mut clock = Accumulator::new(Branching::new(5, 10)?);
//! let mut memory = ReferenceMemory::new(0.0, 10, 0.01)?;
//!
//! // Reward comes after 50 steps.
//! for _ in 0..60 {
//!     clock.reset();
//!     for _ in 0..50 {
//!         clock.tick(&mut rng);
//!     }
//!     memory.learn(clock.count().into());
//! }
//!
//! // With ten inputs a step, the memory is now near 500.
//! let threshold = 0.7 * memory.value();
//! assert!(DifferenceNetwork::compare(500.0, memory.value()).responds(threshold));
//! assert!(!DifferenceNetwork::compare(100.0, memory.value()).responds(threshold));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod accumulator;
mod appetite;
mod difference;
mod reference_memory;
mod td;
mod working_memory;

// So that a program can depend on this crate alone.
pub use dopatime_math as math;

pub use accumulator::Accumulator;
pub use appetite::DopamineAppetite;
pub use difference::{Comparison, DifferenceNetwork};
pub use reference_memory::{RateError, ReferenceMemory};
pub use td::{Action, TdLearner, TdRule};
pub use working_memory::WorkingMemory;

use dopatime_math::lanes::Real;

/// The level that a value must pass to *exceed* `threshold`: 10⁻⁶ above it.
///
/// People set thresholds such as 0.5, which beliefs hit exactly, and rounding must not decide.
#[inline(always)]
fn past<R: Real>(threshold: R) -> R {
    threshold + threshold.constant(1e-6)
}
