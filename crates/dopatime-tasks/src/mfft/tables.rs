//! The MFFT's tables of trials and seconds.

use std::ops::Range;

use dopatime_math::lanes::{Kernel, Lanes, Mask, Word};
use dopatime_math::{BetaLanes, Key, Keys};
use rand_distr::Distribution;

use super::Mfft;
use super::batches::FIRST_WARMUP;
use super::child::Child;
use super::trial::{Second, Trial};
use crate::{Batch, Context, Datum, Model, Rows, Stopped, Table, row};

pub(super) const TABLES: &[Table] = &[
    Table {
        name: "trials",
        about: "each scored trial, with the dopamine at its start and the largest belief at its end",
        columns: &[
            "trial_seconds",
            "trial",
            "difficulty",
            "target",
            "dopamine",
            "search_seconds",
            "confidence",
            "correct",
        ],
        numbered: None,
    },
    Table {
        name: "steps",
        about: "each second, with the drive at its start, and dopamine and beliefs at its end",
        columns: &[
            "trial_seconds",
            "trial",
            "second",
            "action",
            "picture",
            "informative",
            "drive",
            "dopamine",
        ],
        numbered: Some("belief"),
    },
];

pub(super) fn trace(
    table: &str,
    batch: &Batch,
    context: &Context,
    rows: &mut Rows,
) -> Result<(), Stopped> {
    let model = batch.model::<Mfft>();
    let seconds = batch.condition;
    let key = batch.streams("trials");
    let child = Child::new(0.0_f32, |_| &model.params, |_| seconds);
    if table != "steps" && model.divisible() {
        return trace_independent(batch, &child, context, rows);
    }
    let mut trial = Trial::new(&child, key.rng(0));
    let mut stretch = Second::stretch(&child, seconds);
    for number in warmup(model).chain(batch.trials.clone()) {
        context.advance(seconds.into())?;
        let is_scored = number < FIRST_WARMUP;
        let mut stream = key.rng(number);
        trial.begin(&child, true, model.difficulty.sample(&mut stream), stream);
        let dopamine = trial.starting_dopamine;
        if is_scored && table == "steps" {
            write_steps(&child, &mut trial, number + 1, rows)?;
        }
        while trial.searching {
            trial.search(&child, &mut stretch);
        }
        let report = trial.report(&child, true);
        if is_scored && table != "steps" {
            Ended::in_lane(&trial, report.correct, 0).write(seconds, number, dopamine, rows)?;
        }
    }
    Ok(())
}

/// What the table of trials shows of one.
struct Ended {
    difficulty: f32,
    target: u32,
    search_seconds: u32,
    confidence: f32,
    correct: bool,
}

impl Ended {
    #[inline(always)]
    fn in_lane<L: Lanes>(trial: &Trial<L>, correct: L::Mask, lane: usize) -> Self {
        Self {
            difficulty: trial.difficulty.lane(lane),
            target: trial.target.lane(lane),
            search_seconds: trial.search_seconds.lane(lane) as u32,
            confidence: trial.beliefs.confidence().lane(lane),
            correct: correct.bits() >> lane & 1 == 1,
        }
    }

    fn write(
        &self,
        seconds: u32,
        number: u32,
        dopamine: f32,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        rows(&row![
            seconds,
            number + 1,
            self.difficulty,
            self.target + 1,
            dopamine,
            self.search_seconds,
            self.confidence,
            u32::from(self.correct)
        ])
    }
}

/// Without appetite, no trial depends on the one before, and this many are simulated at a time.
const TRIALS_AT_ONCE: usize = 256;

/// The table of trials, for a `child` without appetite.
fn trace_independent(
    batch: &Batch,
    child: &Child<f32>,
    context: &Context,
    rows: &mut Rows,
) -> Result<(), Stopped> {
    let model = batch.model::<Mfft>();
    let seconds = batch.condition;
    let key = batch.streams("trials");
    let mut dopamine = child.appetite;
    let mut numbers = warmup(model).chain(batch.trials.clone());
    loop {
        let numbers: Vec<u32> = numbers.by_ref().take(TRIALS_AT_ONCE).collect();
        if numbers.is_empty() {
            return Ok(());
        }
        let ended = context.level.run(IndependentTrials { model, key, seconds, numbers: &numbers });
        for (number, ended) in numbers.into_iter().zip(ended) {
            context.advance(seconds.into())?;
            if number < FIRST_WARMUP {
                ended.write(seconds, number, dopamine.level, rows)?;
            }
            dopamine.decay(child.dopamine_over_trial);
            dopamine.reward(ended.correct);
        }
    }
}

/// The numbers of a batch's warm-up trials.
fn warmup(model: &Mfft) -> Range<u32> {
    FIRST_WARMUP..FIRST_WARMUP + model.params.warmup_trials
}

/// Trials of a child without appetite, with one in each lane.
struct IndependentTrials<'a> {
    model: &'a Mfft,
    key: Key,
    seconds: u32,
    numbers: &'a [u32],
}

impl Kernel for IndependentTrials<'_> {
    type Output = Vec<Ended>;

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) -> Vec<Ended> {
        let child = Child::new(zero, |_| &self.model.params, |_| self.seconds);
        let difficulties = BetaLanes::new(zero, |_| &self.model.difficulty);
        let none = zero.to_word();
        let every_lane = none.equals(none);
        let keys = Keys::new(none, |_| self.key);
        let mut trial = Trial::new(&child, keys.stream(none));
        let mut stretch = Second::stretch(&child, self.seconds);
        let mut ended = Vec::with_capacity(self.numbers.len());
        for numbers in self.numbers.chunks(L::WIDTH) {
            // Spare lanes repeat the last trial.
            let mut stream = keys.stream(none.fill(|lane| numbers[lane.min(numbers.len() - 1)]));
            trial.begin(&child, every_lane, difficulties.draw(every_lane, &mut stream), stream);
            while trial.searching.any() {
                trial.search(&child, &mut stretch);
            }
            let correct = trial.report(&child, every_lane).correct;
            for lane in 0..numbers.len() {
                ended.push(Ended::in_lane(&trial, correct, lane));
            }
        }
        ended
    }
}

/// Runs a trial's search, and writes a row for every second of the trial.
fn write_steps(
    child: &Child<f32>,
    trial: &mut Trial<f32>,
    number: u32,
    rows: &mut Rows,
) -> Result<(), Stopped> {
    let pictures = child.pictures;
    let seconds = child.trial_seconds as u32;
    // The report takes the seconds after the search in one stride, so they are shown from a copy.
    let mut beliefs = trial.beliefs.clone();
    let mut one_second = Second::stretch(child, 1);
    let mut cells: Vec<Datum> = Vec::new();
    for second in 1..=seconds {
        let drive = trial.dopamine.drive();
        let mut work = None;
        if trial.searching {
            trial.search(child, &mut one_second);
            work = one_second.first().filter(|second| second.works);
            beliefs.clone_from(&trial.beliefs);
        } else {
            beliefs.blur(child.memory_off_task);
            trial.dopamine.decay(child.dopamine_retention);
        }

        let action = match work {
            Some(work) if work.systematically => "systematic",
            Some(_) => "unsystematic",
            None => "play",
        };
        // A trial counts pictures on from the match, and the table as they are shown.
        let picture = work.map(|work| (work.picture + trial.target) % pictures + 1);
        let informative = work.map(|work| u32::from(work.is_informative(child)));
        let belief = |shown| beliefs.belief((shown + pictures - trial.target) % pictures);
        let dopamine = trial.dopamine.level;
        cells.clear();
        cells.extend(row![seconds, number, second, action, picture, informative, drive, dopamine]);
        cells.extend((0..pictures).map(|shown| Datum::from(belief(shown))));
        rows(&cells)?;
    }
    Ok(())
}
