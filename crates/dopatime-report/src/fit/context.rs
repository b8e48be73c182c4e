//! What every section of a fit's report draws on: the numbers, and the words for them.

use dopatime_fit::{
    Estimate, FitTask, Overview, PopulationOf, PopulationOverview, Quantity, Results, SetOverview,
    Status, TIME_UNIT, Unit,
};
use dopatime_tasks::data::{Keywords, Outline};
use indexmap::IndexSet;

use super::groups::{self, Group};
use crate::words::{axis_label, axis_unit, in_words, known_unit, with_interval};

/// A quantity as a report names it.
#[derive(Clone, Debug)]
pub(super) struct Named {
    /// Its column's name.
    pub name: String,
    /// What it is called in the middle of a sentence.
    pub words: String,
    /// The label of its axis.
    pub label: String,
    /// What follows a number of it, such as " s". It is empty if that is not known.
    pub unit: String,
}

impl Named {
    /// Its estimate among some `estimates`, if that has a value.
    pub fn find(&self, estimates: &[Estimate]) -> Option<Value> {
        Value::of(estimates.iter().find(|estimate| estimate.name == self.name)?)
    }

    /// A `value` of it, for a sentence.
    pub fn text(&self, value: Value) -> String {
        with_interval(value.value, value.interval, &self.unit)
    }
}

/// An estimate that has a value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub value: f64,
    pub interval: Option<(f64, f64)>,
}

impl Value {
    pub fn of(estimate: &Estimate) -> Option<Self> {
        Some(Self { value: estimate.value?, interval: estimate.interval })
    }

    /// Whether its interval leaves out 0.
    pub fn is_clear(self) -> bool {
        self.interval.is_some_and(|(low, high)| low > 0.0 || high < 0.0)
    }

    /// The same without its sign.
    pub fn size(self) -> Self {
        if self.value >= 0.0 {
            return self;
        }
        Self { value: -self.value, interval: self.interval.map(|(low, high)| (-high, -low)) }
    }

    /// Its text in a table, whose heading has the unit.
    pub fn cell(value: Option<Self>) -> String {
        value.map(|own| with_interval(own.value, own.interval, "")).unwrap_or_default()
    }
}

pub(super) struct Context<'a> {
    pub task: &'static FitTask,
    pub outline: &'a Outline,
    pub overview: Overview<'a>,
    time_unit: Option<&'a str>,
    /// The population's groups or, if there is none, each set as a group.
    pub groups: Vec<Group>,
    /// The groups that have a curve of their own.
    pub curve_groups: Vec<Group>,
    /// The estimates that any group has, the most important first.
    pub estimates: Vec<Named>,
}

impl<'a> Context<'a> {
    pub fn new(results: &'a Results, overview: Overview<'a>, keywords: &'a Keywords) -> Self {
        let outline = results.outline();
        let groups = groups::all(&overview, outline);
        let mut context = Self {
            task: results.task(),
            outline,
            time_unit: keywords.text(&TIME_UNIT),
            curve_groups: groups::for_curves(&groups, &overview, outline),
            groups,
            overview,
            estimates: Vec::new(),
        };
        let all = context.groups.iter().flat_map(|group| &group.estimates);
        let known = all.filter(|estimate| estimate.value.is_some());
        let mut names: IndexSet<&str> = known.map(|estimate| &*estimate.name).collect();
        let declared = context.task.wording.estimates;
        let rank = |name: &str| declared.iter().position(|own| own.name == name);
        names.sort_by_key(|name| rank(name).unwrap_or(usize::MAX));
        context.estimates = names.into_iter().map(|name| context.named(name)).collect();
        context
    }

    pub fn population(&self) -> Option<&PopulationOverview> {
        self.overview.population.as_ref()
    }

    /// The name of the model that is reported.
    pub fn model(&self) -> &str {
        self.overview.models.get(self.overview.reported).map_or("", |model| &model.name)
    }

    /// The estimates that make the finding.
    pub fn leading(&self) -> &[Named] {
        &self.estimates[..self.task.wording.leading.min(self.estimates.len())]
    }

    pub fn sets<'b>(
        &'b self,
        group: &'b Group,
    ) -> impl Iterator<Item = &'b SetOverview<'a>> + Clone {
        group.sets.iter().map(|&set| &self.overview.sets[set])
    }

    /// The sets that the groups are made of.
    pub fn used_sets(&self) -> impl Iterator<Item = &SetOverview<'a>> + Clone {
        self.groups.iter().flat_map(|group| self.sets(group))
    }

    /// Whether a `set` counts towards its group's first estimate. In a population of estimates, one that
    /// has none does not.
    pub fn is_counted(&self, set: &SetOverview) -> bool {
        let has = |first: &Named| set.estimate(&first.name).is_some_and(|own| own.value.is_some());
        let has_first = self.estimates.first().is_some_and(has);
        set.group.is_some() && (self.task.population == PopulationOf::Trials || has_first)
    }

    /// A sentence on the sets that do not count towards the population, if there are any.
    pub fn left_out(&self) -> Option<String> {
        self.population()?;
        let sets = &self.overview.sets;
        let unusable = sets.iter().filter(|set| set.group.is_none()).count();
        let lacking = sets.iter().filter(|set| !self.is_counted(set)).count() - unusable;
        let why = match self.estimates.first() {
            _ if unusable + lacking == 0 => return None,
            Some(first) if lacking > 0 => format!("for having no {}", first.words),
            _ => "as unusable".into(),
        };
        Some(format!(
            "The group results leave out {} of {} sets of data {why}.",
            unusable + lacking,
            sets.len()
        ))
    }

    pub fn subject_count(&self) -> usize {
        IndexSet::<usize>::from_iter(self.used_sets().map(|set| set.subject)).len()
    }

    /// Whether there is a population of several subjects.
    pub fn has_typical_subject(&self) -> bool {
        self.population().is_some() && self.subject_count() > 1
    }

    /// Whether the population's intervals are there, and can say what is clear.
    pub fn can_judge(&self) -> bool {
        self.population()
            .is_some_and(|own| own.sampling.is_some() && own.sampler_status == Status::Ok)
    }

    pub fn lacks_time_unit(&self) -> bool {
        self.task.wording.x.unit == Unit::Time && self.time_unit.is_none()
    }

    pub fn quantity(&self, quantity: Quantity) -> Named {
        let known = known_unit(quantity.unit, self.time_unit);
        Named {
            name: quantity.name.into(),
            words: quantity.words.into(),
            label: axis_label(quantity.words, &axis_unit(quantity.unit, self.time_unit)),
            unit: known.map(|unit| format!(" {unit}")).unwrap_or_default(),
        }
    }

    /// The estimate or parameter with this `name`.
    pub fn named(&self, name: &str) -> Named {
        if let Some(&declared) = self.task.wording.estimates.iter().find(|own| own.name == name) {
            return self.quantity(declared);
        }
        let words = in_words(name);
        Named { name: name.into(), label: axis_label(&words, ""), words, unit: String::new() }
    }

    /// A set's name, from all its labels.
    pub fn set_name(&self, set: &SetOverview) -> String {
        let subject = self.outline.subject;
        let others = (0..self.outline.columns.len()).filter(|&place| Some(place) != subject);
        groups::set_name(self.outline, set, subject.into_iter().chain(others))
    }
}
