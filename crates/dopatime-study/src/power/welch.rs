//! Welch's test at every size of a study, counted over studies.

use dopatime_infer::stats::{Moments, Welch, critical_t};
use serde::{Deserialize, Serialize};

use super::findings::Size;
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
}

/// What could not be used at one size. Format 1 stored it as an array, in this order.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Losses {
    undefined_tests: u64,
    failed_subjects: u64,
}

/// What the tests of some studies came to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tests {
    /// The significant ones, for each size from 1.
    significant: Vec<u64>,
    /// For each size that is reported.
    losses: Vec<Losses>,
    /// Each group's measure, over all the studies.
    pub(super) groups: [Moments; 2],
}

impl Tests {
    /// Of no studies. `sizes` are those that are reported, in order.
    pub(super) fn new(sizes: &[u32]) -> Self {
        Self {
            significant: vec![0; sizes[sizes.len() - 1] as usize],
            losses: vec![Losses::default(); sizes.len()],
            groups: Default::default(),
        }
    }

    /// Tests one study after each pair of subjects.
    pub(super) fn add_study(
        &mut self,
        first: &[Option<f64>],
        second: &[Option<f64>],
        sizes: &[u32],
        level: &Level,
    ) {
        let mut groups = [Moments::default(); 2];
        let mut failed = 0;
        for index in 0..first.len() {
            for (group, value) in groups.iter_mut().zip([first[index], second[index]]) {
                match value {
                    Some(value) => group.push(value),
                    None => failed += 1,
                }
            }
            let test = Welch::new(&groups[0], &groups[1]);
            self.significant[index] += u64::from(test.is_some_and(|test| level.rejects(test)));
            if let Ok(reported) = sizes.binary_search(&(index as u32 + 1)) {
                self.losses[reported].undefined_tests += u64::from(test.is_none());
                self.losses[reported].failed_subjects += failed;
            }
        }
        self.merge_groups(groups);
    }

    pub(super) fn merge(&mut self, more: &Self) -> Result<(), StudyError> {
        if more.significant.len() != self.significant.len()
            || more.losses.len() != self.losses.len()
        {
            return Err(StudyError::ForeignPieces);
        }
        for (sum, more) in self.significant.iter_mut().zip(&more.significant) {
            *sum += more;
        }
        for (sum, more) in self.losses.iter_mut().zip(&more.losses) {
            sum.undefined_tests += more.undefined_tests;
            sum.failed_subjects += more.failed_subjects;
        }
        self.merge_groups(more.groups);
        Ok(())
    }

    fn merge_groups(&mut self, more: [Moments; 2]) {
        for (group, more) in self.groups.iter_mut().zip(more) {
            group.merge(more);
        }
    }

    /// The size from which power stays at `target`, unless the largest falls short.
    pub(super) fn smallest_sample(&self, target: f64, studies: u32) -> Option<u32> {
        let falls_short = |&count: &u64| (count as f64) < target * f64::from(studies);
        let last_short = self.significant.iter().rposition(falls_short).unwrap_or(0) + 1;
        (last_short < self.significant.len()).then_some(last_short as u32 + 1)
    }

    pub(super) fn by_size(&self, sizes: &[u32], studies: u32) -> Vec<Size> {
        let size = |(&subjects, losses): (&u32, &Losses)| Size {
            subjects,
            power: Share { count: self.significant[subjects as usize - 1], of: studies.into() },
            failed_subjects: losses.failed_subjects,
            undefined_tests: losses.undefined_tests,
        };
        sizes.iter().zip(&self.losses).map(size).collect()
    }
}
