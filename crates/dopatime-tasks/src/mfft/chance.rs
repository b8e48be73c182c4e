//! The chance of a correct answer in one trial, which is all that a likelihood needs.

use dopatime_math::lanes::{Kernel, Lanes, MAX_WIDTH, Mask, Word};
use dopatime_math::{BetaLanes, Key, Keys, Source, Stream};

use super::Mfft;
use super::child::Child;
use super::trial::{Second, Trial};
use crate::{Context, Stopped};

impl Mfft {
    /// The chance of a correct answer in a trial of so many `seconds` that starts at this level of
    /// `dopamine`. Nothing else carries over from earlier trials.
    ///
    /// It is the mean of so many simulated `trials`, rounded up to a power of two and at least 16.
    /// With one `key`, every model meets the same random numbers, so that differences between
    /// models are far more precise than the chances are. The standard error is under 0.35/√trials.
    ///
    /// ```
    /// use dopatime_tasks::math::Key;
    /// use dopatime_tasks::{Context, Mfft, MfftParams};
    ///
    /// // With an appetite, a child does far better with some dopamine than with none.
    /// let child = Mfft::new(MfftParams { appetite_gain: 2.3, ..Default::default() })?;
    /// let chance = |dopamine| child.chance_correct(10, dopamine, 16_384, Key::new(1), &Context::default());
    /// assert!((chance(0.0)? - 0.20).abs() < 0.01 && (chance(0.375)? - 0.66).abs() < 0.01);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn chance_correct(
        &self,
        seconds: u32,
        dopamine: f64,
        trials: u32,
        key: Key,
        context: &Context,
    ) -> Result<f64, Stopped> {
        context.cancel.check()?;
        let trials = trials.clamp(MAX_WIDTH as u32, 1 << 30).next_power_of_two();
        Ok(context.level.run(MeanChance { model: self, seconds, dopamine, trials, key }))
    }
}

#[derive(Clone, Copy)]
struct MeanChance<'a> {
    model: &'a Mfft,
    seconds: u32,
    dopamine: f64,
    trials: u32,
    key: Key,
}

impl Kernel for MeanChance<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) -> f64 {
        let child = Child::new(zero, |_| &self.model.params, |_| self.seconds);
        let difficulties = BetaLanes::new(zero, |_| &self.model.difficulty);
        let lane = zero.to_word().fill(|i| i as u32);
        let every_lane = lane.equals(lane);
        let keys = Keys::new(lane, |_| self.key);
        let mut trial = Trial::new(&child, keys.stream(lane));
        let mut stretch = Second::stretch(&child, self.seconds);
        // Whole numbers add up alike in any order, and so at any width.
        let mut sum = 0_u64;
        for first in (0..self.trials).step_by(L::WIDTH) {
            let number = lane.plus(lane.constant(first));
            let mut stream = keys.stream(number);
            let mut stratum = Stratum { stream: &mut stream, number, bits: self.trials.ilog2() };
            let difficulty = difficulties.draw(every_lane, &mut stratum);
            trial.starting_dopamine = zero.constant(self.dopamine as f32);
            trial.begin(&child, every_lane, difficulty, stream);
            while trial.searching.any() {
                trial.search(&child, &mut stretch);
            }
            let p_correct = trial.report(&child, every_lane).p_correct;
            let mut parts = (p_correct * zero.constant(PARTS)).to_count();
            sum += u64::from(parts.lanes_mut().iter().sum::<u32>());
        }
        sum as f64 / f64::from(PARTS) / f64::from(self.trials)
    }
}

/// Chances are summed in so many parts of 1.
const PARTS: f32 = (1 << 24) as f32;

/// Random words whose top `bits` are the trial's number, so that trials cover the range evenly.
struct Stratum<'a, W> {
    stream: &'a mut Stream<W>,
    number: W,
    bits: u32,
}

impl<W: Word> Source<W> for Stratum<'_, W> {
    #[inline(always)]
    fn word(&mut self) -> W {
        (self.number << (32 - self.bits)) | (self.stream.word() >> self.bits)
    }

    #[inline(always)]
    fn word_where(&mut self, mask: W::Mask) -> W {
        self.stream.word_where(mask)
    }
}
