//! A Gaussian of height 1. Its coordinates are the logarithms of its centre and its SD.

use dopatime_infer::{Link, Parameter};

use super::{Form, Guess, HALF_HEIGHT, Landmarks, Peak, Time};

pub(in crate::peak) struct Gaussian {
    centre: f64,
    sd: f64,
}

impl Peak for Gaussian {
    fn parameters(half_bin: f64) -> [Parameter; 3] {
        [
            Parameter::new("peak_time", Link::Log, (half_bin.ln(), 0.0)),
            Parameter::new("width", Link::Log, (half_bin.ln(), 0.0)),
            Parameter::fixed("window", 0.0),
        ]
    }

    fn starts(guess: Guess) -> Vec<Form> {
        vec![[guess.centre.ln(), (guess.width / HALF_HEIGHT).ln(), 0.0]]
    }

    fn new([log_centre, log_sd, _]: Form) -> Self {
        Self { centre: log_centre.exp(), sd: log_sd.exp() }
    }

    #[inline]
    fn at(&self, time: Time) -> (f64, Form) {
        let z = (time.share - self.centre) / self.sd;
        let height = (-z * z / 2.0).exp();
        (height, [height * z * self.centre / self.sd, height * z * z, 0.0])
    }

    fn landmarks(&self) -> Landmarks {
        Landmarks { time: self.centre, width: HALF_HEIGHT * self.sd }
    }
}
