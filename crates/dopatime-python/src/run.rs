//! The run behind a Python `Result`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use dopatime::{Part, ShardData, deliver};
use dopatime_fit::Needs;
use dopatime_io::{Overwrite, Record};
use dopatime_report::Figure;
use dopatime_runner::Shard;
use dopatime_tasks::find_name;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::frames::{Array, PythonFrames};
use crate::pool::{self, OnInterrupt, Speed};
use crate::request::Call;
use crate::results::{Kept, Remembered, Taken};

/// A command with its results.
#[pyclass(frozen, module = "dopatime._core")]
pub(crate) struct Run {
    kept: Arc<Kept>,
    speed: Speed,
}

impl Run {
    fn in_pool<T: Send + 'static>(
        &self,
        py: Python,
        on_interrupt: OnInterrupt,
        work: impl FnOnce(&dopatime::Run, &Remembered) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let kept = self.kept.clone();
        pool::run_with(py, self.speed, on_interrupt, move |&options| {
            work(&kept.run, &Remembered { kept: &kept, options })
        })
    }

    fn take(&self, py: Python, wanted: Option<&'static str>) -> PyResult<Taken> {
        self.in_pool(py, OnInterrupt::Return, move |run, source| {
            let mut taken = Taken { wanted, ..Taken::default() };
            deliver(&*run.job, source, &mut taken)?;
            Ok(taken)
        })
    }
}

/// One shard's work, for a worker. It has that shard's data alone, so that no row is sent twice.
#[derive(Serialize, Deserialize)]
struct WorkOrder {
    record: String,
    shard: Shard,
    data: ShardData,
}

type Columns = Vec<(String, Py<PyAny>)>;

#[pymethods]
impl Run {
    /// Checks a call whose work will be split into so many `shards`, and reads its data.
    #[new]
    fn new(py: Python, call: Call, shards: u32) -> PyResult<Self> {
        let PythonFrames(frames) = call.frames.clone();
        let (request, speed) = call.request()?;
        let run = pool::run(py, speed, move |_| dopatime::Run::new(request, &frames, shards))?;
        Ok(Self { kept: Arc::new(Kept::new(run, shards)), speed })
    }

    /// The names of its tables.
    #[getter]
    fn tables(&self) -> Vec<&'static str> {
        self.kept.run.job.tables()
    }

    /// The name of the table that was asked for.
    #[getter]
    fn main_table(&self) -> &'static str {
        self.kept.run.table
    }

    /// The notes that came with checking it and reading its data.
    #[getter]
    fn notes(&self) -> Vec<String> {
        self.kept.run.notes.clone()
    }

    /// The text of a `run.json` in the working directory.
    fn record(&self) -> String {
        self.kept.run.record.stored_in(Path::new(".")).to_json()
    }

    /// A table's columns, and the notes that came with making it.
    fn table(&self, py: Python, name: &str) -> PyResult<(Columns, Vec<String>)> {
        let names = self.tables();
        let place = find_name("table", name, names.iter().copied()).map_err(pool::raise)?;
        let taken = self.take(py, Some(names[place]))?;
        let mut columns = Vec::new();
        for (name, column) in taken.columns {
            columns.push((name, column.into_python(py)?));
        }
        Ok((columns, taken.notes))
    }

    /// Each figure's name, title, caption and SVG.
    fn figures(&self, py: Python) -> PyResult<Vec<[String; 4]>> {
        let report = self.take(py, None)?.report;
        pool::run(py, self.speed, move |options| {
            let draw = |figure: &Figure| {
                options.cancel.check()?;
                Ok([
                    figure.name.clone(),
                    figure.title.clone(),
                    figure.caption.clone(),
                    figure.svg(),
                ])
            };
            report.figures().map(draw).collect()
        })
    }

    fn save(&self, py: Python, path: PathBuf, force: bool) -> PyResult<()> {
        let overwrite = if force { Overwrite::Anything } else { Overwrite::SameRun };
        self.in_pool(py, OnInterrupt::AwaitCleanUp, move |run, source| {
            run.save(source, &path, overwrite)
        })
    }

    /// How many values the main table has, and those values for each row of parameters.
    fn summaries<'py>(
        &self,
        py: Python<'py>,
        names: Vec<String>,
        values: Array<f64>,
    ) -> PyResult<(usize, Bound<'py, PyArray1<f64>>)> {
        let Array(values) = values;
        let summaries = self.in_pool(py, OnInterrupt::Return, move |run, source| {
            let experiment = run.record.experiment.as_ref().context("the run has no task")?;
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            Ok(experiment.plan()?.summaries(&names, &values, &source.options)?)
        })?;
        Ok((summaries.length, summaries.values.into_pyarray(py)))
    }

    /// All that a worker needs for shard `number` of `count`, as JSON.
    fn work_order(&self, py: Python, number: u32, count: u32) -> PyResult<Vec<u8>> {
        self.in_pool(py, OnInterrupt::Return, move |run, _| {
            let shard = Shard::new(number, count)?;
            let data = run.job.data_for(shard);
            Ok(serde_json::to_vec(&WorkOrder { record: run.record.to_json(), shard, data })?)
        })
    }

    /// Does the work of a [`work_order`](Self::work_order), and gives its parts as JSON.
    #[staticmethod]
    fn carry_out(py: Python, order: &[u8], threads: usize) -> PyResult<Vec<u8>> {
        let order = order.to_vec();
        pool::run(py, Speed { threads, ..Speed::default() }, move |options| {
            let WorkOrder { record, shard, data } = serde_json::from_slice(&order)?;
            let record = Record::parse("the run", &record, dopatime_fit::following)?;
            let (theirs, ours) = (&record.product_version, env!("CARGO_PKG_VERSION"));
            ensure!(
                theirs == ours,
                "a worker has dopatime version {ours}, and the run is of version {theirs}"
            );
            let mut job = dopatime::Run::from_record(record, None, shard.count())?.job;
            job.take_data(data);
            let mut parts = Vec::new();
            job.parts(shard, Needs::ALL, options, &mut |part| {
                parts.push(part);
                Ok(())
            })?;
            Ok(serde_json::to_vec(&parts)?)
        })
    }

    /// Takes the parts of all its shards, in order.
    fn merge(&self, py: Python, shards: Vec<Vec<u8>>) -> PyResult<()> {
        self.in_pool(py, OnInterrupt::Return, move |_, source| {
            let mut parts = Vec::new();
            for json in shards {
                parts.extend(serde_json::from_slice::<Vec<Part>>(&json)?);
            }
            source.kept.keep(parts, Needs::ALL);
            Ok(())
        })
    }

    /// All that [`restore`](Self::restore) needs, as JSON.
    fn dump(&self, py: Python) -> PyResult<Vec<u8>> {
        self.in_pool(py, OnInterrupt::Return, |_, source| source.pickle())
    }

    #[staticmethod]
    fn restore(py: Python, json: Vec<u8>) -> PyResult<Self> {
        let speed = Speed::default();
        let kept = pool::run(py, speed, move |_| Kept::unpickle(&json))?;
        Ok(Self { kept: Arc::new(kept), speed })
    }
}
