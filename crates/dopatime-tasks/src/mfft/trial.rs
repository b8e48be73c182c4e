//! One trial of the MFFT, for a child in each lane.

use dopatime_agents::{DopamineAppetite, WorkingMemory};
use dopatime_math::lanes::{Lanes, Mask, Word};
use dopatime_math::{Source, Stream, below, exp, softmax, split, uniform};

use super::{Appetite, AppetiteTarget, MfftParams};

/// One second of the search.
#[derive(Clone, Copy)]
pub(super) struct Second<L: Lanes> {
    pub number: u32,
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

/// How a trial ended.
pub(super) struct Answer<L: Lanes> {
    /// Counted from 0, in the order in which the pictures are shown.
    pub target: L::Word,
    pub correct: L::Mask,
    /// The seconds before the search was done, or all of them.
    pub searched: L,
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
    longest: u32,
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
        macro_rules! each {
            (|$p:ident| $value:expr) => {
                zero.fill(|i| {
                    let $p = child(i).0;
                    ($value) as f32
                })
            };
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
            longest: (0..L::WIDTH).map(|i| child(i).1).max().unwrap_or(0),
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
            dopamine_retention_over_trial: zero
                .fill(|i| child(i).0.dopamine_retention.powi(child(i).1 as i32) as f32),
            work_odds_change: any(|p| p.discount < 1.0) || any(on_brittleness),
            has_appetite: any(|p| p.appetite_gain > 0.0),
            plan: Vec::new(),
        };
        let never = zero.less(zero);
        let calm = Second {
            number: 0,
            drive: zero,
            dopamine: zero,
            weights: children.weights(children.reward, children.brittleness, children.action_bias),
            works: never,
            systematic: never,
            picture: zero.to_word(),
            informative: never,
        };
        children.plan = vec![calm; if L::WIDTH == 1 { 4 } else { 16 }];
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
                let wait = self.seconds - one.constant(second.number as f32);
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
            second.works = works & self.start_delay.less(difficulty.constant(second.number as f32));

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

    /// Runs a trial, and shows `watch` each second until every lane's search is done.
    #[inline(always)]
    pub fn trial(
        &mut self,
        difficulty: L,
        stream: &mut Stream<L::Word>,
        mut watch: impl FnMut(&Second<L>, L::Word, &WorkingMemory<L>),
    ) -> Answer<L> {
        let (zero, one) = (difficulty.constant(0.0), difficulty.constant(1.0));
        let [for_target, for_report, _] = split(stream.word());
        let pictures = for_target.constant(self.pictures);
        let target = below(for_target, pictures);
        let easy = !difficulty.greater(self.glance_difficulty);
        // Memory counts pictures on from the target. This is the one before the first shown.
        let mut picture = pictures.minus(target).minus(target.constant(1));
        let mut appetite = self.appetite;
        let (mut searching, mut searched) = (zero.less(one), zero);
        self.memory.reset();

        // Beliefs do not sway actions until the search is done, so actions can be settled a few
        // seconds ahead. Short loops let the processor work on several seconds at once.
        let mut plan = std::mem::take(&mut self.plan);
        'search: for elapsed in (0..self.longest).step_by(plan.len()) {
            let length = plan.len().min((self.longest - elapsed) as usize);
            let ahead = &mut plan[..length];
            (elapsed + 1..).zip(&mut *ahead).for_each(|(number, second)| second.number = number);
            self.weigh(ahead, &mut appetite);
            self.act(ahead, &mut picture, difficulty, stream);
            for second in ahead {
                let done = self.learn(second, searching, easy);
                watch(second, target, &self.memory);
                searched = searched + one.only(searching);
                searching = searching & !done & searched.less(self.seconds);
                if !searching.any() {
                    break 'search;
                }
            }
        }
        self.plan = plan;

        // The child plays for the rest of the trial, which has a closed form.
        self.memory.blur(exp(self.log_memory_retention * (self.seconds - searched)));
        self.appetite.decay(self.dopamine_retention_over_trial);

        // The report is a softmax between the best guess, worth R·max(c), and a random one, R/n.
        let chance = zero.constant(1.0 / self.pictures as f32);
        let advantage = self.reward * (self.memory.confidence() - chance);
        let tells = one / (one + exp(-self.report_brittleness * advantage));
        let p_correct = tells / L::from_count(self.memory.best_guesses()) + (one - tells) * chance;
        let correct = uniform::<L>(for_report).less(p_correct);
        self.appetite.reward(correct);
        Answer { target, correct, searched }
    }
}
