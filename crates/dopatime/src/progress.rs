//! The progress bar.

use std::io::{IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A progress bar, which shows only on a terminal and only once a run has proved slow.
pub(crate) struct Progress {
    bar: ProgressBar,
    started: Instant,
    shown: OnceLock<()>,
}

impl Progress {
    pub fn new() -> Self {
        Self { bar: ProgressBar::hidden(), started: Instant::now(), shown: OnceLock::new() }
    }

    pub fn advance(&self, work: u64) {
        self.bar.inc(work);
        if self.started.elapsed() > Duration::from_millis(500) {
            self.shown.get_or_init(|| {
                let template = if self.bar.length() > Some(0) {
                    "{wide_bar} {percent}%, {eta} left"
                } else {
                    "{spinner} {elapsed}"
                };
                self.bar.set_style(
                    ProgressStyle::with_template(template).expect("the template is valid"),
                );
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            });
        }
    }

    /// Is told how much work there is in all.
    pub fn expect(&self, work: u64) {
        self.bar.set_length(work);
    }

    /// Writes a line to standard error, above the bar.
    pub fn print(&self, line: &str) {
        self.bar.suspend(|| writeln!(std::io::stderr(), "{line}").ok());
    }

    pub fn stdout(&self) -> Stdout<'_> {
        Stdout(std::io::stdout().is_terminal().then_some(&self.bar))
    }

    /// Clears the bar for good.
    pub fn hide(&self) {
        self.shown.get_or_init(|| ());
        self.bar.finish_and_clear();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.hide();
    }
}

/// Standard output, which makes way for the progress bar on a shared terminal.
pub(crate) struct Stdout<'a>(Option<&'a ProgressBar>);

impl Write for Stdout<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let write = || std::io::stdout().write(bytes);
        self.0.map_or_else(write, |bar| bar.suspend(write))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        std::io::stdout().flush()
    }
}
