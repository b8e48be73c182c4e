//! The commands, with their help.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use dopatime_tasks::{TASKS, Task};

use super::fit::FitArgs;
use super::shared::{
    Common, DataArgs, ExperimentArgs, FormatName, ResultArgs, ShardArg, Speed, StudyArgs, TaskName,
};
use crate::request::{DesignOptions, EventOptions, MedpcOptions, PowerOptions, RecoveryOptions};

/// Simulate, fit and plan studies with published models of ADHD and interval timing.
#[derive(Debug, Parser)]
#[command(name = "dopatime", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  dopatime params mfft\n  dopatime simulate mfft --set appetite_gain=2.3"
)]
pub struct Cli {
    #[command(subcommand)]
    pub(crate) command: Verb,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Verb {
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
        /// List those of subjects who follow this model of `fit`, in place of the simulator's
        #[arg(long, value_name = "NAME")]
        model: Option<String>,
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
                            dopatime simulate bisection --set trials=10 --table trials\n  \
                            dopatime simulate bisection --model log-gaussian --condition placebo,drug --set drug.location=0.8"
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
    Fit(FitArgs),
    /// Cut records of timed events into trials, for `fit peak`
    #[command(
        subcommand,
        after_help = "Example:\n  dopatime import events fixtures/data/events.csv --trial-type peak=tone_on:tone_off:press"
    )]
    Import(ImportKind),
    /// Find how many subjects it takes to show a difference between groups or conditions
    #[command(after_help = power_help())]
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
        results: ResultArgs,
        #[command(flatten)]
        speed: Speed,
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
pub(crate) enum ImportKind {
    /// From MED-PC text files
    #[command(after_help = "Tables: responses, sessions.\n\n\
        Example:\n  dopatime import medpc fixtures/data/medpc.txt --array C --tick 0.1 --trial-type peak=530:330:100")]
    Medpc(DataArgs<MedpcOptions>),
    /// From tables with a time and a code in each row
    #[command(after_help = "Tables: responses, sessions.\n\n\
        Example:\n  dopatime import events fixtures/data/events.csv --trial-type peak=tone_on:tone_off:press")]
    Events(DataArgs<EventOptions>),
}

fn power_help() -> String {
    let mut help = String::from("Measures, with the default first:\n");
    for task in TASKS {
        help += &format!("  {}: {}\n", task.name, dopatime_study::measures(task).join(", "));
    }
    help + "Tables: power, samples, reliability.\n\n\
            Example:\n  dopatime power fixtures/examples/mfft-groups.toml --subjects 6,12,24 --measure quadratic"
}
