//! The theories of the MFFT: which parameters each frees.

use std::sync::Arc;

use dopatime_math::Key;
use dopatime_tasks::{Settings, UnknownName, find_name};

use super::free::Free;
use super::table::ChanceTable;
use crate::FitError;
use crate::error::require;

/// The most parameters that a theory may free.
pub const MAX_FREE: usize = 4;

/// A theory that has a name. Besides what it changes, it frees `detection`, a child's ability.
#[derive(Clone, Copy, Debug)]
pub struct NamedTheory {
    /// Its name.
    pub name: &'static str,
    /// What it frees, each with a typical value: the one in the paper's Figure 2.
    pub changes: &'static [(&'static str, f64)],
}

/// The null model, the paper's three theories, and the account that its discussion favours.
pub const THEORIES: [NamedTheory; 5] = [
    NamedTheory { name: "ability", changes: &[] },
    NamedTheory { name: "basic-td", changes: &[("action_bias", 0.9)] },
    NamedTheory { name: "state-regulation", changes: &[("appetite_gain", 2.3)] },
    NamedTheory {
        name: "cognitive-deficit",
        changes: &[("memory_blur", 0.03), ("start_delay", 3.0)],
    },
    NamedTheory { name: "two-process", changes: &[("appetite_gain", 2.3), ("start_delay", 3.0)] },
];

/// So many of the first [`THEORIES`] are fitted when none is asked for.
pub(super) const BY_DEFAULT: usize = 4;

pub(super) const NAMES: [&str; THEORIES.len()] = {
    let mut names = [""; THEORIES.len()];
    let mut place = 0;
    while place < names.len() {
        names[place] = THEORIES[place].name;
        place += 1;
    }
    names
};

impl NamedTheory {
    /// The one of [`THEORIES`] with this name.
    pub fn find(name: &str) -> Result<Self, UnknownName> {
        Ok(THEORIES[find_name("mfft model", name, NAMES.into_iter())?])
    }

    /// The names of all that it frees.
    pub fn frees(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.changes.iter().map(|&(name, _)| name).chain(["detection"])
    }
}

/// The parameters that only the experimenter's design, and so the data, can give.
pub(super) const FROM_THE_DATA: [&str; 3] = ["trial_seconds", "trials", "subjects"];

/// An account of children's answers, in which some parameters are free and the rest are fixed.
///
/// Its chances of a correct answer are simulated as they are needed, and remembered. Clones share
/// them, so further fits of one theory cost next to nothing.
#[derive(Clone, Debug)]
pub struct Theory {
    /// Its name.
    pub name: String,
    pub(super) table: Arc<ChanceTable>,
}

impl Theory {
    /// A theory that frees these parameters, and takes the rest from `settings`.
    pub fn new(
        name: &str,
        mut free: Vec<Free>,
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
            let is_new = free[..index].iter().all(|other| other.name() != one.name());
            require!(is_new, "{} is freed twice", one.name());
        }
        settings.check()?;
        free.sort_by_key(|free| !ChanceTable::moves_dopamine(free));
        let key = Key::new(seed).named("likelihood");
        let table = ChanceTable::new(free, |_| true, settings.clone(), key);
        Ok(Self { name: name.into(), table: Arc::new(table) })
    }

    /// One of the [`THEORIES`].
    pub fn published(name: &str, settings: &Settings, seed: u64) -> Result<Self, FitError> {
        let theory = NamedTheory::find(name)?;
        let free = theory.frees().map(Free::parse).collect::<Result<_, _>>()?;
        Self::new(theory.name, free, settings, seed)
    }

    /// The same theory for controls, to whom only the `shared` parameters apply. They take all the
    /// others from their own `settings`, so their likelihood is constant in those.
    ///
    /// A [`Child`](super::Child) of this theory can stand in one population with the original's.
    pub fn for_controls(&self, shared: &[&str], settings: &Settings) -> Result<Self, FitError> {
        require!(settings.task() == super::task(), "the settings are not those of the MFFT");
        settings.check()?;
        let applies = |free: &Free| shared.contains(&free.name());
        let table = ChanceTable::new(self.free().into(), applies, settings.clone(), self.table.key);
        Ok(Self { name: self.name.clone(), table: Arc::new(table) })
    }

    /// Its free parameters, in the order of a fit's estimates.
    pub fn free(&self) -> &[Free] {
        &self.table.free
    }

    /// Whether it frees the parameter of this name.
    pub fn frees(&self, name: &str) -> bool {
        self.free().iter().any(|free| free.name() == name)
    }

    /// Whether `other` gives all data the same likelihood, so that one of them can serve for both.
    pub fn is_like(&self, other: &Self) -> bool {
        self.table.is_like(&other.table)
    }
}
