//! Simulated subjects of temporal bisection.

use dopatime_infer::{Effort, Estimate, Fit};
use dopatime_runner::{Options, Subject};
use dopatime_tasks::data::{Observation, Observations};
use dopatime_tasks::{BisectionParams, Value};
use rand::RngExt;
use rand_distr::Binomial;

use super::{Curve, Lapse, Shape};
use crate::planning::clock::{Trained, no_landmarks, step_variance};
use crate::planning::{
    Analyst, Brief, Groups, NamedModels, Planning, SimulatedSet, Source, TrueValue,
};
use crate::{FitError, FitTask};

pub(super) struct BisectionPlanning;

fn true_values(curve: Curve, network: &Trained) -> Vec<TrueValue> {
    let mut truth = Vec::new();
    for (name, value) in Curve::estimate_names(curve.shape).into_iter().zip(curve.estimates()) {
        let value = if name == "inputs" { Some(network.inputs) } else { value };
        truth.extend(value.map(|value| TrueValue { name, value }));
    }
    truth
}

impl Planning for BisectionPlanning {
    fn following(&self) -> &'static dyn crate::Following {
        &super::following::Curves
    }

    fn simulate(
        &self,
        source: &Source,
        subject: &Subject,
        options: &Options,
    ) -> Result<Vec<SimulatedSet>, FitError> {
        let shape = source.model.map_or(Ok(Shape::Accumulator), Shape::named)?;
        let is_network = shape == Shape::Accumulator;
        let trials = subject.model.trials();
        let network =
            Trained::new(source, subject, 0, if is_network { trials } else { 0 }, options)?;
        let own_curve = Curve::new(Shape::Accumulator, network.learnt, network.cv, 0.0).ok();
        let curve = own_curve.and_then(|curve| curve.like(shape));

        let mut rows = Vec::new();
        for index in 0..subject.model.points(0) {
            let duration = subject.model.point(index);
            let long = if is_network {
                network.tally.hits[index].into()
            } else {
                let p_long =
                    curve.ok_or_else(|| no_landmarks(shape.name()))?.p_long(duration.into());
                let answers = Binomial::new(trials.into(), p_long.clamp(0.0, 1.0));
                network.rival_key.rng(duration).sample(answers.expect("it is a chance"))
            };
            rows.push(Observation {
                variables: [duration.into()].into_iter().collect(),
                response: Some(long as f64),
                trials: trials.into(),
                session: 0,
            });
        }
        let truth = curve.map(|curve| true_values(curve, &network)).unwrap_or_default();
        Ok(vec![SimulatedSet { condition: 0, observations: Observations::Rows(rows), truth }])
    }

    fn analysts(
        &self,
        task: &FitTask,
        briefs: &[Brief],
    ) -> Result<Vec<Box<dyn Analyst>>, FitError> {
        briefs.iter().map(|brief| Ok(Box::new(KnownNetwork::new(task, brief)?) as _)).collect()
    }

    fn fitted_measures(&self) -> &'static [&'static str] {
        &["bisection_point", "weber_ratio", "difference_limen"]
    }

    /// A step is the limit of curves whose spread goes to 0. Without that value, a test of precision
    /// would lose just the most precise subjects.
    fn fitted_measure(&self, name: &str, fit: &Fit) -> Option<f64> {
        let is_step = fit.value("bisection_point").is_some() && fit.value("cv").is_none();
        fit.value(name).or(is_step.then_some(0.0))
    }

    fn derived_estimates(&self, _: &str) -> &'static [&'static str] {
        &["bisection_point", "difference_limen", "weber_ratio", "inputs"]
    }
}

/// The task's own models, in the light of what a simulated study knows.
struct KnownNetwork {
    models: NamedModels,
    /// A fit's `inputs` are for the default connections. For each contender, this turns them into
    /// those for the experiment's.
    inputs_factors: Vec<f64>,
    lapse: Lapse,
}

impl KnownNetwork {
    fn new(task: &FitTask, brief: &Brief) -> Result<Self, FitError> {
        let assumed = step_variance(BisectionParams::default().connections.into());
        let mut inputs_factors = Vec::new();
        for contender in &brief.contenders {
            // Subjects who follow a fitted model have no network.
            let connections = contender.known[0].get("connections").ok().and_then(Value::number);
            inputs_factors.push(connections.map_or(assumed, step_variance) / assumed);
        }
        let lapse = super::lapse(brief.settings)?;
        Ok(Self { models: NamedModels::new(task, brief)?, inputs_factors, lapse })
    }

    fn restate(&self, contender: usize, estimates: &mut Vec<Estimate>) {
        // A fixed lapse rate is no estimate.
        estimates.retain(|estimate| estimate.name != "lapse" || self.lapse == Lapse::Free);
        if let Some(inputs) = estimates.iter_mut().find(|estimate| estimate.name == "inputs") {
            let factor = self.inputs_factors[contender];
            inputs.value = inputs.value.map(|value| factor * value);
            inputs.interval = inputs.interval.map(|(low, high)| (factor * low, factor * high));
        }
    }
}

impl Analyst for KnownNetwork {
    fn fit(&self, contender: usize, set: &Observations, effort: &Effort) -> Result<Fit, FitError> {
        let mut fit = self.models.fit(contender, set, effort)?;
        self.restate(contender, &mut fit.estimates);
        Ok(fit)
    }

    fn fit_together(
        &self,
        contender: usize,
        sets: &[Observations],
        effort: &Effort,
    ) -> Result<Vec<Vec<Estimate>>, FitError> {
        let mut by_set = self.models.fit_together(contender, sets, effort)?;
        for estimates in &mut by_set {
            self.restate(contender, estimates);
        }
        Ok(by_set)
    }

    fn winner(&self, study: Groups, effort: &Effort) -> Result<Option<usize>, FitError> {
        self.models.winner(study, effort)
    }
}
