//! The subcommands of `fit`: one for each task in the registry, with that task's own keywords.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, Subcommand};
use dopatime_fit::{FITS, FitTable, FitTask};
use dopatime_tasks::data::{Given, Keyword, KeywordKind, Keywords};

use super::shared::{DataArgs, ShardArg};
use crate::request::{FitOptions, read_keyword};

#[derive(Debug)]
pub(crate) struct FitArgs {
    pub task: &'static FitTask,
    pub keywords: Keywords,
    pub data: DataArgs<FitOptions>,
    pub shard: ShardArg,
}

impl Subcommand for FitArgs {
    fn augment_subcommands(fit: clap::Command) -> clap::Command {
        fit.subcommands(FITS.iter().map(|task| subcommand(task)))
    }

    fn augment_subcommands_for_update(fit: clap::Command) -> clap::Command {
        Self::augment_subcommands(fit)
    }

    fn has_subcommand(name: &str) -> bool {
        FitTask::named(name).is_ok()
    }
}

impl FromArgMatches for FitArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (name, matches) =
            matches.subcommand().ok_or_else(|| clap::Error::new(ErrorKind::MissingSubcommand))?;
        let task = FitTask::named(name)
            .map_err(|error| clap::Error::raw(ErrorKind::InvalidSubcommand, error))?;
        let mut keywords = Keywords::default();
        for keyword in task.keywords() {
            if let Some(given) = value_of(&keyword, matches) {
                keywords = keywords.with(keyword.name, given);
            }
        }
        let data = DataArgs::from_arg_matches(matches)?;
        Ok(Self { task, keywords, data, shard: ShardArg::from_arg_matches(matches)? })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

fn subcommand(task: &FitTask) -> clap::Command {
    let command = clap::Command::new(task.name).args(task.keywords().iter().map(option));
    let command = ShardArg::augment_args(DataArgs::<FitOptions>::augment_args(command));
    command.about(task.about).long_about(None).after_help(help(task))
}

fn option(keyword: &Keyword) -> Arg {
    let option = Arg::new(keyword.name)
        .long(keyword.name.replace('_', "-"))
        .value_name(keyword.placeholder)
        .help(keyword.help)
        .allow_negative_numbers(true);
    match keyword.kind {
        KeywordKind::Text => option,
        KeywordKind::List => option.action(ArgAction::Append).value_delimiter(','),
        KeywordKind::Assignments => option.action(ArgAction::Append),
        kind @ (KeywordKind::Number | KeywordKind::NumberOrText) => {
            option.value_parser(move |text: &str| read_keyword(kind, text))
        }
    }
}

fn value_of(keyword: &Keyword, matches: &ArgMatches) -> Option<Given> {
    match keyword.kind {
        KeywordKind::Text => matches.get_one(keyword.name).cloned().map(Given::Text),
        KeywordKind::List | KeywordKind::Assignments => {
            Some(Given::List(matches.get_many(keyword.name)?.cloned().collect()))
        }
        KeywordKind::Number | KeywordKind::NumberOrText => matches.get_one(keyword.name).cloned(),
    }
}

fn help(task: &FitTask) -> String {
    let names = |tables: &[FitTable]| {
        tables.iter().map(|table| table.name()).collect::<Vec<_>>().join(", ")
    };
    let always = task.tables(false);
    let mut with_subjects = task.tables(true);
    with_subjects.retain(|table| !always.contains(table));

    let mut help = format!("Models: {}.\n", task.models.join(", "));
    help += &format!("By default: {}.\n", task.models[..task.default_models].join(", "));
    help += &format!("Tables: {}", names(&always));
    if task.trial_table.is_some() {
        help += ", trials";
    }
    if !with_subjects.is_empty() {
        help += &format!("; with --subject, {}", names(&with_subjects));
    }
    help + &format!(".\n\nExample:\n  {}", task.example)
}
