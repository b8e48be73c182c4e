//! The command line's grammar.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use dopatime_io::{Format, Overwrite};
use dopatime_math::lanes::VectorLevel;
use dopatime_runner::Shard;
use dopatime_tasks::{TASKS, Task, find_name};

/// Simulate, fit and plan studies with published models of ADHD and interval timing.
#[derive(Debug, Parser)]
#[command(name = "dopatime", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  dopatime params mfft\n  dopatime simulate mfft --set appetite_gain=2.3"
)]
pub struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Run every published simulation, and test each published claim
    #[command(
        after_help = "The report goes to the folder `reproduction`, unless --out names another.\n\n\
                            Example:\n  dopatime reproduce --out reproduction"
    )]
    Reproduce {
        /// The run.json of an earlier reproduction, to run again
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
        #[command(flatten)]
        common: Common,
    },
    /// List a task's parameters, with their defaults, ranges and meanings
    #[command(after_help = "Example:\n  dopatime params peak")]
    Params {
        /// The task
        #[arg(value_parser = TaskName)]
        task: &'static Task,
        /// How to print the table [default: table on a terminal, else csv]
        #[arg(long)]
        format: Option<FormatName>,
    },
    /// Simulate subjects doing a task
    #[command(
        after_help = "Tables: summary, subjects and trials; steps for mfft and choice-delay; training for \
                            peak and bisection; responses for peak.\n\n\
                            Examples:\n  dopatime simulate mfft --set appetite_gain=2.3 --set trial_seconds=5,10,15\n  \
                            dopatime simulate mfft --sweep memory_blur=0:0.05:6 --sweep start_delay=0,3 --out plane\n  \
                            dopatime simulate bisection --set trials=10 --table trials"
    )]
    Simulate {
        #[command(flatten)]
        experiment: ExperimentArgs,
        #[command(flatten)]
        shard: ShardArg,
        #[command(flatten)]
        common: Common,
    },
    /// Work out a task's exact curves, with no sampling
    #[command(
        after_help = "Curves are for a given memory. Peak's defaults to the interval, and bisection needs a criterion.\n\n\
                            Examples:\n  dopatime predict bisection --set criterion=38\n  \
                            dopatime predict peak --set interval=100 --set gap_start=30 --sweep gap_steps=0,20,40"
    )]
    Predict {
        #[command(flatten)]
        experiment: ExperimentArgs,
        #[command(flatten)]
        common: Common,
    },
    /// Join the shards of a run into its results
    #[command(
        after_help = "Example:\n  dopatime simulate mfft --set subjects=100 --shard 1/2 --out part-1\n  \
                            dopatime simulate mfft --set subjects=100 --shard 2/2 --out part-2\n  \
                            dopatime merge part-1 part-2 --out whole"
    )]
    Merge {
        /// The shards' folders, in any order
        #[arg(value_name = "DIR", required = true)]
        shards: Vec<PathBuf>,
        #[command(flatten)]
        results: Results,
        #[command(flatten)]
        work: Work,
    },
    /// Print the JSON Schema of experiment files, for editors
    #[command(after_help = "Example:\n  dopatime schema")]
    Schema,
    /// Print a script that makes a shell complete dopatime's commands
    #[command(after_help = "Example:\n  dopatime completions bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Reads a task's name as a person types it, and offers the names to help and completion.
#[derive(Clone)]
struct TaskName;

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
    #[arg(long, value_name = "K/N", requires = "out")]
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
    simd: Option<String>,
}

impl Work {
    pub fn level(&self) -> anyhow::Result<VectorLevel> {
        let levels: Vec<_> = VectorLevel::available().collect();
        let named = |name: &String| {
            find_name("vector level", name, levels.iter().map(|level| level.name()))
        };
        Ok(levels[self.simd.as_ref().map_or(Ok(0), named)?])
    }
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

impl Command {
    pub fn common(&self) -> Option<&Common> {
        match self {
            Self::Reproduce { common, .. }
            | Self::Simulate { common, .. }
            | Self::Predict { common, .. } => Some(common),
            Self::Params { .. } | Self::Merge { .. } | Self::Schema | Self::Completions { .. } => {
                None
            }
        }
    }

    pub fn results(&self) -> Results {
        match self {
            Self::Merge { results, .. } => results.clone(),
            Self::Params { format, .. } => Results { format: *format, ..Results::default() },
            _ => self.common().map(|common| common.results.clone()).unwrap_or_default(),
        }
    }

    pub fn work(&self) -> Work {
        match self {
            Self::Merge { work, .. } => work.clone(),
            _ => self.common().map(|common| common.work.clone()).unwrap_or_default(),
        }
    }
}
