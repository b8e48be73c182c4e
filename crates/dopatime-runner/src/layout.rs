//! The columns that say which cell a row is for.

use dopatime_tasks::Datum;

use crate::{Cell, Plan};

/// A table's columns: the group, the condition and the swept parameters, and then its own.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The columns' names.
    pub columns: Vec<String>,
    /// For each label of a cell, whether it is shown. One that the table has anyway is not.
    shown: Vec<bool>,
}

impl Layout {
    /// A table of `plan` whose `own` columns are these.
    pub fn new<S: AsRef<str>>(plan: &Plan, own: &[S]) -> Self {
        let experiment = plan.experiment();
        let group = (!experiment.groups().is_empty()).then_some("group");
        let condition = (!experiment.conditions().is_empty()).then_some("condition");
        let labels = group.into_iter().chain(condition).chain(experiment.swept().keys().copied());
        let own = own.iter().map(AsRef::as_ref);
        let is_shown = |label: &&str| own.clone().all(|column| column != *label);
        Self {
            shown: labels.clone().map(|label| is_shown(&label)).collect(),
            columns: labels.filter(is_shown).chain(own.clone()).map(Into::into).collect(),
        }
    }

    /// The start of each of a cell's rows.
    pub fn labels<'a>(&self, cell: &Cell<'a>) -> Vec<Datum<'a>> {
        cell.labels()
            .zip(&self.shown)
            .filter(|(_, shown)| **shown)
            .map(|(label, _)| label)
            .collect()
    }
}
