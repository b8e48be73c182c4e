//! The MFFT's tables of trials and seconds.

use rand_distr::Distribution;

use super::Mfft;
use super::batches::FIRST_WARMUP;
use super::child::Child;
use super::trial::{Second, Trial};
use crate::{Batch, Context, Datum, Rows, Stopped, Table, row};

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
    let mut trial = Trial::new(&child, key.rng(0));
    let mut stretch = Second::stretch(&child, seconds);
    let warmup = FIRST_WARMUP..FIRST_WARMUP + model.params.warmup_trials;
    for number in warmup.chain(batch.trials.clone()) {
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
            rows(&row![
                seconds,
                number + 1,
                trial.difficulty,
                trial.target + 1,
                dopamine,
                trial.search_seconds as u32,
                trial.beliefs.confidence(),
                u32::from(report.correct)
            ])?;
        }
    }
    Ok(())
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
        let informative = work.map(|work| u32::from(work.informative));
        let belief = |shown| beliefs.belief((shown + pictures - trial.target) % pictures);
        let dopamine = trial.dopamine.level;
        cells.clear();
        cells.extend(row![seconds, number, second, action, picture, informative, drive, dopamine]);
        cells.extend((0..pictures).map(|shown| Datum::from(belief(shown))));
        rows(&cells)?;
    }
    Ok(())
}
