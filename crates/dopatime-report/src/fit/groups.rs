//! The groups that a report shows, with their names and colours.

use dopatime_fit::infer::population::Factor;
use dopatime_fit::{Estimate, Overview, PopulationOverview, SetOverview, Status};
use dopatime_tasks::data::Outline;
use indexmap::IndexSet;

use crate::figure::COLOURS;
use crate::{Series, Style};

/// One pair of axes has room for the curves of this many groups.
pub(super) const ON_ONE_PAIR: usize = 8;

/// How a group is told from the others in every figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Look {
    pub colour: usize,
    /// Whether it has dashes and open markers, as the second of two groups with this colour.
    pub is_second: bool,
}

impl Look {
    pub fn line(self, label: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        let style = if self.is_second { Style::Dashed } else { Style::Line };
        Series::line(label, self.colour, points).drawn(style)
    }

    pub fn markers(self, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        let style = if self.is_second { Style::Rings } else { Style::Dots };
        Series::line("", self.colour, points).drawn(style)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    /// It is empty if this is the only group, and has no labels.
    pub name: String,
    /// The name of what it shares with its neighbours, which is its level of all factors but one.
    pub family: String,
    /// The name of its level of that one factor. That is within subjects if any factor is.
    pub member: String,
    pub look: Look,
    /// The places of its sets.
    pub sets: Vec<usize>,
    pub estimates: Vec<Estimate>,
    pub status: Status,
}

impl Group {
    /// A group that has a curve, and no estimates.
    fn of_sets(name: String, colour: usize, sets: Vec<usize>) -> Self {
        Self {
            member: name.clone(),
            name,
            family: String::new(),
            look: Look { colour, is_second: false },
            sets,
            estimates: Vec::new(),
            status: Status::Ok,
        }
    }

    /// Its name where one is needed.
    pub fn title(&self) -> &str {
        if self.name.is_empty() { "all data" } else { &self.name }
    }
}

/// A column of the user's, as words.
pub(super) fn column_name(column: &str) -> String {
    column.replace('_', " ")
}

/// A `level` of a `column`. One such as "2" or "B" means nothing without the column's name.
pub(super) fn level_name(column: &str, level: &str) -> String {
    let is_word = level.chars().filter(|letter| letter.is_alphabetic()).count() > 1;
    if is_word { level.into() } else { format!("{} {level}", column_name(column)) }
}

/// The name of some `labels`' levels of the `factors` at these `places`.
pub(super) fn levels_name(
    factors: &[Factor],
    labels: &[String],
    places: impl IntoIterator<Item = usize>,
) -> String {
    let names = places.into_iter().map(|place| level_name(&factors[place].name, &labels[place]));
    Vec::from_iter(names).join(", ")
}

/// A `set`'s name, from its labels in the columns at these `places`.
pub(super) fn set_name(
    outline: &Outline,
    set: &SetOverview,
    places: impl IntoIterator<Item = usize>,
) -> String {
    let name = |place: usize| {
        let column =
            if outline.subject == Some(place) { "subject" } else { &outline.columns[place] };
        level_name(column, &set.analysis.labels[place])
    };
    Vec::from_iter(places.into_iter().map(name)).join(", ")
}

/// Two groups in each family share its colour. If there are too many groups for one pair of axes,
/// every family has the same colours, one for each member.
fn give_looks(groups: &mut [Group]) {
    let families: IndexSet<String> = groups.iter().map(|group| group.family.clone()).collect();
    let members: IndexSet<String> = groups.iter().map(|group| group.member.clone()).collect();
    let are_few = groups.len() <= ON_ONE_PAIR;
    for (place, group) in groups.iter_mut().enumerate() {
        let family = families.get_index_of(&group.family).unwrap_or(0);
        let member = members.get_index_of(&group.member).unwrap_or(0);
        group.look = if are_few && families.len() > 1 && members.len() == 2 {
            Look { colour: family, is_second: member == 1 }
        } else if are_few {
            Look { colour: place, is_second: false }
        } else {
            Look { colour: if members.len() <= COLOURS { member } else { 0 }, is_second: false }
        };
    }
}

/// Factors between subjects come first, so that a subject's conditions are side by side.
fn of_population(population: &PopulationOverview, sets: &[SetOverview]) -> Vec<Group> {
    let factors = &population.factors;
    let mut order = Vec::from_iter(0..factors.len());
    if population.groups.len() > 1 {
        let varies = |&place: &usize| {
            let mut levels = population.groups.iter().map(|group| &group.labels[place]);
            levels.any(|level| *level != population.groups[0].labels[place])
        };
        order.retain(varies);
    }
    order.sort_by_key(|&place| !factors[place].between);
    let (outer, inner) = order.split_at(order.len().saturating_sub(1));

    let mut groups = Vec::new();
    for own in &population.groups {
        let name = |places: &[usize]| levels_name(factors, &own.labels, places.iter().copied());
        let rank = |&place: &usize| {
            factors[place].levels.iter().position(|level| *level == own.labels[place])
        };
        let group = Group {
            family: name(outer),
            member: name(inner),
            estimates: own.estimates.clone(),
            status: own.status.clone(),
            ..Group::of_sets(name(&order), 0, Vec::new())
        };
        groups.push((Vec::from_iter(order.iter().map(rank)), group));
    }
    for (place, set) in sets.iter().enumerate() {
        if let Some((_, group)) = set.group.map(|group| &mut groups[group]) {
            group.sets.push(place);
        }
    }
    groups.sort_by(|(first, _), (second, _)| first.cmp(second));
    groups.into_iter().map(|(_, group)| group).filter(|group| !group.sets.is_empty()).collect()
}

/// The population's groups or, if there is none, each set as a group.
pub(super) fn all(overview: &Overview, outline: &Outline) -> Vec<Group> {
    let alone = |(place, set): (usize, &SetOverview)| Group {
        estimates: set.estimates.to_vec(),
        status: set.doubt().cloned().unwrap_or(Status::Ok),
        ..Group::of_sets(set_name(outline, set, 0..outline.columns.len()), 0, vec![place])
    };
    let mut groups = match &overview.population {
        Some(population) => of_population(population, &overview.sets),
        None => overview.sets.iter().enumerate().map(alone).collect(),
    };
    give_looks(&mut groups);
    groups
}

/// A `set`'s value of the covariate in this `column`.
pub(super) fn covariate(set: &SetOverview, column: usize) -> Option<f64> {
    set.analysis.labels[column].parse().ok()
}

/// One `group`, divided by the covariate in a `column`: by its values if they are few, else in thirds.
fn by_covariate(
    group: &Group,
    sets: &[SetOverview],
    outline: &Outline,
    column: usize,
) -> Vec<Group> {
    let value = |set: usize| covariate(&sets[set], column).unwrap_or(0.0);
    let mut sorted = group.sets.clone();
    sorted.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
    let alike: Vec<&[usize]> = sorted.chunk_by(|&a, &b| value(a) == value(b)).collect();
    let together = if alike.len() <= 5 { 1 } else { alike.len().div_ceil(3) };

    let mut groups = Vec::new();
    for (colour, part) in alike.chunks(together).enumerate() {
        let part = part.concat();
        let least = value(part[0]) as f32;
        let greatest = value(part[part.len() - 1]) as f32;
        let range =
            if least == greatest { least.to_string() } else { format!("{least} to {greatest}") };
        let name = format!("{} {range}", column_name(&outline.columns[column]));
        groups.push(Group::of_sets(name, colour, part));
    }
    groups
}

/// The groups that each get a curve. They are the `groups` themselves, unless that would hide the
/// effect of a covariate, or there are too many sets and no population to group them.
pub(super) fn for_curves(groups: &[Group], overview: &Overview, outline: &Outline) -> Vec<Group> {
    match (&overview.population, groups) {
        (None, _) if groups.len() > ON_ONE_PAIR => {
            vec![Group::of_sets(String::new(), 0, Vec::from_iter(0..groups.len()))]
        }
        (Some(PopulationOverview { slopes, .. }), [only]) if !slopes.is_empty() => {
            by_covariate(only, &overview.sets, outline, slopes[0].column)
        }
        _ => groups.to_vec(),
    }
}
