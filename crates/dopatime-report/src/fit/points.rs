//! Subjects as points, in a panel of one estimate.

use dopatime_fit::infer::Link;
use dopatime_fit::infer::stats::Sample;
use dopatime_fit::{SetOverview, Status};
use indexmap::IndexMap;

use super::context::{Context, Named};
use super::groups::Group;
use crate::words::counted;
use crate::{Figure, Series, Style};

/// A panel has points for about this many sets at most.
const MOST_POINTS: usize = 500;
/// Values that span more than this ratio may be drawn on a logarithmic axis.
const WIDE_RATIO: f64 = 50.0;

/// The subjects' own values of one estimate.
pub(super) struct Points<'a> {
    estimate: &'a Named,
    /// Whether its model takes it as a ratio, or does not say.
    may_be_logarithmic: bool,
    /// The sound ones, by colour.
    sound: IndexMap<usize, Vec<(f64, f64)>>,
    doubtful: Vec<(f64, f64)>,
    /// The points that are to be joined, by their subject and family.
    paths: IndexMap<(usize, &'a str), Vec<(f64, f64)>>,
}

impl<'a> Points<'a> {
    pub fn new(context: &Context, estimate: &'a Named) -> Self {
        let parameters = context.population().map_or(&[][..], |own| &own.parameters);
        let parameter = parameters.iter().find(|parameter| parameter.name == estimate.name);
        Self {
            estimate,
            may_be_logarithmic: parameter.is_none_or(|parameter| parameter.link == Link::Log),
            sound: IndexMap::new(),
            doubtful: Vec::new(),
            paths: IndexMap::new(),
        }
    }

    /// Adds a `set` of a `group` at `x`, if it has the estimate.
    pub fn add(&mut self, set: &SetOverview, group: &'a Group, x: f64) {
        let Some(estimate) = set.estimate(&self.estimate.name) else { return };
        let Some(value) = estimate.value else { return };
        // A measure needs no model, so a doubtful fit says nothing against it.
        let is_measure = set.analysis.measures.estimate(&estimate.name) == Some(estimate);
        let is_doubted = |status: &Status| match status {
            Status::Unidentified(names, _) => names.iter().any(|name| *name == estimate.name),
            status => !status.counts(),
        };
        if set.doubt().is_some_and(is_doubted) && !is_measure {
            self.doubtful.push((x, value));
        } else {
            self.sound.entry(group.look.colour).or_default().push((x, value));
            self.paths.entry((set.subject, &group.family)).or_default().push((x, value));
        }
    }

    /// Fixes the vertical axis of a `panel` that has the sound values. A doubtful value can be wild,
    /// so it may only stretch the axis a little.
    fn fix_axis(&self, panel: &mut Figure) {
        let series = || panel.series.iter().filter(|series| series.style != Style::Faint);
        let ys = series().flat_map(|own| &own.points).map(|&(_, y)| y);
        let ends = series().flat_map(|own| &own.range).flat_map(|&(low, high)| [low, high]);
        let sample = Sample::from_iter(ys.chain(ends));
        let &[mut low, .., mut high] = sample.values() else { return };
        let range = high - low;
        let is_skewed = sample.quantile(0.5) < low + 0.2 * range;
        let is_wide = low > 0.0 && (WIDE_RATIO..1e6).contains(&(high / low));
        if self.may_be_logarithmic && is_skewed && is_wide {
            panel.y.is_logarithmic = true;
            panel.y.limits = Some((low / 2.0, high * 2.0));
        } else if range > 0.0 {
            let near = low - 0.6 * range..=high + 0.6 * range;
            for &(_, value) in self.doubtful.iter().filter(|(_, value)| near.contains(value)) {
                low = low.min(value);
                high = high.max(value);
            }
            panel.y.limits = Some((low - 0.06 * range, high + 0.06 * range));
        }
    }

    /// Draws them under what the `panel` has, and gives the number that are beyond its axis.
    pub fn draw(mut self, panel: &mut Figure) -> usize {
        let mut series = Vec::new();
        for (_, mut path) in self.paths.drain(..).filter(|(_, path)| path.len() > 1) {
            path.sort_by(|(a, _), (b, _)| a.total_cmp(b));
            series.push(Series::line("", None, path).drawn(Style::Faint));
        }
        for (colour, points) in self.sound.drain(..) {
            series.push(Series::line("", colour, points).drawn(Style::Cloud));
        }
        let added = series.len();
        panel.series.splice(..0, series);
        self.fix_axis(panel);

        let (low, high) = panel.y.limits.unwrap_or((f64::MIN, f64::MAX));
        let (shown, beyond): (Vec<_>, Vec<_>) =
            self.doubtful.into_iter().partition(|(_, value)| (low..=high).contains(value));
        if !shown.is_empty() {
            let crosses = Series::line("Doubtful fit", None, shown).drawn(Style::Crosses);
            panel.series.insert(added, crosses);
        }
        beyond.len()
    }
}

/// One subject in so many is drawn.
pub(super) fn thinning(context: &Context) -> usize {
    context.overview.sets.len().div_ceil(MOST_POINTS)
}

/// What a caption says of the points, of which so many were `beyond` their axes. Each sentence has a
/// space before it.
pub(super) fn caption(context: &Context, beyond: usize) -> String {
    let mut caption = String::new();
    if context.has_typical_subject() {
        let has_own_fits = context.used_sets().any(|set| set.fit.is_some());
        let source = if has_own_fits { "fitted alone" } else { "as the population estimates them" };
        caption += &format!(" Small points are subjects, {source}.");
        if context.subject_count() < context.used_sets().count() {
            caption += " Grey lines join the points of one subject.";
        }
    }
    if let every @ 2.. = thinning(context) {
        caption += &format!(" Only one in {every} is drawn.");
    }
    if beyond > 0 {
        caption += &format!(" The axes leave out {} from doubtful fits.", counted(beyond, "value"));
    }
    caption
}
