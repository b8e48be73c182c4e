//! Runs a plan's subjects in parallel, and hands on their results in order, in bounded memory.

use std::ops::Range;

use dopatime_tasks::{Stopped, Tally};
use rayon::prelude::*;

use crate::{Cell, Options, Plan, Shard, Subject, simulate_subjects};

/// A parcel is full at any of these.
const PARCEL_WORK: u64 = 1 << 26;
const PARCEL_POINTS: u64 = 1 << 16;
const PARCEL_SUBJECTS: u64 = 256;

/// Consecutive subjects of one cell, simulated.
pub(crate) struct Simulated<'a> {
    pub cell: &'a Cell<'a>,
    pub first: u32,
    pub subjects: &'a [Subject],
    /// By subject and condition.
    pub tallies: &'a [Vec<Tally>],
}

type Parcel = Vec<(usize, Range<u32>)>;

impl Plan {
    /// Simulates a shard. Threads `digest` stretches of subjects, and `take` gets those in order.
    ///
    /// With `errors`, a lone subject comes with whatever its standard error needs.
    pub(crate) fn run<T: Send>(
        &self,
        shard: Shard,
        errors: bool,
        options: &Options,
        digest: impl Fn(Simulated) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let run_parcel = |parcel: &Parcel| {
            let cells: Vec<Cell> = parcel.iter().map(|(cell, _)| self.cell(*cell)).collect();
            let (mut subjects, mut alone) = (Vec::new(), Vec::new());
            for (cell, (_, span)) in cells.iter().zip(parcel) {
                subjects.extend(
                    cell.subjects(span.clone())
                        .map(|one| one.expect("the plan checked every subject")),
                );
                alone.resize(subjects.len(), errors && self.sizes[cell.index].simulated == 1);
            }
            let tallies = simulate_subjects(self.task(), &subjects, |i| alone[i], options)?;
            let mut end = 0;
            let digest = |(cell, (_, span)): (&Cell, &(usize, Range<u32>))| {
                let own = end..end + span.len();
                end = own.end;
                digest(Simulated {
                    cell,
                    first: span.start,
                    subjects: &subjects[own.clone()],
                    tallies: &tallies[own],
                })
            };
            Ok(cells.iter().zip(parcel).map(digest).collect::<Vec<T>>())
        };

        let (mut wave, mut parcel) = (Vec::new(), Parcel::new());
        let mut run_wave = |wave: &mut Vec<Parcel>| {
            let results: Vec<Vec<T>> =
                wave.par_iter().with_max_len(1).map(run_parcel).collect::<Result<_, _>>()?;
            wave.clear();
            results.into_iter().flatten().try_for_each(&mut take)
        };
        let (lanes, mut fullness, mut held) = (self.task().lanes as u32, 0.0, 0_u32);
        for (cell, mut span) in self.spans(shard) {
            let size = self.sizes[cell];
            let lone = size.subjects == 1;
            if lone && errors {
                span.end = size.simulated;
            }
            let share = (size.work as f64 / PARCEL_WORK as f64)
                .max(size.points as f64 / PARCEL_POINTS as f64)
                .max(1.0 / PARCEL_SUBJECTS as f64);
            while !span.is_empty() {
                let room = (((1.0 - fullness) / share).ceil() as u32).max(1);
                let room = (held + room).next_multiple_of(lanes) - held;
                let end = if lone { span.end } else { span.end.min(span.start + room) };
                parcel.push((cell, span.start..end));
                fullness += share * f64::from(end - span.start);
                held += end - span.start;
                span.start = end;
                if fullness >= 1.0 && (held % lanes == 0 || held > 16 * lanes) {
                    wave.push(std::mem::take(&mut parcel));
                    (fullness, held) = (0.0, 0);
                    if wave.len() >= 16 * rayon::current_num_threads() {
                        run_wave(&mut wave)?;
                    }
                }
            }
        }
        wave.push(parcel);
        run_wave(&mut wave)
    }
}
