//! The commands, their keywords, and the typed options that those become.

use std::any::TypeId;
use std::fmt::Display;

use clap::{Arg, ArgAction, CommandFactory};
use dopatime::request::{self, FitCommand};
use dopatime_fit::FitTask;
use dopatime_tasks::data::{Given, Keywords};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use pythonize::{PythonizeError, depythonize};
use serde::de::DeserializeOwned;

use crate::pool::raise;

/// One of a command's options.
#[pyclass(frozen, get_all, module = "dopatime._core")]
pub(crate) struct Keyword {
    name: String,
    help: String,
    is_flag: bool,
    is_number: bool,
    /// Whether it has a list of values.
    repeats: bool,
    /// Whether one text may hold several of those, with commas.
    splits: bool,
}

impl Keyword {
    fn new(option: &Arg) -> Option<Self> {
        Some(Self {
            name: keyword_name(option)?,
            help: option.get_help()?.to_string(),
            is_flag: !option.get_action().takes_values(),
            is_number: number_wanted(option).is_some() || has_type::<Given>(option),
            repeats: matches!(option.get_action(), ArgAction::Append),
            splits: option.get_value_delimiter().is_some(),
        })
    }
}

fn has_type<T: 'static>(option: &Arg) -> bool {
    option.get_value_parser().type_id() == TypeId::of::<T>()
}

/// What an option's number must be, if it takes one.
fn number_wanted(option: &Arg) -> Option<String> {
    let most = if has_type::<f64>(option) {
        return Some("it must be a number".into());
    } else if has_type::<u16>(option) {
        u16::MAX.into()
    } else if has_type::<u32>(option) {
        u32::MAX.into()
    } else if has_type::<u64>(option) {
        u64::MAX
    } else {
        return None;
    };
    Some(format!("it must be a whole number that is neither negative nor over {most}"))
}

fn keyword_name(option: &Arg) -> Option<String> {
    Some(option.get_long()?.replace('-', "_"))
}

type Make = dyn Fn(&Values) -> PyResult<request::Command> + Send + Sync;

/// A command that has not been given its keywords yet.
#[pyclass(frozen, module = "dopatime._core")]
pub(crate) struct Command {
    /// Its words on the command line, whose options are its keywords.
    #[pyo3(get)]
    words: Vec<&'static str>,
    pub make: Box<Make>,
}

impl Command {
    fn new(
        words: &[&'static str],
        make: impl Fn(&Values) -> PyResult<request::Command> + Send + Sync + 'static,
    ) -> Self {
        Self { words: words.into(), make: Box::new(make) }
    }

    fn options(&self) -> Vec<Arg> {
        let mut root = dopatime::Cli::command();
        root.build();
        let own = self.words.iter().try_fold(&root, |parent, word| parent.find_subcommand(word));
        let options = own.into_iter().flat_map(clap::Command::get_arguments);
        options.filter(|option| option.get_id() != "help").cloned().collect()
    }
}

#[pymethods]
impl Command {
    #[staticmethod]
    fn simulate() -> Self {
        Self::new(&["simulate"], |_| Ok(request::Command::Simulate))
    }

    #[staticmethod]
    fn predict() -> Self {
        Self::new(&["predict"], |_| Ok(request::Command::Predict))
    }

    #[staticmethod]
    fn params() -> Self {
        Self::new(&["params"], |_| Ok(request::Command::Params))
    }

    #[staticmethod]
    fn reproduce() -> Self {
        Self::new(&["reproduce"], |_| Ok(request::Command::Reproduce))
    }

    #[staticmethod]
    fn fit(task: &str) -> PyResult<Self> {
        let task = FitTask::named(task).map_err(raise)?;
        Ok(Self::new(&["fit", task.name], move |values| {
            let mut keywords = Keywords::default();
            for keyword in task.keywords() {
                if let Some(value) = values.by_name.get_item(keyword.name)? {
                    keywords =
                        keywords.with(keyword.name, values.one::<Given>(keyword.name, &value)?);
                }
            }
            let fit = FitCommand::new(task, values.all()?, keywords).map_err(raise)?;
            Ok(request::Command::Fit(Box::new(fit)))
        }))
    }

    #[staticmethod]
    fn import_medpc() -> Self {
        Self::new(&["import", "medpc"], |values| values.all().map(request::Command::ImportMedpc))
    }

    #[staticmethod]
    fn import_events() -> Self {
        Self::new(&["import", "events"], |values| values.all().map(request::Command::ImportEvents))
    }

    #[staticmethod]
    fn power() -> Self {
        Self::new(&["power"], |values| values.all().map(request::Command::Power))
    }

    #[staticmethod]
    fn recover() -> Self {
        Self::new(&["recover"], |values| values.all().map(request::Command::Recover))
    }

    #[staticmethod]
    fn design() -> Self {
        Self::new(&["design"], |values| values.all().map(request::Command::Design))
    }

    /// Its options.
    fn keywords(&self) -> Vec<Keyword> {
        self.options().iter().filter_map(Keyword::new).collect()
    }
}

/// The values that a command's keywords were given.
pub(crate) struct Values<'a, 'py> {
    pub command: &'a Command,
    pub by_name: &'a Bound<'py, PyDict>,
}

impl Values<'_, '_> {
    /// Those that are fields of a struct of options, as that struct.
    pub fn all<T: DeserializeOwned>(&self) -> PyResult<T> {
        // One at a time first, because an error does not say which field it is about.
        for (name, value) in self.by_name {
            let alone = [(&name, &value)].into_py_dict(name.py())?;
            depythonize::<T>(&alone)
                .map_err(|error| self.unreadable(&name.to_string(), &value, error))?;
        }
        Ok(depythonize(self.by_name)?)
    }

    fn one<T: DeserializeOwned>(&self, name: &str, value: &Bound<PyAny>) -> PyResult<T> {
        depythonize(value).map_err(|error| self.unreadable(name, value, error))
    }

    fn option(&self, name: &str) -> Option<Arg> {
        let mut options = self.command.options().into_iter();
        options.find(|option| keyword_name(option).as_deref() == Some(name))
    }

    fn unreadable(&self, name: &str, value: &Bound<PyAny>, error: PythonizeError) -> PyErr {
        let cause = self.option(name).as_ref().and_then(number_wanted);
        self.invalid(name, value, cause.unwrap_or_else(|| error.to_string()))
    }

    /// An error in the command line's words.
    pub fn invalid(&self, name: &str, value: impl Display, cause: impl Display) -> PyErr {
        let option = self.option(name).map_or(name.into(), |option| option.to_string());
        PyValueError::new_err(format!("invalid value '{value}' for '{option}': {cause}"))
    }
}
