//! A model's terms as columns of numbers.
//!
//! A factor of n levels has n − 1 orthonormal columns that each sum to zero. Independent normal
//! weights on those are normal effects that are conditioned to sum to zero. A covariate is centred,
//! and divided by its SD.

use std::collections::BTreeSet;

use nalgebra::{Cholesky, DMatrix, DVectorView};

use super::design::{Column, DesignError, Factor, Group, MAX_EFFECTS, at_most};
use crate::stats::Moments;

/// A factor or a covariate.
pub(super) struct Variable {
    name: String,
    /// What is reported of it: the effect of each level, or the slope for each unit.
    effects: Vec<Effect>,
    values: CellValues,
}

enum CellValues {
    /// Each cell's place among the effects.
    Levels(Vec<usize>),
    /// Each cell's distance from the mean, in standard deviations.
    Scores(Vec<f64>),
}

/// Something that is reported, as a weighted sum of the coefficients of columns.
#[derive(Clone, Debug)]
pub(super) struct Effect {
    pub name: String,
    pub weights: Vec<f64>,
}

/// Helmert's contrasts for one `level` of so many, each of length 1.
fn helmert(level: usize, levels: usize) -> Vec<f64> {
    let weight = |column: usize| {
        let size = ((column * (column + 1)) as f64).sqrt();
        match level.cmp(&column) {
            std::cmp::Ordering::Less => -1.0 / size,
            std::cmp::Ordering::Equal => column as f64 / size,
            std::cmp::Ordering::Greater => 0.0,
        }
    };
    (1..levels).map(weight).collect()
}

/// The product of each of `first` with each of `second`.
fn products(first: &[f64], second: &[f64]) -> Vec<f64> {
    first.iter().flat_map(|a| second.iter().map(move |b| a * b)).collect()
}

impl Variable {
    fn with_levels(name: String, names: Vec<String>, of_cell: Vec<usize>) -> Self {
        let levels = names.len();
        let effect = |(level, name)| Effect { name, weights: helmert(level, levels) };
        let effects = names.into_iter().enumerate().map(effect).collect();
        Self { name, effects, values: CellValues::Levels(of_cell) }
    }

    pub fn factor(factor: &Factor) -> Self {
        let names = factor.levels.iter().map(|level| format!("{}[{level}]", factor.name)).collect();
        Self::with_levels(factor.name.clone(), names, factor.of_cell.clone())
    }

    /// One factor whose levels are the groups.
    pub fn groups(factors: &[Factor], groups: &[Group], cells: usize) -> Self {
        let mut of_cell = vec![0; cells];
        let mut names = Vec::new();
        for (number, group) in groups.iter().enumerate() {
            group.cells.iter().for_each(|&cell| of_cell[cell] = number);
            let levels = factors.iter().zip(&group.levels).filter(|(factor, _)| factor.has_effect);
            let levels =
                levels.map(|(factor, &level)| format!("{}[{}]", factor.name, factor.levels[level]));
            names.push(Vec::from_iter(levels).join(":"));
        }
        Self::with_levels("groups".into(), names, of_cell)
    }

    pub fn covariate(column: &Column) -> Result<Self, DesignError> {
        let number = |text: &&str| {
            let number = text.parse().ok().filter(|x: &f64| x.abs() < 1e100);
            number.ok_or_else(|| DesignError::NotANumber {
                column: column.name.into(),
                value: (*text).into(),
            })
        };
        let numbers: Vec<f64> = column.values.iter().map(number).collect::<Result<_, _>>()?;
        let moments: Moments = numbers.iter().copied().collect();
        if !moments.varies() {
            return Err(never_varies(column.name));
        }
        let sd = moments.variance().sqrt();
        Ok(Self {
            name: column.name.into(),
            effects: vec![Effect { name: column.name.into(), weights: vec![sd.recip()] }],
            values: CellValues::Scores(numbers.iter().map(|x| (x - moments.mean) / sd).collect()),
        })
    }

    fn width(&self) -> usize {
        self.effects[0].weights.len()
    }

    /// Its columns' values in a `cell`. For the `typical` subject there, a covariate is at its mean.
    fn columns(&self, cell: usize, typical: bool) -> &[f64] {
        match &self.values {
            CellValues::Levels(of_cell) => &self.effects[of_cell[cell]].weights,
            CellValues::Scores(_) if typical => &[0.0],
            CellValues::Scores(scores) => std::slice::from_ref(&scores[cell]),
        }
    }
}

fn never_varies(name: &str) -> DesignError {
    DesignError::Inestimable { term: name.into(), cause: "it has the same value throughout".into() }
}

/// A term: the places of the variables that it crosses. The mean crosses none.
type Crossed = BTreeSet<usize>;

/// The terms with the mean, simplest first. As in R, a term brings with it the term that is left when
/// any of its factors is taken out, so that `a:b` alone gives every combination a mean of its own.
fn completed(variables: &[Variable], terms: Vec<Vec<usize>>) -> Vec<Crossed> {
    let mut all = indexmap::IndexSet::from([Crossed::new()]);
    all.extend(terms.into_iter().map(Crossed::from_iter));
    let mut next = 0;
    while let Some(term) = all.get_index(next).cloned() {
        for factor in
            term.iter().filter(|&&one| matches!(variables[one].values, CellValues::Levels(_)))
        {
            all.insert(term.iter().copied().filter(|other| other != factor).collect());
        }
        next += 1;
    }
    let mut all = Vec::from_iter(all);
    all.sort_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.cmp(b)));
    all
}

/// A term's columns, and what is reported of it.
#[derive(Clone, Debug)]
pub(super) struct CodedTerm {
    pub first_column: usize,
    pub effects: Vec<Effect>,
}

/// The design matrix.
#[derive(Clone, Debug)]
pub(super) struct Coding {
    pub width: usize,
    /// But for the mean, whose column is the first.
    pub terms: Vec<CodedTerm>,
    rows: Vec<f64>,
    /// The same with each covariate at its mean.
    typical_rows: Vec<f64>,
}

impl Coding {
    pub fn new(
        variables: &[Variable],
        terms: Vec<Vec<usize>>,
        cells: usize,
    ) -> Result<Self, DesignError> {
        if let Some(constant) = variables.iter().find(|variable| variable.width() == 0) {
            return Err(never_varies(&constant.name));
        }
        let terms = completed(variables, terms);
        let width_of = |term: &Crossed| {
            term.iter().fold(1_usize, |all, &one| all.saturating_mul(variables[one].width()))
        };
        let width = terms.iter().map(width_of).fold(0, usize::saturating_add);
        at_most(MAX_EFFECTS, "effects on a parameter", width)?;

        let rows = |typical: bool| {
            let mut rows = Vec::with_capacity(cells * width);
            for cell in 0..cells {
                for term in &terms {
                    let columns = term.iter().map(|&one| variables[one].columns(cell, typical));
                    rows.extend(columns.fold(vec![1.0], |so_far, next| products(&so_far, next)));
                }
            }
            rows
        };
        let mut coding =
            Self { width, terms: Vec::new(), rows: rows(false), typical_rows: rows(true) };

        let redundant = coding.first_redundant_column();
        let mut first_column = 1;
        for term in &terms[1..] {
            let end = first_column + width_of(term);
            if redundant.is_some_and(|column| column < end) {
                return Err(inestimable(variables, term, cells));
            }
            coding.terms.push(CodedTerm { first_column, effects: effects(variables, term) });
            first_column = end;
        }
        Ok(coding)
    }

    #[inline]
    pub fn row(&self, cell: usize) -> &[f64] {
        &self.rows[cell * self.width..][..self.width]
    }

    pub fn typical_row(&self, cell: usize) -> &[f64] {
        &self.typical_rows[cell * self.width..][..self.width]
    }

    /// The first column that is a combination of those before it.
    fn first_redundant_column(&self) -> Option<usize> {
        const RIDGE: f64 = 1e-10;
        let cells = (self.rows.len() / self.width) as f64;
        let mut gram = DMatrix::identity(self.width, self.width) * RIDGE;
        for row in self.rows.chunks(self.width) {
            let row = DVectorView::from_slice(row, self.width);
            gram.syger(cells.recip(), &row, &row, 1.0);
        }
        // Each pivot is the spread that is left of a column once those before it are allowed for.
        let root = Cholesky::new_with_substitute(gram.clone(), RIDGE)?;
        let left = |column: usize| root.l_dirty()[(column, column)].powi(2);
        (0..self.width).find(|&column| left(column) < 1e-6 * gram[(column, column)] + 2.0 * RIDGE)
    }
}

/// What is reported of a term: an effect for each combination of its factors' levels.
fn effects(variables: &[Variable], term: &Crossed) -> Vec<Effect> {
    let mut effects = vec![Effect { name: String::new(), weights: vec![1.0] }];
    for &variable in term {
        let crossed = |so_far: &Effect, next: &Effect| Effect {
            name: if so_far.name.is_empty() {
                next.name.clone()
            } else {
                format!("{}:{}", so_far.name, next.name)
            },
            weights: products(&so_far.weights, &next.weights),
        };
        let own = &variables[variable].effects;
        effects = effects
            .iter()
            .flat_map(|so_far| own.iter().map(|next| crossed(so_far, next)))
            .collect();
    }
    effects
}

/// The error for a redundant term, which names a combination of levels with no cells if there is one.
fn inestimable(variables: &[Variable], term: &Crossed, cells: usize) -> DesignError {
    let factors: Crossed = term
        .iter()
        .copied()
        .filter(|&one| matches!(variables[one].values, CellValues::Levels(_)))
        .collect();
    let combination = |cell: usize| {
        let level = |&one: &usize| match &variables[one].values {
            CellValues::Levels(of_cell) => &*variables[one].effects[of_cell[cell]].name,
            CellValues::Scores(_) => "",
        };
        Vec::from_iter(factors.iter().map(level)).join(":")
    };
    let present: BTreeSet<String> = (0..cells).map(combination).collect();
    let absent =
        effects(variables, &factors).into_iter().find(|effect| !present.contains(&effect.name));
    let cause = match absent {
        Some(effect) => format!("no data have {}", effect.name),
        None => "it follows from the other terms in these data".into(),
    };
    let names = Vec::from_iter(term.iter().map(|&one| &*variables[one].name));
    DesignError::Inestimable { term: names.join(":"), cause }
}
