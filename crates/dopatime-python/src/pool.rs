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

/// How often a waiting call looks for Ctrl-C.
const SIGNAL_CHECK: Duration = Duration::from_millis(100);

/// How to use the machine.
#[derive(Clone, Copy, Default)]
pub(crate) struct Speed {
    /// 0 is one for each core.
    pub threads: usize,
    pub level: VectorLevel,
}

struct KeptPool {
    process: u32,
    threads: usize,
    pool: Arc<ThreadPool>,
}

/// A pool is kept for the next call. A forked child has none of its parent's threads, and makes its own.
fn pool(threads: usize) -> PyResult<Arc<ThreadPool>> {
    static KEPT: Mutex<Vec<KeptPool>> = Mutex::new(Vec::new());
    let mut pools = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if let Some(kept) = pools.iter().find(|kept| kept.process == process && kept.threads == threads)
    {
        return Ok(kept.pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = Arc::new(pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?);
    pools.push(KeptPool { process, threads, pool: pool.clone() });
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

/// What Ctrl-C waits for, once it has asked the work to stop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnInterrupt {
    Return,
    /// The work has files to remove, which it could not do if Python then ended.
    AwaitCleanUp,
}

/// Does `work`. On Ctrl-C it returns at once, and the work stops at its next chance.
pub(crate) fn run<T: Send + 'static>(
    py: Python,
    speed: Speed,
    work: impl FnOnce(&Options) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    run_with(py, speed, OnInterrupt::Return, work)
}

pub(crate) fn run_with<T: Send + 'static>(
    py: Python,
    speed: Speed,
    on_interrupt: OnInterrupt,
    work: impl FnOnce(&Options) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let interrupted = Arc::new(AtomicBool::new(false));
    let flag = interrupted.clone();
    let (sender, receiver) = channel();
    pool(speed.threads)?.spawn(move || {
        let options =
            Options { level: speed.level, cancel: Cancel::when(&flag), ..Options::default() };
        sender.send(catch_unwind(AssertUnwindSafe(|| work(&options)))).ok();
    });
    py.detach(move || {
        let mut interruption = None;
        let outcome = loop {
            match receiver.recv_timeout(SIGNAL_CHECK) {
                Ok(Ok(outcome)) => break outcome.map_err(raise),
                // PyO3's own exception for a panic leaves a Dask client waiting for ever.
                Ok(Err(_)) => {
                    let message = "dopatime met a bug of its own, which standard error describes";
                    break Err(PyRuntimeError::new_err(message));
                }
                Err(RecvTimeoutError::Disconnected) => break Err(raise(Stopped)),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(signal) = Python::attach(|py| py.check_signals()) {
                let is_second = interrupted.swap(true, Ordering::Relaxed);
                if is_second || on_interrupt == OnInterrupt::Return {
                    return Err(signal);
                }
                interruption = Some(signal);
            }
        };
        interruption.map_or(outcome, Err)
    })
}
