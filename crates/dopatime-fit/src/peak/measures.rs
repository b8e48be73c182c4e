//! What the runs of many trials come to: their means and correlations.

use dopatime_infer::stats::{Moments, Sample};
use dopatime_infer::{Effort, Estimate, FEWEST_RESAMPLED, redrawn};
use dopatime_tasks::data::{Trials, label};
use dopatime_tasks::{Stopped, row};

use super::bins::BLOCKS;
use super::runs::{MEASURES, runs};
use crate::results::{cells, with_interval};
use crate::{Measures, TaskTable, labelled};

pub(super) const MEANS: [&str; 4] = ["mean_start", "mean_stop", "mean_spread", "mean_middle"];

/// Two of [`MEASURES`] that are correlated, by their places there.
pub(crate) struct Pair {
    pub name: &'static str,
    first: usize,
    second: usize,
}

pub(crate) const CORRELATIONS: [Pair; 6] = [
    Pair { name: "r_start_stop", first: 0, second: 1 },
    Pair { name: "r_start_spread", first: 0, second: 2 },
    Pair { name: "r_start_middle", first: 0, second: 3 },
    Pair { name: "r_stop_spread", first: 1, second: 2 },
    Pair { name: "r_stop_middle", first: 1, second: 3 },
    Pair { name: "r_spread_middle", first: 2, second: 3 },
];

/// Sums over some runs.
#[derive(Clone, Copy, Default)]
struct Sums {
    measures: [Moments; 4],
    /// Of each pair's sum, whose variance gives their covariance.
    pairs: [Moments; 6],
}

impl Sums {
    fn push(&mut self, values: [f64; 4]) {
        for (moments, value) in self.measures.iter_mut().zip(values) {
            moments.push(value);
        }
        for (moments, pair) in self.pairs.iter_mut().zip(&CORRELATIONS) {
            moments.push(values[pair.first] + values[pair.second]);
        }
    }

    fn merged<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        for more in all {
            sum.measures.iter_mut().zip(more.measures).for_each(|(sum, more)| sum.merge(more));
            sum.pairs.iter_mut().zip(more.pairs).for_each(|(sum, more)| sum.merge(more));
        }
        sum
    }

    fn mean(&self, measure: usize) -> Option<f64> {
        let moments = self.measures[measure];
        (moments.count > 0.0).then_some(moments.mean)
    }

    fn correlation(&self, pair: usize) -> Option<f64> {
        let first = self.measures[CORRELATIONS[pair].first];
        let second = self.measures[CORRELATIONS[pair].second];
        let covariance = (self.pairs[pair].variance() - first.variance() - second.variance()) / 2.0;
        let r = covariance / (first.variance() * second.variance()).sqrt();
        (first.count > 2.0 && first.varies() && second.varies()).then_some(r.clamp(-1.0, 1.0))
    }
}

/// The mean of each of [`MEASURES`], and then the correlation of each pair of them, over the trials
/// that have a run. Intervals come from resampling those trials.
pub fn measures(trials: &Trials, effort: &Effort) -> Result<Measures, Stopped> {
    let mut blocks = Vec::<Sums>::new();
    let mut count = 0;
    for run in runs(trials).flatten() {
        blocks.resize((count + 1).min(BLOCKS), Sums::default());
        blocks[count % BLOCKS].push(run.measures());
        count += 1;
    }
    let whole = Sums::merged(blocks.iter());
    let resampled = if count < FEWEST_RESAMPLED {
        Vec::new()
    } else {
        effort.resample(|rng| Sums::merged(redrawn(&blocks, rng)))?
    };

    let estimate = |name, (least, most): (f64, f64), statistic: &dyn Fn(&Sums) -> Option<f64>| {
        let value = statistic(&whole);
        let sample = Sample::from_iter(resampled.iter().filter_map(statistic));
        let interval = value.and_then(|value| sample.stretched(value, blocks.len()));
        Estimate {
            interval: interval.map(|(low, high)| (low.max(least), high.min(most))),
            se: value.and(sample.robust_sd()),
            ..Estimate::new(name, value)
        }
    };
    let mut estimates = Vec::new();
    for (index, name) in MEANS.into_iter().enumerate() {
        estimates.push(estimate(name, (0.0, f64::MAX), &|sums| sums.mean(index)));
    }
    for (index, pair) in CORRELATIONS.iter().enumerate() {
        estimates.push(estimate(pair.name, (-1.0, 1.0), &|sums| sums.correlation(index)));
    }
    Ok(Measures { trials: count as u64, estimates })
}

pub(super) const CORRELATION_TABLE: TaskTable = TaskTable {
    name: "correlations",
    heading: "Correlations",
    about: "Between the measures of single trials that have four responses or more.",
    has_intervals: true,
    make: |results| {
        let own = ["first", "second", "trials"].map(String::from).into_iter();
        let columns = own.chain(with_interval("correlation"));
        let mut table = labelled("correlations", &results.outline().columns, columns);
        for analysis in results.analyses() {
            for pair in &CORRELATIONS {
                let labels = analysis.labels.iter().map(|text| label(text));
                let trials = analysis.measures.trials as i64;
                let own = row![MEASURES[pair.first], MEASURES[pair.second], trials];
                table.push(labels.chain(own).chain(cells(analysis.measures.estimate(pair.name))));
            }
        }
        table
    },
    sketch: |_| Vec::new(),
};
