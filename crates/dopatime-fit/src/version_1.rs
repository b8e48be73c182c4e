//! Analyses as shards of format version 1 hold them.

use dopatime_infer::{Estimate, Fit, Observed, Status};
use dopatime_tasks::data::{Observation, Order};
use serde::Deserialize;

use crate::peak::{self, Run};
use crate::{Analysis, FitTask, Measures};

#[derive(Clone, Debug, Deserialize)]
struct Runs {
    trials: u64,
    means: Vec<Estimate>,
    correlations: Vec<Estimate>,
}

/// An [`Analysis`] in format version 1.
#[derive(Clone, Debug, Deserialize)]
pub struct AnalysisV1 {
    labels: Vec<String>,
    fits: Vec<Fit>,
    observed: Vec<Observed>,
    runs: Option<Runs>,
    raster: Vec<(Vec<f64>, Option<Run>)>,
}

impl AnalysisV1 {
    /// The same analysis in today's form. Its fits stay as they were made.
    pub fn upgrade(self, task: &FitTask) -> Analysis {
        let Self { labels, mut fits, observed, runs, raster } = self;
        for fit in &mut fits {
            if let Status::Doubtful(reason) = &fit.status
                && (reason == "no trials" || reason.starts_with("reversed"))
            {
                fit.status = Status::Unusable(reason.clone());
            }
        }
        // The order of trials was not stored, so a population has only their counts.
        let count = |point: &Observed| Observation {
            variables: [point.x].into_iter().collect(),
            response: Some((point.value * point.trials).round()),
            trials: point.trials as u64,
            session: 0,
        };
        let rows = match task.layout.order {
            Order::Kept => observed.iter().map(count).collect(),
            Order::Ignored => Vec::new(),
        };
        let measures = runs.map_or_else(Measures::default, |runs| {
            let correlations = peak::CORRELATIONS.iter().zip(runs.correlations);
            let named = correlations.map(|(pair, r)| Estimate { name: pair.name.into(), ..r });
            Measures {
                trials: runs.trials,
                untimed: 0,
                estimates: runs.means.into_iter().chain(named).collect(),
            }
        });
        let raster = (!raster.is_empty()).then(|| peak::raster(raster));
        Analysis { labels, fits, observed, rows, measures, raster, ..Analysis::default() }
    }
}
