//! A command with its results, which are worked out when they are first asked for.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, ensure};
use clap::Parser;
use dopatime::{Cli, Computed, Fill, Inputs, Output, Part, Request, Source, Take, deliver};
use dopatime_fit::Detail;
use dopatime_io::{Overwrite, Record};
use dopatime_report::Report;
use dopatime_runner::{Options, Shard, Table};
use dopatime_tasks::{Rows, find_name};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::columns::{Column, GivenFrames, Values, frames};
use crate::pool::{self, Speed};

struct Shared {
    request: Request,
    shards: u32,
    parts: Mutex<Option<(Detail, Arc<Vec<Part>>)>>,
    /// After unpickling, the streamed tables that only the user's data could give again.
    tables: Vec<Table>,
}

struct Remembered<'a>(&'a Shared, Options<'a>);

impl Remembered<'_> {
    fn computed(&self) -> Computed<'_> {
        Computed { job: &*self.0.request.job, options: self.1 }
    }

    fn kept(&self, detail: Detail) -> Result<Arc<Vec<Part>>> {
        let kept = || self.0.parts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, parts)) = kept().as_ref().filter(|(own, _)| *own >= detail) {
            return Ok(parts.clone());
        }
        let mut parts = Vec::new();
        self.computed().parts(detail, &mut |part| {
            parts.push(part);
            Ok(())
        })?;
        Ok(kept().insert((detail, Arc::new(parts))).1.clone())
    }
}

impl Source for Remembered<'_> {
    fn parts(&self, detail: Detail, take: &mut Take) -> Result<()> {
        self.kept(detail)?.iter().cloned().try_for_each(take)
    }

    fn rows(&self, table: &str, rows: &mut Rows) -> Result<()> {
        match self.0.tables.iter().find(|kept| kept.name == table) {
            Some(table) => Ok(table.send(rows)?),
            None => self.computed().rows(table, rows),
        }
    }

    fn options(&self) -> Options<'_> {
        self.1
    }
}

/// Takes one table, or with none the report.
#[derive(Default)]
struct Taken {
    wanted: Option<&'static str>,
    columns: Vec<(String, Column)>,
    report: Report,
    notes: Vec<String>,
}

impl Output for Taken {
    fn wants(&self, table: &str) -> bool {
        self.wanted == Some(table)
    }

    fn wants_report(&self) -> bool {
        self.wanted.is_none()
    }

    fn table(&mut self, name: &str, columns: &[String], fill: &mut Fill) -> Result<()> {
        if self.wants(name) {
            self.columns =
                columns.iter().map(|name| (name.clone(), Column::Whole(Vec::new()))).collect();
        }
        fill(&mut |row| {
            self.columns.iter_mut().zip(row).for_each(|((_, column), &datum)| column.push(datum));
            Ok(())
        })
    }

    fn report(&mut self, report: Report) -> Result<()> {
        self.report = report;
        Ok(())
    }

    fn note(&mut self, note: &str) {
        self.notes.push(note.into());
    }
}

/// A command with its results.
#[pyclass(frozen, module = "dopatime._core")]
pub(crate) struct Run(Arc<Shared>, Speed);

impl Run {
    fn with<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&Request, &Remembered) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let shared = self.0.clone();
        pool::run(py, self.1, move |options| work(&shared.request, &Remembered(&shared, *options)))
    }

    fn take(&self, py: Python, wanted: Option<&'static str>) -> PyResult<Taken> {
        self.with(py, move |request, source| {
            let mut taken = Taken { wanted, ..Taken::default() };
            deliver(&*request.job, source, &mut taken).map(|()| taken)
        })
    }
}

type Columns = Vec<(String, Py<PyAny>)>;

#[pymethods]
impl Run {
    /// From the command line's `arguments`, with any data frames and any experiment as JSON.
    #[new]
    fn new(
        py: Python,
        arguments: Vec<String>,
        given: GivenFrames,
        experiment: Option<String>,
        shards: u32,
    ) -> PyResult<Self> {
        let cli = Cli::try_parse_from(arguments).map_err(|error| {
            let message = error.render().to_string();
            let paragraphs = message.trim_start_matches("error: ").split("\n\n");
            let cause = paragraphs
                .take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
            PyValueError::new_err(cause.map(str::trim).collect::<Vec<_>>().join("; "))
        })?;
        let speed = Speed(cli.threads(), cli.level().map_err(pool::raise)?);
        let inputs = Inputs { frames: frames(given), experiment, shards: Some(shards) };
        let request = pool::run(py, speed, move |_| Request::new(&cli, &inputs))?;
        Ok(Self(
            Arc::new(Shared { request, shards, parts: Mutex::default(), tables: Vec::new() }),
            speed,
        ))
    }

    /// The names of its tables, and that of the one that was asked for.
    fn tables(&self) -> (Vec<&'static str>, &'static str) {
        (self.0.request.job.tables(), self.0.request.table)
    }

    /// The text of `run.json`.
    fn record(&self) -> String {
        self.0.request.record.to_json()
    }

    /// A table's columns, and the notes that came with reading the data and with making it.
    fn table(&self, py: Python, name: &str) -> PyResult<(Columns, Vec<String>)> {
        let names = self.0.request.job.tables();
        let taken = self.take(
            py,
            Some(names[find_name("table", name, names.iter().copied()).map_err(pool::raise)?]),
        )?;
        let columns =
            taken.columns.into_iter().map(|(name, column)| Ok((name, column.into_python(py)?)));
        Ok((
            columns.collect::<PyResult<_>>()?,
            [self.0.request.notes.clone(), taken.notes].concat(),
        ))
    }

    /// Each figure's name, title, caption and SVG.
    fn figures(&self, py: Python) -> PyResult<Vec<[String; 4]>> {
        let report = self.take(py, None)?.report;
        let draw = |figure: &dopatime_report::Figure| {
            [figure.name.clone(), figure.title.clone(), figure.caption.clone(), figure.svg()]
        };
        pool::run(py, self.1, move |options| {
            report
                .figures()
                .map(|figure| Ok(options.cancel.check().map(|()| draw(figure))?))
                .collect()
        })
    }

    fn save(&self, py: Python, path: PathBuf, force: bool) -> PyResult<()> {
        let overwrite = if force { Overwrite::Anything } else { Overwrite::SameRun };
        self.with(py, move |request, source| dopatime::save(request, source, &path, overwrite))
    }

    /// For each row of `values`, the main table's proportions, and how many of those a row has.
    fn summaries<'py>(
        &self,
        py: Python<'py>,
        names: Vec<String>,
        values: Values<f64>,
    ) -> PyResult<(usize, Bound<'py, PyArray1<f64>>)> {
        let summaries = self.with(py, move |request, source| {
            let Some(experiment) = &request.record.experiment else {
                anyhow::bail!("the run has no task")
            };
            Ok(experiment.plan()?.summaries(
                &Vec::from_iter(names.iter().map(String::as_str)),
                &values.0,
                &source.1,
            )?)
        })?;
        Ok((summaries.length, summaries.values.into_pyarray(py)))
    }

    /// Does shard `number` of `count` of a `record`, and gives its parts as JSON.
    #[staticmethod]
    fn shard(
        py: Python,
        record: String,
        given: GivenFrames,
        number: u32,
        count: u32,
        threads: usize,
    ) -> PyResult<Vec<u8>> {
        let frames = frames(given);
        pool::run(py, Speed(threads, Default::default()), move |options| {
            let record = Record::parse("the run", &record)?;
            let (theirs, ours) = (&record.product_version, env!("CARGO_PKG_VERSION"));
            ensure!(
                theirs == ours,
                "a worker has dopatime version {ours}, and the run is of version {theirs}"
            );
            let (mut request, mut parts) =
                (Request::from_record(record.clone(), None, count)?, Vec::new());
            request.load(&frames)?;
            let digest =
                |record: &Record| record.options.get("data").map(|data| data["digest"].clone());
            ensure!(
                digest(&request.record) == digest(&record),
                "a worker found other data in the files"
            );
            request.job.parts(
                Shard::new(number, count)?,
                Detail::Figure,
                options,
                &mut |part| {
                    parts.push(part);
                    Ok(())
                },
            )?;
            Ok(serde_json::to_vec(&parts)?)
        })
    }

    /// Takes the parts of all its shards, in order.
    fn merge(&self, py: Python, shards: Vec<Vec<u8>>) -> PyResult<()> {
        self.with(py, move |_, source| {
            let parts = shards
                .iter()
                .map(|json| serde_json::from_slice::<Vec<Part>>(json))
                .collect::<Result<Vec<_>, _>>()?;
            let parts = Arc::new(parts.into_iter().flatten().collect());
            *source.0.parts.lock().unwrap_or_else(PoisonError::into_inner) =
                Some((Detail::Figure, parts));
            Ok(())
        })
    }

    /// All that [`restore`](Self::restore) needs, as JSON. It needs none of the user's files.
    fn dump(&self, py: Python) -> PyResult<Vec<u8>> {
        self.with(py, |request, source| {
            let (has_data, mut tables) = (request.record.options.contains_key("data"), Vec::new());
            for name in request.job.tables().into_iter().filter(|_| has_data) {
                let Some(mut table) =
                    request.job.stream(name).map(|stream| Table::new(name, stream.columns))
                else {
                    continue;
                };
                source.rows(name, &mut |row| {
                    table.push(row.iter().copied());
                    Ok(())
                })?;
                tables.push(table);
            }
            let parts = source.kept(if has_data { Detail::Figure } else { Detail::Estimates })?;
            Ok(serde_json::to_vec(&(
                request.record.to_json(),
                request.table,
                &request.notes,
                source.0.shards,
                &*parts,
                tables,
            ))?)
        })
    }

    #[staticmethod]
    fn restore(py: Python, json: Vec<u8>) -> PyResult<Self> {
        let shared = pool::run(py, Speed::default(), move |_| {
            let (record, table, notes, shards, parts, tables): (String, String, _, _, _, _) =
                serde_json::from_slice(&json)?;
            let mut request =
                Request::from_record(Record::parse("the pickle", &record)?, Some(&table), shards)?;
            request.notes = notes;
            Ok(Shared {
                request,
                shards,
                parts: Mutex::new(Some((Detail::Figure, Arc::new(parts)))),
                tables,
            })
        })?;
        Ok(Self(Arc::new(shared), Speed::default()))
    }
}
