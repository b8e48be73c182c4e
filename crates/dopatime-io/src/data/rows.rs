//! Data with a row for each trial or count: choices and quantities.

use std::collections::hash_map::Entry;

use dopatime_tasks::data::{
    self, DataLayout, Dataset, Keywords, Observation, Observations, Order, Response,
};
use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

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
    /// The current row's observation in each field. None is used if any is corrupt.
    pending: Vec<Observation>,
    /// The places of the current row's fields that lack a value.
    blank_fields: Vec<usize>,
    /// The trials that are kept with no response.
    unanswered: u64,
    /// The empty cells in rows of a wide table that have other responses.
    empty_cells: u64,
}

impl Rows<'_> {
    fn are_counts(&self) -> bool {
        self.answers.as_ref().is_some_and(|answers| answers.are_counts(&self.fields[0]))
    }

    /// Takes a step in each field that is still in use. A blank puts its field out of use, and it
    /// is the row's fault if no field is left.
    #[inline]
    fn in_each_field(
        &mut self,
        step: impl Fn(&mut Self, usize) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        for place in 0..self.fields.len() {
            if self.blank_fields.contains(&place) {
                continue;
            }
            match step(self, place) {
                Err(Fault::Blank(_)) if self.blank_fields.len() + 1 < self.fields.len() => {
                    self.blank_fields.push(place);
                    self.pending[place].trials = 0;
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    #[inline]
    fn read_variables(&mut self, row: &Row, place: usize) -> Result<(), Fault> {
        let values = self.pending[place].variables.iter_mut();
        for (value, input) in values.zip(&self.fields[place].variables) {
            *value = input.number(row)?;
        }
        Ok(())
    }

    /// Reads a field's response, and then checks its variables, which matter only if it is used.
    #[inline]
    fn read_response(&mut self, row: &Row, place: usize) -> Result<(), Fault> {
        let keeps_blanks = self.sequence.is_some() && !self.are_counts();
        let field = &self.fields[place];
        let observation = &mut self.pending[place];
        observation.trials = 1;
        let response = match &mut self.answers {
            Some(answers) => answers.read(row, field).map(|tally| {
                observation.trials = tally.trials;
                tally.yeses as f64
            }),
            None => row.response(field.response).and_then(|_| row.number(field.response)),
        };
        observation.response = match response {
            Ok(response) => Some(response),
            Err(Fault::Blank(blank)) if keeps_blanks && blank == field.response => None,
            Err(fault) => return Err(fault),
        };
        for (place, variable) in self.layout.variables.iter().enumerate() {
            if let Some(column) = field.variables[place].column() {
                let checked = (variable.check)(observation.variables[place]);
                checked.map_err(|error| row.corrupt(column, format!(": {error}")))?;
            }
        }
        Ok(())
    }

    /// Gives the pending observations their session, and refuses a trial that has been before.
    fn put_in_sequence(&mut self, row: &Row, set: usize) -> Result<(), Fault> {
        let are_counts = self.are_counts();
        let Some(sequence) = &mut self.sequence else { return Ok(()) };
        let session = sequence.session.map(|column| row.text(column));
        let session = sequence.sessions.number([row.file_name].into_iter().chain(session)) as u32;
        self.pending.iter_mut().for_each(|observation| observation.session = session);

        let trial = sequence.trial.filter(|&trial| !are_counts && !row.text(trial).is_empty());
        let Some((trial, observation)) = trial.zip(self.pending.iter().find(|one| one.trials > 0))
        else {
            return Ok(());
        };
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
        self.blank_fields.clear();
        self.in_each_field(|rows, place| rows.read_variables(row, place))?;
        // A row with no label, such as a practice trial's, may have any response.
        let set = self.sorter.sort(row)?;
        self.in_each_field(|rows, place| rows.read_response(row, place))?;
        self.put_in_sequence(row, set)?;
        self.empty_cells += self.blank_fields.len() as u64;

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
    // Where a task allows pooling, trials' numbers may start again, as they do in many labs' blocks.
    let may_pool = layout.subjects.is_none();
    let sequence = match layout.order {
        Order::Ignored => None,
        Order::Kept => Some(Sequence {
            session: columns.find(&["session"])?,
            sessions: Combinations::new(2),
            trial: columns.find(&["trial"])?.filter(|_| !may_pool),
            first_trials: HashMap::default(),
        }),
    };
    let variables = fields.iter().flat_map(|field| &field.variables);
    let variables: Vec<_> = variables.filter_map(|input| input.column()).collect();
    let labelling = Labelling::new(selection, layout, keywords, columns, &variables, None)?;
    let sorter = Sorter::new(labelling, columns, selection)?;

    let variables = smallvec![0.0; layout.variables.len()];
    let pending =
        vec![Observation { variables, response: None, trials: 0, session: 0 }; fields.len()];
    let mut rows = Rows {
        layout,
        fields,
        answers,
        sequence,
        sorter,
        pending,
        blank_fields: Vec::new(),
        unanswered: 0,
        empty_cells: 0,
    };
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
