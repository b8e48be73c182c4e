//! The tables of measures that need no model.

use dopatime_tasks::data::label;
use dopatime_tasks::{Datum, row};

use super::measures::{Keep, LEFT_OUT, OVER_TARGETS, at_targets};
use crate::{Needs, TaskTable, labelled};

pub(super) const TARGETS: TaskTable = TaskTable {
    name: "targets",
    heading: "Targets",
    about: "Of the responses that are kept: their mean over the target, their SD over their mean, and their mean \
            absolute error over the target.",
    needs: Needs::LEAST,
    make: |results, _| {
        let columns = ["target", "trials", "left_out", "ratio", "cv", "absolute_error"];
        let mut table = labelled("targets", &results.outline().columns, columns);
        for analysis in results.analyses() {
            for own in at_targets(&analysis.rows, Keep::of(&analysis.measures)) {
                let labels = analysis.labels.iter().map(|text| label(text));
                let counts = row![own.target, own.ratios.count as i64, own.left_out];
                let measures = row![own.ratio(), own.cv(), own.absolute_error()];
                table.push(labels.chain(counts).chain(measures));
            }
        }
        Ok(table)
    },
    sketch: |_| Vec::new(),
};

pub(super) const MEASURES: TaskTable = TaskTable {
    name: "measures",
    heading: "Measures",
    about: "The trials that are kept and left out, the means of the targets' measures, the slope of response on \
            target, and where that line crosses the targets themselves.",
    needs: Needs::LEAST,
    make: |results, _| {
        let columns = ["trials"].into_iter().chain(LEFT_OUT).chain(OVER_TARGETS);
        let mut table = labelled("measures", &results.outline().columns, columns);
        for analysis in results.analyses() {
            let value = |name| analysis.measures.estimate(name).and_then(|own| own.value);
            let mut row: Vec<Datum> = analysis.labels.iter().map(|text| label(text)).collect();
            row.extend(row![analysis.measures.trials as i64]);
            row.extend(LEFT_OUT.map(|name| Datum::Whole(value(name).unwrap_or(0.0) as i64)));
            row.extend(OVER_TARGETS.map(|name| Datum::from(value(name))));
            table.push(row);
        }
        Ok(table)
    },
    sketch: |_| Vec::new(),
};
