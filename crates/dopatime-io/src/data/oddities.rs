//! Signs that rows were put together which the user may have meant to keep apart.

use indexmap::IndexSet;

use super::selection::Labelling;
use crate::FileError;
use crate::input::columns::{Column, Columns};
use crate::input::labels::{Combinations, canonical};
use crate::input::names::first_few;
use crate::input::row::Row;

/// A column, such as `subject`, that labels no set and perhaps should.
struct Watched {
    column: Column,
    /// The option that would keep its values apart.
    option: &'static str,
    /// Each set's first value of it.
    firsts: Vec<Option<Box<str>>>,
    is_pooled: bool,
}

/// The files in which subjects are found.
struct Homes {
    /// The columns that tell subjects apart.
    identity: Vec<Column>,
    subjects: Combinations,
    first_files: Vec<usize>,
    in_several: IndexSet<usize>,
}

pub(super) struct Oddities {
    watched: Vec<Watched>,
    homes: Option<Homes>,
}

pub(super) fn pooled_note(name: &str, option: &str) -> String {
    format!("rows that differ in `{name}` are pooled; {option} {name} fits them apart")
}

impl Oddities {
    pub fn new(
        labelling: &Labelling,
        columns: &mut Columns,
        files: usize,
    ) -> Result<Self, FileError> {
        let group = columns.find(&["group"])?;
        let subject = columns.find(&["subject", "participant"])?;
        let mut watched = Vec::new();
        for (column, option) in [(group, "--by"), (subject, "--subject")] {
            if let Some(column) = column.filter(|&column| labelling.place(column).is_none()) {
                watched.push(Watched { column, option, firsts: Vec::new(), is_pooled: false });
            }
        }

        let identity: Vec<_> = match labelling.subject.or(subject) {
            Some(subject) => labelling.between.iter().copied().chain([subject]).collect(),
            None => {
                let asked_for = labelling.labels.iter().filter(|label| label.is_required());
                asked_for.map(|label| label.column).collect()
            }
        };
        let homes = (files > 1 && !identity.is_empty()).then(|| Homes {
            subjects: Combinations::new(identity.len()),
            identity,
            first_files: Vec::new(),
            in_several: IndexSet::new(),
        });
        Ok(Self { watched, homes })
    }

    /// The columns that it looks at, besides the labels.
    pub fn columns(&self) -> impl Iterator<Item = Column> {
        self.watched.iter().map(|watched| watched.column)
    }

    /// Looks at a row that is going into a set.
    #[inline]
    pub fn watch(&mut self, row: &Row, set: usize) {
        for watched in self.watched.iter_mut().filter(|watched| !watched.is_pooled) {
            if watched.firsts.len() <= set {
                watched.firsts.resize(set + 1, None);
            }
            let text = row.text(watched.column);
            let first = watched.firsts[set].get_or_insert_with(|| text.into());
            watched.is_pooled = **first != *text && canonical(first) != canonical(text);
        }
        if let Some(homes) = &mut self.homes {
            let subject = homes.subjects.number(homes.identity.iter().map(|&one| row.text(one)));
            match homes.first_files.get(subject) {
                None => homes.first_files.push(row.file),
                Some(&first) if first != row.file => _ = homes.in_several.insert(subject),
                Some(_) => {}
            }
        }
    }

    pub fn notes(&self, columns: &Columns) -> Vec<String> {
        let pooled = self.watched.iter().filter(|watched| watched.is_pooled);
        let mut notes: Vec<_> = pooled
            .map(|watched| pooled_note(columns.name(watched.column), watched.option))
            .collect();
        if let Some(homes) = self.homes.as_ref().filter(|homes| !homes.in_several.is_empty()) {
            notes.push(format!(
                "found in several files, and taken to be the same in each: {}; --by file keeps files apart",
                first_few(homes.in_several.iter().map(|&subject| homes.subjects.shown(subject)))
            ));
        }
        notes
    }
}
