//! The test of fit: real data's summaries against those of data that the fitted model generates.

use std::fmt;

use dopatime_math::{Stopped, Stream, normal_cdf};
use serde::{Deserialize, Serialize};

use crate::stats::Sample;
use crate::{Effort, Fitted, Observed, Summary};

/// A fit with a p-value under this is rejected, if it also misses by enough to matter.
pub(crate) const REJECTED: f64 = 0.01;
/// With enough trials every model is rejected, so a miss must also be this large.
const LARGE_MISS: f64 = 0.1;
/// The data sets that are generated. They only have to give each summary's mean and SD.
const REPLICATES: u32 = 200;

/// Where a model misses the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Misfit {
    /// The summary's name.
    pub summary: String,
    /// Its value in the data.
    pub observed: f64,
    /// Its mean under the model.
    pub expected: f64,
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { summary, observed, expected } = self;
        write!(f, "{summary} is {observed:.2}, and the model gives {expected:.2}")
    }
}

/// One summary, in the real and the generated data.
#[derive(Clone, Debug)]
pub struct Compared {
    /// What it is.
    pub summary: Summary,
    /// Its value in the real data.
    pub observed: f64,
    /// Its mean in the generated data.
    pub expected: f64,
    /// The range of 95% of the generated data.
    pub range: Option<(f64, f64)>,
    /// Two-sided, before Bonferroni's correction.
    p: f64,
}

/// A fitted model's test against the data of one or more groups.
#[derive(Clone, Debug)]
pub struct Check {
    groups: Vec<Vec<Compared>>,
}

impl Check {
    /// Tests each group's `real` summaries against those that `replicate` generates.
    pub(crate) fn new(
        real: Vec<Vec<Summary>>,
        effort: &Effort,
        replicate: impl Fn(&mut Stream) -> Vec<Vec<Summary>> + Sync,
    ) -> Result<Self, Stopped> {
        let resamples = if real.iter().all(Vec::is_empty) { 0 } else { REPLICATES };
        let replicates = Effort { resamples, ..effort.named("check") }.resample(replicate)?;
        let compare = |group: usize, index: usize, summary: Summary| {
            let observed = summary.value?;
            let values = replicates.iter().filter_map(|groups| groups[group].get(index)?.value);
            let generated = Sample::from_iter(values);
            let range = generated.interval()?;
            let expected = generated.mean();
            // Half a trial allows for the steps of a count, as when every generated one is 0.
            let miss = ((observed - expected).abs() - 0.5 / summary.trials).max(0.0);
            let sd = generated.sd().max(0.5 / summary.trials);
            let p = 2.0 * normal_cdf(-miss / sd);
            Some(Compared { summary, observed, expected, range: Some(range), p })
        };
        let mut groups = Vec::new();
        for (group, summaries) in real.into_iter().enumerate() {
            let summaries = summaries.into_iter().enumerate();
            groups.push(summaries.filter_map(|(i, summary)| compare(group, i, summary)).collect());
        }
        Ok(Self { groups })
    }

    /// The test of one group alone.
    #[must_use]
    pub fn of_group(&self, group: usize) -> Self {
        Self { groups: vec![self.groups[group].clone()] }
    }

    /// Every summary that it tests.
    pub fn summaries(&self) -> impl Iterator<Item = &Compared> {
        self.groups.iter().flatten()
    }

    /// Each summary, with its p-value after Bonferroni's correction.
    fn corrected(&self) -> impl Iterator<Item = (&Compared, f64)> {
        let tests = self.groups.iter().flatten().count() as f64;
        self.groups.iter().flatten().map(move |compared| (compared, (compared.p * tests).min(1.0)))
    }

    /// The least p-value of any summary, times the number of summaries.
    pub fn p_fit(&self) -> Option<f64> {
        self.corrected().map(|(_, p)| p).min_by(f64::total_cmp)
    }

    /// The largest miss that is both beyond chance and large enough to matter.
    pub fn misfit(&self) -> Option<Misfit> {
        let miss = |compared: &Compared| (compared.observed - compared.expected).abs();
        let rejected = self.corrected().filter(|&(own, p)| p < REJECTED && miss(own) > LARGE_MISS);
        let (worst, _) = rejected.max_by(|(a, _), (b, _)| miss(a).total_cmp(&miss(b)))?;
        let summary = worst.summary.name.clone();
        Some(Misfit { summary, observed: worst.observed, expected: worst.expected })
    }

    /// The summaries that are points of the task's curve: in the data, and under the model. The
    /// band holds 95% of the generated data.
    pub fn curve(&self) -> impl Iterator<Item = (Observed, Fitted)> {
        self.groups.iter().flatten().filter_map(|compared| {
            let x = compared.summary.x?;
            let observed =
                Observed { x, value: compared.observed, trials: compared.summary.trials };
            Some((observed, Fitted { x, value: compared.expected, band: compared.range }))
        })
    }
}
