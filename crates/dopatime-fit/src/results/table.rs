//! The tables that a fit has.

use dopatime_infer::{Detail, Effort, Estimate};
use dopatime_runner::Table;
use dopatime_tasks::{Datum, row};

use crate::{FitError, FitTask, Results};

/// One line of a [`Sketch`].
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// Its entry in the legend.
    pub label: String,
    /// Its x and y values.
    pub points: Vec<(f64, f64)>,
}

/// What a task wants drawn beside one of its own tables.
#[derive(Clone, Debug, PartialEq)]
pub struct Sketch {
    /// Whose data it shows, which is empty if they are everyone's.
    pub title: String,
    /// What x is.
    pub x_label: &'static str,
    /// What y is.
    pub y_label: &'static str,
    /// The ends of the y axis, if they are not to follow the data.
    pub y_limits: Option<(f64, f64)>,
    /// Its lines.
    pub lines: Vec<Line>,
}

/// A table that only one task has.
#[derive(Debug)]
pub struct TaskTable {
    /// Its name, which is also that of its file.
    pub name: &'static str,
    /// Its heading in a report.
    pub heading: &'static str,
    /// What a report says of it.
    pub about: &'static str,
    pub(crate) needs: Needs,
    pub(crate) make: fn(&Results, &Effort) -> Result<Table, FitError>,
    /// Its figures.
    pub sketch: fn(&Results) -> Vec<Sketch>,
}

/// What each set's analysis must hold for a table to be made from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    /// How much of its curves.
    pub detail: Detail,
    /// Whether it must have been resampled.
    pub bootstrap: bool,
}

impl Needs {
    /// Estimates alone.
    pub const LEAST: Self = Self { detail: Detail::Estimates, bootstrap: false };
    /// Enough for every table and the report.
    pub const ALL: Self = Self { detail: Detail::Figure, bootstrap: true };

    /// What it takes to meet both these needs and the `other`.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self { detail: self.detail.max(other.detail), bootstrap: self.bootstrap || other.bootstrap }
    }

    /// Whether an analysis that meets these needs meets the `other` too.
    pub fn covers(self, other: Self) -> bool {
        self.and(other) == self
    }
}

/// One of a fit's tables.
#[derive(Clone, Copy, Debug)]
pub enum FitTable {
    /// The main one, with each model's estimates for each set.
    Fits,
    /// The data's curves beside the fitted ones.
    Curves,
    /// Which model fits best.
    Comparison,
    /// Each group's typical subject.
    Groups,
    /// The differences between groups.
    Contrasts,
    /// The population's means, effects and spreads.
    Population,
    /// Each subject's estimates, with the population's help.
    Subjects,
    /// Every posterior draw of the population.
    Draws,
    /// One of the task's own.
    Own(&'static TaskTable),
}

impl FitTable {
    pub(crate) const OF_SETS: [Self; 3] = [Self::Fits, Self::Curves, Self::Comparison];
    pub(crate) const OF_POPULATIONS: [Self; 5] =
        [Self::Groups, Self::Contrasts, Self::Population, Self::Subjects, Self::Draws];

    /// Its name, which is also that of its file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fits => "fits",
            Self::Curves => "curves",
            Self::Comparison => "comparison",
            Self::Groups => "groups",
            Self::Contrasts => "contrasts",
            Self::Population => "population",
            Self::Subjects => "subjects",
            Self::Draws => "draws",
            Self::Own(table) => table.name,
        }
    }

    /// What it needs of each set's analysis, in this `task`.
    pub fn needs(self, task: &FitTask) -> Needs {
        let bootstrap = match self {
            Self::Fits | Self::Curves | Self::Comparison => true,
            Self::Own(table) => return table.needs,
            _ => task.population == crate::PopulationOf::Estimates,
        };
        let detail = if self == Self::Curves { Detail::Curve } else { Detail::Estimates };
        Needs { detail, bootstrap }
    }
}

impl PartialEq for FitTable {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

/// The columns of an estimate and its interval.
pub fn with_interval(name: &str) -> [String; 3] {
    [name.into(), format!("{name}_low"), format!("{name}_high")]
}

/// The values in those columns.
pub fn cells<'a>(estimate: Option<&Estimate>) -> [Datum<'a>; 3] {
    let (low, high) = estimate.and_then(|estimate| estimate.interval).unzip();
    row![estimate.and_then(|estimate| estimate.value), low, high]
}

/// An empty table whose first columns are the user's `labels`, and the rest its `own`. A label that
/// has the name of one of those is told apart.
pub fn labelled(
    name: &str,
    labels: &[String],
    own: impl IntoIterator<Item = impl AsRef<str>>,
) -> Table {
    let own: Vec<String> = own.into_iter().map(|column| column.as_ref().into()).collect();
    let apart =
        |label: &String| if own.contains(label) { format!("by_{label}") } else { label.clone() };
    Table::new(name, labels.iter().map(apart).chain(own.iter().cloned()))
}
