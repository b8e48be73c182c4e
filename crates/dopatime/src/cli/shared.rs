//! The options that several commands have.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use dopatime_io::{Format, Overwrite};
use dopatime_math::lanes::VectorLevel;
use dopatime_runner::Shard;
use dopatime_tasks::{TASKS, Task};

/// Reads a task's name as a person types it, and offers the names to help and completion.
#[derive(Clone)]
pub(super) struct TaskName;

impl TypedValueParser for TaskName {
    type Value = &'static Task;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<Self::Value, clap::Error> {
        Task::named.parse_ref(command, arg, value)
    }

    fn possible_values(
        &self,
    ) -> Option<Box<dyn Iterator<Item = clap::builder::PossibleValue> + '_>> {
        Some(Box::new(TASKS.iter().map(|task| task.name.into())))
    }
}

#[derive(Debug, Args)]
pub(crate) struct ExperimentArgs {
    /// The task
    #[arg(value_parser = TaskName, required_unless_present = "config")]
    pub task: Option<&'static Task>,
    /// An experiment file in TOML or JSON, or the run.json of an earlier run
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub changes: ChangeArgs,
}

#[derive(Debug, Args)]
pub(crate) struct ChangeArgs {
    /// Set a parameter for everyone, or with GROUP.NAME for one group. A list is A,B,C
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// Run at each of several values: NAME=A,B,C or NAME=FROM:TO:COUNT
    #[arg(long, value_name = "NAME=VALUES")]
    pub sweep: Vec<String>,
}

#[derive(Debug, Args)]
pub(crate) struct ShardArg {
    /// Do only part K of N, counted from 1, for `merge` to join
    #[arg(long, value_name = "K/N", requires = "out", help_heading = "Results")]
    pub shard: Option<Shard>,
}

#[derive(Debug, Args)]
pub(crate) struct Common {
    /// The seed of all random numbers [default: 2004]
    #[arg(long, allow_hyphen_values = true)]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub results: Results,
    #[command(flatten)]
    pub work: Work,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum FormatName {
    Table,
    Csv,
    Json,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Results")]
pub(crate) struct Results {
    /// The table to print [default: the main one]
    #[arg(long, value_name = "NAME")]
    pub table: Option<String>,
    /// How to print it [default: table on a terminal, else csv]
    #[arg(long, ignore_case = true)]
    pub format: Option<FormatName>,
    /// Also write tables, figures, report.html and run.json to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write there even if that replaces another run's results, or files with the same names
    #[arg(long)]
    pub force: bool,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Speed (results do not depend on these)")]
pub(crate) struct Work {
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), allow_hyphen_values = true)]
    pub threads: Option<u16>,
    /// The vector instructions to use [default: the fastest that this machine has]
    #[arg(long, value_name = "LEVEL", env = "DOPATIME_SIMD")]
    #[arg(value_parser = PossibleValuesParser::new(VectorLevel::available().map(VectorLevel::name)))]
    pub simd: Option<String>,
}

impl Results {
    pub fn format(&self) -> Format {
        let width = terminal_size::terminal_size_of(std::io::stdout())
            .map_or(160, |(width, _)| width.0.into());
        match self.format {
            Some(FormatName::Json) => Format::Json,
            Some(FormatName::Table) => Format::Aligned { width },
            None if std::io::stdout().is_terminal() => Format::Aligned { width },
            Some(FormatName::Csv) | None => Format::Csv,
        }
    }

    pub fn overwrite(&self) -> Overwrite {
        if self.force { Overwrite::Anything } else { Overwrite::SameRun }
    }
}
