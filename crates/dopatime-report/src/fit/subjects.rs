//! Every subject, as sheets of small panels.

use dopatime_fit::{CurveKind, Raster, SetOverview, Status};
use dopatime_runner::Table;
use dopatime_tasks::Datum;
use indexmap::{IndexMap, IndexSet};

use super::context::{Context, Value};
use super::curves::{
    add_diagonal, blank, data, joined, legend_label, mark_intervals, points, share_axes,
};
use super::estimates::{Row, table_of};
use super::groups::{Group, Look, ON_ONE_PAIR, column_name, set_name};
use super::pooling::{Track, binned};
use super::{DRAWN_SETS, add_table};
use crate::words::{capitalised, counted};
use crate::{Arrangement, Figure, Section, Series, Style};

const COLUMNS: usize = 6;
const ON_A_SHEET: usize = 8 * COLUMNS;
/// Single trials take many bytes, so only this many sets have theirs drawn.
const RASTERS: usize = 16;
/// A small panel has room for this many of a subject's conditions.
const IN_A_PANEL: usize = 4;
/// A small panel's curve has at most this many points.
const CURVE_POINTS: usize = 80;

/// A set, and the group whose colour it has unless the population leaves it out.
#[derive(Clone, Copy)]
struct Member<'a> {
    set: &'a SetOverview<'a>,
    group: Option<&'a Group>,
}

impl Member<'_> {
    fn look(self) -> Look {
        self.group.map(|group| group.look).unwrap_or_default()
    }
}

/// Whether sets have so many labels that a small panel has no room for their columns' names.
fn has_bare_titles(context: &Context) -> bool {
    context.outline.columns.len() > 2
}

fn set_title(context: &Context, set: &SetOverview) -> String {
    if has_bare_titles(context) { set.analysis.labels.join(" / ") } else { context.set_name(set) }
}

/// What a caption must say of a panel's `title`, with a space before it.
fn title_key(context: &Context, title: &str) -> String {
    if !has_bare_titles(context) || !title.contains(" / ") {
        return String::new();
    }
    let columns = context.outline.columns.iter().map(|column| column_name(column));
    format!(" A panel's title is its {}.", Vec::from_iter(columns).join(" / "))
}

/// Each panel's name and sets. A subject's conditions share a panel if their colours tell them apart.
fn panels<'a>(context: &'a Context) -> Vec<(String, Vec<Member<'a>>)> {
    let sets = &context.overview.sets;
    let mut members: Vec<Member> =
        sets.iter().take(DRAWN_SETS).map(|set| Member { set, group: None }).collect();
    for group in &context.curve_groups {
        for &set in group.sets.iter().filter(|&&set| set < DRAWN_SETS) {
            members[set].group = Some(group);
        }
    }
    let mut subjects = IndexMap::<usize, Vec<Member>>::new();
    for &member in &members {
        subjects.entry(member.set.subject).or_default().push(member);
    }
    let can_share = |own: &Vec<Member>| {
        let drawn = || own.iter().filter_map(|member| member.group);
        let looks: IndexSet<Look> = drawn().map(|group| group.look).collect();
        own.len() <= IN_A_PANEL && looks.len() == drawn().count()
    };
    let outline = context.outline;
    if context.population().is_none() || !subjects.values().all(can_share) {
        return members.into_iter().map(|own| (set_title(context, own.set), vec![own])).collect();
    }
    let name = |own: &[Member]| {
        let shares = |&place: &usize| {
            let label = |member: &Member| member.set.analysis.labels[place].clone();
            own.iter().all(|member| label(member) == label(&own[0]))
        };
        // Where there are too many groups for a legend, the name must say which this is in.
        let has_legend = context.curve_groups.len() <= ON_ONE_PAIR;
        let is_named =
            |place: &usize| outline.between.contains(place) || (!has_legend && shares(place));
        let others = (0..outline.columns.len()).filter(|&place| Some(place) != outline.subject);
        set_name(outline, own[0].set, outline.subject.into_iter().chain(others.filter(is_named)))
    };
    subjects.into_values().map(|own| (name(&own), own)).collect()
}

/// A `name`, with a star if any of the `members`' fits is doubtful.
fn starred(name: &str, members: &[Member]) -> String {
    let is_doubtful = members.iter().any(|member| member.set.doubt().is_some());
    if is_doubtful { format!("* {name}") } else { name.into() }
}

fn panel(context: &Context, name: &str, members: &[Member]) -> Figure {
    let kind = context.task.curve;
    let mut panel = blank(context, "", &starred(name, members));
    for &member in members {
        let track = Track::own(member.set);
        let curve = points(track.curve).step_by(track.curve.len().div_ceil(CURVE_POINTS).max(1));
        let mut curve = member.look().line("", curve);
        let mut data = data(&binned(&[track], kind), member.look(), kind);
        if member.group.is_none() {
            (curve.colour, data.colour) = (None, None);
        }
        if member.set.doubt().is_some() {
            data.style = Style::Crosses;
        }
        panel.series.extend([curve, data]);
    }
    add_diagonal(context, &mut panel);
    panel
}

/// Series with no points, that give a sheet the legend of the groups.
fn legend(context: &Context) -> Vec<Series> {
    let groups = &context.curve_groups;
    let has_one_colour = groups.iter().all(|group| group.look == groups[0].look);
    let entry = |group: &Group| {
        let title = if groups.len() <= ON_ONE_PAIR { "" } else { &group.family };
        group.look.line(legend_label(context, group, title), [])
    };
    groups.iter().filter(|_| !has_one_colour).map(entry).collect()
}

fn sheets(context: &Context) -> Vec<Figure> {
    let kind = context.task.curve;
    let named = panels(context);
    let mut panels: Vec<Figure> =
        named.iter().map(|(name, own)| panel(context, name, own)).collect();
    // Subjects' rates and responses differ so much that one axis for all would flatten most of them.
    let together = if kind == CurveKind::Proportion { panels.len() } else { 1 };
    panels.chunks_mut(together.max(1)).for_each(|panels| share_axes(panels, kind));
    for (panel, (_, members)) in panels.iter_mut().zip(&named) {
        mark_intervals(context, panel, members.iter().map(|member| (member.set, member.look())));
    }

    let has_own_fits = context.overview.sets.iter().any(|set| set.fit.is_some());
    let source = if has_own_fits {
        "fitted to each alone"
    } else {
        "as the population estimates it for each"
    };
    let count = panels.len().div_ceil(ON_A_SHEET);
    let mut sheets = Vec::new();
    for (number, panels) in (1..).zip(panels.chunks(ON_A_SHEET)) {
        let part = if count > 1 { format!(", sheet {number} of {count}") } else { String::new() };
        let mut sheet =
            blank(context, &format!("figure-subjects-{number}"), &format!("One by one{part}"));
        sheet.caption =
            format!("Points are the data, and lines are the {} model, {source}.", context.model());
        if panels.iter().flat_map(|own| &own.series).any(|own| own.style == Style::Crosses) {
            sheet.caption += " A star and crosses mark a doubtful fit, which may have no curve.";
        }
        sheet.caption += &title_key(context, &panels[0].title);
        sheet.series = legend(context);
        let columns = if named.len() > 8 { COLUMNS } else { 4 };
        sheets.push(sheet.of_panels(panels.to_vec(), Arrangement::Small { columns }));
    }
    sheets
}

fn raster_panel(context: &Context, set: &SetOverview, raster: &Raster) -> Figure {
    let mut panel = blank(context, "", &set_title(context, set));
    panel.y.label = "Trial".into();
    panel.x.limits = set.analysis.observed.last().map(|last| (0.0, 1.01 * last.x));
    panel.y.limits = Some((0.3, raster.trials.len() as f64 + 0.7));
    let numbers = || (1..).map(f64::from);
    let trials = numbers().zip(&raster.trials);
    let responses = trials.flat_map(|(trial, times)| times.iter().map(move |&time| (time, trial)));
    panel.series.push(Series::line("Response", None, responses).drawn(Style::Ticks));
    for (colour, mark) in raster.marks.iter().enumerate() {
        let points = numbers().zip(&mark.times).filter_map(|(trial, &time)| Some((time?, trial)));
        panel.series.push(Series::line(capitalised(&mark.name), colour, points).drawn(Style::Dots));
    }
    mark_intervals(context, &mut panel, [(set, Look::default())].into_iter());
    panel
}

/// The single trials of sets that are spread evenly through all of them, if the task has any.
fn rasters(context: &Context) -> Option<Figure> {
    let sets = &context.overview.sets;
    let all: Vec<_> =
        sets.iter().filter_map(|set| Some((set, set.analysis.raster.as_ref()?))).collect();
    let drawn = all.iter().step_by(all.len().div_ceil(RASTERS).max(1));
    let panels: Vec<_> = drawn.map(|(set, raster)| raster_panel(context, set, raster)).collect();
    let trials = all.iter().map(|(_, raster)| raster.trials.len()).max()?;
    let mut caption = format!(
        "The first {} at most. Where those have thousands of responses, they are thinned evenly.",
        counted(trials, "trial")
    );
    if let [first, _, ..] = &panels[..] {
        caption += &title_key(context, &first.title);
    }
    if panels.len() < sets.len() {
        caption += &format!(" Only {} of the {} sets are drawn.", panels.len(), sets.len());
    }
    let mut whole = blank(context, "figure-trials", "Single trials").captioned(caption);
    whole.y.label = "Trial".into();
    Some(joined(whole, panels))
}

/// The sets whose fits are doubtful, and why.
fn doubts(context: &Context) -> Table {
    let mut table = Table::new("fits", ["Data", "Why the fit is doubtful", "In the group results"]);
    table.columns.truncate(if context.population().is_some() { 3 } else { 2 });
    for set in &context.overview.sets {
        let Some(status) = set.doubt() else { continue };
        let counts = if context.is_counted(set) { "yes" } else { "no" };
        let texts = [context.set_name(set), status.to_string(), counts.into()];
        let row: Vec<_> =
            texts.iter().take(table.columns.len()).map(|text| Datum::Text(text)).collect();
        table.push(row);
    }
    table
}

fn estimates(context: &Context, name: &str) -> Table {
    let rows = context.overview.sets.iter().map(|set| Row {
        name: context.set_name(set),
        status: set.doubt().unwrap_or(&Status::Ok),
        values: context.leading().iter().map(|own| Value::of(set.estimate(&own.name)?)).collect(),
    });
    table_of(context, name, "Data", rows)
}

/// One set of data is in the first figure already, so it has a section only for its single trials.
pub(super) fn section(context: &Context) -> Option<Section> {
    let sets = &context.overview.sets;
    if sets.len() == 1 {
        return rasters(context).map(|figure| Section::new("Trial by trial", "").showing([figure]));
    }
    let has_population = context.population().is_some();
    let mut section =
        Section::new(if has_population { "Subjects" } else { "Each set of data" }, "");
    if sets.iter().any(|set| set.analysis.observed.len() > 1) {
        section.figures = sheets(context);
        if sets.len() > DRAWN_SETS {
            section.paragraphs.push(format!(
                "Only the first {DRAWN_SETS} of the {} sets of data are drawn.",
                sets.len()
            ));
        }
    } else {
        section
            .paragraphs
            .push("No set has data at more than one value, so there are no curves to draw.".into());
    }
    section.figures.extend(rasters(context));

    let doubts = doubts(context);
    if doubts.rows().len() > 0 {
        add_table(&mut section, doubts);
    }
    if sets.iter().any(|set| set.fit.is_some()) {
        section.files.extend(["fits".into(), "curves".into()]);
        section.paragraphs.extend(has_population.then(|| context.task.definitions.into()));
    }
    if has_population {
        section.files.push("subjects".into());
        section.folded.push(estimates(context, &section.files[0]));
    }
    Some(section)
}
