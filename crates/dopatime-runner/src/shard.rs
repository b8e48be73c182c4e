//! One of several parts of a run.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::ExperimentError;

const MAX_SHARDS: u32 = 100_000;

/// Part K of N, counted from 1. Its text form is `K/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    number: u32,
    count: u32,
}

impl Shard {
    /// All of a run.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// Part `number` of `count`.
    pub fn new(number: u32, count: u32) -> Result<Self, ExperimentError> {
        format!("{number}/{count}").parse()
    }

    /// K.
    pub fn number(self) -> u32 {
        self.number
    }

    /// N.
    pub fn count(self) -> u32 {
        self.count
    }

    /// This shard's consecutive share of so many `units`.
    pub fn share(self, units: u64) -> Range<u64> {
        let edge =
            |number: u32| (u128::from(units) * u128::from(number) / u128::from(self.count)) as u64;
        edge(self.number - 1)..edge(self.number)
    }
}

impl FromStr for Shard {
    type Err = ExperimentError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(k, n): (&str, &str)| {
            Some(Self { number: k.trim().parse().ok()?, count: n.trim().parse().ok()? })
        };
        let valid =
            |shard: &Self| (1..=shard.count).contains(&shard.number) && shard.count <= MAX_SHARDS;
        text.split_once('/').and_then(parse).filter(valid).ok_or_else(|| {
            ExperimentError::Design(format!("a shard must be K/N, with K from 1 to N and N at most {MAX_SHARDS}, but is `{text}`"))
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = ExperimentError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
