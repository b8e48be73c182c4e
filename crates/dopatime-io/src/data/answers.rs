//! Answers that are yes or no: one trial's, or a count over several.

use dopatime_tasks::data::{Choice, Keywords};

use super::codes::{Code, Codes};
use super::fields::Field;
use super::keywords::Input;
use crate::FileError;
use crate::input::columns::{Column, Columns};
use crate::input::row::{Fault, Row};

/// So many yeses in so many trials.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub yeses: u64,
    pub trials: u64,
}

pub(super) struct Answers {
    codes: Codes,
    /// The column of counts of no, if those stand in for a total.
    noes: Option<Column>,
    /// A column that was taken for totals by its name alone, and may hold something else.
    guessed_total: Option<Column>,
    /// The greatest count, and the greatest total.
    most: Tally,
}

impl Answers {
    pub fn new(
        choice: Choice,
        fields: &[Field],
        keywords: &Keywords,
        columns: &mut Columns,
        no_header: bool,
    ) -> Result<Self, FileError> {
        let codes = Codes::new(choice, keywords, columns, no_header)?;
        let noes = match fields {
            [Field { response, total: None, .. }] => {
                counts_of_no(choice, *response, &codes, columns)?
            }
            _ => None,
        };
        let total = fields.first().and_then(|field| field.total?.column());
        let guessed_total = total.filter(|_| keywords.get(&Choice::TOTAL).is_none());
        Ok(Self { codes, noes, guessed_total, most: Tally::default() })
    }

    pub fn are_counts(&self, field: &Field) -> bool {
        field.total.is_some() || self.noes.is_some()
    }

    #[inline]
    pub fn read(&mut self, row: &Row, field: &Field) -> Result<Tally, Fault> {
        if !self.are_counts(field) {
            return Ok(Tally { yeses: self.codes.is_yes(row, field.response)?.into(), trials: 1 });
        }
        row.response(field.response)?;
        let yeses = row.count(field.response)?;
        let trials = match (field.total, self.noes) {
            (Some(Input::Column(total)), _) => row.count(total)?,
            (Some(Input::Constant(total)), _) => total as u64,
            (None, noes) => yeses + noes.map_or(Ok(0), |noes| row.count(noes))?,
        };
        if yeses > trials {
            let rest = format!(
                ", which is more than the total of {trials}; it must be a count, not a percentage"
            );
            return Err(row.fatal(field.response, rest));
        }
        self.most =
            Tally { yeses: self.most.yeses.max(yeses), trials: self.most.trials.max(trials) };
        Ok(Tally { yeses, trials })
    }

    /// Refuses single trials that were taken for counts, because some other column is called `total`.
    pub fn check(&self, columns: &Columns) -> Result<(), FileError> {
        let Some(total) =
            self.guessed_total.filter(|_| self.most.yeses == 1 && self.most.trials > 2)
        else {
            return Ok(());
        };
        let total = columns.name(total);
        Err(FileError::general(format!(
            "no answer is above 1, yet there is a column `{total}`; pass --total {total} if rows are counts, or --total none if they are single trials"
        )))
    }
}

/// The column such as `n_short` that goes with a `response` such as `n_long`. A column that is named
/// after one answer counts that answer, and holds no codes.
fn counts_of_no(
    choice: Choice,
    response: Column,
    codes: &Codes,
    columns: &mut Columns,
) -> Result<Option<Column>, FileError> {
    let Some([no, yes]) = choice.naming else { return Ok(None) };
    let name = columns.name(response).to_lowercase();
    if !name.contains(yes.name) || name.contains(no.name) {
        return Ok(None);
    }
    match (&codes.no, &codes.yes) {
        (Some(Code::In(noes)), None) => Ok(Some(*noes)),
        (None, None) => columns.find(&[&name.replace(yes.name, no.name)]),
        _ => Ok(None),
    }
}
