//! Work on rayon's threads, without the GIL, that Ctrl-C can stop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use dopatime_io::FileError;
use dopatime_math::lanes::VectorLevel;
use dopatime_report::ReportError;
use dopatime_runner::Options;
use dopatime_tasks::{Cancel, Stopped};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How to run: the threads, or 0 for one for each core, and the instructions.
#[derive(Clone, Copy, Default)]
pub(crate) struct Speed(pub usize, pub VectorLevel);

/// A pool is kept for the next call. A forked child has none of its parent's threads, and makes its own.
fn pool(threads: usize) -> PyResult<Arc<ThreadPool>> {
    type Pools = Vec<((u32, usize), Arc<ThreadPool>)>;
    static KEPT: Mutex<Pools> = Mutex::new(Vec::new());
    let (mut kept, key) =
        (KEPT.lock().unwrap_or_else(PoisonError::into_inner), (std::process::id(), threads));
    if let Some((_, pool)) = kept.iter().find(|(known, _)| *known == key) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = Arc::new(pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?);
    kept.push((key, pool.clone()));
    Ok(pool)
}

/// The command line's message, as an `OSError` if the system is at fault and else a `ValueError`.
pub(crate) fn raise(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    let file = match error.downcast_ref() {
        Some(ReportError::File(file)) => Some(file),
        _ => error.downcast_ref::<FileError>(),
    };
    match file.and_then(|file| file.system) {
        Some(kind) => std::io::Error::new(kind, format!("{error:#}")).into(),
        None => PyValueError::new_err(format!("{error:#}")),
    }
}

/// Does `work`. On Ctrl-C it returns at once, and the work stops at its next chance.
pub(crate) fn run<T: Send + 'static>(
    py: Python,
    speed: Speed,
    work: impl FnOnce(&Options) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (stop, (sender, receiver)) = (Arc::new(AtomicBool::new(false)), channel());
    let stopped = stop.clone();
    pool(speed.0)?.spawn(move || {
        sender
            .send(catch_unwind(AssertUnwindSafe(|| {
                work(&Options {
                    level: speed.1,
                    cancel: Cancel::when(&stopped),
                    ..Options::default()
                })
            })))
            .ok();
    });
    py.detach(move || {
        loop {
            match receiver.recv_timeout(Duration::from_millis(100)) {
                Ok(Ok(outcome)) => return outcome.map_err(raise),
                // PyO3's own exception for a panic leaves a Dask client waiting for ever.
                Ok(Err(_)) => {
                    let message = "dopatime met a bug of its own, which standard error describes";
                    return Err(PyRuntimeError::new_err(message));
                }
                Err(RecvTimeoutError::Disconnected) => return Err(raise(Stopped)),
                Err(RecvTimeoutError::Timeout) => {
                    Python::attach(|py| py.check_signals())
                        .inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
                }
            }
        }
    })
}
