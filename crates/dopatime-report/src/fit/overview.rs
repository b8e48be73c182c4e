//! Figures that show all the sets of a fit side by side.

use dopatime_fit::{Estimate, Fit, FittedSets};
use indexmap::IndexSet;

use super::DRAWN_SETS;
use crate::{Figure, Series, Style};

/// Each model's first so many estimates are drawn.
const DRAWN_ESTIMATES: usize = 3;
/// So few sets are named on the axis, and not numbered.
const NAMED_SETS: usize = 6;
/// The comparison has dots for this many sets.
const COMPARED_SETS: usize = 2000;

/// A figure for each leading estimate, if there are several sets.
pub(super) fn estimates(sets: &FittedSets) -> Vec<Figure> {
    if sets.analyses.len() < 2 {
        return Vec::new();
    }
    let leading = sets.models().iter().flat_map(|fit| fit.estimates.iter().take(DRAWN_ESTIMATES));
    let names: IndexSet<&str> = leading.map(|estimate| &*estimate.name).collect();
    names.into_iter().map(|name| estimate(sets, name)).collect()
}

/// Each set's estimate of one thing, with its interval.
fn estimate(sets: &FittedSets, name: &str) -> Figure {
    let file = format!("figure-{}", name.replace('_', "-"));
    let mut figure =
        Figure::new(file, name, "Set of data, numbered as the fits' figures are", name);
    for (model, first) in sets.models().iter().enumerate() {
        let aside = 0.6 * ((model as f64 + 0.5) / sets.models().len() as f64 - 0.5);
        let mut series = Series::line(&first.model, model, []).drawn(Style::Dots);
        for (number, analysis) in (1_u32..).zip(sets.analyses.iter().take(DRAWN_SETS)) {
            if let Some(&Estimate { value: Some(value), interval, .. }) =
                analysis.fits[model].estimate(name)
            {
                series.points.push((f64::from(number) + aside, value));
                series.range.push(interval.unwrap_or((value, value)));
            }
        }
        if !series.points.is_empty() {
            figure.series.push(series);
        }
    }
    if sets.analyses.len() <= NAMED_SETS {
        figure.x.label = sets.columns.join(", ");
        figure.x.categories = sets.analyses.iter().map(|set| set.labels.join(", ")).collect();
    }
    figure.captioned("Bars are 95% intervals. A fit whose status is not ok has none.")
}

pub(super) fn comparison(sets: &FittedSets) -> Figure {
    let mut figure =
        Figure::new("figure-comparison", "Comparison of models", "", "AIC above the best model's");
    figure.x.categories = sets.models().iter().map(|fit| fit.model.clone()).collect();
    let compared = sets
        .analyses
        .iter()
        .filter_map(|set| set.fits.iter().map(Fit::aic).collect::<Option<Vec<_>>>());
    let mut points = Vec::new();
    for (set, aics) in compared.take(COMPARED_SETS).enumerate() {
        let lowest = aics.iter().copied().fold(f64::MAX, f64::min);
        // Steps of the golden ratio spread the dots evenly.
        let aside = ((set as f64 * 0.618 + 0.5).fract() - 0.5) * 0.4;
        points.extend((1..).zip(aics).map(|(model, aic)| (f64::from(model) + aside, aic - lowest)));
    }
    figure
        .with(Series::line("", 0, points).drawn(Style::Dots))
        .captioned("A dot for each set of data. Lower is better.")
}
