//! A command as `run.json` has it: a name, and options by their names.

use anyhow::{Context, Result, bail};
use dopatime_fit::FitTask;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{Command, FitCommand};

type Options = Map<String, Value>;

impl Command {
    /// Its words on the command line.
    pub(crate) fn name(&self) -> String {
        let name = match self {
            Self::Fit(fit) => return format!("fit {}", fit.task.name),
            Self::Simulate => "simulate",
            Self::Predict => "predict",
            Self::Params => "params",
            Self::Reproduce => "reproduce",
            Self::ImportMedpc(_) => "import medpc",
            Self::ImportEvents(_) => "import events",
            Self::Power(_) => "power",
            Self::Recover(_) => "recover",
            Self::Design(_) => "design",
        };
        name.into()
    }

    /// The options that it was given, in the order of their names.
    pub(crate) fn stored_options(&self) -> Options {
        let mut options = match self {
            Self::Simulate | Self::Predict | Self::Params | Self::Reproduce => Options::new(),
            Self::Fit(fit) => given(&fit.options).into_iter().chain(given(&fit.keywords)).collect(),
            Self::ImportMedpc(options) => given(options),
            Self::ImportEvents(options) => given(options),
            Self::Power(options) => given(options),
            Self::Recover(options) => given(options),
            Self::Design(options) => given(options),
        };
        options.sort_keys();
        options
    }

    /// The command that has this [`name`](Self::name) and these stored options.
    pub(crate) fn from_stored(name: &str, options: &Options) -> Result<Self> {
        if let Some(task) = name.strip_prefix("fit ") {
            let task = FitTask::named(task)?;
            let mut own = options.clone();
            own.retain(|name, _| task.keywords().iter().any(|keyword| keyword.name == name));
            let fit = FitCommand::new(task, typed(options)?, typed(&own)?)?;
            return Ok(Self::Fit(Box::new(fit)));
        }
        Ok(match name {
            "simulate" => Self::Simulate,
            "predict" => Self::Predict,
            "params" => Self::Params,
            "reproduce" => Self::Reproduce,
            "import medpc" => Self::ImportMedpc(typed(options)?),
            "import events" => Self::ImportEvents(typed(options)?),
            "power" => Self::Power(typed(options)?),
            "recover" => Self::Recover(typed(options)?),
            "design" => Self::Design(typed(options)?),
            other => bail!("this version of dopatime has no command `{other}`"),
        })
    }

    /// The same command, with an earlier run's options wherever it has none of its own.
    pub(crate) fn filled_from(&self, earlier: &Options) -> Result<Self> {
        let mut options = earlier.clone();
        options.extend(self.stored_options());
        Self::from_stored(&self.name(), &options)
    }
}

fn given(options: &impl Serialize) -> Options {
    let Value::Object(mut options) = json!(options) else { return Options::new() };
    let not_given = [json!(null), json!(false), json!([])];
    options.retain(|_, value| !not_given.contains(value));
    options
}

fn typed<T: DeserializeOwned>(options: &Options) -> Result<T> {
    T::deserialize(options).context("the run's options are damaged")
}
