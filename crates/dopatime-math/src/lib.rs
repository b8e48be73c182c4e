//! The numerical ground of dopatime: keyed random streams, vector lanes, and the accumulator
//! clock's noise with its exact law.
//!
//! ```
//! use dopatime_math::{Branching, Key};
//! use dopatime_math::rand_distr::Distribution;
//!
//! // Five units arrive each step, in a network whose nodes have five links each.
//! let clock = Branching::new(5, 5)?;
//! let law = clock.law(40)?;
//! assert!((law.mean() - 200.0).abs() < 1e-9);
//!
//! // One draw stands for all 40 steps.
//! let reading = clock.reading(40)?;
//! let mut rng = Key::new(1).named("example").rng(0);
//! let total: u32 = (0..1000).map(|_| reading.sample(&mut rng)).sum();
//! assert!((190_000..210_000).contains(&total));
//! # Ok::<(), dopatime_math::ClockError>(())
//! ```

mod alias;
mod beta;
mod branching;
mod cancel;
pub mod doubles;
mod generating;
pub mod lanes;
mod law;
mod link;
mod offspring;
mod reading;
mod special;
mod stream;

// So that a program can depend on this crate alone.
pub use rand;
pub use rand_distr;

pub use beta::{Beta, BetaError, BetaLanes};
pub use branching::{Branching, ClockError, Gap};
pub use cancel::{Cancel, Stopped};
pub use law::Law;
pub use link::Link;
pub use offspring::{Activity, Offspring};
pub use reading::Reading;
pub use special::{binomial_cdf, exp, ln, logistic, normal_cdf, softmax};
pub use stream::{DEFAULT_SEED, Key, Keys, Source, Stream, below, split, uniform};
