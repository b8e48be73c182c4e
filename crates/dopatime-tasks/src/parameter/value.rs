//! A parameter's value, whatever its kind.

use std::borrow::Cow;
use std::fmt;

/// The value of a parameter.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    /// No value, for a parameter that is optional.
    Unset,
    /// A number, whole or not.
    Number(#[serde(serialize_with = "number")] f64),
    /// Several numbers.
    List(#[serde(serialize_with = "numbers")] Vec<f64>),
    /// `true` or `false`.
    Flag(bool),
    /// A word, or text that is yet to be read as a value.
    Text(Cow<'static, str>),
}

fn number<S: serde::Serializer>(x: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if *x == *x as i64 as f64 {
        serializer.serialize_i64(*x as i64)
    } else {
        serializer.serialize_f64(*x)
    }
}

fn numbers<S: serde::Serializer>(items: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(items.iter().map(|&x| Value::Number(x)))
}

impl Value {
    /// The number, if it is one.
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(x) = self { Some(*x) } else { None }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unset => f.write_str("none"),
            Self::Number(x) if *x != 0.0 && !(1e-7..1e15).contains(&x.abs()) => write!(f, "{x:e}"),
            Self::Number(x) => write!(f, "{x}"),
            Self::List(items) if items.is_empty() => f.write_str("an empty list"),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(|&x| Self::Number(x).to_string()).collect();
                f.write_str(&items.join(","))
            }
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Text(text) => f.write_str(text),
        }
    }
}

macro_rules! from {
    ($($from:ty => $make:expr,)*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                $make(value)
            }
        }
    )*};
}

from! {
    f64 => Self::Number,
    u32 => |x: u32| Self::Number(x.into()),
    i32 => |x: i32| Self::Number(x.into()),
    bool => Self::Flag,
    &'static str => |text| Self::Text(Cow::Borrowed(text)),
    String => |text| Self::Text(Cow::Owned(text)),
    Vec<f64> => Self::List,
    &[u32] => |items: &[u32]| Self::List(items.iter().map(|&x| x.into()).collect()),
}
