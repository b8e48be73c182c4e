//! Many runs of an experiment that was published from one.

use dopatime_fit::infer::stats::Sample;
use dopatime_runner::{Options, Plan, Shard};
use dopatime_tasks::{Datum, Stopped};

/// Some numeric columns of a table, with NaN for empty values, split into runs of `length` rows.
pub(super) fn runs<const N: usize>(
    plan: &Plan,
    table: &str,
    columns: [&str; N],
    length: usize,
    options: &Options,
) -> Result<Vec<Vec<[f64; N]>>, Stopped> {
    let table = plan.find_table(table).expect("the task has the table");
    let names = plan.layout(table).columns;
    let columns = columns.map(|column| {
        names.iter().position(|name| name == column).expect("the table has the column")
    });
    let mut runs: Vec<Vec<[f64; N]>> = Vec::new();
    plan.rows(table, Shard::WHOLE, options, &mut |row: &[Datum]| {
        let values = columns.map(|column| row[column].number().unwrap_or(f64::NAN));
        match runs.last_mut() {
            Some(run) if run.len() < length => run.push(values),
            _ => runs.push(vec![values]),
        }
        Ok(())
    })?;
    Ok(runs)
}

/// For each row of equally long runs, the values that one column takes.
pub(super) fn across<const N: usize>(runs: &[Vec<[f64; N]>], column: usize) -> Vec<Sample> {
    (0..runs[0].len()).map(|row| runs.iter().map(|run| run[row][column]).collect()).collect()
}
