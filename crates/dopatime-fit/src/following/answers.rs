//! A subject who answers yes or no, with a fixed chance for each kind of trial.

use dopatime_tasks::{
    Batch, Context, Cost, Datum, Model, NoExactForm, Prediction, Rows, Stopped, Tally, row,
};
use rand::RngExt;

/// The trials that share a random stream, after which the work can be stopped.
const STRETCH: u32 = 1 << 16;

/// One kind of trial.
#[derive(Clone, Debug)]
pub(crate) struct Question {
    /// Where the summary shows it.
    pub shown: Datum<'static>,
    /// What describes it in the table of trials, before the trial's number and its answer.
    pub variables: Vec<f64>,
    pub chance_of_yes: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Answers {
    pub model: &'static str,
    pub questions: Vec<Question>,
    pub subjects: u32,
    pub trials: u32,
}

impl Answers {
    /// Gives `take` the place of each trial's question, the trial's number from 0, and its answer.
    #[inline]
    fn answer(
        &self,
        batch: &Batch,
        context: &Context,
        mut take: impl FnMut(usize, u32, bool) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        for (place, question) in self.questions.iter().enumerate() {
            let key = batch.streams("answers").with(place as u64);
            for trials in batch.stretches(STRETCH) {
                context.advance(trials.len() as u64)?;
                let mut rng = key.rng(trials.start);
                for trial in trials {
                    take(place, trial, rng.random::<f64>() < question.chance_of_yes)?;
                }
            }
        }
        Ok(())
    }

    /// A task's [`simulate`](dopatime_tasks::Task::simulate()), if these are its models.
    pub fn tallies(batches: &[Batch], context: &Context) -> Result<Vec<Tally>, Stopped> {
        let tally = |batch: &Batch| {
            let subject = batch.model::<Self>();
            let mut hits = vec![0; subject.questions.len()];
            subject.answer(batch, context, |place, _, yes| {
                hits[place] += u32::from(yes);
                Ok(())
            })?;
            Ok(Tally::new(&hits))
        };
        batches.iter().map(tally).collect()
    }
}

impl Model for Answers {
    fn subjects(&self) -> u32 {
        self.subjects
    }

    fn trials(&self) -> u32 {
        self.trials
    }

    fn points(&self, _: u32) -> usize {
        self.questions.len()
    }

    fn shown(&self, point: u32) -> Datum<'static> {
        self.questions[point as usize - 1].shown
    }

    fn divisible(&self) -> bool {
        false
    }

    fn cost(&self, _: u32) -> Cost {
        Cost { setup: 0, trial: self.questions.len() as u64 }
    }

    fn rows(&self, _: &str, _: u32) -> u64 {
        u64::from(self.trials) * self.questions.len() as u64
    }

    fn trace(
        &self,
        _: &str,
        batch: &Batch,
        context: &Context,
        rows: &mut Rows,
    ) -> Result<(), Stopped> {
        let mut row = Vec::new();
        self.answer(batch, context, |place, trial, yes| {
            row.clear();
            row.extend(self.questions[place].variables.iter().copied().map(Datum::Real));
            row.extend(row![trial + 1, u32::from(yes), self.model]);
            rows(&row)
        })
    }

    fn predict(&self, _: u32) -> Result<Prediction, NoExactForm> {
        let chances = self.questions.iter().map(|question| question.chance_of_yes).collect();
        Ok(Prediction { chances, learnt: None })
    }
}
