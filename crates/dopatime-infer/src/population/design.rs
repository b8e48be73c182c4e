//! Who the subjects are, which groups their cells are in, and which effects those have.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::Formula;
use super::coding::{Coding, Variable};
use super::formula::MAX_CROSSED;

/// The most subjects in a population.
pub const MAX_SUBJECTS: usize = 20_000;
/// The most cells in a population.
pub const MAX_CELLS: usize = 100_000;
/// The most effects on one parameter, with its mean. By default there is one for each group.
pub const MAX_EFFECTS: usize = 200;

/// A design that cannot be fitted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DesignError {
    /// It is too large.
    #[error("a population may have {limit} {what}, and this one has {found}")]
    TooLarge {
        /// What there are too many of.
        what: &'static str,
        /// How many there may be.
        limit: usize,
        /// How many there are.
        found: usize,
    },
    /// It has no cells.
    #[error("no subject has usable trials")]
    Empty,
    /// The formula names a column that is not a factor or a covariate.
    #[error("the formula has `{0}`, which is not a factor or a covariate")]
    Unknown(String),
    /// A covariate has a value that is not a number.
    #[error("the covariate `{column}` has `{value}`, which is not a number")]
    NotANumber {
        /// Its column.
        column: String,
        /// The value.
        value: String,
    },
    /// The data cannot tell a term from the others.
    #[error("the term `{term}` cannot be estimated, as {cause}")]
    Inestimable {
        /// The term.
        term: String,
        /// Why not.
        cause: String,
    },
}

pub(super) fn at_most(limit: usize, what: &'static str, found: usize) -> Result<(), DesignError> {
    if found <= limit { Ok(()) } else { Err(DesignError::TooLarge { what, limit, found }) }
}

/// What a [`Column`] is to the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// It divides cells into groups. These are its levels, in order; some may have no cell.
    Factor(Vec<String>),
    /// It is a number, and has a slope if the formula names it.
    Covariate,
}

/// Something that is known of every cell.
#[derive(Clone, Debug)]
pub struct Column<'a> {
    /// Its name.
    pub name: &'a str,
    /// What it is to the model.
    pub role: Role,
    /// Its value in each cell.
    pub values: Vec<&'a str>,
}

/// A factor of a [`Design`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Factor {
    /// Its name.
    pub name: String,
    /// Its levels that have cells, in order.
    pub levels: Vec<String>,
    /// Whether every subject has only one of those.
    pub between: bool,
    /// Whether any term of the model has it.
    pub has_effect: bool,
    /// Each cell's level.
    pub(super) of_cell: Vec<usize>,
}

/// The cells with the same level of every factor.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// Its level of each factor.
    pub levels: Vec<usize>,
    /// Its cells.
    pub cells: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Subject {
    pub cells: Vec<usize>,
    /// Which of the design's spreads its deviation has.
    pub spread: usize,
}

/// The structure of a population.
#[derive(Clone, Debug)]
pub struct Design {
    factors: Vec<Factor>,
    groups: Vec<Group>,
    subject_of_cell: Vec<usize>,
    pub(super) subjects: Vec<Subject>,
    /// The levels that name each SD between subjects. With one subject there is none.
    pub(super) spreads: Vec<String>,
    /// Whether cells have deviations of their own.
    pub(super) has_within: bool,
    pub(super) coding: Coding,
    crossed: bool,
}

impl Design {
    /// So many subjects, with one cell each and no effects.
    pub fn one_group(subjects: usize) -> Result<Self, DesignError> {
        Self::new(&Vec::from_iter(0..subjects), &[], None)
    }

    /// The means, effects and standard deviations of a model with so many `free` parameters.
    pub fn parameter_count(&self, free: usize) -> u32 {
        (free * self.value_count()) as u32
    }

    /// The design of cells that have these `subjects` and `columns`. A subject is any value that
    /// tells it from the others. Without a `formula`, every group has its own mean.
    pub fn new<S: Eq + std::hash::Hash>(
        subjects: &[S],
        columns: &[Column],
        formula: Option<&Formula>,
    ) -> Result<Self, DesignError> {
        if subjects.is_empty() {
            return Err(DesignError::Empty);
        }
        let mut cells_of = IndexMap::<&S, Vec<usize>>::new();
        let mut subject_of_cell = Vec::with_capacity(subjects.len());
        for (cell, subject) in subjects.iter().enumerate() {
            let entry = cells_of.entry(subject);
            subject_of_cell.push(entry.index());
            entry.or_default().push(cell);
        }
        let cells_of: Vec<Vec<usize>> = cells_of.into_values().collect();
        at_most(MAX_SUBJECTS, "subjects", cells_of.len())?;
        at_most(MAX_CELLS, "cells", subjects.len())?;

        let factors: Vec<_> =
            columns.iter().filter_map(|column| factor(column, &cells_of, formula)).collect();
        let groups = groups(&factors, subjects.len());
        at_most(MAX_EFFECTS, "groups", groups.len())?;
        let (coding, crossed) = match formula {
            Some(formula) => (named_terms(formula, columns, &factors, subjects.len())?, true),
            None => default_terms(&factors, &groups, subjects.len())?,
        };

        // One subject's deviations could not be told from the mean, so it has none.
        let several = cells_of.len() > 1;
        let has_within = several && cells_of.len() < subjects.len();
        let (spreads, subjects) = spreads(&factors, cells_of);
        let spreads = if several { spreads } else { Vec::new() };
        Ok(Self {
            factors,
            groups,
            subject_of_cell,
            subjects,
            spreads,
            has_within,
            coding,
            crossed,
        })
    }

    /// Its factors.
    pub fn factors(&self) -> &[Factor] {
        &self.factors
    }

    /// Its groups, in the order of their levels.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// False if the default terms could not be estimated, as some combinations of levels have no
    /// cells. Each group then has an effect of its own.
    pub fn is_crossed(&self) -> bool {
        self.crossed
    }

    /// The number of cells.
    pub fn cell_count(&self) -> usize {
        self.subject_of_cell.len()
    }

    /// The numbers of the subjects who have these cells.
    pub fn subjects_of(&self, cells: &[usize]) -> Vec<usize> {
        let subjects: IndexSet<usize> =
            cells.iter().map(|&cell| self.subject_of_cell[cell]).collect();
        subjects.into_iter().collect()
    }

    /// The number of effects on one parameter, with its mean.
    pub(super) fn width(&self) -> usize {
        self.coding.width
    }

    /// What each effect counts for in a cell.
    #[inline]
    pub(super) fn row(&self, cell: usize) -> &[f64] {
        self.coding.row(cell)
    }

    /// The population values that each free parameter has.
    pub(super) fn value_count(&self) -> usize {
        self.width() + self.spreads.len() + usize::from(self.has_within)
    }
}

fn same_column(a: &str, b: &str) -> bool {
    let plain = |name: &str| name.trim().to_lowercase().replace([' ', '-'], "_");
    plain(a) == plain(b)
}

fn factor(column: &Column, cells_of: &[Vec<usize>], formula: Option<&Formula>) -> Option<Factor> {
    let Role::Factor(order) = &column.role else { return None };
    let present: IndexSet<&str> = column.values.iter().copied().collect();
    let ordered = order.iter().map(String::as_str).filter(|level| present.contains(level));
    let levels: IndexSet<&str> = ordered.chain(present.iter().copied()).collect();
    let of_cell: Vec<usize> =
        column.values.iter().filter_map(|value| levels.get_index_of(value)).collect();
    let has_one_level =
        |cells: &Vec<usize>| cells.iter().all(|&cell| of_cell[cell] == of_cell[cells[0]]);
    let is_named =
        |formula: &Formula| formula.columns().iter().any(|name| same_column(name, column.name));
    Some(Factor {
        name: column.name.into(),
        between: cells_of.iter().all(has_one_level),
        has_effect: levels.len() > 1 && formula.is_none_or(is_named),
        levels: levels.into_iter().map(Into::into).collect(),
        of_cell,
    })
}

fn groups(factors: &[Factor], cells: usize) -> Vec<Group> {
    let mut groups = BTreeMap::<Vec<usize>, Vec<usize>>::new();
    for cell in 0..cells {
        groups
            .entry(factors.iter().map(|factor| factor.of_cell[cell]).collect())
            .or_default()
            .push(cell);
    }
    groups.into_iter().map(|(levels, cells)| Group { levels, cells }).collect()
}

/// A spread for each combination of the factors that are between subjects, and the subjects.
fn spreads(factors: &[Factor], cells_of: Vec<Vec<usize>>) -> (Vec<String>, Vec<Subject>) {
    let between = || factors.iter().filter(|factor| factor.between && factor.levels.len() > 1);
    let levels =
        |cells: &Vec<usize>| Vec::from_iter(between().map(|factor| factor.of_cell[cells[0]]));
    let mut combinations: IndexSet<Vec<usize>> = cells_of.iter().map(levels).collect();
    combinations.sort();
    let name = |levels: &Vec<usize>| {
        Vec::from_iter(between().zip(levels).map(|(factor, &level)| &*factor.levels[level]))
            .join(":")
    };
    let subject =
        |cells| Subject { spread: combinations.get_index_of(&levels(&cells)).unwrap_or(0), cells };
    (combinations.iter().map(name).collect(), cells_of.into_iter().map(subject).collect())
}

fn named_terms(
    formula: &Formula,
    columns: &[Column],
    factors: &[Factor],
    cells: usize,
) -> Result<Coding, DesignError> {
    let mut variables = Vec::new();
    let mut places = IndexSet::new();
    let mut variable_of_name = Vec::new();
    for name in formula.columns() {
        let found = columns.iter().position(|column| same_column(name, column.name));
        let place = found.ok_or_else(|| DesignError::Unknown(name.clone()))?;
        let (variable, is_new) = places.insert_full(place);
        variable_of_name.push(variable);
        if is_new {
            variables.push(
                match factors.iter().find(|factor| factor.name == columns[place].name) {
                    Some(factor) => Variable::factor(factor),
                    None => Variable::covariate(&columns[place])?,
                },
            );
        }
    }
    let term = |names: &Vec<usize>| names.iter().map(|&name| variable_of_name[name]).collect();
    Coding::new(&variables, formula.terms().iter().map(term).collect(), cells)
}

/// Every factor with all their interactions, and whether the data allow that. If not, one factor
/// whose levels are the groups.
fn default_terms(
    factors: &[Factor],
    groups: &[Group],
    cells: usize,
) -> Result<(Coding, bool), DesignError> {
    let varied: Vec<&Factor> = factors.iter().filter(|factor| factor.has_effect).collect();
    let combinations =
        varied.iter().fold(1_usize, |all, factor| all.saturating_mul(factor.levels.len()));
    if combinations == groups.len() && varied.len() <= MAX_CROSSED {
        let variables: Vec<_> = varied.into_iter().map(Variable::factor).collect();
        return Ok((Coding::new(&variables, vec![(0..variables.len()).collect()], cells)?, true));
    }
    Ok((Coding::new(&[Variable::groups(factors, groups, cells)], vec![vec![0]], cells)?, false))
}
