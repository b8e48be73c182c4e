//! The measures of the subjects of simulated studies.

use std::ops::Range;

use dopatime_runner::{Cell, Options, Plan};

use super::contrast::Contrast;
use crate::StudyError;
use crate::measure::{Measures, Values};

/// So many subjects fill the lanes, and still fit in the processor's cache.
const AT_ONCE: usize = 96;

/// Some studies of one size.
pub(super) struct Studies {
    /// What keys their subjects, with their numbers.
    pub purpose: &'static str,
    pub numbers: Range<u32>,
    /// The subjects in each group.
    pub size: u32,
}

impl Studies {
    /// For each of a `contrast`'s groups, and each of its conditions, the one `measure` of every
    /// subject. The studies are end to end.
    pub fn measure(
        &self,
        plan: &Plan,
        swept: usize,
        contrast: &Contrast,
        measure: &Measures,
        options: &Options,
    ) -> Result<Vec<Vec<Values>>, StudyError> {
        let in_group = |&group: &usize| {
            let in_condition = |&condition| {
                self.measure_cell(plan.cell_at(group, condition, swept), measure, options)
            };
            contrast.conditions.iter().map(in_condition).collect()
        };
        contrast.groups.iter().map(in_group).collect()
    }

    fn measure_cell(
        &self,
        mut cell: Cell,
        measure: &Measures,
        options: &Options,
    ) -> Result<Values, StudyError> {
        let mut waiting = Vec::new();
        let mut values = Vec::new();
        for study in self.numbers.clone() {
            cell.enrol(self.purpose, study.into());
            for subject in cell.subjects(0..self.size) {
                waiting.push(subject?);
            }
            if waiting.len() >= AT_ONCE || study + 1 == self.numbers.end {
                values.extend(measure.take(&cell, &waiting, options)?.swap_remove(0));
                waiting.clear();
            }
        }
        Ok(values)
    }
}
