//! The clock.

use std::sync::Arc;

use dopatime_math::lanes::Lanes;
use dopatime_math::{Activity, Branching, ClockError, Offspring, Source};
use rand::Rng;

/// A network in which activity builds up at a steady mean rate, with scalar variability.
///
/// It is good for as many steps as [`Branching::check_steps`] allows.
///
/// ```
/// use dopatime_agents::Accumulator;
/// use dopatime_agents::math::{Branching, Key};
///
/// let mut rng = Key::new(1).rng(0);
/// let mut clock = Accumulator::new(Branching::new(5, 10)?).with_gap_retention(0.0)?;
/// assert_eq!(clock.tick(&mut rng), 10);
/// assert_eq!(clock.idle(&mut rng), 0);
/// # Ok::<(), dopatime_math::ClockError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Accumulator {
    network: Branching,
    signal: Arc<Offspring>,
    gap: Arc<Offspring>,
    count: u32,
}

impl Accumulator {
    /// An empty clock, which keeps its activity through gaps.
    pub fn new(network: Branching) -> Self {
        let signal = network.offspring();
        Self { network, gap: signal.clone(), signal, count: 0 }
    }

    /// The same clock, keeping on average the share `retention` of its activity in each gap step.
    pub fn with_gap_retention(self, retention: f64) -> Result<Self, ClockError> {
        Ok(Self { gap: self.network.gap_offspring(retention)?, ..self })
    }

    /// Sa, the total activity.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// Empties the network.
    pub fn reset(&mut self) {
        self.count = 0;
    }

    /// Takes a step with the signal on, and returns Sa.
    pub fn tick(&mut self, rng: &mut (impl Rng + ?Sized)) -> u32 {
        self.step(true, rng)
    }

    /// Takes a step of a gap, with no input, and returns Sa.
    pub fn idle(&mut self, rng: &mut (impl Rng + ?Sized)) -> u32 {
        self.step(false, rng)
    }

    fn step(&mut self, signal: bool, rng: &mut (impl Rng + ?Sized)) -> u32 {
        let mut trial = [Activity::new(self.count, rng)];
        self.step_all::<f32, _>(&mut trial, signal);
        self.count = trial[0].count;
        self.count
    }

    /// Takes a step in many trials of this clock at once.
    #[inline(always)]
    pub fn step_all<L: Lanes, S: Source<L::Word>>(
        &self,
        trials: &mut [Activity<L::Word, S>],
        signal: bool,
    ) {
        let (offspring, inputs) =
            if signal { (&self.signal, self.network.inputs()) } else { (&self.gap, 0) };
        offspring.step::<L, S>(trials, inputs);
    }
}
