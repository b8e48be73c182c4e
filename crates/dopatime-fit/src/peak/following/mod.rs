//! Simulated animals whose mean curve is a fitted one.

mod responder;

use std::sync::Arc;

use dopatime_infer::population::GroupValue;
use dopatime_infer::stats::Sample;
use dopatime_runner::{Changes, rounded};
use dopatime_tasks::data::Keywords;
use dopatime_tasks::{Axis, Landmark, SIMULATED_BY, Settings, Table, Task, curve, parameters};

use self::responder::Responder;
use super::Shape;
use super::models::HALF_HEIGHT;
use crate::following::Following;
use crate::planning::TrueValue;
use crate::{Analysis, FitError};

/// The parameters that only one of the models has, with their values if none is given.
const GAUSSIAN: [(&str, f64); 3] = [("peak_time", 30.0), ("width", 25.0), ("jitter", 0.6)];
const ACCUMULATOR: [(&str, f64); 3] = [("memory", 30.0), ("cv", 0.2), ("generalisation", 0.3)];

parameters! {
    /// The parameters of an animal who follows a fitted curve.
    AnimalParams {
        /// The shape of the mean curve's peak.
        model: Shape = Shape::Accumulator, for design;
        /// The reinforced time, in any unit. It decides which trials count as timed.
        interval: f64 = 30.0, 1e-9 => 1e9, for design;
        /// The length of a trial, in the same unit.
        trial_length: f64 = 90.0, 1e-9 => 1e9, for design;
        /// The peak's height above the background, in responses per unit of time.
        height: f64 = 1.0, 0 => 1e9;
        /// The background rate at the start of a trial.
        base: f64 = 0.0, 0 => 1e9;
        /// How much the background rate rises in a unit of time.
        ramp: f64 = 0.0, 0 => 1e9;
        /// For the Gaussian, the time of the peak. With none, it is 30.
        peak_time: Option<f64> = None, 1e-9 => 1e9;
        /// For the Gaussian, the peak's width at half its height. With none, it is 25.
        width: Option<f64> = None, 1e-9 => 1e9;
        /// For the Gaussian, the SD of a run's middle from trial to trial, as a share of the peak's SD. With none, it is 0.6.
        jitter: Option<f64> = None, 0 => 0.95;
        /// For the accumulator, the remembered time. With none, it is 30.
        memory: Option<f64> = None, 1e-9 => 1e9;
        /// For the accumulator, the clock's coefficient of variation. With none, it is 0.2.
        cv: Option<f64> = None, 0.01 => 1;
        /// For the accumulator, G: the animal responds while its clock is within this share of memory. With none, it is 0.3.
        generalisation: Option<f64> = None, 0.01 => 0.99;
    }
}

static TASK: Task = Task {
    name: "peak",
    title: "Peak procedure",
    parameters: AnimalParams::DECLARED,
    condition: None,
    point: Some(Axis { column: "time", label: "Time in trial (the data's unit)" }),
    measure: Axis { column: "rate", label: "Responses per unit of time" },
    hits: "responses",
    learnt: None,
    landmark: Some(Landmark {
        axis: Axis { column: "peak_time", label: "Peak time (the data's unit)" },
        read: curve::peak_time,
    }),
    tables: &[Table {
        name: "responses",
        about: "each response; a trial with none has one row with no time",
        columns: &["interval", "trial", "trial_length", "time", SIMULATED_BY],
        numbered: None,
    }],
    lanes: 1,
    build: |settings| Ok(Arc::new(Responder::new(settings)?)),
    simulate: |batches, context| {
        batches.iter().map(|batch| batch.model::<Responder>().tally(batch, context)).collect()
    },
};

pub(super) struct Animals;

/// The median of a value over the `cells` that have it, to three digits.
fn median(cells: &[&Analysis], value: impl Fn(&Analysis) -> Option<f64>) -> Option<f64> {
    let values: Sample = cells.iter().filter_map(|cell| value(cell)).collect();
    (!values.values().is_empty()).then(|| rounded(values.quantile(0.5), 3))
}

fn estimate(cell: &Analysis, name: &str) -> Option<f64> {
    cell.estimate(0, name)?.value
}

impl Following for Animals {
    fn task(&self) -> Option<&'static Task> {
        Some(&TASK)
    }

    fn derived_values(&self, settings: &Settings) -> Vec<TrueValue> {
        let Ok(Responder { landmarks, .. }) = Responder::new(settings) else { return Vec::new() };
        TrueValue::all(["peak_time", "width"], [Some(landmarks.time), Some(landmarks.width)])
    }

    /// Where the reinforced time is not known, the peak's stands in.
    fn design(&self, _: &Task, cells: &[&Analysis]) -> Changes {
        let interval = median(cells, |cell| {
            Some(estimate(cell, "peak_time")? / estimate(cell, "peak_over_interval").unwrap_or(1.0))
        });
        // The curve's points are the middles of its bins.
        let length = median(cells, |cell| Some(cell.observed.first()?.x + cell.observed.last()?.x));
        let trials = median(cells, |cell| Some(cell.fits.first()?.trials as f64)).map(f64::round);
        let values = [("interval", interval), ("trial_length", length), ("trials", trials)];
        values.into_iter().filter_map(|(name, value)| Some((name, value?.into()))).collect()
    }

    fn known(&self, model: &str, cells: &[&Analysis], _: &Keywords) -> Result<Changes, FitError> {
        let jitter = median(cells, |cell| {
            Some((estimate(cell, "sd_middle")? * HALF_HEIGHT / estimate(cell, "width")?).min(0.9))
        });
        let jitter = jitter.filter(|_| model == Shape::Gaussian.name());
        Ok(jitter.map(|jitter| ("jitter", jitter.into())).into_iter().collect())
    }

    /// The accumulator's peak time and width follow from its parameters.
    fn restate(&self, value: GroupValue, model: &str, _: &[&Analysis]) -> Option<GroupValue> {
        let is_gaussians = GAUSSIAN.iter().any(|&(name, _)| name == value.name);
        (!is_gaussians || model == Shape::Gaussian.name()).then_some(value)
    }
}
