//! A psychometric function with its parameters' values.

use dopatime_infer::{LEAST_EXPECTED, Score, ScoreSums, block_information};
use dopatime_math::doubles::prelude::*;
use dopatime_tasks::BisectionParams;

use super::counts::{Counts, DURATIONS};
use super::models::{Function, Shape, with_function};
use crate::FitError;
use crate::error::require;

/// The greatest lapse rate that is fitted.
pub const MAX_LAPSE: f64 = 0.3;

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
    pub(super) shape: Shape,
    pub(super) location: f64,
    pub(super) cv: f64,
    pub(super) lapse: f64,
}

impl Curve {
    /// The function with the location m, the relative spread s and a lapse rate.
    pub fn new(shape: Shape, location: f64, cv: f64, lapse: f64) -> Result<Self, FitError> {
        require!(
            DURATIONS.contains(&location),
            "location must be from 1e-12 to 1e12, but is {location}"
        );
        require!((1e-4..=100.0).contains(&cv), "cv must be from 0.0001 to 100, but is {cv}");
        Lapse::Fixed(lapse).check()?;
        Ok(Self { shape, location, cv, lapse })
    }

    /// The chances of each answer at each of `durations`.
    pub(super) fn chances(&self, durations: &[f64]) -> Vec<Answers> {
        let mut chances = Vec::with_capacity(durations.len());
        with_function!(self.shape, F => with_simd!(simd => {
                    let function = F::new(self.cv);
                    for block in durations.chunks(BLOCK) {
                        let ratio = gather(simd, block, block[0], |&duration| duration) / self.location;
                        let f = function.at(ratio.max(1e-100).min(1e100));
                        let long = self.with_lapses(f.long);
        let short = self.with_lapses(f.short);
                        for place in 0..block.len() {
                            chances.push(Answers { p_long: long[place], p_short: short[place] });
                        }
                    }
                }));
        chances
    }

    /// The chance of an answer, from its chance when the subject is `attentive`.
    #[inline(always)]
    fn with_lapses<S: Simd>(&self, attentive: Doubles<S>) -> Doubles<S> {
        self.lapse / 2.0 + (1.0 - self.lapse) * attentive
    }

    /// The chance of a long answer.
    pub fn p_long(&self, duration: f64) -> f64 {
        self.chances(&[duration])[0].p_long
    }

    /// The log-likelihood of `counts`, without the binomial coefficients.
    pub fn log_likelihood(&self, counts: &Counts) -> f64 {
        self.score(counts).value
    }

    /// That, with its derivatives by ln `location`, ln `cv` and `lapse`.
    pub(super) fn score(&self, counts: &Counts) -> Score<3> {
        with_function!(self.shape, F => with_simd!(simd => self.score_as::<F, _>(simd, counts)))
    }

    #[inline(always)]
    fn score_as<F: Function, S: Simd>(&self, simd: S, counts: &Counts) -> Score<3> {
        let function = F::new(self.cv);
        let attentive = 1.0 - self.lapse;
        let mut sums = ScoreSums::new(simd);
        for block in counts.rows.chunks(BLOCK) {
            // Spare places have no trials, and so add nothing.
            let duration = gather(simd, block, block[0].duration, |count| count.duration);
            let total = gather(simd, block, 0.0, |count| count.total);
            let long = gather(simd, block, 0.0, |count| count.long);
            let short = total - long;

            let f = function.at(duration / self.location);
            let p_long = self.with_lapses(f.long).max(LEAST_EXPECTED);
            let p_short = self.with_lapses(f.short).max(LEAST_EXPECTED);
            sums.value += long * p_long.ln() + short * p_short.ln();

            let per_long = (total.max(1.0) * p_long).recip();
            let per_short = (total.max(1.0) * p_short).recip();
            let slope = total * (long * per_long - short * per_short);
            let information =
                block_information(long, per_long) + block_information(short, per_short);
            let derivatives = [-attentive * f.by_duration, attentive * f.by_cv, 0.5 - f.long];
            sums.add(slope, total * total * information, 0, derivatives);
        }
        sums.total()
    }

    /// The bisection point, the difference limen and the Weber ratio, where the curve has them.
    pub(super) fn landmarks(&self) -> Landmarks {
        let ratios = with_function!(self.shape, F => F::new(self.cv).quartiles());
        let [lower, point, upper] = ratios.map(|ratio| Some(ratio? * self.location));
        let limen = upper.zip(lower).map(|(upper, lower)| (upper - lower) / 2.0);
        let weber_ratio = limen.zip(point).map(|(limen, point)| limen / point);
        Landmarks { point, limen, weber_ratio }
    }

    /// The names of what a fit of this `shape` reports.
    pub(super) fn estimate_names(shape: Shape) -> Vec<&'static str> {
        let mut names =
            vec!["bisection_point", "difference_limen", "weber_ratio", "lapse", "location", "cv"];
        names.extend((shape == Shape::Accumulator).then_some("inputs"));
        names
    }

    /// The value of each of [`estimate_names`](Self::estimate_names).
    pub(super) fn estimates(&self) -> Vec<Option<f64>> {
        let Landmarks { point, limen, weber_ratio } = self.landmarks();
        let mut values =
            vec![point, limen, weber_ratio, Some(self.lapse), Some(self.location), Some(self.cv)];
        if self.shape == Shape::Accumulator {
            let connections = f64::from(BisectionParams::default().connections);
            values.push(Some((1.0 - connections.recip()) / (2.0 * self.cv.powi(2))));
        }
        values
    }

    /// The curve of another `shape` that has this one's bisection point and Weber ratio, if any has.
    pub fn like(self, shape: Shape) -> Option<Self> {
        if shape == self.shape {
            return Some(self);
        }
        let wanted = self.landmarks();
        let weber_ratio = wanted.weber_ratio?;
        let unit = |log_cv: f64| Self { shape, location: 1.0, cv: log_cv.exp(), ..self };
        // A curve with no ¾ point is wider than any other.
        let excess =
            |log_cv| unit(log_cv).landmarks().weber_ratio.map_or(1.0, |own| own - weber_ratio);
        let near = self.cv.ln();
        let curve = unit(dopatime_infer::root(near - 1.5, near + 1.5, 1e-13, excess)?);
        Some(Self { location: wanted.point? / curve.landmarks().point?, ..curve })
    }
}

/// The chances of the two answers at one duration. Each is accurate when it is tiny.
#[derive(Clone, Copy, Debug)]
pub(super) struct Answers {
    pub p_long: f64,
    pub p_short: f64,
}

/// What laboratories report of a psychometric function.
#[derive(Clone, Copy, Debug)]
pub(super) struct Landmarks {
    pub point: Option<f64>,
    pub limen: Option<f64>,
    pub weber_ratio: Option<f64>,
}
