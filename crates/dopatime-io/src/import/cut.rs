//! One session's events into trials.

use dopatime_fit::label;
use dopatime_tasks::Datum;

use super::{Code, Cuts};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Trial {
    /// Its type's place.
    pub kind: usize,
    /// In ticks.
    start: f64,
    pub length: f64,
    pub times: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Session {
    /// Its file, subject, date and box.
    pub labels: [String; 4],
    pub trials: Vec<Trial>,
    pub cut_off: u64,
    pub unpaired: u64,
    pub outside: u64,
    /// Events whose codes no type of trial has.
    pub other: u64,
    open: Vec<Trial>,
    latest: Option<f64>,
}

impl Session {
    pub fn new(labels: [String; 4]) -> Self {
        Self { labels, ..Self::default() }
    }

    pub fn cells(&self) -> [Datum<'_>; 4] {
        self.labels.each_ref().map(|text| if text.is_empty() { Datum::Empty } else { label(text) })
    }

    /// Takes the next event, at a `time` in ticks.
    pub fn event(&mut self, cuts: &Cuts, time: f64, code: &Code) -> Result<(), String> {
        if !cuts.types.iter().any(|kind| kind.codes.iter().any(|codes| codes.contains(code))) {
            self.other += 1;
            return Ok(());
        }
        if let Some(latest) = self.latest.replace(time).filter(|&latest| time < latest) {
            return Err(format!(
                "time goes back from {latest} to {time}; times must count up from the start of one session"
            ));
        }
        // To the nanosecond, so that 3 ticks of 0.1 s are 0.3 s.
        let since = |start: f64| ((time - start) * cuts.tick * 1e9).round() / 1e9;
        let (mut responds, mut inside, mut ends, mut ended) = (false, false, false, false);
        for (kind, [is_start, is_end, is_response]) in cuts
            .types
            .iter()
            .map(|kind| kind.codes.each_ref().map(|codes| codes.contains(code)))
            .enumerate()
        {
            let open = self.open.iter().position(|trial| trial.kind == kind);
            (responds, ends) = (responds | is_response, ends | (is_end && !is_start));
            match open {
                Some(open) if is_response => {
                    let trial = &mut self.open[open];
                    trial.times.push(since(trial.start));
                    inside = true;
                }
                Some(open) if is_end || is_start => {
                    let trial = self.open.remove(open);
                    ended |= is_end;
                    match since(trial.start) {
                        length if is_end && length > 0.0 => {
                            self.trials.push(Trial { length, ..trial })
                        }
                        _ => self.unpaired += 1,
                    }
                }
                _ => {}
            }
            if is_start {
                self.open.push(Trial { kind, start: time, length: 0.0, times: Vec::new() });
            }
        }
        self.outside += u64::from(responds && !inside);
        self.unpaired += u64::from(ends && !ended);
        Ok(())
    }

    pub fn end(&mut self) {
        self.cut_off += self.open.drain(..).count() as u64;
    }
}
