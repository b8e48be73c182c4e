//! The ways in which MED-PC programs put events into arrays.

use super::file::{Array, ArrayName, Saved, Value, is_zero};
use crate::FileError;
use crate::import::codes::{Code, Codes};
use crate::import::session::{Event, Session};
use crate::input::names::quoted;
use crate::input::number::loose;

/// How events are stored.
#[derive(Clone, Debug)]
pub(super) enum Format {
    /// Each value is a time, with a code after its point.
    TimeCode(ArrayName),
    /// Each value is a code times `factor`, plus a time.
    CodeFirst { array: ArrayName, factor: f64 },
    /// One array has the times, and another their codes.
    Parallel { times: ArrayName, codes: ArrayName },
    /// Each array has the times of one event, and its letter is the code.
    PerEvent(Vec<ArrayName>),
}

/// The code that the digits after a point stand for. `.1` is `.100`, cut short by a spreadsheet.
pub(super) fn fraction_code(digits: &str) -> String {
    format!("{digits:0<3}")
}

/// Turns one session's arrays into events.
pub(super) struct Decoder<'a> {
    pub file: &'a str,
    pub codes: &'a mut Codes,
    /// Whether each time counts from the one before it in its array.
    pub is_relative: bool,
    pub session: Session,
    /// In ticks, the sum of relative times so far.
    pub clock: f64,
}

impl Format {
    pub fn arrays(&self) -> Vec<ArrayName> {
        match self {
            Self::TimeCode(array) | Self::CodeFirst { array, .. } => vec![*array],
            Self::Parallel { times, codes } => vec![*times, *codes],
            Self::PerEvent(arrays) => arrays.clone(),
        }
    }
}

impl Decoder<'_> {
    /// The session's events. It must have all of the format's arrays.
    pub fn decode(mut self, saved: &Saved, format: &Format) -> Result<Session, FileError> {
        let array = |name| &saved.arrays[name];
        match format {
            Format::TimeCode(name) => self.time_codes(array(name))?,
            Format::CodeFirst { array: name, factor } => self.codes_first(array(name), *factor)?,
            Format::Parallel { times, codes } => self.parallel(array(times), array(codes))?,
            Format::PerEvent(names) => self.per_event(saved, names)?,
        }
        Ok(self.session)
    }

    fn error(&self, value: Value, what: &str) -> FileError {
        FileError::new(self.file, format!("{} {what}", quoted(value.text))).at(value.line)
    }

    fn number(&self, value: Value) -> Result<f64, FileError> {
        let number = loose(value.text).filter(|number| (0.0..1e15).contains(number));
        number.ok_or_else(|| self.error(value, "is not a number from 0 to 10^15"))
    }

    /// A time from the session's start.
    fn absolute(&mut self, time: f64) -> f64 {
        self.clock = if self.is_relative { self.clock + time } else { time };
        self.clock
    }

    fn record(&mut self, time: f64, code: Code, line: u64) -> Result<(), FileError> {
        let event = Event::new(self.absolute(time), code);
        self.session.record(event, self.codes).map_err(|cause| {
            let cause = format!("{cause}; if each counts from the event before, give --relative");
            FileError::new(self.file, cause).at(line)
        })
    }

    fn time_codes(&mut self, array: &Array) -> Result<(), FileError> {
        let is_digits = |text: &str| text.len() < 16 && text.bytes().all(|b| b.is_ascii_digit());
        // The unused end of an array is zeros.
        for value in array.values().filter(|value| !is_zero(value.text)) {
            let (time, code) = value.text.split_once(['.', ',']).unwrap_or((value.text, ""));
            let time = time.parse().ok().filter(|_| is_digits(time) && is_digits(code));
            let time = time.ok_or_else(|| self.error(value, "is not a TIME.CODE value"))?;
            let code = match code.len() {
                3.. => self.codes.code(code),
                _ => self.codes.code(&fraction_code(code)),
            };
            self.record(time, code, value.line)?;
        }
        Ok(())
    }

    fn codes_first(&mut self, array: &Array, factor: f64) -> Result<(), FileError> {
        for value in array.values().filter(|value| !is_zero(value.text)) {
            let number = self.number(value)?;
            let code = self.codes.code(&number.div_euclid(factor).to_string());
            // The code's digits have cost the time some of its precision.
            let time = (number.rem_euclid(factor) * 1e3).round() / 1e3;
            self.record(time, code, value.line)?;
        }
        Ok(())
    }

    fn parallel(&mut self, times: &Array, codes: &Array) -> Result<(), FileError> {
        let shared = times.len.min(codes.len);
        let mut extra = times.values().skip(shared).chain(codes.values().skip(shared));
        if let Some(value) = extra.find(|value| !is_zero(value.text)) {
            return Err(
                self.error(value, "has no partner, as --times and --codes differ in length")
            );
        }
        for (time, code) in times.values().zip(codes.values()) {
            if !(is_zero(time.text) && is_zero(code.text)) {
                self.number(code)?;
                let code = self.codes.code(code.text);
                self.record(self.number(time)?, code, time.line)?;
            }
        }
        Ok(())
    }

    fn per_event(&mut self, saved: &Saved, names: &[ArrayName]) -> Result<(), FileError> {
        let mut events = Vec::new();
        for name in names {
            let code = self.codes.code(&name.to_string());
            let mut values: Vec<_> = saved.arrays[name].values().collect();
            while values.pop_if(|value| is_zero(value.text)).is_some() {}
            self.clock = 0.0;
            for value in values {
                let earlier = self.clock;
                let time = self.absolute(self.number(value)?);
                if time < earlier {
                    let what = "is earlier than the time before it; if each counts from the one before, give --relative";
                    return Err(self.error(value, what));
                }
                events.push(Event::new(time, code));
            }
        }
        // Within a tick, a response belongs to the trial that ends, and not to one that starts.
        let rank = |event: &Event| {
            let starts = self.codes.any(event.code, |meaning| meaning.starts);
            let ends = self.codes.any(event.code, |meaning| meaning.ends);
            (starts, ends)
        };
        events.sort_by(|a, b| a.time.total_cmp(&b.time).then_with(|| rank(a).cmp(&rank(b))));
        for event in events {
            self.session
                .record(event, self.codes)
                .map_err(|cause| FileError::new(self.file, cause))?;
        }
        Ok(())
    }
}
