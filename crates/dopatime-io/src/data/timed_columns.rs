//! Where a table has the times of responses, and the trials that they are in.

use dopatime_tasks::data::{Keywords, Response, Trials};

use super::keywords::{Input, word, words};
use crate::FileError;
use crate::input::columns::{Column, Columns};
use crate::input::labels::tidy;
use crate::input::number::loose;
use crate::input::reading::Reading;
use crate::input::row::{Fault, Row};

#[derive(Clone, Copy)]
enum Length {
    Given(Input),
    /// This many times the interval.
    Intervals(f64),
}

pub(super) struct TimedColumns {
    pub time: Column,
    interval: Option<Input>,
    length: Length,
    /// The columns that name a trial.
    pub naming: Vec<Column>,
    /// The last of those, which numbers trials. Without it, each line is a trial.
    pub trial: Option<Column>,
    /// Whether the file is part of a trial's name.
    several_files: bool,
}

impl TimedColumns {
    pub fn new(
        keywords: &Keywords,
        columns: &mut Columns,
        reading: &Reading,
    ) -> Result<Self, FileError> {
        let time = word(keywords, &Response::TIME);
        let time = columns.need(&[time.as_deref().unwrap_or("time")], "--time")?;
        let interval = find_interval(keywords, columns, reading.no_header)?;
        let length = find_length(keywords, columns, reading.no_header)?;
        if matches!(length, Length::Intervals(_)) && interval.is_none() {
            let cause = "--trial-length is a multiple of the interval, so give that or its column with --interval";
            return Err(FileError::general(cause));
        }

        let mut naming = Vec::new();
        for name in words(keywords, &Response::TRIAL) {
            naming.push(columns.need(&[&name], "--trial")?);
        }
        let mut trial = naming.last().copied();
        if naming.is_empty() {
            trial = columns.find(&["trial"])?;
            naming.extend(columns.find(&["group"])?);
            naming.extend(columns.find(&["subject"])?);
            naming.extend(trial);
        }
        Ok(Self { time, interval, length, naming, trial, several_files: reading.files.len() > 1 })
    }

    /// The column of trials' lengths, if there is one.
    pub fn length_column(&self) -> Option<Column> {
        match self.length {
            Length::Given(input) => input.column(),
            Length::Intervals(_) => None,
        }
    }

    /// The column of intervals, if there is one.
    pub fn interval_column(&self) -> Option<Column> {
        self.interval?.column()
    }

    /// A row's interval, if that is known.
    pub fn interval(&self, row: &Row) -> Result<Option<f64>, Fault> {
        let Some(input) = self.interval else { return Ok(None) };
        let interval = input.number(row)?;
        match input.column() {
            Some(column) if interval <= 0.0 => {
                Err(row.corrupt(column, ", and an interval must be above 0"))
            }
            _ => Ok(Some(interval)),
        }
    }

    /// The length of the trial of a row that has this `interval`.
    pub fn length(&self, row: &Row, interval: Option<f64>) -> Result<f64, Fault> {
        match self.length {
            Length::Given(input) => input.number(row),
            Length::Intervals(multiple) => Ok(multiple * interval.unwrap_or(1.0)),
        }
    }

    /// What tells a row's trial from the others of its set.
    pub fn name(&self, row: &Row) -> Vec<String> {
        let file = self.several_files.then(|| row.file_name.into());
        let values = self.naming.iter().map(|&column| tidy(row.text(column)));
        let line = self.trial.is_none().then(|| row.line_number().to_string());
        file.into_iter().chain(values).chain(line).collect()
    }

    /// The headings of a [`name`](Self::name)'s values.
    pub fn headings(&self, columns: &Columns) -> Vec<String> {
        let file = self.several_files.then_some("file");
        let named = self.naming.iter().map(|&column| columns.name(column));
        let line = self.trial.is_none().then_some("line");
        file.into_iter().chain(named).chain(line).map(Into::into).collect()
    }
}

fn find_interval(
    keywords: &Keywords,
    columns: &mut Columns,
    no_header: bool,
) -> Result<Option<Input>, FileError> {
    let Some(text) = word(keywords, &Response::INTERVAL) else {
        return Ok(columns.find(&["interval"])?.map(Input::Column));
    };
    match Input::number_or_column(&text, columns, "--interval", no_header)? {
        Input::Constant(interval) if !(1e-12..=1e12).contains(&interval) => {
            Err(FileError::general(format!("--interval must be from 1e-12 to 1e12, but is {text}")))
        }
        input => Ok(Some(input)),
    }
}

fn find_length(
    keywords: &Keywords,
    columns: &mut Columns,
    no_header: bool,
) -> Result<Length, FileError> {
    let text = word(keywords, &Response::TRIAL_LENGTH).unwrap_or("trial_length".into());
    if let Some(multiple) = text.strip_suffix(['x', 'X', '×']).and_then(|rest| loose(rest.trim()))
    {
        return match multiple > 0.0 {
            true => Ok(Length::Intervals(multiple)),
            false => {
                Err(FileError::general(format!("--trial-length must be above 0, but is {text}")))
            }
        };
    }
    let option = "--trial-length, which takes a number, a column or a multiple such as 3x";
    let input = Input::number_or_column(&text, columns, option, no_header)?;
    if let Input::Constant(length) = input {
        Trials::default().begin(length).map_err(FileError::general)?;
    }
    Ok(Length::Given(input))
}
