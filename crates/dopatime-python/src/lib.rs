//! The native part of the Python package. It holds no science and knows no parameter.

mod arrays;
mod columns;
mod command;
mod frames;
mod pool;
mod request;
mod results;
mod run;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the command line, and returns its exit code.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| dopatime::main(arguments))
}

/// The JSON Schema of experiment files.
#[pyfunction]
fn schema() -> String {
    dopatime_io::schema(&dopatime_fit::following_tasks()).to_string()
}

/// The names of the tasks that can be fitted.
#[pyfunction]
fn fitted_tasks() -> Vec<&'static str> {
    dopatime_fit::FITS.iter().map(|task| task.name).collect()
}

/// The names of all tasks' parameters.
#[pyfunction]
fn parameter_names() -> Vec<&'static str> {
    let tasks = dopatime_tasks::TASKS.iter().copied().chain(dopatime_fit::following_tasks());
    let parameters = tasks.flat_map(|task| task.parameters);
    parameters.map(|parameter| parameter.name).collect()
}

/// The `--where` test that keeps the rows with one of these `values`, whatever signs they have in them.
#[pyfunction]
fn row_test(column: &str, values: Vec<String>) -> String {
    dopatime_io::data::RowTest::among(column, values).to_string()
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::arrays::{accumulator_law, bisection_log_likelihood};
    #[pymodule_export]
    use super::command::{Command, Keyword};
    #[pymodule_export]
    use super::run::Run;
    #[pymodule_export]
    use super::{fitted_tasks, main, parameter_names, row_test, schema};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
