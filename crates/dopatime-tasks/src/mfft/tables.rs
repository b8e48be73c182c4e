//! The MFFT's tables of trials and seconds.

use dopatime_agents::WorkingMemory;
use rand_distr::Distribution;

use super::Mfft;
use super::batches::FIRST_WARMUP;
use super::trial::{Children, Second};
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
    let (model, seconds, key) = (batch.model::<Mfft>(), batch.condition, batch.streams("trials"));
    let pictures = model.params.pictures;
    let mut child = Children::new(0.0_f32, |_| (&model.params, seconds));
    let warmup = FIRST_WARMUP..FIRST_WARMUP + model.params.warmup_trials;
    let mut cells: Vec<Datum> = Vec::new();
    for trial in warmup.chain(batch.trials.clone()) {
        context.advance(seconds.into())?;
        let mut stream = key.rng(trial);
        let difficulty = model.difficulty.sample(&mut stream);
        let (mut appetite, mut now) = (child.appetite, child.begin(true, difficulty, stream));
        let target = now.target;
        if trial >= FIRST_WARMUP || table != "steps" {
            while now.searching {
                child.search(&mut now, |_, _| {});
            }
            let (correct, confidence) =
                (u32::from(child.answer(true, &now)), child.memory.confidence());
            if trial < FIRST_WARMUP {
                rows(&row![
                    seconds,
                    trial + 1,
                    difficulty,
                    target + 1,
                    appetite.level,
                    now.searched as u32,
                    confidence,
                    correct
                ])?;
            }
            continue;
        }

        let mut write = |second: &Second<f32>, memory: &WorkingMemory| {
            let action = match (second.works, second.systematic) {
                (false, _) => "play",
                (true, true) => "systematic",
                (true, false) => "unsystematic",
            };
            let picture = second.works.then_some((second.picture + target) % pictures + 1);
            let informative = second.works.then_some(u32::from(second.informative));
            let Second { number, drive, dopamine, .. } = *second;
            cells.clear();
            cells.extend(row![
                seconds,
                trial + 1,
                number as u32,
                action,
                picture,
                informative,
                drive,
                dopamine
            ]);
            let belief = |shown| Datum::from(memory.belief((shown + pictures - target) % pictures));
            cells.extend((0..pictures).map(belief));
            rows(&cells)
        };
        let (mut written, mut last, mut beliefs) = (Ok(()), None, child.memory.clone());
        while now.searching {
            child.search(&mut now, |second, memory| {
                written = written.and_then(|()| write(second, memory));
                beliefs.clone_from(memory);
                last = Some(*second);
            });
        }
        child.answer(true, &now);
        written?;
        // The trial took the remaining seconds in one stride.
        let last = last.expect("a trial has a first second");
        appetite.level = last.dopamine;
        for number in (last.number as u32 + 1..=seconds).map(|number| number as f32) {
            let drive = appetite.drive();
            appetite.decay(child.dopamine_retention);
            beliefs.blur(child.memory_retention);
            let second = Second { number, drive, dopamine: appetite.level, works: false, ..last };
            write(&second, &beliefs)?;
        }
    }
    Ok(())
}
