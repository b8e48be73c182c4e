//! The peak procedure's tables of trials and responses.

use super::session::Subject;
use crate::{Batch, Context, Rows, Stopped, Table, row};

pub(super) const TABLES: &[Table] = &[
    Table {
        name: "trials",
        about: "each peak trial, with its threshold in steps and the steps of its first and last response",
        columns: &[
            "interval",
            "trial",
            "threshold",
            "responses",
            "first_response",
            "last_response",
        ],
        numbered: None,
    },
    Table {
        name: "training",
        about: "each training trial, with the clock's reading, and memory and spread after it, in steps",
        columns: &["interval", "trial", "reading", "memory", "spread"],
        numbered: None,
    },
    Table {
        name: "responses",
        about: "each response, with times in steps; a trial with none has one row with no time",
        columns: &["interval", "trial", "trial_length", "time"],
        numbered: None,
    },
];

pub(super) fn trace(
    table: &str,
    batch: &Batch,
    context: &Context,
    rows: &mut Rows,
) -> Result<(), Stopped> {
    let (mut held, interval) = (None, batch.condition);
    let subject = Subject::reusing(&mut held, batch);
    let steps = |count: f64| subject.model.steps(count);
    let trained = subject.train(batch.key, context, |trial, count, after| match table {
        "training" => rows(&row![
            interval,
            trial + 1,
            steps(count.into()),
            steps(after.memory),
            steps(after.spread)
        ]),
        _ => Ok(()),
    })?;
    if table == "training" {
        return Ok(());
    }
    subject.test(batch, trained, context, |block| {
        let length = block.responses.len();
        for (bit, trial) in block.trials.enumerate() {
            let responds = |step: &usize| block.responses[step - 1] >> bit & 1 == 1;
            let mut times = (1..=length).filter(responds);
            let first = times.clone().next();
            if table == "trials" {
                let (threshold, count) =
                    (steps(block.thresholds[bit].into()) as f32, times.clone().count());
                rows(&row![interval, trial + 1, threshold, count, first, times.next_back()])?;
            } else if first.is_none() {
                rows(&row![interval, trial + 1, length, first])?;
            } else {
                times.try_for_each(|time| rows(&row![interval, trial + 1, length, time]))?;
            }
        }
        Ok(())
    })
}
