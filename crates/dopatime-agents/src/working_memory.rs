//! Beliefs about which picture is the match.

use dopatime_math::lanes::{Lanes, Word};

use crate::past;

/// The paper's vector c: for each picture, the chance that it is the match.
///
/// Pictures are numbered from the match, which is picture 0. No rule can put another picture ahead
/// of it, so its belief is always the largest, alone or in a tie. Ties are tracked apart from the
/// beliefs, because heavy blur rounds beliefs to one value while their order really stays.
///
/// ```
/// use dopatime_agents::WorkingMemory;
///
/// let mut memory = WorkingMemory::new(4);
/// memory.rule_out(3, 1.0, true);
/// memory.rule_out(1, 1.0, true);
/// assert_eq!((memory.confidence(), memory.best_guesses()), (0.5, 2));
///
/// // Blur pulls beliefs back towards 1/4, and keeps their order.
/// memory.blur(0.5);
/// assert_eq!((memory.confidence(), memory.best_guesses()), (0.375, 2));
/// ```
#[derive(Clone, Debug)]
pub struct WorkingMemory<L: Lanes = f32> {
    /// A belief is a weight over `total`, so normalising needs no division.
    total: L,
    matching: L,
    /// The wrong pictures' weights are these times `scale`, plus `shift`. Blur then costs the same
    /// however many pictures there are.
    wrong: Vec<L>,
    scale: L,
    shift: L,
    /// A bit for each of the first 32 pictures that has been ruled out, and words for any more.
    doubted: L::Word,
    more_doubted: Vec<L::Word>,
    recognised: L::Mask,
    chance: L,
}

impl WorkingMemory {
    /// Equal beliefs in each of `pictures`, of which there is at least one.
    pub fn new(pictures: u32) -> Self {
        Self::in_lanes(0.0, pictures)
    }
}

impl<L: Lanes> WorkingMemory<L> {
    /// [`new`](WorkingMemory::new) in as many lanes as `like` has.
    #[inline(always)]
    pub fn in_lanes(like: L, pictures: u32) -> Self {
        let (pictures, one) = (pictures.max(1), like.constant(1.0));
        Self {
            total: like.constant(pictures as f32),
            matching: one,
            wrong: vec![one; pictures as usize - 1],
            scale: one,
            shift: like.constant(0.0),
            doubted: like.to_word().constant(0),
            more_doubted: vec![like.to_word().constant(0); (pictures as usize - 1) / 32],
            recognised: one.less(one),
            chance: like.constant(1.0 / pictures as f32),
        }
    }

    /// Starts a new trial, with equal beliefs.
    #[inline(always)]
    pub fn reset(&mut self) {
        self.reset_where(self.chance.greater(self.chance.constant(0.0)));
    }

    /// [`reset`](Self::reset), if `when`.
    #[inline(always)]
    pub fn reset_where(&mut self, when: L::Mask) {
        let (one, none) = (self.chance.constant(1.0), self.doubted.constant(0));
        // A `select` here would become a masked store, which some processors are slow at.
        let (fresh, pictures) = (one.only(when), one.constant(self.wrong.len() as f32 + 1.0));
        self.total = self.total.only(!when) + pictures * fresh;
        self.matching = self.matching.only(!when) + fresh;
        (self.scale, self.shift) = (self.scale.only(!when), self.shift.only(!when) + fresh);
        self.doubted = Word::select(when, none, self.doubted);
        for doubted in &mut self.more_doubted {
            *doubted = Word::select(when, none, *doubted);
        }
        self.recognised = self.recognised & !when;
    }

    /// If `when`, multiplies the belief in a wrong `picture` by 1 − `rate`, and normalises.
    #[inline(always)]
    pub fn rule_out(&mut self, picture: L::Word, rate: L, when: L::Mask) {
        let (zero, one) = (rate.constant(0.0), rate.constant(1.0));
        // A call at most halves the total. Doubling changes no belief, and keeps it in range.
        let boost = one + one.only(self.total.less(one));
        let (scale, shift, kept) = (self.scale * boost, self.shift * boost, one - rate.only(when));
        self.matching = self.matching * boost;
        #[inline(always)]
        fn update<L: Lanes>(
            weights: &mut [L],
            picture: L::Word,
            [scale, shift, kept, mut total]: [L; 4],
        ) -> L {
            for (number, weight) in (1..).zip(weights) {
                let seen = picture.equals(picture.constant(number));
                *weight = (*weight * scale + shift) * L::select(seen, kept, kept.constant(1.0));
                total = total + *weight;
            }
            total
        }
        let total = match &mut self.wrong[..] {
            // The loop is unrolled for the paper's six pictures.
            five @ [_, _, _, _, _] => update(five, picture, [scale, shift, kept, self.matching]),
            any => update(any, picture, [scale, shift, kept, self.matching]),
        };
        self.total = L::select(when, total, self.total * boost);
        (self.scale, self.shift) = (one, zero);

        let none = picture.constant(0);
        let mut bit = none.count(when & rate.greater(zero)) << (picture & picture.constant(31));
        for (word, doubted) in (1..).zip(&mut self.more_doubted) {
            let here = (picture >> 5).equals(picture.constant(word));
            *doubted = *doubted | Word::select(here, bit, none);
            bit = Word::select(here, none, bit);
        }
        self.doubted = self.doubted | bit;
    }

    /// If `when`, moves all beliefs `rate` of the way to certainty in the match.
    #[inline(always)]
    pub fn recognise(&mut self, rate: L, when: L::Mask) {
        let rate = rate.only(when);
        let kept = rate.constant(1.0) - rate;
        self.matching = self.matching * kept + rate * self.total;
        (self.scale, self.shift) = (self.scale * kept, self.shift * kept);
        self.recognised = self.recognised | rate.greater(rate.constant(0.0));
    }

    /// Keeps the share `retention` of each belief's distance from 1/n.
    ///
    /// One second of the paper's (c + Δ) / Σ(c + Δ) has the retention 1/(1 + nΔ), and k seconds
    /// have its kth power.
    #[inline(always)]
    pub fn blur(&mut self, retention: L) {
        let spread = (retention.constant(1.0) - retention) * self.chance * self.total;
        self.matching = self.matching * retention + spread;
        (self.scale, self.shift) = (self.scale * retention, self.shift * retention + spread);
    }

    /// The belief in `picture`, or `None` if there is no such picture.
    #[inline(always)]
    pub fn belief(&self, picture: u32) -> Option<L> {
        let weight = match picture.checked_sub(1) {
            None => self.matching,
            Some(index) => *self.wrong.get(index as usize)? * self.scale + self.shift,
        };
        Some(weight / self.total)
    }

    /// max(c), the largest belief.
    #[inline(always)]
    pub fn confidence(&self) -> L {
        self.matching / self.total
    }

    /// Whether the largest belief exceeds `threshold`.
    #[inline(always)]
    pub fn exceeds(&self, threshold: L) -> L::Mask {
        self.matching.greater(past(threshold) * self.total)
    }

    /// How many pictures share the largest belief. The match is always one of them.
    #[inline(always)]
    pub fn best_guesses(&self) -> L::Word {
        let one = self.chance.to_word().constant(1);
        let mut tied = one.constant(self.wrong.len() as u32 + 1).minus(self.doubted.ones());
        for doubted in &self.more_doubted {
            tied = tied.minus(doubted.ones());
        }
        Word::select(self.recognised, one, tied)
    }
}

#[cfg(test)]
mod tests {
    use dopatime_math::Key;
    use rand::RngExt;

    use super::*;

    #[test]
    fn beliefs_follow_the_plain_rules_through_any_history() {
        let mut rng = Key::new(1).rng(0);
        for _ in 0..500 {
            let n = rng.random_range(2..100);
            let (rate, blur) =
                (rng.random_range(0.0..1.2_f64).min(1.0), rng.random_range(0.0..0.1));
            let (mut memory, mut plain) =
                (WorkingMemory::new(n), vec![1.0 / f64::from(n); n as usize]);
            for step in 0..rng.random_range(1..200) {
                match rng.random_range(0..n + 5) {
                    0 => {
                        memory.recognise(rate as f32, true);
                        plain.iter_mut().for_each(|c| *c *= 1.0 - rate);
                        plain[0] += rate;
                    }
                    picture if picture < n => {
                        memory.rule_out(picture, rate as f32, true);
                        plain[picture as usize] *= 1.0 - rate;
                    }
                    _ => {
                        memory.blur((1.0 / (1.0 + f64::from(n) * blur)) as f32);
                        plain.iter_mut().for_each(|c| *c += blur);
                    }
                }
                let total: f64 = plain.iter().sum();
                for (picture, c) in (0..).zip(&mut plain) {
                    *c /= total;
                    // Single precision rounds a few times in each step, by up to 6e-8 each time.
                    let error = f64::from(memory.belief(picture).unwrap()) - *c;
                    assert!(error.abs() < 1e-6 + 1e-7 * f64::from(step));
                }
                let tied = plain.iter().filter(|&&c| c == plain[0]).count();
                assert_eq!(memory.best_guesses() as usize, tied);
            }
        }
    }

    #[test]
    fn weights_stay_in_range_however_long_the_search() {
        let mut memory = WorkingMemory::new(2);
        for _ in 0..10_000 {
            memory.blur(0.0);
            memory.rule_out(1, 1.0, true);
            assert_eq!(memory.confidence(), 1.0);
        }
    }

    #[test]
    fn total_blur_keeps_the_order() {
        let mut memory = WorkingMemory::new(6);
        memory.rule_out(2, 1.0, true);
        memory.blur(0.0);
        assert_eq!((memory.belief(2), memory.best_guesses()), (memory.belief(0), 5));
    }
}
