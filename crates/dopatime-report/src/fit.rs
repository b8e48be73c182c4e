//! The report of a fit.

use dopatime_fit::peak::aligned;
use dopatime_fit::{Analysis, Estimate, Fit, Results, Status};
use dopatime_runner::Table;

use crate::{Figure, Report, Section, Series, Style};

/// Only this many sets of data get figures of their own. The tables have them all.
pub const DRAWN_SETS: usize = 120;

/// How a kind of fit is shown.
#[derive(Clone, Copy, Debug)]
pub struct FitStyle {
    /// The report's title.
    pub title: &'static str,
    /// The columns and labels of the curves' x and y.
    pub axes: [dopatime_tasks::Axis; 2],
    /// What its numbers mean.
    pub definitions: &'static str,
}

fn set_name(results: &Results, analysis: &Analysis) -> String {
    let parts = results
        .columns
        .iter()
        .zip(&analysis.labels)
        .map(|(column, label)| format!("{column} {label}"));
    Some(parts.collect::<Vec<_>>().join(", "))
        .filter(|name| !name.is_empty())
        .unwrap_or("All data".into())
}

fn curves(style: &FitStyle, number: usize, title: String, analysis: &Analysis) -> Figure {
    let mut figure = Figure::new(
        format!("figure-fit-{number}"),
        title,
        style.axes[0].label,
        style.axes[1].label,
    );
    let rates = analysis.runs.is_some();
    let data =
        Series::line("data", None, analysis.observed.iter().map(|point| (point.x, point.value)));
    let data = match analysis.observed.len() {
        _ if rates => data.drawn(Style::Thin),
        ..=100 => data.drawn(Style::Dots),
        many => Series {
            points: data.points.into_iter().step_by(many.div_ceil(5000)).collect(),
            style: Style::Specks,
            ..data
        },
    };
    // Six bands on top of each other would hide them all.
    let aic = |fit: &Fit| fit.aic().unwrap_or(f64::MAX);
    let best = analysis.fits.iter().map(aic).fold(f64::MAX, f64::min);
    for (colour, fit) in analysis.fits.iter().enumerate() {
        let points = if fit.smooth.is_empty() { &fit.curve } else { &fit.smooth };
        let band = points
            .iter()
            .filter_map(|point| point.band)
            .filter(|_| analysis.fits.len() <= 3 || aic(fit) == best);
        let series =
            Series::line(&fit.model, colour, points.iter().map(|point| (point.x, point.value)))
                .within(band);
        figure.series.extend((!points.is_empty()).then_some(series));
    }
    figure.series.insert(if rates { 0 } else { figure.series.len() }, data);
    let doubts = analysis.fits.iter().filter(|fit| fit.status != Status::Ok);
    let caption: String = doubts.map(|fit| format!("{}: {}. ", fit.model, fit.status)).collect();
    let top = analysis.observed.iter().map(|point| point.value).fold(1e-12, f64::max);
    if rates { figure.between(0.0, 1.08 * top) } else { figure.between(-0.03, 1.03) }
        .captioned(caption)
}

fn raster(style: &FitStyle, number: usize, title: String, analysis: &Analysis) -> Figure {
    let trials = || (1..).map(f64::from).zip(&analysis.raster);
    let responses =
        trials().flat_map(|(trial, (times, _))| times.iter().map(move |&time| (time, trial)));
    let mark = |label, index: usize| {
        let points =
            trials().filter_map(|(trial, (_, run))| Some((run.as_ref()?.measures()[index], trial)));
        Series::line(label, index, points).drawn(Style::Dots)
    };
    let mut figure =
        Figure::new(format!("figure-raster-{number}"), title, style.axes[0].label, "Trial");
    figure.x.limits = analysis.observed.last().map(|last| (0.0, 1.01 * last.x));
    figure
        .with(Series::line("response", None, responses).drawn(Style::Specks))
        .with(mark("start", 0))
        .with(mark("stop", 1))
        .between(0.0, analysis.raster.len() as f64 + 1.0)
        .captioned(format!("The first {} trials.", analysis.raster.len()))
}

/// Each set's estimate of one thing, with its interval.
fn estimates(results: &Results, name: &str) -> Figure {
    let mut figure = Figure::new(
        format!("figure-{}", name.replace('_', "-")),
        name,
        "Set of data, numbered as the fits' figures are",
        name,
    );
    let models = results.models().len() as f64;
    for (model, first) in results.models().iter().enumerate() {
        let aside = 0.6 * ((model as f64 + 0.5) / models - 0.5);
        let point = |(number, analysis): (u32, &Analysis)| {
            let &Estimate { value, interval, .. } = analysis.fits[model].estimate(name)?;
            value.map(|value| {
                ((f64::from(number) + aside, value), interval.unwrap_or((value, value)))
            })
        };
        let (points, ranges): (Vec<_>, Vec<_>) =
            (1..).zip(&results.analyses).take(DRAWN_SETS).filter_map(point).unzip();
        figure.series.extend(
            (!points.is_empty()).then(|| {
                Series::line(&first.model, model, points).within(ranges).drawn(Style::Dots)
            }),
        );
    }
    if results.analyses.len() <= 6 {
        figure.x.label = results.columns.join(", ");
        figure.x.categories =
            results.analyses.iter().map(|analysis| analysis.labels.join(", ")).collect();
    }
    figure.captioned("Bars are 95% intervals. A fit whose status is not ok has none.")
}

fn comparison(results: &Results) -> Figure {
    let mut figure =
        Figure::new("figure-comparison", "Comparison of models", "", "AIC above the best model's");
    figure.x.categories = results.models().iter().map(|fit| fit.model.clone()).collect();
    let aics = results
        .analyses
        .iter()
        .filter_map(|analysis| analysis.fits.iter().map(Fit::aic).collect::<Option<Vec<_>>>());
    let mut points = Vec::new();
    for (set, aics) in aics.take(2000).enumerate() {
        let (best, aside) = (
            aics.iter().copied().fold(f64::MAX, f64::min),
            ((set as f64 * 0.618 + 0.5).fract() - 0.5) * 0.4,
        );
        points.extend((1..).zip(aics).map(|(model, aic)| (f64::from(model) + aside, aic - best)));
    }
    figure
        .with(Series::line("", 0, points).drawn(Style::Dots))
        .captioned("A dot for each set of data. Lower is better.")
}

fn superimposition(results: &Results, interval: Option<usize>) -> Vec<Figure> {
    let figure = |(number, (labels, curves)): (u32, (Vec<&str>, Vec<_>))| {
        let title = [&["Superimposition"], &labels[..]].concat().join(", ");
        let mut figure = Figure::new(
            format!("figure-superimposition-{number}"),
            title,
            "Time / interval",
            "Rate / highest rate",
        );
        let series = |(colour, (points, (interval, _))): (usize, (_, &(f64, _)))| {
            Series::line(format!("interval {interval}"), colour, points)
        };
        figure.series =
            aligned(&curves).into_iter().zip(&curves).enumerate().take(12).map(series).collect();
        figure.between(0.0, 1.05)
    };
    (1..).zip(results.by_interval(interval)).take(24).map(figure).collect()
}

/// The report of `results`, with their `tables` and the `notes` from reading the data.
pub fn fit_report(
    style: &FitStyle,
    results: &Results,
    interval: Option<usize>,
    notes: &[String],
    tables: Vec<Table>,
) -> Report {
    let (mut fits, mut rasters) = (Vec::new(), Vec::new());
    for (number, analysis) in (1..).zip(&results.analyses).take(DRAWN_SETS) {
        let name = set_name(results, analysis);
        let title = if results.analyses.len() > 1 { format!("{number}. {name}") } else { name };
        rasters.extend(
            (!analysis.raster.is_empty()).then(|| raster(style, number, title.clone(), analysis)),
        );
        fits.push(curves(style, number, title, analysis));
    }
    let mut first = Section::new("Estimates", style.definitions);
    first.paragraphs.extend(notes.iter().take(30).map(|note| format!("Note: {note}.")));
    let leading = results
        .models()
        .iter()
        .flat_map(|fit| fit.estimates.iter().take(3))
        .map(|estimate| &*estimate.name);
    let mut names = Vec::new();
    leading
        .filter(|_| results.analyses.len() > 1)
        .for_each(|name| names.extend((!names.contains(&name)).then_some(name)));
    let mut sections = vec![first.showing(names.into_iter().map(|name| estimates(results, name)))];

    for table in tables.into_iter().filter(|table| table.rows().len() > 0) {
        let section = match &*table.name {
            "fits" => {
                sections[0].tables.push(table);
                continue;
            }
            "comparison" if results.models().len() > 1 => Section::new(
                "Comparison",
                "Only sets that every model could fit are compared. Where the data were resampled, a winner must have the \
                 lowest AIC in 95% of resamples.",
            )
            .showing([comparison(results)]),
            "groups" => Section::new("Groups", "Means over subjects, with 95% intervals from resampling subjects. Doubtful fits are left out."),
            "contrasts" => Section::new("Contrasts", "Second less first, within subjects where they are paired."),
            "correlations" => Section::new("Correlations", "Between the measures of single trials that have four responses or more."),
            "superimposition" => Section::new("Superimposition", "eta_squared is the share of the curves' variance that their mean accounts for.")
                .showing(superimposition(results, interval)),
            _ => continue,
        };
        sections.push(section.listing(table));
    }
    let cut = if results.analyses.len() > DRAWN_SETS {
        format!(" Only the first {DRAWN_SETS} sets are drawn.")
    } else {
        String::new()
    };
    let bands = if results.models().len() > 3 {
        "The band is the 95% interval of the best model."
    } else {
        "Bands are 95% intervals."
    };
    sections.push(Section::new("Fitted curves", format!("{bands}{cut}")).showing(fits));
    sections.extend(
        (!rasters.is_empty()).then(|| Section::new("Single trials", cut.trim()).showing(rasters)),
    );
    Report { title: style.title.into(), sections }
}
