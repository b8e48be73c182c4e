//! The options that several commands have.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use dopatime_io::{Format, Overwrite};
use dopatime_math::lanes::VectorLevel;
use dopatime_runner::Shard;
use dopatime_tasks::{TASKS, Task, find_name};
use terminal_size::Width;

use crate::request::{Change, Request};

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
    /// A model of `fit` for the subjects to follow, in the data's own unit, in place of the simulator
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// An experiment file in TOML or JSON, or the run.json of an earlier run
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub changes: ChangeArgs,
}

/// The arguments of a command that reads users' data.
#[derive(Debug, Args)]
pub(crate) struct DataArgs<T: Args> {
    #[command(flatten)]
    pub options: T,
    /// The run.json of an earlier run, to run again with any changes given here
    #[arg(long, value_name = "FILE", help_heading = None::<&str>)]
    pub config: Option<PathBuf>,
    #[command(flatten, next_help_heading = None::<&str>)]
    pub common: Common,
}

/// The arguments of a command that plans a study.
#[derive(Debug, Args)]
pub(crate) struct StudyArgs<T: Args> {
    /// An experiment file in TOML or JSON, or the run.json of an earlier run
    #[arg(value_name = "FILE", required_unless_present = "config")]
    pub file: Option<PathBuf>,
    /// The same as FILE
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub options: T,
    #[command(flatten)]
    pub changes: ChangeArgs,
    #[command(flatten)]
    pub shard: ShardArg,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, Args)]
pub(crate) struct ChangeArgs {
    /// Add conditions that every subject does. --set CONDITION.NAME=VALUE says what one changes
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub condition: Vec<String>,
    /// Set a parameter for everyone, or with GROUP.NAME or CONDITION.NAME for some. A list is A,B,C,
    /// and a table is as in a file: '{mean=2,sd=0.4}', or in a condition '{add=0.1,sd=0.05}'
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// Run at each of several values: NAME=A,B,C or NAME=FROM:TO:COUNT
    #[arg(long, value_name = "NAME=VALUES")]
    pub sweep: Vec<String>,
}

impl ChangeArgs {
    /// A `request` with these changes.
    pub fn added_to(self, request: Request) -> Result<Request> {
        let sets = self.set.iter().map(|text| Change::parse_set(text));
        let sweeps = self.sweep.iter().map(|text| Change::parse_sweep(text));
        let changes = sets.chain(sweeps).collect::<Result<_>>()?;
        Ok(Request { conditions: self.condition, changes, ..request })
    }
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
    pub results: ResultArgs,
    #[command(flatten)]
    pub speed: Speed,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum FormatName {
    Table,
    Csv,
    Json,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Results")]
pub(crate) struct ResultArgs {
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

/// How to use the machine.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Speed (results do not depend on these)")]
pub struct Speed {
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=i64::from(Speed::MOST_THREADS)), allow_hyphen_values = true)]
    pub threads: Option<u16>,
    /// The vector instructions to use [default: the fastest that this machine has]
    #[arg(long, value_name = "LEVEL", env = Speed::SIMD_VARIABLE)]
    #[arg(value_parser = PossibleValuesParser::new(VectorLevel::available().map(VectorLevel::name)))]
    pub simd: Option<String>,
}

impl ResultArgs {
    pub fn format(&self) -> Format {
        let terminal = terminal_size::terminal_size_of(std::io::stdout());
        let width = terminal.map_or(160, |(Width(width), _)| width.into());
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

impl Speed {
    /// The most threads that can be asked for.
    pub const MOST_THREADS: u16 = 1024;
    /// The environment variable that stands in for `--simd`.
    pub const SIMD_VARIABLE: &str = "DOPATIME_SIMD";

    /// The threads that it asks for, or 0 for one for each core.
    pub fn threads(&self) -> usize {
        self.threads.unwrap_or(0).into()
    }

    /// The vector instructions that it asks for.
    pub fn level(&self) -> Result<VectorLevel> {
        let Some(name) = &self.simd else { return Ok(VectorLevel::default()) };
        let levels: Vec<_> = VectorLevel::available().collect();
        Ok(levels[find_name("vector level", name, levels.iter().map(|level| level.name()))?])
    }
}
