//! The columns whose labels divide rows into sets.

use dopatime_tasks::data::{DataLayout, Keywords};
use serde::{Deserialize, Serialize};

use super::conditions::written_by_dopatime;
use super::keywords::{option, words};
use crate::FileError;
use crate::input::columns::{Column, Columns};
use crate::input::reading::Reading;

/// Which rows to read, and how to sort them into sets that are analysed apart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    /// The files and rows.
    #[serde(flatten)]
    pub reading: Reading,
    /// Each combination of these columns' values is a set. So is each condition that dopatime wrote,
    /// unless one of these is `none`.
    pub by: Vec<String>,
    /// The column of subjects.
    pub subject: Option<String>,
    /// The columns in each of whose levels subjects' labels start afresh, or `none`. The default is
    /// any column named `group`.
    pub between: Option<Vec<String>>,
    /// Further columns that label a set, and hold numbers. Any that are in `by` are skipped.
    #[serde(skip)]
    pub covariates: Vec<String>,
}

fn is_none(name: &str) -> bool {
    name.trim().eq_ignore_ascii_case("none")
}

impl Selection {
    pub(super) fn column_names(&self) -> impl Iterator<Item = &str> {
        let named = self.by.iter().chain(&self.subject).chain(self.between.iter().flatten());
        named.chain(&self.covariates).map(String::as_str).filter(|name| !is_none(name))
    }
}

/// Why a column labels sets. Sets have their labels in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    By,
    /// A condition that dopatime wrote. It is no label if it has one level.
    Condition,
    /// It only tells subjects apart.
    Between,
    /// `group`, which nobody named. It is no label unless it tells subjects apart.
    DefaultGroup,
    Subject,
    Interval,
    Covariate,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub column: Column,
    pub role: Role,
}

impl Label {
    /// Whether a row needs a value here. Those that nobody asked for cost no rows.
    pub fn is_required(self) -> bool {
        !matches!(self.role, Role::Condition | Role::DefaultGroup)
    }
}

/// The columns that label sets.
#[derive(Debug, Default)]
pub(super) struct Labelling {
    pub labels: Vec<Label>,
    pub subject: Option<Column>,
    pub interval: Option<Column>,
    /// Those in each of whose levels subjects' labels start afresh.
    pub between: Vec<Column>,
    pub notes: Vec<String>,
}

impl Labelling {
    /// `variables` are columns of data, which split no set unless the user says so.
    pub fn new(
        selection: &Selection,
        layout: &DataLayout,
        keywords: &Keywords,
        columns: &mut Columns,
        variables: &[Column],
        interval: Option<Column>,
    ) -> Result<Self, FileError> {
        let mut labelling = Self { interval, ..Self::default() };
        let mut by = Vec::new();
        for name in selection.by.iter().filter(|name| !is_none(name)) {
            by.push(columns.need(&[name], "--by")?);
        }
        labelling.find_subjects(selection, layout, keywords, columns)?;
        let default_group = labelling.find_between(selection, columns)?;

        // A column with several roles has the first that it is given.
        labelling.add(labelling.subject, Role::Subject);
        labelling.add(by, Role::By);
        for name in &selection.covariates {
            labelling.add([columns.need(&[name], "--effects")?], Role::Covariate);
        }
        labelling.add(interval, Role::Interval);
        if !selection.by.iter().any(|name| is_none(name)) {
            for name in written_by_dopatime(columns.header()) {
                let found = columns.find(&[&name])?;
                labelling.add(found.filter(|column| !variables.contains(column)), Role::Condition);
            }
        }
        labelling.add(labelling.between.clone(), Role::Between);
        labelling.add(default_group, Role::DefaultGroup);
        labelling.between.extend(default_group);
        labelling.between.retain(|&column| Some(column) != labelling.subject);
        labelling.labels.sort_by_key(|label| label.role);
        Ok(labelling)
    }

    fn add(&mut self, columns: impl IntoIterator<Item = Column>, role: Role) {
        for column in columns {
            if self.place(column).is_none() {
                self.labels.push(Label { column, role });
            }
        }
    }

    /// A column's place among the labels.
    pub fn place(&self, column: Column) -> Option<usize> {
        self.labels.iter().position(|label| label.column == column)
    }

    fn find_subjects(
        &mut self,
        selection: &Selection,
        layout: &DataLayout,
        keywords: &Keywords,
        columns: &mut Columns,
    ) -> Result<(), FileError> {
        self.subject = columns.given_or_usual(selection.subject.as_deref(), &[], "--subject")?;
        let Some(subjects) = layout.subjects else { return Ok(()) };
        let option = option(&subjects.keyword);
        for name in words(keywords, &subjects.keyword) {
            self.between.push(columns.need(&[&name], &option)?);
        }
        self.subject = self.subject.or_else(|| self.between.pop());
        if self.subject.is_none() {
            self.subject = columns.find(subjects.usual)?;
        }
        if self.subject.is_none() {
            self.subject = columns.find(&["file"])?;
            self.notes.push(format!(
                "each file is taken to be one {}; if it has several, name their column with {option}",
                subjects.keyword.name
            ));
        }
        Ok(())
    }

    /// Adds the columns of `--between`. Without that option, returns any column named `group`.
    fn find_between(
        &mut self,
        selection: &Selection,
        columns: &mut Columns,
    ) -> Result<Option<Column>, FileError> {
        if self.subject.is_none() {
            return Ok(None);
        }
        let Some(names) = &selection.between else { return columns.find(&["group"]) };
        for name in names.iter().filter(|name| !is_none(name)) {
            self.between.push(columns.need(&[name], "--between")?);
        }
        Ok(None)
    }
}
