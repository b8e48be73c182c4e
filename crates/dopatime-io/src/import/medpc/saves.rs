//! Sessions that were saved more than once.

use foldhash::HashMap;

use crate::FileError;
use crate::import::session::Session;
use crate::input::names::shown;

/// What all saves of one session share.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    subject: String,
    date: String,
    chamber: String,
    start_time: String,
}

/// The fullest save of each session.
#[derive(Default)]
pub(super) struct Saves {
    pub sessions: Vec<Session>,
    /// Each session's first line.
    lines: Vec<u64>,
    places: HashMap<Identity, usize>,
    pub notes: Vec<String>,
}

impl Saves {
    pub fn leave_out(&mut self, file: &str, line: u64, why: &str) {
        let note = FileError::new(shown(file), format!("the session {why}, and is left out"));
        self.notes.push(note.at(line).to_string());
    }

    pub fn add(&mut self, mut session: Session, start_time: &str, mut line: u64) {
        let identity = Identity {
            subject: session.labels.subject.clone(),
            date: session.labels.date.clone(),
            chamber: session.labels.chamber.clone(),
            start_time: start_time.into(),
        };
        let place = *self.places.entry(identity).or_insert(self.sessions.len());
        let is_same = |known: &&mut Session| {
            known.events.starts_with(&session.events) || session.events.starts_with(&known.events)
        };
        let known = self.sessions.get_mut(place).filter(is_same).filter(|_| !start_time.is_empty());
        let Some(known) = known else {
            self.sessions.push(session);
            self.lines.push(line);
            return;
        };
        if session.events.len() > known.events.len() {
            std::mem::swap(known, &mut session);
            std::mem::swap(&mut self.lines[place], &mut line);
        }
        let is_whole = session.events.len() == known.events.len();
        let what = if is_whole { "a copy" } else { "an earlier, partial save" };
        let why = format!("is {what} of one in {}", known.labels.file);
        self.leave_out(&session.labels.file, line, &why);
    }
}
