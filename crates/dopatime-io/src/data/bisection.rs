//! Bisection data: single trials, or counts.

use dopatime_fit::bisection::Counts;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::answers::{Answers, Code};
use super::row::{Column, Fault, Row};
use super::scan::{Reader, Scan};
use super::sorter::Sorter;
use super::{Dataset, Frames, Selection};
use crate::FileError;

const CODES: [[&str; 2]; 4] = [["0", "1"], ["S", "L"], ["short", "long"], ["false", "true"]];

/// Where bisection data are, and how their answers are coded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct BisectionColumns {
    /// The column of durations, in any unit (default: duration)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub duration: Option<String>,
    /// The column of answers, or with --total of counts of long answers (default: response)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub response: Option<String>,
    /// The code for long, or a column that holds it. 0/1, S/L, short/long and true/false need none
    #[cfg_attr(feature = "clap", arg(long, value_name = "VALUE", allow_negative_numbers = true))]
    pub long: Option<String>,
    /// The code for short, or a column that holds it
    #[cfg_attr(feature = "clap", arg(long, value_name = "VALUE", allow_negative_numbers = true))]
    pub short: Option<String>,
    /// The column of numbers of trials, if rows are counts; or none (default: total, if there is one)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub total: Option<String>,
}

struct Rows {
    duration: Column,
    answers: Answers,
    /// Long answers and trials, by the bits of the duration.
    sorter: Sorter<HashMap<u64, (u64, u64)>>,
}

impl Reader for Rows {
    #[inline(always)]
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        let duration = row.number(self.duration)?;
        let (_, counts) = self.sorter.set(row)?;
        let (long, total) = self.answers.read(row)?;
        Counts::check_duration(duration)?;
        let sums = counts.entry(duration.to_bits()).or_default();
        *sums = (sums.0 + u64::from(long), sums.1 + u64::from(total));
        Ok(())
    }
}

impl BisectionColumns {
    /// Reads the selected rows.
    pub fn read(
        &self,
        selection: &Selection,
        frames: &Frames,
    ) -> Result<Dataset<Counts>, FileError> {
        let mut scan = Scan::new(&selection.reading)?;
        let duration = scan.column(self.duration.as_deref(), &["duration"], Some("--duration"));
        let response =
            scan.column(self.response.as_deref(), &["response", "n_long"], Some("--response"));
        let codes = [&self.short, &self.long].map(|code| Code::new(code, &mut scan));
        let advice = "name the codes with --long and --short, or the column of trials with --total if these are counts";
        let answers =
            Answers::new(&mut scan, response, self.total.as_deref(), &CODES, codes, advice);
        let mut rows = Rows { duration, answers, sorter: Sorter::new(selection, &mut scan, None) };
        scan.run(frames, &mut rows)?;
        rows.answers.check(&scan)?;
        rows.sorter.finish(&scan, false, |_, counts| {
            let rows =
                counts.into_iter().map(|(bits, (long, total))| (f64::from_bits(bits), long, total));
            Counts::new(rows).map(Some).map_err(FileError::general)
        })
    }
}
