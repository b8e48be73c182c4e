//! One subject's sitting, as events in the order of time.

use super::codes::{Code, Codes};

/// What tells a session from others. Any of these may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Labels {
    pub file: String,
    pub subject: String,
    pub date: String,
    pub chamber: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Event {
    /// In ticks.
    pub time: f64,
    pub code: Code,
    /// In ticks, if it starts a trial whose length is in a column.
    pub length: f64,
}

impl Event {
    pub fn new(time: f64, code: Code) -> Self {
        Self { time, code, length: 0.0 }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Session {
    pub labels: Labels,
    /// Those whose codes some type of trial has.
    pub events: Vec<Event>,
    /// The events with other codes.
    pub unused: u64,
    /// The events from before the clock was reset.
    pub before_reset: u64,
    /// The time of its last event with any code, in ticks.
    pub last_time: f64,
    has_started: bool,
}

impl Session {
    pub fn new(labels: Labels) -> Self {
        Self { labels, ..Self::default() }
    }

    /// Adds the next event. Time may go back only before the first trial, when a clock is reset.
    pub fn record(&mut self, event: Event, codes: &Codes) -> Result<(), String> {
        self.last_time = event.time;
        if !codes.is_used(event.code) {
            self.unused += 1;
            return Ok(());
        }
        if let Some(latest) = self.events.last().filter(|latest| event.time < latest.time) {
            if self.has_started {
                return Err(format!(
                    "time goes back from {} to {}; times must count up from the start of one session",
                    latest.time, event.time
                ));
            }
            self.before_reset += self.events.drain(..).count() as u64;
        }
        self.has_started |= codes.any(event.code, |meaning| meaning.starts);
        self.events.push(event);
        Ok(())
    }
}
