//! The table of q(D, T): the chance of a correct answer, from dopamine D, in a trial of T seconds.
//!
//! It is simulated on a coarse grid of a theory's parameters, with the same random numbers at every
//! node. Splines through its log-odds then give it anywhere, and on the fine grid on which
//! children's likelihoods are worked out.

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use dopatime_math::{Cancel, Key, Stopped};
use dopatime_tasks::{Context, Mfft, Settings};
use rayon::prelude::*;

use super::dopamine::{Dynamics, Level};
use super::free::Free;
use super::grid::{self, Axis};
use super::remembered::Remembered;
use super::spline::{Interpolator, Spline};
use super::tabulation::Shared;
use super::theory::FROM_THE_DATA;
use crate::Effort;

/// The coarse grid has about this many nodes at most.
const MOST_NODES: f64 = 5000.0;
/// How much finer the fine grid is, for one to four parameters. Each child keeps a value at each node.
const REFINEMENT: [f64; 4] = [8.0, 3.0, 2.0, 1.4];
/// The trials to share among the nodes, for each length, and the fewest and most at one node.
const TRIALS_IN_ALL: usize = 1 << 23;
const FEWEST_TRIALS: usize = 1 << 11;
const MOST_TRIALS: usize = 1 << 18;
/// A theory with appetite shares them among as many times more, for its levels of dopamine.
const APPETITE_COST: usize = 6;
/// Trials longer than this are simulated less often, so that they take no more time.
const LONG_SECONDS: u32 = 32;

/// A length of trial, as the table knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Length {
    pub seconds: u32,
    /// It has this many times fewer simulated trials than usual.
    thinning: u32,
}

impl Length {
    /// One of a child's so many `lengths`. The more there are, the more their errors average out.
    pub fn new(seconds: u32, lengths: usize) -> Self {
        Self { seconds, thinning: (lengths as u32 / 4).next_power_of_two() }
    }
}

/// One length and level while it is simulated. Every thread that needs it takes a share of the lines,
/// which are runs of nodes along the last axis.
#[derive(Debug)]
struct Simulation {
    lines: Vec<OnceLock<Vec<f64>>>,
    claimed: AtomicUsize,
}

#[derive(Debug)]
pub(super) struct ChanceTable {
    pub free: Vec<Free>,
    pub key: Key,
    pub fine: Interpolator,
    /// Parts of likelihoods that many children have in common.
    pub shared: Shared,
    coarse: Interpolator,
    settings: Settings,
    /// With the settings' values for whatever is free.
    dynamics: Dynamics,
    /// The simulated trials at each node.
    trials: u32,
    simulations: Remembered<(Length, Level), Simulation>,
    splines: Remembered<(Length, Level), Spline>,
}

impl ChanceTable {
    /// An empty table, which is constant in any free parameter that `applies` does not hold for.
    pub fn new(
        free: Vec<Free>,
        applies: impl Fn(&Free) -> bool,
        settings: Settings,
        key: Key,
    ) -> Self {
        let mut coarse: Vec<_> = free.iter().map(Free::axis).collect();
        let share = (MOST_NODES / grid::nodes(&coarse) as f64).powf(1.0 / free.len() as f64);
        let scaled = |axis: &Axis, by: f64| axis.divided((axis.intervals as f64 * by) as usize);
        for (axis, free) in coarse.iter_mut().zip(&free) {
            if !applies(free) {
                *axis = axis.divided(0);
            } else if share < 1.0 && !free.is_whole() {
                *axis = scaled(axis, share);
            }
        }
        let fine = coarse.iter().map(|axis| scaled(axis, REFINEMENT[free.len() - 1])).collect();

        let number = |name| settings.get(name).ok().and_then(|value| value.number()).unwrap_or(0.0);
        let has_appetite = number("appetite_gain") > 0.0
            || free.iter().any(|free| free.name() == "appetite_gain" && applies(free));
        let mut dynamics = Dynamics::IRRELEVANT;
        let mut cost = grid::nodes(&coarse);
        if has_appetite {
            dynamics = Dynamics {
                initial: number("initial_dopamine"),
                retention: number("dopamine_retention"),
                reward: 1.0,
                warmup_trials: number("warmup_trials") as u32,
            };
            cost *= APPETITE_COST;
        }
        let trials = (TRIALS_IN_ALL / cost).clamp(FEWEST_TRIALS, MOST_TRIALS);
        Self {
            free,
            key,
            fine: Interpolator::new(fine),
            shared: Shared::default(),
            coarse: Interpolator::new(coarse),
            settings,
            dynamics,
            trials: 1 << trials.ilog2(),
            simulations: Remembered::default(),
            splines: Remembered::default(),
        }
    }

    /// Whether a parameter changes the path that dopamine takes. Such axes come first in a grid, so
    /// that runs of nodes share one path.
    pub fn moves_dopamine(free: &Free) -> bool {
        ["initial_dopamine", "dopamine_retention"].contains(&free.name())
    }

    pub fn has_appetite(&self) -> bool {
        self.dynamics != Dynamics::IRRELEVANT
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let applied =
            |table: &Self| table.applied().map(|(_, free)| free.name()).collect::<Vec<_>>();
        let is_idle = |name: &str| name.contains("dopamine") && !self.has_appetite();
        let is_fixed = |name| {
            !(FROM_THE_DATA.contains(&name) || applied(self).contains(&name) || is_idle(name))
        };
        let mut settings = self.settings.iter().zip(other.settings.iter());
        self.key == other.key
            && self.free == other.free
            && applied(self) == applied(other)
            && settings
                .all(|((parameter, own), (_, other))| own == other || !is_fixed(parameter.name))
    }

    /// Each free parameter that has any effect, with its place.
    fn applied(&self) -> impl Iterator<Item = (usize, &Free)> {
        self.free.iter().enumerate().filter(|&(place, _)| self.coarse.axes[place].intervals > 0)
    }

    /// How dopamine moves `at` these values of the free parameters.
    pub fn dynamics(&self, at: &[f64]) -> Dynamics {
        let mut dynamics = self.dynamics;
        for (place, free) in self.applied().filter(|_| self.has_appetite()) {
            match free.name() {
                "initial_dopamine" => dynamics.initial = at[place],
                "dopamine_retention" => dynamics.retention = at[place],
                _ => {}
            }
        }
        dynamics
    }

    /// The child at one node of the coarse grid.
    fn child(&self, node: usize) -> Mfft {
        let at = grid::values(&self.coarse.axes, node);
        let mut settings = self.settings.clone();
        for (place, free) in self.applied() {
            let value = if free.is_whole() { at[place].round() } else { at[place] };
            let value = value.min(free.parameter.range.1);
            settings.set(free.name(), value).expect("the range was checked");
        }
        let model = settings.check().expect("the MFFT takes any values in range");
        let child: &Mfft = (&*model as &dyn Any).downcast_ref().expect("the task was checked");
        child.clone()
    }

    /// The log-odds of q at some `nodes` of the coarse grid.
    fn simulate(
        &self,
        length: Length,
        level: Level,
        nodes: Range<usize>,
        effort: &Effort,
    ) -> Vec<f64> {
        let children: Vec<Mfft> = nodes.map(|node| self.child(node)).collect();
        let thinning = length.thinning * length.seconds.div_ceil(LONG_SECONDS);
        let trials = (self.trials / thinning).max(256);
        let key = self.key.with(length.seconds.into());
        let context =
            Context { level: effort.level, cancel: Cancel::default(), ..Context::default() };
        let chances = Mfft::chances_correct(
            &children,
            length.seconds,
            level.dopamine(),
            trials,
            key,
            &context,
        );
        let log_odds = |chance: f64| {
            let correct = chance * f64::from(trials);
            // Half a trial each way keeps a perfect score from ruling out any error.
            ((correct + 0.5) / (f64::from(trials) - correct + 0.5)).ln()
        };
        chances.expect("nothing can cancel it").into_iter().map(log_odds).collect()
    }

    /// The log-odds of q at a simulated level, as a function of the free parameters.
    pub fn log_odds(
        &self,
        length: Length,
        level: Level,
        effort: &Effort,
    ) -> Result<Arc<Spline>, Stopped> {
        self.splines.get((length, level), || {
            let along = self.coarse.axes.last().map_or(1, Axis::nodes);
            let lines = grid::nodes(&self.coarse.axes) / along;
            let simulation = self.simulations.get((length, level), || {
                Ok(Simulation { lines: vec![OnceLock::new(); lines], claimed: 0.into() })
            })?;
            let on_line = |line: usize| {
                effort.cancel.check()?;
                let nodes = line * along..(line + 1) * along;
                let simulate = || self.simulate(length, level, nodes, effort);
                Ok(&simulation.lines[line].get_or_init(simulate)[..])
            };
            (0..lines).into_par_iter().try_for_each(|_| {
                on_line(simulation.claimed.fetch_add(1, Ordering::Relaxed) % lines).map(drop)
            })?;
            let log_odds: Vec<&[f64]> = (0..lines).map(on_line).collect::<Result<_, _>>()?;
            Ok(self.coarse.through(&log_odds.concat()))
        })
    }
}
