//! One group at one combination of the sweep's values, and its subjects.

use std::ops::Range;
use std::sync::Arc;

use dopatime_math::Key;
use dopatime_tasks::{Datum, Kind, Model, Parameter, ParameterError, Settings, Value};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Experiment, ExperimentError, Setting};

/// One group at one combination of the sweep's values.
#[derive(Clone, Debug)]
pub struct Cell<'a> {
    /// Its place in the experiment: groups in order, and within each the sweep.
    pub index: usize,
    /// Its group's name, if the experiment has groups.
    pub group: Option<&'a str>,
    /// Its value of each swept parameter.
    pub swept: Vec<&'a Value>,
    /// Its settings, with the mean for any that differ between subjects.
    pub settings: Settings,
    /// The model with those settings.
    pub model: Arc<dyn Model>,
    experiment: &'a Experiment,
    key: Key,
    drawn: Vec<(&'static Parameter, f64, f64)>,
}

/// One simulated subject.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The key of its draws.
    pub key: Key,
    /// Its model.
    pub model: Arc<dyn Model>,
    /// Its values of the parameters that differ between subjects.
    pub drawn: Vec<(&'static str, f64)>,
}

fn within(
    experiment: &Experiment,
    group: Option<&str>,
    swept: &[&Value],
    subject: Option<u32>,
    error: ParameterError,
) -> ExperimentError {
    let values = experiment.sweep.keys().zip(swept).map(|(name, value)| format!("{name}={value}"));
    let parts = group.map(|group| format!("group `{group}`")).into_iter().chain(values);
    let parts: Vec<_> =
        parts.chain(subject.map(|index| format!("subject {}", index + 1))).collect();
    let place =
        if parts.is_empty() { String::new() } else { format!("for {}: ", parts.join(", ")) };
    ExperimentError::Within { group: group.map(Into::into), place, error: error.into() }
}

impl<'a> Cell<'a> {
    pub(crate) fn new(experiment: &'a Experiment, index: usize) -> Result<Self, ExperimentError> {
        let (mut rest, mut swept) = (index, Vec::with_capacity(experiment.sweep.len()));
        for values in experiment.sweep.values().rev() {
            swept.insert(0, &values[rest % values.len()]);
            rest /= values.len();
        }
        let (group, changes) = experiment.groups.get_index(rest).unzip();
        let group = group.map(String::as_str);

        let (mut settings, mut drawn) = (experiment.task.settings(), Vec::new());
        let shared = experiment
            .set
            .iter()
            .filter(|(name, _)| !changes.is_some_and(|own| own.contains_key(*name)));
        for (name, setting) in shared.chain(changes.into_iter().flatten()) {
            match *setting {
                _ if experiment.sweep.contains_key(name) => {}
                Setting::Fixed(ref value) => settings.set(name, value.clone())?,
                Setting::Normal { mean, sd } => {
                    let parameter = experiment.task.parameter(name)?;
                    settings.set(name, rounded(parameter, mean))?;
                    drawn.push((parameter, mean, sd));
                }
            }
        }
        for (name, &value) in experiment.sweep.keys().zip(&swept) {
            settings.set(name, value.clone())?;
        }
        let model =
            settings.check().map_err(|error| within(experiment, group, &swept, None, error))?;
        let mut cell =
            Self { index, group, swept, settings, model, experiment, key: Key::new(0), drawn };
        cell.enrol("simulate", 0);
        Ok(cell)
    }

    /// Takes its subjects from another study. Studies differ by their purpose and number.
    ///
    /// The sweep's values are no part of a key, so cells that differ only in them share their
    /// random numbers, and the differences between them are less noisy.
    pub fn enrol(&mut self, purpose: &str, study: u64) {
        let root = Key::new(self.experiment.seed).named(self.experiment.task.name);
        self.key = root.named(purpose).with(study).named(self.group.unwrap_or(""));
    }

    /// Whether its subjects differ in any parameter.
    pub fn varies(&self) -> bool {
        !self.drawn.is_empty()
    }

    /// Draws the subject with this number, from 0.
    pub fn subject(&self, index: u32) -> Result<Subject, ExperimentError> {
        self.draw(index, &mut None)
    }

    /// Draws the subjects with these numbers.
    pub fn subjects(
        &self,
        numbers: Range<u32>,
    ) -> impl Iterator<Item = Result<Subject, ExperimentError>> {
        let mut settings = None;
        numbers.map(move |index| self.draw(index, &mut settings))
    }

    /// `spare` keeps a copy of the settings from one subject to the next.
    fn draw(&self, index: u32, spare: &mut Option<Settings>) -> Result<Subject, ExperimentError> {
        let key = self.key.with(index.into());
        if !self.varies() {
            return Ok(Subject { key, model: self.model.clone(), drawn: Vec::new() });
        }
        let settings = spare.get_or_insert_with(|| self.settings.clone());
        let mut drawn = Vec::with_capacity(self.drawn.len());
        for &(parameter, mean, sd) in &self.drawn {
            // The mean is in range and the sd no wider than the range, so a third of draws fit.
            let mut normal = key.named(parameter.name).rng(0).sample_iter::<f64, _>(StandardNormal);
            let fits = |z| {
                Some(mean + sd * z).filter(|x| (parameter.range.0..=parameter.range.1).contains(x))
            };
            let value = rounded(parameter, normal.find_map(fits).unwrap_or(mean));
            settings.set(parameter.name, value)?;
            drawn.push((parameter.name, value));
        }
        let place = |error| within(self.experiment, self.group, &self.swept, Some(index), error);
        Ok(Subject { key, model: settings.check().map_err(place)?, drawn })
    }

    /// Its group and its swept values, as a table shows them.
    pub fn labels(&self) -> impl Iterator<Item = Datum<'a>> + '_ {
        self.group.map(Datum::Text).into_iter().chain(self.swept.iter().map(|&value| value.into()))
    }

    /// The subjects to simulate, which may be more than those reported.
    ///
    /// A lone subject's standard error comes from its own trials where it can. A short batch, or a
    /// draw of parameters, says too little about how another seed would go, so then it comes from
    /// the spread over further subjects.
    pub(crate) fn simulated_subjects(&self) -> u32 {
        let (subjects, trials) = (self.model.subjects(), self.model.trials());

        if subjects == 1 && (!self.model.shows_own_error() || self.varies()) {
            (2048 / trials).clamp(16, 128)
        } else {
            subjects
        }
    }
}

fn rounded(parameter: &Parameter, value: f64) -> f64 {
    if parameter.kind == Kind::Whole { value.round() } else { value }
}

impl Subject {
    /// Its value of a parameter, given the `settings` of its cell.
    pub fn value(&self, name: &str, settings: &Settings) -> Option<f64> {
        let drawn = self.drawn.iter().find(|(drawn, _)| *drawn == name);
        drawn.map(|&(_, value)| value).or_else(|| settings.get(name).ok()?.number())
    }
}
