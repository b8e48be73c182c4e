//! Whether the model fits.

use dopatime_fit::CurveKind;
use dopatime_fit::infer::Check;

use super::context::Context;
use super::curves::{blank, legend_label, panels_of};
use super::groups::ON_ONE_PAIR;
use super::pooling::within_error;
use crate::words::{capitalised, counted, number};
use crate::{Arrangement, Figure, Section, Series, Style};

/// The text names at most this many groups that the model misses.
const NAMED: usize = 5;

/// The data less the curve, for each group. The caption is in the panel.
fn residuals(context: &Context) -> Option<Figure> {
    let kind = context.task.curve;
    let mut panel = blank(context, "", "");
    panel.y.label = "Data less fitted curve".into();
    panel.y.marks.push((0.0, String::new()));
    for (title, curves) in panels_of(context) {
        for curve in curves.iter().filter(|own| own.bins.len() > 1) {
            if curve.tracks.iter().all(|track| track.curve.is_empty()) {
                continue;
            }
            let look = curve.group.look;
            let points = || curve.bins.iter().map(|bin| (bin.x(), bin.residuals.mean));
            let errors = curve
                .bins
                .iter()
                .map(|bin| within_error(bin.residuals))
                .collect::<Option<Vec<_>>>();
            let line = look.line(legend_label(context, curve.group, title), points());
            let has_room = context.curve_groups.len() <= ON_ONE_PAIR / 2;
            panel.series.push(line.within(errors.filter(|_| has_room).unwrap_or_default()));
            if kind != CurveKind::Rate && has_room {
                panel.series.push(look.markers(points()));
            }
        }
    }
    let has_bands = panel.series.iter().any(|series| !series.range.is_empty());
    let bands = if has_bands { ", in bands of one standard error" } else { "" };
    let what = context.task.wording.y.words;
    panel.caption = format!("The {what} in the data less that on the fitted curve{bands}.");
    (!panel.series.is_empty()).then_some(panel)
}

fn checks<'a>(context: &'a Context) -> Vec<&'a Check> {
    let groups = context.population().map_or(&[][..], |population| &population.groups);
    groups.iter().filter_map(|group| group.check.as_ref()).collect()
}

/// Each summary that the population's test compares. The caption is in the panel.
fn summaries(context: &Context) -> Option<Figure> {
    let mut points = Series::line("", None, []).drawn(Style::Dots);
    for compared in checks(context).into_iter().flat_map(Check::summaries) {
        let miss = compared.observed - compared.expected;
        let (low, high) = compared.range?;
        points.points.push((compared.expected, miss));
        points.range.push((compared.observed - high, compared.observed - low));
    }
    let mut panel =
        Figure::new("", "", "Value in simulated studies", "Data less simulated studies");
    panel.y.marks.push((0.0, String::new()));
    panel.caption = "Each summary that the test compares. A bar crosses 0 if the data are among the middle 95% \
                     of the simulated studies."
        .into();
    (!points.points.is_empty()).then(|| panel.with(points))
}

fn p_value(p: f64) -> String {
    if p < 0.001 { "p < 0.001".into() } else { format!("p = {}", number(p)) }
}

fn population_text(context: &Context) -> Option<String> {
    let model = &context.overview.models[context.overview.reported];
    let tests = checks(context).into_iter().flat_map(Check::summaries).count();
    let p = p_value(model.p_fit.filter(|_| tests > 0)?);
    let mut text = format!(
        "The test compares {tests} summaries of the data with those of studies that the fitted {} model simulates, \
         and gives {p} after Bonferroni's correction. With enough trials every model fails such a test, so a miss \
         counts only if it is also larger than 0.1.",
        model.name
    );
    let groups = context.groups.iter().map(|group| (group, group.status.to_string()));
    let missed: Vec<_> = groups.filter(|(_, status)| status.starts_with("poor fit")).collect();
    for (group, status) in missed.iter().take(NAMED) {
        text += &format!(" For {}, it is a {status}.", group.title());
    }
    match missed.len() {
        0 => text += " There is no such miss.",
        1..=NAMED => {}
        all => text += &format!(" It also misses {}.", counted(all - NAMED, "other group")),
    }
    Some(text)
}

fn own_fits_text(context: &Context) -> Option<String> {
    let tested: Vec<f64> =
        context.overview.sets.iter().filter_map(|set| set.fit?.value("p_fit")).collect();
    let rejected = tested.iter().filter(|&&p| p < 0.05).count();
    match tested[..] {
        [] => None,
        [p] => Some(format!(
            "The fit's deviance has {} among those of data that it simulates. A small p means a poor fit.",
            p_value(p)
        )),
        _ => Some(format!(
            "Of the {} separate fits that could be tested, {rejected} have p < 0.05. If the model were right, about \
             1 in 20 would.",
            tested.len()
        )),
    }
}

pub(super) fn section(context: &Context) -> Section {
    let mut section = Section::new("Check of fit", "");
    section.paragraphs.extend(population_text(context));
    section.paragraphs.extend(own_fits_text(context));
    if section.paragraphs.is_empty() {
        section.paragraphs.push("No formal test of fit was made.".into());
    }
    let panels: Vec<Figure> = residuals(context).into_iter().chain(summaries(context)).collect();
    let whole = match &panels[..] {
        [] => return section,
        [only] => only.clone(),
        [first, second, ..] => {
            let caption = format!("(a) {} (b) {}", first.caption, second.caption);
            Figure::new("", "", "", "").captioned(caption).of_panels(panels, Arrangement::Lettered)
        }
    };
    let title = capitalised(&format!("where the {} model departs from the data", context.model()));
    section.showing([Figure { name: "figure-check".into(), title, ..whole }])
}
