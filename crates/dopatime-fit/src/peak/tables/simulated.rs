//! The measures of each fitted accumulator's single trials, beside the animal's.

use dopatime_infer::stats::{Moments, critical_t};
use dopatime_infer::{Detail, Effort, Estimate};
use dopatime_runner::Table;
use dopatime_tasks::data::label;
use dopatime_tasks::{Datum, row};
use indexmap::IndexMap;

use super::families::families;
use crate::peak::measures::names;
use crate::results::{cells, with_interval};
use crate::{Analysis, FitError, Measures, Needs, Results, TaskTable, labelled};

/// Of the trials with a run, the share that are timed.
const SHARE_TIMED: &str = "share_timed";

pub(super) const TABLE: TaskTable = TaskTable {
    name: "simulated",
    heading: "The accumulator's single trials",
    about: "Trials simulated from each fitted accumulator and measured as the real ones are. difference is observed less \
            simulated. A row with no subject is the mean of a group's subjects.",
    needs: Needs { detail: Detail::Curve, bootstrap: true },
    make,
    sketch: |_| Vec::new(),
};

fn measure_names() -> impl Iterator<Item = &'static str> {
    [SHARE_TIMED].into_iter().chain(names().map(|(name, _)| name))
}

fn value(measures: &Measures, name: &str) -> Option<f64> {
    if name == SHARE_TIMED {
        let with_run = measures.trials + measures.untimed;
        return (with_run > 0).then(|| measures.trials as f64 / with_run as f64);
    }
    measures.estimate(name)?.value
}

/// One measure over the sets that have it both from the animal and from the model.
#[derive(Default)]
struct Compared {
    observed: Moments,
    simulated: Moments,
    differences: Moments,
}

impl Compared {
    fn new(sets: &[&Analysis], name: &str) -> Self {
        let mut compared = Self::default();
        for set in sets {
            let simulated = set.simulated.as_ref().and_then(|measures| value(measures, name));
            if let (Some(observed), Some(simulated)) = (value(&set.measures, name), simulated) {
                compared.observed.push(observed);
                compared.simulated.push(simulated);
                compared.differences.push(observed - simulated);
            }
        }
        compared
    }

    /// The mean difference, with Student's interval if there are several.
    fn difference(&self, effort: &Effort) -> Estimate {
        let Moments { count, mean, .. } = self.differences;
        let interval = (count > 1.0 && effort.resamples > 0).then(|| {
            let se = (self.differences.variance() / count).sqrt();
            let margin = critical_t(0.05, count - 1.0) * se;
            (mean - margin, mean + margin)
        });
        Estimate { interval, ..Estimate::new("difference", mean) }
    }
}

/// Adds a row for each measure of one set, or of the mean of several.
fn add_rows(table: &mut Table, labels: &[Datum], sets: &[&Analysis], effort: &Effort) {
    for name in measure_names() {
        let compared = Compared::new(sets, name);
        if compared.observed.count == 0.0 {
            continue;
        }
        let own_interval = match sets {
            [only] => only.measures.estimate(name).and_then(|estimate| estimate.interval),
            _ => None,
        };
        let (low, high) = own_interval.unzip();
        let mut row = labels.to_vec();
        row.extend(row![name, compared.observed.count as i64]);
        row.extend(row![compared.observed.mean, low, high, compared.simulated.mean]);
        row.extend(cells(Some(&compared.difference(effort))));
        table.push(row);
    }
}

fn make(results: &Results, effort: &Effort) -> Result<Table, FitError> {
    let outline = results.outline();
    let mut columns = vec!["measure".to_owned(), "sets".into()];
    columns.extend(with_interval("observed"));
    columns.push("simulated".into());
    columns.extend(with_interval("difference"));
    let mut table = labelled("simulated", &outline.columns, columns);

    for family in families(results) {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for set in family.sets {
            let mut labels = family.labels.clone();
            if let Some(place) = outline.interval {
                labels[place] = Some(&set.labels[place]);
            }
            groups.entry(labels).or_default().push(set);
        }
        for (labels, sets) in groups.into_iter().filter(|(_, sets)| sets.len() > 1) {
            let labels: Vec<_> = labels.iter().map(|own| own.map_or(Datum::Empty, label)).collect();
            add_rows(&mut table, &labels, &sets, effort);
        }
    }
    for set in results.analyses() {
        let labels: Vec<_> = set.labels.iter().map(|text| label(text)).collect();
        add_rows(&mut table, &labels, &[set], effort);
    }
    Ok(table)
}
