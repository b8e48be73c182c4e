//! A published claim, its verdict, and what that rests on.

use super::check::Check;
use super::reading::Reading;
use crate::Finding;

pub(super) const PAPER: &str = "Williams & Taylor 2004";
pub(super) const THESIS: &str = "Accumulator thesis";

/// How a claim fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every test passed.
    Reproduced,
    /// The main test passed, and another failed.
    Partly,
    /// The main test failed.
    NotReproduced,
}

impl Verdict {
    /// The verdict on tests that have `passed` or not, of which the first is the main one.
    pub(super) fn on(passed: impl IntoIterator<Item = bool>) -> Self {
        match passed.into_iter().position(|passed| !passed) {
            None => Self::Reproduced,
            Some(0) => Self::NotReproduced,
            Some(_) => Self::Partly,
        }
    }

    /// The verdict as tables show it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Reproduced => "reproduced",
            Self::Partly => "partly",
            Self::NotReproduced => "not reproduced",
        }
    }
}

/// Whose parameter values a claim was tested with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    /// The source states them all.
    Published,
    /// We had to choose at least one.
    Ours,
}

impl Values {
    /// Its word in tables.
    pub fn word(self) -> &'static str {
        match self {
            Self::Published => "published",
            Self::Ours => "ours",
        }
    }
}

/// A statement in one of the sources, tested on a run.
#[derive(Clone, Debug)]
pub struct Claim {
    /// A short name.
    pub name: &'static str,
    /// Where it is made.
    pub source: String,
    /// What it says, in our words.
    pub statement: &'static str,
    /// The name of the figure that shows it.
    pub figure: String,
    /// The values that we had to choose, in words. It is empty if the source states them all.
    pub our_values: String,
    /// The readings without which it could not be tested, or would have another verdict.
    pub readings: Vec<Reading>,
    checks: Vec<Check>,
    reason: &'static str,
    notes: Vec<String>,
}

impl Claim {
    /// A claim that is made at some `place` in a `work`, and has no tests yet.
    pub(super) fn new(
        name: &'static str,
        work: &str,
        place: &str,
        statement: &'static str,
    ) -> Self {
        Self {
            name,
            source: format!("{work}, {place}"),
            statement,
            figure: String::new(),
            our_values: String::new(),
            readings: Vec::new(),
            checks: Vec::new(),
            reason: "",
            notes: Vec::new(),
        }
    }

    /// Adds a test. The first is the main one.
    pub(super) fn tested(mut self, check: impl Into<Check>) -> Self {
        self.checks.push(check.into());
        self
    }

    pub(super) fn beside(self, figure: impl Into<String>) -> Self {
        Self { figure: figure.into(), ..self }
    }

    pub(super) fn choosing(self, our_values: impl Into<String>) -> Self {
        Self { our_values: our_values.into(), ..self }
    }

    pub(super) fn needing(mut self, readings: &[Reading]) -> Self {
        self.readings.extend(readings);
        self.readings.sort();
        self.readings.dedup();
        self
    }

    /// Adds the explanation to give if it falls short.
    pub(super) fn or_else(self, reason: &'static str) -> Self {
        Self { reason, ..self }
    }

    /// Adds a sentence to print under the verdict.
    pub(super) fn noting(mut self, note: String) -> Self {
        self.notes.push(note);
        self
    }

    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        Verdict::on(self.checks.iter().map(|check| check.passed))
    }

    /// Whose parameter values it was tested with.
    pub fn values(&self) -> Values {
        if self.our_values.is_empty() { Values::Published } else { Values::Ours }
    }

    /// What each test measured.
    pub fn measured(&self) -> String {
        self.checks.iter().map(Check::marked).collect::<Vec<_>>().join("; ")
    }

    /// Why it is not reproduced in full, if it is not.
    pub fn shortfall(&self) -> Option<&'static str> {
        (self.verdict() != Verdict::Reproduced).then_some(self.reason)
    }

    pub(super) fn reading_names(&self) -> String {
        self.readings.iter().map(|reading| reading.name()).collect::<Vec<_>>().join(", ")
    }

    /// What the report prints beside its figure.
    pub(super) fn finding(&self) -> Finding {
        let mut details: Vec<String> = self.checks.iter().map(Check::marked).collect();
        details.extend(self.shortfall().map(String::from));
        details.push(match self.values() {
            Values::Published => "The values are the published ones.".into(),
            Values::Ours => format!("Values that we chose: {}.", self.our_values),
        });
        details.extend(self.notes.clone());
        if !self.readings.is_empty() {
            details.push(format!("Readings that it needs: {}.", self.reading_names()));
        }
        Finding {
            name: self.name.into(),
            verdict: self.verdict().word().into(),
            statement: format!("{}.", self.statement),
            details,
        }
    }
}
