//! The tests that decide a claim.

/// One test, with what it measured and what it needed.
#[derive(Clone, Debug)]
pub(super) struct Check {
    pub text: String,
    pub passed: bool,
}

impl Check {
    pub fn marked(&self) -> String {
        format!("{} {}", if self.passed { "✓" } else { "✗" }, self.text)
    }
}

/// A test that a number is on one side of a bound. Unlike a [`Check`], it says by how much.
#[derive(Clone, Debug)]
pub(super) struct Inequality {
    pub what: String,
    pub value: f64,
    pub needs: Bound,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Bound {
    Above(f64),
    Below(f64),
}

impl Inequality {
    /// How far the value is on the right side of its bound. It is negative on the wrong side.
    pub fn margin(&self) -> f64 {
        match self.needs {
            Bound::Above(bound) => self.value - bound,
            Bound::Below(bound) => bound - self.value,
        }
    }

    pub fn holds(&self) -> bool {
        self.margin() > 0.0
    }

    pub fn needs(&self) -> String {
        match self.needs {
            Bound::Above(bound) => format!("> {bound}"),
            Bound::Below(bound) => format!("< {bound}"),
        }
    }
}

impl From<Inequality> for Check {
    fn from(test: Inequality) -> Self {
        let text = format!("{} {} (needs {})", test.what, shown(test.value), test.needs());
        Self { text, passed: test.holds() }
    }
}

fn shown(x: f64) -> String {
    format!("{x:.*}", if x.abs() >= 10.0 { 1 } else { 3 })
}

pub(super) fn above(what: &str, value: f64, bound: f64) -> Inequality {
    Inequality { what: what.into(), value, needs: Bound::Above(bound) }
}

pub(super) fn below(what: &str, value: f64, bound: f64) -> Inequality {
    Inequality { what: what.into(), value, needs: Bound::Below(bound) }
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
