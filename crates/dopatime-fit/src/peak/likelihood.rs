//! The mean response curve, by Poisson likelihood.

use dopatime_infer::{
    FEWEST_RESAMPLED, Intervals, LEAST_EXPECTED, Likelihood, Link, Observed, Optimum, Parameter,
    Score, SingleFit, Status, Tolerances, Verdict, count_information, maximise,
};
use dopatime_math::Stream;
use statrs::function::gamma::ln_gamma;

use super::bins::{Bins, Block, Time};
use super::models::{Landmarks, Peak, Shape, gaussian::Gaussian, with_peak};
use super::presence::rises_and_falls;
use super::starts::guesses;

/// A peak must lower the deviance by this many times the dispersion. In steady random responding,
/// the best of all the places and widths that are searched seldom does.
const RELIABLE: f64 = 20.0;
/// The range of ln gain. At its least there is no peak to speak of.
const LOG_GAINS: (f64, f64) = (-20.0, 20.0);

/// What a fit of this `shape` reports.
pub(super) fn estimate_names(shape: Shape) -> Vec<&'static str> {
    let own = with_peak!(shape, P => P::ESTIMATES);
    [
        &["peak_time", "width", "height", "base", "ramp"],
        own,
        &["peak_over_interval", "width_over_peak"],
    ]
    .concat()
}

/// rate(t) = base + ramp·t + gain·shape(t).
///
/// Its coordinates are base and ramp in units of the mean rate, ln gain, and the shape's three.
pub(super) struct MeanCurve<'a> {
    bins: &'a Bins,
    shape: Shape,
    mean_rate: f64,
}

impl<'a> MeanCurve<'a> {
    pub fn new(bins: &'a Bins, shape: Shape) -> Self {
        Self { bins, shape, mean_rate: bins.mean_rate() }
    }

    /// The value is minus half the deviance, which keeps its digits when counts are large.
    fn score_with<P: Peak>(&self, at: [f64; 6], data: &Block) -> Score<6> {
        let [base, ramp, log_gain, form @ ..] = at;
        let gain = log_gain.exp();
        let peak = P::with_derivatives(form);
        let mut score = Score::ZERO;
        let bins = self.bins.times.iter().zip(&data.counts).zip(&data.watched);
        for ((&time, &count), watched) in bins {
            let (height, [by_location, by_spread, by_window]) = peak.at(time);
            let exposure = watched * self.mean_rate;
            let rate = base + ramp * time.share + gain * height + 1e-9;
            let expected = (exposure * rate).max(LEAST_EXPECTED);
            let log_ratio = if count > 0.0 { count * (expected / count).ln() } else { 0.0 };
            score.value += count - expected + log_ratio;

            let slope = (count / expected - 1.0) * exposure;
            let information = count_information(count, expected) * exposure * exposure;
            let derivatives = [
                1.0,
                time.share,
                gain * height,
                gain * by_location,
                gain * by_spread,
                gain * by_window,
            ];
            score.add(slope, information, derivatives);
        }
        score
    }

    fn starts_with<P: Peak>(&self) -> Vec<[f64; 6]> {
        let mut starts = Vec::new();
        for guess in guesses(self.bins) {
            for form in P::starts(guess) {
                let (unit_height, _) = P::new(form).at(Time::new(guess.centre));
                let [location, spread, window] = form;
                starts.push([
                    0.2,
                    0.1,
                    (guess.height / unit_height).ln(),
                    location,
                    spread,
                    window,
                ]);
            }
        }
        starts
    }

    fn estimates_with<P: Peak>(
        &self,
        [base, ramp, log_gain, form @ ..]: [f64; 6],
    ) -> Vec<Option<f64>> {
        let length = self.bins.length;
        let rate = self.mean_rate / length;
        let peak = P::new(form);
        let Landmarks { time, width } = peak.landmarks();
        let (unit_height, _) = peak.at(Time::new(time));
        let height = rate * log_gain.exp() * unit_height;
        let mut estimates =
            vec![time * length, width * length, height, rate * base, rate * ramp / length];
        estimates.extend(P::estimates(form, length));
        let peak_over_interval = self.bins.interval.map(|interval| time * length / interval);
        estimates.into_iter().map(Some).chain([peak_over_interval, Some(width / time)]).collect()
    }

    /// Whether an `optimum` is far likelier than the best line with no peak on it.
    fn beats_line(&self, optimum: &Optimum<6>, data: &Block) -> bool {
        let start = [1.0, 0.0, LOG_GAINS.0, 0.0, 0.0, 0.0];
        let mut bounds = start.map(|fixed| (fixed, fixed));
        let [base, ramp, ..] = self.parameters();
        bounds[..2].copy_from_slice(&[base.bounds, ramp.bounds]);
        let line = maximise(start, &bounds, 1e-4, |at| self.score_with::<Gaussian>(at, data));
        let deviance = -2.0 * optimum.value;
        let dispersion = (deviance / self.bins.times.len() as f64).max(1.0);
        2.0 * (optimum.value - line.value) >= RELIABLE * dispersion
    }

    /// Only the shape's parameters can be on a bound that matters. The least window gives a
    /// bell, which is as sound a curve as any. The least spread is ordinary, and the earliest location is not.
    fn status(&self, [_, _, _, form @ ..]: [f64; 6]) -> Status {
        let [_, _, _, parameters @ ..] = self.parameters();
        let free = || parameters.iter().zip(form).filter(|(parameter, _)| parameter.is_free());
        let at_most = free().find(|(parameter, coordinate)| *coordinate == parameter.bounds.1);
        let at_least = free().find(|(parameter, coordinate)| *coordinate == parameter.bounds.0);
        match (at_most, at_least) {
            (Some((parameter, _)), _) => Status::on_bound(parameter.name),
            (None, Some((parameter, _))) if *parameter == parameters[0] => {
                Status::on_bound(parameter.name)
            }
            (None, Some((parameter, _))) if *parameter == parameters[1] => {
                Status::Floor(parameter.name.into())
            }
            (None, _) => Status::Ok,
        }
    }
}

impl Likelihood<6> for MeanCurve<'_> {
    type Data = Block;

    fn parameters(&self) -> [Parameter; 6] {
        let half_bin = 0.5 / self.bins.times.len() as f64;
        let [location, spread, window] = with_peak!(self.shape, P => P::parameters(half_bin));
        [
            Parameter::new("base", Link::Floor, (0.0, 1e3)),
            Parameter::new("ramp", Link::Floor, (0.0, 1e3)),
            Parameter::new("gain", Link::Log, LOG_GAINS),
            location,
            spread,
            window,
        ]
    }

    fn score(&self, at: [f64; 6], data: &Block) -> Score<6> {
        with_peak!(self.shape, P => self.score_with::<P>(at, data))
    }

    fn starts(&self, _: &Block) -> Vec<[f64; 6]> {
        with_peak!(self.shape, P => self.starts_with::<P>())
    }

    /// Responses come in bouts, which the likelihood knows nothing of, so real trials are resampled.
    fn generator(&self, _: [f64; 6], _: &Block) -> impl Fn(&mut Stream) -> Block + Sync {
        |rng| self.bins.resample(rng)
    }

    fn estimate_names(&self) -> Vec<&'static str> {
        estimate_names(self.shape)
    }

    fn estimates(&self, at: [f64; 6]) -> Vec<Option<f64>> {
        with_peak!(self.shape, P => self.estimates_with::<P>(at))
    }
}

impl SingleFit<6> for MeanCurve<'_> {
    const INTERVALS: Intervals = Intervals::Trials;
    const TOLERANCES: Tolerances = Tolerances { survey: 1e-2, exact: 1e-9, refit: 1e-3 };

    fn name(&self) -> &str {
        self.shape.name()
    }

    fn trials(&self, _: &Block) -> u64 {
        self.bins.trials as u64
    }

    fn resampled_parts(&self, _: &Block) -> usize {
        self.bins.blocks.len()
    }

    fn observed(&self, _: &Block) -> Vec<Observed> {
        self.bins.observed()
    }

    fn curve(&self, [base, ramp, log_gain, form @ ..]: [f64; 6], _: &Block) -> impl Fn(f64) -> f64 {
        let gain = log_gain.exp();
        let peak: Box<dyn Fn(Time) -> f64> = with_peak!(self.shape, P => {
            let peak = P::new(form);
            Box::new(move |time| peak.at(time).0)
        });
        move |time| {
            let time = Time::new(time / self.bins.length);
            (base + ramp * time.share + gain * peak(time)) * self.mean_rate / self.bins.length
        }
    }

    fn screen(&self, data: &Block) -> Option<Status> {
        let used_bins = data.counts.iter().filter(|&&count| count > 0.0).count();
        let free = self.parameters().iter().filter(|parameter| parameter.is_free()).count();
        (used_bins <= free)
            .then(|| Status::doubtful("too few responses for the model's parameters"))
    }

    fn judge(&self, optimum: &Optimum<6>, data: &Block) -> Verdict {
        let [_, _, _, form @ ..] = optimum.at;
        let peak = with_peak!(self.shape, P => P::new(form).landmarks());
        let is_testable = self.bins.trials >= FEWEST_RESAMPLED;
        if !self.beats_line(optimum, data) || (is_testable && !rises_and_falls(self.bins, peak)) {
            let reason = "no peak: responding does not rise and fall reliably";
            return Verdict::Absent(Status::doubtful(reason));
        }
        if !is_testable {
            return Verdict::Fitted(Status::doubtful("too few trials to tell a peak from a bout"));
        }
        Verdict::Fitted(self.status(optimum.at))
    }

    fn saturated(&self, _: &Block) -> Option<f64> {
        Some(0.0)
    }

    fn constant(&self, data: &Block) -> f64 {
        let perfect = |&n: &f64| if n > 0.0 { n * n.ln() - n - ln_gamma(n + 1.0) } else { 0.0 };
        data.counts.iter().map(perfect).sum()
    }
}
