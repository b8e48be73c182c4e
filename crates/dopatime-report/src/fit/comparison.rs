//! Which model fits best.

use dopatime_fit::ModelOverview;
use dopatime_fit::infer::Standing;
use dopatime_runner::Table;
use dopatime_tasks::Datum;

use super::context::Context;
use crate::words::percent;
use crate::{Arrangement, Figure, Section, Series, Style};

/// The models from the lowest AIC to the highest. There are none if they could not be compared.
fn ranked<'a>(context: &'a Context) -> Vec<(&'a ModelOverview, Standing)> {
    let models = context.overview.models.iter();
    let mut ranked: Vec<_> = models.filter_map(|model| Some((model, model.standing?))).collect();
    ranked.sort_by(|(_, a), (_, b)| a.delta_aic.total_cmp(&b.delta_aic));
    ranked
}

/// Whether there are several models, and they all come to the same.
pub(super) fn are_alike(context: &Context) -> bool {
    let ranked = ranked(context);
    ranked.len() > 1
        && context.population().is_some()
        && ranked.iter().all(|(_, standing)| standing.delta_aic == 0.0)
}

fn verdict(context: &Context) -> String {
    let [(best, standing), (next, behind), ..] = ranked(context)[..] else {
        return "The models cannot be compared, as no set of data has a fit by all of them.".into();
    };
    let (name, lead) = (&best.name, behind.delta_aic);
    if lead < 0.05 {
        return format!("No model wins: {name} and {} fit equally well.", next.name);
    }
    let lowest = format!("the lowest AIC, {lead:.1} below that of {}", next.name);
    let why = match (standing.share_of_wins, &best.misfit) {
        (Some(share), _) if standing.winner => {
            return format!(
                "The {name} model wins: it has {lowest}, and is best in {} of resamples.",
                percent(share)
            );
        }
        _ if best.is_untestable => "this design cannot test it".into(),
        (_, Some(misfit)) => format!("it misses the data ({misfit})"),
        (None, _) => "there are no resamples to show whether that is chance".into(),
        (Some(share), _) if lead >= 2.0 => {
            format!("it is best in only {} of resamples", percent(share))
        }
        (Some(_), _) => "so small a lead means little".into(),
    };
    format!("No model wins: {name} has {lowest}, but {why}.")
}

/// What the finding says of the models, if there are several.
pub(super) fn sentences(context: &Context) -> Option<String> {
    let model = context.model();
    let is_best = ranked(context).first().is_none_or(|(best, _)| best.name == model);
    if ranked(context).first().is_some_and(|(_, standing)| is_best && standing.winner) {
        return Some(verdict(context));
    }
    if are_alike(context) {
        return Some("These data cannot tell the models apart.".into());
    }
    let is_usual = context.task.wording.usual_model == Some(model);
    let why =
        if is_usual && !is_best { ", which is the one that papers usually report" } else { "" };
    let sentences =
        || format!("{} The estimates here are those of the {model} model{why}.", verdict(context));
    (context.overview.models.len() > 1).then(sentences)
}

fn figure(ranked: &[(&ModelOverview, Standing)]) -> Figure {
    let panel = |label: &str, value: fn(&Standing) -> Option<f64>| {
        let mut panel = Figure::new("", "", label, "");
        // The best is at the top.
        for (y, (model, standing)) in (1..).map(f64::from).zip(ranked.iter().rev()) {
            panel.y.categories.push(model.name.clone());
            let x = value(standing)?;
            panel.series.push(Series::line("", None, [(0.0, y), (x, y)]).drawn(Style::Faint));
            panel.series.push(Series::line("", 0, [(x, y)]).drawn(Style::Dots));
        }
        Some(panel)
    };
    let mut panels = Vec::from_iter(panel("AIC above the best model's", |own| Some(own.delta_aic)));
    if let Some(mut wins) = panel("Resamples won (%)", |own| Some(100.0 * own.share_of_wins?)) {
        wins.x.limits = Some((-3.0, 103.0));
        wins.x.marks.push((95.0, String::new()));
        panels.push(wins);
    }
    Figure::new("figure-comparison", "Comparison of models", "", "")
        .of_panels(panels, Arrangement::Lettered)
        .captioned(
            "A lower AIC is better. The other figures leave out the models that are not reported.",
        )
}

fn table(ranked: &[(&ModelOverview, Standing)]) -> Table {
    let columns = ["Model", "AIC above the best", "Resamples won", "Where it misses the data"];
    let mut table = Table::new("comparison", columns);
    for (model, standing) in ranked {
        let behind = format!("{:.1}", standing.delta_aic);
        let wins = standing.share_of_wins.map(percent).unwrap_or_default();
        let misfit = model.misfit.as_ref().map(ToString::to_string).unwrap_or_default();
        table.push([&model.name, &behind, &wins, &misfit].map(|text| Datum::Text(text)));
    }
    table
}

/// There is none with one model.
pub(super) fn section(context: &Context) -> Option<Section> {
    let ranked = ranked(context);
    if ranked.len() < 2 || are_alike(context) {
        return None;
    }
    let rule = "A winner has the lowest AIC in 95% of resamples, leads by at least 2, and does not miss the data.";
    let mut section = Section::new("Comparison of models", format!("{} {rule}", verdict(context)));
    section.files.push("comparison".into());
    Some(section.showing([figure(&ranked)]).listing(table(&ranked)))
}
