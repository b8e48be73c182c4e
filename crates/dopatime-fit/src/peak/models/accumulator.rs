//! The chance that the accumulator's gamma limit is within G·memory of memory.
//!
//! Its coordinates are ln memory, ln CV and G², as the curve depends on G² when G is small. Its
//! height is that chance over 2G, so that gain need not grow without end as G shrinks.

use dopatime_infer::{Link, Parameter};

use super::log_gamma::LogGamma;
use super::{Form, Guess, HALF_HEIGHT, Landmarks, Peak, Time};

/// The step in ln CV for a difference.
const NUDGE: f64 = 1e-6;
/// The curve is below half its height within this distance of its peak, in log time.
const FAR: f64 = 16.0;

pub(in crate::peak) struct Accumulator {
    log_memory: f64,
    generalisation: f64,
    /// ln(1 − G): where the window opens, over memory.
    opens: f64,
    /// ln(1 + G): where it closes.
    closes: f64,
    clock: LogGamma,
    /// The clock with a slightly greater CV, if derivatives are wanted.
    noisier_clock: Option<LogGamma>,
}

impl Peak for Accumulator {
    const ESTIMATES: &[&str] = &["memory", "cv", "generalisation"];

    fn parameters(half_bin: f64) -> [Parameter; 3] {
        [
            Parameter::new("memory", Link::Log, (half_bin.ln(), 0.0)),
            Parameter::new("cv", Link::Log, (0.01_f64.ln(), 0.0)),
            Parameter::new("generalisation", Link::Floor, (0.01 * 0.01, 0.99 * 0.99)),
        ]
    }

    /// A bell that is mostly the clock's noise, and a plateau that is mostly the window.
    fn starts(guess: Guess) -> Vec<Form> {
        let spread = (guess.width / HALF_HEIGHT / guess.centre).min(0.6);
        let form = |cv: f64, window: f64| [guess.centre.ln(), cv.ln(), window * window];
        vec![form(0.9 * spread, 0.5 * spread), form(0.4 * spread, 1.3 * spread)]
    }

    fn new([log_memory, log_cv, squared]: Form) -> Self {
        let generalisation = squared.sqrt();
        Self {
            log_memory,
            generalisation,
            opens: (-generalisation).ln_1p(),
            closes: generalisation.ln_1p(),
            clock: LogGamma::new(log_cv.exp()),
            noisier_clock: None,
        }
    }

    fn with_derivatives(form @ [_, log_cv, _]: Form) -> Self {
        Self { noisier_clock: Some(LogGamma::new((log_cv + NUDGE).exp())), ..Self::new(form) }
    }

    #[inline]
    fn at(&self, time: Time) -> (f64, Form) {
        let g = self.generalisation;
        let scale = 0.5 / g;
        let opens = self.opens + self.log_memory - time.log;
        let closes = self.closes + self.log_memory - time.log;
        let below = self.clock.at(opens);
        let within = self.clock.at(closes);
        let height = (within.chance - below.chance).max(0.0) * scale;

        let noisier = self.noisier_clock.as_ref().map_or(height, |clock| {
            (clock.at(closes).chance - clock.at(opens).chance).max(0.0) * scale
        });
        let by_memory = (within.density - below.density) * scale;
        let by_g = (within.density / (1.0 + g) + below.density / (1.0 - g)) * scale - height / g;
        (height, [by_memory, (noisier - height) / NUDGE, by_g * scale])
    }

    fn landmarks(&self) -> Landmarks {
        // At the peak, the clock's density is the same at both edges of the window.
        let peak = self.log_memory + (2.0 * self.generalisation / (self.closes - self.opens)).ln();
        let height = |log: f64| self.at(Time { share: log.exp(), log }).0;
        let highest = height(peak);
        let half_height = |far: f64| {
            let excess = |log| height(log) / highest - 0.5;
            dopatime_infer::root(peak, far, 1e-10, excess).unwrap_or(far).exp()
        };
        Landmarks { time: peak.exp(), width: half_height(peak + FAR) - half_height(peak - FAR) }
    }

    fn estimates([log_memory, log_cv, squared]: Form, length: f64) -> Vec<f64> {
        vec![log_memory.exp() * length, log_cv.exp(), squared.sqrt()]
    }
}
