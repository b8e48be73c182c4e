//! The lists of durations, targets or offers that are most like those of a pilot.

use dopatime_infer::stats::Sample;
use dopatime_runner::Changes;
use dopatime_tasks::{Kind, Task, Value};

use crate::Analysis;

/// A list is kept this short, so that a person can read it.
const MOST_LISTED: usize = 30;
/// Kinds of trial count as equally frequent if none comes this many times as often as another.
const UNEVEN: f64 = 1.5;

/// One kind of trial, and how often it came.
struct Tested {
    variables: Vec<f64>,
    trials: f64,
}

fn tested(cell: &Analysis) -> Vec<Tested> {
    let of_rows = cell
        .rows
        .iter()
        .map(|row| Tested { variables: row.variables.to_vec(), trials: row.trials as f64 });
    let of_curve =
        cell.observed.iter().map(|point| Tested { variables: vec![point.x], trials: point.trials });
    if cell.rows.is_empty() { of_curve.collect() } else { of_rows.collect() }
}

fn total(kinds: &[Tested]) -> f64 {
    kinds.iter().map(|kind| kind.trials).sum()
}

/// The distinct kinds of trial in all the `cells`, in order of their last variable.
fn pooled(cells: &[&Analysis]) -> Vec<Tested> {
    let mut kinds: Vec<Tested> = cells.iter().flat_map(|cell| tested(cell)).collect();
    kinds.retain(|kind| kind.trials > 0.0);
    kinds.sort_by(|a, b| {
        let order = a.variables.iter().rev().partial_cmp(b.variables.iter().rev());
        order.expect("the variables were checked")
    });
    kinds.dedup_by(|next, kept| {
        let is_same = next.variables == kept.variables;
        if is_same {
            kept.trials += next.trials;
        }
        is_same
    });
    kinds
}

/// So many evenly spaced quantiles of the trials. A frequent kind of trial is among them more than once.
fn quantiles(kinds: &[Tested], count: usize) -> Vec<&Tested> {
    let spacing = total(kinds) / count as f64;
    let mut chosen = Vec::new();
    let mut trials_so_far = 0.0;
    for kind in kinds {
        trials_so_far += kind.trials;
        while (chosen.len() as f64 + 0.5) * spacing < trials_so_far {
            chosen.push(kind);
        }
    }
    chosen
}

/// A value for each of the `task`'s lists, which go with the data's variables in order, and `trials`.
pub(super) fn listed_trials(task: &Task, cells: &[&Analysis]) -> Changes {
    let is_list = |kind| matches!(kind, Kind::List | Kind::Reals);
    let lists = Vec::from_iter(task.parameters.iter().filter(|parameter| is_list(parameter.kind)));
    let kinds = pooled(cells);
    let usual_total =
        Sample::from_iter(cells.iter().map(|cell| total(&tested(cell)))).quantile(0.5);

    let rarest = kinds.iter().map(|kind| kind.trials).fold(f64::INFINITY, f64::min);
    let is_even =
        kinds.len() <= MOST_LISTED && kinds.iter().all(|kind| kind.trials < UNEVEN * rarest);
    let chosen = if is_even || lists.iter().any(|list| list.kind == Kind::List) {
        kinds.iter().collect()
    } else {
        let count = (total(&kinds) / rarest).min(usual_total).round() as usize;
        quantiles(&kinds, count.clamp(1, MOST_LISTED))
    };

    let mut design = Changes::new();
    for (place, list) in lists.iter().enumerate() {
        let mut values = Vec::from_iter(chosen.iter().map(|kind| kind.variables[place]));
        if lists.len() > 1 && values.iter().all(|&value| value == values[0]) {
            values.truncate(1);
        }
        design.insert(list.name, Value::List(values).into());
    }
    design.insert("trials", (usual_total / chosen.len().max(1) as f64).round().max(1.0).into());
    design
}
