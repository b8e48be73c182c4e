//! The macros that declare a task's parameters.

use super::{Kind, Value};

/// A Rust type that a parameter can have.
pub trait Field {
    /// The kind of its values.
    const KIND: Kind;
    /// Whether it may be left unset.
    const OPTIONAL: bool = false;

    /// As a value of any kind.
    fn to_value(&self) -> Value;
    /// From a value that the parameter's declaration has checked.
    fn from_value(value: &Value) -> Self;
}

impl Field for f64 {
    const KIND: Kind = Kind::Real;

    fn to_value(&self) -> Value {
        Value::Number(*self)
    }
    fn from_value(value: &Value) -> Self {
        value.number().unwrap_or_default()
    }
}

impl Field for u32 {
    const KIND: Kind = Kind::Whole;

    fn to_value(&self) -> Value {
        (*self).into()
    }
    fn from_value(value: &Value) -> Self {
        f64::from_value(value) as u32
    }
}

impl Field for bool {
    const KIND: Kind = Kind::Flag;

    fn to_value(&self) -> Value {
        Value::Flag(*self)
    }
    fn from_value(value: &Value) -> Self {
        *value == Value::Flag(true)
    }
}

impl Field for Vec<u32> {
    const KIND: Kind = Kind::List;

    fn to_value(&self) -> Value {
        self.as_slice().into()
    }
    fn from_value(value: &Value) -> Self {
        let Value::List(items) = value else { return Vec::new() };
        items.iter().map(|&x| x as u32).collect()
    }
}

impl Field for Vec<f64> {
    const KIND: Kind = Kind::Reals;

    fn to_value(&self) -> Value {
        Value::List(self.clone())
    }
    fn from_value(value: &Value) -> Self {
        if let Value::List(items) = value { items.clone() } else { Vec::new() }
    }
}

impl<T: Field> Field for Option<T> {
    const KIND: Kind = T::KIND;
    const OPTIONAL: bool = true;

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Unset, T::to_value)
    }
    fn from_value(value: &Value) -> Self {
        (*value != Value::Unset).then(|| T::from_value(value))
    }
}

/// Declares an enum that a parameter can have, with the word for each variant.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$about])* $variant,)*
        }

        impl $crate::Field for $name {
            const KIND: $crate::Kind = $crate::Kind::Choice(&[$($word),*]);

            fn to_value(&self) -> $crate::Value {
                match self { $(Self::$variant => $word.into(),)* }
            }
            fn from_value(value: &$crate::Value) -> Self {
                let variants = [$(Self::$variant),*];
                variants.into_iter().find(|v| v.to_value() == *value).unwrap_or(variants[0])
            }
        }
    };
}

/// Declares a task's parameters: a struct with defaults, and the list that describes it.
///
/// A line is `name: type = default`, then for numbers `, min => max`, then optionally
/// `, usually low => high` for fits to search, `, in "unit"`, and `, for design` if it cannot differ
/// between subjects. Its doc comment is its meaning.
/// `subjects` and `trials` are added to every task.
#[macro_export]
macro_rules! parameters {
    ($(#[$doc:meta])* $name:ident { $($fields:tt)* }) => {
        $crate::parameters! { @all $(#[$doc])* $name {
            $($fields)*
            /// Subjects in each group. A model's own methods simulate one, and the runner the rest.
            subjects: u32 = 1, 1 => 100_000_000, for design;
            /// Scored trials for each subject in each condition.
            trials: u32 = 5000, 1 => 1_000_000_000, for design;
        }}
    };
    (@all $(#[$doc:meta])* $name:ident {$(
        $(#[doc = $meaning:literal])+
        $field:ident: $type:ty = $default:expr
            $(, $min:literal => $max:literal)? $(, usually $low:literal => $high:literal)? $(, in $unit:literal)? $(, for $design:ident)?;
    )*}) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {$(
            $(#[doc = $meaning])+
            #[doc = concat!("\n\nDefault: `", stringify!($default), "`.")]
            $(#[doc = concat!("From ", stringify!($min), " to ", stringify!($max), ".")])?
            pub $field: $type,
        )*}

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        const _: () = {
            use $crate::Field;

            impl $name {
                const DECLARED: &[$crate::Parameter] = &[$($crate::Parameter {
                    name: stringify!($field),
                    kind: <$type>::KIND,
                    range: [$(($min as f64, $max as f64),)? (0.0, 0.0)][0],
                    usual: [$(($low as f64, $high as f64),)? $(($min as f64, $max as f64),)? (0.0, 0.0)][0],
                    unit: concat!($($unit)?),
                    optional: <$type>::OPTIONAL,
                    design: !stringify!($($design)?).is_empty(),
                    doc: concat!($($meaning),+),
                    default: || <$type>::to_value(&$default),
                }),*];

                fn from_values(settings: &$crate::Settings) -> Self {
                    let mut values = settings.iter().map(|(_, value)| value);
                    Self { $($field: values.next().map_or_else(|| $default, Field::from_value),)* }
                }

                fn check_ranges(&self) -> Result<(), $crate::ParameterError> {
                    let values = [$(self.$field.to_value()),*];
                    Self::DECLARED.iter().zip(&values).try_for_each(|(p, v)| p.check(v).map(drop))
                }
            }
        };
    };
}
