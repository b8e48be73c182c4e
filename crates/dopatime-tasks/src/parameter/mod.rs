//! Parameters: each is declared once, and checking, help, files and docs all follow from that.

#[macro_use]
mod declare;
mod names;
mod settings;
mod value;

pub use declare::Field;
pub use names::{UnknownName, find_name, same_name};
pub use settings::Settings;
pub use value::Value;

/// The most values that a list may hold.
const MAX_LIST: usize = 1000;

/// A setting that cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ParameterError {
    /// The task has no such parameter.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// The value is of the wrong kind, or out of range.
    #[error("{name} must be {allowed}, but is {found}")]
    Invalid {
        /// The parameter.
        name: &'static str,
        /// What it may be.
        allowed: String,
        /// What it was.
        found: String,
    },
    /// Values that are each valid do not go together.
    #[error("{cause}")]
    Conflict {
        /// The parameters involved, the likeliest culprit first.
        names: &'static [&'static str],
        /// The rule that they break.
        cause: String,
    },
}

impl ParameterError {
    /// A [`Conflict`](Self::Conflict).
    pub fn conflict(names: &'static [&'static str], cause: impl ToString) -> Self {
        Self::Conflict { names, cause: cause.to_string() }
    }

    /// The parameters at fault.
    pub fn names(&self) -> &[&'static str] {
        match self {
            Self::Unknown(_) => &[],
            Self::Invalid { name, .. } => std::slice::from_ref(name),
            Self::Conflict { names, .. } => names,
        }
    }
}

/// The kind of value that a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A number.
    Real,
    /// A whole number.
    Whole,
    /// One or more different whole numbers.
    List,
    /// One or more numbers, which may repeat.
    Reals,
    /// `true` or `false`.
    Flag,
    /// One of these words.
    Choice(&'static [&'static str]),
}

/// The declaration of one parameter.
#[derive(Debug)]
pub struct Parameter {
    /// Its name, in Rust, in files and on the command line.
    pub name: &'static str,
    /// The kind of its value.
    pub kind: Kind,
    /// The least and greatest values of a number, both allowed.
    pub range: (f64, f64),
    /// The part of that range which a fit searches, unless it is told another.
    pub usual: (f64, f64),
    /// Its unit, if it has one.
    pub unit: &'static str,
    /// Whether it may be left unset, which [`meaning`](Self::meaning) then explains.
    pub optional: bool,
    /// Whether it belongs to the design of a study, and so cannot differ between subjects.
    pub design: bool,
    #[doc(hidden)]
    pub doc: &'static str,
    #[doc(hidden)]
    pub default: fn() -> Value,
}

impl Parameter {
    /// What it means.
    pub fn meaning(&self) -> &'static str {
        self.doc.trim()
    }

    /// Its value when none is given.
    pub fn default(&self) -> Value {
        (self.default)()
    }

    /// Whether it is a number that may differ between subjects.
    pub fn can_vary(&self) -> bool {
        matches!(self.kind, Kind::Real | Kind::Whole) && !self.design
    }

    /// What it may be, in words.
    pub fn allowed(&self) -> String {
        let (min, max) = (Value::Number(self.range.0), Value::Number(self.range.1));
        let allowed = match self.kind {
            Kind::Real => format!("a number from {min} to {max}"),
            Kind::Whole => format!("a whole number from {min} to {max}"),
            Kind::List => format!("up to {MAX_LIST} different whole numbers from {min} to {max}"),
            Kind::Reals => format!("up to {MAX_LIST} numbers from {min} to {max}"),
            Kind::Flag => "true or false".into(),
            Kind::Choice(words) => words.join(" or "),
        };
        if self.optional { allowed + ", or none" } else { allowed }
    }

    /// `value` in this parameter's own kind, if it is allowed. Text is read as a person types it.
    pub fn check(&self, value: &Value) -> Result<Value, ParameterError> {
        self.accept(value).ok_or_else(|| {
            let mut found: String = value.to_string().chars().take(60).collect();
            if let Value::Text(_) = value {
                let comma = self.kind == Kind::Real && found.contains(',');
                let hint = if comma { " (write decimals with a point)" } else { "" };
                found = format!("`{}`{hint}", found.escape_debug());
            }
            ParameterError::Invalid { name: self.name, allowed: self.allowed(), found }
        })
    }

    fn accept(&self, value: &Value) -> Option<Value> {
        let in_range = |x: &f64| (self.range.0..=self.range.1).contains(x);
        let whole = |x: &f64| in_range(x) && x.fract() == 0.0;
        match (self.kind, value) {
            (_, Value::Unset) => self.optional.then_some(Value::Unset),
            (_, Value::Text(text)) if self.optional && same_name(text, "none") => {
                Some(Value::Unset)
            }
            // Adding 0 turns −0 into 0.
            (Kind::Real, Value::Number(x)) => in_range(x).then_some(Value::Number(x + 0.0)),
            (Kind::Whole, Value::Number(x)) => whole(x).then_some(Value::Number(x + 0.0)),
            (Kind::Real | Kind::Whole, Value::Text(text)) => {
                self.accept(&Value::Number(text.trim().parse().ok()?))
            }
            (Kind::List | Kind::Reals, Value::Number(x)) => self.accept(&Value::List(vec![*x])),
            (Kind::List | Kind::Reals, Value::Text(text)) => {
                let items = text.trim().trim_start_matches('[').trim_end_matches(']').split(',');
                let items = items.map(|item| item.trim().parse().ok()).collect::<Option<_>>()?;
                self.accept(&Value::List(items))
            }
            (Kind::List, Value::List(items)) => {
                let fresh = |(i, x): (usize, &f64)| whole(x) && !items[..i].contains(x);
                let valid =
                    (1..=MAX_LIST).contains(&items.len()) && items.iter().enumerate().all(fresh);
                valid.then(|| value.clone())
            }
            (Kind::Reals, Value::List(items)) => {
                let valid = (1..=MAX_LIST).contains(&items.len()) && items.iter().all(in_range);
                valid.then(|| value.clone())
            }
            (Kind::Flag, Value::Flag(_)) => Some(value.clone()),
            (Kind::Flag, Value::Text(text)) => {
                text.trim().to_lowercase().parse().ok().map(Value::Flag)
            }
            (Kind::Choice(words), Value::Text(text)) => {
                words.iter().find(|word| same_name(word, text)).map(|&word| word.into())
            }
            _ => None,
        }
    }
}
