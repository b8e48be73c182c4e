//! The clock runs until it reaches memory, in many trials at once.

use dopatime_agents::Accumulator;
use dopatime_math::lanes::{Kernel, Lanes, Mask, Word};
use dopatime_math::{Activity, Key, Keys};

/// A reproduction in each lane.
pub(super) struct Reproductions<'a> {
    pub clock: &'a Accumulator,
    pub key: Key,
    pub first_round: u32,
    pub memories: &'a [f64],
    pub responses: &'a mut [u32],
}

/// A set of lanes in which some clock is still short of its memory.
struct Waiting<W: Word> {
    /// The index of its first lane's trial.
    first: usize,
    /// The least count that reaches memory.
    goal: W,
    counting: W::Mask,
    steps: W,
}

impl Kernel for Reproductions<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let zero = zero.to_word();
        let keys = Keys::new(zero, |_| self.key);
        let sets = self.memories.len().div_ceil(L::WIDTH);
        let mut clocks = Vec::with_capacity(sets);
        let mut waiting = Vec::with_capacity(sets);
        for first in (0..self.memories.len()).step_by(L::WIDTH) {
            let round = zero.fill(|lane| self.first_round + (first + lane) as u32);
            clocks.push(Activity::new(zero, keys.stream(round)));
            // A spare lane has the goal 0, and so never holds up its set.
            let memory = |lane| self.memories.get(first + lane).copied().unwrap_or(0.0);
            let goal = zero.fill(|lane| memory(lane).ceil() as u32);
            waiting.push(Waiting { first, goal, counting: zero.less(goal), steps: zero });
        }
        while !clocks.is_empty() {
            self.clock.step_all::<L, _>(&mut clocks, true);
            for index in (0..clocks.len()).rev() {
                let set = &mut waiting[index];
                set.steps = set.steps.count(set.counting);
                set.counting = set.counting & clocks[index].count.less(set.goal);
                if !set.counting.any() {
                    let responses = self.responses[set.first..].iter_mut();
                    for (response, &mut steps) in responses.zip(set.steps.lanes_mut()) {
                        *response = steps;
                    }
                    waiting.swap_remove(index);
                    clocks.swap_remove(index);
                }
            }
        }
    }
}
