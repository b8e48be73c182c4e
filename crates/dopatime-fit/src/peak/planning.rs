//! Simulated subjects of the peak procedure.

use dopatime_infer::stats::Moments;
use dopatime_runner::{Options, Subject};
use dopatime_tasks::curve::{falls_through, rises_through};
use dopatime_tasks::data::{Observations, Trials};
use dopatime_tasks::math::{Gap, Key};
use dopatime_tasks::{Model, Settings};
use rand::RngExt;

use super::bins::Time;
use super::models::accumulator::Accumulator;
use super::models::{Landmarks, Peak};
use super::timed::{Divided, TimedAt};
use super::{MEASURES, Shape};
use crate::planning::clock::{Trained, no_landmarks};
use crate::planning::{Planning, SimulatedSet, Source, TrueValue, simulated_observations};
use crate::{FitError, FitTask};

pub(super) struct PeakPlanning;

/// The peak of a subject's mean curve, in steps and responses in a step.
#[derive(Clone, Copy)]
struct MeanPeak {
    time: f64,
    /// At half its height.
    width: f64,
    height: f64,
}

impl MeanPeak {
    /// Of the curve that the accumulator model fits, which has no gap.
    fn of_model(network: &Trained, generalisation: f64) -> Option<Self> {
        let Trained { learnt, cv, .. } = *network;
        (learnt > 0.0 && cv > 0.0 && generalisation > 0.0 && generalisation < 1.0).then(|| {
            let shape = Accumulator::new([learnt.ln(), cv.ln(), generalisation.powi(2)]);
            let Landmarks { time, width } = shape.landmarks();
            let (height, _) = shape.at(Time::new(time));
            Self { time, width, height: 2.0 * generalisation * height }
        })
    }

    /// Of the network's exact curve, which a gap delays, widens or cuts into.
    fn of_exact_curve(settings: &Settings, interval: u32) -> Option<Self> {
        let chances = settings.check().ok()?.predict(interval).ok()?.chances;
        let curve: Vec<(f64, f64)> =
            (1_u32..).map(f64::from).zip(chances.iter().copied()).collect();
        let top = (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b]))?;
        let (step, height) = curve[top];
        let width = falls_through(&curve, height / 2.0)? - rises_through(&curve, height / 2.0)?;
        // The vertex of the parabola through the highest step and its neighbours.
        let before = *chances.get(top.checked_sub(1)?)?;
        let after = *chances.get(top + 1)?;
        let time = step + (after - before) / (2.0 * (2.0 * height - before - after)).max(1e-12);
        (width > 0.0).then_some(Self { time, width, height })
    }

    /// Trials in which each step outside the `gap` has a response by itself, with a Gaussian chance.
    fn gaussian_trials(
        self,
        gap: Gap,
        steps: u32,
        count: u32,
        key: Key,
    ) -> Result<Trials, FitError> {
        let chance = |step: u32| {
            let half_widths = 2.0 * (f64::from(step) - self.time) / self.width;
            if gap.holds(step) { 0.0 } else { self.height * 0.5_f64.powf(half_widths.powi(2)) }
        };
        let chances: Vec<f64> = (1..=steps).map(chance).collect();
        let mut trials = Trials::default();
        for trial in 0..count {
            trials.begin(steps.into())?;
            let mut rng = key.rng(trial);
            for (step, &chance) in (1..=steps).zip(&chances) {
                if rng.random::<f64>() < chance {
                    _ = trials.respond(step.into());
                }
            }
        }
        Ok(trials)
    }
}

fn simulate_interval(
    source: &Source,
    subject: &Subject,
    interval: u32,
    options: &Options,
) -> Result<SimulatedSet, FitError> {
    let network_trials = || simulated_observations(source, subject, &[interval], options);
    let Some(model) = source.model else {
        let observations = network_trials()?;
        return Ok(SimulatedSet { condition: interval, observations, truth: Vec::new() });
    };
    let network = Trained::new(source, subject, interval, 0, options)?;
    let mut settings = subject.settings(&source.cell.settings);
    settings.set("memory", network.learnt)?;
    let value = |name| subject.value(name, &settings).expect("the task has this parameter");
    // A learnt window has no G.
    let generalisation =
        if value("generalisation_rate") > 0.0 { 0.0 } else { value("generalisation") };
    let steps = subject.model.points(interval) as u32;
    let gap = Gap {
        start: value("gap_start") as u32,
        steps: value("gap_steps") as u32,
        retention: value("gap_retention"),
    };
    let peak = match gap.steps > 0 && gap.start < steps {
        true => MeanPeak::of_exact_curve(&settings, interval),
        false => MeanPeak::of_model(&network, generalisation),
    };

    let mut truth = Vec::new();
    let mut note = |name, value| truth.push(TrueValue { name, value });
    let observations = match Shape::named(model)? {
        Shape::Accumulator => {
            note("memory", network.learnt);
            note("cv", network.cv);
            if generalisation > 0.0 {
                note("generalisation", generalisation);
            }
            network_trials()?
        }
        Shape::Gaussian => {
            let peak = peak.ok_or_else(|| no_landmarks(model))?;
            let trials =
                peak.gaussian_trials(gap, steps, subject.model.trials(), network.rival_key)?;
            Observations::Times { trials, names: Default::default() }
        }
    };
    if let Some(peak) = peak {
        note("peak_time", peak.time);
        note("width", peak.width);
    }
    Ok(SimulatedSet { condition: interval, observations, truth })
}

impl Planning for PeakPlanning {
    fn following(&self) -> &'static dyn crate::Following {
        &super::following::Animals
    }

    fn simulate(
        &self,
        source: &Source,
        subject: &Subject,
        options: &Options,
    ) -> Result<Vec<SimulatedSet>, FitError> {
        let mut sets = Vec::new();
        for &interval in subject.model.conditions() {
            let mut set = simulate_interval(source, subject, interval, options)?;
            if let Observations::Times { trials, .. } = &mut set.observations {
                trials.set_interval(Some(interval.into()));
            }
            sets.push(set);
        }
        Ok(sets)
    }

    fn fitted_measures(&self) -> &'static [&'static str] {
        &["peak_time", "width", "height"]
    }

    fn measuring_model(&self, _: &FitTask) -> &'static str {
        Shape::Gaussian.name()
    }

    fn direct_measures(&self) -> &'static [&'static str] {
        &MEASURES
    }

    /// The mean over the trials that are timed.
    fn measure(&self, name: &str, observations: &Observations) -> Option<f64> {
        let Observations::Times { trials, .. } = observations else { return None };
        let place = MEASURES.iter().position(|&measure| measure == name)?;
        let runs = Divided::new(trials, TimedAt::default()).timed;
        let values: Moments = runs.iter().map(|run| run.measures()[place]).collect();
        (values.count > 0.0).then_some(values.mean)
    }

    fn derived_estimates(&self, model: &str) -> &'static [&'static str] {
        match Shape::named(model) {
            Ok(Shape::Accumulator) => &["peak_time", "width"],
            Ok(Shape::Gaussian) | Err(_) => &[],
        }
    }

    fn trial_time(&self, model: &dyn Model, interval: u32) -> f64 {
        model.points(interval) as f64
    }
}
