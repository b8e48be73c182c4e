//! One child's answers, in blocks.

use std::collections::{BTreeMap, BTreeSet};

use dopatime_infer::Observed;
use dopatime_tasks::data::Observation;

use super::table::Length;
use crate::FitError;
use crate::error::require;

/// The most lengths of trial that one child may have.
pub const MAX_LENGTHS: usize = 200;
/// Where lengths come back, runs of one length that are shorter than this on average are no blocks.
const SHORTEST_BLOCK: usize = 5;
/// The table of chances is not precise enough to make use of more trials than this at one length.
const USEFUL_TRIALS: u64 = 20_000;

/// One trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Answer {
    /// Its length.
    pub seconds: u32,
    /// Whether it was answered correctly, if that is known.
    pub correct: Option<bool>,
}

/// Consecutive trials of one length, whose order is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    /// The length of a trial.
    pub seconds: u32,
    /// The correct answers.
    pub correct: u64,
    /// The trials.
    pub trials: u64,
}

impl Count {
    /// The same share correct, in no more trials than the likelihood can use.
    pub(super) fn useful(self) -> Self {
        let trials = self.trials.min(USEFUL_TRIALS);
        let correct = (self.correct as f64 * trials as f64 / self.trials as f64).round() as u64;
        Self { correct, trials, ..self }
    }
}

/// Trials through which dopamine carries over. Each block starts afresh, at `initial_dopamine`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    /// Trials in the order of testing.
    Ordered(Vec<Answer>),
    /// Only their number correct.
    Counted(Count),
}

/// Correct answers among those that are known.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub correct: f64,
    pub trials: f64,
}

impl Tally {
    pub fn add(&mut self, correct: f64, trials: f64) {
        self.correct += correct;
        self.trials += trials;
    }

    pub fn accuracy(self) -> Option<f64> {
        (self.trials > 0.0).then(|| self.correct / self.trials)
    }
}

impl Block {
    /// A count for each run of trials of one length. A missing answer counts as no trial.
    pub(super) fn counts(&self) -> impl Iterator<Item = Count> {
        let (answers, count) = match self {
            Self::Ordered(answers) => (&answers[..], None),
            Self::Counted(count) => (&[][..], Some(*count)),
        };
        let as_count = |run: &[Answer]| Count {
            seconds: run[0].seconds,
            correct: run.iter().filter(|answer| answer.correct == Some(true)).count() as u64,
            trials: run.iter().filter(|answer| answer.correct.is_some()).count() as u64,
        };
        answers.chunk_by(|a, b| a.seconds == b.seconds).map(as_count).chain(count)
    }
}

/// One child's answers in one condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Answers {
    /// None is empty.
    pub(super) blocks: Vec<Block>,
    /// The number of different lengths.
    pub(super) lengths: usize,
}

impl Answers {
    /// Checks the blocks.
    pub fn new(blocks: impl IntoIterator<Item = Block>) -> Result<Self, FitError> {
        let has_answers = |block: &Block| block.counts().any(|count| count.trials > 0);
        let blocks: Vec<_> = blocks.into_iter().filter(has_answers).collect();
        require!(!blocks.is_empty(), "there are no trials");
        let mut lengths = BTreeSet::new();
        for Count { seconds, correct, trials } in blocks.iter().flat_map(Block::counts) {
            require!(correct <= trials, "there are {correct} correct answers in {trials} trials");
            if lengths.insert(seconds) {
                super::task().parameter("trial_seconds")?.check(&seconds.into())?;
            }
        }
        let lengths = lengths.len();
        require!(
            lengths <= MAX_LENGTHS,
            "a child has {lengths} lengths of trial, and may have {MAX_LENGTHS}; the length is the \
             time that was allowed, and not the time that the child took"
        );
        Ok(Self { blocks, lengths })
    }

    /// From a file's rows, in the order of testing.
    ///
    /// In each session, a run of trials of one length is a block. But if the lengths are
    /// interleaved, all the trials are one.
    pub fn from_rows(rows: &[Observation]) -> Result<Self, FitError> {
        let mut blocks = Vec::new();
        let mut sessions = BTreeMap::<u32, Vec<Answer>>::new();
        for row in rows {
            let seconds = row.variables[0] as u32;
            if row.trials == 1 {
                let correct = row.response.map(|correct| correct > 0.0);
                sessions.entry(row.session).or_default().push(Answer { seconds, correct });
            } else if let Some(correct) = row.response {
                let count = Count { seconds, correct: correct as u64, trials: row.trials };
                blocks.push(Block::Counted(count));
            }
        }
        for answers in sessions.into_values() {
            let runs: Vec<_> = answers.chunk_by(|a, b| a.seconds == b.seconds).collect();
            let lengths = BTreeSet::from_iter(runs.iter().map(|run| run[0].seconds));
            if runs.len() > lengths.len() && answers.len() < SHORTEST_BLOCK * runs.len() {
                blocks.push(Block::Ordered(answers));
            } else {
                blocks.extend(runs.into_iter().map(|run| Block::Ordered(run.into())));
            }
        }
        Self::new(blocks)
    }

    /// The trials whose answers are known.
    pub fn trials(&self) -> u64 {
        self.blocks.iter().flat_map(Block::counts).map(|count| count.trials).sum()
    }

    /// The accuracy at each length.
    pub fn observed(&self) -> Vec<Observed> {
        let point = |(seconds, tally): (u32, Tally)| {
            Some(Observed { x: seconds.into(), value: tally.accuracy()?, trials: tally.trials })
        };
        self.by_length().into_iter().filter_map(point).collect()
    }

    pub(super) fn by_length(&self) -> BTreeMap<u32, Tally> {
        let mut lengths = BTreeMap::<u32, Tally>::new();
        for count in self.blocks.iter().flat_map(Block::counts) {
            lengths
                .entry(count.seconds)
                .or_default()
                .add(count.correct as f64, count.trials as f64);
        }
        lengths
    }

    pub(super) fn length(&self, seconds: u32) -> Length {
        Length::new(seconds, self.lengths)
    }

    /// The weight of each ordered trial, which is 1 unless there are more than the likelihood can use.
    pub(super) fn weight(&self) -> f64 {
        let ordered = |block: &Block| match block {
            Block::Ordered(answers) => answers.len(),
            Block::Counted(_) => 0,
        };
        let trials: usize = self.blocks.iter().map(ordered).sum();
        (USEFUL_TRIALS as f64 * self.lengths as f64 / trials as f64).min(1.0)
    }
}
