//! The slopes of covariates.

use dopatime_fit::Slope;
use dopatime_fit::infer::Link;
use dopatime_fit::infer::stats::Moments;
use dopatime_runner::Table;
use dopatime_tasks::Datum;
use indexmap::IndexSet;

use super::context::{Context, Value};
use super::curves::span;
use super::groups::{Group, column_name, covariate};
use super::points::{self, Points, thinning};
use crate::words::{capitalised, with_interval};
use crate::{Arrangement, Figure, Series};

const MOST_PANELS: usize = 9;
const STEPS: u32 = 24;

fn all<'a>(context: &'a Context) -> &'a [Slope] {
    context.population().map_or(&[], |population| &population.slopes)
}

fn is_interaction(context: &Context, slope: &Slope) -> bool {
    slope.term != context.outline.columns[slope.column]
}

/// The slopes of the leading estimates or, if those are not all parameters, of every parameter.
fn leading<'a>(context: &'a Context) -> impl Iterator<Item = &'a Slope> {
    let has_slope = |name: &str| all(context).iter().any(|slope| slope.estimate.name == name);
    let are_parameters = context.leading().iter().all(|estimate| has_slope(&estimate.name));
    let leads = |slope: &Slope| context.leading().iter().any(|own| own.name == slope.estimate.name);
    all(context).iter().filter(move |slope| !are_parameters || leads(slope))
}

/// The change for each unit of the covariate, and what follows that number. On a logarithmic link it
/// is a percentage.
fn change(context: &Context, slope: &Slope) -> Option<(Value, String)> {
    let change = Value::of(&slope.estimate)?;
    Some(match slope.link {
        Link::Log => {
            let percent = |slope: f64| 100.0 * slope.exp_m1();
            let interval = change.interval.map(|(low, high)| (percent(low), percent(high)));
            (Value { value: percent(change.value), interval }, "%".into())
        }
        Link::Logit => (change, " logits".into()),
        Link::Identity | Link::Floor => (change, context.named(&slope.estimate.name).unit),
    })
}

fn sentence(context: &Context, slope: &Slope) -> Option<String> {
    let (change, unit) = change(context, slope)?;
    let text = |change: Value| with_interval(change.value, change.interval, &unit);
    let parameter = context.named(&slope.estimate.name).words;
    let column = column_name(&context.outline.columns[slope.column]);
    let is_clear = context.can_judge() && change.is_clear();
    if is_interaction(context, slope) {
        let term = &slope.term;
        return is_clear.then(|| {
            format!("The {parameter} has the clear interaction {term}, of {}.", text(change))
        });
    }
    Some(if is_clear {
        let way = if change.value < 0.0 { "falls" } else { "rises" };
        format!(
            "The {parameter} clearly {way} with {column}, by {} for each unit.",
            text(change.size())
        )
    } else if context.can_judge() {
        format!(
            "The {parameter} has no clear trend with {column}: it changes by {} for each unit.",
            text(change)
        )
    } else {
        format!("The {parameter} changes by {} for each unit of {column}.", text(change))
    })
}

/// What the finding says of the slopes of the first parameters, and of any others that are clear.
pub(super) fn sentences(context: &Context) -> Vec<String> {
    let parameters = IndexSet::<_>::from_iter(leading(context).map(|slope| &slope.estimate.name));
    let is_told = |slope: &&Slope| {
        let is_first =
            parameters.get_index_of(&slope.estimate.name) < Some(context.leading().len());
        is_first || Value::of(&slope.estimate).is_some_and(Value::is_clear)
    };
    leading(context).filter(is_told).filter_map(|slope| sentence(context, slope)).collect()
}

pub(super) fn table(context: &Context) -> Table {
    let mut table = Table::new("population", ["Parameter", "Term", "Change for each unit"]);
    for slope in all(context) {
        let Some((change, unit)) = change(context, slope) else { continue };
        let parameter = capitalised(&context.named(&slope.estimate.name).words);
        let change = with_interval(change.value, change.interval, &unit);
        table.push([&parameter, &slope.term, &change].map(|text| Datum::Text(text)));
    }
    table
}

/// The typical subject of a `group` along a covariate, if the `slope` alone gives that.
fn line(context: &Context, group: &Group, slope: &Slope) -> Option<Series> {
    let crosses = |other: &Slope| is_interaction(context, other) && other.column == slope.column;
    if all(context).iter().any(crosses) || !matches!(slope.link, Link::Log | Link::Identity) {
        return None;
    }
    let typical = context.named(&slope.estimate.name).find(&group.estimates)?.value;
    let rise = slope.estimate.value?;
    let centre =
        Moments::from_iter(context.used_sets().filter_map(|set| covariate(set, slope.column))).mean;
    let (left, right) = span(context.sets(group).filter_map(|set| covariate(set, slope.column)))?;
    let point = |step| {
        let x = left + (right - left) * f64::from(step) / f64::from(STEPS);
        let change = rise * (x - centre);
        (x, if slope.link == Link::Log { typical * change.exp() } else { typical + change })
    };
    let label = if context.groups.len() > 1 { &group.name } else { "" };
    Some(group.look.line(label, (0..=STEPS).map(point)))
}

pub(super) fn figure(context: &Context) -> Option<Figure> {
    let is_estimated =
        |slope: &Slope| context.estimates.iter().any(|own| own.name == slope.estimate.name);
    let slopes =
        leading(context).filter(|slope| !is_interaction(context, slope) && is_estimated(slope));
    let every = thinning(context);
    let mut panels = Vec::new();
    let mut beyond = 0;
    for slope in slopes.take(MOST_PANELS) {
        let estimate = context.named(&slope.estimate.name);
        let mut panel = Figure::new(
            "",
            "",
            &capitalised(&column_name(&context.outline.columns[slope.column])),
            &estimate.label,
        );
        let mut points = Points::new(context, &estimate);
        for group in &context.groups {
            for set in context.sets(group).filter(|set| set.subject % every == 0) {
                if let Some(x) = covariate(set, slope.column) {
                    points.add(set, group, x);
                }
            }
            let named = (context.groups.len() > 1).then(|| group.look.line(&group.name, []));
            panel.series.extend(line(context, group, slope).or(named));
        }
        beyond += points.draw(&mut panel);
        panels.push(panel);
    }
    let lines = "A coloured line is the typical subject, where one slope on a plain or logarithmic scale gives that. \
                 The table has every slope.";
    let caption = lines.to_owned() + &points::caption(context, beyond);
    let figure = Figure::new("figure-trends", "Trends", "", "").captioned(caption);
    (!panels.is_empty()).then(|| figure.of_panels(panels, Arrangement::Lettered))
}
