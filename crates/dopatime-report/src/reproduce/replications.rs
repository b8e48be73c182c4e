//! Many runs of an experiment that was published from one.

use dopatime_runner::{Options, Plan, Shard};
use dopatime_tasks::{Datum, Stopped};

/// One number from each of many runs.
pub(super) struct Replications(Vec<f64>);

impl FromIterator<f64> for Replications {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }
}

impl Replications {
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    pub fn sd(&self) -> f64 {
        let mean = self.mean();
        (self.0.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (self.0.len() - 1) as f64).sqrt()
    }

    pub fn quantile(&self, share: f64) -> f64 {
        self.0[(share * (self.0.len() - 1) as f64).round() as usize]
    }

    /// The range that holds the middle `share` of runs.
    pub fn central(&self, share: f64) -> (f64, f64) {
        (self.quantile((1.0 - share) / 2.0), self.quantile((1.0 + share) / 2.0))
    }

    pub fn share_below(&self, value: f64) -> f64 {
        self.0.partition_point(|&x| x < value) as f64 / self.0.len() as f64
    }
}

/// Some numeric columns of a table, with NaN for empty values, split into runs of `length` rows.
pub(super) fn runs<const N: usize>(
    plan: &Plan,
    table: &str,
    columns: [&str; N],
    length: usize,
    options: &Options,
) -> Result<Vec<Vec<[f64; N]>>, Stopped> {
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
pub(super) fn across<const N: usize>(runs: &[Vec<[f64; N]>], column: usize) -> Vec<Replications> {
    (0..runs[0].len()).map(|row| runs.iter().map(|run| run[row][column]).collect()).collect()
}
