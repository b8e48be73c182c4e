//! The search of a simulated likelihood.
//!
//! It moves on one fixed lattice, in steps that halve, so that searches from different starts and
//! for different data keep meeting points that have been simulated already. On a small scale
//! a simulated likelihood is rough, and would trap any search. So simulation stops at steps that are
//! large beside its noise, and cubics fill in between them.

use dopatime_runner::Options;
use dopatime_tasks::Stopped;
use foldhash::{HashMap, HashSet};

use super::law::{Law, Sums};
use super::theory::{Batches, MAX_FREE, Point, Theory};

/// The search ends when a step each way changes the log-likelihood by less than this.
const FINE: f64 = 0.02;
/// A region of more points than this is a ridge or a plain, and not the top of a hill.
const MAX_REGION: usize = 400;

/// A place, the log-likelihood there, and the steps to its neighbours.
#[derive(Clone, Copy, Debug)]
pub(super) struct Top {
    pub at: Point,
    pub value: f64,
    pub steps: Point,
}

fn moved(mut point: Point, axis: usize, place: u32) -> Point {
    point[axis] = place;
    point
}

/// The multiples of `spacing`, up to `last`, that Catmull and Rom's cubic takes the value at `place`
/// from, with their weights. Next to an end it is the parabola through three.
fn cubic(place: u32, spacing: u32, last: u32) -> Vec<(u32, f64)> {
    let (below, x) = (place - place % spacing, f64::from(place % spacing) / f64::from(spacing));
    if x == 0.0 {
        return vec![(place, 1.0)];
    }
    let mut nodes = Vec::new();
    for (centre, share) in [(below, 1.0 - x), (below + spacing, x)] {
        let centre = centre.clamp(spacing, last - spacing);
        let x = (f64::from(place) - f64::from(centre)) / f64::from(spacing);
        let weights = [x * (x - 1.0) / 2.0, 1.0 - x * x, x * (x + 1.0) / 2.0];
        for (node, weight) in [centre - spacing, centre, centre + spacing].into_iter().zip(weights)
        {
            match nodes.iter_mut().find(|(known, _)| *known == node) {
                Some((_, sum)) => *sum += share * weight,
                None => nodes.push((node, share * weight)),
            }
        }
    }
    nodes
}

pub(super) struct Search<'a> {
    theory: &'a Theory,
    batches: &'a [Batches],
    options: &'a Options<'a>,
    /// The distance between simulated points.
    spacing: Point,
    laws: HashMap<Point, Vec<Law>>,
    /// The first grid.
    surveyed: Vec<Top>,
}

impl<'a> Search<'a> {
    pub fn new(theory: &'a Theory, batches: &'a [Batches], options: &'a Options<'a>) -> Self {
        let (spacing, laws) = ([1; MAX_FREE], HashMap::default());
        Self { theory, batches, options, spacing, laws, surveyed: Vec::new() }
    }

    pub fn laws(&mut self, at: Point) -> Result<&[Law], Stopped> {
        if !self.laws.contains_key(&at) {
            let mut nodes = vec![(at, 1.0)];
            for (axis, free) in self.theory.free.iter().enumerate() {
                let along = |(place, weight): (u32, f64)| {
                    nodes
                        .iter()
                        .map(move |&(node, so_far)| (moved(node, axis, place), so_far * weight))
                };
                nodes = cubic(at[axis], self.spacing[axis], free.steps())
                    .into_iter()
                    .flat_map(along)
                    .collect();
            }
            let mut laws = vec![Law::default(); self.batches.len()];
            for (node, weight) in nodes {
                for (law, &batches) in laws.iter_mut().zip(self.batches) {
                    law.add(weight, self.theory.law(node, batches, self.options)?);
                }
            }
            self.laws.insert(at, laws);
        }
        Ok(&self.laws[&at])
    }

    fn value(&mut self, at: Point, data: &[Sums]) -> Result<f64, Stopped> {
        Ok(self.laws(at)?.iter().zip(data).map(|(law, &sums)| law.log_likelihood(sums)).sum())
    }

    /// The points a step either way along one parameter.
    fn beside(&self, at: Point, axis: usize, step: u32) -> impl Iterator<Item = Point> + use<> {
        let (last, here) = (self.theory.free[axis].steps(), at[axis]);
        let ways = [here.saturating_sub(step), (here + step).min(last)];
        ways.into_iter()
            .filter(move |&there| there != here)
            .map(move |there| moved(at, axis, there))
    }

    /// The points a step away along one parameter, or along two.
    fn neighbours(&self, at: Point, steps: Point) -> Vec<Point> {
        let mut points = Vec::new();
        for first in 0..self.theory.free.len() {
            for point in self.beside(at, first, steps[first]) {
                points.push(point);
                points.extend(
                    (0..first).flat_map(|second| self.beside(point, second, steps[second])),
                );
            }
        }
        points
    }

    /// Moves to the best neighbour until there is none better.
    pub fn climb(&mut self, from: Top, data: &[Sums]) -> Result<Top, Stopped> {
        let mut top = Top { value: self.value(from.at, data)?, ..from };
        loop {
            let before = top.at;
            for at in self.neighbours(before, top.steps) {
                let value = self.value(at, data)?;
                if value > top.value {
                    top = Top { at, value, ..top };
                }
            }
            if top.at == before {
                return Ok(top);
            }
        }
    }

    /// How much a step along one parameter lowers the log-likelihood, on the steeper side.
    fn fall(&mut self, top: Top, axis: usize, step: u32, data: &[Sums]) -> Result<f64, Stopped> {
        self.beside(top.at, axis, step)
            .try_fold(0.0, |most: f64, at| Ok(most.max(top.value - self.value(at, data)?)))
    }

    /// Climbs in ever smaller steps, until each lowers the log-likelihood by under `fine`. It gives
    /// up once it is hopelessly far below `rival`.
    fn refine(
        &mut self,
        mut top: Top,
        fine: f64,
        rival: f64,
        data: &[Sums],
    ) -> Result<Top, Stopped> {
        loop {
            top = self.climb(top, data)?;
            let (before, mut falls) = (top.steps, 0.0);
            for axis in (0..self.theory.free.len()).filter(|&axis| before[axis] > 1) {
                let fall = self.fall(top, axis, before[axis], data)?;
                falls += fall;
                let (free, fewest) =
                    (self.theory.free[axis], if self.theory.free.len() > 2 { 8 } else { 32 });
                if fall > fine || free.is_whole() || before[axis] > free.steps() / fewest {
                    top.steps[axis] /= 2;
                }
            }
            if top.steps == before || top.value + falls + 4.0 < rival {
                return Ok(top);
            }
        }
    }

    /// The variance that simulation adds to an estimate, as a share of that from the data.
    pub fn error(&self, data: &[Sums]) -> f64 {
        let share =
            |(batches, sums): (&Batches, &Sums)| sums.batches / f64::from(batches.simulated);
        self.batches.iter().zip(data).map(share).fold(0.0, f64::max)
    }

    /// The tops of the hills that the best few points of a grid are on, the highest first.
    pub fn tops(&mut self, data: &[Sums]) -> Result<Vec<Top>, Stopped> {
        let free = &self.theory.free;
        let parts = [16, 8, 4, 2, 2][free.len() - 1];
        let steps: Point = std::array::from_fn(|axis| {
            free.get(axis).map_or(1, |free| free.steps().div_ceil(parts).next_power_of_two())
        });
        let mut grid = vec![[0; MAX_FREE]];
        for (axis, free) in free.iter().enumerate() {
            let places = (0..free.steps()).step_by(steps[axis] as usize).chain([free.steps()]);
            let at = |place| grid.iter().map(move |&point| moved(point, axis, place));
            grid = places.flat_map(at).collect();
        }
        let mut surveyed = grid
            .into_iter()
            .map(|at| Ok(Top { at, value: self.value(at, data)?, steps }))
            .collect::<Result<Vec<_>, _>>()?;
        surveyed.sort_by(|a, b| b.value.total_cmp(&a.value));
        let mut tops =
            Vec::from_iter(surveyed.iter().copied().take(if free.len() == 1 { 2 } else { 4 }));
        for fine in [0.25 + 7.5 * self.error(data).sqrt(), FINE] {
            for start in std::mem::take(&mut tops) {
                let rival = tops.first().map_or(f64::MIN, |top| top.value);
                let top = self.refine(start, fine, rival, data)?;
                if tops.iter().all(|known| known.at != top.at) {
                    tops.push(top);
                    tops.sort_by(|a, b| b.value.total_cmp(&a.value));
                }
            }
            if fine > FINE {
                self.spacing = tops[0].steps;
                self.laws.clear();
            }
        }
        self.surveyed = surveyed;
        Ok(tops)
    }

    /// The same top on a coarser lattice, whose steps are a fraction of a standard error.
    pub fn coarsen(&mut self, mut top: Top, data: &[Sums]) -> Result<Top, Stopped> {
        let free = &self.theory.free;
        let continuous = || (0..free.len()).filter(|&axis| !free[axis].is_whole());
        let fall = 0.1 * continuous().count().pow(2) as f64;
        for axis in continuous() {
            while top.steps[axis] < free[axis].steps() / 16
                && self.fall(top, axis, 2 * top.steps[axis], data)? < fall
            {
                top.steps[axis] *= 2;
            }
        }
        top.at = std::array::from_fn(|axis| {
            (top.at[axis] + top.steps[axis] / 2) / top.steps[axis] * top.steps[axis]
        });
        Ok(top)
    }

    /// The points, near `tops` or on the first grid, whose log-likelihood is at least `floor`, and
    /// whether those are all of them.
    pub fn region(
        &mut self,
        tops: &[Top],
        floor: f64,
        data: &[Sums],
    ) -> Result<(Vec<Point>, bool), Stopped> {
        let likely = self.surveyed.iter().filter(|point| point.value >= floor);
        let mut waiting: Vec<Point> = likely.chain(tops).map(|top| top.at).collect();
        let (mut seen, mut inside) = (HashSet::from_iter(waiting.iter().copied()), Vec::new());
        while let Some(at) = waiting.pop() {
            if self.value(at, data)? >= floor {
                inside.push(at);
                if inside.len() <= MAX_REGION {
                    waiting.extend(
                        self.neighbours(at, tops[0].steps)
                            .into_iter()
                            .filter(|&next| seen.insert(next)),
                    );
                }
            }
        }
        let whole = inside.len() <= MAX_REGION;
        Ok((inside, whole))
    }
}
