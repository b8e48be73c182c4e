//! The `dopatime` command line, as a library that other front ends can drive.
//!
//! Arguments become a [`Request`]. Its [`Job`] does the work in [`Part`]s, which can be spread over
//! shards, and [`deliver`] turns those into tables and a report for an [`Output`].
//!
//! To use the models from Rust, depend on `dopatime-tasks` or `dopatime-runner` instead.
//!
//! ```
//! assert_eq!(dopatime::main(["dopatime", "predict", "bisection", "--set", "criterion=38"]), 0);
//! ```

mod cli;
mod console;
mod job;
mod jobs;
mod request;
mod shards;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::Path;

use clap::{CommandFactory, Parser};
use dopatime_io::Overwrite;
use dopatime_runner::Options;

pub use crate::cli::Cli;
use crate::cli::Command;
use crate::console::{Console, Progress};
pub use crate::job::{Computed, Fill, Job, Output, Part, Source, Stream, Take, deliver};
pub use crate::request::{Inputs, Request};

/// Runs the command line, and returns its exit code.
pub fn main(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            error.print().ok();
            return error.exit_code() as u8;
        }
    };
    let Err(error) = run(&cli) else { return 0 };
    if error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return 0;
    }
    writeln!(std::io::stderr(), "error: {error:#}").ok();
    1
}

fn run(cli: &Cli) -> anyhow::Result<()> {
    let text = match &cli.command {
        Command::Schema => format!("{:#}\n", dopatime_io::schema()).into_bytes(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "dopatime", &mut script);
            script
        }
        _ => {
            let threads = cli.threads();
            return rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()?
                .install(|| run_job(cli));
        }
    };
    Ok(std::io::stdout().write_all(&text)?)
}

fn run_job(cli: &Cli) -> anyhow::Result<()> {
    let (request, results) = (Request::new(cli, &Inputs::default())?, cli.command.results());
    let own_folder =
        matches!(cli.command, Command::Reproduce { .. }).then_some(Path::new("reproduction"));
    let (path, progress) = (results.out.as_deref().or(own_folder), Progress::new());
    let options = Options {
        level: cli.level()?,
        progress: &|work| progress.advance(work),
        ..Options::default()
    };
    let folder = path.map(|path| (path, results.overwrite()));
    let mut console = Console::new(&request, Some(results.format()), folder, &progress)?;
    match (request.record.shard, &request.merged) {
        (Some(shard), _) => shards::write(&request, shard, &options, &mut console)?,
        (None, Some(shards)) => deliver(&*request.job, shards, &mut console)?,
        (None, None) => {
            deliver(&*request.job, &Computed { job: &*request.job, options }, &mut console)?
        }
    }
    if let (has_report, Some(path)) = (console.finish()?, path) {
        let shown = if has_report { path.join("report.html") } else { path.into() };
        writeln!(std::io::stderr(), "wrote {}", shown.display()).ok();
    }
    Ok(())
}

/// Writes the folder that `--out` would, from results that `source` has or can work out.
pub fn save(
    request: &Request,
    source: &dyn Source,
    path: &Path,
    overwrite: Overwrite,
) -> anyhow::Result<()> {
    let progress = Progress::new();
    let mut console = Console::new(request, None, Some((path, overwrite)), &progress)?;
    deliver(&*request.job, source, &mut console)?;
    source.options().cancel.check()?;
    console.finish().map(drop)
}
