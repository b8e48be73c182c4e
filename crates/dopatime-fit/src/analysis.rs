//! What is found in one set of data. It is plain data, so a shard can store it.

use dopatime_infer::{Estimate, Fit, Observed};
use dopatime_tasks::data::{Observation, Outline};
use serde::{Deserialize, Serialize};

/// What single trials come to, with no model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    /// The trials that they rest on.
    pub trials: u64,
    /// The trials that could have been measured, but were not timed.
    #[serde(default)]
    pub untimed: u64,
    /// Each measure.
    pub estimates: Vec<Estimate>,
}

impl Measures {
    /// The measure with this name.
    pub fn estimate(&self, name: &str) -> Option<&Estimate> {
        self.estimates.iter().find(|estimate| estimate.name == name)
    }
}

/// A time that is marked in each trial of a [`Raster`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// What it marks.
    pub name: String,
    /// Its time in each trial that has it.
    pub times: Vec<Option<f64>>,
}

/// The first trials of a set, for a figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Raster {
    /// The times of each trial's responses.
    pub trials: Vec<Vec<f64>>,
    /// What is marked in them.
    pub marks: Vec<Mark>,
}

/// All that was found in one set of data, such as one subject in one condition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Analysis {
    /// Whose data they are: a value for each of the outline's columns.
    pub labels: Vec<String>,
    /// Each model's fit to this set alone. There are none if the task fits only populations.
    pub fits: Vec<Fit>,
    /// The data's own curve.
    pub observed: Vec<Observed>,
    /// The trials, if a population needs more of them than that curve.
    pub rows: Vec<Observation>,
    /// What the single trials come to.
    pub measures: Measures,
    /// What a fitted model's single trials come to, if the task simulates them and curves were asked for.
    pub simulated: Option<Measures>,
    /// The first trials, if the task draws them and a figure was asked for.
    pub raster: Option<Raster>,
    /// Its reinforced interval, if the task has one and that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<f64>,
}

impl Analysis {
    /// Fits, with the curve of their data.
    pub fn new(fits: Vec<Fit>, observed: Vec<Observed>) -> Self {
        Self { fits, observed, ..Self::default() }
    }

    /// Its reinforced interval, from its label if the `outline` has a column of intervals. Stored
    /// analyses may have only that.
    pub fn interval(&self, outline: &Outline) -> Option<f64> {
        let from_label = |place: usize| self.labels[place].replace(',', ".").parse().ok();
        outline.interval.map_or(self.interval, from_label)
    }

    /// The estimate with this `name` from the `model` with this place, or else the measure.
    pub fn estimate(&self, model: usize, name: &str) -> Option<&Estimate> {
        self.fits.get(model)?.estimate(name).or_else(|| self.measures.estimate(name))
    }
}
