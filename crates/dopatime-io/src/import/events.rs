//! Tables of times and codes.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Code, Cuts, Imported, Session};
use crate::FileError;
use crate::data::labels::Sets;
use crate::data::row::{Column, Fault, Row};
use crate::data::scan::{Reader, Scan};
use crate::data::{Frames, Reading};

/// Where events are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct EventColumns {
    /// The column of times since the session's start, in ticks (default: time)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub time: Option<String>,
    /// The column of event codes, which may be numbers or words (default: code)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub code: Option<String>,
    /// The column of subjects (default: subject, if there is one)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub subject: Option<String>,
    /// The column of dates, or other names for a subject's sessions (default: date or session)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub date: Option<String>,
}

struct Rows<'a> {
    cuts: &'a Cuts,
    time: Column,
    code: Column,
    /// The subject, the date, the box, and any further name of the session.
    labels: [Column; 4],
    numbers: Sets,
    sessions: Vec<Session>,
    codes: BTreeSet<Code>,
}

impl Reader for Rows<'_> {
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        let (code, time) = (Code::new(row.response(self.code)?), row.number(self.time));
        let time = match time {
            Ok(time) if time.abs() < 1e19 => time,
            _ => {
                return Err(Fault::Corrupt(format!(
                    "{}, which is not a time",
                    row.about(self.time)
                )));
            }
        };
        let labels = [row.file_name].into_iter().chain(self.labels.map(|column| row.text(column)));
        let number = self.numbers.number(labels);
        if number == self.sessions.len() {
            self.sessions.push(Session::new(std::array::from_fn(|i| {
                self.numbers.labels(number)[i].clone()
            })));
        }
        let hint = |cause| {
            Fault::Fatal(format!("{cause} (--subject and --date tell a file's sessions apart)"))
        };
        self.sessions[number].event(self.cuts, time, &code).map_err(hint)?;
        if self.codes.len() < 100 {
            self.codes.insert(code);
        }
        Ok(())
    }
}

impl EventColumns {
    /// Reads the selected rows, and cuts them into trials.
    pub fn read(
        &self,
        reading: &Reading,
        frames: &Frames,
        cuts: Cuts,
    ) -> Result<Imported, FileError> {
        let mut scan = Scan::new(reading)?;
        let time = scan.column(self.time.as_deref(), &["time"], Some("--time"));
        let code = scan.column(self.code.as_deref(), &["code"], Some("--code"));
        let labels = [
            scan.maybe(self.subject.as_deref(), &["subject"], "--subject"),
            scan.maybe(self.date.as_deref(), &["date", "session"], "--date"),
            scan.column(None, &["box"], None),
            scan.column(None, &["session"], None),
        ];
        let (numbers, sessions, codes) = Default::default();
        let mut rows = Rows { cuts: &cuts, time, code, labels, numbers, sessions, codes };
        scan.run(frames, &mut rows)?;
        let Rows { sessions, codes, .. } = rows;
        Imported::new(cuts, sessions, scan.notes(), codes.into_iter().map(|code| code.0))
    }
}
