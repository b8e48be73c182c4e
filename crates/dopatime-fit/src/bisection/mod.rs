//! Psychometric functions for temporal bisection, by maximum likelihood.
//!
//! P(long | t) = lapse/2 + (1 − lapse)·F(t), where F is a [`Shape`]. The bisection point is where F
//! is ½, the difference limen is half the distance from where it is ¼ to where it is ¾, and the Weber
//! ratio is the limen over the point. Intervals come from a parametric bootstrap.

mod search;
mod shape;

use dopatime_tasks::{BisectionParams, Stopped};
use rand_distr::{Binomial, Distribution};

use self::search::{Search, log_term};
pub use self::shape::Shape;
use self::shape::{Chance, Spread};
use crate::climb::{EXACT, Summit};
use crate::fit::{BAND_RESAMPLES, require};
use crate::stats::Sample;
use crate::{Detail, Effort, Estimate, Fit, FitError, Fitted, Observed, Status};

/// The greatest lapse rate that is fitted.
pub const MAX_LAPSE: f64 = 0.3;
/// The range of s that is searched.
const SPREADS: (f64, f64) = (5e-4, 5.0);
/// A rise of fewer standard errors than this is taken for chance, as 1 random subject in 700 has.
const RELIABLE: f64 = 3.0;
const ESTIMATES: [&str; 7] =
    ["bisection_point", "difference_limen", "weber_ratio", "lapse", "location", "cv", "inputs"];

/// The share of trials on which the answer is a guess.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lapse {
    /// Fitted, from 0 to [`MAX_LAPSE`].
    Free,
    /// This, which is from 0 to 0.9.
    Fixed(f64),
}

impl Lapse {
    /// Checks a fixed rate's range.
    pub fn check(self) -> Result<Self, FitError> {
        if let Self::Fixed(lapse) = self {
            require!((0.0..=0.9).contains(&lapse), "lapse must be from 0 to 0.9, but is {lapse}");
        }
        Ok(self)
    }
}

impl std::str::FromStr for Lapse {
    type Err = FitError;

    /// Reads `free`, or a rate.
    fn from_str(text: &str) -> Result<Self, FitError> {
        match text.trim().parse() {
            Ok(rate) => Self::Fixed(rate).check(),
            Err(_) if dopatime_tasks::same_name(text, "free") => Ok(Self::Free),
            Err(_) => Err(FitError::Invalid(format!(
                "lapse must be free, or a number from 0 to 0.9, but is `{text}`"
            ))),
        }
    }
}

/// A psychometric function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curve {
    shape: Shape,
    location: f64,
    spread: f64,
    lapse: f64,
}

impl Curve {
    /// The function with the location m, the relative spread s and a lapse rate.
    pub fn new(shape: Shape, location: f64, spread: f64, lapse: f64) -> Result<Self, FitError> {
        require!(
            Count::DURATIONS.contains(&location),
            "location must be from 1e-12 to 1e12, but is {location}"
        );
        require!(
            (1e-4..=100.0).contains(&spread),
            "cv must be from 0.0001 to 100, but is {spread}"
        );
        Lapse::Fixed(lapse).check()?;
        Ok(Self { shape, location, spread, lapse })
    }

    fn chances(&self, duration: f64) -> [f64; 2] {
        let ratio = (duration / self.location).clamp(1e-100, 1e100);
        let Chance { long, short, .. } = self.shape.at(ratio, Spread::new(self.shape, self.spread));
        [long, short].map(|f| self.lapse / 2.0 + (1.0 - self.lapse) * f)
    }

    /// The chance of a long answer.
    pub fn p_long(&self, duration: f64) -> f64 {
        self.chances(duration)[0]
    }

    /// The log-likelihood of `counts`, without the binomial coefficients.
    pub fn log_likelihood(&self, counts: &Counts) -> f64 {
        let term = |count: &Count| {
            let [p, q] = self.chances(count.duration);
            log_term(count.long, p) + log_term(count.total - count.long, q)
        };
        counts.0.iter().map(term).sum()
    }

    /// The curve of another shape that has this one's bisection point and Weber ratio, if any has.
    pub(crate) fn like(self, shape: Shape) -> Option<Self> {
        if shape == self.shape {
            return Some(self);
        }
        let ([point, _, weber, ..], mut curve) = (self.estimates(), Self { shape, ..self });
        for _ in 0..60 {
            let [own_point, _, own_weber, ..] = curve.estimates();
            curve.location *= point? / own_point?;
            curve.spread *= (weber? / own_weber?).sqrt();
        }
        Some(curve)
    }

    /// What a perfect fit would estimate, by name.
    pub(crate) fn truth(&self) -> Vec<(&'static str, f64)> {
        ESTIMATES
            .into_iter()
            .zip(self.estimates())
            .filter_map(|(name, value)| Some((name, value?)))
            .collect()
    }

    /// The values of [`ESTIMATES`].
    fn estimates(&self) -> [Option<f64>; 7] {
        let [low, point, high] =
            self.shape.quartiles(self.spread).map(|x| Some(x? * self.location));
        let limen = high.zip(low).map(|(high, low)| (high - low) / 2.0);
        let weber = limen.zip(point).map(|(limen, point)| limen / point);
        let links = f64::from(BisectionParams::default().connections);
        let inputs = (1.0 - links.recip()) / (2.0 * self.spread.powi(2));
        [
            point,
            limen,
            weber,
            Some(self.lapse),
            Some(self.location),
            Some(self.spread),
            Some(inputs),
        ]
    }
}

/// The answers at one duration.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Count {
    duration: f64,
    long: f64,
    total: f64,
}

impl Count {
    const DURATIONS: std::ops::RangeInclusive<f64> = 1e-12..=1e12;
}

/// The long answers at each duration.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts(Vec<Count>);

/// The log-likelihood of a model that fits every duration perfectly.
fn saturated(counts: &[Count]) -> f64 {
    let term = |&Count { long, total, .. }: &Count| {
        log_term(long, long / total) + log_term(total - long, 1.0 - long / total)
    };
    counts.iter().map(term).sum()
}

impl Counts {
    /// From durations, long answers and trials, in any order. A duration may come many times.
    pub fn new(rows: impl IntoIterator<Item = (f64, u64, u64)>) -> Result<Self, FitError> {
        let mut counts = Vec::new();
        for (duration, long, total) in rows {
            Self::check_duration(duration)?;
            require!(long <= total, "there are {long} long answers in {total} trials");
            counts.extend((total > 0).then_some(Count {
                duration,
                long: long as f64,
                total: total as f64,
            }));
        }
        counts.sort_by(|a, b| a.duration.total_cmp(&b.duration));
        counts.dedup_by(|next, kept| {
            let same = next.duration - kept.duration <= 1e-9 * kept.duration;
            if same {
                kept.long += next.long;
                kept.total += next.total;
            }
            same
        });
        Ok(Self(counts))
    }

    /// Checks that a duration can be fitted.
    #[inline]
    pub fn check_duration(duration: f64) -> Result<(), FitError> {
        require!(
            Count::DURATIONS.contains(&duration),
            "a duration must be above 0 and at most 1e12, but is {duration}"
        );
        Ok(())
    }

    /// The share of long answers at each duration.
    pub fn observed(&self) -> Vec<Observed> {
        let point =
            |c: &Count| Observed { x: c.duration, value: c.long / c.total, trials: c.total };
        self.0.iter().map(point).collect()
    }

    fn sum(&self, term: impl Fn(&Count) -> f64) -> f64 {
        self.0.iter().map(term).sum()
    }

    /// Why no rising curve should be fitted, if that is so.
    fn unfit(&self, parameters: u32) -> Option<&'static str> {
        let (trials, long) = (self.sum(|c| c.total), self.sum(|c| c.long));
        // Cochran and Armitage's test of a trend.
        let centre = self.sum(|c| c.total * c.duration.ln()) / trials;
        let spread = self.sum(|c| c.total * (c.duration.ln() - centre).powi(2));
        let trend = self.sum(|c| c.long * (c.duration.ln() - centre))
            / (spread * long * (trials - long)).sqrt()
            * trials;
        let flawless = self.0.iter().all(|c| c.long == 0.0 || c.long == c.total)
            && self.0.is_sorted_by_key(|c| c.long > 0.0);
        Some(match () {
            _ if trials == 0.0 => "no trials",
            _ if long == trials => "all long: every answer is the same",
            _ if long == 0.0 => "all short: every answer is the same",
            _ if self.0.len() > 1 && trend < -RELIABLE => {
                "reversed: long answers fall with duration, as with swapped keys"
            }
            _ if self.0.len() < parameters as usize => {
                "too few durations for the model's parameters"
            }
            _ if trend < RELIABLE && !flawless => {
                "random: long answers do not rise reliably with duration"
            }
            _ => return None,
        })
    }

    /// Fits one model.
    pub fn fit(&self, shape: Shape, lapse: Lapse, effort: &Effort) -> Result<Fit, FitError> {
        let parameters = if lapse.check()? == Lapse::Free { 3 } else { 2 };
        let names = &ESTIMATES[..if shape == Shape::Accumulator { 7 } else { 6 }];
        let mut fit = Fit::new(shape.name(), self.sum(|c| c.total) as u64, parameters, names);
        fit.goodness = ["deviance", "p_fit"].map(|name| Estimate::new(name, None)).into();
        if let Some(reason) = self.unfit(parameters) {
            return Ok(Fit { status: Status::doubtful(reason), ..fit });
        }

        let (counts, search) = (&self.0[..], Search::new(shape, lapse, &self.0));
        let steps = search.steps(counts);
        let (step, rough) = (steps[0], search.best(counts, &steps));
        let summit =
            if rough.value > step.value { search.climb(counts, rough.at, EXACT) } else { rough };
        let value = summit.value.max(step.value);
        fit.log_likelihood = Some(value);
        fit.goodness[0].value = Some((2.0 * (saturated(counts) - value)).max(0.0));
        if summit.value < step.value + 1e-6 {
            fit.set([Some(step.location), None, None, Some(step.lapse)]);
            let status =
                Status::doubtful("step: the rise is too steep for these durations to measure");
            return Ok(Fit { status, ..fit });
        }

        let best = search.curve(summit.at);
        fit.set(best.estimates());
        fit.status = self.status(&search, summit, &fit);
        let resampled = match fit.status {
            Status::Ok => self.bootstrap(&search, summit, effort, &mut fit)?,
            _ => Vec::new(),
        };
        if effort.detail >= Detail::Curve {
            fit.curve =
                Fitted::along(counts.iter().map(|c| c.duration), &best, &resampled, Curve::p_long);
        }
        if effort.detail >= Detail::Figure {
            let (from, to) = (counts[0].duration, counts[counts.len() - 1].duration);
            let durations = (0..=48).map(|i| from + (to - from) * f64::from(i) / 48.0);
            fit.smooth = Fitted::along(durations, &best, &resampled, Curve::p_long);
        }
        Ok(fit)
    }

    fn status(&self, search: &Search, summit: Summit<3>, fit: &Fit) -> Status {
        let on_bound = |i: usize| {
            let ((least, most), x) = (search.bounds[i], summit.at[i]);
            least < most && (x == most || (x == least && i != 2))
        };
        let tested = self.0[0].duration..=self.0[self.0.len() - 1].duration;
        if let Some(i) = (0..3).find(|&i| on_bound(i)) {
            Status::on_bound(["location", "cv", "lapse"][i])
        } else if fit.value("difference_limen").is_none() {
            Status::doubtful("no limen: the curve never reaches three quarters")
        } else if !fit.value("bisection_point").is_some_and(|point| tested.contains(&point)) {
            Status::doubtful("out of range: the bisection point is outside the durations tested")
        } else {
            Status::Ok
        }
    }

    /// Gives `fit` its intervals and its p-value, and returns some of the resampled curves.
    fn bootstrap(
        &self,
        search: &Search,
        summit: Summit<3>,
        effort: &Effort,
        fit: &mut Fit,
    ) -> Result<Vec<Curve>, Stopped> {
        if effort.resamples == 0 {
            return Ok(Vec::new());
        }
        let best = search.curve(summit.at);
        let answers = |count: &Count| {
            let chance = best.p_long(count.duration).clamp(0.0, 1.0);
            (*count, Binomial::new(count.total as u64, chance).expect("the chance is from 0 to 1"))
        };
        let answers: Vec<_> = self.0.iter().map(answers).collect();
        let refits = effort.resample(|rng| {
            let draw = |(count, long): &(Count, Binomial)| Count {
                long: long.sample(rng) as f64,
                ..*count
            };
            let counts: Vec<_> = answers.iter().map(draw).collect();
            let refit = search.refit(&counts, summit.at);
            let curve = search.curve(refit.at);
            (curve, curve.estimates(), 2.0 * (saturated(&counts) - refit.value))
        })?;

        for (index, estimate) in fit.estimates.iter_mut().enumerate() {
            // A curve with no ¾ point has a limen beyond any number.
            let values = refits.iter().map(|refit| refit.1[index].unwrap_or(f64::INFINITY));
            estimate.interval = match estimate.value {
                _ if estimate.name == "lapse" => {
                    (fit.parameters == 3).then(|| search.lapse_interval(&self.0, summit))
                }
                value => value.and_then(|value| Sample::from_iter(values).corrected(value)),
            };
        }
        // With one trial at each duration, deviance says nothing of how well a curve fits.
        if fit.trials >= 2 * self.0.len() as u64 && self.0.len() > fit.parameters as usize {
            let worse =
                refits.iter().filter(|refit| Some(refit.2 + 1e-3) >= fit.goodness[0].value).count();
            fit.goodness[1].value = Some((worse + 1) as f64 / (refits.len() + 1) as f64);
        }
        Ok(refits.iter().take(BAND_RESAMPLES).map(|refit| refit.0).collect())
    }
}
