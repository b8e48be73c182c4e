//! A cell's mean curves, with standard errors.

use dopatime_tasks::{Model, Stopped, Tally};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::schedule::Simulated;
use crate::{Cell, ExperimentError, Options, Plan, Shard};

/// One point of a cell's curves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The condition's value, or 0 if the task has none.
    pub condition: u32,
    /// The point's value, such as a step or a duration.
    pub point: u32,
    /// The proportion of hits, over all subjects.
    pub value: f64,
    /// The standard deviation that `value` has from seed to seed. It is 0 for an exact curve.
    pub se: f64,
    /// For an exact curve, the memory that it is for.
    pub learnt: Option<f64>,
}

/// Whole-number sums over some of a cell's subjects, which add up alike in any grouping.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sums {
    cell: usize,
    subjects: u32,
    hits: Vec<u64>,
    squares: Vec<u128>,
    /// For a lone subject, the variance of each proportion.
    variance: Vec<f64>,
}

impl Sums {
    fn of(cell: usize, subjects: &[Vec<Tally>]) -> Self {
        let points = subjects[0].iter().map(|tally| tally.hits.len()).sum();
        let (mut hits, mut squares) = (vec![0; points], vec![0; points]);
        for tallies in subjects {
            for (point, &own) in tallies.iter().flat_map(|tally| &tally.hits).enumerate() {
                hits[point] += u64::from(own);
                squares[point] += u128::from(u64::from(own).pow(2));
            }
        }
        Self { cell, subjects: subjects.len() as u32, hits, squares, variance: Vec::new() }
    }

    fn digest(Simulated { cell, tallies, .. }: Simulated) -> Self {
        if cell.model.subjects() > 1 {
            return Self::of(cell.index, tallies);
        }
        let trials = f64::from(cell.model.trials());
        let variance = match tallies {
            [only] => (only.iter())
                .flat_map(|tally| {
                    tally
                        .hits
                        .iter()
                        .zip(tally.excess_variance.iter().chain(std::iter::repeat(&0.0)))
                })
                .map(|(&hits, excess)| {
                    let p = f64::from(hits) / trials;
                    (p * (1.0 - p) / trials + excess).max(0.0)
                })
                .collect(),
            peers => Self::of(cell.index, peers).between_subjects(trials).collect(),
        };
        Self { variance, ..Self::of(cell.index, &tallies[..1]) }
    }

    /// The variance of one subject's proportion, at each point.
    fn between_subjects(&self, trials: f64) -> impl Iterator<Item = f64> {
        let n = f64::from(self.subjects);
        self.hits.iter().zip(&self.squares).map(move |(&hits, &squares)| {
            let spread = (u128::from(self.subjects).saturating_mul(squares))
                .saturating_sub(u128::from(hits).pow(2));
            spread as f64 / (n * (n - 1.0)) / (trials * trials)
        })
    }

    fn points(&self, model: &dyn Model) -> Vec<Point> {
        let (n, trials) = (f64::from(self.subjects), f64::from(model.trials()));
        let variance = match self.subjects {
            1 => self.variance.clone(),
            _ => self.between_subjects(trials).map(|variance| variance / n).collect(),
        };
        let places = model
            .conditions()
            .iter()
            .flat_map(|&c| (0..model.points(c)).map(move |i| (c, model.point(i))));
        let point = |((condition, point), (&hits, variance)): (_, (&u64, f64))| Point {
            condition,
            point,
            value: hits as f64 / (n * trials),
            se: variance.sqrt(),
            learnt: None,
        };
        places.zip(self.hits.iter().zip(variance)).map(point).collect()
    }
}

/// Adds up a plan's [`Sums`], which must come in order, into each cell's curves.
#[derive(Debug)]
pub struct Totals<'a> {
    plan: &'a Plan,
    cell: usize,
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
        let before = self.open.as_ref().map_or(0, |open| open.subjects);
        let fits = |size: &&crate::plan::Size| {
            let lengths = [sums.hits.len(), sums.squares.len(), sums.variance.len()];
            lengths == [size.points, size.points, if size.subjects == 1 { size.points } else { 0 }]
                && (sums.cell == self.cell && sums.subjects <= size.subjects - before)
        };
        let size = self.plan.sizes.get(self.cell).filter(fits).ok_or_else(Self::mismatch)?;
        if let Some(open) = self.open.take() {
            sums.subjects += open.subjects;
            sums.hits
                .iter_mut()
                .zip(open.hits)
                .for_each(|(sum, more)| *sum = sum.saturating_add(more));
            sums.squares
                .iter_mut()
                .zip(open.squares)
                .for_each(|(sum, more)| *sum = sum.saturating_add(more));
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
        let (mut totals, mut curves) = (Totals::new(self), Vec::new());
        self.sums(Shard::WHOLE, options, |sums| {
            curves.extend(
                totals.add(sums).expect("the sums are this plan's").map(|(_, points)| points),
            );
            Ok(())
        })?;
        Ok(curves)
    }

    /// Checks that every cell has exact curves.
    pub fn check_exact(&self) -> Result<(), ExperimentError> {
        if let Some(name) = self.varied().first() {
            let cause = format!(
                "there is no exact form when {name} differs between subjects; `simulate` can estimate it"
            );
            return Err(ExperimentError::Design(cause));
        }
        let check = |index| {
            let model = self.cell(index).model;
            model.conditions().iter().find_map(|&condition| model.check_exact(condition).err())
        };
        (0..self.cell_count())
            .into_par_iter()
            .find_map_first(check)
            .map_or(Ok(()), |error| Err(ExperimentError::NotExact(error)))
    }

    /// Works out each cell's exact curves, and gives them to `take` in order. Progress is in cells.
    pub fn predict<'a>(
        &'a self,
        options: &Options,
        mut take: impl FnMut(Cell<'a>, Vec<Point>) -> Result<(), Stopped>,
    ) -> Result<Result<(), Stopped>, ExperimentError> {
        self.check_exact()?;
        let predict = |index| {
            let cell = self.cell(index);
            let curve = |&condition: &u32| {
                let exact =
                    cell.model.predict(condition).expect("the plan checked for an exact form");
                let point = |(i, value)| Point {
                    condition,
                    point: cell.model.point(i),
                    value,
                    se: 0.0,
                    learnt: exact.learnt,
                };
                exact.chances.iter().copied().enumerate().map(point).collect::<Vec<_>>()
            };
            let points = cell.model.conditions().par_iter().flat_map_iter(curve).collect();
            options.advance(1).map(|()| (cell, points))
        };
        let widest = self.sizes.iter().map(|size| size.points).max().unwrap_or(1);
        let wave = ((1 << 18) / widest).clamp(1, 1024);
        Ok((0..self.cell_count()).step_by(wave).try_for_each(|first| {
            let cells = (first..self.cell_count().min(first + wave)).into_par_iter();
            let done: Vec<_> = cells.map(predict).collect::<Result<_, _>>()?;
            done.into_iter().try_for_each(|(cell, points)| take(cell, points))
        }))
    }
}
