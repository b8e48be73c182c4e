//! A published claim, and the tests that decide it.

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
    /// The verdict as tables show it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Reproduced => "reproduced",
            Self::Partly => "partly",
            Self::NotReproduced => "not reproduced",
        }
    }
}

/// One test, with what it measured and what it needed.
#[derive(Clone, Debug)]
pub(super) struct Check {
    pub text: String,
    pub passed: bool,
}

fn shown(x: f64) -> String {
    format!("{x:.*}", if x.abs() >= 10.0 { 1 } else { 3 })
}

pub(super) fn above(what: &str, value: f64, bound: f64) -> Check {
    Check { text: format!("{what} {} (needs > {bound})", shown(value)), passed: value > bound }
}

pub(super) fn below(what: &str, value: f64, bound: f64) -> Check {
    Check { text: format!("{what} {} (needs < {bound})", shown(value)), passed: value < bound }
}

pub(super) fn between(what: &str, value: f64, low: f64, high: f64) -> Check {
    Check {
        text: format!("{what} {} (needs {low} to {high})", shown(value)),
        passed: (low..=high).contains(&value),
    }
}

pub(super) fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}

pub(super) fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NEG_INFINITY, f64::max)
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
    checks: Vec<Check>,
    reason: &'static str,
}

impl Claim {
    /// The first of `checks` is the main one.
    pub(super) fn new(
        name: &'static str,
        (work, place): (&str, &str),
        statement: &'static str,
        checks: Vec<Check>,
    ) -> Self {
        Self { name, source: format!("{work}, {place}"), statement, checks, reason: "" }
    }

    /// Adds the explanation to give if it falls short.
    pub(super) fn or_else(self, reason: &'static str) -> Self {
        Self { reason, ..self }
    }

    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        match self.checks.iter().position(|check| !check.passed) {
            None => Verdict::Reproduced,
            Some(0) => Verdict::NotReproduced,
            Some(_) => Verdict::Partly,
        }
    }

    /// What each test measured.
    pub fn measured(&self) -> String {
        let marked =
            |check: &Check| format!("{} {}", if check.passed { "✓" } else { "✗" }, check.text);
        self.checks.iter().map(marked).collect::<Vec<_>>().join("; ")
    }

    /// Why it is not reproduced in full, if it is not.
    pub fn shortfall(&self) -> Option<&'static str> {
        (self.verdict() != Verdict::Reproduced).then_some(self.reason)
    }
}
