//! Each estimate by group, with its subjects as points.

use dopatime_fit::Status;
use dopatime_runner::Table;
use dopatime_tasks::Datum;

use super::context::{Context, Named, Value};
use super::groups::column_name;
use super::points::{self, Points, thinning};
use super::{add_table, comparison};
use crate::words::{capitalised, listed};
use crate::{Arrangement, Figure, Section, Series, Style};

/// An axis has room for the names of this many groups.
const NAMED_GROUPS: usize = 24;
/// Beyond the leading estimates, this many are drawn.
const FURTHER_ESTIMATES: usize = 12;

/// A `value` at `x`. One with no interval must not look precise, so it has no bar at all.
fn marker(x: f64, value: Value, colour: Option<usize>) -> Series {
    Series::line("", colour, [(x, value.value)]).within(value.interval).drawn(Style::Dots)
}

/// The panel of a population, and the number of values that are beyond its axis.
fn by_group(context: &Context, estimate: &Named, mut panel: Figure) -> (Figure, usize) {
    let every = thinning(context);
    let has_several = context.subject_count() > 1;
    let mut points = Points::new(context, estimate);
    for (position, group) in (1..).map(f64::from).zip(context.groups.iter().take(NAMED_GROUPS)) {
        for set in context.sets(group).filter(|set| has_several && set.subject % every == 0) {
            // Steps of the golden ratio spread the subjects evenly.
            let aside = 0.24 * ((set.subject / every) as f64 * 0.618).fract() - 0.22;
            points.add(set, group, position + aside);
        }
        let Some(value) = estimate.find(&group.estimates) else { continue };
        panel.series.push(if has_several {
            marker(position + 0.2, value, None)
        } else {
            marker(position, value, Some(group.look.colour))
        });
    }
    let beyond = points.draw(&mut panel);
    (panel, beyond)
}

/// The panel of sets that were only fitted alone. Too many to name are put in order of size.
fn by_set(context: &Context, estimate: &Named, mut panel: Figure) -> (Figure, usize) {
    let mut groups: Vec<_> =
        context.groups.iter().map(|own| (own, estimate.find(&own.estimates))).collect();
    if groups.len() > NAMED_GROUPS {
        groups.retain(|(_, value)| value.is_some());
        let size = |value: &Option<Value>| value.map_or(0.0, |own| own.value);
        groups.sort_by(|(_, a), (_, b)| size(a).total_cmp(&size(b)));
    }
    let mut points = Points::new(context, estimate);
    for (x, (group, value)) in (1..).map(f64::from).zip(groups).step_by(thinning(context)) {
        match value {
            Some(value) if group.status.counts() && !panel.x.categories.is_empty() => {
                panel.series.push(marker(x, value, Some(0)));
            }
            _ => context.sets(group).for_each(|set| points.add(set, group, x)),
        }
    }
    let beyond = points.draw(&mut panel);
    (panel, beyond)
}

/// A panel with the groups along it. If they are levels of one factor, that is the axis's label.
fn blank(context: &Context, estimate: &Named) -> Figure {
    let mut panel = Figure::new("", "", "", &estimate.label);
    let groups = &context.groups;
    if context.population().is_none() && groups.len() > NAMED_GROUPS {
        panel.x.label = "Sets of data, in order of size".into();
        return panel;
    }
    let factors = context.population().map_or(&[][..], |population| &population.factors);
    let mut varied = factors.iter().filter(|factor| factor.levels.len() > 1);
    match (varied.next(), varied.next()) {
        (Some(only), None) if only.levels.len() == groups.len() => {
            panel.x.label = capitalised(&column_name(&only.name));
            panel.x.categories = only.levels.clone();
        }
        _ if groups.len() == 1 && groups[0].name.is_empty() => {
            panel.x.categories.push("All subjects".into())
        }
        _ => panel.x.categories = groups.iter().map(|group| group.title().into()).collect(),
    }
    panel.x.categories.truncate(NAMED_GROUPS);
    panel
}

fn figure(context: &Context, name: &str, title: &str, estimates: &[Named]) -> Figure {
    let draw = if context.population().is_some() { by_group } else { by_set };
    let drawn = estimates.iter().map(|estimate| draw(context, estimate, blank(context, estimate)));
    let (panels, beyond): (Vec<Figure>, Vec<usize>) = drawn.unzip();
    let beyond = beyond.into_iter().sum();

    let has_bars = panels.iter().flat_map(|own| &own.series).any(|own| !own.range.is_empty());
    let mut caption = String::new();
    if !comparison::are_alike(context) {
        caption += &format!("These are from the {} model.", context.model());
    }
    if has_bars {
        caption += " Bars are 95% intervals.";
    }
    if context.has_typical_subject() {
        caption += " Dark markers are the typical subject.";
    }
    caption += &points::caption(context, beyond);
    if context.population().is_some() && context.groups.len() > NAMED_GROUPS {
        caption += &format!(
            " Only the first {NAMED_GROUPS} of {} groups are drawn.",
            context.groups.len()
        );
    }
    Figure::new(name, title, "", "")
        .of_panels(panels, Arrangement::Lettered)
        .captioned(caption.trim())
}

/// A row for each group, with its leading estimates. One group has a row for each estimate instead.
fn table(context: &Context, name: &str) -> Table {
    if let [only] = &context.groups[..] {
        let mut table = Table::new(name, ["Estimate", "Value (95% interval)"]);
        for estimate in &context.estimates {
            let value = Value::cell(estimate.find(&only.estimates));
            table.push([Datum::Text(&estimate.label), Datum::Text(&value)]);
        }
        return table;
    }
    let rows = context.groups.iter().map(|group| Row {
        name: group.title().into(),
        status: &group.status,
        values: context.leading().iter().map(|own| own.find(&group.estimates)).collect(),
    });
    let whose = if context.population().is_some() { "Group" } else { "Data" };
    table_of(context, name, whose, rows)
}

/// A row of a table of the leading estimates.
pub(super) struct Row<'a> {
    pub name: String,
    pub status: &'a Status,
    pub values: Vec<Option<Value>>,
}

/// A table of the leading estimates, whose first column has the heading `whose`.
pub(super) fn table_of<'a>(
    context: &Context,
    name: &str,
    whose: &str,
    rows: impl Iterator<Item = Row<'a>>,
) -> Table {
    let labels = context.leading().iter().map(|estimate| &*estimate.label);
    let mut table = Table::new(name, [whose].into_iter().chain(labels).chain(["status"]));
    for row in rows {
        let values = row.values.into_iter().map(Value::cell);
        let texts: Vec<String> =
            [row.name].into_iter().chain(values).chain([row.status.to_string()]).collect();
        table.push(texts.iter().map(|text| Datum::Text(text)));
    }
    table
}

pub(super) fn section(context: &Context) -> Section {
    let about = match context.population() {
        Some(_) if context.has_typical_subject() => {
            "A group's estimates are those of its typical subject, who does not deviate from the group. They come from one \
             model of all subjects, which trusts each as far as its own data allow."
        }
        Some(_) => "The estimates come from one model of all the subject's data.",
        None => context.task.definitions,
    };
    let mut section = Section::new("Estimates", about);
    let file = if context.population().is_some() { "groups" } else { "fits" };
    section.files.push(file.into());
    if context.estimates.is_empty() {
        section.paragraphs = vec!["Nothing could be estimated.".into()];
        return section;
    }
    add_table(&mut section, table(context, file));
    if context.overview.sets.len() == 1 {
        return section;
    }

    section.figures.push(figure(
        context,
        "figure-estimates",
        "The main estimates",
        context.leading(),
    ));
    let others = &context.estimates[context.leading().len()..];
    let (further, undrawn) = others.split_at(others.len().min(FURTHER_ESTIMATES));
    if !further.is_empty() {
        let mut figure = figure(context, "figure-other-estimates", "The other estimates", further);
        if !undrawn.is_empty() {
            let names = listed(undrawn.iter().map(|estimate| &estimate.name));
            figure.caption += &format!(" These are only in {file}.csv: {names}.");
        }
        section.figures.push(figure);
    }
    section
}
