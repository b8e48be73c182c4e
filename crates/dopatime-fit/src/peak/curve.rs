//! The mean response curve, by Poisson likelihood.

use dopatime_tasks::Stopped;
use statrs::function::gamma::ln_gamma;

use super::FEWEST_RESAMPLED;
use super::bins::{Bins, Block};
use super::shape::{Bump, HALF_HEIGHT, Shape};
use crate::climb::{EXACT, LEAST, Local, ROUGH, Summit, climb, information};
use crate::fit::BAND_RESAMPLES;
use crate::stats::Sample;
use crate::{Detail, Effort, Estimate, Fit, Fitted, Status};

const ESTIMATES: [&str; 8] =
    ["peak_time", "width", "height", "base", "ramp", "memory", "cv", "generalisation"];
/// A peak must lower the deviance by this many times the dispersion. In steady random responding,
/// the best of all the places and widths that are searched seldom does.
const RELIABLE: f64 = 20.0;

/// Base and ramp in units of the mean rate, the logarithm of gain, and the shape's three.
type Point = [f64; 6];

struct Search<'a> {
    bins: &'a Bins,
    shape: Shape,
    bounds: [(f64, f64); 6],
    mean_rate: f64,
}

impl<'a> Search<'a> {
    fn new(bins: &'a Bins, shape: Shape) -> Self {
        let half_bin = (0.5 / bins.times.len() as f64).ln();
        let (spreads, windows) = match shape {
            Shape::Gaussian => ((half_bin, 0.0), (0.0, 0.0)),
            Shape::Accumulator => ((0.01_f64.ln(), 0.0), (0.01 * 0.01, 0.99 * 0.99)),
        };
        let bounds = [(0.0, 1e3), (0.0, 1e3), (-20.0, 20.0), (half_bin, 0.0), spreads, windows];
        let mean_rate =
            bins.whole.counts.iter().sum::<f64>() / bins.whole.watched.iter().sum::<f64>();
        Self { bins, shape, bounds, mean_rate }
    }

    fn bump(&self, [.., location, spread, window]: Point, derivatives: bool) -> Bump {
        Bump::new(self.shape, [location, spread, window], derivatives)
    }

    /// The value is minus half the deviance, which keeps its digits when counts are large.
    fn local(&self, data: &Block, at: Point) -> Local<6> {
        let (mut local, bump, gain) = (Local::ZERO, self.bump(at, true), at[2].exp());
        for ((&(time, log_time), &count), watched) in
            self.bins.times.iter().zip(&data.counts).zip(&data.watched)
        {
            let ((value, [a, b, c]), scale) = (bump.at(time, log_time), watched * self.mean_rate);
            let expected = (scale * (at[0] + at[1] * time + gain * value + 1e-9)).max(LEAST);
            local.value +=
                count - expected + if count > 0.0 { count * (expected / count).ln() } else { 0.0 };
            let derivatives = [1.0, time, gain * value, gain * a, gain * b, gain * c];
            local.add(
                (count / expected - 1.0) * scale,
                information(count, expected) * scale * scale,
                derivatives,
            );
        }
        local
    }

    fn climb(&self, data: &Block, start: Point, tolerance: f64) -> Summit<6> {
        climb(start, &self.bounds, tolerance, |at| self.local(data, at))
    }

    /// The best line with no peak on it.
    fn flat(&self) -> Summit<6> {
        let start = [1.0, 0.0, -20.0, 0.0, 0.0, 0.0];
        let mut bounds = start.map(|x| (x, x));
        bounds[..2].copy_from_slice(&self.bounds[..2]);
        Search { bounds, shape: Shape::Gaussian, ..*self }.climb(&self.bins.whole, start, ROUGH)
    }

    /// The likeliest peaks, as centre, width and height: stretches that stand out from their flanks.
    fn hills(&self) -> Vec<[f64; 3]> {
        let running = |values: &[f64]| {
            let sums =
                values.iter().scan(0.0, |sum, x| Some(*sum + x).inspect(|next| *sum = *next));
            Vec::from_iter([0.0].into_iter().chain(sums))
        };
        let (counts, watched, n) = (
            running(&self.bins.whole.counts),
            running(&self.bins.whole.watched),
            self.bins.times.len(),
        );
        let mut hills: Vec<(f64, [f64; 3])> = Vec::new();
        for span in (1..8).map(|power| (n >> power).max(1)) {
            for from in (0..=n - span).step_by(span.div_ceil(8)) {
                let (to, left, right) =
                    (from + span, from.saturating_sub(span), (from + 2 * span).min(n));
                let (inside, around) = (counts[to] - counts[from], counts[right] - counts[left]);
                let time = watched[to] - watched[from];
                let share = time / (watched[right] - watched[left]);
                let excess = (inside - share * around) / (around * share * (1.0 - share)).sqrt();
                let centre = self.bins.times[from].0.midpoint(self.bins.times[to - 1].0);
                hills.extend((excess > 0.0).then(|| {
                    (excess, [centre, span as f64 / n as f64, inside / time / self.mean_rate])
                }));
            }
        }
        hills.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut apart: Vec<[f64; 3]> = Vec::new();
        for &(_, hill) in hills.iter().take_while(|hill| hill.0 > 0.3 * hills[0].0) {
            let alike = |known: &[f64; 3]| {
                (known[0] - hill[0]).abs() < 0.7 * known[1].max(hill[1])
                    && (known[1] / hill[1]).ln().abs() < 1.7
            };
            if apart.len() < 3 && !apart.iter().any(alike) {
                apart.push(hill);
            }
        }
        apart.push([0.4, 0.6, 1.5]);
        apart
    }

    fn best(&self) -> Summit<6> {
        let starts = self.hills().into_iter().flat_map(|[centre, width, height]| {
            let sd = width / HALF_HEIGHT;
            let forms = match self.shape {
                Shape::Gaussian => vec![(sd, 0.0)],
                // A bell that is mostly the clock's noise, and a plateau that is mostly the window.
                Shape::Accumulator => {
                    let cv = (sd / centre).min(0.6);
                    vec![(0.9 * cv, 0.5 * cv), (0.4 * cv, 1.3 * cv)]
                }
            };
            forms.into_iter().map(move |(spread, g)| {
                let mut start = [0.2, 0.1, 0.0, centre.ln(), f64::ln(spread), g * g];
                start[2] = (height / self.bump(start, false).value(centre)).ln();
                start
            })
        });
        let rough = Summit::highest(starts.map(|start| self.climb(&self.bins.whole, start, 1e-2)));
        self.climb(&self.bins.whole, rough.at, 1e4 * EXACT)
    }

    /// The values of [`ESTIMATES`], in the data's unit.
    fn estimates(&self, at: Point) -> [f64; 8] {
        let (bump, length) = (self.bump(at, false), self.bins.length);
        let ((peak, width), rate) = (bump.landmarks(), self.mean_rate / length);
        let height = rate * at[2].exp() * bump.value(peak);
        [
            peak * length,
            width * length,
            height,
            rate * at[0],
            rate * at[1] / length,
            at[3].exp() * length,
            at[4].exp(),
            at[5].sqrt(),
        ]
    }

    fn status(&self, summit: Summit<6>) -> Status {
        let on =
            |i: usize, bound: f64| summit.at[i] == bound && self.bounds[i].0 < self.bounds[i].1;
        let names = match self.shape {
            Shape::Gaussian => ["peak_time", "width", ""],
            Shape::Accumulator => ["memory", "cv", "generalisation"],
        };
        if let Some(i) =
            (3..6).find(|&i| on(i, self.bounds[i].1)).or(on(3, self.bounds[3].0).then_some(3))
        {
            Status::on_bound(names[i - 3])
        } else if let Some(i) = (4..6).find(|&i| on(i, self.bounds[i].0)) {
            Status::Floor(names[i - 3].into())
        } else {
            Status::Ok
        }
    }
}

impl Bins {
    /// Fits rate(t) = base + ramp·t + gain·shape(t). Intervals come from resampling trials.
    pub fn fit(&self, shape: Shape, effort: &Effort) -> Result<Fit, Stopped> {
        let (names, parameters) = if shape == Shape::Gaussian { (5, 5) } else { (8, 6) };
        let mut fit = Fit::new(shape.name(), self.trials as u64, parameters, &ESTIMATES[..names]);
        fit.goodness.push(Estimate::new("deviance", None));
        let used = self.whole.counts.iter().filter(|&&count| count > 0.0).count();
        if used <= parameters as usize {
            return Ok(Fit {
                status: Status::doubtful("too few responses for the model's parameters"),
                ..fit
            });
        }

        let search = Search::new(self, shape);
        let summit = search.best();
        let deviance = (-2.0 * summit.value).max(0.0);
        let dispersion = (deviance / self.times.len() as f64).max(1.0);
        if 2.0 * (summit.value - search.flat().value) < RELIABLE * dispersion {
            let status = Status::doubtful("no peak: responding does not rise and fall reliably");
            return Ok(Fit { status, ..fit });
        }
        let perfect = |&n: &f64| if n > 0.0 { n * n.ln() - n - ln_gamma(n + 1.0) } else { 0.0 };
        fit.log_likelihood =
            Some(summit.value + self.whole.counts.iter().map(perfect).sum::<f64>());
        fit.goodness[0].value = Some(deviance);
        fit.status = search.status(summit);
        fit.set(search.estimates(summit.at).map(Some));

        let resamples = if self.trials < FEWEST_RESAMPLED { 0 } else { effort.resamples };
        let mut refits = Effort { resamples, ..*effort }.resample(|rng| {
            let refit = search.climb(&self.resample(rng), summit.at, 10.0 * ROUGH);
            (refit, search.estimates(refit.at))
        })?;
        fit.resampled = refits.iter().map(|(refit, _)| refit.value).collect();
        if fit.status != Status::Ok {
            refits.clear();
        }
        for (index, estimate) in fit.estimates.iter_mut().enumerate() {
            let sample = Sample::from_iter(refits.iter().map(|(_, values)| values[index]));
            let interval = estimate.value.and_then(|value| {
                // Widths hang on the few most extreme trials, which resamples often lack, and so come out
                // too small. The reflected interval allows for that bias.
                let (low, high) = sample.stretched(value, self.blocks.len(), 1.0)?;
                Some((low.min(2.0 * value - high), high.max(2.0 * value - low)))
            });
            estimate.interval = interval.map(|(low, high)| (low.max(0.0), high));
        }
        if effort.detail >= Detail::Curve {
            let curve = |at: Point| (at[0], at[1], at[2].exp(), search.bump(at, false));
            let resampled: Vec<_> =
                refits.iter().take(BAND_RESAMPLES).map(|(refit, _)| curve(refit.at)).collect();
            let times = self.times.iter().map(|(time, _)| time * self.length);
            fit.curve = Fitted::along(
                times,
                &curve(summit.at),
                &resampled,
                |(base, ramp, gain, bump), time| {
                    let time = time / self.length;
                    (base + ramp * time + gain * bump.value(time)) * search.mean_rate / self.length
                },
            );
        }
        Ok(fit)
    }
}
