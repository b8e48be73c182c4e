//! What every task's checked model can do.

use std::any::Any;
use std::fmt::Debug;
use std::ops::Range;

use dopatime_math::lanes::VectorLevel;
use dopatime_math::{Cancel, Key, Stopped};
use rand::Rng;

use crate::{Outcome, Task, Value};

/// The model has no exact prediction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct NoExactForm(pub(crate) String);

/// One value in a row of a table.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Datum<'a> {
    /// No value.
    Empty,
    /// A whole number.
    Whole(i64),
    /// A number.
    Real(f64),
    /// A number that was worked out in single precision.
    Single(f32),
    /// True or false.
    Flag(bool),
    /// Text.
    Text(&'a str),
}

macro_rules! datum_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl<'a> From<$from> for Datum<'a> {
            #[inline]
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
datum_from!(u32 => Whole, i64 => Whole, f64 => Real, f32 => Single, bool => Flag, &'a str => Text);

impl From<usize> for Datum<'_> {
    fn from(count: usize) -> Self {
        Self::Whole(count as i64)
    }
}

impl<'a, T: Into<Self>> From<Option<T>> for Datum<'a> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl<'a> From<&'a Value> for Datum<'a> {
    /// A list has no place in one cell, and gives [`Datum::Empty`].
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Number(x) => Self::Real(*x),
            Value::Flag(flag) => Self::Flag(*flag),
            Value::Text(text) => Self::Text(text),
            Value::Unset | Value::List(_) => Self::Empty,
        }
    }
}

impl Datum<'_> {
    /// The number, if it is one.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Whole(x) => Some(x as f64),
            Self::Real(x) => Some(x),
            Self::Single(x) => Some(x.into()),
            Self::Empty | Self::Flag(_) | Self::Text(_) => None,
        }
    }
}

/// Makes an array of [`Datum`]s from values of any type that a table can hold.
#[macro_export]
macro_rules! row {
    ($($value:expr),* $(,)?) => { [$($crate::Datum::from($value)),*] };
}

/// Takes the rows of a table one at a time.
pub type Rows<'a> = dyn FnMut(&[Datum]) -> Result<(), Stopped> + 'a;

/// Trials of one subject in one condition.
#[derive(Clone, Debug)]
pub struct Batch<'a> {
    /// The subject's model.
    pub model: &'a dyn Model,
    /// The subject's key.
    pub key: Key,
    /// One of the model's [`conditions`](Model::conditions).
    pub condition: u32,
    /// Which trials, counted from 0: all of them, unless the model is
    /// [`divisible`](Model::divisible).
    pub trials: Range<u32>,
    /// Whether to work out [`Tally::excess_variance`](crate::Tally::excess_variance), which
    /// a subject with no peers needs.
    pub alone: bool,
}

impl<'a> Batch<'a> {
    /// All of a subject's trials in one condition.
    pub fn whole(model: &'a dyn Model, key: Key, condition: u32) -> Self {
        Self { model, key, condition, trials: 0..model.trials(), alone: false }
    }

    /// The key of the streams for one purpose in this batch.
    #[inline(always)]
    pub fn streams(&self, purpose: &str) -> Key {
        self.key.with(self.condition.into()).named(purpose)
    }

    /// Its model, as its task's own type.
    ///
    /// # Panics
    /// If the model is of another type.
    pub fn model<M: Model>(&self) -> &'a M {
        (self.model as &dyn Any).downcast_ref().expect("a task is given its own models")
    }

    /// The batch's trials, in stretches of at most `length`.
    pub fn stretches(&self, length: u32) -> impl Iterator<Item = Range<u32>> + use<> {
        let end = self.trials.end;
        self.trials.clone().step_by(length as usize).map(move |at| at..end.min(at + length))
    }
}

/// An exact curve.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The chance of a hit at each point.
    pub chances: Vec<f64>,
    /// The memory that the curve is for, in steps.
    pub learnt: Option<f64>,
}

/// The work of a batch, in simulated steps or table look-ups.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// Before the scored trials.
    pub setup: u64,
    /// For each scored trial.
    pub trial: u64,
}

impl Cost {
    /// With this many scored trials.
    pub fn total(self, trials: u32) -> u64 {
        self.setup + self.trial * u64::from(trials)
    }
}

/// How to do the work, whom to tell, and when to stop. None of it changes a result.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The instruction set to use.
    pub level: VectorLevel,
    /// Is told of work as it is done, in the units of [`Cost`].
    pub progress: &'a dyn Fn(u64),
    /// Stops the work.
    pub cancel: Cancel<'a>,
}

impl Default for Context<'_> {
    fn default() -> Self {
        Self { level: VectorLevel::default(), progress: &|_| {}, cancel: Cancel::default() }
    }
}

impl Context<'_> {
    /// The same, for work that [`Cost`] does not count.
    #[must_use]
    pub fn unreported(&self) -> Self {
        Self { progress: &|_| {}, ..*self }
    }

    /// Reports so much `work` as done, and says whether to stop.
    #[inline]
    pub fn advance(&self, work: u64) -> Result<(), Stopped> {
        (self.progress)(work);
        self.cancel.check()
    }
}

/// A subject's parameters, checked.
pub trait Model: Any + Debug + Send + Sync {
    /// Subjects in each group.
    fn subjects(&self) -> u32;

    /// Scored trials in each batch.
    fn trials(&self) -> u32;

    /// What its trials yield. It is the same for all of a task's models.
    fn outcome(&self) -> Outcome {
        Outcome::Proportion
    }

    /// The value of each condition. A task without conditions has one, which is 0.
    fn conditions(&self) -> &[u32] {
        &[0]
    }

    /// The number of points in a condition.
    fn points(&self, _condition: u32) -> usize {
        1
    }

    /// The value of a point.
    fn point(&self, index: usize) -> u32 {
        index as u32 + 1
    }

    /// What tables and figures show for the point with this value. A model whose points are not whole
    /// numbers counts them from 1, and gives their real values here.
    fn shown(&self, point: u32) -> Datum<'static> {
        point.into()
    }

    /// The amount of a [quantity](Outcome::Quantity) that gives a measure of 1 at a point.
    fn unit(&self, _index: usize) -> f64 {
        1.0
    }

    /// Whether no trial affects another, so that a batch can be simulated in parts.
    fn divisible(&self) -> bool;

    /// Whether one batch shows how much its result would vary from seed to seed. It does not if it
    /// is short, beside the time for which a trial goes on affecting others.
    fn shows_own_error(&self) -> bool {
        self.trials() >= 20
    }

    /// The work of a batch.
    fn cost(&self, condition: u32) -> Cost;

    /// About how many rows a batch gives one of the task's [`tables`](Task::tables).
    fn rows(&self, _table: &str, _condition: u32) -> u64 {
        self.trials().into()
    }

    /// How many [`numbered`](crate::Table::numbered) columns its rows have.
    fn numbered_columns(&self) -> usize {
        0
    }

    /// Simulates a batch of this model, giving `rows` one of the task's [`tables`](Task::tables).
    /// The draws are those of [`Task::simulate()`].
    fn trace(&self, _table: &str, _: &Batch, _: &Context, _: &mut Rows) -> Result<(), Stopped> {
        Ok(())
    }

    /// Checks that [`predict`](Self::predict) has an answer, without working it out if that is slow.
    fn check_exact(&self, condition: u32) -> Result<(), NoExactForm> {
        self.predict(condition).map(drop)
    }

    /// The exact chance of a hit at each point of a condition.
    fn predict(&self, _condition: u32) -> Result<Prediction, NoExactForm> {
        Err(NoExactForm("this task has no exact form".into()))
    }
}

/// Simulates one subject, and gives the task's measure at each point of each condition.
pub(crate) fn measures(
    task: &Task,
    model: &dyn Model,
    rng: &mut (impl Rng + ?Sized),
) -> Vec<Vec<f64>> {
    let key = Key::from_rng(rng);
    let batches: Vec<_> = model.conditions().iter().map(|&c| Batch::whole(model, key, c)).collect();
    let tallies = task.simulate(&batches, &Context::default()).expect("nothing stops this context");
    let measure = |(index, total)| total as f64 / (f64::from(model.trials()) * model.unit(index));
    tallies.iter().map(|tally| tally.totals().enumerate().map(measure).collect()).collect()
}
