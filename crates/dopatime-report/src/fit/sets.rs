//! The figures of one set of data: its curves, and its single trials.

use dopatime_fit::{Analysis, CurveKind, Fit, FitTable, FitTask, FittedSets, Raster, Status};

use super::DRAWN_SETS;
use crate::{Figure, Section, Series, Style};

/// With more models than this, bands on top of each other would hide them all.
const BANDED_MODELS: usize = 3;

fn title(sets: &FittedSets, number: usize, analysis: &Analysis) -> String {
    let labels = sets.columns.iter().zip(&analysis.labels);
    let name =
        labels.map(|(column, label)| format!("{column} {label}")).collect::<Vec<_>>().join(", ");
    match sets.analyses.len() {
        1 if name.is_empty() => "All data".into(),
        1 => name,
        _ => format!("{number}. {name}"),
    }
}

fn data(kind: CurveKind, analysis: &Analysis) -> Series {
    let points = analysis.observed.iter().map(|point| (point.x, point.value));
    match analysis.observed.len() {
        _ if kind == CurveKind::Rate => Series::line("data", None, points).drawn(Style::Thin),
        ..=100 => Series::line("data", None, points).drawn(Style::Dots),
        many => {
            Series::line("data", None, points.step_by(many.div_ceil(5000))).drawn(Style::Specks)
        }
    }
}

fn curves(task: &FitTask, number: usize, title: String, analysis: &Analysis) -> Figure {
    let [x, y] = task.axes;
    let mut figure = Figure::new(format!("figure-fit-{number}"), title, x.label, y.label);
    let aic = |fit: &Fit| fit.aic().unwrap_or(f64::MAX);
    let lowest = analysis.fits.iter().map(aic).fold(f64::MAX, f64::min);
    for (colour, fit) in analysis.fits.iter().enumerate() {
        let curve = if fit.smooth.is_empty() { &fit.curve } else { &fit.smooth };
        let mut series =
            Series::line(&fit.model, colour, curve.iter().map(|point| (point.x, point.value)));
        if analysis.fits.len() <= BANDED_MODELS || aic(fit) == lowest {
            series = series.within(curve.iter().filter_map(|point| point.band));
        }
        if !curve.is_empty() {
            figure.series.push(series);
        }
    }
    let doubts = analysis.fits.iter().filter(|fit| fit.status != Status::Ok);
    figure.caption = doubts.map(|fit| format!("{}: {}. ", fit.model, fit.status)).collect();

    let data = data(task.curve, analysis);
    match task.curve {
        CurveKind::Proportion => figure.with(data).between(-0.03, 1.03),
        CurveKind::Quantity => figure.with(data),
        CurveKind::Rate => {
            figure.series.insert(0, data);
            let highest = analysis.observed.iter().map(|point| point.value).fold(1e-12, f64::max);
            figure.between(0.0, 1.08 * highest)
        }
    }
}

fn raster(
    task: &FitTask,
    number: usize,
    title: String,
    analysis: &Analysis,
    raster: &Raster,
) -> Figure {
    let [x, _] = task.axes;
    let mut figure = Figure::new(format!("figure-raster-{number}"), title, x.label, "Trial");
    figure.x.limits = analysis.observed.last().map(|last| (0.0, 1.01 * last.x));
    let numbers = || (1..).map(f64::from);
    let trials = numbers().zip(&raster.trials);
    let responses = trials.flat_map(|(trial, times)| times.iter().map(move |&time| (time, trial)));
    figure.series.push(Series::line("response", None, responses).drawn(Style::Specks));
    for (colour, mark) in raster.marks.iter().enumerate() {
        let points = numbers().zip(&mark.times).filter_map(|(trial, &time)| Some((time?, trial)));
        figure.series.push(Series::line(&mark.name, colour, points).drawn(Style::Dots));
    }
    figure
        .between(0.0, raster.trials.len() as f64 + 1.0)
        .captioned(format!("The first {} trials.", raster.trials.len()))
}

/// The section of the sets' curves, and that of their single trials if they have any.
pub(super) fn sections(task: &FitTask, sets: &FittedSets) -> Vec<Section> {
    let cut = if sets.analyses.len() > DRAWN_SETS {
        format!(" Only the first {DRAWN_SETS} sets are drawn.")
    } else {
        String::new()
    };
    let bands = if sets.models().len() > BANDED_MODELS {
        "The band is the 95% interval of the best model."
    } else {
        FitTable::Curves.about(task)
    };
    let mut fitted = Section::new(FitTable::Curves.heading(), format!("{bands}{cut}"));
    let mut single = Section::new("Single trials", cut.trim());
    for (number, analysis) in (1..).zip(sets.analyses.iter().take(DRAWN_SETS)) {
        let title = title(sets, number, analysis);
        if let Some(trials) = &analysis.raster {
            single.figures.push(raster(task, number, title.clone(), analysis, trials));
        }
        fitted.figures.push(curves(task, number, title, analysis));
    }
    [fitted, single].into_iter().filter(|section| !section.figures.is_empty()).collect()
}
