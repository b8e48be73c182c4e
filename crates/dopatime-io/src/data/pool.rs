//! A set's observations as they are read.

use std::cmp::Ordering;

use dopatime_tasks::data::Observation;

/// So few observations are quicker to look through than to bisect.
const FEW: usize = 12;

/// Observations, which are either kept in order or added up.
#[derive(Default)]
pub(super) struct Pool {
    observations: Vec<Observation>,
    /// How many at the start are in order of their variables, with no two alike.
    sorted: usize,
}

#[inline]
fn by_variables(a: &Observation, b: &Observation) -> Ordering {
    // Variables are never NaN.
    a.variables.partial_cmp(&b.variables).unwrap_or(Ordering::Equal)
}

#[inline]
fn add(sum: &mut Observation, other: &Observation) {
    sum.response = Some(sum.response.unwrap_or(0.0) + other.response.unwrap_or(0.0));
    sum.trials += other.trials;
}

impl Pool {
    /// Keeps an observation, after the others.
    pub fn push(&mut self, observation: Observation) {
        self.observations.push(observation);
    }

    /// Adds an observation to any that has the same variables.
    #[inline]
    pub fn add(&mut self, observation: &Observation) {
        let sorted = &mut self.observations[..self.sorted];
        let found = if sorted.len() <= FEW {
            sorted.iter().position(|known| known.variables == observation.variables)
        } else {
            sorted.binary_search_by(|known| by_variables(known, observation)).ok()
        };
        match found {
            Some(place) => add(&mut sorted[place], observation),
            None => self.observations.push(observation.clone()),
        }
        // Sorting only when the length doubles stays quick even if every trial's variables differ.
        if self.observations.len() > 2 * self.sorted {
            self.sort();
        }
    }

    fn sort(&mut self) {
        self.observations.sort_by(by_variables);
        self.observations.dedup_by(|later, earlier| {
            let is_alike = later.variables == earlier.variables;
            if is_alike {
                add(earlier, later);
            }
            is_alike
        });
        self.sorted = self.observations.len();
    }

    /// The observations, unless none has a response.
    pub fn finish(mut self) -> Option<Vec<Observation>> {
        if self.sorted > 0 {
            self.sort();
        }
        self.observations.shrink_to_fit();
        let has_response = self.observations.iter().any(|one| one.response.is_some());
        has_response.then_some(self.observations)
    }
}
