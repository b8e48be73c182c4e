//! What the test of fit compares between real children and those that a fitted theory generates.

use std::collections::BTreeMap;

use dopatime_infer::Summary;
use dopatime_infer::stats::Moments;

use super::answers::{Answers, Block, Tally};

/// Fewer children than this have no spread worth testing.
const FEWEST_FOR_SPREAD: usize = 3;

/// A group's accuracy at each length, the spread between its children, and its accuracy after an error.
pub(super) fn summaries<'a>(group: impl ExactSizeIterator<Item = &'a Answers>) -> Vec<Summary> {
    let has_spread = group.len() >= FEWEST_FOR_SPREAD;
    let mut lengths = BTreeMap::<u32, Tally>::new();
    let mut accuracies = Vec::new();
    let mut after_error = Tally::default();
    for child in group {
        let mut own = Tally::default();
        for (seconds, tally) in child.by_length() {
            lengths.entry(seconds).or_default().add(tally.correct, tally.trials);
            own.add(tally.correct, tally.trials);
        }
        accuracies.extend(own.accuracy());
        for block in &child.blocks {
            let Block::Ordered(trials) = block else { continue };
            for [before, trial] in trials.array_windows() {
                if let (Some(false), Some(correct)) = (before.correct, trial.correct) {
                    after_error.add(u8::from(correct).into(), 1.0);
                }
            }
        }
    }

    let mut summaries = Vec::new();
    for (&seconds, tally) in &lengths {
        summaries.push(Summary {
            name: format!("accuracy at {seconds} s"),
            value: tally.accuracy(),
            x: Some(seconds.into()),
            trials: tally.trials,
        });
    }
    summaries.push(Summary {
        name: "the SD of children's accuracy".into(),
        value: has_spread.then(|| Moments::from_iter(accuracies).variance().sqrt()),
        x: None,
        trials: lengths.values().map(|tally| tally.trials).sum(),
    });
    summaries.push(Summary {
        name: "accuracy after an error".into(),
        value: after_error.accuracy(),
        x: None,
        trials: after_error.trials,
    });
    summaries
}
