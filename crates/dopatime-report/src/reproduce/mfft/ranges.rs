//! The range of each value of ours over which a claim holds.

use dopatime_runner::{Table, sweep_values};
use dopatime_tasks::{Stopped, Value, row};
use rayon::prelude::*;

use super::groups::{Groups, Whose};
use super::question::{Question, Varied};
use super::simulator::{Sample, Simulator};
use crate::Section;
use crate::reproduce::check::Inequality;
use crate::reproduce::run::BUILT_IN;

const SAMPLE: Sample = Sample { trials: 1 << 14, stream: 0 };

pub(super) const COLUMNS: [&str; 6] =
    ["claim", "parameter", "of", "our value", "every test passes for", "values tried"];

pub(super) struct Range {
    pub varied: &'static Varied,
    pub our_value: f64,
    /// The stretches of the values tried over which every test passes, in words.
    pub holds_for: String,
    pub tried: String,
}

fn span(values: &[Value]) -> String {
    let words = match values {
        [first, .., last] => format!("{first} to {last}"),
        _ => values[0].to_string(),
    };
    // A spreadsheet would take text that starts with a hyphen for a formula.
    words.replace('-', "−")
}

impl Range {
    pub fn new(
        question: &Question,
        groups: &Groups,
        varied: &'static Varied,
        simulator: &Simulator,
    ) -> Result<Self, Stopped> {
        let parameter = groups.experiment.task().parameter(varied.parameter).expect(BUILT_IN);
        let values = sweep_values(parameter, varied.values).expect(BUILT_IN);
        let holds_at = |value: &Value| {
            let groups = groups.with(varied.whose, varied.parameter, value.clone());
            Ok(question.ask(&groups, simulator, SAMPLE)?.iter().all(Inequality::holds))
        };
        let holds: Vec<bool> = values.par_iter().map(holds_at).collect::<Result<_, Stopped>>()?;

        let mut stretches = Vec::new();
        let mut start = 0;
        for alike in holds.chunk_by(|a, b| a == b) {
            if alike[0] {
                stretches.push(span(&values[start..start + alike.len()]));
            }
            start += alike.len();
        }
        Ok(Self {
            varied,
            our_value: groups.value(varied.whose, varied.parameter),
            holds_for: if stretches.is_empty() { "none".into() } else { stretches.join(" and ") },
            tried: format!("{} from {}", values.len(), span(&values)),
        })
    }

    /// Its parameter's name, which says whose it is where that may be in doubt.
    pub fn name(&self) -> String {
        match self.varied.whose {
            Whose::Controls => format!("controls' {}", self.varied.parameter),
            Whose::Changed => self.varied.parameter.into(),
        }
    }

    /// Adds its row to a table with these [`COLUMNS`].
    pub fn list(&self, claim: &str, table: &mut Table) {
        let whose = match self.varied.whose {
            Whose::Controls => "controls",
            Whose::Changed => "changed group",
        };
        let parameter = self.varied.parameter;
        table.push(row![claim, parameter, whose, self.our_value, &*self.holds_for, &*self.tried]);
    }
}

pub(super) fn section() -> Section {
    Section::new(
        "Ranges",
        format!(
            "For each of the paper's other claims about the MFFT, every value of ours is varied while \
             the rest stay as they are. A value of the controls' also holds for any group that does \
             not differ in it. Each value is tried on {} trials of each length, so the end of a \
             range may move by a step with the seed.",
            SAMPLE.trials
        ),
    )
}
