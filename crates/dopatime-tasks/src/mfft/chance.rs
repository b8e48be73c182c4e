//! The chance of a correct answer in one trial, which is all that a likelihood needs.

use dopatime_math::lanes::{Kernel, Lanes, MAX_WIDTH, Mask, Word};
use dopatime_math::{BetaLanes, Key, Keys, Source, Stream};

use super::child::Child;
use super::trial::{Second, Trial};
use super::{Mfft, MfftParams};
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
        let alone = std::slice::from_ref(self);
        Ok(Self::chances_correct(alone, seconds, dopamine, trials, key, context)?[0])
    }

    /// The [`chance_correct`](Self::chance_correct) of each of some `models`. Neighbours that differ
    /// only in `detection` choose the same actions, so they take far less time together.
    pub fn chances_correct(
        models: &[Self],
        seconds: u32,
        dopamine: f64,
        trials: u32,
        key: Key,
        context: &Context,
    ) -> Result<Vec<f64>, Stopped> {
        let trials = trials.clamp(MAX_WIDTH as u32, 1 << 30).next_power_of_two();
        let mut chances = Vec::with_capacity(models.len());
        for models in models.chunk_by(Self::chooses_like) {
            context.cancel.check()?;
            chances.extend(context.level.run(MeanChances {
                models,
                seconds,
                dopamine,
                trials,
                key,
            }));
        }
        Ok(chances)
    }

    fn chooses_like(&self, other: &Self) -> bool {
        self.params == MfftParams { detection: self.params.detection, ..other.params.clone() }
    }
}

#[derive(Clone, Copy)]
struct MeanChances<'a> {
    /// They all choose alike.
    models: &'a [Mfft],
    seconds: u32,
    dopamine: f64,
    trials: u32,
    key: Key,
}

/// One model's part in [`MeanChances`].
struct Tested<L: Lanes> {
    child: Child<L>,
    trial: Trial<L>,
    /// Of its chances so far, in [`PARTS`]. Whole numbers add up alike in any order, and so at any width.
    sum: u64,
}

impl Kernel for MeanChances<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) -> Vec<f64> {
        let difficulties = BetaLanes::new(zero, |_| &self.models[0].difficulty);
        let lane = zero.to_word().fill(|i| i as u32);
        let every_lane = lane.equals(lane);
        let keys = Keys::new(lane, |_| self.key);
        let mut all = Vec::with_capacity(self.models.len());
        for model in self.models {
            let child = Child::new(zero, |_| &model.params, |_| self.seconds);
            all.push(Tested { trial: Trial::new(&child, keys.stream(lane)), child, sum: 0 });
        }
        let mut stretch = Second::stretch(&all[0].child, self.seconds);

        for first in (0..self.trials).step_by(L::WIDTH) {
            let number = lane.plus(lane.constant(first));
            let mut stream = keys.stream(number);
            let mut stratum = Stratum { stream: &mut stream, number, bits: self.trials.ilog2() };
            let difficulty = difficulties.draw(every_lane, &mut stratum);
            let distinct = distinct(&all, difficulty);
            for Tested { child, trial, .. } in &mut all[..distinct] {
                trial.starting_dopamine = zero.constant(self.dopamine as f32);
                trial.begin(child, every_lane, difficulty, stream);
            }
            search_together(&mut all[..distinct], &mut stretch);
            let mut parts = 0_u32;
            for (place, Tested { child, trial, sum }) in all.iter_mut().enumerate() {
                if place < distinct {
                    let p_correct = trial.report(child, every_lane).p_correct;
                    parts = (p_correct * zero.constant(PARTS)).to_count().lanes_mut().iter().sum();
                }
                *sum += u64::from(parts);
            }
        }
        let mean =
            |tested: &Tested<L>| tested.sum as f64 / f64::from(PARTS) / f64::from(self.trials);
        all.iter().map(mean).collect()
    }
}

/// How many of the first children must do trials of this `difficulty`. The rest learn from every
/// look, as the last of those does, and so fare just as it does.
#[inline(always)]
fn distinct<L: Lanes>(all: &[Tested<L>], difficulty: L) -> usize {
    let mut may_miss = all.len();
    while may_miss > 0 && !(!difficulty.less(all[may_miss - 1].child.detection)).any() {
        may_miss -= 1;
    }
    all.len().min(may_miss + 1)
}

/// Runs every search to its end. The first child chooses the actions for them `all`.
#[inline(always)]
fn search_together<L: Lanes>(all: &mut [Tested<L>], stretch: &mut [Second<L>]) {
    let mut seconds = 0;
    // Those after this many have finished. The ones that see best come last, and finish first.
    let mut searching = all.len();
    while searching > 0 {
        let Tested { child, trial, .. } = &mut all[0];
        trial.choose_actions(child, child.constant(seconds as f32), stretch);
        for second in stretch.iter() {
            // All lanes have the same odds, so this does not depend on their number.
            let idle = second.is_idle(&all[0].child, NEVER_WORKS);
            for Tested { child, trial, .. } in &mut all[..searching] {
                if idle.any() {
                    trial.pass(child, second, !idle);
                } else {
                    trial.act(child, second);
                }
            }
        }
        seconds += stretch.len();
        while searching > 0 && !all[searching - 1].trial.searching.any() {
            searching -= 1;
        }
    }
}

/// At these odds against working in a second, a look is too rare to show in a chance.
const NEVER_WORKS: f32 = 1e5;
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
