//! One group in one condition, at one combination of the sweep's values, and its subjects.

use std::ops::Range;
use std::sync::Arc;

use dopatime_math::Key;
use dopatime_tasks::{Datum, Model, ParameterError, Settings, Value};

use crate::draw::Draw;
use crate::{Changes, Experiment, ExperimentError, Setting};

/// One group in one condition, at one combination of the sweep's values.
#[derive(Clone, Debug)]
pub struct Cell<'a> {
    /// Its place in the experiment: groups in order, within each the conditions, and then the sweep.
    pub index: usize,
    /// Its group's name, if the experiment has groups.
    pub group: Option<&'a str>,
    /// Its condition's name, if the experiment has conditions.
    pub condition: Option<&'a str>,
    /// Its value of each swept parameter.
    pub swept: Vec<&'a Value>,
    /// Its settings, with the mean or the typical value for any that differ between subjects.
    pub settings: Settings,
    /// The model with those settings.
    pub model: Arc<dyn Model>,
    experiment: &'a Experiment,
    key: Key,
    is_retest: bool,
    drawn: Vec<Draw>,
}

/// One simulated subject, in one condition.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The key of its trials' draws.
    pub key: Key,
    /// Its model.
    pub model: Arc<dyn Model>,
    /// Its values of the parameters that differ between subjects.
    pub drawn: Vec<(&'static str, f64)>,
}

/// Which cell one is, for an error.
struct Place<'a> {
    experiment: &'a Experiment,
    group: Option<&'a str>,
    condition: Option<&'a str>,
    swept: &'a [&'a Value],
}

impl Place<'_> {
    fn error(&self, subject: Option<u32>, error: ParameterError) -> ExperimentError {
        let mut parts = Vec::from_iter(self.group.map(|group| format!("group `{group}`")));
        parts.extend(self.condition.map(|condition| format!("condition `{condition}`")));
        for (name, value) in self.experiment.sweep.keys().zip(self.swept) {
            parts.push(format!("{name}={value}"));
        }
        parts.extend(subject.map(|index| format!("subject {}", index + 1)));
        ExperimentError::Within {
            group: self.group.map(Into::into),
            condition: self.condition.map(Into::into),
            place: if parts.is_empty() { "".into() } else { format!("for {}: ", parts.join(", ")) },
            error: error.into(),
        }
    }

    /// What its subjects bring to every condition.
    fn own_settings(&self) -> Changes {
        let Experiment { set, groups, sweep, .. } = self.experiment;
        let mut own = set.clone();
        own.extend(self.group.map(|group| groups[group].clone()).unwrap_or_default());
        for (&name, &value) in sweep.keys().zip(self.swept) {
            own.insert(name, value.clone().into());
        }
        own
    }

    /// What its condition does.
    fn effects(&self) -> Changes {
        let Some(condition) = self.condition else { return Changes::new() };
        let mut effects = self.experiment.conditions[condition].clone();
        let in_group = self.group.and_then(|group| self.experiment.group_conditions.get(group));
        effects.extend(in_group.and_then(|own| own.get(condition)).cloned().unwrap_or_default());
        effects
    }

    /// Its settings for a typical subject, and how other subjects differ.
    fn settings(&self) -> Result<(Settings, Vec<Draw>), ParameterError> {
        let task = self.experiment.task;
        let mut own = self.own_settings();
        let effects = self.effects();
        for (&name, effect) in &effects {
            match effect {
                Setting::Shift { .. } => {
                    _ = own.entry(name).or_insert(task.parameter(name)?.default().into())
                }
                other => _ = own.insert(name, other.clone()),
            }
        }

        let mut settings = task.settings();
        let mut drawn = Vec::new();
        for (name, own) in own {
            let effect = effects.get(name);
            let shift = effect.filter(|effect| matches!(effect, Setting::Shift { .. })).cloned();
            let parameter = task.parameter(name)?;
            match own {
                Setting::Fixed(value) if shift.is_none() => settings.set(name, value)?,
                Setting::Fixed(Value::Unset) => {
                    let cause = format!("{name} has no value to add to; give it one under [set]");
                    return Err(ParameterError::conflict(
                        std::slice::from_ref(&parameter.name),
                        cause,
                    ));
                }
                own => {
                    let by_session = effect.is_some() && shift.is_none();
                    let draw = Draw { parameter, own, by_session, shift };
                    settings.set(name, draw.typical())?;
                    drawn.extend(Some(draw).filter(Draw::varies));
                }
            }
        }
        Ok((settings, drawn))
    }
}

impl<'a> Cell<'a> {
    pub(crate) fn new(experiment: &'a Experiment, index: usize) -> Result<Self, ExperimentError> {
        let mut rest = index;
        let mut swept = Vec::with_capacity(experiment.sweep.len());
        for values in experiment.sweep.values().rev() {
            swept.insert(0, &values[rest % values.len()]);
            rest /= values.len();
        }
        let conditions = experiment.conditions.len().max(1);
        let condition = experiment.conditions.get_index(rest % conditions).map(|(name, _)| &**name);
        let group = experiment.groups.get_index(rest / conditions).map(|(name, _)| &**name);

        let place = Place { experiment, group, condition, swept: &swept };
        let (settings, drawn) = place.settings().map_err(|error| place.error(None, error))?;
        let model = settings.check().map_err(|error| place.error(None, error))?;
        let mut cell = Self {
            index,
            group,
            condition,
            swept,
            settings,
            model,
            experiment,
            key: Key::new(0),
            is_retest: false,
            drawn,
        };
        cell.enrol("simulate", 0);
        Ok(cell)
    }

    /// Takes its subjects from another study. Studies differ by their purpose and number.
    ///
    /// The sweep's values are no part of a key, so cells that differ only in them share their
    /// random numbers, and the differences between them are less noisy. Cells that differ only in
    /// their condition have the same subjects, whose trials are independent.
    pub fn enrol(&mut self, purpose: &str, study: u64) {
        let root = Key::new(self.experiment.seed).named(self.experiment.task.name);
        self.key = root.named(purpose).with(study).named(self.group.unwrap_or(""));
    }

    /// The same subjects on another day. They keep their own values, and have new trials and new
    /// draws of whatever the condition sets or adds.
    #[must_use]
    pub fn retest(&self) -> Self {
        Self { is_retest: true, ..self.clone() }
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
        let subject = self.key.with(index.into());
        let mut key = subject;
        if let Some(condition) = self.condition {
            key = key.named("condition").named(condition);
        }
        if self.is_retest {
            key = key.named("retest");
        }
        if !self.varies() {
            return Ok(Subject { key, model: self.model.clone(), drawn: Vec::new() });
        }

        let settings = spare.get_or_insert_with(|| self.settings.clone());
        let mut drawn = Vec::with_capacity(self.drawn.len());
        for draw in &self.drawn {
            let value = draw.of(subject, key);
            settings.set(draw.parameter.name, value)?;
            drawn.push((draw.parameter.name, value));
        }
        let Self { experiment, group, condition, .. } = *self;
        let place = Place { experiment, group, condition, swept: &self.swept };
        let model = settings.check().map_err(|error| place.error(Some(index), error))?;
        Ok(Subject { key, model, drawn })
    }

    /// Its group, its condition and its swept values, as a table shows them.
    pub fn labels(&self) -> impl Iterator<Item = Datum<'a>> + '_ {
        let names = self.group.into_iter().chain(self.condition).map(Datum::Text);
        names.chain(self.swept.iter().map(|&value| value.into()))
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

impl Subject {
    /// Its value of a parameter, given the `settings` of its cell.
    pub fn value(&self, name: &str, settings: &Settings) -> Option<f64> {
        let drawn = self.drawn.iter().find(|(drawn, _)| *drawn == name);
        drawn.map(|&(_, value)| value).or_else(|| settings.get(name).ok()?.number())
    }

    /// All its settings, given those of its cell.
    pub fn settings(&self, of_cell: &Settings) -> Settings {
        let mut settings = of_cell.clone();
        for &(name, value) in &self.drawn {
            settings.set(name, value).expect("the value was checked when it was drawn");
        }
        settings
    }
}
