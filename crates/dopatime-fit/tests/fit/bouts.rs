//! Synthetic rats that respond in bouts, in trials of 180 s with an interval of 60 s.

use dopatime_fit::peak::Trials;
use dopatime_math::Key;
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

const LENGTH: f64 = 180.0;
/// The most responses a second that any drive gives.
const FASTEST: f64 = 1.0;
/// The mean time between the responses of a bout.
const PAUSE: f64 = 0.4;

/// How the rate of bouts goes through a trial.
#[derive(Clone, Copy, Debug)]
pub enum Drive {
    Steady,
    /// It rises in a straight line.
    Rising,
    /// It rises, and then stays high.
    Levelling,
    /// It is high between a start near 40 s and a stop near 85 s, which differ from trial to trial.
    Timed,
}

impl Drive {
    pub const UNTIMED: [Self; 3] = [Self::Steady, Self::Rising, Self::Levelling];
}

#[derive(Clone, Copy, Debug)]
pub struct Rat {
    pub drive: Drive,
    /// The mean number of responses in a bout.
    pub bout: f64,
}

impl Rat {
    pub fn session(self, seed: u32, count: u32) -> Trials {
        let mut trials = Trials::default();
        trials.set_interval(Some(60.0));
        for trial in 0..count {
            let rng = &mut Key::new(seed.into()).rng(trial);
            let mut factor = |sd: f64| (sd * rng.sample::<f64, _>(StandardNormal)).exp();
            let clock = factor(0.15);
            let run = 40.0 * clock * factor(0.15)..85.0 * clock * factor(0.1);
            let rate = |time: f64| match self.drive {
                Drive::Steady => 0.3,
                Drive::Rising => 0.05 + 0.5 * time / LENGTH,
                Drive::Levelling => 0.05 + 0.5 * (time / 60.0).min(1.0),
                Drive::Timed if run.contains(&time) => FASTEST,
                Drive::Timed => 0.08,
            };
            trials.begin(LENGTH).unwrap();
            let mut onset = 0.0;
            while onset < LENGTH {
                onset += rng.sample::<f64, _>(Exp1) * self.bout / FASTEST;
                let mut time = onset;
                let mut goes_on = rng.random::<f64>() * FASTEST < rate(onset);
                while goes_on {
                    _ = trials.respond(time);
                    time += rng.sample::<f64, _>(Exp1) * PAUSE;
                    goes_on = rng.random::<f64>() * self.bout > 1.0;
                }
            }
        }
        trials
    }
}
