//! Where a row has its responses, and the variables that go with each.

use dopatime_tasks::data::{self, Choice, DataLayout, Keyword, KeywordKind, Keywords, Variable};
use dopatime_tasks::same_name;

use super::keywords::{Input, option, split, word, words};
use crate::FileError;
use crate::input::columns::{Column, Columns};
use crate::input::row::is_count;

/// One response in a row. A row of a wide table has several.
pub(super) struct Field {
    pub response: Column,
    /// One for each of the layout's variables.
    pub variables: Vec<Input>,
    /// The number of trials, if the response is a count and a total is named or found.
    pub total: Option<Input>,
}

/// Finds the columns that keywords name.
pub(super) struct Finder<'a> {
    pub columns: &'a mut Columns,
    pub keywords: &'a Keywords,
    pub no_header: bool,
}

impl Finder<'_> {
    pub fn fields(
        &mut self,
        layout: &DataLayout,
        response: data::Column,
    ) -> Result<Vec<Field>, FileError> {
        let names = self.parts(&response.keyword);
        let count = names.len().max(1);
        let mut variables = Vec::new();
        for variable in layout.variables {
            variables.push(self.variable(variable, count)?);
        }
        let totals = match layout.response {
            data::Response::Choice(_) => self.totals(count)?,
            data::Response::Quantity(_) | data::Response::Times => Vec::new(),
        };

        let mut fields = Vec::<Field>::new();
        let option = option(&response.keyword);
        for place in 0..count {
            let response = match names.get(place) {
                Some(name) => self.columns.need(&[name], &option)?,
                None => self.columns.need(response.usual, &option)?,
            };
            if fields.iter().any(|field| field.response == response) {
                let name = self.columns.name(response);
                return Err(FileError::general(format!("{option} names `{name}` twice")));
            }
            let variables = variables.iter().map(|inputs| inputs[place]).collect();
            fields.push(Field { response, variables, total: totals.get(place).copied() });
        }
        Ok(fields)
    }

    /// A keyword's values. Commas separate them, unless a column's name has those commas.
    fn parts(&self, keyword: &Keyword) -> Vec<String> {
        let words = words(self.keywords, keyword);
        match &words[..] {
            [text] if !self.columns.header().iter().any(|name| same_name(name, text)) => {
                split(text)
            }
            _ => words,
        }
    }

    /// What a keyword gives for each of `count` responses. There is none if it was not given.
    fn inputs(&mut self, keyword: &Keyword, count: usize) -> Result<Vec<Input>, FileError> {
        let option = option(keyword);
        let is_wide = count > 1;
        let texts = if is_wide {
            self.parts(keyword)
        } else {
            Vec::from_iter(word(self.keywords, keyword))
        };
        let mut inputs = Vec::new();
        for text in &texts {
            inputs.push(if is_wide || keyword.kind == KeywordKind::NumberOrText {
                Input::number_or_column(text, self.columns, &option, self.no_header && !is_wide)?
            } else {
                Input::Column(self.columns.need(&[text], &option)?)
            });
        }
        match inputs[..] {
            [one] => Ok(vec![one; count]),
            _ if inputs.is_empty() || inputs.len() == count => Ok(inputs),
            _ => Err(FileError::general(format!(
                "{option} has {} values, and must have one, or one for each of the {count} columns of responses",
                inputs.len()
            ))),
        }
    }

    fn variable(&mut self, variable: &Variable, count: usize) -> Result<Vec<Input>, FileError> {
        let data::Column { keyword, usual } = variable.column;
        let inputs = self.inputs(&keyword, count)?;
        if inputs.is_empty() {
            return Ok(vec![Input::Column(self.columns.need(usual, &option(&keyword))?); count]);
        }
        for input in &inputs {
            if let Input::Constant(number) = *input {
                let refused = |error| FileError::general(format!("{}: {error}", option(&keyword)));
                (variable.check)(number).map_err(refused)?;
            }
        }
        Ok(inputs)
    }

    fn totals(&mut self, count: usize) -> Result<Vec<Input>, FileError> {
        match word(self.keywords, &Choice::TOTAL) {
            None => {
                let usual = self.columns.find(&["total"])?;
                Ok(usual.map_or(Vec::new(), |column| vec![Input::Column(column); count]))
            }
            Some(text) if text.eq_ignore_ascii_case("none") => Ok(Vec::new()),
            Some(text) => {
                let totals = self.inputs(&Choice::TOTAL, count)?;
                if totals.iter().any(|total| matches!(*total, Input::Constant(n) if !is_count(n))) {
                    return Err(FileError::general(format!(
                        "--total must be a column, or a count from 0 to 10^9, but is {text}"
                    )));
                }
                Ok(totals)
            }
        }
    }
}
