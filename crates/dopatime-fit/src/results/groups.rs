//! The tables of each group's typical subject, and of the differences between groups.

use dopatime_infer::population::EstimateDraws;
use dopatime_infer::{Effort, Estimate, Status};
use dopatime_runner::Table;
use dopatime_tasks::data::label;
use dopatime_tasks::{Datum, row};
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::grouping::{Grouping, LabelledGroup};
use super::populations::{ModelPopulation, misfit_status, sampler_status};
use super::table::{FitTable, cells, labelled, with_interval};
use crate::{Analysis, FitError, PopulationOf};

/// With more pairs of groups than this, each is compared only with the first of its kind.
const MOST_PAIRS: usize = 500;

/// A population's models, with all that their tables are made from.
pub(super) struct Tabulation<'a> {
    pub grouping: &'a Grouping,
    pub models: &'a [ModelPopulation],
    pub analyses: &'a [Analysis],
    pub of: PopulationOf,
    pub effort: &'a Effort<'a>,
}

/// Two groups that differ in one factor.
pub(super) struct Pair {
    pub factor: usize,
    pub first: usize,
    pub second: usize,
}

impl Tabulation<'_> {
    /// The names of every model's estimates.
    pub fn estimate_names(&self) -> IndexSet<&str> {
        let own_fits = self.analyses.iter().take(1).flat_map(|first| &first.fits);
        let own = own_fits.flat_map(|fit| &fit.estimates).map(|estimate| &*estimate.name);
        let populations = self
            .models
            .iter()
            .flat_map(|model| model.populations.iter().chain(&model.measures.populations));
        let mut names: IndexSet<&str> = own.collect();
        for population in populations {
            names.extend(population.estimate_names());
        }
        names
    }

    /// An empty table with these `labels`, then the columns `before`, each estimate, and a status.
    pub fn table_of_estimates(&self, table: FitTable, labels: &[String], before: &[&str]) -> Table {
        let mut own: Vec<String> = before.iter().map(|&column| column.into()).collect();
        own.extend(self.estimate_names().iter().flat_map(|name| with_interval(name)));
        own.push("status".into());
        labelled(table.name(), labels, own)
    }

    /// Whether a `set` says anything of a `model`'s estimate with this `name`.
    pub fn informs(&self, set: usize, model: usize, name: &str) -> bool {
        let has_estimate =
            || self.analyses[set].estimate(model, name).is_some_and(|own| own.value.is_some());
        self.grouping.cells.binary_search(&set).is_ok()
            && (self.of == PopulationOf::Trials || has_estimate())
    }

    /// The values of a row's estimates. One that any of the `groups` of sets says nothing of would be
    /// the prior's alone, and is left empty.
    pub fn estimate_cells<'b>(
        &self,
        model: usize,
        groups: &[&[usize]],
        estimates: &[Estimate],
    ) -> Vec<Datum<'b>> {
        let is_informed = |name: &str| {
            groups.iter().all(|sets| sets.iter().any(|&set| self.informs(set, model, name)))
        };
        let find = |name: &&str| {
            estimates.iter().find(|estimate| estimate.name == *name && is_informed(name))
        };
        self.estimate_names().iter().flat_map(|name| cells(find(name))).collect()
    }

    /// Of the subjects of some `groups`, how many inform a `model`'s first estimate, and how many do not.
    fn counts<'b>(&self, model: usize, groups: &[&[usize]]) -> [Datum<'b>; 2] {
        let names = self.estimate_names();
        let first = names.first().copied().unwrap_or_default();
        let sets = || groups.iter().copied().flatten().copied();
        let subject = |set: usize| self.grouping.subjects[set];
        let everyone: IndexSet<usize> = sets().map(subject).collect();
        let used: IndexSet<usize> =
            sets().filter(|&set| self.informs(set, model, first)).map(subject).collect();
        row![used.len(), everyone.len() - used.len()]
    }

    /// Whether what a `model` says of some `groups` can be trusted.
    pub fn status(&self, model: usize, groups: &[&LabelledGroup]) -> Result<Status, FitError> {
        let model = &self.models[model];
        let posteriors = model.posteriors(self.effort)?;
        if let Some(doubt) = &model.doubt {
            return Ok(doubt.clone());
        }
        let sampler = sampler_status(&posteriors);
        if self.of == PopulationOf::Estimates {
            return Ok(sampler);
        }
        let check = model.check(self.effort)?;
        let places = || groups.iter().filter_map(|group| group.in_design);
        let misfit = places().find_map(|group| misfit_status(&check.of_group(group)));
        let own =
            || places().find_map(|group| posteriors.iter().find_map(|one| one.doubt_of(group)));
        let unsettled = (sampler != Status::Ok).then_some(sampler);
        Ok(misfit.or(unsettled).or_else(own).unwrap_or(Status::Ok))
    }

    /// By group, the draws of its typical subject in each of a `model`'s populations.
    pub fn typical(&self, model: usize) -> Result<Vec<Vec<EstimateDraws>>, FitError> {
        let posteriors = self.models[model].posteriors(self.effort)?;
        let draws = |group: &LabelledGroup| {
            posteriors
                .iter()
                .filter_map(|posterior| Some(posterior.typical(group.in_design?)))
                .collect()
        };
        Ok(self.grouping.groups.par_iter().map(draws).collect())
    }

    /// The same, by model.
    pub fn all_typical(&self) -> Result<Vec<Vec<Vec<EstimateDraws>>>, FitError> {
        self.posteriors()?;
        (0..self.models.len()).into_par_iter().map(|model| self.typical(model)).collect()
    }

    pub fn groups(&self) -> Result<Table, FitError> {
        let before = ["model", "subjects", "left_out"];
        let mut table =
            self.table_of_estimates(FitTable::Groups, &self.grouping.factors(), &before);
        let typical = self.all_typical()?;
        for (number, group) in self.grouping.groups.iter().enumerate() {
            for (model, own) in self.models.iter().enumerate() {
                let estimates: Vec<_> =
                    typical[model][number].iter().flat_map(EstimateDraws::summary).collect();
                let status = self.status(model, &[group])?.to_string();
                let mut row: Vec<_> = group.labels.iter().map(|text| label(text)).collect();
                row.push(Datum::Text(&own.name));
                row.extend(self.counts(model, &[&group.sets]));
                row.extend(self.estimate_cells(model, &[&group.sets], &estimates));
                row.push(group.in_design.map(|_| &*status).into());
                table.push(row);
            }
        }
        Ok(table)
    }

    /// Each two groups that differ in one factor, if that has an effect.
    pub fn pairs(&self) -> Vec<Pair> {
        let mut kinds = IndexMap::<(usize, Vec<&String>), Vec<usize>>::new();
        let factors = self.grouping.design.factors().iter().enumerate();
        for (factor, _) in factors.filter(|(_, factor)| factor.has_effect) {
            for (number, group) in self.grouping.groups.iter().enumerate() {
                let mut others = Vec::from_iter(&group.labels);
                others.remove(factor);
                kinds.entry((factor, others)).or_default().push(number);
            }
        }
        let count: usize = kinds.values().map(|kind| kind.len() * (kind.len() - 1) / 2).sum();
        let firsts = if count > MOST_PAIRS { 1 } else { usize::MAX };
        let mut pairs = Vec::new();
        for ((factor, _), kind) in kinds {
            for (place, &first) in kind.iter().enumerate().take(firsts) {
                pairs.extend(kind[place + 1..].iter().map(|&second| Pair {
                    factor,
                    first,
                    second,
                }));
            }
        }
        pairs
    }

    pub fn contrasts(&self) -> Result<Table, FitError> {
        let before = ["factor", "first", "second", "model", "paired", "subjects", "left_out"];
        let mut table =
            self.table_of_estimates(FitTable::Contrasts, &self.grouping.factors(), &before);
        let typical = self.all_typical()?;
        for pair in self.pairs() {
            let factor = &self.grouping.design.factors()[pair.factor];
            let first = &self.grouping.groups[pair.first];
            let second = &self.grouping.groups[pair.second];
            let sets = [&first.sets[..], &second.sets];
            for (model, own) in self.models.iter().enumerate() {
                let draws = typical[model][pair.second].iter().zip(&typical[model][pair.first]);
                let estimates: Vec<_> =
                    draws.flat_map(|(second, first)| second.less(first)).collect();
                let status = self.status(model, &[first, second])?.to_string();
                let mut row: Vec<_> = first.labels.iter().map(|text| label(text)).collect();
                let first_level = std::mem::replace(&mut row[pair.factor], Datum::Empty);
                let second_level = label(&second.labels[pair.factor]);
                row.extend(row![
                    &*factor.name,
                    first_level,
                    second_level,
                    &*own.name,
                    !factor.between
                ]);
                row.extend(self.counts(model, &sets));
                row.extend(self.estimate_cells(model, &sets, &estimates));
                row.push(Datum::Text(&status));
                table.push(row);
            }
        }
        Ok(table)
    }
}
