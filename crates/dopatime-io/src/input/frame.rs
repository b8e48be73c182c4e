//! A table in memory, such as a data frame.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use dopatime_tasks::Datum;

use super::digest::Digest;
use super::line::Line;

/// A column of a table in memory.
#[derive(Clone, Debug, PartialEq)]
pub enum Series {
    /// Whole numbers.
    Whole(Vec<i64>),
    /// Numbers, with NaN for none.
    Real(Vec<f64>),
    /// Places in a list of texts, with any other number for none.
    Text(Vec<i64>, Vec<String>),
}

impl Series {
    fn len(&self) -> usize {
        match self {
            Self::Whole(values) | Self::Text(values, _) => values.len(),
            Self::Real(values) => values.len(),
        }
    }

    fn get(&self, row: usize) -> Datum<'_> {
        match self {
            Self::Whole(values) => Datum::Whole(values[row]),
            Self::Real(values) if values[row].is_nan() => Datum::Empty,
            Self::Real(values) => Datum::Real(values[row]),
            Self::Text(places, texts) => texts.get(places[row] as usize).map(String::as_str).into(),
        }
    }

    fn add_to(&self, digest: &mut Digest) {
        let bytes: Vec<[u8; 8]> = match self {
            Self::Whole(values) | Self::Text(values, _) => {
                values.iter().map(|x| x.to_le_bytes()).collect()
            }
            Self::Real(values) => values.iter().map(|x| x.to_le_bytes()).collect(),
        };
        digest.add(bytes.as_flattened());
        if let Self::Text(_, texts) = self {
            digest.add(texts.join("\n").as_bytes());
        }
    }
}

/// A table in memory. It is asked only for the columns that are used.
pub trait Frame: Send + Sync {
    /// Its columns' names.
    fn names(&self) -> Vec<String>;

    /// The column at a place among those, or why it cannot be read.
    fn column(&self, place: usize) -> Result<Series, String>;
}

impl Frame for Vec<(String, Series)> {
    fn names(&self) -> Vec<String> {
        self.iter().map(|(name, _)| name.clone()).collect()
    }

    fn column(&self, place: usize) -> Result<Series, String> {
        let (_, series) = &self[place];
        Ok(series.clone())
    }
}

/// Tables in memory. Each stands in for the file that has its name.
pub type Frames = HashMap<PathBuf, Arc<dyn Frame>>;

pub(super) struct FrameTable {
    frame: Arc<dyn Frame>,
    /// Each column, if it is used.
    columns: Vec<Option<Series>>,
    rows: usize,
    /// Counted from 0.
    next_row: usize,
    pub digest: Digest,
}

impl FrameTable {
    pub fn new(frame: Arc<dyn Frame>) -> Self {
        Self { frame, columns: Vec::new(), rows: 0, next_row: 0, digest: Digest::default() }
    }

    /// Fetches the columns at these places. The others are left empty.
    pub fn fetch(&mut self, places: &[usize]) -> Result<(), String> {
        for (place, name) in self.frame.names().iter().enumerate() {
            let series = places.contains(&place).then(|| self.frame.column(place)).transpose()?;
            if let Some(series) = &series {
                self.digest.add(name.as_bytes());
                series.add_to(&mut self.digest);
                self.rows = self.rows.max(series.len());
            }
            self.columns.push(series);
        }
        if self.columns.iter().flatten().any(|series| series.len() != self.rows) {
            return Err("its columns differ in length".into());
        }
        Ok(())
    }

    /// Reads the next row into `line`, unless there are no more.
    pub fn next(&mut self, line: &mut Line) -> bool {
        if self.next_row == self.rows {
            return false;
        }
        line.clear();
        for column in &self.columns {
            line.push(column.as_ref().map_or(Datum::Empty, |series| series.get(self.next_row)));
        }
        self.next_row += 1;
        line.number = self.next_row as u64;
        true
    }
}
