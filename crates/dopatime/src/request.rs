//! From arguments to a job.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use dopatime_io::data::Frames;
use dopatime_io::{ExperimentFile, Record};
use dopatime_runner::{DEFAULT_SEED, Experiment, ExperimentError, Shard, sweep_values};
use dopatime_tasks::{Task, find_name};
use serde_json::{Value, json};

use crate::cli::{ChangeArgs, Cli, Command};
use crate::job::{Job, Use};
use crate::jobs;
use crate::shards::Shards;

/// A folder gets a streamed table that is longer than this only if it is asked for by name.
const MOST_ROWS_UNASKED: f64 = 5e6;

/// A command, checked and ready to run.
pub struct Request {
    /// All that decides its results.
    pub record: Record,
    /// Its work.
    pub job: Box<dyn Job>,
    /// The table to show.
    pub table: &'static str,
    /// The folder to write, if any.
    pub folder: Option<PathBuf>,
    /// The tables to write there.
    pub saved: Vec<&'static str>,
    /// What the user should know about how it was understood.
    pub notes: Vec<String>,
    pub(crate) merged: Option<Shards>,
}

impl Request {
    /// Reads any files of settings, and checks everything that can be checked before running.
    pub fn new(cli: &Cli) -> Result<Self> {
        Self::with(cli, &Frames::new(), false)
    }

    /// [`new`](Self::new), with `frames` in place of the files that have their names. With
    /// `everything`, the job can give every table and the report even if there is no folder.
    pub fn with(cli: &Cli, frames: &Frames, everything: bool) -> Result<Self> {
        let (results, seed) =
            (cli.command.results(), cli.command.common().and_then(|common| common.seed));
        let (mut notes, mut folder, mut merged, mut file) = (Vec::new(), results.out, None, None);
        let mut on_experiment = |command: &str, task, config: Option<&Path>, changes| {
            let mut record = resume(command, config)?;
            file = config.map(ExperimentFile::read).transpose()?;
            let mut experiment = experiment(task, file.as_ref())?;
            apply(changes, &mut experiment, &mut notes)?;
            experiment.seed = seed.unwrap_or(experiment.seed);
            (record.seed, record.experiment) = (experiment.seed, Some(experiment));
            anyhow::Ok(record)
        };
        let mut record = match &cli.command {
            Command::Simulate { experiment: args, shard, .. } => Record {
                shard: shard.shard,
                ..on_experiment("simulate", args.task, args.config.as_deref(), &args.changes)?
            },
            Command::Predict { experiment: args, .. } => {
                on_experiment("predict", args.task, args.config.as_deref(), &args.changes)?
            }
            Command::Reproduce { config, .. } => {
                folder.get_or_insert_with(|| "reproduction".into());
                let record = resume("reproduce", config.as_deref())?;
                Record { seed: seed.unwrap_or(record.seed), ..record }
            }
            Command::Params { task, .. } => {
                Record::new("params", DEFAULT_SEED, Some(Experiment::new(task.name)?))
            }
            Command::Merge { shards, .. } => merged.insert(Shards::open(shards)?).record(),
            command => {
                let given = command.given().context("this command has no tables")?;
                let mut record = match given.changes {
                    Some(changes) => on_experiment(given.name, None, given.config, changes)?,
                    None => resume(given.name, given.config)?,
                };
                overlay(&mut record, given.options);
                Record { seed: seed.unwrap_or(record.seed), shard: given.shard, ..record }
            }
        };
        let shards = merged.as_ref().map(Shards::count).or(record.shard.map(Shard::count));
        let mut job = jobs::build(&record, shards.unwrap_or(1)).map_err(|error| {
            match (error.downcast::<ExperimentError>(), &file) {
                (Ok(error), Some(file)) => file.locate(error).into(),
                (Ok(error), None) => error.into(),
                (Err(error), _) => error,
            }
        })?;

        let tables = job.tables();
        let named = |name: &String| find_name("table", name, tables.iter().copied());
        let table = tables[results.table.as_ref().map_or(Ok(0), named)?];
        if merged.is_none() {
            let wanted =
                if everything || folder.is_some() { Use::Everything } else { Use::Table(table) };
            notes.extend(job.load(frames, wanted, &mut record)?);
            anchor_paths(&mut record, frames)?;
        }
        let saved = if folder.is_some() {
            choose_saved(&*job, table, &mut record, &mut notes)
        } else {
            Vec::new()
        };
        Ok(Self { record, job, table, folder, saved, notes, merged })
    }
}

/// The tables for a folder. A long one that is asked for goes into the record, so that running the
/// record again, or merging its shards, gives it too.
fn choose_saved(
    job: &dyn Job,
    shown: &'static str,
    record: &mut Record,
    notes: &mut Vec<String>,
) -> Vec<&'static str> {
    let asked = record.options.remove("long_tables").unwrap_or_default();
    let (mut saved, mut long, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
    for table in job.tables() {
        match job.stream(table).filter(|stream| stream.rows > MOST_ROWS_UNASKED) {
            None => saved.push(table),
            Some(_)
                if table == shown
                    || asked.as_array().is_some_and(|asked| asked.contains(&json!(table))) =>
            {
                long.push(table)
            }
            Some(stream) => left_out.push(format!("`{table}` (about {:.0e} rows)", stream.rows)),
        }
    }
    if !long.is_empty() {
        record.options.insert("long_tables".into(), json!(long));
    }
    if !left_out.is_empty() {
        notes.push(format!(
            "too long to write unless --table asks for them: {}",
            left_out.join(", ")
        ));
    }
    saved.into_iter().chain(long).collect()
}

/// A new record, with the seed and options of `config` if that is a run of the same command.
fn resume(command: &str, config: Option<&Path>) -> Result<Record> {
    let mut record = Record::new(command, DEFAULT_SEED, None);
    if let Some(path) = config {
        let earlier = Record::read(path)?;
        let same = earlier.command.as_deref() == Some(command);
        ensure!(
            same || (earlier.experiment.is_some() && !command.contains(' ')),
            "{} is not a run of `{command}`",
            path.display()
        );
        record.seed = earlier.seed;
        record.options = if same { earlier.options } else { record.options };
    }
    Ok(record)
}

/// Puts the options that were given in place of an earlier run's.
fn overlay(record: &mut Record, options: Value) {
    for (name, value) in options.as_object().into_iter().flatten() {
        if ![json!(null), json!(false), json!([])].contains(value) {
            record.options.insert(name.clone(), value.clone());
        }
    }
    record.options.sort_keys();
}

/// Makes a record's paths absolute, so that it runs again from any folder.
fn anchor_paths(record: &mut Record, frames: &Frames) -> Result<()> {
    let lists =
        record.options.iter_mut().filter(|(name, _)| ["files", "join"].contains(&name.as_str()));
    for file in lists.filter_map(|(_, list)| list.as_array_mut()).flatten() {
        if let Some(path) = file.as_str().filter(|&path| path != "-" && !frames.contains_key(path))
        {
            *file = json!(std::path::absolute(path)?.to_string_lossy());
        }
    }
    record.options.sort_keys();
    Ok(())
}

fn experiment(task: Option<&Task>, file: Option<&ExperimentFile>) -> Result<Experiment> {
    let Some(file) = file else {
        return Ok(Experiment::new(task.context("name a task, or a file with --config")?.name)?);
    };
    let own = file.experiment.task();
    match task.filter(|&task| task != own) {
        Some(other) => bail!("the task given is {}, but the file's is {}", other.name, own.name),
        None => Ok(file.experiment.clone()),
    }
}

/// Applies `--set` and `--sweep`, which take the place of whatever a file says of their parameters.
fn apply(changes: &ChangeArgs, experiment: &mut Experiment, notes: &mut Vec<String>) -> Result<()> {
    let task = experiment.task();
    let sets = changes.set.iter().map(|text| ("--set", text));
    let mut flags: Vec<(Option<String>, &str, &str, &str)> = Vec::new();
    for (flag, text) in sets.chain(changes.sweep.iter().map(|text| ("--sweep", text))) {
        let (target, value) = text
            .rsplit_once('=')
            .with_context(|| format!("{flag} needs NAME=VALUE, but has `{text}`"))?;
        let (group, name) = match target.rsplit_once('.') {
            Some((group, name)) if flag == "--set" => {
                (Some(experiment.find_group(group)?.to_owned()), name)
            }
            _ => (None, target),
        };
        let parameter = task.parameter(name)?;
        let repeated =
            flags.iter().any(|(known, name, ..)| (known, *name) == (&group, parameter.name));
        ensure!(!repeated, "{} is given twice on the command line", parameter.name);
        flags.push((group, parameter.name, flag, value));
    }
    // What is said of one group comes after what is said of all.
    flags.sort_by_key(|(group, ..)| group.is_some());
    for (group, name, flag, value) in flags {
        if let Some(group) = group {
            experiment.set_in_group(&group, name, value.to_owned())?;
            continue;
        }
        let overridden =
            experiment.groups().iter().filter(|(_, changes)| changes.contains_key(name));
        notes.extend(overridden.map(|(group, _)| {
            format!("{flag} {name} replaces the value that group `{group}` has in the file")
        }));
        match flag {
            "--set" => experiment.clear(name)?.set(name, value.to_owned())?,
            _ if experiment.swept().contains_key(name) => {
                experiment.sweep(name, sweep_values(task.parameter(name)?, value)?)?
            }
            _ => {
                experiment.clear(name)?.sweep(name, sweep_values(task.parameter(name)?, value)?)?
            }
        };
    }
    Ok(())
}
