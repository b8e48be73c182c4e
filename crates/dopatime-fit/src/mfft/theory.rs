//! A theory: the parameters that it frees, and its simulated likelihood.

use std::sync::{Arc, Mutex};

use dopatime_math::Key;
use dopatime_runner::Options;
use dopatime_tasks::{Batch, Kind, Parameter, Settings, Stopped, UnknownName, find_name};
use foldhash::HashMap;
use rayon::prelude::*;

use super::law::Law;
use crate::FitError;
use crate::fit::require;

/// The most parameters that a theory may free.
pub const MAX_FREE: usize = 5;
/// A continuous parameter's range is cut into this many steps.
const STEPS: u32 = 1 << 14;

/// The paper's theories, each with what it frees and the value that that has in Figure 2.
pub const THEORIES: [(&str, &[(&str, f64)]); 3] = [
    ("basic-td", &[("action_bias", 0.9)]),
    ("state-regulation", &[("appetite_gain", 2.3)]),
    ("cognitive-deficit", &[("memory_blur", 0.03), ("start_delay", 3.0)]),
];

/// Sets of parameters that act only through a product or a difference.
const CONFOUNDED: [&[&str]; 2] =
    [&["reward", "brittleness", "report_brittleness"], &["dopamine_setpoint", "tonic_dopamine"]];

/// A free parameter, with the range to search.
#[derive(Clone, Copy, Debug)]
pub struct Free {
    /// The parameter.
    pub parameter: &'static Parameter,
    low: f64,
    high: f64,
}

impl Free {
    /// From `NAME`, which is searched over its usual range, or `NAME=LOW:HIGH`.
    pub fn parse(text: &str) -> Result<Self, FitError> {
        let (name, range) =
            text.split_once('=').map_or((text, None), |(name, range)| (name, Some(range)));
        let parameter = super::task().parameter(name)?;
        require!(
            parameter.can_vary(),
            "{} cannot be fitted, as it is not a number that differs between subjects",
            parameter.name
        );
        let Some(range) = range else {
            return Ok(Self { parameter, low: parameter.usual.0, high: parameter.usual.1 });
        };
        let (low, high) = range.split_once(':').unwrap_or((range, range));
        let end = |text: &str| {
            parameter.check(&text.to_owned().into()).map(|value| value.number().unwrap_or(0.0))
        };
        let (low, high) = (end(low)?, end(high)?);
        let free = Self { parameter, low, high };
        require!(
            low < high && free.steps() > 0,
            "the range of {} must be LOW:HIGH, from less to more, but is `{range}`",
            parameter.name
        );
        Ok(free)
    }

    /// Only whole seconds of a delay count, so it is searched as a whole number.
    pub(crate) fn is_whole(&self) -> bool {
        self.parameter.kind == Kind::Whole || self.parameter.name == "start_delay"
    }

    /// The part of a value that has any effect.
    pub(crate) fn effective(&self, value: f64) -> f64 {
        if self.is_whole() { value.floor() } else { value }
    }

    pub(super) fn steps(&self) -> u32 {
        if self.is_whole() { (self.high.floor() - self.low.floor()) as u32 } else { STEPS }
    }

    pub(super) fn value(&self, step: f64) -> f64 {
        match self.is_whole() {
            true => self.low.floor() + step,
            false => (self.low + (self.high - self.low) * step / f64::from(STEPS))
                .clamp(self.low, self.high),
        }
    }

    /// Whether the end of the search at this `step` is also the end of what the parameter can be.
    pub(super) fn truly_ends_at(&self, step: u32) -> bool {
        let (least, most) = self.parameter.range;
        [least, most].contains(&self.value(step.into()))
    }
}

/// A step along each free parameter's range.
pub(super) type Point = [u32; MAX_FREE];

/// One kind of batch, and how many of them are simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Batches {
    pub seconds: u32,
    pub trials: u32,
    pub simulated: u32,
    /// Whether the children are controls, to whom only the shared parameters apply.
    pub control: bool,
}

type Laws = Arc<Mutex<HashMap<(Point, Batches), Law>>>;

/// An account of children's scores, in which some parameters are free and the rest are fixed.
///
/// Its likelihood is simulated with the same random numbers at every point, and is remembered, so
/// that further fits of one theory to data of one design cost next to nothing.
#[derive(Debug)]
pub struct Theory {
    /// Its name.
    pub name: String,
    pub(super) free: Vec<Free>,
    settings: Settings,
    key: Key,
    /// How many of the first free parameters controls share, and the controls' other settings.
    controls: (usize, Settings),
    laws: Laws,
}

impl Theory {
    /// A theory that frees these parameters, and takes the rest from `settings`.
    pub fn new(
        name: &str,
        free: Vec<Free>,
        settings: &Settings,
        seed: u64,
    ) -> Result<Self, FitError> {
        require!(settings.task() == super::task(), "the settings are not those of the MFFT");
        require!(
            (1..=MAX_FREE).contains(&free.len()),
            "a theory frees from 1 to {MAX_FREE} parameters, but `{name}` frees {}",
            free.len()
        );
        for (index, one) in free.iter().enumerate() {
            let name = one.parameter.name;
            require!(
                free[..index].iter().all(|other| other.parameter.name != name),
                "{name} is freed twice"
            );
        }
        settings.check()?;
        let key = Key::new(seed).named("likelihood");
        Ok(Self {
            name: name.into(),
            free,
            settings: settings.clone(),
            key,
            controls: (0, settings.clone()),
            laws: Arc::default(),
        })
    }

    /// The place in [`THEORIES`] of the one with this name.
    pub fn find(name: &str) -> Result<usize, UnknownName> {
        find_name("mfft model", name, THEORIES.iter().map(|theory| theory.0))
    }

    /// One of the paper's [`THEORIES`].
    pub fn published(name: &str, settings: &Settings, seed: u64) -> Result<Self, FitError> {
        let (name, free) = THEORIES[Self::find(name)?];
        let free = free.iter().map(|(name, _)| Free::parse(name)).collect::<Result<_, _>>()?;
        Self::new(name, free, settings, seed)
    }

    /// The same theory, whose first `shared` parameters also apply to controls with these `settings`.
    pub(crate) fn with_controls(self, shared: usize, settings: &Settings) -> Self {
        Self { controls: (shared, settings.clone()), ..self }
    }

    /// Lets theories that differ only in what the data will set remember their likelihood together.
    pub(crate) fn pool<'a>(theories: impl Iterator<Item = &'a mut Self>) {
        let mut known = HashMap::<String, Laws>::default();
        for theory in theories {
            let own = |(p, _): &(&Parameter, _)| {
                !["trial_seconds", "trials", "subjects"].contains(&p.name)
            };
            let settings = theory.settings.iter().chain(theory.controls.1.iter()).filter(own);
            let identity =
                settings.fold(theory.name.clone(), |text, (_, value)| format!("{text};{value}"));
            theory.laws = known.entry(identity).or_default().clone();
        }
    }

    /// Its free parameters.
    pub fn free(&self) -> &[Free] {
        &self.free
    }

    /// The free parameters that no data could tell apart, if there are any.
    pub(super) fn confounded(&self) -> Option<&'static [&'static str]> {
        let is_free = |name: &&str| self.free.iter().any(|free| free.parameter.name == *name);
        CONFOUNDED.into_iter().find(|set| set.iter().all(is_free))
    }

    pub(super) fn law(
        &self,
        mut point: Point,
        batches: Batches,
        options: &Options,
    ) -> Result<Law, Stopped> {
        let (free, settings) = if batches.control {
            (self.controls.0, &self.controls.1)
        } else {
            (self.free.len(), &self.settings)
        };
        point[free..].fill(0);
        let laws = || self.laws.lock().expect("nothing panics with the lock");
        if let Some(&law) = laws().get(&(point, batches)) {
            return Ok(law);
        }
        let mut settings = settings.clone();
        let values = self.free[..free]
            .iter()
            .zip(point)
            .map(|(free, step)| (free.parameter.name, free.value(step.into())));
        let mut values = values
            .chain([("trials", batches.trials.into()), ("trial_seconds", batches.seconds.into())]);
        let model = values
            .try_for_each(|(name, value)| settings.set(name, value))
            .and_then(|()| settings.check());
        let model = model.expect("the ranges and the scores were checked");

        let key = self.key.with(batches.trials.into());
        let batch = |index: u32| Batch::whole(&*model, key.with(index.into()), batches.seconds);
        let all: Vec<_> = (0..batches.simulated).map(batch).collect();
        let share = (100_000 / model.cost(batches.seconds).total(batches.trials) as usize + 1)
            .next_multiple_of(super::task().lanes);
        let quiet = options.unreported();
        let simulate =
            |batches| quiet.with_context(|context| super::task().simulate(batches, context));
        let tallies: Vec<_> = all.par_chunks(share).map(simulate).collect::<Result<_, _>>()?;
        let law = Law::fit(
            tallies.iter().flatten().map(|tally| tally.hits[0]),
            batches.trials,
            model.divisible(),
        );
        laws().insert((point, batches), law);
        Ok(law)
    }
}
