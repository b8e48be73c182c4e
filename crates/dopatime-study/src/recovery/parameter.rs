//! How well one parameter is recovered.

use std::fmt;

use dopatime_infer::Status;
use dopatime_infer::stats::{Moments, correlation};
use dopatime_math::binomial_cdf;

use super::{Estimated, Recovered};

/// Fewer estimates than this say too little of a bias or a correlation.
const FEWEST_JUDGED: f64 = 10.0;

/// What a parameter's recovery comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing was found to be wrong.
    Ok,
    /// Most subjects have no estimate.
    FitsFail,
    /// Most subjects' fits say that their data do not pin it down.
    NotPinnedDown,
    /// The estimates do not follow the true differences between subjects.
    Unrelated,
    /// They do, with a correlation under 0.7.
    Weak,
    /// Under 80% of the 95% intervals hold the truth, and that is beyond chance.
    IntervalsMiss,
    /// With no intervals to go by, the estimates are further off on average than they scatter.
    Biased,
    /// None of those was found, but most subjects' own fits are doubtful.
    Doubtful,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ok => "ok",
            Self::FitsFail => "not identified: most subjects' fits fail",
            Self::NotPinnedDown => "not identified: most subjects' data do not pin it down",
            Self::Unrelated => {
                "not identified: estimates do not follow the differences between subjects"
            }
            Self::Weak => "weak: under half of the estimates' variance is the truth's",
            Self::IntervalsMiss => "unreliable: its intervals often miss the truth",
            Self::Biased => "biased: estimates are further from the truth than from each other",
            Self::Doubtful => "doubtful: most subjects' fits have a fault, and so no interval",
        })
    }
}

/// How far estimates are from the truth, over the subjects who have one.
#[derive(Clone, Copy, Debug)]
pub struct Errors {
    /// The true values.
    pub truth: Moments,
    /// Each estimate less its true value. Their mean is the bias.
    pub differences: Moments,
    /// The root of the mean squared difference.
    pub rmse: f64,
    /// That of the estimates with the truth, if both vary.
    pub correlation: Option<f64>,
}

impl Errors {
    /// There are none if nobody has an estimate.
    pub(super) fn of<'a>(all: impl Iterator<Item = &'a Estimated> + Clone) -> Option<Self> {
        let pairs = all.filter_map(|one| Some((one.truth, one.estimate.value?)));
        let mut truth = Moments::default();
        let mut differences = Moments::default();
        let mut squares = 0.0;
        for (true_value, estimate) in pairs.clone() {
            truth.push(true_value);
            differences.push(estimate - true_value);
            squares += (estimate - true_value).powi(2);
        }
        let rmse = (squares / truth.count).sqrt();
        (truth.count > 0.0).then(|| Self {
            truth,
            differences,
            rmse,
            correlation: correlation(pairs),
        })
    }

    fn is_biased(&self) -> bool {
        let Moments { count, mean, .. } = self.differences;
        count >= FEWEST_JUDGED && mean.abs() > self.differences.variance().sqrt()
    }

    /// What is wrong with the way that estimates follow true differences, if there are any.
    fn tracking_fault(&self) -> Option<Verdict> {
        let count = self.truth.count;
        match self.correlation {
            _ if !self.truth.varies() || count < FEWEST_JUDGED => None,
            Some(0.7..) => None,
            Some(r) if r * (count - 1.0).sqrt() > 2.5 => Some(Verdict::Weak),
            _ => Some(Verdict::Unrelated),
        }
    }
}

/// How well one parameter is recovered, when each subject is fitted alone.
#[derive(Clone, Debug)]
pub struct ParameterRecovery {
    /// Its name.
    pub name: String,
    /// The subjects who have no estimate of it.
    pub failed: usize,
    /// The errors of the others.
    pub errors: Option<Errors>,
    /// A 1 for each interval that holds the truth, and a 0 for each that does not.
    pub coverage: Moments,
    /// What that comes to.
    pub verdict: Verdict,
}

fn intervals_miss(coverage: Moments) -> bool {
    // Bootstrap intervals of few trials often cover only 90%, which is no cause for alarm.
    let covered = (coverage.mean * coverage.count).round();
    coverage.mean < 0.8 && binomial_cdf(covered as _, coverage.count as _, 0.9) < 0.01
}

impl ParameterRecovery {
    pub(super) fn new(name: &str, subjects: &[Recovered]) -> Self {
        let all = subjects.iter().filter_map(|subject| subject.estimated(name));
        let errors = Errors::of(all.clone());
        let failed = subjects.len() - errors.map_or(0, |errors| errors.truth.count as usize);
        let mut coverage = Moments::default();
        for Estimated { truth, estimate } in all {
            if let Some((low, high)) = estimate.interval {
                coverage.push(f64::from((low..=high).contains(truth)));
            }
        }
        let is_loose = |subject: &&Recovered| match &subject.status {
            Status::Unidentified(names, _) => names.iter().any(|loose| loose == name),
            _ => false,
        };
        let is_doubtful = |subject: &&Recovered| matches!(subject.status, Status::Doubtful(_));
        let is_most = |count: usize| 2 * count > subjects.len();

        let verdict = if is_most(failed) {
            Verdict::FitsFail
        } else if is_most(subjects.iter().filter(is_loose).count()) {
            Verdict::NotPinnedDown
        } else if let Some(fault) = errors.and_then(|errors| errors.tracking_fault()) {
            fault
        } else if coverage.count > 0.0 && intervals_miss(coverage) {
            Verdict::IntervalsMiss
        } else if coverage.count < FEWEST_JUDGED && errors.is_some_and(|errors| errors.is_biased())
        {
            Verdict::Biased
        } else if is_most(subjects.iter().filter(is_doubtful).count()) {
            Verdict::Doubtful
        } else {
            Verdict::Ok
        };
        Self { name: name.into(), failed, errors, coverage, verdict }
    }
}
