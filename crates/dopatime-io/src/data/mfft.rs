//! MFFT data: single trials, or counts.

use dopatime_fit::mfft::{Score, Scores};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::answers::Answers;
use super::labels::Sets;
use super::row::{Column, Fault, Row};
use super::scan::{Reader, Scan};
use super::sorter::Sorter;
use super::{Dataset, Frames, Selection};
use crate::FileError;

const CODES: [[&str; 2]; 4] =
    [["0", "1"], ["false", "true"], ["incorrect", "correct"], ["no", "yes"]];

/// Where MFFT data are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct MfftColumns {
    /// The column of trial lengths, in whole seconds (default: trial_seconds)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub trial_seconds: Option<String>,
    /// The column of 0 or 1 for each trial, or with --total of counts (default: correct)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub correct: Option<String>,
    /// The column of numbers of trials, if rows are counts; or none (default: total, if there is one)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub total: Option<String>,
    /// The columns that tell children apart within one fit (default: group and subject, or the file)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL,...", value_delimiter = ','))]
    pub child: Vec<String>,
}

#[derive(Default)]
struct Set {
    scores: Vec<Score>,
    /// By child, file and length: the place of its score, and the number of its first trial.
    batches: HashMap<(usize, usize, u32), (usize, String)>,
}

struct Rows {
    seconds: Column,
    trial: Column,
    child: Vec<Column>,
    children: Sets,
    answers: Answers,
    sorter: Sorter<Set>,
}

impl Reader for Rows {
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        let seconds = row.number(self.seconds)?;
        let (correct, trials) = self.answers.read(row)?;
        if seconds.fract() != 0.0 || !(1.0..1000.0).contains(&seconds) {
            return Err(Fault::Fatal(format!(
                "{}, and must have whole seconds from 1 to 999",
                row.about(self.seconds)
            )));
        }
        let ((_, set), named) =
            (self.sorter.set(row)?, self.child.last().is_some_and(|&column| row.has(column)));
        let file = if named { "" } else { row.file_name };
        let child =
            self.children.number(self.child.iter().map(|&column| row.text(column)).chain([file]));
        let score = Score { subject: child as u32, seconds: seconds as u32, correct, trials };
        if self.answers.are_counts(row) {
            set.scores.push(score);
            return Ok(());
        }
        let trial = row.text(self.trial);
        let (place, first) = set
            .batches
            .entry((child, row.file, score.seconds))
            .or_insert_with(|| (set.scores.len(), trial.into()));
        match set.scores.get_mut(*place) {
            None => set.scores.push(score),
            Some(_) if !trial.is_empty() && first == trial => {
                return Err(Fault::Fatal(format!(
                    "{} again at this length, as if children or sessions were merged; name the columns that tell them apart with --child or --by",
                    row.about(self.trial)
                )));
            }
            Some(sum) => (sum.correct, sum.trials) = (sum.correct + correct, sum.trials + 1),
        }
        Ok(())
    }
}

impl MfftColumns {
    /// Reads the selected rows. A child's single trials at one length, in one file, are one batch.
    pub fn read(
        &self,
        selection: &Selection,
        frames: &Frames,
    ) -> Result<Dataset<Scores>, FileError> {
        let mut scan = Scan::new(&selection.reading)?;
        let seconds =
            scan.column(self.trial_seconds.as_deref(), &["trial_seconds"], Some("--trial-seconds"));
        let correct = scan.column(self.correct.as_deref(), &["correct"], Some("--correct"));
        let advice = "use 0 and 1, or name the column of trials with --total if these are counts";
        let answers =
            Answers::new(&mut scan, correct, self.total.as_deref(), &CODES, [None, None], advice);
        let child = match &self.child[..] {
            [] => vec![
                scan.column(None, &["group"], None),
                scan.maybe(
                    selection.subject.as_deref(),
                    &["subject", "participant", "child"],
                    "--subject",
                ),
            ],
            names => names.iter().map(|name| scan.need(name, "--child")).collect(),
        };
        let (trial, sorter) =
            (scan.column(None, &["trial"], None), Sorter::new(selection, &mut scan, None));
        let mut rows = Rows { seconds, trial, child, children: Sets::default(), answers, sorter };
        scan.run(frames, &mut rows)?;
        rows.answers.check(&scan)?;
        let mut data = rows.sorter.finish(&scan, true, |_, set| {
            let any = set.scores.iter().any(|score| score.trials > 0);
            any.then(|| Scores::new(set.scores)).transpose().map_err(FileError::general)
        })?;
        if rows.child.last().and_then(|&column| scan.found(column)).is_none() {
            data.notes.push("each file is taken to be one child; if it has several, name their column with --child".into());
        }
        Ok(data)
    }
}
