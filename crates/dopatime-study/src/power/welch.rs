//! Welch's test at every size of a study, counted over studies.

use std::ops::Range;

use dopatime_infer::stats::{Moments, Welch, critical_t};
use serde::{Deserialize, Serialize};

use super::contrast::{Contrast, Test};
use super::findings::Size;
use crate::measure::Values;
use crate::{Share, StudyError};

/// The level of the test.
pub(super) struct Level {
    pub alpha: f64,
    /// Critical values of t, for degrees of freedom from 1.
    critical: Vec<f64>,
}

impl Level {
    /// For groups of up to `largest` subjects.
    pub fn new(alpha: f64, largest: u32) -> Self {
        let freedoms = 1..=(2 * largest).min(100);
        Self {
            alpha,
            critical: freedoms.map(|freedom| critical_t(alpha, freedom.into())).collect(),
        }
    }

    fn rejects(&self, test: Welch) -> bool {
        // Most tests are settled by the critical values on either side, without a p-value.
        let whole_freedom = (test.freedom as usize).clamp(1, self.critical.len());
        if test.t.abs() > self.critical[whole_freedom - 1] {
            return true;
        }
        let is_close = self.critical.get(whole_freedom).is_none_or(|&next| test.t.abs() > next);
        is_close && test.p() < self.alpha
    }

    /// Whether a `test` would find an effect in this `direction`, had the effect been greater by `shift`.
    fn finds(&self, test: Welch, shift: f64, direction: f64) -> bool {
        let t = test.t + shift / test.se;
        t * direction > 0.0 && self.rejects(Welch { t, ..test })
    }
}

/// What could not be used at one size. Format 1 stored it as an array, in this order.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Losses {
    undefined_tests: u64,
    failed_subjects: u64,
}

/// The significant studies for each size from 1, at each end of a pilot's interval.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct AtEnds {
    /// At the end that is towards no effect, or beyond it.
    pub weak: Vec<u64>,
    pub strong: Vec<u64>,
}

/// How the studies of one comparison are tested.
pub(super) struct Analysis<'a> {
    pub contrast: &'a Contrast,
    /// The sizes that are reported, in order.
    pub sizes: &'a [u32],
    pub level: &'a Level,
    /// Half the width of a pilot's interval, with the sign of its effect.
    pub margin: Option<f64>,
}

/// What the tests of some studies came to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tests {
    /// The significant ones, for each size from 1.
    pub(super) significant: Vec<u64>,
    /// For each size that is reported.
    losses: Vec<Losses>,
    /// Each group's scores, over all the studies.
    pub(super) groups: Vec<Moments>,
    /// In a test of conditions, the measure in each.
    #[serde(default)]
    pub(super) conditions: [Moments; 2],
    /// That of the [`Analysis`].
    #[serde(default)]
    pub(super) margin: Option<f64>,
    /// They are empty if there is no margin.
    #[serde(default)]
    pub(super) at_ends: AtEnds,
}

fn add_counts(sums: &mut [u64], more: &[u64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

fn add_moments(sums: &mut [Moments], more: &[Moments]) {
    sums.iter_mut().zip(more).for_each(|(sum, &more)| sum.merge(more));
}

impl Tests {
    /// Of no studies.
    pub(super) fn new(analysis: &Analysis) -> Self {
        let Analysis { contrast, sizes, margin, .. } = *analysis;
        let significant = vec![0; sizes[sizes.len() - 1] as usize];
        let at_ends =
            margin.map(|_| AtEnds { weak: significant.clone(), strong: significant.clone() });
        Self {
            significant,
            losses: vec![Losses::default(); sizes.len()],
            groups: vec![Moments::default(); contrast.groups.len()],
            conditions: Default::default(),
            margin,
            at_ends: at_ends.unwrap_or_default(),
        }
    }

    /// Tests one study after each further subject in every group. It has these `subjects` of those
    /// that were `measured`, by group and condition.
    pub(super) fn add_study(
        &mut self,
        measured: &[Vec<Values>],
        subjects: Range<usize>,
        analysis: &Analysis,
    ) {
        let Analysis { contrast, sizes, level, margin } = *analysis;
        let weights = contrast.weights();
        let mut groups = vec![Moments::default(); measured.len()];
        let mut failed = 0;
        for (index, subject) in subjects.enumerate() {
            for (group, by_condition) in groups.iter_mut().zip(measured) {
                let Some(score) = contrast.score(by_condition, subject) else {
                    failed += 1;
                    continue;
                };
                group.push(score);
                if contrast.test == Test::Condition {
                    for (condition, values) in self.conditions.iter_mut().zip(by_condition) {
                        condition.push(values[subject].expect("it has a score"));
                    }
                }
            }

            let test = Welch::of_sum(&weights, &groups);
            self.significant[index] += u64::from(test.is_some_and(|test| level.rejects(test)));
            if let Some((test, margin)) = test.zip(margin) {
                self.at_ends.weak[index] += u64::from(level.finds(test, -margin, margin));
                self.at_ends.strong[index] += u64::from(level.finds(test, margin, margin));
            }
            if let Ok(reported) = sizes.binary_search(&(index as u32 + 1)) {
                self.losses[reported].undefined_tests += u64::from(test.is_none());
                self.losses[reported].failed_subjects += failed;
            }
        }
        add_moments(&mut self.groups, &groups);
    }

    pub(super) fn merge(&mut self, more: &Self) -> Result<(), StudyError> {
        let lengths = |tests: &Self| {
            let Self { significant, losses, groups, at_ends: AtEnds { weak, strong }, .. } = tests;
            [significant.len(), losses.len(), groups.len(), weak.len(), strong.len()]
        };
        if lengths(self) != lengths(more) {
            return Err(StudyError::ForeignPieces);
        }
        add_counts(&mut self.significant, &more.significant);
        add_counts(&mut self.at_ends.weak, &more.at_ends.weak);
        add_counts(&mut self.at_ends.strong, &more.at_ends.strong);
        for (sum, more) in self.losses.iter_mut().zip(&more.losses) {
            sum.undefined_tests += more.undefined_tests;
            sum.failed_subjects += more.failed_subjects;
        }
        add_moments(&mut self.groups, &more.groups);
        add_moments(&mut self.conditions, &more.conditions);
        Ok(())
    }

    pub(super) fn by_size(&self, sizes: &[u32], studies: u32) -> Vec<Size> {
        let size = |(&subjects, losses): (&u32, &Losses)| {
            let share = |significant: &[u64]| {
                Some(Share { count: *significant.get(subjects as usize - 1)?, of: studies.into() })
            };
            Size {
                subjects,
                power: share(&self.significant).expect("the largest size is the last"),
                power_low: share(&self.at_ends.weak),
                power_high: share(&self.at_ends.strong),
                failed_subjects: losses.failed_subjects,
                undefined_tests: losses.undefined_tests,
            }
        };
        sizes.iter().zip(&self.losses).map(size).collect()
    }
}

/// The size from which power stays at `target`, unless the largest falls short.
pub(super) fn smallest_sample(significant: &[u64], target: f64, studies: u32) -> Option<u32> {
    let falls_short = |&count: &u64| (count as f64) < target * f64::from(studies);
    let last_short = significant.iter().rposition(falls_short).unwrap_or(0) + 1;
    (last_short < significant.len()).then_some(last_short as u32 + 1)
}
