//! The pass over users' files that every reader makes: columns, joins, tests, and the rows left out.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use dopatime_tasks::{find_name, same_name};
use indexmap::IndexMap;

use super::filter::Test;
use super::join::Join;
use super::number::Numbers;
use super::repeats::Repeats;
use super::row::{Column, Fault, Place, Row, quoted};
use super::source::{self, Line, shown};
use super::{Frames, Reading};
use crate::FileError;

/// At most this many corrupt rows are listed one by one.
const MOST_LISTED: usize = 1000;

/// Makes something of rows.
pub(crate) trait Reader {
    fn row(&mut self, row: &Row) -> Result<(), Fault>;
    /// Is told of a corrupt row that is being skipped.
    fn skipped(&mut self, _row: &Row) {}
}

struct Wanted {
    /// The names that it may have, the likeliest first.
    names: Vec<String>,
    /// The option that names it, if it must be there.
    option: Option<&'static str>,
}

pub(crate) struct Scan<'a> {
    reading: &'a Reading,
    wanted: Vec<Wanted>,
    /// As the current file has them.
    columns: Vec<(String, Place)>,
    header: Vec<String>,
    tests: Vec<(Column, Test, String)>,
    joins: Vec<Join>,
    /// For each join, where the current file has its keys.
    keys: Vec<Vec<Place>>,
    rows: u64,
    used: u64,
    left_out: IndexMap<Reason, u64>,
    corrupt: Vec<String>,
    digest: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reason {
    Empty,
    Header,
    Test(usize),
    Blank(usize),
    Unmatched(usize),
    Corrupt,
}

#[inline]
fn is_sum(label: &str) -> bool {
    label.starts_with(['t', 'T', 's', 'S', 'm', 'M', 'a', 'A', 'g', 'G'])
        && ["total", "totals", "sum", "mean", "average", "grand total"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(label.trim_end_matches(':')))
}

/// Each file's name, with as much of its path as tells it from the others.
pub(crate) fn short_names(files: &[String]) -> Result<Vec<String>, FileError> {
    let mut paths = IndexMap::<PathBuf, PathBuf>::new();
    for file in files {
        let path = std::path::absolute(file).map_err(FileError::system(file))?;
        if paths.insert(path.canonicalize().unwrap_or_else(|_| path.clone()), path).is_some() {
            return Err(FileError::new(
                shown(file),
                "it is given twice, so its trials would count twice",
            ));
        }
    }
    let tail = |path: &Path, parts: usize| {
        let all: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
        all[all.len().saturating_sub(parts)..].join("/")
    };
    let names =
        |parts| paths.values().map(|path| tail(path, parts)).collect::<indexmap::IndexSet<_>>();
    let deepest = paths.values().map(|path| path.iter().count()).max().unwrap_or(1);
    let distinct = (1..=deepest).map(names).find(|names| names.len() == files.len());
    Ok(distinct.map_or_else(|| files.to_vec(), Vec::from_iter))
}

impl<'a> Scan<'a> {
    pub fn new(reading: &'a Reading) -> Result<Self, FileError> {
        let (wanted, columns, header, tests, joins, keys, left_out, corrupt) = Default::default();
        let mut scan = Self {
            reading,
            wanted,
            columns,
            header,
            tests,
            joins,
            keys,
            rows: 0,
            used: 0,
            left_out,
            corrupt,
            digest: 0,
        };
        for text in &reading.tests {
            let (name, test) = Test::parse(text).map_err(FileError::general)?;
            let column = scan.need(name, "--where");
            scan.tests.push((column, test, text.clone()));
        }
        Ok(scan)
    }

    /// Asks for a column by the name that was `given` for it, or else by any of its `usual` names.
    pub fn column(
        &mut self,
        given: Option<&str>,
        usual: &[&str],
        option: Option<&'static str>,
    ) -> Column {
        let names = given
            .as_ref()
            .map_or(usual, std::slice::from_ref)
            .iter()
            .map(|&name| name.into())
            .collect();
        self.wanted.push(Wanted { names, option });
        Column(self.wanted.len() - 1)
    }

    pub fn need(&mut self, name: &str, option: &'static str) -> Column {
        self.column(Some(name), &[], Some(option))
    }

    /// Asks for a column that must be there only if its name was `given`.
    pub fn maybe(&mut self, given: Option<&str>, usual: &[&str], option: &'static str) -> Column {
        self.column(given, usual, given.and(Some(option)))
    }

    /// A column's name as the files spell it, if they have it.
    pub fn found(&self, column: Column) -> Option<&str> {
        self.columns
            .get(column.0)
            .filter(|(_, place)| *place != Place::Absent)
            .map(|(name, _)| &**name)
    }

    /// Every column that there is so far, with its place.
    fn available(&self) -> Vec<(&str, Place)> {
        let mut all: Vec<_> =
            self.header.iter().enumerate().map(|(i, name)| (&**name, Place::Own(i))).collect();
        let joined = self.joins.iter().enumerate().flat_map(|(j, join)| {
            join.header.iter().enumerate().map(move |(i, name)| (&**name, Place::Joined(j, i)))
        });
        for (name, place) in [("file", Place::FileName)].into_iter().chain(joined) {
            if !all.iter().any(|(known, _)| same_name(known, name)) {
                all.push((name, place));
            }
        }
        all.retain(|(name, _)| !name.is_empty());
        all
    }

    fn locate(&self, name: &str) -> Result<(String, Place), String> {
        let all = self.available();
        let (found, place) = all[find_name("column", name, all.iter().map(|column| column.0))
            .map_err(|error| error.to_string())?];
        match all
            .iter()
            .filter(
                |(other, _)| if found == name { *other == name } else { same_name(other, name) },
            )
            .count()
        {
            1 => Ok((found.into(), place)),
            _ => Err(format!("there are several columns called `{found}`; rename all but one")),
        }
    }

    fn start_file(
        &mut self,
        header: &Line,
        frames: &Frames,
        wanted: &[&str],
    ) -> Result<Result<(), String>, FileError> {
        self.header = header.cells.iter().map(Into::into).collect();
        while self.header.pop_if(|name| name.is_empty()).is_some() {}
        for name in &self.reading.join[self.joins.len()..] {
            let known: Vec<_> = self.available().into_iter().map(|column| column.0).collect();
            let join = Join::read(name, frames, &known, wanted)?;
            self.joins.push(join);
        }
        Ok(self.locate_all())
    }

    fn locate_all(&mut self) -> Result<(), String> {
        let column = |(index, Wanted { names, option }): (usize, &Wanted)| {
            let present =
                |name: &&String| self.available().iter().any(|(known, _)| same_name(known, name));
            match (names.iter().find(present), option) {
                // A column that the first file lacks is not read from the others.
                _ if !self.columns.is_empty() && self.found(Column(index)).is_none() => {
                    Ok(Default::default())
                }
                (Some(name), _) => self.locate(name),
                (None, Some(option)) => {
                    self.locate(&names[0]).map_err(|error| format!("for {option}, {error}"))
                }
                (None, None) => match self.found(Column(index)) {
                    Some(name) => {
                        Err(format!("it has no column `{name}`, which the first file has"))
                    }
                    None => Ok(Default::default()),
                },
            }
        };
        self.columns = self.wanted.iter().enumerate().map(column).collect::<Result<_, _>>()?;
        let keys = |join: &Join| {
            join.keys
                .iter()
                .map(|(_, name)| match self.locate(name)? {
                    (_, Place::Joined(j, _)) if self.joins[j].name == join.name => {
                        Err(format!("it has no column `{name}` to match with {}", join.name))
                    }
                    (_, place) => Ok(place),
                })
                .collect()
        };
        self.keys = self.joins.iter().map(keys).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// What is wrong with a line of text that does not have the header's columns.
    #[inline(always)]
    fn ragged(&self, line: &Line) -> Option<String> {
        let named = self.header.len();
        if line.cells.len() == named {
            return None;
        }
        let extra = line.cells.iter().skip(named).any(|cell| !cell.is_empty());
        let hint = if extra && line.separator == Some(b',') {
            " (a comma inside a value needs quotation marks)"
        } else {
            ""
        };
        (line.separator.is_some() && (extra || line.cells.len() < named)).then(|| {
            format!("the row has {} values, and the header has {named}{hint}", line.cells.len())
        })
    }

    /// Gives a row to `reader`, or says why not.
    #[inline(always)]
    fn offer(
        &self,
        row: &Row,
        line: &Line,
        reader: &mut impl Reader,
    ) -> Result<Option<Reason>, Fault> {
        let first = line.cells.get(0);
        if first.is_empty() && line.cells.iter().all(str::is_empty) {
            return Ok(Some(Reason::Empty));
        }
        if self.header.first().is_some_and(|name| name == first)
            && line.cells.iter().take(self.header.len()).eq(&self.header)
        {
            return Ok(Some(Reason::Header));
        }
        match self.ragged(line) {
            Some(cause) if line.cells.text.contains('\n') => {
                return Err(Fault::Fatal(format!("{cause}; a quotation mark seems to be open")));
            }
            Some(cause) => return Err(Fault::Corrupt(cause)),
            None => {}
        }
        let unmatched = row.joined.iter().position(Option::is_none);
        for (index, (column, test, _)) in self.tests.iter().enumerate() {
            let number = || {
                row.number(*column).map(Some).or_else(|fault| {
                    if let Fault::Blank(_) = fault { Ok(None) } else { Err(fault) }
                })
            };
            let unknown = matches!(self.columns[column.0].1, Place::Joined(join, _) if row.joined[join].is_none());
            if !unknown && !test.holds(row.text(*column), number)? {
                return Ok(Some(Reason::Test(index)));
            }
        }
        if let Some(join) = unmatched {
            let key = self.joins[join].keys.iter().zip(&self.keys[join]);
            let key: Vec<_> = key
                .map(|((_, name), &place)| format!("{name} {}", quoted(row.at(place))))
                .collect();
            return match self.keys[join].iter().any(|&place| super::number::is_blank(row.at(place)))
            {
                true => Ok(Some(Reason::Unmatched(join))),
                false => Err(Fault::Fatal(format!(
                    "{} has no row for {}; add one, or leave these rows out with --where",
                    self.joins[join].name,
                    key.join(", ")
                ))),
            };
        }
        reader.row(row).map(|()| None)
    }

    /// Reads every file.
    pub fn run(&mut self, frames: &Frames, reader: &mut impl Reader) -> Result<(), FileError> {
        let Reading { files, sheet, decimal, missing, skip_corrupt, .. } = self.reading;
        if files.is_empty() {
            return Err(FileError::general("name at least one file, or - for standard input"));
        }
        let names: Vec<String> =
            self.wanted.iter().flat_map(|wanted| wanted.names.clone()).collect();
        let wanted: Vec<&str> = names.iter().map(String::as_str).collect();
        for (file, (path, file_name)) in files.iter().zip(&short_names(files)?).enumerate() {
            let (mut numbers, mut joined, mut sums) = (None, Vec::new(), (0, None));
            let digest = source::read(path, frames, sheet.as_deref(), &wanted, &mut |line| {
                let error = |cause: String| FileError::new(shown(path), cause).at(line.number);
                let Some(numbers) = &numbers else {
                    numbers = Some(RefCell::new(Numbers::new(*decimal, line.separator)));
                    return self.start_file(line, frames, &wanted)?.map_err(error);
                };
                let bare = Row {
                    file,
                    file_name,
                    line: line.number,
                    cells: line.cells,
                    repeats: line.repeats,
                    columns: &[],
                    joins: &[],
                    joined: &[],
                    missing,
                    numbers,
                };
                joined.clear();
                for (index, keys) in self.keys.iter().enumerate() {
                    let (earlier, rest) = self.joins.split_at_mut(index);
                    let so_far = Row { joins: earlier, joined: &joined, ..bare };
                    let found = rest[0].find(keys.iter().map(|&place| so_far.at(place)));
                    joined.push(found);
                }
                let row =
                    Row { columns: &self.columns, joins: &self.joins, joined: &joined, ..bare };
                let reason = match self.offer(&row, line, reader) {
                    Ok(reason) => reason,
                    Err(Fault::Blank(column)) => Some(Reason::Blank(column.0)),
                    Err(Fault::Fatal(cause)) => return Err(error(cause)),
                    Err(Fault::Corrupt(cause)) if !skip_corrupt => {
                        return Err(error(cause + "; --skip-corrupt leaves out such trials"));
                    }
                    Err(Fault::Corrupt(cause)) => {
                        reader.skipped(&row);
                        if self.corrupt.len() < MOST_LISTED {
                            self.corrupt.push(format!(
                                "skipped {}",
                                FileError::new(shown(file_name), cause).at(line.number)
                            ));
                        }
                        Some(Reason::Corrupt)
                    }
                };
                let rows = 1 + line.repeats.map_or(0, Repeats::taken);
                self.rows += rows;
                if let Some(reason) = reason {
                    *self.left_out.entry(reason).or_default() += 1;
                    return Ok(());
                }
                self.used += rows;
                let is_sum = is_sum(line.cells.get(0));
                sums = (sums.0 + u64::from(is_sum) * rows, is_sum.then_some(line.number));
                Ok(())
            })?;
            self.digest = source::digest(self.digest, &digest.to_le_bytes());
            if let (1, Some(line)) = sums {
                return Err(FileError::new(shown(path), "the last row seems to sum up the others; delete it, or leave it out with --where").at(line));
            }
            if let Some((line, cause)) = numbers.and_then(|numbers| numbers.borrow().doubt()) {
                return Err(FileError::new(shown(path), cause).at(line));
            }
        }
        match self.used {
            0 => Err(FileError::new(
                files.iter().take(3).map(|file| shown(file)).collect::<Vec<_>>().join(", "),
                format!(
                    "no row is left to use{}",
                    self.account().map_or(String::new(), |account| format!(": {account}"))
                ),
            )),
            _ => Ok(()),
        }
    }

    fn account(&self) -> Option<String> {
        let reason = |(reason, count): (&Reason, &u64)| match *reason {
            Reason::Empty => format!("{count} empty"),
            Reason::Header => format!("{count} that repeat the header"),
            Reason::Test(test) => format!("{count} that fail --where {}", self.tests[test].2),
            Reason::Blank(column) => format!("{count} with no `{}`", self.columns[column].0),
            Reason::Unmatched(join) => {
                format!("{count} with no `{}` to look up", self.joins[join].keys[0].1)
            }
            Reason::Corrupt => format!("{count} corrupt"),
        };
        let reasons: Vec<_> = self.left_out.iter().map(reason).collect();
        (!reasons.is_empty())
            .then(|| format!("of {} rows, left out {}", self.rows, reasons.join(", ")))
    }

    /// What was left out.
    pub fn notes(&self) -> Vec<String> {
        self.corrupt.iter().cloned().chain(self.account()).collect()
    }

    pub fn digest(&self) -> String {
        format!("{:016x}", self.digest)
    }
}
