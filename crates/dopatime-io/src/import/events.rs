//! Tables of times and codes.

use serde::{Deserialize, Serialize};

use super::codes::Codes;
use super::imported::Imported;
use super::session::{Event, Labels, Session};
use super::trial_type::{Cuts, End};
use crate::FileError;
use crate::input::columns::Column;
use crate::input::frame::Frames;
use crate::input::labels::Combinations;
use crate::input::reading::Reading;
use crate::input::row::{Fault, Row};
use crate::input::scan::{Reader, Scan};

/// Where a table's events are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EventColumns {
    /// The column of times since the session's start, in ticks. The default is `time`.
    pub time: Option<String>,
    /// The column of event codes, which may be numbers or words. The default is `code`.
    pub code: Option<String>,
    /// The column of subjects. The default is `subject`, if there is one.
    pub subject: Option<String>,
    /// The column of dates, or other names for a subject's sessions. The default is `date` or `session`.
    pub date: Option<String>,
}

struct Events {
    time: Column,
    code: Column,
    /// Each type of trial's column of lengths, if it has one.
    lengths: Vec<Option<Column>>,
    /// The subject, the date, the box, and any further name of the session.
    naming: [Option<Column>; 4],
    /// Numbers sessions by those that the files have, and by their file.
    names: Combinations,
    sessions: Vec<Session>,
    codes: Codes,
}

impl Events {
    fn session(&mut self, row: &Row) -> usize {
        let cells = self.naming.iter().flatten().map(|&column| row.text(column));
        let number = self.names.number(cells.chain([row.file_name]));
        if number == self.sessions.len() {
            let mut labels = (0..).map(|column| self.names.label(number, column));
            let [subject, date, chamber, _] =
                self.naming.map(|column| column.and_then(|_| labels.next()).unwrap_or("").into());
            let file = row.file_name.into();
            self.sessions.push(Session::new(Labels { file, subject, date, chamber }));
        }
        number
    }
}

impl Reader for Events {
    fn row(&mut self, row: &Row) -> Result<(), Fault> {
        let code = self.codes.code(row.response(self.code)?);
        let time = row.number(self.time).ok().filter(|time| time.abs() < 1e19);
        let time = time.ok_or_else(|| row.corrupt(self.time, ", which is not a time"))?;
        let mut event = Event::new(time, code);
        for (meaning, column) in self.codes.meanings(code).iter().zip(&self.lengths) {
            if let Some(column) = column.filter(|_| meaning.starts) {
                let is_length =
                    |&ticks: &f64| (1e-9..=1e12).contains(&self.codes.cuts.seconds(ticks));
                let length = row.number(column).ok().filter(is_length);
                event.length = length.ok_or_else(|| {
                    row.corrupt(column, ", which is not a trial's length above 0")
                })?;
            }
        }
        let session = self.session(row);
        self.sessions[session].record(event, &self.codes).map_err(|cause| {
            let cause = format!("{cause} (--subject and --date tell a file's sessions apart)");
            Fault::Fatal(row.error(cause))
        })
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
        let time = self.time.as_deref().unwrap_or("time");
        let code = self.code.as_deref().unwrap_or("code");
        let subject = self.subject.as_deref();
        let date = self.date.as_deref();
        let wanted = [time, code, subject.unwrap_or("subject"), date.unwrap_or("date")];
        let mut scan = Scan::open(reading, frames, &wanted)?;

        let columns = &mut scan.columns;
        let time = columns.need(&[time], "--time")?;
        let code = columns.need(&[code], "--code")?;
        let mut lengths = Vec::new();
        for kind in &cuts.types {
            lengths.push(match &kind.end {
                End::AfterColumn(name) => Some(columns.need(&[name], "--trial-type")?),
                End::Codes(_) | End::After(_) => None,
            });
        }
        let naming = [
            columns.given_or_usual(subject, &["subject"], "--subject")?,
            columns.given_or_usual(date, &["date", "session"], "--date")?,
            columns.find(&["box"])?,
            columns.find(&["session"])?,
        ];
        let names = Combinations::new(naming.iter().flatten().count() + 1);
        let codes = Codes::new(cuts, 0);
        let mut events = Events { time, code, lengths, naming, names, sessions: Vec::new(), codes };
        let scanned = scan.run(&mut events)?;

        let advice = "if trials have no end code, give their length in its place, such as +10";
        let mut imported = Imported::new(events.sessions, &events.codes, scanned.notes, advice)?;
        imported.skipped = scanned.skipped;
        Ok(imported)
    }
}
