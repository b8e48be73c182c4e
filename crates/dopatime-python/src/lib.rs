//! The native part of the Python package. It holds no science and knows no parameter.

mod arrays;
mod columns;
mod pool;
mod run;

use std::ffi::OsString;

use clap::{ArgAction, CommandFactory};
use pyo3::prelude::*;

/// Runs the command line, and returns its exit code.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| dopatime::main(arguments))
}

/// A command's options: each one's name, whether it is a flag, whether it can be repeated, and its help.
#[pyfunction]
fn options(words: Vec<String>) -> Vec<(String, bool, bool, String)> {
    let root = dopatime::Cli::command();
    let command = words.iter().try_fold(&root, |command, word| command.find_subcommand(word));
    let option = |argument: &clap::Arg| {
        let (action, help) = (argument.get_action(), argument.get_help().map(ToString::to_string));
        Some((
            argument.get_long()?.replace('-', "_"),
            !action.takes_values(),
            matches!(action, ArgAction::Append),
            help?,
        ))
    };
    command.into_iter().flat_map(clap::Command::get_arguments).filter_map(option).collect()
}

/// The JSON Schema of experiment files.
#[pyfunction]
fn schema() -> String {
    dopatime_io::schema().to_string()
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::arrays::{accumulator_law, bisection_log_likelihood};
    #[pymodule_export]
    use super::run::Run;
    #[pymodule_export]
    use super::{main, options, schema};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
