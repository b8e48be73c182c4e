//! The simulator's own trials, read as a fit would read them from a file.

use dopatime_runner::{Options, Subject};
use dopatime_tasks::data::{Column, DataLayout, Observation, Observations, Response, Trials};
use dopatime_tasks::{Batch, Datum, Stopped, Table};

use super::{SimulatedSet, Source, TrueValue, condition_of_sets};
use crate::FitError;

/// The places of a layout's columns in one of the simulator's tables.
enum Places {
    Rows { variables: Vec<usize>, response: usize },
    Times { trial: usize, length: usize, time: usize },
}

impl Places {
    fn find(layout: &DataLayout, table: &Table) -> Option<Self> {
        let named = |name: &str| table.columns.iter().position(|column| *column == name);
        let place = |column: Column| column.usual.iter().find_map(|name| named(name));
        let response = match layout.response {
            Response::Choice(choice) => choice.column,
            Response::Quantity(column) => column,
            Response::Times => {
                return Some(Self::Times {
                    trial: named(Response::TRIAL.name)?,
                    length: named(Response::TRIAL_LENGTH.name)?,
                    time: named(Response::TIME.name)?,
                });
            }
        };
        let variables = layout.variables.iter().map(|variable| place(variable.column));
        Some(Self::Rows {
            variables: variables.collect::<Option<_>>()?,
            response: place(response)?,
        })
    }
}

/// A subject's trials in these conditions.
pub(crate) fn simulated_observations(
    source: &Source,
    subject: &Subject,
    conditions: &[u32],
    options: &Options,
) -> Result<Observations, FitError> {
    let mut tables = source.cell.settings.task().tables.iter();
    let (table, places) = tables
        .find_map(|table| Some((table.name, Places::find(&source.task.layout, table)?)))
        .ok_or(FitError::ForeignData)?;
    let trace = |take: &mut dyn FnMut(&[Datum])| {
        options.with_context(|context| {
            for &condition in conditions {
                let batch = Batch::whole(&*subject.model, subject.key, condition);
                subject.model.trace(table, &batch, context, &mut |row| {
                    take(row);
                    Ok::<_, Stopped>(())
                })?;
            }
            Ok(())
        })
    };
    match places {
        Places::Rows { variables, response } => {
            let mut rows = Vec::new();
            trace(&mut |row| {
                rows.push(Observation {
                    variables: variables.iter().filter_map(|&place| row[place].number()).collect(),
                    response: row[response].number(),
                    trials: 1,
                    session: 0,
                });
            })?;
            Ok(Observations::Rows(rows))
        }
        Places::Times { trial, length, time } => {
            let mut trials = Trials::default();
            let mut current = Datum::Empty;
            trace(&mut |row| {
                if let Datum::Whole(number) = row[trial]
                    && current != Datum::Whole(number)
                {
                    current = Datum::Whole(number);
                    trials.begin(row[length].number().unwrap_or(1.0)).expect("a trial has a step");
                }
                // A trial with no response has one row, with no time.
                if let Some(time) = row[time].number() {
                    _ = trials.respond(time);
                }
            })?;
            Ok(Observations::Times { trials, names: Default::default() })
        }
    }
}

/// A subject's sets. Their true values are those of the simulator's parameters.
pub(crate) fn simulated_sets(
    source: &Source,
    subject: &Subject,
    options: &Options,
) -> Result<Vec<SimulatedSet>, FitError> {
    let settings = &source.cell.settings;
    let mut truth = Vec::new();
    for parameter in settings.task().parameters.iter().filter(|parameter| parameter.can_vary()) {
        let name = parameter.name;
        truth.extend(subject.value(name, settings).map(|value| TrueValue { name, value }));
    }
    let set = |condition, conditions: &[u32]| {
        let observations = simulated_observations(source, subject, conditions, options)?;
        Ok(SimulatedSet { condition, observations, truth: truth.clone() })
    };
    let conditions = subject.model.conditions();
    match condition_of_sets(source.task, settings.task()) {
        Some(_) => conditions.iter().map(|&condition| set(condition, &[condition])).collect(),
        None => Ok(vec![set(0, conditions)?]),
    }
}

/// The one set of a subject who follows a fitted model.
pub(super) fn followed_set(
    source: &Source,
    subject: &Subject,
    options: &Options,
) -> Result<SimulatedSet, FitError> {
    let settings = subject.settings(&source.cell.settings);
    let mut set = simulated_sets(source, subject, options)?.swap_remove(0);
    if source.model.is_some() {
        let derived = source.task.planning.following().derived_values(&settings);
        set.truth.retain(|truth| derived.iter().all(|other| other.name != truth.name));
        set.truth.extend(derived);
    }
    if let Observations::Times { trials, .. } = &mut set.observations {
        trials.set_interval(settings.get("interval")?.number());
    }
    Ok(set)
}
