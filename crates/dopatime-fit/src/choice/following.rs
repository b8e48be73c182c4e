//! Simulated subjects who choose as a model of discounting says.

use std::sync::Arc;

use dopatime_infer::population::GroupValue;
use dopatime_tasks::{Axis, ParameterError, SIMULATED_BY, Settings, Table, Task, parameters};

use super::chooser::Chooser;
use super::{Bias, Discounting, Offer, Shape, choices_of};
use crate::Analysis;
use crate::following::{Answers, Following, Question};
use crate::planning::TrueValue;

/// The parts of an offer, each of which is a list.
const PARTS: &[&str] = &["small_reward", "small_delay", "large_reward", "large_delay"];

parameters! {
    /// The parameters of a subject who follows a model of discounting.
    ChooserParams {
        /// How a reward's value falls with its delay.
        model: Shape = Shape::Exponential, for design;
        /// The small reward of each offer, in any unit, or one for all offers. Each offer comes `trials` times.
        small_reward: Vec<f64> = vec![1.0], 0 => 1e12, for design;
        /// The wait for it in each offer, in any unit, or one for all.
        small_delay: Vec<f64> = vec![0.0], 0 => 1e12, for design;
        /// The large reward of each offer, or one for all.
        large_reward: Vec<f64> = vec![2.0], 0 => 1e12, for design;
        /// The wait for it in each offer, or one for all.
        large_delay: Vec<f64> = vec![5.0, 10.0, 20.0, 40.0, 80.0], 0 => 1e12, for design;
        /// k, per unit of delay.
        discount_rate: f64 = 0.04, 0 => 1e12;
        /// How surely the greater value is chosen, per unit of reward.
        brittleness: f64 = 4.0, 0 => 1e12;
        /// A liking for the small reward whatever the offer, in the rewards' unit.
        action_bias: f64 = 0.0, -1e12 => 1e12;
        /// A chance of taking the large reward to use in place of the model, as in the classic task with one offer.
        p_large: Option<f64> = None, 0 => 1;
    }
}

static TASK: Task = Task {
    name: "choice-delay",
    title: "Delay choice",
    parameters: ChooserParams::DECLARED,
    condition: None,
    point: Some(Axis { column: "offer", label: "Offer, in the order listed" }),
    measure: Axis { column: "p_large", label: "P(large, later reward)" },
    hits: "n_large",
    learnt: None,
    landmark: None,
    tables: &[Table {
        name: "trials",
        about: "each trial, with 1 for a choice of the large reward",
        columns: &[PARTS[0], PARTS[1], PARTS[2], PARTS[3], "trial", "choice", SIMULATED_BY],
        numbered: None,
    }],
    lanes: 1,
    build: |settings| Ok(Arc::new(ChooserParams::from_values(settings).answers()?)),
    simulate: Answers::tallies,
};

impl ChooserParams {
    fn offers(&self) -> Result<Vec<Offer>, ParameterError> {
        let parts = [&self.small_reward, &self.small_delay, &self.large_reward, &self.large_delay];
        let lengths = parts.map(Vec::len);
        let count = lengths.into_iter().max().unwrap_or(1);
        if let Some(place) = lengths.iter().position(|&length| length != 1 && length != count) {
            let cause = format!(
                "{} has {} values, and must have one for each of the {count} offers or one for all",
                PARTS[place], lengths[place]
            );
            return Err(ParameterError::conflict(&PARTS[place..=place], cause));
        }
        let offer = |index: usize| {
            let [small_reward, small_delay, large_reward, large_delay] =
                parts.map(|part| part[index % part.len()]);
            Offer { small_reward, small_delay, large_reward, large_delay }
        };
        Ok((0..count).map(offer).collect())
    }

    fn answers(&self) -> Result<Answers, ParameterError> {
        let Self { model, discount_rate, brittleness, action_bias, subjects, trials, .. } = *self;
        let chooser = Chooser { discount_rate, brittleness, action_bias };
        let question = |(number, offer): (u32, Offer)| Question {
            shown: number.into(),
            variables: offer.variables().into(),
            chance_of_yes: self.p_large.unwrap_or_else(|| chooser.p_large(model, offer)),
        };
        let questions = (1..).zip(self.offers()?).map(question).collect();
        Ok(Answers { model: model.name(), questions, subjects, trials })
    }
}

pub(super) struct Choosers;

impl Following for Choosers {
    fn task(&self) -> Option<&'static Task> {
        Some(&TASK)
    }

    fn derived_values(&self, settings: &Settings) -> Vec<TrueValue> {
        let ChooserParams { model, discount_rate, .. } = ChooserParams::from_values(settings);
        TrueValue::all(["half_life"], [Some(model.halved_at() / discount_rate)])
    }

    /// A fit counts the bias in typical large rewards.
    fn restate(&self, value: GroupValue, _: &str, cells: &[&Analysis]) -> Option<GroupValue> {
        if value.name != "relative_bias" {
            return Some(value);
        }
        let choices = choices_of(cells.iter().copied()).ok()?;
        let reward = Discounting::new(Shape::Exponential, Bias::Free, &choices).typical_reward;
        Some(GroupValue {
            name: "action_bias",
            link: value.link,
            typical: value.typical * reward,
            sd_between: value.sd_between * reward,
            sd_within: value.sd_within * reward,
        })
    }
}
