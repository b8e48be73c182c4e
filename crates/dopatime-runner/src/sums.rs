//! Sums over a cell's subjects, and the mean curves with standard errors that they give.

use dopatime_tasks::{Model, Outcome, QuantitySums, Stopped, Tally};
use serde::{Deserialize, Serialize};

use crate::plan::Size;
use crate::schedule::Simulated;
use crate::{Cell, ExperimentError, Options, Plan, Shard};

/// One point of a cell's curves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The condition's value, or 0 if the task has none.
    pub condition: u32,
    /// The point's value, such as a step or a duration.
    pub point: u32,
    /// The task's measure over all subjects: a proportion of hits, or the mean of a quantity.
    pub value: f64,
    /// The standard deviation that `value` has from seed to seed. It is 0 for an exact curve.
    pub se: f64,
    /// For a quantity, its standard deviation within subjects, over its mean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cv: Option<f64>,
    /// For an exact curve, the memory that it is for.
    pub learnt: Option<f64>,
}

/// Whole-number sums over some of a cell's subjects, which add up alike in any grouping.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sums {
    cell: usize,
    subjects: u32,
    /// At each point, the sum of the subjects' totals: their hits, or their summed quantities.
    #[serde(rename = "hits")]
    totals: Vec<u64>,
    /// At each point, the sum of the squares of those totals.
    squares: Vec<u128>,
    /// For a quantity, the sum of the squares of single trials at each point.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    trial_squares: Vec<u128>,
    /// For a lone subject, the variance of the measure at each point.
    variance: Vec<f64>,
}

/// Where a point is in a model's curves.
struct Place {
    condition: u32,
    /// Among the condition's points.
    index: usize,
}

fn places(model: &dyn Model) -> impl Iterator<Item = Place> {
    model.conditions().iter().flat_map(|&condition| {
        (0..model.points(condition)).map(move |index| Place { condition, index })
    })
}

/// The variance of a lone subject's measure at each point, from its own trials.
fn own_variance(model: &dyn Model, tallies: &[Tally]) -> Vec<f64> {
    let trials = f64::from(model.trials());
    let mut variances = Vec::new();
    for tally in tallies {
        for (index, total) in tally.totals().enumerate() {
            let one_trial = match tally.quantities.get(index) {
                Some(sums) => sums.variance().unwrap_or(0.0) / model.unit(index).powi(2),
                None => {
                    let p = total as f64 / trials;
                    p * (1.0 - p)
                }
            };
            let excess = tally.excess_variance.get(index).unwrap_or(&0.0);
            variances.push((one_trial / trials + excess).max(0.0));
        }
    }
    variances
}

impl Sums {
    /// `subjects` has each one's tally in each condition.
    fn of(cell: usize, subjects: &[Vec<Tally>]) -> Self {
        let points = subjects[0].iter().map(|tally| tally.totals().count()).sum();
        let quantities = subjects[0].iter().map(|tally| tally.quantities.len()).sum();
        let mut sums = Self {
            cell,
            subjects: subjects.len() as u32,
            totals: vec![0; points],
            squares: vec![0; points],
            trial_squares: vec![0; quantities],
            variance: Vec::new(),
        };
        for tallies in subjects {
            tallies.iter().flat_map(Tally::totals).enumerate().for_each(|(point, total)| {
                sums.totals[point] += total;
                sums.squares[point] += u128::from(total) * u128::from(total);
            });
            for (point, own) in tallies.iter().flat_map(|tally| &tally.quantities).enumerate() {
                sums.trial_squares[point] += own.squares;
            }
        }
        sums
    }

    fn digest(Simulated { cell, tallies, .. }: Simulated) -> Self {
        let model = &*cell.model;
        if model.subjects() > 1 {
            return Self::of(cell.index, tallies);
        }
        let variance = match tallies {
            [only] => own_variance(model, only),
            peers => Self::of(cell.index, peers).between_subjects(model),
        };
        Self { variance, ..Self::of(cell.index, &tallies[..1]) }
    }

    /// The variance of one subject's measure at each point, from the spread between subjects.
    fn between_subjects(&self, model: &dyn Model) -> Vec<f64> {
        let variance = |(point, place): (usize, Place)| {
            let totals = QuantitySums {
                count: self.subjects.into(),
                total: self.totals[point],
                squares: self.squares[point],
            };
            let scale = f64::from(model.trials()) * model.unit(place.index);
            totals.variance().unwrap_or(0.0) / (scale * scale)
        };
        places(model).enumerate().map(variance).collect()
    }

    /// A quantity's standard deviation at a point, pooled within subjects, over its mean.
    fn cv(&self, point: usize, trials: u32) -> Option<f64> {
        let scaled_squares = self.trial_squares.get(point)?.saturating_mul(trials.into());
        let spread = scaled_squares.saturating_sub(self.squares[point]) as f64;
        let all_trials = f64::from(self.subjects) * f64::from(trials);
        let variance = spread / (all_trials * f64::from(trials - 1));
        let mean = self.totals[point] as f64 / all_trials;
        (trials > 1 && mean > 0.0).then(|| variance.sqrt() / mean)
    }

    fn points(&self, model: &dyn Model) -> Vec<Point> {
        let subjects = f64::from(self.subjects);
        let all_trials = subjects * f64::from(model.trials());
        let one_subject =
            if self.subjects == 1 { &self.variance } else { &self.between_subjects(model) };
        let point = |(point, place): (usize, Place)| Point {
            condition: place.condition,
            point: model.point(place.index),
            value: self.totals[point] as f64 / (all_trials * model.unit(place.index)),
            se: (one_subject[point] / subjects).sqrt(),
            cv: self.cv(point, model.trials()),
            learnt: None,
        };
        places(model).enumerate().map(point).collect()
    }

    /// Whether it has the lengths that a cell of this size gives. Stored sums might not.
    fn has_shape(&self, size: &Size, outcome: Outcome) -> bool {
        let points_if = |needed| if needed { size.points } else { 0 };
        self.totals.len() == size.points
            && self.squares.len() == size.points
            && self.trial_squares.len() == points_if(outcome == Outcome::Quantity)
            && self.variance.len() == points_if(size.subjects == 1)
    }

    fn merge(&mut self, more: &Self) {
        self.subjects += more.subjects;
        for (sum, &more) in self.totals.iter_mut().zip(&more.totals) {
            *sum = sum.saturating_add(more);
        }
        let squares = self.squares.iter_mut().chain(&mut self.trial_squares);
        for (sum, &more) in squares.zip(more.squares.iter().chain(&more.trial_squares)) {
            *sum = sum.saturating_add(more);
        }
    }
}

/// Adds up a plan's [`Sums`], which must come in order, into each cell's curves.
#[derive(Debug)]
pub struct Totals<'a> {
    plan: &'a Plan,
    cell: usize,
    /// The sums so far of the cell that is not yet complete.
    open: Option<Sums>,
}

impl<'a> Totals<'a> {
    /// Nothing added yet.
    pub fn new(plan: &'a Plan) -> Self {
        Self { plan, cell: 0, open: None }
    }

    /// Adds the next sums, and returns their cell if that completes it.
    pub fn add(
        &mut self,
        mut sums: Sums,
    ) -> Result<Option<(Cell<'a>, Vec<Point>)>, ExperimentError> {
        let size = self.plan.sizes.get(self.cell).ok_or_else(Self::mismatch)?;
        let missing = size.subjects - self.open.as_ref().map_or(0, |open| open.subjects);
        let is_next = sums.cell == self.cell && sums.subjects <= missing;
        if !is_next || !sums.has_shape(size, self.plan.outcome()) {
            return Err(Self::mismatch());
        }
        if let Some(open) = self.open.take() {
            sums.merge(&open);
        }
        if sums.subjects < size.subjects {
            self.open = Some(sums);
            return Ok(None);
        }
        let cell = self.plan.cell(sums.cell);
        self.cell += 1;
        let points = sums.points(&*cell.model);
        Ok(Some((cell, points)))
    }

    /// Checks that every cell is complete.
    pub fn finish(self) -> Result<(), ExperimentError> {
        if self.cell == self.plan.cell_count() { Ok(()) } else { Err(Self::mismatch()) }
    }

    fn mismatch() -> ExperimentError {
        ExperimentError::Design("the partial results do not add up to this experiment".into())
    }
}

impl Plan {
    /// Simulates a shard, and gives `take` its sums in order, for [`Totals`].
    pub fn sums(
        &self,
        shard: Shard,
        options: &Options,
        take: impl FnMut(Sums) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        self.run(shard, true, options, Sums::digest, take)
    }

    /// Simulates everything, and gives each cell's points.
    pub fn curves(&self, options: &Options) -> Result<Vec<Vec<Point>>, Stopped> {
        let mut totals = Totals::new(self);
        let mut curves = Vec::new();
        self.sums(Shard::WHOLE, options, |sums| {
            let complete = totals.add(sums).expect("the sums are this plan's");
            curves.extend(complete.map(|(_, points)| points));
            Ok(())
        })?;
        Ok(curves)
    }
}
