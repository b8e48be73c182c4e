//! The tasks against independent transcriptions, exact laws and reference values.

mod choice_delay;
mod curve;
mod every_task;
mod mfft;
mod time_reproduction;
mod timing;

use std::collections::HashMap;
use std::sync::Arc;

use dopatime_math::Key;
use dopatime_tasks::{Batch, Context, Datum, Model, Tally, Task};

/// A model from settings such as `"pictures=3 reward=0.5"`.
fn model(task: &str, settings: &str) -> Arc<dyn Model> {
    let mut all = Task::named(task).unwrap().settings();
    for (name, value) in settings.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
        all.set(name, value.to_owned()).unwrap();
    }
    all.check().unwrap()
}

fn simulate(task: &str, model: &dyn Model, condition: u32, subjects: u64) -> Vec<Tally> {
    let batch = |subject| Batch::whole(model, Key::new(1).with(subject), condition);
    let batches: Vec<_> = (0..subjects).map(batch).collect();
    Task::named(task).unwrap().simulate(&batches, &Context::default()).unwrap()
}

/// The numbers in a table for the first of [`simulate`]'s subjects, with NaN for anything else.
fn table(model: &dyn Model, name: &str, condition: u32) -> Vec<Vec<f64>> {
    let mut rows = Vec::new();
    let mut keep = |row: &[Datum]| {
        rows.push(row.iter().map(|datum| datum.number().unwrap_or(f64::NAN)).collect());
        Ok(())
    };
    let batch = Batch::whole(model, Key::new(1).with(0), condition);
    model.trace(name, &batch, &Context::default(), &mut keep).unwrap();
    rows
}

fn reference(name: &str) -> Vec<HashMap<String, String>> {
    let path = format!("{}/../../fixtures/reference/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

/// A mean with its standard error.
#[derive(Clone, Copy, Debug)]
struct Estimate {
    mean: f64,
    se: f64,
}

impl Estimate {
    fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let n = values.len() as f64;
        let mean = values.iter().sum::<f64>() / n;
        let squares: f64 = values.iter().map(|x| (x - mean).powi(2)).sum();
        Self { mean, se: (squares / (n - 1.0) / n).sqrt() }
    }

    /// The proportion of hits at a point, with its error from the spread between subjects.
    fn share(tallies: &[Tally], point: usize, trials: u32) -> Self {
        Self::of(tallies.iter().map(|tally| f64::from(tally.hits[point]) / f64::from(trials)))
    }

    fn exact(mean: f64) -> Self {
        Self { mean, se: 0.0 }
    }

    /// Allows 4.5 standard errors. These tests make about 500 comparisons, of which fewer than 0.01
    /// would then fail by chance.
    #[track_caller]
    fn agrees(self, other: Self, case: impl std::fmt::Debug) {
        let allowed = 4.5 * self.se.hypot(other.se) + 1e-9;
        assert!((self.mean - other.mean).abs() <= allowed, "{case:?}: {self:?} and {other:?}");
    }
}
