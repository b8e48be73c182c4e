//! One trial of the MFFT, in the order of the paper's pseudocode.
//!
//! Read `L` as a number and `L::Mask` as true or false. They may hold several children at once, so
//! a rule that applies only sometimes is told when, and `select(when, a, b)` stands for an `if`.

use dopatime_agents::{DopamineAppetite, WorkingMemory};
use dopatime_math::lanes::{Lanes, Mask, Word};
use dopatime_math::{Source, Stream, below, exp, softmax, split, uniform};

use super::child::{Child, Odds};

/// The search goes on for at most this many seconds at a time. Between stretches, a lane whose trial
/// is over starts its next, and does not wait for the slowest of the others.
const STRETCH: u32 = 8;

/// A trial, part of the way through.
pub(super) struct Trial<L: Lanes> {
    /// d.
    pub difficulty: L,
    /// The place of the match among the pictures as they are shown, from 0.
    pub target: L::Word,
    /// c, the belief in each picture. It counts pictures on from the match, which is 0.
    pub beliefs: WorkingMemory<L>,
    /// Da, with the appetite for it.
    pub dopamine: DopamineAppetite<L>,
    /// Da at the start of the trial or, once that is reported, of the next.
    pub starting_dopamine: L,
    /// Whether time is left and the child is not yet certain: the opposite of `thinkdone`.
    pub searching: L::Mask,
    /// The seconds that the search has lasted.
    pub search_seconds: L,
    /// The picture last inspected, counted as the beliefs are.
    previous_picture: L::Word,
    stream: Stream<L::Word>,
    random_for_report: L::Word,
}

/// One second of the search.
#[derive(Clone, Copy)]
pub(super) struct Second<L: Lanes> {
    /// t, from 1.
    number: L,
    /// The appetite's drive, θ·|DaSET − Da|.
    drive: L,
    odds: Odds<L>,
    /// If the child does not work, it plays.
    pub works: L::Mask,
    pub systematically: L::Mask,
    /// The picture that it looks at if it works, counted as the beliefs are.
    pub picture: L::Word,
    /// A uniform number times d.
    obscurity: L,
}

impl<L: Lanes> Second<L> {
    /// Whether a look in this second tells the `child` anything.
    #[inline(always)]
    pub fn is_informative(&self, child: &Child<L>) -> L::Mask {
        self.obscurity.less(child.detection)
    }

    /// Whether the `child` cannot work in this second, or the odds against that are over these.
    #[inline(always)]
    pub fn is_idle(&self, child: &Child<L>, odds: f32) -> L::Mask {
        let of_work = child.constant(1.0) + self.odds.unsystematic;
        !child.start_delay.less(self.number)
            | self.odds.play.greater(child.constant(odds) * of_work)
    }

    /// Room for a stretch of the search, in trials of at most so many `seconds`.
    #[inline(always)]
    pub fn stretch(child: &Child<L>, seconds: u32) -> Vec<Self> {
        let zero = child.constant(0.0);
        let never = zero.less(zero);
        let blank = Self {
            number: zero,
            drive: zero,
            odds: child.steady_odds,
            works: never,
            systematically: never,
            picture: zero.to_word(),
            obscurity: zero,
        };
        vec![blank; seconds.div_ceil(seconds.div_ceil(STRETCH)) as usize]
    }
}

/// How a trial ends.
pub(super) struct Report<L: Lanes> {
    /// The chance of a correct answer, given the beliefs.
    pub p_correct: L,
    pub correct: L::Mask,
}

impl<L: Lanes> Trial<L> {
    /// A place for the child's trials, of which none has begun.
    #[inline(always)]
    pub fn new(child: &Child<L>, stream: Stream<L::Word>) -> Self {
        let zero = child.constant(0.0);
        Self {
            difficulty: zero,
            target: zero.to_word(),
            beliefs: WorkingMemory::in_lanes(zero, child.pictures),
            dopamine: child.appetite,
            starting_dopamine: child.appetite.level,
            searching: zero.less(zero),
            search_seconds: zero,
            previous_picture: zero.to_word(),
            stream,
            random_for_report: zero.to_word(),
        }
    }

    /// Begins a trial, if `when`, with equal beliefs and a random target.
    #[inline(always)]
    pub fn begin(
        &mut self,
        child: &Child<L>,
        when: L::Mask,
        difficulty: L,
        mut stream: Stream<L::Word>,
    ) {
        let [random_for_target, random_for_report, _] = split(stream.word());
        let pictures = self.target.constant(child.pictures);
        let target = below(random_for_target, pictures);
        // As if the last picture had just been inspected, so that systematic work starts at the first.
        let last_picture = pictures.minus(target).minus(target.constant(1));

        self.difficulty = L::select(when, difficulty, self.difficulty);
        self.target = Word::select(when, target, self.target);
        self.beliefs.reset_where(when);
        self.dopamine.level = L::select(when, self.starting_dopamine, self.dopamine.level);
        self.searching = self.searching | when;
        self.search_seconds = self.search_seconds.only(!when);
        self.previous_picture = Word::select(when, last_picture, self.previous_picture);
        self.stream = Stream::select(when, stream, self.stream);
        self.random_for_report = Word::select(when, random_for_report, self.random_for_report);
    }

    /// Searches for a `stretch` of seconds. Once the search is over, the [`report`](Self::report)
    /// plays out the rest of the trial.
    ///
    /// In each second the child values its actions, chooses one, and inspects a picture or plays.
    /// Beliefs blur, and dopamine decays. Beliefs sway no choice until they end the search, so each
    /// step is taken for all the seconds before the next: the same result, in less time.
    #[inline(always)]
    pub fn search(&mut self, child: &Child<L>, stretch: &mut [Second<L>]) {
        self.choose_actions(child, self.search_seconds, stretch);
        for second in stretch.iter() {
            self.act(child, second);
            if L::WIDTH == 1 && !self.searching.any() {
                break;
            }
        }
    }

    /// Chooses what to do in each second of a `stretch` that starts after so many `seconds`.
    #[inline(always)]
    pub fn choose_actions(&mut self, child: &Child<L>, seconds: L, stretch: &mut [Second<L>]) {
        let mut number = seconds;
        for second in stretch.iter_mut() {
            number = number + child.constant(1.0);
            second.number = number;
        }
        self.value_actions(child, stretch);
        for second in stretch.iter_mut() {
            self.choose(child, second);
        }
    }

    /// Does what was chosen for one `second`, unless the search is over.
    #[inline(always)]
    pub fn act(&mut self, child: &Child<L>, second: &Second<L>) {
        let certain = self.inspect(child, second);
        self.pass(child, second, certain);
    }

    /// Ends a `second`, and with it the search if the child is `certain` or out of time.
    #[inline(always)]
    pub fn pass(&mut self, child: &Child<L>, second: &Second<L>, certain: L::Mask) {
        self.blur(child, second);
        self.search_seconds = self.search_seconds + child.constant(1.0).only(self.searching);
        self.searching = self.searching & !certain & second.number.less(child.trial_seconds);
    }

    /// Values the actions in each second, as dopamine decays: Da ← Da·retention.
    #[inline(always)]
    fn value_actions(&mut self, child: &Child<L>, stretch: &mut [Second<L>]) {
        for second in stretch.iter_mut() {
            second.drive = self.dopamine.drive();
            self.dopamine.decay(child.dopamine_retention);
        }
        for second in stretch {
            child.update_odds(&mut second.odds, second.number, second.drive);
        }
    }

    /// Chooses by softmax among working systematically, working unsystematically and playing, and
    /// picks the picture for that work: the next, or any.
    #[inline(always)]
    fn choose(&mut self, child: &Child<L>, second: &mut Second<L>) {
        let [for_action, for_detection, for_picture] = split(self.stream.word());
        let Odds { unsystematic, play } = second.odds;
        let (systematically, works) = softmax(unsystematic, play, uniform(for_action));
        second.works = works & child.start_delay.less(second.number);
        second.systematically = systematically;

        let pictures = self.target.constant(child.pictures);
        let next = self.previous_picture.plus(pictures.constant(1));
        let next = Word::select(next.equals(pictures), pictures.constant(0), next);
        second.picture = Word::select(systematically, next, below(for_picture, pictures));
        second.obscurity = uniform::<L>(for_detection) * self.difficulty;
        self.previous_picture = Word::select(second.works, second.picture, self.previous_picture);
    }

    /// Inspects the picture, if the child works, and tells whether it is then certain.
    ///
    /// A difference rules a picture out. The match is recognised at a glance, in an easy trial.
    #[inline(always)]
    fn inspect(&mut self, child: &Child<L>, second: &Second<L>) -> L::Mask {
        let works = self.searching & second.works;
        let learns = works & second.is_informative(child);
        let is_match = second.picture.equals(second.picture.constant(0));
        let is_easy = !self.difficulty.greater(child.glance_difficulty);
        self.beliefs.rule_out(second.picture, child.learning_rate, learns & !is_match);
        self.beliefs.recognise(child.learning_rate, learns & is_match & is_easy);
        works & self.beliefs.exceeds(child.certainty)
    }

    /// Blurs beliefs in a second away from the task: c ← (c + Δ) / Σ(c + Δ).
    #[inline(always)]
    fn blur(&mut self, child: &Child<L>, second: &Second<L>) {
        let retention = L::select(second.works, child.memory_on_task, child.memory_off_task);
        self.beliefs.blur(L::select(self.searching, retention, child.constant(1.0)));
    }

    /// Ends the trial, if `when`: the child plays until the time is up, and then answers.
    #[inline(always)]
    pub fn report(&mut self, child: &Child<L>, when: L::Mask) -> Report<L> {
        let one = child.constant(1.0);
        let seconds_left = (child.trial_seconds - self.search_seconds).only(when);
        self.beliefs.blur(exp(child.log_memory_off_task * seconds_left));

        // A softmax between giving the best guess, worth R·max(c), and a random answer, worth R/n.
        let chance = child.constant(1.0 / child.pictures as f32);
        let advantage = child.reward * (self.beliefs.confidence() - chance);
        let p_best_guess = one / (one + exp(-child.report_brittleness * advantage));
        let tied_guesses = L::from_count(self.beliefs.best_guesses());
        let p_correct = p_best_guess / tied_guesses + (one - p_best_guess) * chance;
        let correct = when & uniform::<L>(self.random_for_report).less(p_correct);

        // The next trial starts with what all T seconds leave, and 1 more after a correct answer.
        let mut dopamine = DopamineAppetite { level: self.starting_dopamine, ..self.dopamine };
        dopamine.decay(L::select(when, child.dopamine_over_trial, one));
        dopamine.reward(correct);
        self.starting_dopamine = dopamine.level;
        Report { p_correct, correct }
    }
}
