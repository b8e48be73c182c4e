//! A table in memory.

use std::sync::Arc;

use dopatime_tasks::{Datum, Rows, Stopped};

/// A [`Datum`] that owns its text.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// Anything but text.
    Plain(Datum<'static>),
    /// Text.
    Text(Arc<str>),
}

impl From<Datum<'_>> for Entry {
    fn from(datum: Datum) -> Self {
        Self::Plain(match datum {
            Datum::Text(text) => return Self::Text(text.into()),
            Datum::Empty => Datum::Empty,
            Datum::Whole(x) => Datum::Whole(x),
            Datum::Real(x) => Datum::Real(x),
            Datum::Single(x) => Datum::Single(x),
            Datum::Flag(x) => Datum::Flag(x),
        })
    }
}

impl Entry {
    /// Its value.
    pub fn datum(&self) -> Datum<'_> {
        match self {
            Self::Plain(datum) => *datum,
            Self::Text(text) => Datum::Text(text),
        }
    }
}

impl serde::Serialize for Entry {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.datum().serialize(serializer)
    }
}

impl<'de> serde::Deserialize<'de> for Entry {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Whole(i64),
            Real(f64),
            Text(String),
            Flag(bool),
        }
        Ok(match Option::deserialize(deserializer)? {
            None => Self::Plain(Datum::Empty),
            Some(Stored::Whole(x)) => Self::Plain(x.into()),
            Some(Stored::Real(x)) => Self::Plain(x.into()),
            Some(Stored::Flag(x)) => Self::Plain(x.into()),
            Some(Stored::Text(text)) => Self::Text(text.into()),
        })
    }
}

/// A named table that is small enough to hold.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Table {
    /// Its name, which is also that of its file.
    pub name: String,
    /// Its columns' names.
    pub columns: Vec<String>,
    entries: Vec<Entry>,
}

impl Table {
    /// A table with no rows.
    pub fn new(name: &str, columns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let columns = columns.into_iter().map(|column| column.as_ref().to_owned()).collect();
        Self { name: name.into(), columns, entries: Vec::new() }
    }

    /// Adds a row. One that is short is filled up with empty values.
    ///
    /// # Panics
    /// If it has more values than the table has columns.
    pub fn push<'a>(&mut self, row: impl IntoIterator<Item = Datum<'a>>) {
        let end = self.entries.len() + self.columns.len();
        self.entries.extend(row.into_iter().map(Entry::from));
        assert!(self.entries.len() <= end, "a row of {} has too many values", self.name);
        self.entries.resize(end, Datum::Empty.into());
    }

    /// Its rows.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, Entry> {
        self.entries.chunks_exact(self.columns.len().max(1))
    }

    /// The values in a column, of which there are none if there is no such column.
    pub fn column(&self, name: &str) -> impl Iterator<Item = Datum<'_>> {
        let index = self.columns.iter().position(|column| column == name);
        self.rows().filter_map(move |row| Some(row[index?].datum()))
    }

    /// The numbers in a column, leaving out anything else.
    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.column(name).filter_map(Datum::number).collect()
    }

    /// Gives `rows` each row.
    pub fn send(&self, rows: &mut Rows) -> Result<(), Stopped> {
        self.rows().try_for_each(|row| rows(&row.iter().map(Entry::datum).collect::<Vec<_>>()))
    }
}
