//! The names of many trials, in little memory.

use serde::{Deserialize, Serialize};

const END_OF_VALUE: char = '\u{1f}';
const END_OF_NAME: char = '\u{1e}';

/// Each trial's values of the columns that tell trials apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrialNames {
    text: String,
}

impl TrialNames {
    /// Adds the next trial's values.
    pub fn push(&mut self, values: impl IntoIterator<Item = impl AsRef<str>>) {
        for value in values {
            self.text.extend(value.as_ref().split([END_OF_VALUE, END_OF_NAME]));
            self.text.push(END_OF_VALUE);
        }
        self.text.push(END_OF_NAME);
    }

    /// Each trial's values. There are none if the trials have no names.
    pub fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = &str>> {
        self.text.split_terminator(END_OF_NAME).map(|name| name.split_terminator(END_OF_VALUE))
    }

    /// Keeps only the trials that `keep` holds for, given their numbers from 0.
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let names = self.text.split_inclusive(END_OF_NAME).enumerate();
        self.text = names.filter(|&(index, _)| keep(index)).map(|(_, name)| name).collect();
    }
}
