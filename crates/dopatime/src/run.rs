//! From a request to a job that is ready to do.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use dopatime_fit::following;
use dopatime_io::data::{Frames, has_changed};
use dopatime_io::{ExperimentFile, Folder, Overwrite, Record};
use dopatime_runner::{DEFAULT_SEED, Experiment, ExperimentError};
use dopatime_tasks::{Task, find_name};

use crate::console::{Console, Saved};
use crate::job::{Job, Source, deliver};
use crate::jobs;
use crate::progress::Progress;
use crate::request::{Command, Config, Request, changes};

/// A folder gets a streamed table that is longer than this only if it is asked for by name.
const MOST_ROWS_UNASKED: f64 = 5e6;

/// A request that has been checked, with nothing left unsaid.
pub struct Run {
    /// The request, as `run.json` stores it.
    pub record: Record,
    /// Its work.
    pub job: Box<dyn Job>,
    /// The table to show.
    pub table: &'static str,
    /// What the user should know about how it was understood.
    pub notes: Vec<String>,
    /// The files that it reads, which its results must never replace.
    pub(crate) inputs: Vec<PathBuf>,
}

impl Run {
    /// Reads a request's files, and checks all that can be checked before running.
    ///
    /// Each of the `frames` stands in for the data file with its name. The limit on a run's size
    /// is for each of its `shards`.
    pub fn new(request: Request, frames: &Frames, shards: u32) -> Result<Self> {
        let Request { mut command, config, task, model, conditions, changes, seed, table, shard } =
            request;
        let mut record = Record::new(&command.name(), DEFAULT_SEED, None);
        let mut config_path = None;
        match config {
            Some(Config::File(path)) => {
                resume(&path, &mut command, &mut record)?;
                config_path = Some(path);
            }
            Some(Config::Experiment(experiment)) => {
                record.seed = experiment.seed;
                record.experiment = Some(*experiment);
            }
            None => {}
        }
        command.record_defaults();
        record.options = command.stored_options();
        record.seed = seed.unwrap_or(record.seed);
        record.shard = shard;

        let mut notes = Vec::new();
        if command.has_experiment() {
            let mut experiment = experiment_of(task, model.as_deref(), record.experiment)?;
            for condition in &conditions {
                let known = experiment.find_condition(condition).unwrap_or(condition).to_owned();
                experiment.condition(&known)?;
            }
            notes = changes::apply(&changes, &mut experiment)?;
            experiment.seed = record.seed;
            record.experiment = Some(experiment);
        }

        let mut run = Self::of(&command, record, table.as_deref(), shards)
            .map_err(|error| with_line(error, config_path.as_deref()))?;
        run.notes = notes;
        run.inputs.extend(config_path.map(std::path::absolute).transpose()?);
        run.load(frames)?;
        Ok(run)
    }

    /// The run that a `record` stores, for so many `shards`, with no data read yet.
    pub fn from_record(record: Record, table: Option<&str>, shards: u32) -> Result<Self> {
        let name = record.command.as_deref().context("the record names no command")?;
        Self::of(&Command::from_stored(name, &record.options)?, record, table, shards)
    }

    fn of(command: &Command, mut record: Record, table: Option<&str>, shards: u32) -> Result<Self> {
        let job = jobs::build(command, &record, shards)?;
        let tables = job.tables();
        let place = table.map_or(Ok(0), |name| find_name("table", name, tables.iter().copied()))?;
        record.make_paths_absolute();
        let mut inputs = Vec::new();
        for source in command.sources() {
            inputs.push(if source == "-" { source.into() } else { std::path::absolute(source)? });
        }
        Ok(Self { record, job, table: tables[place], notes: Vec::new(), inputs })
    }

    /// Reads its data, if it has any, and says if they are not those of the run that it repeats.
    fn load(&mut self, frames: &Frames) -> Result<()> {
        let Some(summary) = self.job.load(frames)? else { return Ok(()) };
        self.notes.extend(summary.notes.iter().cloned());
        if let Some(earlier) = &self.record.data
            && has_changed(&earlier.outline.digest, &summary.outline.digest)
        {
            self.notes.push("the data are not the same as in the earlier run".into());
        }
        self.record.data = Some(summary);
        Ok(())
    }

    /// Writes the folder that `--out` would, from results that `source` has or can work out.
    pub fn save(&self, source: &dyn Source, path: &Path, overwrite: Overwrite) -> Result<()> {
        let saved = Some(self.start_folder(path, overwrite)?);
        let mut console = Console { printed: None, saved, progress: &Progress::new() };
        deliver(&*self.job, source, &mut console)?;
        source.options().cancel.check()?;
        console.finish()
    }

    /// Starts its folder, and chooses the tables to write there.
    ///
    /// A long table that is asked for goes into the record, so that running the record again, or
    /// merging its shards, gives it too.
    pub(crate) fn start_folder(&self, path: &Path, overwrite: Overwrite) -> Result<Saved> {
        let mut record = Record { long_tables: Vec::new(), ..self.record.clone() };
        let mut tables = self.job.tables();
        let mut left_out = Vec::new();
        for stream in self.job.streams() {
            let Some(length) = stream.length.filter(|&length| length > MOST_ROWS_UNASKED) else {
                continue;
            };
            let was_asked = self.record.long_tables.iter().any(|table| table == stream.name);
            if was_asked || stream.name == self.table {
                record.long_tables.push(stream.name.into());
            } else {
                tables.retain(|&table| table != stream.name);
                left_out.push(format!("`{}` (about {length:.0e} rows)", stream.name));
            }
        }

        let folder = Folder::create(path, record, overwrite, &self.inputs, following)?;
        if self.record.shard.is_none() {
            // Before any work is done, and before any of it is printed.
            tables.iter().try_for_each(|table| folder.check_not_input(&format!("{table}.csv")))?;
        }
        Ok(Saved { folder, tables, left_out })
    }
}

/// Takes the seed and any experiment from a file and, if it is a run of this command, its options.
fn resume(path: &Path, command: &mut Command, record: &mut Record) -> Result<()> {
    let earlier = Record::read(path, following)?;
    let same_command = earlier.command == record.command;
    let has_what_is_needed = earlier.experiment.is_some() && command.has_experiment();
    ensure!(
        same_command || has_what_is_needed,
        "{} is not a run of `{}`",
        path.display(),
        command.name()
    );
    record.seed = earlier.seed;
    record.experiment = earlier.experiment;
    if same_command {
        *command = command.filled_from(&earlier.options)?;
        record.data = earlier.data;
        record.long_tables = earlier.long_tables;
    }
    Ok(())
}

fn experiment_of(
    task: Option<&Task>,
    model: Option<&str>,
    from_file: Option<Experiment>,
) -> Result<Experiment> {
    let Some(mut experiment) = from_file else {
        let task = task.context("name a task, or a file with --config")?.name;
        return Ok(model.map_or_else(|| Experiment::new(task), |model| following(task, model))?);
    };
    if let Some(task) = task.filter(|task| task.name != experiment.task().name) {
        bail!("the task given is {}, but the file's is {}", task.name, experiment.task().name)
    }
    if let Some(model) = model {
        ensure!(
            experiment.task().follows_fitted_model(),
            "the file's settings are those of the simulator, so --model cannot go with it; give the file a `model`"
        );
        experiment.clear(Task::MODEL)?.set(Task::MODEL, model.to_owned())?;
    }
    Ok(experiment)
}

/// Adds its place in the experiment's file to an error that is the experiment's fault.
fn with_line(error: anyhow::Error, file: Option<&Path>) -> anyhow::Error {
    let fault = error.downcast_ref::<ExperimentError>();
    match (fault, file.map(|file| ExperimentFile::read_with(file, following))) {
        (Some(fault), Some(Ok(file))) => file.locate(fault.clone()).into(),
        _ => error,
    }
}
