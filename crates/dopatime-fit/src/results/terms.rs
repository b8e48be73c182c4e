//! The tables of a population's terms, their draws, and its subjects.

use dopatime_infer::population::{CHAINS, Posterior, TermPosterior};
use dopatime_infer::stats::Sample;
use dopatime_runner::Table;
use dopatime_tasks::{Datum, row};
use indexmap::IndexSet;
use rayon::prelude::*;

use super::groups::Tabulation;
use super::populations::sampler_status;
use super::sets::labels;
use super::table::FitTable;
use crate::FitError;

fn column_name(term: &TermPosterior) -> String {
    format!("{}.{}", term.parameter, term.term)
}

impl Tabulation<'_> {
    /// Each model's posteriors.
    pub fn posteriors(&self) -> Result<Vec<Vec<&Posterior>>, FitError> {
        // What the models share is sampled first, or each of them would start on it.
        if let Some(first) = self.models.first() {
            first.measures.posteriors(self.effort)?;
        }
        self.models.par_iter().map(|model| Ok(model.posteriors(self.effort)?)).collect()
    }

    pub fn population(&self) -> Result<Table, FitError> {
        let names = ["model", "parameter", "link", "term"];
        let numbers =
            ["estimate", "sd", "estimate_low", "estimate_high", "p_positive", "ess", "r_hat"];
        let mut table = Table::new(
            FitTable::Population.name(),
            names.iter().chain(&numbers).chain(&["status"]),
        );
        for (model, posteriors) in self.models.iter().zip(self.posteriors()?) {
            for posterior in posteriors {
                let status = model.doubt.as_ref().unwrap_or(&posterior.status).to_string();
                for term in posterior.terms() {
                    let draws = Sample::from_iter(term.draws.iter().copied());
                    let (low, high) = draws.interval().unzip();
                    let sd = low.map(|_| draws.sd());
                    let p_positive = low.map(|_| 1.0 - draws.share_below(0.0));
                    let names = row![&*model.name, term.parameter, term.link.name(), &*term.term];
                    let numbers =
                        row![draws.mean(), sd, low, high, p_positive, term.ess, term.r_hat];
                    table.push(names.into_iter().chain(numbers).chain([Datum::Text(&status)]));
                }
            }
        }
        Ok(table)
    }

    pub fn draws(&self) -> Result<Table, FitError> {
        let posteriors = self.posteriors()?;
        let all_terms = posteriors.iter().flatten().flat_map(|posterior| posterior.terms());
        let columns: IndexSet<String> = all_terms.map(column_name).collect();
        let first = ["model", "chain", "draw"].into_iter();
        let mut table =
            Table::new(FitTable::Draws.name(), first.chain(columns.iter().map(String::as_str)));
        for (model, posteriors) in self.models.iter().zip(posteriors) {
            let mut by_column: Vec<&[f64]> = vec![&[]; columns.len()];
            for term in posteriors
                .iter()
                .flat_map(|posterior| posterior.terms())
                .filter(|term| term.draws.len() > 1)
            {
                if let Some(column) = columns.get_index_of(&column_name(term)) {
                    by_column[column] = &term.draws;
                }
            }
            let count = by_column.iter().map(|draws| draws.len()).max().unwrap_or(0);
            let length = count / CHAINS;
            for draw in 0..count {
                let values = by_column.iter().map(|draws| Datum::from(draws.get(draw).copied()));
                table.push(
                    row![&*model.name, draw / length + 1, draw % length + 1]
                        .into_iter()
                        .chain(values),
                );
            }
        }
        Ok(table)
    }

    /// A row for each model of each cell, whose labels are in these `columns`.
    pub fn subjects(&self, columns: &[String]) -> Result<Table, FitError> {
        let mut table = self.table_of_estimates(FitTable::Subjects, columns, &["model"]);
        let posteriors = self.posteriors()?;
        let statuses: Vec<String> =
            posteriors.iter().map(|own| sampler_status(own).to_string()).collect();
        let row = |(cell, &set): (usize, &usize), model: usize| {
            self.effort.cancel.check()?;
            let estimates: Vec<_> =
                posteriors[model].iter().flat_map(|posterior| posterior.cell(cell)).collect();
            let mut row: Vec<_> = labels(&self.analyses[set]).collect();
            row.push(Datum::Text(&self.models[model].name));
            row.extend(self.estimate_cells(model, &[&[set]], &estimates));
            row.push(Datum::Text(&statuses[model]));
            Ok(row)
        };
        let cells = self.grouping.cells.par_iter().enumerate();
        let rows =
            cells.flat_map_iter(|cell| (0..self.models.len()).map(move |model| row(cell, model)));
        rows.collect::<Result<Vec<_>, FitError>>()?.into_iter().for_each(|row| table.push(row));
        Ok(table)
    }
}
