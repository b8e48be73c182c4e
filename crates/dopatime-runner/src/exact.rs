//! A plan's exact curves.

use dopatime_tasks::{Model, Stopped};
use rayon::prelude::*;

use crate::{Cell, ExperimentError, Options, Plan, Point, RunError};

/// Cells are worked out in waves of about this many points, which bounds the memory.
const WAVE_POINTS: usize = 1 << 18;

fn exact_curve(model: &dyn Model, condition: u32) -> Vec<Point> {
    let exact = model.predict(condition).expect("the plan checked for an exact form");
    let point = |(index, &value)| Point {
        condition,
        point: model.point(index),
        value,
        se: 0.0,
        cv: None,
        learnt: exact.learnt,
    };
    exact.chances.iter().enumerate().map(point).collect()
}

impl Plan {
    /// Checks that every cell has exact curves.
    pub fn check_exact(&self) -> Result<(), ExperimentError> {
        if let Some(name) = self.varied().first() {
            let cause = format!(
                "there is no exact form when {name} differs between subjects; `simulate` can estimate it"
            );
            return Err(ExperimentError::Design(cause));
        }
        let objection = |index| {
            let model = self.cell(index).model;
            model.conditions().iter().find_map(|&condition| model.check_exact(condition).err())
        };
        match (0..self.cell_count()).into_par_iter().find_map_first(objection) {
            Some(error) => Err(ExperimentError::NotExact(error)),
            None => Ok(()),
        }
    }

    /// Works out each cell's exact curves, and gives them to `take` in order. Progress is in cells.
    pub fn predict<'a>(
        &'a self,
        options: &Options,
        mut take: impl FnMut(Cell<'a>, Vec<Point>) -> Result<(), Stopped>,
    ) -> Result<(), RunError> {
        self.check_exact()?;
        let predict = |index| {
            let cell = self.cell(index);
            let conditions = cell.model.conditions().par_iter();
            let points = conditions.flat_map_iter(|&c| exact_curve(&*cell.model, c)).collect();
            options.advance(1).map(|()| (cell, points))
        };
        let widest = self.sizes.iter().map(|size| size.points).max().unwrap_or(1);
        let wave = (WAVE_POINTS / widest).clamp(1, 1024);
        for first in (0..self.cell_count()).step_by(wave) {
            let cells = first..self.cell_count().min(first + wave);
            let done: Vec<_> = cells.into_par_iter().map(predict).collect::<Result<_, _>>()?;
            for (cell, points) in done {
                take(cell, points)?;
            }
        }
        Ok(())
    }
}
