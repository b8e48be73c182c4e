//! Simulated subjects of delay choice.
//!
//! The simulator has one offer, which gives no discount rate. So a subject who is to be fitted shares
//! its trials among five: the experiment's own, and those with shorter and longer waits. The learner
//! makes the exponential model's data, and a hyperbolic subject has the learner's half-life.

use std::any::Any;

use dopatime_runner::{Options, Subject};
use dopatime_tasks::data::{Observation, Observations};
use dopatime_tasks::{Batch, ChoiceDelay, ChoiceDelayParams, Model};

use super::chooser::Chooser;
use super::{Offer, Shape};
use crate::FitError;
use crate::planning::{Planning, SimulatedSet, Source, TrueValue};
use crate::successes::Successes;

/// The offers' extra waits for the large reward, as multiples of the experiment's own. The first get
/// any trials that are left over.
const WAITS: [f64; 5] = [1.0, 0.5, 2.0, 0.25, 4.0];

pub(super) struct ChoicePlanning;

fn params(model: &dyn Model) -> &ChoiceDelayParams {
    let learner: Option<&ChoiceDelay> = (model as &dyn Any).downcast_ref();
    learner.expect("it is this task's model").params()
}

/// The delay of the large reward in each offer.
fn large_delays(params: &ChoiceDelayParams) -> [u32; WAITS.len()] {
    let extra_wait = f64::from(params.large_delay.saturating_sub(params.small_delay));
    WAITS.map(|multiple| params.small_delay + (multiple * extra_wait).ceil() as u32)
}

impl Planning for ChoicePlanning {
    fn following(&self) -> &'static dyn crate::Following {
        &super::following::Choosers
    }

    fn simulate(
        &self,
        source: &Source,
        subject: &Subject,
        options: &Options,
    ) -> Result<Vec<SimulatedSet>, FitError> {
        let shape = source.model.map_or(Ok(Shape::Exponential), Shape::named)?;
        let own = params(&*subject.model);
        let half_life = Shape::Exponential.halved_at() / own.discount.recip().ln();
        let chooser = Chooser {
            discount_rate: (shape.halved_at() / half_life).min(1e12),
            brittleness: own.brittleness * own.reward,
            action_bias: own.action_bias / own.reward.max(1e-12),
        };

        let mut rows = Vec::new();
        for (index, large_delay) in (0_u32..).zip(large_delays(own)) {
            let trials = own.trials.saturating_sub(index).div_ceil(WAITS.len() as u32);
            if trials == 0 {
                break;
            }
            let offer = Offer {
                small_reward: own.small_reward,
                small_delay: own.small_delay.into(),
                large_reward: own.large_reward,
                large_delay: large_delay.into(),
            };
            let key = subject.key.named("offer").with(index.into());
            let large = if shape == Shape::Exponential {
                let params = ChoiceDelayParams { large_delay, trials, ..own.clone() };
                let learner = ChoiceDelay::new(params)?;
                let batch = [Batch::whole(&learner, key, 0)];
                let task = source.cell.settings.task();
                options.with_context(|context| task.simulate(&batch, context))?[0].hits[0].into()
            } else {
                Successes::new(trials.into(), chooser.p_large(shape, offer)).draw(&mut key.rng(0))
            };
            rows.push(Observation {
                variables: offer.variables().into_iter().collect(),
                response: Some(large),
                trials: trials.into(),
                session: 0,
            });
        }

        let mut truth = vec![
            TrueValue { name: "discount_rate", value: chooser.discount_rate },
            TrueValue { name: "half_life", value: half_life },
            TrueValue { name: "brittleness", value: chooser.brittleness },
            TrueValue { name: "action_bias", value: chooser.action_bias },
        ];
        truth.retain(|true_value| true_value.value.is_finite());
        Ok(vec![SimulatedSet { condition: 0, observations: Observations::Rows(rows), truth }])
    }

    fn fitted_measures(&self) -> &'static [&'static str] {
        &["discount_rate", "half_life", "brittleness"]
    }

    fn usual_measure(&self) -> Option<&'static str> {
        Some("p_large")
    }

    fn derived_estimates(&self, _: &str) -> &'static [&'static str] {
        &["half_life"]
    }

    /// A subject may wait for every large reward.
    fn trial_time(&self, model: &dyn Model, _: u32) -> f64 {
        let delays = large_delays(params(model));
        f64::from(delays.iter().sum::<u32>()) / delays.len() as f64
    }
}
