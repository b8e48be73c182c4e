//! The event codes that files have, and what each means to each type of trial.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::trial_type::{Cuts, canonical_code};

/// The most codes that a message lists.
const MOST_SHOWN: usize = 60;

/// What a code means to one type of trial.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Meaning {
    pub starts: bool,
    pub ends: bool,
    pub responds: bool,
}

/// A code's place among those that have been seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Code(u32);

#[derive(Clone, Debug)]
pub(super) struct Codes {
    pub cuts: Cuts,
    /// Each code's meaning to each type of trial.
    meanings: IndexMap<String, Vec<Meaning>>,
    by_spelling: HashMap<Box<str>, Code>,
    /// Messages pad codes with zeros to this many digits.
    digits: usize,
}

impl Codes {
    pub fn new(cuts: Cuts, digits: usize) -> Self {
        Self { cuts, meanings: IndexMap::new(), by_spelling: HashMap::default(), digits }
    }

    pub fn code(&mut self, text: &str) -> Code {
        if let Some(&code) = self.by_spelling.get(text) {
            return code;
        }
        let own = canonical_code(text);
        let meanings = self.cuts.types.iter().map(|kind| Meaning {
            starts: kind.starts.contains(&own),
            ends: kind.end_codes().contains(&own),
            responds: kind.responses.contains(&own),
        });
        let meanings = meanings.collect();
        let (place, _) = self.meanings.insert_full(own, meanings);
        self.by_spelling.insert(text.into(), Code(place as u32));
        Code(place as u32)
    }

    /// What a code means to each type of trial.
    pub fn meanings(&self, Code(place): Code) -> &[Meaning] {
        &self.meanings[place as usize]
    }

    /// Whether a code has some meaning to any type of trial.
    pub fn any(&self, code: Code, has: impl Fn(&Meaning) -> bool) -> bool {
        self.meanings(code).iter().any(has)
    }

    pub fn is_used(&self, code: Code) -> bool {
        self.any(code, |meaning| *meaning != Meaning::default())
    }

    /// The first of the codes that `is_shown` holds for, as a list for a message.
    pub fn shown(&self, is_shown: impl Fn(Code) -> bool) -> String {
        let all = (0..).map(Code).zip(self.meanings.keys());
        let pad = |(_, text): (Code, &String)| format!("{text:0>digits$.30}", digits = self.digits);
        let mut shown: Vec<_> =
            all.filter(|&(code, _)| is_shown(code)).take(MOST_SHOWN).map(pad).collect();
        shown.sort();
        shown.join(", ")
    }
}
