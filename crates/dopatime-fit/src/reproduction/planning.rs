//! Simulated subjects of time reproduction.
//!
//! The network makes the accumulator model's data. A rival sees the same targets, and has the
//! network's cv, a gain of 1 and no lapses. The observer's weight on a target is the memory rate.

use dopatime_infer::Likelihood;
use dopatime_infer::stats::Moments;
use dopatime_runner::{Options, Subject};
use dopatime_tasks::Model;
use dopatime_tasks::data::Observations;

use super::measures::{Keep, over_targets};
use super::{LogNormal, Reproductions, Shape};
use crate::FitError;
use crate::planning::clock::step_variance;
use crate::planning::{Planning, SimulatedSet, Source, TrueValue, simulated_observations};

pub(super) struct ReproductionPlanning;

/// A random walk with normal steps passes a far level by this many SDs of a step, on average, and by a
/// quarter of its drift.
const OVERSHOOT: f64 = 0.583;

/// The cv of the network's responses to targets of about so many steps, to within 1%.
///
/// It is less than the clock's own. A response ends only when the count has passed memory, and that
/// lengthens responses without spreading them.
fn network_cv(inputs: f64, connections: f64, target: f64) -> f64 {
    let clock_cv = (step_variance(connections) / (2.0 * inputs)).sqrt();
    let count = inputs * target;
    let overshoot = OVERSHOOT * (step_variance(connections) * count).sqrt() + inputs / 4.0;
    clock_cv / (1.0 + overshoot / count)
}

impl Planning for ReproductionPlanning {
    fn following(&self) -> &'static dyn crate::Following {
        &super::following::Responders
    }

    fn simulate(
        &self,
        source: &Source,
        subject: &Subject,
        options: &Options,
    ) -> Result<Vec<SimulatedSet>, FitError> {
        let shape = source.model.map_or(Ok(Shape::Accumulator), Shape::named)?;
        let value = |name| subject.value(name, &source.cell.settings).expect("it is declared");
        let model = &subject.model;
        let targets: Moments =
            (0..model.points(0)).map(|index| model.point(index).into()).collect();
        let cv = network_cv(value("inputs"), value("connections"), targets.mean);
        let conditions = subject.model.conditions();
        let Observations::Rows(mut rows) =
            simulated_observations(source, subject, conditions, options)?
        else {
            return Err(FitError::ForeignData);
        };

        let mut truth = Vec::new();
        if shape == Shape::Accumulator {
            truth.push(TrueValue { name: "cv", value: cv });
            truth.push(TrueValue { name: "memory_rate", value: value("memory_rate") });
        } else {
            let model = LogNormal::new(shape);
            let like = Reproductions::from_rows(&rows)?;
            let at = [0.0, cv.ln(), model.pull_for(value("memory_rate"), &like), 0.0];
            let generated = model.generator(at, &like)(&mut subject.key.named("rival").rng(0));
            for (row, log) in rows.iter_mut().zip(generated.log_responses()) {
                row.response = log.map(f64::exp);
            }
            truth = TrueValue::all(model.estimate_names(), model.estimates(at));
        }
        Ok(vec![SimulatedSet { condition: 0, observations: Observations::Rows(rows), truth }])
    }

    fn fitted_measures(&self) -> &'static [&'static str] {
        &["cv", "memory_rate", "sensory_cv", "gain"]
    }

    fn usual_measure(&self) -> Option<&'static str> {
        Some("ratio")
    }

    fn direct_measures(&self) -> &'static [&'static str] {
        &["absolute_error", "slope"]
    }

    fn measure(&self, name: &str, observations: &Observations) -> Option<f64> {
        let Observations::Rows(rows) = observations else { return None };
        over_targets(rows, Keep::USUAL).estimate(name)?.value
    }

    /// The target is shown, and then made.
    fn trial_time(&self, _: &dyn Model, target: u32) -> f64 {
        2.0 * f64::from(target)
    }
}
