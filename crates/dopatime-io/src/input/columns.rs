//! The columns that a reader has asked for, and where the current file has them.

use std::cell::RefCell;

use dopatime_tasks::{find_name, same_name};

use super::join::Join;
use super::labels::composed;
use super::list::Lists;
use super::number::{Mark, Numbers, doubt};
use super::source::Source;
use crate::FileError;

/// A column that a reader has asked for. Asking twice for one column gives the same value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Column(usize);

/// Where a column's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Own(usize),
    Joined { join: usize, place: usize },
    FileName,
}

impl Place {
    pub fn join(self) -> Option<usize> {
        match self {
            Self::Joined { join, .. } => Some(join),
            Self::Own(_) | Self::FileName => None,
        }
    }
}

pub(super) struct Asked {
    /// The names that it may have, the likeliest first.
    names: Vec<String>,
    /// Its name as the first file spells it.
    name: String,
    pub place: Place,
    pub numbers: RefCell<Numbers>,
    pub lists: RefCell<Lists>,
}

pub(crate) struct Columns {
    /// The current file.
    pub(super) source: Source,
    pub(super) joins: Vec<Join>,
    asked: Vec<Asked>,
    decimal: Option<Mark>,
}

impl Columns {
    pub(super) fn new(source: Source, decimal: Option<Mark>) -> Self {
        Self { source, joins: Vec::new(), asked: Vec::new(), decimal }
    }

    /// The names of the current file's own columns.
    pub fn header(&self) -> &[String] {
        &self.source.header
    }

    /// A column's name as the files spell it.
    pub fn name(&self, column: Column) -> &str {
        &self.get(column).name
    }

    #[inline]
    pub(super) fn get(&self, Column(index): Column) -> &Asked {
        &self.asked[index]
    }

    /// Every column that there is, with its place.
    pub(super) fn available(&self) -> Vec<(&str, Place)> {
        let own = self.header().iter().enumerate();
        let mut all: Vec<_> = own.map(|(place, name)| (name.as_str(), Place::Own(place))).collect();
        let mut added = vec![("file", Place::FileName)];
        for (join, table) in self.joins.iter().enumerate() {
            for (place, name) in table.source.header.iter().enumerate() {
                added.push((name, Place::Joined { join, place }));
            }
        }
        for (name, place) in added {
            if !all.iter().any(|(known, _)| same_name(known, name)) {
                all.push((name, place));
            }
        }
        all.retain(|(name, _)| !name.is_empty());
        all
    }

    /// The first of `names` that there is, as the file spells it, and its place.
    fn locate(&self, names: &[String]) -> Result<Option<(String, Place)>, FileError> {
        let available = self.available();
        for name in names {
            let mut found: Vec<_> = available.iter().filter(|(own, _)| own == name).collect();
            if found.is_empty() {
                found.extend(available.iter().filter(|(own, _)| same_name(own, name)));
            }
            match found[..] {
                [] => {}
                [&(own, place)] => return Ok(Some((own.into(), place))),
                [(own, _), ..] => {
                    let cause =
                        format!("there are several columns called `{own}`; rename all but one");
                    return Err(self.source.header_error(cause));
                }
            }
        }
        Ok(None)
    }

    /// The first of `names` that the files have.
    pub fn find(&mut self, names: &[&str]) -> Result<Option<Column>, FileError> {
        let names: Vec<String> = names.iter().map(|name| composed(name).into()).collect();
        let Some((name, place)) = self.locate(&names)? else { return Ok(None) };
        if let Some(index) = self.asked.iter().position(|asked| asked.place == place) {
            return Ok(Some(Column(index)));
        }
        let numbers = RefCell::new(Numbers::new(self.decimal));
        self.asked.push(Asked { names, name, place, numbers, lists: RefCell::default() });
        Ok(Some(Column(self.asked.len() - 1)))
    }

    /// The first of `names` that the files have. If there is none, the error names an `option`.
    pub fn need(&mut self, names: &[&str], option: &str) -> Result<Column, FileError> {
        if let Some(column) = self.find(names)? {
            return Ok(column);
        }
        let available = self.available();
        let name = names.first().copied().unwrap_or_default();
        let unknown = find_name("column", name, available.iter().map(|&(own, _)| own)).err();
        let unknown = unknown.map(|unknown| unknown.to_string()).unwrap_or_default();
        Err(self.source.header_error(format!("for {option}, {unknown}")))
    }

    /// The column whose name was `given`, which must be there, or else any with a `usual` name.
    pub fn given_or_usual(
        &mut self,
        given: Option<&str>,
        usual: &[&str],
        option: &str,
    ) -> Result<Option<Column>, FileError> {
        match given {
            Some(name) => self.need(&[name], option).map(Some),
            None => self.find(usual),
        }
    }

    /// The places that are used in a join, or with `None` in the current file.
    pub(super) fn used_places(&self, table: Option<usize>) -> Vec<usize> {
        let place = |asked: &Asked| match asked.place {
            Place::Own(place) | Place::Joined { place, .. } => Some(place),
            Place::FileName => None,
        };
        self.asked.iter().filter(|asked| asked.place.join() == table).filter_map(place).collect()
    }

    /// Goes on to another file, which must have every column that was found in the first.
    pub(super) fn move_to(&mut self, source: Source) -> Result<(), FileError> {
        self.source = source;
        for index in 0..self.asked.len() {
            let Asked { names, name, place: earlier, .. } = &self.asked[index];
            let found = self.locate(names)?.map(|(_, place)| place);
            // A join has only the columns that were used with the first file.
            let place = found.filter(|place| place.join().is_none() || place == earlier);
            let place = place.ok_or_else(|| {
                let cause = format!("it has no column `{name}`, which the first file has");
                self.source.header_error(cause)
            })?;
            let asked = &mut self.asked[index];
            asked.place = place;
            if place.join().is_none() {
                asked.numbers.replace(Numbers::new(self.decimal));
                asked.lists.take();
            }
        }
        Ok(())
    }

    /// Refuses a join, or with `None` the current file, if its numbers could be read in two ways.
    pub(super) fn check_numbers(&self, table: Option<usize>) -> Result<(), FileError> {
        let source = table.map_or(&self.source, |join| &self.joins[join].source);
        let mut own = self.asked.iter().filter(|asked| asked.place.join() == table);
        let numbers: Vec<_> = own.clone().map(|asked| asked.numbers.borrow().clone()).collect();
        let in_a_list = own.find_map(|asked| asked.lists.borrow().doubt());
        match doubt(&numbers, source.separator()).or(in_a_list) {
            Some((line, cause)) => Err(FileError::new(&source.name, cause).at(line)),
            None => Ok(()),
        }
    }
}
