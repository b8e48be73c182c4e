//! One trial of the MFFT, for a child in each lane.

use dopatime_agents::{DopamineAppetite, WorkingMemory};
use dopatime_math::lanes::{Lanes, Mask, Word};
use dopatime_math::{Source, Stream, below, exp, softmax, split, uniform};

use super::{Appetite, AppetiteTarget, MfftParams};

/// The search goes on for about this many seconds at a time. Between stretches, a lane whose trial is
/// over starts its next, and does not wait for the slowest of the others.
const STRETCH: u32 = 8;

/// One second of the search.
#[derive(Clone, Copy)]
pub(super) struct Second<L: Lanes> {
    pub number: L,
    pub drive: L,
    /// At the end of the second.
    pub dopamine: L,
    /// The softmax weights of unsystematic work and of play, where systematic work has 1.
    pub weights: (L, L),
    pub works: L::Mask,
    pub systematic: L::Mask,
    /// The picture last inspected, counted on from the target.
    pub picture: L::Word,
    pub informative: L::Mask,
}

/// A trial in each lane, part of the way through.
#[derive(Clone, Copy)]
pub(super) struct Trial<L: Lanes> {
    stream: Stream<L::Word>,
    pub difficulty: L,
    /// Counted from 0, in the order in which the pictures are shown.
    pub target: L::Word,
    /// The picture last inspected, counted on from the target.
    picture: L::Word,
    for_report: L::Word,
    dopamine: L,
    /// The seconds before the search was done, or else so far.
    pub searched: L,
    pub searching: L::Mask,
}

impl<L: Lanes> Trial<L> {
    /// Takes `other`'s place where `mask` holds.
    #[inline(always)]
    pub fn replace(&mut self, mask: L::Mask, other: Self) {
        *self = Self {
            stream: Stream::select(mask, other.stream, self.stream),
            difficulty: L::select(mask, other.difficulty, self.difficulty),
            target: Word::select(mask, other.target, self.target),
            picture: Word::select(mask, other.picture, self.picture),
            for_report: Word::select(mask, other.for_report, self.for_report),
            dopamine: L::select(mask, other.dopamine, self.dopamine),
            searched: self.searched.only(!mask),
            searching: self.searching | mask,
        };
    }
}

/// A child and its trial length in each lane. All have the same number of pictures.
pub(super) struct Children<L: Lanes> {
    pub memory: WorkingMemory<L>,
    pub appetite: DopamineAppetite<L>,
    pub dopamine_retention: L,
    /// 1/(1 + nΔ), what a second of blur leaves.
    pub memory_retention: L,
    pictures: u32,
    seconds: L,
    start_delay: L,
    detection: L,
    glance_difficulty: L,
    reward: L,
    log_discount: L,
    brittleness: L,
    report_brittleness: L,
    learning_rate: L,
    action_bias: L,
    unsystematic_value: L,
    drive_lowers_brittleness: L::Mask,
    certainty: L,
    retention_on_task: L,
    log_memory_retention: L,
    dopamine_retention_over_trial: L,
    /// Whether, in any lane, the odds between the two kinds of work change during a trial.
    work_odds_change: bool,
    has_appetite: bool,
    plan: Vec<Second<L>>,
}

impl<L: Lanes> Children<L> {
    /// `child(i)` gives the parameters and trial length of lane `i`.
    #[inline(always)]
    pub fn new<'a>(zero: L, child: impl Fn(usize) -> (&'a MfftParams, u32)) -> Self {
        let alike =
            (1..L::WIDTH).all(|i| std::ptr::eq(child(i).0, child(0).0) && child(i).1 == child(0).1);
        macro_rules! each {
            (|$p:ident $(, $seconds:ident)?| $value:expr) => {{
                let value = |i: usize| {
                    let $p = child(i).0;
                    $(let $seconds = child(i).1;)?
                    ($value) as f32
                };
                if alike { zero.constant(value(0)) } else { zero.fill(value) }
            }};
        }
        let any = |holds: fn(&MfftParams) -> bool| (0..L::WIDTH).any(|i| holds(child(i).0));
        let blur = |p: &MfftParams| f64::from(p.pictures) * p.memory_blur;
        let pictures = child(0).0.pictures;
        let on_brittleness = |p: &MfftParams| p.appetite_target == AppetiteTarget::Brittleness;
        let mut children = Self {
            memory: WorkingMemory::in_lanes(zero, pictures),
            appetite: DopamineAppetite {
                level: each!(|p| p.initial_dopamine),
                setpoint: each!(|p| p.dopamine_setpoint - p.tonic_dopamine),
                tolerance: each!(|p| p.dopamine_tolerance),
                deficit_gain: each!(|p| p.appetite_gain),
                excess_gain: each!(|p| match p.appetite {
                    Appetite::TwoTailed => p.appetite_gain,
                    Appetite::OneTailed => 0.0,
                }),
            },
            dopamine_retention: each!(|p| p.dopamine_retention),
            memory_retention: each!(|p| (1.0 + blur(p)).recip()),
            pictures,
            seconds: zero.fill(|i| child(i).1 as f32),

            start_delay: each!(|p| p.start_delay.floor()),
            detection: each!(|p| p.detection),
            glance_difficulty: each!(|p| p.glance_difficulty),
            reward: each!(|p| p.reward),
            log_discount: each!(|p| p.discount.ln().max(-100.0)),
            brittleness: each!(|p| p.brittleness),
            report_brittleness: each!(|p| p.report_brittleness),
            learning_rate: each!(|p| p.learning_rate),
            action_bias: each!(|p| p.action_bias),
            unsystematic_value: each!(|p| p.unsystematic_value),
            drive_lowers_brittleness: zero.to_word().mask(|i| on_brittleness(child(i).0)),
            certainty: each!(|p| p.certainty),
            retention_on_task: each!(|p| if p.blur_on_task {
                (1.0 + blur(p)).recip()
            } else {
                1.0
            }),
            log_memory_retention: each!(|p| -blur(p).ln_1p()),
            dopamine_retention_over_trial: each!(|p, seconds| p
                .dopamine_retention
                .powi(seconds as i32)),
            work_odds_change: any(|p| p.discount < 1.0) || any(on_brittleness),
            has_appetite: any(|p| p.appetite_gain > 0.0),
            plan: Vec::new(),
        };
        let never = zero.less(zero);
        let calm = Second {
            number: zero,
            drive: zero,
            dopamine: zero,
            weights: children.weights(children.reward, children.brittleness, children.action_bias),
            works: never,
            systematic: never,
            picture: zero.to_word(),
            informative: never,
        };
        let longest = (0..L::WIDTH).map(|i| child(i).1).max().unwrap_or(1);
        children.plan = vec![calm; longest.div_ceil(longest.div_ceil(STRETCH)) as usize];
        children
    }

    /// [`Second::weights`], given the values of systematic work and of play.
    #[inline(always)]
    fn weights(&self, work_value: L, brittleness: L, play_value: L) -> (L, L) {
        let unsystematic_value = self.unsystematic_value * work_value;
        (
            exp(brittleness * (unsystematic_value - work_value)),
            exp(brittleness * (play_value - work_value)),
        )
    }

    /// For each second ahead: the drive, and with it the softmax weights of the three actions.
    #[inline(always)]
    fn weigh(&self, ahead: &mut [Second<L>], appetite: &mut DopamineAppetite<L>) {
        for second in &mut *ahead {
            second.drive = appetite.drive();
            appetite.decay(self.dopamine_retention);
            second.dopamine = appetite.level;
        }
        if self.work_odds_change {
            let (lowers, one) = (self.drive_lowers_brittleness, self.reward.constant(1.0));
            for second in ahead {
                let wait = self.seconds - second.number;
                let work_value = self.reward * exp(self.log_discount * wait);
                let brittleness = self.brittleness / (one + second.drive.only(lowers));
                let play_value = self.action_bias + second.drive.only(!lowers);
                second.weights = self.weights(work_value, brittleness, play_value);
            }
        } else if self.has_appetite {
            for second in ahead {
                let play_value = self.action_bias + second.drive;
                second.weights.1 = self.weights(self.reward, self.brittleness, play_value).1;
            }
        }
    }

    /// For each second ahead: what the child does if it is still searching, and what it sees.
    #[inline(always)]
    fn act(
        &self,
        ahead: &mut [Second<L>],
        picture: &mut L::Word,
        difficulty: L,
        stream: &mut Stream<L::Word>,
    ) {
        let (target, pictures) = (picture.constant(0), picture.constant(self.pictures));
        for second in ahead {
            let [for_action, for_detection, for_picture] = split(stream.word());
            let (unsystematic, play) = second.weights;
            let (systematic, works) = softmax(unsystematic, play, uniform(for_action));
            second.systematic = systematic;
            second.works = works & self.start_delay.less(second.number);

            let next = picture.plus(picture.constant(1));
            let next = Word::select(next.equals(pictures), target, next);
            let chosen = Word::select(systematic, next, below(for_picture, pictures));
            *picture = Word::select(second.works, chosen, *picture);
            second.picture = *picture;
            second.informative = (uniform::<L>(for_detection) * difficulty).less(self.detection);
        }
    }

    /// Updates beliefs for one second, and tells whether the search is now done.
    #[inline(always)]
    fn learn(&mut self, second: &Second<L>, searching: L::Mask, easy: L::Mask) -> L::Mask {
        let works = searching & second.works;
        let informed = works & second.informative;
        let at_target = second.picture.equals(second.picture.constant(0));
        self.memory.rule_out(second.picture, self.learning_rate, informed & !at_target);
        self.memory.recognise(self.learning_rate, informed & at_target & easy);
        let done = works & self.memory.exceeds(self.certainty);

        let off_task = L::select(searching, self.memory_retention, self.reward.constant(1.0));
        self.memory.blur(L::select(works, self.retention_on_task, off_task));
        done
    }

    /// Starts a trial, with equal beliefs, in the lanes where `mask` holds.
    #[inline(always)]
    pub fn begin(&mut self, mask: L::Mask, difficulty: L, mut stream: Stream<L::Word>) -> Trial<L> {
        let [for_target, for_report, _] = split(stream.word());
        let pictures = for_target.constant(self.pictures);
        let target = below(for_target, pictures);
        // Memory counts pictures on from the target. This is the one before the first shown.
        let picture = pictures.minus(target).minus(target.constant(1));
        self.memory.reset_where(mask);
        let (dopamine, searched) = (self.appetite.level, difficulty.constant(0.0));
        Trial {
            stream,
            difficulty,
            target,
            picture,
            for_report,
            dopamine,
            searched,
            searching: mask,
        }
    }

    /// Searches for a stretch of seconds, and shows them to `watch`.
    ///
    /// Beliefs do not sway actions until the search is done, so actions can be settled ahead. Short
    /// loops let the processor work on several seconds at once.
    #[inline(always)]
    pub fn search(
        &mut self,
        trial: &mut Trial<L>,
        mut watch: impl FnMut(&Second<L>, &WorkingMemory<L>),
    ) {
        let (one, easy) =
            (self.seconds.constant(1.0), !trial.difficulty.greater(self.glance_difficulty));
        let (mut ahead, mut number) = (std::mem::take(&mut self.plan), trial.searched);
        for second in &mut ahead {
            number = number + one;
            second.number = number;
        }
        let mut appetite = DopamineAppetite { level: trial.dopamine, ..self.appetite };
        self.weigh(&mut ahead, &mut appetite);
        trial.dopamine = appetite.level;
        self.act(&mut ahead, &mut trial.picture, trial.difficulty, &mut trial.stream);
        for second in &ahead {
            let done = self.learn(second, trial.searching, easy);
            watch(second, &self.memory);
            trial.searched = trial.searched + one.only(trial.searching);
            trial.searching = trial.searching & !done & trial.searched.less(self.seconds);
            if L::WIDTH == 1 && !trial.searching.any() {
                break;
            }
        }
        self.plan = ahead;
    }

    /// Ends the trials where `mask` holds, whose search is over, and tells which are answered correctly.
    #[inline(always)]
    pub fn answer(&mut self, mask: L::Mask, trial: &Trial<L>) -> L::Mask {
        // The child plays for the rest of the trial, which has a closed form.
        let (one, rest) = (self.seconds.constant(1.0), (self.seconds - trial.searched).only(mask));
        self.memory.blur(exp(self.log_memory_retention * rest));
        self.appetite.decay(L::select(mask, self.dopamine_retention_over_trial, one));

        // The report is a softmax between the best guess, worth R·max(c), and a random one, R/n.
        let chance = one.constant(1.0 / self.pictures as f32);
        let advantage = self.reward * (self.memory.confidence() - chance);
        let tells = one / (one + exp(-self.report_brittleness * advantage));
        let p_correct = tells / L::from_count(self.memory.best_guesses()) + (one - tells) * chance;
        let correct = mask & uniform::<L>(trial.for_report).less(p_correct);
        self.appetite.reward(correct);
        correct
    }
}
