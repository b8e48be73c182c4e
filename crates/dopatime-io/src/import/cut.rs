//! One session's events into trials.

use super::codes::Codes;
use super::session::{Event, Session};
use super::trial_type::End;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Trial {
    /// Its type's place.
    pub kind: usize,
    /// In seconds, as its responses' times are.
    pub length: f64,
    pub times: Vec<f64>,
}

/// A session's trials, and what was not used in them.
#[derive(Clone, Debug, Default)]
pub(super) struct Cut {
    pub trials: Vec<Trial>,
    /// The trials whose end code never came.
    pub cut_off: u64,
    /// The trials of a fixed length that end after the last event.
    pub past_last_event: u64,
    /// The starts with no end, and ends with no start.
    pub unpaired: u64,
    /// The responses outside their type of trial.
    pub outside: u64,
}

/// A trial that has started.
struct Open {
    /// In ticks.
    start: f64,
    /// In seconds, if it has no end code.
    fixed_length: Option<f64>,
    times: Vec<f64>,
}

struct Cutter<'a> {
    codes: &'a Codes,
    /// Each type's open trial.
    open: Vec<Option<Open>>,
    cut: Cut,
}

pub(super) fn cut(session: &Session, codes: &Codes) -> Cut {
    let open = codes.cuts.types.iter().map(|_| None).collect();
    let mut cutter = Cutter { codes, open, cut: Cut::default() };
    for tick in session.events.chunk_by(|a, b| a.time == b.time) {
        cutter.take_tick(tick);
    }
    cutter.close_expired(session.last_time, true);
    let ended = cutter.cut.trials.len();
    cutter.close_expired(f64::INFINITY, true);
    cutter.cut.past_last_event = (cutter.cut.trials.len() - ended) as u64;
    cutter.cut.cut_off = cutter.open.iter().flatten().count() as u64;
    cutter.cut
}

impl Cutter<'_> {
    /// Takes the events of one tick. A program may log a start before the last trial's end, so starts
    /// wait for any end that an earlier trial is owed.
    fn take_tick(&mut self, events: &[Event]) {
        let codes = self.codes;
        let is_start = |event: &&Event| codes.any(event.code, |meaning| meaning.starts);
        let ends_open_trial = |event: &Event| {
            let mut kinds = codes.meanings(event.code).iter().zip(&self.open);
            !is_start(&event) && kinds.any(|(meaning, open)| meaning.ends && open.is_some())
        };
        let owed = events.iter().position(ends_open_trial).map_or(0, |end| end + 1);
        let (first, rest) = events.split_at(owed);
        let others = first.iter().filter(|event| !is_start(event));
        for event in others.chain(first.iter().filter(is_start)).chain(rest) {
            self.take(event);
        }
    }

    fn take(&mut self, event: &Event) {
        let codes = self.codes;
        self.close_expired(event.time, codes.any(event.code, |meaning| meaning.starts));
        let mut is_inside = false;
        let mut has_ended = false;
        for (kind, meaning) in codes.meanings(event.code).iter().enumerate() {
            if meaning.responds
                && let Some(open) = &mut self.open[kind]
            {
                open.times.push(codes.cuts.seconds(event.time - open.start));
                is_inside = true;
            }
            if let Some(open) = self.open[kind].take_if(|_| meaning.ends || meaning.starts) {
                let length = codes.cuts.seconds(event.time - open.start);
                has_ended |= meaning.ends;
                if meaning.ends && length > 0.0 {
                    self.cut.trials.push(Trial { kind, length, times: open.times });
                } else {
                    self.cut.unpaired += 1;
                }
            }
            if meaning.starts {
                let fixed_length = match codes.cuts.types[kind].end {
                    End::Codes(_) => None,
                    End::After(seconds) => Some(seconds),
                    End::AfterColumn(_) => Some(codes.cuts.seconds(event.length)),
                };
                self.open[kind] = Some(Open { start: event.time, fixed_length, times: Vec::new() });
            }
        }
        let is_response = codes.any(event.code, |meaning| meaning.responds);
        let is_end = codes.any(event.code, |meaning| meaning.ends && !meaning.starts);
        self.cut.outside += u64::from(is_response && !is_inside);
        self.cut.unpaired += u64::from(is_end && !has_ended);
    }

    /// Closes the trials of a fixed length that end before `time`, and if `inclusive` at it.
    fn close_expired(&mut self, time: f64, inclusive: bool) {
        for (kind, slot) in self.open.iter_mut().enumerate() {
            let Some(&Open { start, fixed_length: Some(length), .. }) = slot.as_ref() else {
                continue;
            };
            let elapsed = self.codes.cuts.seconds(time - start);
            if let Some(open) =
                slot.take_if(|_| elapsed > length || (inclusive && elapsed == length))
            {
                self.cut.trials.push(Trial { kind, length, times: open.times });
            }
        }
    }
}
