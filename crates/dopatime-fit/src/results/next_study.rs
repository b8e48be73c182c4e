//! A fitted population and its design, as an experiment from which to plan the next study.

use dopatime_infer::population::{Design, Group, GroupValue};
use dopatime_infer::stats::Moments;
use dopatime_infer::{Effort, Link, Status};
use dopatime_runner::{Changes, Experiment, Pilot, PilotSubjects, Setting, Variant, rounded};
use dopatime_tasks::data::Keywords;
use dopatime_tasks::{Task, Value};
use indexmap::{IndexMap, IndexSet};

use super::Results;
use super::populations::sampler_status;
use crate::error::require;
use crate::following::blank_experiment;
use crate::{Analysis, FitError};

/// A study like the one that was fitted.
#[derive(Clone, Debug)]
pub struct NextStudy {
    /// Its subjects are drawn from the fitted population, and do the same trials.
    pub experiment: Experiment,
    /// The model that they follow.
    pub model: String,
    /// What is wrong with that model's fit, if anything.
    pub status: Status,
}

/// What was found in one group of subjects in one condition.
struct Found {
    subjects: Vec<usize>,
    design: Changes,
    values: Vec<GroupValue>,
}

/// By group and then by condition. The name of the only group, or the only condition, is empty.
type Layout = IndexMap<String, IndexMap<String, Found>>;

/// A `group`'s levels of the factors that are `between` subjects, or else of those within them.
fn name(design: &Design, group: &Group, between: bool) -> String {
    let mut levels = Vec::new();
    for (factor, &level) in design.factors().iter().zip(&group.levels) {
        if factor.between == between && factor.levels.len() > 1 {
            levels.push(if factor.levels[level].is_empty() {
                "blank"
            } else {
                &factor.levels[level]
            });
        }
    }
    levels.join(":")
}

impl Results {
    /// The next study, if these are the results of several subjects. `settings` are those of the fit.
    pub fn next_study(
        &self,
        settings: &Keywords,
        effort: &Effort,
    ) -> Result<Option<NextStudy>, FitError> {
        let Some(population) = self.population(effort)? else { return Ok(None) };
        let grouping = population.grouping;
        let design = &*grouping.design;
        let cells: Vec<&Analysis> = grouping.cells.iter().map(|&set| &self.analyses[set]).collect();
        if design.subjects_of(&Vec::from_iter(0..cells.len())).len() < 2 {
            return Ok(None);
        }
        let model = &population.models[self.reported(&self.model_overviews(effort)?)];
        let following = self.task.planning.following();
        let mut experiment = blank_experiment(self.task, &model.name)?;
        let task = experiment.task();

        let mut posteriors = model.posteriors(effort)?;
        posteriors.truncate(model.populations.len());
        let mut layout = Layout::new();
        for (place, group) in design.groups().iter().enumerate() {
            let mut values = Vec::new();
            for (population, posterior) in model.populations.iter().zip(&posteriors) {
                let own = population.group_values(posterior, place).into_iter();
                values
                    .extend(own.filter_map(|value| following.restate(value, &model.name, &cells)));
            }
            values.retain(|value| task.parameter(value.name).is_ok());
            let own_cells = Vec::from_iter(group.cells.iter().map(|&cell| cells[cell]));
            let subjects = design.subjects_of(&group.cells);
            let found = Found { subjects, design: following.design(task, &own_cells), values };
            let conditions = layout.entry(name(design, group, true)).or_default();
            conditions.insert(name(design, group, false), found);
        }

        for (name, setting) in following.known(&model.name, &cells, settings)? {
            experiment.set(name, setting)?;
        }
        describe(layout, &mut experiment)?;
        let status = model.doubt.clone().unwrap_or_else(|| sampler_status(&posteriors));
        Ok(Some(NextStudy { experiment, model: model.name.clone(), status }))
    }
}

/// Takes the settings that all of some `tables` have alike out of them.
fn take_common<'a>(tables: impl IntoIterator<Item = &'a mut Changes>) -> Changes {
    let mut tables = Vec::from_iter(tables);
    let mut common = tables[0].clone();
    common.retain(|name, setting| tables.iter().all(|table| table.get(name) == Some(setting)));
    for table in &mut tables {
        table.retain(|name, _| !common.contains_key(name));
    }
    common
}

/// How subjects' own values are drawn. With no conditions to hold it, any spread within subjects is
/// part of that.
fn own_values(task: &Task, first: &Found, has_conditions: bool) -> Result<Changes, FitError> {
    let mut own = Changes::new();
    for &GroupValue { name, link, typical, sd_between, sd_within } in &first.values {
        let parameter = task.parameter(name)?;
        let mut typical = rounded(link.unlinked(typical, parameter.usual), 4);
        if link == Link::Log {
            typical = typical.clamp(parameter.range.0, parameter.range.1);
        }
        let sd = if has_conditions { sd_between } else { sd_between.hypot(sd_within) };
        own.insert(name, Setting::Linked { typical, sd: rounded(sd, 3), link });
    }
    Ok(own)
}

/// What a `condition` adds to those, which are the values in the `first` condition.
fn shifts(first: &Found, condition: &Found) -> Changes {
    let mut shifts = Changes::new();
    for (before, &GroupValue { name, link, typical, sd_within, .. }) in
        first.values.iter().zip(&condition.values)
    {
        let add = rounded(typical - before.typical, 3);
        shifts.insert(name, Setting::Shift { add, sd: rounded(sd_within, 3), link });
    }
    shifts
}

/// Gives an `experiment` the groups and conditions of a `layout`, with each setting said once.
fn describe(layout: Layout, experiment: &mut Experiment) -> Result<(), FitError> {
    let mut conditions: IndexSet<&String> = layout[0].keys().collect();
    conditions.retain(|&condition| layout.values().all(|own| own.contains_key(condition)));
    require!(!conditions.is_empty(), "no condition was done by every group");

    let has_conditions = !conditions[0].is_empty();

    let mut groups = Vec::new();
    let mut effects_by_group = Vec::new();
    let mut sizes = IndexMap::new();
    for (name, by_condition) in &layout {
        let all = Vec::from_iter(conditions.iter().map(|&condition| &by_condition[condition]));
        let mut effects = Vec::from_iter(all.iter().map(|found| found.design.clone()));
        let mut own = take_common(&mut effects);
        // Only those who did every condition tell of the differences between conditions.
        let did_all = |subject: &&usize| all.iter().all(|found| found.subjects.contains(subject));
        let size = all[0].subjects.iter().filter(did_all).count().max(1) as u32;
        sizes.insert(name.clone(), size);
        own.insert("subjects", size.into());
        own.extend(own_values(experiment.task(), all[0], has_conditions)?);
        groups.push(own);
        for (effects, found) in effects.iter_mut().zip(&all) {
            effects.extend(shifts(all[0], found));
        }
        effects_by_group.push(effects);
    }

    for (name, setting) in take_common(&mut groups) {
        experiment.set(name, setting)?;
    }
    let has_groups = !layout.keys()[0].is_empty();
    for (name, own) in layout.keys().zip(groups).filter(|_| has_groups) {
        experiment.add(Variant::Group, name, own)?;
    }
    conditions.retain(|name| !name.is_empty());
    for (place, condition) in conditions.iter().enumerate() {
        let common = take_common(effects_by_group.iter_mut().map(|effects| &mut effects[place]));
        experiment.add(Variant::Condition, condition, common)?;
        for (group, effects) in layout.keys().zip(&effects_by_group) {
            for (name, setting) in &effects[place] {
                experiment.set_in_both(group, condition, name, setting.clone())?;
            }
        }
    }

    if has_groups || has_conditions {
        experiment.pilot = Some(Pilot {
            subjects: match has_groups {
                true => PilotSubjects::ByGroup(sizes),
                false => PilotSubjects::Ungrouped(sizes[0]),
            },
            conditions: conditions.into_iter().cloned().collect(),
            design: Changes::from([("trials", usual_trials(&layout).into())]),
        });
    }
    Ok(())
}

/// The harmonic mean of the groups' trials, which gives the same error of measurement on average.
fn usual_trials(layout: &Layout) -> f64 {
    let mut reciprocals = Moments::default();
    for found in layout.values().flat_map(IndexMap::values) {
        if let Some(Setting::Fixed(Value::Number(trials))) = found.design.get("trials") {
            reciprocals.push(trials.recip());
        }
    }
    reciprocals.mean.recip().round()
}
