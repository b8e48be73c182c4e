//! The look-up tables of `--join`.

use dopatime_tasks::same_name;
use foldhash::HashMap;

use super::Frames;
use super::labels::{Sets, essence};
use super::source::{self, shown};
use crate::FileError;

pub(super) struct Join {
    pub name: String,
    pub header: Vec<String>,
    /// The shared columns, by their places here and by name.
    pub keys: Vec<(usize, String)>,
    pub rows: Vec<Vec<String>>,
    by_key: HashMap<Vec<String>, usize>,
    /// The keys that the data have had, and each one's row.
    asked: (Sets, Vec<Option<usize>>),
}

impl Join {
    /// Reads a table whose keys are among the `known` columns, and which may have `wanted` ones.
    pub fn read(
        name: &str,
        frames: &Frames,
        known: &[&str],
        wanted: &[&str],
    ) -> Result<Self, FileError> {
        let mut join = Self {
            name: shown(name).into(),
            header: Vec::new(),
            keys: Vec::new(),
            rows: Vec::new(),
            by_key: HashMap::default(),
            asked: Default::default(),
        };
        source::read(name, frames, None, &[known, wanted].concat(), &mut |line| {
            let fault = |cause: String| Err(FileError::new(shown(name), cause).at(line.number));
            let cells: Vec<String> = line.cells.iter().map(Into::into).collect();
            if join.header.is_empty() {
                let shared = |(_, name): &(usize, &str)| {
                    !name.is_empty() && known.iter().any(|known| same_name(known, name))
                };
                join.keys = line
                    .cells
                    .iter()
                    .enumerate()
                    .filter(shared)
                    .map(|(place, name)| (place, name.into()))
                    .collect();
                join.header = cells;
                return match join.keys.is_empty() {
                    true => fault(format!(
                        "it shares no column name with the data ({})",
                        known.join(", ")
                    )),
                    false => Ok(()),
                };
            }
            if cells.iter().skip(join.header.len()).any(|cell| !cell.is_empty()) {
                return fault(format!(
                    "the row has {} values, and the header {}",
                    cells.len(),
                    join.header.len()
                ));
            }
            let key: Vec<_> =
                join.keys.iter().map(|&(place, _)| essence(line.cells.get(place))).collect();
            if key.iter().all(String::is_empty) {
                return Ok(());
            }
            let row = *join.by_key.entry(key.clone()).or_insert(join.rows.len());
            match join.rows.get(row) {
                None => join.rows.push(cells),
                Some(earlier) if *earlier == cells => {}
                Some(_) => {
                    return fault(format!(
                        "`{}` has another row above, with other values",
                        key.join(", ")
                    ));
                }
            }
            Ok(())
        })?;
        Ok(join)
    }

    /// The row that has these values in its shared columns.
    pub fn find<'a>(&mut self, key: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
        let (sets, rows) = &mut self.asked;
        let number = sets.number(key.clone());
        if number == rows.len() {
            rows.push(self.by_key.get(&key.map(essence).collect::<Vec<_>>()).copied());
        }
        rows[number]
    }
}
