//! The tables of each set's timed trials.

use dopatime_infer::{Detail, Effort};
use dopatime_runner::Table;
use dopatime_tasks::data::label;
use dopatime_tasks::{Datum, row};

use crate::peak::measures::{CORRELATIONS, FEWEST_TIMED, names};
use crate::peak::runs::MEASURES;
use crate::results::{cells, with_interval};
use crate::{FitError, Measures, Needs, Results, TaskTable, labelled};

const NEEDS: Needs = Needs { detail: Detail::Estimates, bootstrap: true };

pub(super) const TABLE: TaskTable = TaskTable {
    name: "measures",
    heading: "Single trials",
    about: "The starts, stops, spreads and middles of timed trials. None depends on a fitted curve.",
    needs: NEEDS,
    make: measures,
    sketch: |_| Vec::new(),
};

pub(super) const CORRELATION_TABLE: TaskTable = TaskTable {
    name: "correlations",
    heading: "Correlations",
    about: "Between the measures of timed trials.",
    needs: NEEDS,
    make: correlations,
    sketch: |_| Vec::new(),
};

fn status(measures: &Measures) -> Datum<'static> {
    let has_enough = measures.trials >= FEWEST_TIMED as u64;
    Datum::Text(if has_enough { "ok" } else { "too few timed trials for intervals" })
}

fn measures(results: &Results, _: &Effort) -> Result<Table, FitError> {
    let mut columns = Vec::from(["trials", "timed_trials", "untimed_trials"].map(String::from));
    columns.extend(names().flat_map(|(name, _)| with_interval(name)));
    columns.push("status".into());
    let mut table = labelled("measures", &results.outline().columns, columns);
    for set in results.analyses() {
        let trials = set.fits.first().map(|fit| fit.trials as i64);
        let mut row: Vec<_> = set.labels.iter().map(|text| label(text)).collect();
        row.extend(row![trials, set.measures.trials as i64, set.measures.untimed as i64]);
        row.extend(names().flat_map(|(name, _)| cells(set.measures.estimate(name))));
        row.push(status(&set.measures));
        table.push(row);
    }
    Ok(table)
}

fn correlations(results: &Results, _: &Effort) -> Result<Table, FitError> {
    let mut columns = Vec::from(["first", "second", "trials"].map(String::from));
    columns.extend(with_interval("correlation"));
    columns.push("status".into());
    let mut table = labelled("correlations", &results.outline().columns, columns);
    for set in results.analyses() {
        for pair in &CORRELATIONS {
            let trials = set.measures.trials as i64;
            let mut row: Vec<_> = set.labels.iter().map(|text| label(text)).collect();
            row.extend(row![MEASURES[pair.first], MEASURES[pair.second], trials]);
            row.extend(cells(set.measures.estimate(pair.name)));
            row.push(status(&set.measures));
            table.push(row);
        }
    }
    Ok(table)
}
