//! The figure that a paper would print: each group's data and curve.

use dopatime_fit::{CurveKind, Fit, Fitted, SetOverview};
use indexmap::{IndexMap, IndexSet};

use super::context::Context;
use super::groups::{Group, Look, ON_ONE_PAIR};
use super::pooling::{Bin, Track, binned, mean_curve, own_curve, within_error};
use crate::figure::COLOURS;
use crate::words::{capitalised, counted};
use crate::{Arrangement, Figure, Series, Style};

/// Many groups are drawn in at most this many panels.
const MOST_PANELS: usize = 48;

/// What is drawn of one group.
pub(super) struct GroupCurve<'a> {
    pub group: &'a Group,
    /// Those of its sets that have a curve or, if none has, all of them.
    pub tracks: Vec<Track<'a>>,
    pub bins: Vec<Bin>,
}

impl<'a> GroupCurve<'a> {
    pub fn new(context: &'a Context, group: &'a Group) -> Self {
        let track = if group.sets.len() == 1 { Track::own } else { Track::pooled };
        let mut tracks: Vec<Track> = context.sets(group).map(track).collect();
        if tracks.iter().any(|track| !track.curve.is_empty()) {
            tracks.retain(|track| !track.curve.is_empty());
        }
        Self { group, bins: binned(&tracks, context.task.curve), tracks }
    }

    fn series(&self, label: &str, kind: CurveKind) -> [Series; 2] {
        let look = self.group.look;
        let curve = match self.tracks[..] {
            [only] => look.line(label, points(only.curve)).within(bands(only.curve)),
            _ => look.line(label, mean_curve(&self.tracks, &self.bins)),
        };
        let mut data = data(&self.bins, look, kind);
        if kind != CurveKind::Rate && self.bins.iter().any(|bin| bin.values.count > 1.0) {
            let none = |bin: &Bin| (bin.values.mean, bin.values.mean);
            data.range
                .extend(self.bins.iter().map(|bin| within_error(bin.values).unwrap_or(none(bin))));
        }
        [curve, data]
    }
}

pub(super) fn points(curve: &[Fitted]) -> impl Iterator<Item = (f64, f64)> {
    curve.iter().map(|point| (point.x, point.value))
}

fn bands(curve: &[Fitted]) -> Vec<(f64, f64)> {
    curve.iter().map(|point| point.band).collect::<Option<_>>().unwrap_or_default()
}

/// The mean in each of some `bins`. A rate has many bins, and so smaller markers.
pub(super) fn data(bins: &[Bin], look: Look, kind: CurveKind) -> Series {
    let markers = look.markers(bins.iter().map(|bin| (bin.x(), bin.values.mean)));
    if kind == CurveKind::Rate && !look.is_second { markers.drawn(Style::Cloud) } else { markers }
}

/// A figure with the axes of the task's curve.
pub(super) fn blank(context: &Context, name: &str, title: &str) -> Figure {
    let wording = &context.task.wording;
    Figure::new(name, title, &context.quantity(wording.x).label, &context.quantity(wording.y).label)
}

/// The least and the greatest of some `values`.
pub(super) fn span(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    values
        .into_iter()
        .map(|value| (value, value))
        .reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
}

/// Gives some `panels` the same axes, which hold all that they draw.
pub(super) fn share_axes(panels: &mut [Figure], kind: CurveKind) {
    let all = || panels.iter().flat_map(|panel| &panel.series);
    let Some((left, right)) = span(all().flat_map(|own| &own.points).map(|&(x, _)| x)) else {
        return;
    };
    let ends = all().flat_map(|own| &own.range).flat_map(|&(low, high)| [low, high]);
    let ys = all().flat_map(|own| &own.points).map(|&(_, y)| y).chain(ends);
    let (bottom, top) = span(ys).unwrap_or((0.0, 1.0));
    let margin = 0.04 * (right - left);
    let (across, up) = match kind {
        CurveKind::Proportion => ((left - margin, right + margin), (-0.04, 1.04)),
        CurveKind::Rate => ((0.0, right + margin / 2.0), (0.0, 1.06 * top)),
        CurveKind::Quantity => {
            let room = 0.05 * (top - bottom);
            ((left - margin, right + margin), (bottom - room, top + room))
        }
    };
    for panel in panels {
        panel.x.limits = Some(across);
        panel.y.limits = Some(up);
    }
}

/// Adds the line y = x to a `panel`, if the task has one. It must have its data already.
pub(super) fn add_diagonal(context: &Context, panel: &mut Figure) {
    let xs = panel.series.iter().flat_map(|own| &own.points).map(|&(x, _)| x);
    if let Some((label, (left, right))) = context.task.wording.diagonal.zip(span(xs)) {
        let line = Series::line(label, None, [(left, left), (right, right)]);
        panel.series.push(line.drawn(Style::Dotted));
    }
}

/// Marks the reinforced interval of each of some `sets` in a `panel` whose axes are fixed. Where there
/// are several intervals, each has the colour of its first set.
pub(super) fn mark_intervals<'a>(
    context: &Context,
    panel: &mut Figure,
    sets: impl Iterator<Item = (&'a SetOverview<'a>, Look)>,
) {
    let Some((label, (bottom, top))) = context.task.wording.interval.zip(panel.y.limits) else {
        return;
    };
    let mut intervals = IndexMap::new();
    for (set, look) in sets {
        if let Some(interval) = set.analysis.interval(context.outline) {
            intervals.entry(interval.to_bits()).or_insert((interval, look.colour));
        }
    }
    if !intervals.is_empty() {
        panel.series.push(Series::line(label, None, []).drawn(Style::Dotted));
    }
    for &(interval, colour) in intervals.values() {
        let colour = (intervals.len() > 1).then_some(colour);
        let line = Series::line(label, colour, [(interval, bottom), (interval, top)]);
        panel.series.push(line.drawn(Style::Dotted));
    }
}

/// The groups of each panel, under its title. A few groups share one panel. Of more, each family has
/// a panel if its members have different colours, and else each group has.
pub(super) fn panels_of<'a>(context: &'a Context) -> Vec<(&'a str, Vec<GroupCurve<'a>>)> {
    let groups = &context.curve_groups;
    let members: IndexSet<&str> = groups.iter().map(|group| &*group.member).collect();
    let mut panels = IndexMap::<&str, Vec<&Group>>::new();
    for group in groups {
        let title = match groups.len() {
            ..=ON_ONE_PAIR => "",
            _ if members.len() <= COLOURS => &group.family,
            _ => &group.name,
        };
        panels.entry(title).or_default().push(group);
    }
    let curves =
        |groups: Vec<_>| groups.into_iter().map(|own| GroupCurve::new(context, own)).collect();
    panels.into_iter().take(MOST_PANELS).map(|(title, groups)| (title, curves(groups))).collect()
}

/// A group's entry in the legend of a panel with this `title`.
pub(super) fn legend_label<'a>(context: &Context, group: &'a Group, title: &str) -> &'a str {
    match title {
        _ if context.curve_groups.len() == 1 || title == group.name => "",
        "" => &group.name,
        _ => &group.member,
    }
}

/// The `whole` figure with its one panel's series, or else as a sheet of its `panels`.
pub(super) fn joined(whole: Figure, mut panels: Vec<Figure>) -> Figure {
    if let [only] = &mut panels[..] {
        let (x, y) = (only.x.clone(), only.y.clone());
        return Figure { x, y, series: std::mem::take(&mut only.series), ..whole };
    }
    let columns = if panels.len() > 16 { 6 } else { 4 };
    whole.of_panels(panels, Arrangement::Small { columns })
}

/// For one set of data, the curves of the models that are not reported.
fn rival_curves(context: &Context) -> Vec<Series> {
    let [only] = &context.overview.sets[..] else { return Vec::new() };
    let rivals = only.analysis.fits.iter().filter(|fit| fit.model != context.model());
    let drawn = rivals.filter(|fit| !fit.curve.is_empty());
    let line = |(colour, fit): (usize, &Fit)| {
        Series::line(&fit.model, colour, points(own_curve(fit))).drawn(Style::Thin)
    };
    (1..).zip(drawn).map(line).collect()
}

fn caption(context: &Context, curves: &[&GroupCurve]) -> String {
    let model = context.model();
    let kind = context.task.curve;
    let whose = if context.population().is_some() { "subjects" } else { "sets of data" };
    let has_curve = |curve: &&&GroupCurve| curve.tracks.iter().any(|track| !track.curve.is_empty());
    let mut caption = if curves.iter().all(|curve| curve.group.sets.len() == 1) {
        let has_band =
            curves.iter().flat_map(|own| &own.tracks).any(|own| !bands(own.curve).is_empty());
        let band = if has_band { " Bands are 95% intervals." } else { "" };
        format!("Points are the data, and lines are the fitted {model} model.{band}")
    } else {
        let bars = if kind == CurveKind::Rate { "" } else { ", with bars of one standard error" };
        format!(
            "Points are means over {whose}{bars}. Lines are the means of their fitted {model} curves."
        )
    };
    let is_pooled =
        |curve: &&GroupCurve| curve.tracks.iter().any(|own| own.observed.len() > curve.bins.len());
    if curves.iter().any(is_pooled) {
        caption += " Neighbouring data are pooled in bins that suit their number.";
    }
    let is_given = context.used_sets().any(|set| set.analysis.interval(context.outline).is_some());
    if let Some(mark) = context.task.wording.interval.filter(|_| !is_given) {
        caption +=
            &format!(" The {} is not marked, as --interval does not give it.", mark.to_lowercase());
    }
    let left_out = curves.iter().map(|curve| curve.group.sets.len() - curve.tracks.len()).sum();
    if left_out > 0 {
        caption +=
            &format!(" The means leave out {} with no fitted curve.", counted(left_out, "set"));
    }
    if let unfitted @ 1.. = curves.len() - curves.iter().filter(has_curve).count() {
        caption += &format!(" No curve could be fitted to {}.", counted(unfitted, "group"));
    }
    if let undrawn @ 1.. = context.curve_groups.len() - curves.len() {
        caption += &format!(" There is no room for the last {}.", counted(undrawn, "group"));
    }
    caption
}

/// There is none if no set has data at more than one x.
pub(super) fn figure(context: &Context) -> Option<Figure> {
    if context.used_sets().all(|set| set.analysis.observed.len() < 2) {
        return None;
    }
    let kind = context.task.curve;
    let rivals = rival_curves(context);
    let all = panels_of(context);
    let mut panels = Vec::new();
    for (title, curves) in &all {
        let mut panel = blank(context, "", title);
        for curve in curves {
            let own = legend_label(context, curve.group, title);
            panel
                .series
                .extend(curve.series(if rivals.is_empty() { own } else { context.model() }, kind));
        }
        panel.series.extend(rivals.iter().cloned());
        add_diagonal(context, &mut panel);
        panels.push(panel);
    }
    share_axes(&mut panels, kind);
    for (panel, (_, curves)) in panels.iter_mut().zip(&all) {
        let groups = curves.iter().map(|curve| curve.group);
        let sets = groups.flat_map(|group| context.sets(group).map(|set| (set, group.look)));
        mark_intervals(context, panel, sets);
    }

    let wording = &context.task.wording;
    let title = format!("{} by {}", capitalised(wording.y.words), wording.x.words);
    let curves: Vec<&GroupCurve> = all.iter().flat_map(|(_, curves)| curves).collect();
    let whole = blank(context, "figure-curves", &title).captioned(caption(context, &curves));
    Some(joined(whole, panels))
}
