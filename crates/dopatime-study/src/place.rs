//! Which part of an experiment a result is for.

use std::fmt;

use dopatime_runner::{Cell, Entry, Layout, Plan, Table};
use dopatime_tasks::Datum;

/// The column that says which pair is compared. Its values need no name in front of them.
pub(crate) const COMPARISON: &str = "comparison";

/// A group, a swept value or a condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// Its column's name.
    pub column: String,
    /// Its value.
    pub value: Entry,
}

/// Which part of an experiment a result is for. It is shown as in `group adhd, trials 20`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// There are none if the experiment has only one part.
    pub labels: Vec<Label>,
}

impl Place {
    pub(crate) fn new<'a>(
        columns: impl IntoIterator<Item = impl AsRef<str>>,
        values: impl IntoIterator<Item = Datum<'a>>,
    ) -> Self {
        let mut labels = Vec::new();
        for (column, value) in columns.into_iter().zip(values) {
            labels.push(Label { column: column.as_ref().into(), value: value.into() });
        }
        Self { labels }
    }

    /// That of one of a plan's cells.
    pub(crate) fn of_cell(plan: &Plan, cell: &Cell) -> Self {
        let layout = Layout::new(plan, &[] as &[&str]);
        Self::new(&layout.columns, layout.labels(cell))
    }

    /// An empty table whose rows start with places like this one, and go on with its `own` columns.
    pub(crate) fn table(&self, name: &str, own: &[&str]) -> Table {
        let columns: Vec<String> = self.labels.iter().map(|label| label.column.clone()).collect();
        dopatime_fit::labelled(name, &columns, own)
    }

    /// A row for this place.
    pub(crate) fn row<'a>(
        &'a self,
        own: impl IntoIterator<Item = Datum<'a>>,
    ) -> impl Iterator<Item = Datum<'a>> {
        self.labels.iter().map(|label| label.value.datum()).chain(own)
    }

    /// An answer that says that it is for this place.
    pub(crate) fn say(&self, answer: impl fmt::Display) -> String {
        if self.labels.is_empty() { answer.to_string() } else { format!("for {self}: {answer}") }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Label { column, value }) in self.labels.iter().enumerate() {
            let value: String = match value.datum() {
                Datum::Text(text) => text.into(),
                Datum::Flag(flag) => flag.to_string(),
                other => other.number().map_or("none".into(), |x| x.to_string()),
            };
            f.write_str(if index == 0 { "" } else { ", " })?;
            if column != COMPARISON {
                write!(f, "{column} ")?;
            }
            f.write_str(&value)?;
        }
        Ok(())
    }
}
