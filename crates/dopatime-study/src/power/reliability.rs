//! How well a measure agrees with itself, when the same subjects are tested again.

use dopatime_infer::stats::correlation;
use dopatime_runner::{Cell, Options};

use crate::measure::Measures;
use crate::{Place, StudyError};

/// The test–retest reliability of one measure, in one group and condition.
#[derive(Clone, Debug)]
pub struct Reliability {
    /// The group, the condition and the swept values.
    pub place: Place,
    /// The measure.
    pub measure: &'static str,
    /// The correlation between two sessions, unless the measure does not vary.
    pub correlation: Option<f64>,
    /// The simulated subjects who have the measure in both.
    pub subjects: usize,
}

impl Reliability {
    /// That of each of the `measures` that any of so many `subjects` of a `cell` have.
    pub(super) fn of(
        mut cell: Cell,
        place: Place,
        measures: &Measures,
        subjects: u32,
        options: &Options,
    ) -> Result<Vec<Self>, StudyError> {
        cell.enrol("reliability", 0);
        let session = |cell: &Cell| {
            let subjects: Vec<_> = cell.subjects(0..subjects).collect::<Result<_, _>>()?;
            measures.take(cell, &subjects, options)
        };
        let first = session(&cell)?;
        let second = session(&cell.retest())?;

        let mut all = Vec::new();
        for (measure, (first, second)) in measures.names().zip(first.iter().zip(&second)) {
            let pairs = first.iter().zip(second).filter_map(|(first, second)| first.zip(*second));
            let subjects = pairs.clone().count();
            if subjects > 0 {
                all.push(Self {
                    place: place.clone(),
                    measure,
                    correlation: correlation(pairs),
                    subjects,
                });
            }
        }
        Ok(all)
    }

    /// The correlation's standard error, if the measure is about normal.
    pub fn se(&self) -> Option<f64> {
        self.correlation.map(|r| (1.0 - r * r) / (self.subjects as f64).sqrt())
    }

    /// The most that the measure can correlate with anything else, such as a rating of symptoms.
    pub fn max_correlation(&self) -> Option<f64> {
        self.correlation.map(max_correlation)
    }
}

pub(super) fn max_correlation(reliability: f64) -> f64 {
    reliability.max(0.0).sqrt()
}
