//! The analyses of several sets of data, and their tables.

use dopatime_runner::Table;
use dopatime_tasks::{Datum, row};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::peak::{MEASURES, PAIRS, Run, Runs, aligned, eta_squared};
use crate::{Estimate, Fit};

/// A point of the data's own curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observed {
    /// The duration, time or trial length.
    pub x: f64,
    /// The proportion or rate there.
    pub value: f64,
    /// The trials that it rests on.
    pub trials: f64,
}

/// All that was found in one set of data, such as one subject in one condition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    /// Whose data they are: a value for each of [`Results::columns`].
    pub labels: Vec<String>,
    /// Each model's fit.
    pub fits: Vec<Fit>,
    /// The data's own curve.
    pub observed: Vec<Observed>,
    /// For the peak procedure, what the single trials come to.
    pub runs: Option<Runs>,
    /// For a figure of the peak procedure, the first trials' responses and runs.
    pub raster: Vec<(Vec<f64>, Option<Run>)>,
}

impl Analysis {
    /// Fits, with the curve of their data.
    pub fn new(fits: Vec<Fit>, observed: Vec<Observed>) -> Self {
        Self { fits, observed, ..Self::default() }
    }
}

/// A label as a table shows it: as a number, if that has the very same spelling.
pub fn label(text: &str) -> Datum<'_> {
    let whole = text.parse().ok().filter(|x: &i64| x.to_string() == text).map(Datum::Whole);
    let real = || {
        text.parse().ok().filter(|x: &f64| x.abs() < 1e15 && x.to_string() == text).map(Datum::Real)
    };
    whole.or_else(real).unwrap_or(Datum::Text(text))
}

/// The columns of an estimate and its interval.
pub(crate) fn with_interval(name: &str) -> [String; 3] {
    [name.into(), format!("{name}_low"), format!("{name}_high")]
}

pub(crate) fn cells<'a>(estimate: Option<&Estimate>) -> [Datum<'a>; 3] {
    let (low, high) = estimate.and_then(|estimate| estimate.interval).unzip();
    row![estimate.and_then(|estimate| estimate.value), low, high]
}

/// A table whose first columns are the user's. One that has the name of another is told apart.
pub(crate) fn labelled(
    name: &str,
    labels: &[String],
    own: impl IntoIterator<Item = impl AsRef<str>>,
) -> Table {
    let own: Vec<String> = own.into_iter().map(|column| column.as_ref().into()).collect();
    let apart =
        |label: &String| if own.contains(label) { format!("by_{label}") } else { label.clone() };
    Table::new(name, labels.iter().map(apart).chain(own.iter().cloned()))
}

/// The analyses of several sets of data, each by the same models.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    /// The names of the columns that tell the sets apart.
    pub columns: Vec<String>,
    /// The place among those of the column of subjects, if each subject was fitted alone.
    pub subject: Option<usize>,
    /// The analyses.
    pub analyses: Vec<Analysis>,
}

impl Results {
    /// An empty table that has the labels' columns, and then its `own`.
    pub fn table(&self, name: &str, own: impl IntoIterator<Item = impl AsRef<str>>) -> Table {
        labelled(name, &self.columns, own)
    }

    fn each_fit(
        &self,
    ) -> impl Iterator<Item = (impl Iterator<Item = Datum<'_>> + Clone, &Analysis, &Fit)> {
        self.analyses.iter().flat_map(|analysis| {
            analysis.fits.iter().map(move |fit| {
                (
                    analysis.labels.iter().map(|text| label(text)).chain([Datum::Text(&fit.model)]),
                    analysis,
                    fit,
                )
            })
        })
    }

    /// The fits of the first set, which show what the fits of every set have.
    pub fn models(&self) -> &[Fit] {
        self.analyses.first().map_or(&[], |first| &first.fits)
    }

    pub(crate) fn names(&self, of: fn(&Fit) -> &[Estimate]) -> IndexSet<&str> {
        self.models().iter().flat_map(of).map(|estimate| &*estimate.name).collect()
    }

    /// The main table, with a row for each fit.
    pub fn fits(&self) -> Table {
        let (estimates, goodness) =
            (self.names(|fit| &fit.estimates), self.names(|fit| &fit.goodness));
        let last = ["log_likelihood", "aic", "bic"]
            .into_iter()
            .chain(goodness.iter().copied())
            .chain(["status"]);
        let columns = ["model", "trials"]
            .map(String::from)
            .into_iter()
            .chain(estimates.iter().flat_map(|name| with_interval(name)));
        let mut table = self.table("fits", columns.chain(last.map(String::from)));
        for (labels, _, fit) in self.each_fit() {
            let status = fit.status.to_string();
            let mut row: Vec<_> = labels.chain([Datum::Whole(fit.trials as i64)]).collect();
            row.extend(estimates.iter().flat_map(|name| cells(fit.estimate(name))));
            row.extend(row![fit.log_likelihood, fit.aic(), fit.bic()]);
            row.extend(goodness.iter().map(|name| Datum::from(fit.value(name))));
            table.push(row.into_iter().chain([Datum::Text(&status)]));
        }
        table
    }

    /// The data's curves beside the fitted ones, with these names for x and for the data.
    pub fn curves(&self, x: &str, observed: &str) -> Table {
        let mut table = self.table(
            "curves",
            ["model", x, "trials", observed, "fitted", "fitted_low", "fitted_high"],
        );
        for (labels, analysis, fit) in self.each_fit() {
            for (index, point) in analysis.observed.iter().enumerate() {
                let fitted = fit.curve.get(index);
                let (low, high) = fitted.and_then(|fitted| fitted.band).unzip();
                let own = row![
                    point.x,
                    point.trials as i64,
                    point.value,
                    fitted.map(|fitted| fitted.value),
                    low,
                    high
                ];
                table.push(labels.clone().chain(own));
            }
        }
        table
    }

    /// The correlations between the measures of single peak trials.
    pub fn correlations(&self) -> Table {
        let columns = ["first", "second", "trials"]
            .map(String::from)
            .into_iter()
            .chain(with_interval("correlation"));
        let mut table = self.table("correlations", columns);
        for (analysis, runs) in self.analyses.iter().filter_map(|a| Some((a, a.runs.as_ref()?))) {
            for ((first, second), estimate) in PAIRS.into_iter().zip(&runs.correlations) {
                let own = row![MEASURES[first], MEASURES[second], runs.trials as i64];
                table.push(
                    analysis
                        .labels
                        .iter()
                        .map(|text| label(text))
                        .chain(own)
                        .chain(cells(Some(estimate))),
                );
            }
        }
        table
    }

    /// The analyses that share all their labels but the one in this `column`.
    pub fn across(&self, column: Option<usize>) -> IndexMap<Vec<&str>, Vec<&Analysis>> {
        let mut sets = IndexMap::<Vec<&str>, Vec<&Analysis>>::new();
        for analysis in &self.analyses {
            let others = analysis.labels.iter().enumerate().filter(|(i, _)| Some(*i) != column);
            sets.entry(others.map(|(_, text)| text.as_str()).collect()).or_default().push(analysis);
        }
        sets
    }

    pub(crate) fn columns_but(&self, column: Option<usize>) -> Vec<String> {
        self.columns
            .iter()
            .enumerate()
            .filter(|(i, _)| Some(*i) != column)
            .map(|(_, name)| name.clone())
            .collect()
    }

    /// For each set of analyses that differ only in the `interval` column: the other labels, and
    /// each interval with its curve.
    pub fn by_interval(&self, interval: Option<usize>) -> Vec<(Vec<&str>, Vec<Timed<'_>>)> {
        fn timed(analysis: &Analysis, column: Option<usize>) -> Option<Timed<'_>> {
            Some((analysis.labels[column?].parse().ok()?, &analysis.observed))
        }
        let sets = self.across(interval).into_iter();
        let sets = sets.map(|(labels, set)| {
            (labels, Vec::from_iter(set.into_iter().filter_map(|a| timed(a, interval))))
        });
        sets.filter(|(_, curves)| curves.len() > 1).collect()
    }

    /// How well the peak curves of several intervals superimpose, in relative and in absolute time.
    pub fn superimposition(&self, interval: Option<usize>) -> Table {
        let own = ["intervals", "eta_squared", "eta_squared_absolute"];
        let mut table = labelled("superimposition", &self.columns_but(interval), own);
        for (labels, curves) in self.by_interval(interval) {
            let absolute: Vec<_> = curves.iter().map(|&(_, curve)| (1.0, curve)).collect();
            let own = row![
                curves.len(),
                eta_squared(&aligned(&curves)),
                eta_squared(&aligned(&absolute))
            ];
            table.push(labels.into_iter().map(label).chain(own));
        }
        table
    }
}

/// An interval, and its response curve.
type Timed<'a> = (f64, &'a [Observed]);
