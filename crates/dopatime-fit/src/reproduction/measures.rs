//! What responses show with no model.

use std::str::FromStr;

use dopatime_infer::Estimate;
use dopatime_infer::stats::Moments;
use dopatime_tasks::data::{Keyword, KeywordKind, Observation};

use crate::{Analysis, FitError, Measures};

pub(super) const KEEP: Keyword = Keyword {
    name: "keep",
    kind: KeywordKind::Text,
    placeholder: "LOW:HIGH",
    help: "Measure the responses between these multiples of their target. Models are fitted to all above 0 (default: 0.33:3)",
};

/// The counts of trials that are not measured.
pub(super) const LEFT_OUT: [&str; 3] = ["missing", "not_positive", "outside"];
/// The measures of a whole set.
pub(super) const OVER_TARGETS: [&str; 5] =
    ["ratio", "cv", "absolute_error", "slope", "indifference_point"];

/// The responses that are measured are strictly between these multiples of their target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Keep {
    low: f64,
    high: f64,
}

impl Keep {
    pub const USUAL: Self = Self { low: 0.33, high: 3.0 };
    /// A response this close to a limit is on it, however its unit rounds.
    const ROUNDING: f64 = 1e-12;

    pub fn holds(self, target: f64, response: f64) -> bool {
        let ratio = response / target;
        self.low * (1.0 + Self::ROUNDING) < ratio && ratio < self.high * (1.0 - Self::ROUNDING)
    }

    /// The ratio of a response to its target that is nearest to this one, within the limits.
    pub fn nearest(self, ratio: f64) -> f64 {
        ratio.clamp(self.low, self.high)
    }

    /// The limits that some `measures` were made with.
    pub fn of(measures: &Measures) -> Self {
        let limit = |name| measures.estimate(name).and_then(|limit| limit.value);
        Self { low: limit("keep_low").unwrap_or(0.0), high: limit("keep_high").unwrap_or(f64::MAX) }
    }
}

impl FromStr for Keep {
    type Err = FitError;

    fn from_str(text: &str) -> Result<Self, FitError> {
        let number = |text: &str| text.trim().parse::<f64>().ok();
        match text.split_once(':').and_then(|(low, high)| number(low).zip(number(high))) {
            Some((low, high)) if 0.0 <= low && low < high => Ok(Self { low, high }),
            _ => Err(FitError::Invalid(format!(
                "--keep needs LOW:HIGH, two multiples of the target with 0 <= LOW < HIGH, but has `{text}`"
            ))),
        }
    }
}

/// The responses that are kept at one target.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct AtTarget {
    pub target: f64,
    /// Of r / t.
    pub ratios: Moments,
    /// Of |r − t| / t.
    pub errors: Moments,
    /// The trials that are not kept.
    pub left_out: u32,
}

impl AtTarget {
    pub fn ratio(&self) -> Option<f64> {
        (self.ratios.count > 0.0).then_some(self.ratios.mean)
    }

    pub fn cv(&self) -> Option<f64> {
        let cv = self.ratios.variance().sqrt() / self.ratios.mean;
        (self.ratios.count > 1.0 && cv.is_finite()).then_some(cv)
    }

    pub fn absolute_error(&self) -> Option<f64> {
        (self.errors.count > 0.0).then_some(self.errors.mean)
    }
}

/// The measures at each target, from the shortest.
pub(super) fn at_targets(rows: &[Observation], keep: Keep) -> Vec<AtTarget> {
    let trial = |row: &Observation| Some((*row.variables.first()?, row.response));
    let mut trials: Vec<(f64, Option<f64>)> = rows.iter().filter_map(trial).collect();
    trials.sort_by(|(first, _), (second, _)| first.total_cmp(second));

    let mut all = Vec::new();
    for alike in trials.chunk_by(|(first, _), (second, _)| first == second) {
        let mut own = AtTarget::default();
        for &(target, response) in alike {
            own.target = target;
            match response.filter(|&response| keep.holds(target, response)) {
                Some(response) => {
                    own.ratios.push(response / target);
                    own.errors.push((response / target - 1.0).abs());
                }
                None => own.left_out += 1,
            }
        }
        all.push(own);
    }
    all
}

/// The least-squares line of r on t, over single trials.
struct Line {
    slope: f64,
    intercept: f64,
}

impl Line {
    fn through(targets: &[AtTarget]) -> Option<Self> {
        if targets.iter().filter_map(AtTarget::ratio).count() < 2 {
            return None;
        }
        let trials: f64 = targets.iter().map(|own| own.ratios.count).sum();
        let mean = |value: &dyn Fn(f64, f64) -> f64| {
            let weighted =
                |own: &AtTarget| own.ratios.count * value(own.target, own.target * own.ratios.mean);
            targets.iter().map(weighted).sum::<f64>() / trials
        };
        let centre = mean(&|target, _| target);
        let slope = mean(&|target, response| (target - centre) * response)
            / mean(&|target, _| (target - centre).powi(2));
        Some(Self { slope, intercept: mean(&|_, response| response) - slope * centre })
    }

    /// Where it crosses r = t, if it does so at a duration.
    fn indifference_point(&self) -> Option<f64> {
        let point = self.intercept / (1.0 - self.slope);
        ((1.0 - self.slope).abs() > 1e-9 && point > 0.0).then_some(point)
    }
}

/// The measures of a whole set, with the counts of its other trials and the limits that were used.
pub(super) fn over_targets(rows: &[Observation], keep: Keep) -> Measures {
    let targets = at_targets(rows, keep);
    let mean = |measure: fn(&AtTarget) -> Option<f64>| {
        let values: Moments = targets.iter().filter_map(measure).collect();
        (values.count > 0.0).then_some(values.mean)
    };
    let line = Line::through(&targets);
    let values = [
        mean(AtTarget::ratio),
        mean(AtTarget::cv),
        mean(AtTarget::absolute_error),
        line.as_ref().map(|line| line.slope),
        line.as_ref().and_then(Line::indifference_point),
    ];

    let left_out: usize = targets.iter().map(|own| own.left_out as usize).sum();
    let missing = rows.iter().filter(|row| row.response.is_none()).count();
    let not_positive = rows.iter().filter(|row| row.response.is_some_and(|r| r <= 0.0)).count();
    let counts = [missing, not_positive, left_out - missing - not_positive];

    let mut estimates = Vec::new();
    estimates.extend(OVER_TARGETS.into_iter().zip(values).map(|(name, x)| Estimate::new(name, x)));
    estimates
        .extend(LEFT_OUT.into_iter().zip(counts).map(|(name, n)| Estimate::new(name, n as f64)));
    estimates.extend([Estimate::new("keep_low", keep.low), Estimate::new("keep_high", keep.high)]);
    Measures { trials: (rows.len() - left_out) as u64, estimates, ..Measures::default() }
}

/// Says how many responses the fits and the measures leave out.
pub(super) fn notes(analyses: &[Analysis], Keep { low, high }: Keep) -> Vec<String> {
    let [_, not_positive, outside] = LEFT_OUT.map(|name| {
        let counts = analyses.iter().filter_map(|set| set.measures.estimate(name)?.value);
        counts.sum::<f64>()
    });
    let mut notes = Vec::new();
    if not_positive > 0.0 {
        notes.push(format!("left out {not_positive} of the responses for being 0 or less"));
    }
    if outside > 0.0 {
        notes.push(format!(
            "the tables `targets` and `measures` leave out {outside} of the responses for not being between \
             {low} and {high} times their target; the fits use them"
        ));
    }
    notes
}
