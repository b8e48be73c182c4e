//! The command line, and the request that it makes.

mod fit;
mod grammar;
mod shared;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

pub use self::grammar::Cli;
use self::grammar::{ImportKind, Verb};
pub(crate) use self::shared::ResultArgs;
pub use self::shared::Speed;
use self::shared::{Common, ExperimentArgs, StudyArgs};
use crate::request::{Command, Config, FitCommand, Request};

/// Where `reproduce` writes, unless `--out` says otherwise.
const REPRODUCTION_FOLDER: &str = "reproduction";

pub(crate) enum Action {
    Run(Box<Request>),
    Merge(Vec<PathBuf>),
    Schema,
    Completions(clap_complete::Shell),
}

/// What to do, where its results go, and how fast.
pub(crate) struct Invocation {
    pub action: Action,
    pub results: ResultArgs,
    pub speed: Speed,
}

impl From<Action> for Invocation {
    fn from(action: Action) -> Self {
        Self { action, results: ResultArgs::default(), speed: Speed::default() }
    }
}

impl Cli {
    /// Its request, unless it is `merge`, `schema` or `completions`.
    pub fn request(self) -> Result<Option<Request>> {
        Ok(match self.invocation()?.action {
            Action::Run(request) => Some(*request),
            Action::Merge(_) | Action::Schema | Action::Completions(_) => None,
        })
    }

    pub(crate) fn invocation(self) -> Result<Invocation> {
        Ok(match self.command {
            Verb::Reproduce { config, mut common } => {
                common.results.out.get_or_insert(REPRODUCTION_FOLDER.into());
                common.invoke(starting_from(config, Command::Reproduce))
            }
            Verb::Params { task, model, format } => {
                let request = Request { task: Some(task), model, ..Command::Params.into() };
                let results = ResultArgs { format, ..ResultArgs::default() };
                Invocation { results, ..Action::Run(Box::new(request)).into() }
            }
            Verb::Simulate { experiment, shard, common } => {
                let request = experiment.request(Command::Simulate)?;
                common.invoke(Request { shard: shard.shard, ..request })
            }
            Verb::Predict { experiment, common } => {
                common.invoke(experiment.request(Command::Predict)?)
            }
            Verb::Fit(args) => {
                let fit = FitCommand::new(args.task, args.data.options, args.keywords)?;
                let request = starting_from(args.data.config, Command::Fit(Box::new(fit)));
                args.data.common.invoke(Request { shard: args.shard.shard, ..request })
            }
            Verb::Import(ImportKind::Medpc(args)) => {
                args.common.invoke(starting_from(args.config, Command::ImportMedpc(args.options)))
            }
            Verb::Import(ImportKind::Events(args)) => {
                let command = Command::ImportEvents(Box::new(args.options));
                args.common.invoke(starting_from(args.config, command))
            }
            Verb::Power(args) => args.invoke(Command::Power)?,
            Verb::Recover(args) => args.invoke(Command::Recover)?,
            Verb::Design(args) => args.invoke(Command::Design)?,
            Verb::Merge { shards, results, speed } => {
                Invocation { action: Action::Merge(shards), results, speed }
            }
            Verb::Schema => Action::Schema.into(),
            Verb::Completions { shell } => Action::Completions(shell).into(),
        })
    }
}

fn starting_from(config: Option<PathBuf>, command: Command) -> Request {
    Request { config: config.map(Config::File), ..command.into() }
}

impl Common {
    fn invoke(self, request: Request) -> Invocation {
        let request = Request { seed: self.seed, table: self.results.table.clone(), ..request };
        Invocation {
            action: Action::Run(Box::new(request)),
            results: self.results,
            speed: self.speed,
        }
    }
}

impl ExperimentArgs {
    fn request(self, command: Command) -> Result<Request> {
        let request = starting_from(self.config, command);
        self.changes.added_to(Request { task: self.task, model: self.model, ..request })
    }
}

impl<T: Args> StudyArgs<T> {
    fn invoke(self, command: fn(T) -> Command) -> Result<Invocation> {
        let request = starting_from(self.file.or(self.config), command(self.options));
        let request = self.changes.added_to(Request { shard: self.shard.shard, ..request })?;
        Ok(self.common.invoke(request))
    }
}
