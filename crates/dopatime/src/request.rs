//! From arguments to a job.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use dopatime_io::data::Frames;
use dopatime_io::{ExperimentFile, Folder, Overwrite, Record};
use dopatime_runner::{DEFAULT_SEED, Experiment, ExperimentError, Shard, sweep_values};
use dopatime_tasks::{Task, find_name};
use serde_json::{Value, json};

use crate::cli::{ChangeArgs, Cli, Command};
use crate::job::Job;
use crate::jobs;
use crate::shards::Shards;

/// A folder gets a streamed table that is longer than this only if it is asked for by name.
const MOST_ROWS_UNASKED: f64 = 5e6;

/// What a front end other than the command line adds to its arguments.
#[derive(Debug, Default)]
pub struct Inputs {
    /// Tables that stand in for the data files with their names.
    pub frames: Frames,
    /// Text that stands in for the experiment file.
    pub experiment: Option<String>,
    /// The shards that the work will be split into, if it will.
    pub shards: Option<u32>,
}

/// A command, checked and ready to run.
pub struct Request {
    /// All that decides its results.
    pub record: Record,
    /// Its work.
    pub job: Box<dyn Job>,
    /// The table to show.
    pub table: &'static str,
    /// What the user should know about how it was understood.
    pub notes: Vec<String>,
    pub(crate) merged: Option<Shards>,
}

impl Request {
    /// The job of a `record`, for a run in so many `shards`, with no data read yet.
    pub fn from_record(record: Record, table: Option<&str>, shards: u32) -> Result<Self> {
        let job = jobs::build(&record, shards)?;
        let tables = job.tables();
        let table =
            tables[table.map_or(Ok(0), |name| find_name("table", name, tables.iter().copied()))?];
        Ok(Self { record, job, table, notes: Vec::new(), merged: None })
    }

    /// Reads its data, if it has any.
    pub fn load(&mut self, frames: &Frames) -> Result<()> {
        self.notes.extend(self.job.load(frames, &mut self.record)?);
        anchor_paths(&mut self.record, frames)
    }

    /// Reads any files, and checks everything that can be checked before running.
    pub fn new(cli: &Cli, inputs: &Inputs) -> Result<Self> {
        let seed = cli.command.common().and_then(|common| common.seed);
        let (mut notes, mut merged, mut file) = (Vec::new(), None, None);
        let mut on_experiment = |command: &str, task, config: Option<&Path>, changes| {
            let mut record = resume(command, config.filter(|_| inputs.experiment.is_none()))?;
            file = match &inputs.experiment {
                Some(text) => {
                    Some(ExperimentFile::parse("", text).map_err(|error| error.at(None))?)
                }
                None => config.map(ExperimentFile::read).transpose()?,
            };
            let mut experiment = experiment(task, file.as_ref())?;
            apply(changes, &mut experiment, &mut notes)?;
            experiment.seed = seed.unwrap_or(experiment.seed);
            (record.seed, record.experiment) = (experiment.seed, Some(experiment));
            anyhow::Ok(record)
        };
        let record = match &cli.command {
            Command::Simulate { experiment: args, shard, .. } => Record {
                shard: shard.shard,
                ..on_experiment("simulate", args.task, args.config.as_deref(), &args.changes)?
            },
            Command::Predict { experiment: args, .. } => {
                on_experiment("predict", args.task, args.config.as_deref(), &args.changes)?
            }
            Command::Reproduce { config, .. } => {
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
        let (table, shards) = (cli.command.results().table, shards.or(inputs.shards).unwrap_or(1));
        let request =
            Self::from_record(record, table.as_deref(), shards).map_err(|error| {
                match (
                    error.downcast::<ExperimentError>(),
                    file.filter(|_| inputs.experiment.is_none()),
                ) {
                    (Ok(error), Some(file)) => file.locate(error).into(),
                    (Ok(error), None) => error.into(),
                    (Err(error), _) => error,
                }
            })?;
        let mut request = Self { notes, merged, ..request };
        if request.merged.is_none() {
            request.load(&inputs.frames)?;
        }
        Ok(request)
    }

    /// Starts its folder, and gives the tables to write there and a note of any that are left out.
    ///
    /// A long table that is asked for goes into the record, so that running the record again, or
    /// merging its shards, gives it too.
    pub(crate) fn folder(
        &self,
        path: &Path,
        overwrite: Overwrite,
    ) -> Result<(Folder, Vec<&'static str>, Option<String>)> {
        let mut record = self.record.clone();
        let asked = record.options.shift_remove("long_tables").unwrap_or_default();
        let is_asked = |table| {
            table == self.table
                || asked.as_array().is_some_and(|asked| asked.contains(&json!(table)))
        };
        let (mut saved, mut long, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        for table in self.job.tables() {
            match self.job.stream(table).filter(|stream| stream.rows > MOST_ROWS_UNASKED) {
                None => saved.push(table),
                Some(_) if is_asked(table) => long.push(table),
                Some(stream) => {
                    left_out.push(format!("`{table}` (about {:.0e} rows)", stream.rows))
                }
            }
        }
        if !long.is_empty() {
            record.options.insert("long_tables".into(), json!(long));
        }
        let note = (!left_out.is_empty()).then(|| {
            format!("too long to write unless --table asks for them: {}", left_out.join(", "))
        });
        Ok((Folder::create(path, record, overwrite)?, [saved, long].concat(), note))
    }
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
