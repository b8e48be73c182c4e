//! The options of `import`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use dopatime_io::data::Encoding;
use dopatime_io::import::{ArrayName, Cuts, EventColumns, MedpcLayout, TrialType};
use serde::{Deserialize, Serialize};

use super::{ReadingOptions, finite};

/// How to cut events into trials.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct CutOptions {
    /// The seconds in one unit of the file's times, such as 0.1 or 0.01 [default for events: 1]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = finite)]
    pub tick: Option<f64>,
    /// A kind of trial, by its codes for start, end and response. Each may be a list with commas, and the end may be +SECONDS or +COL
    #[arg(long, value_name = "NAME=START:END:RESPONSE")]
    pub trial_type: Vec<TrialType>,
}

/// The options of `import medpc`.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct MedpcOptions {
    /// MED-PC's text files, or - for standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The array of TIME.CODE values. With no array named, the codes of --trial-type name arrays of times
    #[arg(long, value_name = "LETTER")]
    pub array: Option<ArrayName>,
    /// The array of times, if the codes are in another
    #[arg(long, value_name = "LETTER")]
    pub times: Option<ArrayName>,
    /// The array of codes that goes with --times
    #[arg(long, value_name = "LETTER")]
    pub codes: Option<ArrayName>,
    /// Each value of --array is its code times this, plus its time
    #[arg(long, value_name = "N")]
    pub code_first: Option<u64>,
    /// Each time is counted from the event before
    #[arg(long)]
    pub relative: bool,
    /// The files are stripped, and their values come after this many lines
    #[arg(long, value_name = "N")]
    pub skip_lines: Option<u64>,
    /// The files' text encoding, such as windows-1252, if it is not found rightly
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
    /// The trials.
    #[command(flatten)]
    #[serde(flatten)]
    pub cuts: CutOptions,
}

impl MedpcOptions {
    pub(crate) fn layout(&self) -> MedpcLayout {
        let Self { array, times, codes, code_first, relative, skip_lines, encoding, .. } =
            self.clone();
        MedpcLayout { array, times, codes, code_first, relative, skip_lines, encoding }
    }

    pub(crate) fn cuts(&self) -> Result<Cuts> {
        let tick =
            self.cuts.tick.context("give --tick, the seconds in one unit of the array's times")?;
        Ok(Cuts::new(self.cuts.trial_type.clone(), tick)?)
    }
}

/// The options of `import events`.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct EventOptions {
    /// The column of times since the session's start, in ticks (default: time)
    #[arg(long, value_name = "COL")]
    pub time: Option<String>,
    /// The column of event codes, which may be numbers or words (default: code)
    #[arg(long, value_name = "COL")]
    pub code: Option<String>,
    /// The column of subjects (default: subject, if there is one)
    #[arg(long, value_name = "COL")]
    pub subject: Option<String>,
    /// The column of dates, or other names for a subject's sessions (default: date or session)
    #[arg(long, value_name = "COL")]
    pub date: Option<String>,
    /// The trials.
    #[command(flatten)]
    #[serde(flatten)]
    pub cuts: CutOptions,
    /// The files and their rows.
    #[command(flatten, next_help_heading = "Data")]
    #[serde(flatten)]
    pub reading: ReadingOptions,
}

impl EventOptions {
    pub(crate) fn columns(&self) -> EventColumns {
        let Self { time, code, subject, date, .. } = self.clone();
        EventColumns { time, code, subject, date }
    }

    pub(crate) fn cuts(&self) -> Result<Cuts> {
        Ok(Cuts::new(self.cuts.trial_type.clone(), self.cuts.tick.unwrap_or(1.0))?)
    }
}
