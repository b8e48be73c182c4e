//! The command line's grammar.

mod shared;

use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand};
use dopatime_fit::study::{DesignOptions, PowerOptions, RecoveryOptions};
use dopatime_math::lanes::VectorLevel;
use dopatime_runner::Shard;
use dopatime_tasks::{Task, find_name};
use serde::Serialize;
use serde_json::json;

pub(crate) use self::shared::ChangeArgs;
use self::shared::{Common, ExperimentArgs, FormatName, Results, ShardArg, TaskName, Work};
use crate::jobs::{fit, import};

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
    /// Fit models to data
    #[command(
        subcommand,
        after_help = "Example:\n  dopatime simulate bisection --table trials | dopatime fit bisection -"
    )]
    Fit(FitCommand),
    /// Cut records of timed events into trials, for `fit peak`
    #[command(
        subcommand,
        after_help = "Example:\n  dopatime import events fixtures/data/events.csv --trial-type peak=tone_on:tone_off:press"
    )]
    Import(ImportCommand),
    /// Find how many subjects it takes to show a difference between two groups
    #[command(
        after_help = "Measures, with the default first:\n  mfft: accuracy, accuracy@SECONDS, linear, quadratic\n  choice-delay: p_large\n  \
        bisection: bisection_point, weber_ratio, difference_limen, p_long\n  peak: peak_time, width, height, start, stop, spread, middle, p_respond\n\
        Tables: power, samples.\n\n\
        Example:\n  dopatime power fixtures/examples/mfft-groups.toml --subjects 6,12,24 --measure quadratic"
    )]
    Power(StudyArgs<PowerOptions>),
    /// Find whether fits recover the parameters, and the model, that made the data
    #[command(after_help = "Tables: recovery, tradeoffs, confusion, estimates.\n\n\
        Example:\n  dopatime recover fixtures/examples/bisection-recovery.toml --subjects 20")]
    Recover(StudyArgs<RecoveryOptions>),
    /// Rank designs by how often they let the true theory win
    #[command(after_help = "Tables: designs, confusion.\n\n\
        Example:\n  dopatime design fixtures/examples/bisection-designs.toml --studies 20")]
    Design(StudyArgs<DesignOptions>),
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

#[derive(Debug, Subcommand)]
pub(crate) enum FitCommand {
    /// Psychometric functions, from single trials or counts
    #[command(
        after_help = "Models: accumulator (the default), scalar-gaussian, diffusion, log-gaussian, gaussian, logistic.\n\
        Tables: fits, curves, comparison; with --subject, groups and contrasts.\n\n\
        Example:\n  dopatime fit bisection fixtures/data/bisection.csv --duration ms --response key --subject id --by drug"
    )]
    Bisection(FitArgs<fit::Bisection>),
    /// Single trials' starts and stops, and the mean response curve
    #[command(after_help = "Models: accumulator and gaussian (both by default).\n\
        Tables: fits, trials, curves, correlations, comparison, superimposition; with --subject, groups and contrasts.\n\n\
        Example:\n  dopatime simulate peak --set trials=100 --table responses | dopatime fit peak -")]
    Peak(FitArgs<fit::Peak>),
    /// Theories of ADHD, from children's single trials or counts
    #[command(
        after_help = "Models: basic-td, state-regulation and cognitive-deficit (all by default, unless --free is given).\n\
        Tables: fits, curves, comparison; with --subject, groups and contrasts.\n\n\
        Example:\n  dopatime simulate --config fixtures/examples/mfft-groups.toml --table trials | dopatime fit mfft - --where group=adhd"
    )]
    Mfft(FitArgs<fit::Mfft>),
}

#[derive(Debug, Subcommand)]
pub(crate) enum ImportCommand {
    /// From MED-PC text files with an array of TIME.CODE values
    #[command(after_help = "Tables: responses, sessions.\n\n\
        Example:\n  dopatime import medpc fixtures/data/medpc.txt --array C --tick 0.1 --trial-type peak=530:330:100")]
    Medpc(DataArgs<import::MedpcOptions>),
    /// From tables with a time and a code in each row
    #[command(after_help = "Tables: responses, sessions.\n\n\
        Example:\n  dopatime import events fixtures/data/events.csv --trial-type peak=tone_on:tone_off:press")]
    Events(DataArgs<import::EventOptions>),
}

/// The arguments of a command that reads users' data.
#[derive(Debug, Args)]
pub(crate) struct DataArgs<T: Args> {
    #[command(flatten)]
    options: T,
    /// The run.json of an earlier run, to run again with any changes given here
    #[arg(long, value_name = "FILE", help_heading = None::<&str>)]
    config: Option<PathBuf>,
    #[command(flatten, next_help_heading = None::<&str>)]
    common: Common,
}

#[derive(Debug, Args)]
pub(crate) struct FitArgs<K: fit::Kind> {
    #[command(flatten)]
    data: DataArgs<fit::FitOptions<K>>,
    #[command(flatten)]
    shard: ShardArg,
}

/// The arguments of a command that plans a study.
#[derive(Debug, Args)]
pub(crate) struct StudyArgs<T: Args> {
    /// An experiment file in TOML or JSON, or the run.json of an earlier run
    #[arg(value_name = "FILE", required_unless_present = "config")]
    file: Option<PathBuf>,
    /// The same as FILE
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    config: Option<PathBuf>,
    #[command(flatten)]
    options: T,
    #[command(flatten)]
    changes: ChangeArgs,
    #[command(flatten)]
    shard: ShardArg,
    #[command(flatten)]
    common: Common,
}

/// What a command with options of its own was given.
pub(crate) struct Given<'a> {
    pub name: &'static str,
    pub options: serde_json::Value,
    pub config: Option<&'a Path>,
    /// Changes to its experiment, if it has one.
    pub changes: Option<&'a ChangeArgs>,
    pub shard: Option<Shard>,
    common: &'a Common,
}

impl<T: Args + Serialize> DataArgs<T> {
    fn command(&self, name: &'static str, shard: Option<Shard>) -> Given<'_> {
        Given {
            name,
            options: json!(self.options),
            config: self.config.as_deref(),
            changes: None,
            shard,
            common: &self.common,
        }
    }
}

impl<T: Args + Serialize> StudyArgs<T> {
    fn command(&self, name: &'static str) -> Given<'_> {
        let (config, changes) =
            (self.file.as_deref().or(self.config.as_deref()), Some(&self.changes));
        Given {
            name,
            options: json!(self.options),
            config,
            changes,
            shard: self.shard.shard,
            common: &self.common,
        }
    }
}

impl Command {
    pub fn given(&self) -> Option<Given<'_>> {
        Some(match self {
            Self::Fit(FitCommand::Bisection(fit)) => {
                fit.data.command("fit bisection", fit.shard.shard)
            }
            Self::Fit(FitCommand::Peak(fit)) => fit.data.command("fit peak", fit.shard.shard),
            Self::Fit(FitCommand::Mfft(fit)) => fit.data.command("fit mfft", fit.shard.shard),
            Self::Import(ImportCommand::Medpc(import)) => import.command("import medpc", None),
            Self::Import(ImportCommand::Events(import)) => import.command("import events", None),
            Self::Power(study) => study.command("power"),
            Self::Recover(study) => study.command("recover"),
            Self::Design(study) => study.command("design"),
            _ => return None,
        })
    }

    pub fn common(&self) -> Option<&Common> {
        match self {
            Self::Reproduce { common, .. }
            | Self::Simulate { common, .. }
            | Self::Predict { common, .. } => Some(common),
            _ => self.given().map(|given| given.common),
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

impl Cli {
    /// The threads that it asks for, or 0 for one for each core.
    pub fn threads(&self) -> usize {
        self.command.work().threads.unwrap_or(0).into()
    }

    /// The vector instructions that it asks for.
    pub fn level(&self) -> anyhow::Result<VectorLevel> {
        let levels: Vec<_> = VectorLevel::available().collect();
        let named = |name: String| {
            find_name("vector level", &name, levels.iter().map(|level| level.name()))
        };
        Ok(levels[self.command.work().simd.map_or(Ok(0), named)?])
    }
}
