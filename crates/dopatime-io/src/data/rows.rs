//! Data with a row for each trial or count: choices and quantities.

use std::collections::hash_map::Entry;

use dopatime_tasks::data::{
    self, DataLayout, Dataset, Keywords, Observation, Observations, Order, Response,
};
use foldhash::HashMap;
use smallvec::SmallVec;

use super::Selection;
use super::answers::Answers;
use super::fields::{Field, Finder};
use super::keywords::option;
use super::pool::Pool;
use super::selection::Labelling;
use super::sorter::Sorter;
use crate::FileError;
use crate::input::columns::Column;
use crate::input::labels::Combinations;
use crate::input::row::{Fault, Row};
use crate::input::scan::{Reader, Scan};

/// The trials of one sitting that have the same variables.
#[derive(PartialEq, Eq, Hash)]
struct Block {
    set: usize,
    session: u32,
    variable_bits: SmallVec<[u64; 2]>,
}

/// What is needed to keep trials in the order of testing.
struct Sequence {
    /// A column that tells a file's sittings apart.
    session: Option<Column>,
    /// Numbers each file, or each session of each file.
    sessions: Combinations,
    trial: Option<Column>,
    /// The number of each block's first trial, which must not come again.
    first_trials: HashMap<Block, Box<str>>,
}

struct Rows<'a> {
    layout: &'a DataLayout,
    fields: Vec<Field>,
    /// How choices are read. Quantities need nothing.
    answers: Option<Answers>,
    sequence: Option<Sequence>,
    sorter: Sorter<Pool>,
    /// The current row's observations, none of which is used unless all can be read.
    pending: Vec<Observation>,
    /// The trials that are kept with no response.
    unanswered: u64,
    /// The empty cells in rows of a wide table that have other responses.
    empty_cells: u64,
}

impl Rows<'_> {
    fn are_counts(&self) -> bool {
        self.answers.as_ref().is_some_and(|answers| answers.are_counts(&self.fields[0]))
    }

    /// Reads the field at a place in a row.
    #[inline]
    fn observe(&mut self, row: &Row, place: usize) -> Result<Observation, Fault> {
        let field = &self.fields[place];
        let mut observation =
            Observation { variables: SmallVec::new(), response: None, trials: 1, session: 0 };
        for input in &field.variables {
            observation.variables.push(input.number(row)?);
        }
        let response = match &mut self.answers {
            Some(answers) => answers.read(row, field).map(|tally| {
                observation.trials = tally.trials;
                tally.yeses as f64
            }),
            None => row.response(field.response).and_then(|_| row.number(field.response)),
        };
        observation.response = match response {
            Ok(response) => Some(response),
            Err(Fault::Blank(blank))
                if blank == field.response && self.sequence.is_some() && !self.are_counts() =>
            {
                None
            }
            Err(fault) => return Err(fault),
        };
        for (place, variable) in self.layout.variables.iter().enumerate() {
            if let Some(column) = field.variables[place].column() {
                let checked = (variable.check)(observation.variables[place]);
                checked.map_err(|error| row.corrupt(column, format!(": {error}")))?;
            }
        }
        Ok(observation)
    }

    /// Gives the pending observations their session, and refuses a trial that has been before.
    fn put_in_sequence(&mut self, row: &Row, set: usize) -> Result<(), Fault> {
        let are_counts = self.are_counts();
        let Some(sequence) = &mut self.sequence else { return Ok(()) };
        let session = sequence.session.map_or("", |column| row.text(column));
        let session = sequence.sessions.number([row.file_name, session]) as u32;
        self.pending.iter_mut().for_each(|observation| observation.session = session);

        let trial = sequence.trial.filter(|&trial| !are_counts && !row.text(trial).is_empty());
        let Some((trial, observation)) = trial.zip(self.pending.first()) else { return Ok(()) };
        let variable_bits = observation.variables.iter().map(|value| value.to_bits()).collect();
        match sequence.first_trials.entry(Block { set, session, variable_bits }) {
            Entry::Vacant(block) => _ = block.insert(row.text(trial).into()),
            Entry::Occupied(block) if **block.get() == *row.text(trial) => {
                let subjects = self.layout.subjects.map(|column| option(&column.keyword));
                let subjects = subjects.unwrap_or("--subject".into());
                return Err(row.fatal(trial, format!(
                    " again for the same kind of trial, as if subjects or sessions were merged; name the columns that tell them apart with {subjects} or --by"
                )));
            }
            Entry::Occupied(_) => {}
        }
        Ok(())
    }
}

impl Reader for Rows<'_> {
    #[inline]
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        self.pending.clear();
        let mut blank = None;
        for place in 0..self.fields.len() {
            match self.observe(row, place) {
                Ok(observation) => self.pending.push(observation),
                Err(Fault::Blank(column)) => blank = blank.or(Some(column)),
                Err(fault) => return Err(fault),
            }
        }
        if let Some(blank) = blank.filter(|_| self.pending.is_empty()) {
            self.sorter.remember_unused(row);
            return Err(Fault::Blank(blank));
        }
        let set = self.sorter.sort(row)?;
        self.put_in_sequence(row, set)?;
        self.empty_cells += (self.fields.len() - self.pending.len()) as u64;

        let adds_up = self.answers.is_some() && self.sequence.is_none();
        let pool = self.sorter.data(set);
        for observation in self.pending.iter().filter(|observation| observation.trials > 0) {
            self.unanswered += u64::from(observation.response.is_none());
            if adds_up { pool.add(observation) } else { pool.push(observation.clone()) }
        }
        Ok(())
    }
}

pub(super) fn read(
    mut scan: Scan,
    layout: &DataLayout,
    response: data::Column,
    keywords: &Keywords,
    selection: &Selection,
) -> Result<Dataset, FileError> {
    let columns = &mut scan.columns;
    let no_header = selection.reading.no_header;
    let fields = Finder { columns, keywords, no_header }.fields(layout, response)?;
    let answers = match layout.response {
        Response::Choice(choice) => {
            Some(Answers::new(choice, &fields, keywords, columns, no_header)?)
        }
        Response::Quantity(_) | Response::Times => None,
    };
    let sequence = match layout.order {
        Order::Ignored => None,
        Order::Kept => Some(Sequence {
            session: columns.find(&["session"])?,
            sessions: Combinations::new(2),
            trial: columns.find(&["trial"])?,
            first_trials: HashMap::default(),
        }),
    };
    let variables = fields.iter().flat_map(|field| &field.variables);
    let variables: Vec<_> = variables.filter_map(|input| input.column()).collect();
    let labelling = Labelling::new(selection, layout, keywords, columns, &variables, None)?;
    let sorter = Sorter::new(labelling, columns, selection)?;

    let pending = Vec::new();
    let mut rows =
        Rows { layout, fields, answers, sequence, sorter, pending, unanswered: 0, empty_cells: 0 };
    let mut scanned = scan.run(&mut rows)?;
    if let Some(answers) = &rows.answers {
        answers.check(&scanned.columns)?;
    }
    if rows.unanswered > 0 {
        let name = scanned.columns.name(rows.fields[0].response);
        scanned.notes.push(format!(
            "{} trial(s) with no `{name}` keep their place in the order, with no response",
            rows.unanswered
        ));
    }
    if rows.empty_cells > 0 {
        let cells = rows.empty_cells;
        scanned.notes.push(format!("{cells} empty cell(s) in rows that have others are left out"));
    }
    rows.sorter.finish(scanned, |pool| pool.finish().map(Observations::Rows))
}
