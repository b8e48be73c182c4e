//! The words and units in which a report speaks of a task.

use dopatime_tasks::data::{Keyword, KeywordKind};

/// The option that names the unit of the data's times, for a task whose unit is not fixed.
pub const TIME_UNIT: Keyword = Keyword {
    name: "time_unit",
    kind: KeywordKind::Text,
    placeholder: "UNIT",
    help: "The unit of the data's times, such as s or ms, for the report's axes. It changes no number",
};

/// The unit of a [`Quantity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// It has none.
    None,
    /// That of the data's times.
    Time,
    /// The reciprocal of that.
    PerTime,
    /// The same whatever the data.
    Fixed(&'static str),
}

/// Something that has a column in tables.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    /// Its column's name.
    pub name: &'static str,
    /// What it is called in the middle of a sentence.
    pub words: &'static str,
    /// Its unit.
    pub unit: Unit,
}

impl Quantity {
    /// The quantity in the column of this `name`.
    pub const fn new(name: &'static str, words: &'static str, unit: Unit) -> Self {
        Self { name, words, unit }
    }
}

/// All that a report needs to be told of a task.
#[derive(Clone, Copy, Debug)]
pub struct Wording {
    /// What its curve runs along.
    pub x: Quantity,
    /// What its curve shows.
    pub y: Quantity,
    /// Its estimates, the most important first. Any others follow, and their names serve as words.
    pub estimates: &'static [Quantity],
    /// How many of a model's first estimates make the finding.
    pub leading: usize,
    /// For a methods section, whole sentences on what its models share.
    pub method: &'static str,
    /// Where one set's intervals come from, in a phrase that can follow the number of resamples.
    pub resamples: &'static str,
    /// Each model's name, and what it is in a phrase that can follow "is".
    pub models: &'static [(&'static str, &'static str)],
    /// The model that is reported whenever it is fitted, in place of the one with the lowest AIC.
    pub usual_model: Option<&'static str>,
    /// What a set's reinforced interval is called, if figures are to mark it.
    pub interval: Option<&'static str>,
    /// What the line y = x is called, if figures are to have it.
    pub diagonal: Option<&'static str>,
}

impl Wording {
    /// A task with this curve, which declares nothing else.
    pub const fn new(x: Quantity, y: Quantity) -> Self {
        Self {
            x,
            y,
            estimates: &[],
            leading: 2,
            method: "",
            resamples: "resamples",
            models: &[],
            usual_model: None,
            interval: None,
            diagonal: None,
        }
    }
}
