//! The tables with rows for each set's fits.

use dopatime_infer::{Estimate, Fit};
use dopatime_runner::Table;
use dopatime_tasks::data::label;
use dopatime_tasks::{Datum, row};
use indexmap::IndexSet;

use super::table::{FitTable, cells, labelled, with_interval};
use crate::{Analysis, Wording};

/// What the main table has rows for: the sets as they were read or, if the task fits only
/// populations, each group's typical subject.
#[derive(Clone, Debug)]
pub struct FittedSets<'a> {
    /// The columns that tell them apart.
    pub columns: Vec<String>,
    /// Their analyses, each with the same models.
    pub analyses: &'a [Analysis],
}

/// The start of each of a set's rows.
pub(super) fn labels(analysis: &Analysis) -> impl Iterator<Item = Datum<'_>> {
    analysis.labels.iter().map(|text| label(text))
}

impl FittedSets<'_> {
    /// The fits of the first set, which show what the fits of every set have.
    pub fn models(&self) -> &[Fit] {
        self.analyses.first().map_or(&[], |first| &first.fits)
    }

    fn names(&self, of: fn(&Fit) -> &[Estimate]) -> IndexSet<&str> {
        self.models().iter().flat_map(of).map(|estimate| &*estimate.name).collect()
    }

    pub(super) fn fits(&self) -> Table {
        let estimates = self.names(|fit| &fit.estimates);
        let goodness = self.names(|fit| &fit.goodness);
        let mut columns = vec!["model".to_owned(), "trials".into()];
        columns.extend(estimates.iter().flat_map(|name| with_interval(name)));
        columns.extend(["log_likelihood", "aic", "bic"].map(String::from));
        columns.extend(goodness.iter().map(|&name| name.into()));
        columns.push("status".into());

        let mut table = labelled(FitTable::Fits.name(), &self.columns, columns);
        for analysis in self.analyses {
            for fit in &analysis.fits {
                let status = fit.status.to_string();
                let mut row: Vec<_> = labels(analysis).collect();
                row.extend(row![&*fit.model, fit.trials as i64]);
                row.extend(estimates.iter().flat_map(|name| cells(fit.estimate(name))));
                row.extend(row![fit.log_likelihood, fit.aic(), fit.bic()]);
                row.extend(goodness.iter().map(|name| Datum::from(fit.value(name))));
                row.push(Datum::Text(&status));
                table.push(row);
            }
        }
        table
    }

    pub(super) fn curves(&self, Wording { x, y, .. }: &Wording) -> Table {
        let own = ["model", x.name, "trials", y.name, "fitted", "fitted_low", "fitted_high"];
        let mut table = labelled(FitTable::Curves.name(), &self.columns, own);
        for analysis in self.analyses {
            for fit in &analysis.fits {
                for (index, point) in analysis.observed.iter().enumerate() {
                    let fitted = fit.curve.get(index);
                    let (low, high) = fitted.and_then(|fitted| fitted.band).unzip();
                    let data = row![&*fit.model, point.x, point.trials as i64, point.value];
                    let model = row![fitted.map(|fitted| fitted.value), low, high];
                    table.push(labels(analysis).chain(data).chain(model));
                }
            }
        }
        table
    }
}
