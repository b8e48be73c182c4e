//! Does a command's work through the crates, on one thread, and prints the least time that it took.
//!
//! Its arguments are the number of repeats, and then the command line's. No table is written out.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use dopatime::{Cli, Computed, Fill, Output, Run, deliver};
use dopatime_io::data::Frames;
use dopatime_report::Report;
use dopatime_runner::Options;

struct Discard(&'static str);

impl Output for Discard {
    fn wants(&self, table: &str) -> bool {
        table == self.0
    }

    fn wants_report(&self) -> bool {
        false
    }

    fn table(&mut self, _: &str, _: &[String], fill: &mut Fill) -> Result<()> {
        fill(&mut |row| {
            black_box(row);
            Ok(())
        })
    }

    fn report(&mut self, _: Report) -> Result<()> {
        Ok(())
    }

    fn note(&mut self, _: &str) {}
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let repeats: u32 = std::env::args().nth(1).context("give the number of repeats")?.parse()?;
    let cli = Cli::parse_from(std::env::args().skip(1));
    let request = cli.request()?.context("that command does no work of its own")?;
    let mut least = f64::MAX;
    for _ in 0..repeats {
        let started = Instant::now();
        let Run { job, table, .. } = Run::new(request.clone(), &Frames::new(), 1)?;
        deliver(&*job, &Computed { job: &*job, options: Options::default() }, &mut Discard(table))?;
        least = least.min(started.elapsed().as_secs_f64());
    }
    println!("{least}");
    Ok(())
}
