//! The look-up tables of `--join`.

use std::cell::RefCell;
use std::path::Path;

use dopatime_tasks::same_name;

use super::frame::Frames;
use super::header::Search;
use super::labels::Combinations;
use super::line::Line;
use super::reading::Reading;
use super::source::Source;
use crate::FileError;

pub(super) struct Join {
    pub source: Source,
    /// The places of the columns that it shares with the data.
    pub key_places: Vec<usize>,
    pub rows: Vec<Line>,
    /// Its rows' keys, in their order, and then those of the data that it lacks.
    keys: RefCell<Combinations>,
}

impl Join {
    /// Opens a table whose keys are among the `known` columns, and which may have `wanted` ones.
    pub fn open(
        path: &Path,
        frames: &Frames,
        reading: &Reading,
        known: &[&str],
        wanted: &[String],
    ) -> Result<Self, FileError> {
        let names: Vec<_> = known.iter().map(|&name| name.into()).chain(wanted.to_vec()).collect();
        let search = Search { names: &names, has_header: true, sheet: None };
        let source = Source::open(path, frames, reading.encoding, search)?;
        let is_shared =
            |&place: &usize| known.iter().any(|own| same_name(own, &source.header[place]));
        let key_places: Vec<_> = (0..source.header.len()).filter(is_shared).collect();
        if key_places.is_empty() {
            let cause = format!("it shares no column name with the data ({})", known.join(", "));
            return Err(source.header_error(cause));
        }
        let keys = RefCell::new(Combinations::new(key_places.len()));
        Ok(Self { source, key_places, rows: Vec::new(), keys })
    }

    pub fn key_names(&self) -> impl Iterator<Item = &str> {
        self.key_places.iter().map(|&place| self.source.header[place].as_str())
    }

    /// Reads its rows, of which the keys and the columns at `places` will be used.
    pub fn load(&mut self, places: &[usize]) -> Result<(), FileError> {
        self.source.select(&[places, &self.key_places].concat())?;
        let named = self.source.header.len();
        let mut line = Line::default();
        while self.source.next(&mut line)? {
            let error = |cause: String| FileError::new(&self.source.name, cause).at(line.number);
            if line.iter().skip(named).any(|cell| !cell.is_empty()) {
                let values = line.len();
                return Err(error(format!("the row has {values} values, and the header {named}")));
            }
            let key: Vec<_> = self.key_places.iter().map(|&place| line.get(place)).collect();
            if key.iter().all(|cell| cell.is_empty()) {
                continue;
            }
            match self.rows.get(self.keys.get_mut().number(&key)) {
                None => self.rows.push(line.clone()),
                Some(earlier) if earlier.iter().eq(line.iter()) => {}
                Some(_) => {
                    let key = key.join(", ");
                    return Err(error(format!("`{key}` has another row above, with other values")));
                }
            }
        }
        Ok(())
    }

    /// The row that has these values in its shared columns.
    pub fn find<'a>(&self, key: impl Iterator<Item = &'a str>) -> Option<usize> {
        Some(self.keys.borrow_mut().number(key)).filter(|&number| number < self.rows.len())
    }
}
