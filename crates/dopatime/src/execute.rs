//! Doing what a command line says.

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use dopatime_io::data::Frames;
use dopatime_math::Cancel;
use dopatime_runner::{Options, Shard};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::cli::{Action, Cli, Invocation, ResultArgs};
use crate::console::{Console, Printed};
use crate::job::{Computed, Output, deliver};
use crate::progress::Progress;
use crate::run::Run;
use crate::shards::{self, Merged, ShardSet};

/// Runs the command line, and returns its exit code.
pub fn main(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            error.print().ok();
            return error.exit_code() as u8;
        }
    };
    let interruption = Interruption::default();
    let outcome = execute(cli, &interruption);
    interruption.pass_on();
    let Err(error) = outcome else { return 0 };
    let system_error = error.downcast_ref::<std::io::Error>();
    if system_error.is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return 0;
    }
    writeln!(std::io::stderr(), "error: {error:#}").ok();
    1
}

fn execute(cli: Cli, interruption: &Interruption) -> Result<()> {
    let Invocation { action, results, speed } = cli.invocation()?;
    let options = Options {
        level: speed.level()?,
        cancel: Cancel::when(&interruption.happened),
        ..Options::default()
    };
    let threads = || rayon::ThreadPoolBuilder::new().num_threads(speed.threads()).build();
    match action {
        Action::Run(request) => threads()?.install(|| {
            let shards = request.shard.map_or(1, Shard::count);
            let run = Run::new(*request, &Frames::new(), shards)?;
            present(&run, None, &results, options, interruption)
        }),
        Action::Merge(folders) => threads()?.install(|| {
            let shards = ShardSet::open(&folders)?;
            let count = shards.iter().len() as u32;
            let mut run = Run::from_record(shards.record(), results.table.as_deref(), count)?;
            run.inputs.extend(shards.record_paths());
            present(&run, Some(&shards), &results, options, interruption)
        }),
        Action::Schema => {
            let schema = dopatime_io::schema(&dopatime_fit::following_tasks());
            Ok(writeln!(std::io::stdout(), "{schema:#}")?)
        }
        Action::Completions(shell) => {
            // The generator would panic at a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "dopatime", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}

/// Prints a run's table and writes any folder, from its `shards` or else by doing its work.
fn present(
    run: &Run,
    shards: Option<&ShardSet>,
    results: &ResultArgs,
    options: Options,
    interruption: &Interruption,
) -> Result<()> {
    let progress = Progress::new();
    let options = Options { progress: &|work| progress.advance(work), ..options };
    let printed = Some(Printed { table: run.table, format: results.format() });
    let mut console = Console { printed, saved: None, progress: &progress };
    run.notes.iter().for_each(|note| console.note(note));
    if let Some(path) = &results.out {
        interruption.catch()?;
        let saved = run.start_folder(path, results.overwrite())?;
        if !saved.left_out.is_empty() {
            let tables = saved.left_out.join(", ");
            console.note(&format!("too long to write unless --table asks for them: {tables}"));
        }
        console.saved = Some(saved);
    }

    let job = &*run.job;
    match (run.record.shard, shards) {
        (Some(shard), _) => {
            let saved = console.saved.as_mut().context("a shard needs --out")?;
            let mut streams = job.streams();
            streams.retain(|stream| saved.tables.contains(&stream.name));
            progress.expect(job.work(shard).saturating_mul(1 + streams.len() as u64));
            shards::write(job, shard, &streams, &options, &mut saved.folder)?;
        }
        (None, Some(shards)) => deliver(job, &Merged { shards, options }, &mut console)?,
        (None, None) => deliver(job, &Computed { job, options }, &mut console)?,
    }
    options.cancel.check()?;
    console.finish()?;

    if let Some(folder) = &results.out {
        let shown = match run.record.shard {
            Some(_) => folder.clone(),
            None => folder.join("report.html"),
        };
        writeln!(std::io::stderr(), "wrote {}", shown.display()).ok();
    }
    Ok(())
}

/// Ctrl-C, or a scheduler's request to end, put off until an unfinished folder has been removed.
#[derive(Default)]
struct Interruption {
    happened: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
}

impl Interruption {
    /// From now on a first signal only asks the work to stop. A second ends the program at once.
    fn catch(&self) -> std::io::Result<()> {
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, self.happened.clone())?;
            signal_hook::flag::register_usize(signal, self.signal.clone(), signal as usize)?;
            signal_hook::flag::register(signal, self.happened.clone())?;
        }
        Ok(())
    }

    /// Lets a signal that was caught end the program, so that a shell's loop ends too, and lets any
    /// later one do so at once.
    fn pass_on(&self) {
        if self.happened.swap(true, Ordering::SeqCst) {
            let signal = self.signal.load(Ordering::SeqCst) as i32;
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    }
}
