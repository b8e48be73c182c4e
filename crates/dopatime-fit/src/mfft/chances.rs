//! The table's chances at the nodes of its fine grid.

use std::sync::{Arc, OnceLock};

use dopatime_math::{Stopped, logistic};

use super::dopamine::{HIGHEST, Level};
use super::grid::{self, add_scaled};
use super::table::{ChanceTable, Length};
use crate::Effort;

/// q for one length and level, at each node.
#[derive(Debug, Default)]
pub(super) struct Chances {
    pub correct: Vec<f32>,
    log_correct: Vec<f32>,
    log_error: Vec<f32>,
}

impl Chances {
    fn new(log_odds: Vec<f64>) -> Self {
        let mut chances = Self::default();
        for log_odds in log_odds {
            let correct = logistic(log_odds);
            chances.correct.push(correct.min(1.0 - 1e-7) as f32);
            chances.log_correct.push(correct.ln() as f32);
            chances.log_error.push((correct.ln() - log_odds) as f32);
        }
        chances
    }

    /// The logarithms of the chances of an answer that is `correct`, or is not.
    pub fn logs(&self, correct: bool) -> &[f32] {
        if correct { &self.log_correct } else { &self.log_error }
    }
}

/// A place for the chances at each level.
pub(super) type ByLevel = Vec<OnceLock<Chances>>;

/// The chances for one length of trial, which are worked out as each level is first needed.
pub(super) struct LengthChances<'a> {
    table: &'a ChanceTable,
    effort: &'a Effort<'a>,
    length: Length,
    levels: Arc<ByLevel>,
}

impl<'a> LengthChances<'a> {
    pub fn new(
        table: &'a ChanceTable,
        length: Length,
        effort: &'a Effort<'a>,
    ) -> Result<Self, Stopped> {
        let empty = || Ok((0..=HIGHEST).map(|_| OnceLock::new()).collect());
        Ok(Self { table, effort, length, levels: table.shared.chances.get(length, empty)? })
    }

    pub fn at(&self, level: Level) -> Result<&Chances, Stopped> {
        let place = &self.levels[level.0];
        if let Some(known) = place.get() {
            return Ok(known);
        }
        // The work is done outside the lock, as rayon could deadlock on that.
        let axes = &self.table.fine.axes;
        let mut log_odds = vec![0.0; grid::nodes(axes)];
        for (simulated, share) in level.simulated() {
            let spline = self.table.log_odds(self.length, simulated, self.effort)?;
            add_scaled(&mut log_odds, share, &spline.on_grid(axes));
        }
        Ok(place.get_or_init(|| Chances::new(log_odds)))
    }
}
