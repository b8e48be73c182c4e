//! Intervals for one subject's estimates.

use dopatime_math::Stopped;

use crate::search::{Tolerance, maximise_from};
use crate::stats::{Sample, Z_95};
use crate::{Effort, Fit, Optimum, SingleFit, Status};

/// Fewer trials than this are not resampled.
pub const FEWEST_RESAMPLED: usize = 5;
/// A curve's band comes from at most this many resamples.
const BAND_RESAMPLES: usize = 400;
/// A parametric refit ends with a step that gains less than this, and is not evaluated. The step is a
/// tenth of a standard error, and what is left after it is far less than a bootstrap's own error.
const LAST_STEP: f64 = 0.005;

/// Where a model's intervals come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intervals {
    /// From refits to data that the fitted model generates, corrected for bias.
    Parametric,
    /// From refits to the real trials, which the model's
    /// [`generator`](crate::Likelihood::generator) resamples. It suits a likelihood that cannot be
    /// trusted, and estimates that cannot be negative.
    Trials,
    /// From the profile likelihood. The estimates must be the free parameters.
    Profile,
}

/// The fit to one resample.
struct Refit<const N: usize> {
    optimum: Optimum<N>,
    estimates: Vec<Option<f64>>,
    deviance: Option<f64>,
}

/// A maximum whose uncertainty is wanted.
pub(crate) struct Bootstrap<'a, const N: usize, M: SingleFit<N>> {
    pub model: &'a M,
    pub data: &'a M::Data,
    pub optimum: Optimum<N>,
}

impl<const N: usize, M: SingleFit<N>> Bootstrap<'_, N, M> {
    /// Gives `fit` its intervals, if its status allows, and returns points for its curve's band.
    pub fn add_intervals(&self, fit: &mut Fit, effort: &Effort) -> Result<Vec<[f64; N]>, Stopped> {
        let trusted = fit.status == Status::Ok;
        if effort.resamples == 0 {
            return Ok(Vec::new());
        }
        let refits = match M::INTERVALS {
            Intervals::Parametric if trusted => self.add_parametric(fit, effort)?,
            Intervals::Trials => self.add_from_trials(fit, effort)?,
            Intervals::Parametric | Intervals::Profile => Vec::new(),
        };
        if !trusted {
            return Ok(Vec::new());
        }
        for estimate in &mut fit.estimates {
            if M::INTERVALS == Intervals::Profile || self.model.is_profiled(&estimate.name) {
                estimate.interval = self.profile(&estimate.name);
            }
        }
        Ok(refits.iter().take(BAND_RESAMPLES).map(|refit| refit.optimum.at).collect())
    }

    /// The fits to resamples with the design of `like`.
    fn refits(
        &self,
        like: &M::Data,
        tolerance: Tolerance,
        effort: &Effort,
    ) -> Result<Vec<Refit<N>>, Stopped> {
        let generate = self.model.generator(self.optimum.at, like);
        effort.resample(|rng| self.refit(&generate(rng), tolerance))
    }

    fn refit(&self, data: &M::Data, tolerance: Tolerance) -> Refit<N> {
        let Self { model, optimum, .. } = *self;
        let bounds = model.parameters().map(|parameter| parameter.bounds);
        let starts = [Some(optimum.at), model.second_start(optimum.at)];
        let optimum = maximise_from(model, data, starts.into_iter().flatten(), &bounds, tolerance);
        let deviance = model.saturated(data).map(|most| 2.0 * (most - optimum.value));
        Refit { optimum, estimates: model.estimates(optimum.at), deviance }
    }

    fn add_parametric(&self, fit: &mut Fit, effort: &Effort) -> Result<Vec<Refit<N>>, Stopped> {
        let pooled = self.model.pooled(self.optimum.at, self.data);
        let design = pooled.as_ref().unwrap_or(self.data);
        let tolerance = Tolerance { last_step: LAST_STEP, ..Tolerance::of(M::TOLERANCES.refit) };
        let refits = self.refits(design, tolerance, effort)?;
        for (index, estimate) in fit.estimates.iter_mut().enumerate() {
            if let Some(value) = estimate.value.filter(|_| !self.model.is_profiled(&estimate.name))
            {
                // A refit with no value, such as a limen that is never reached, is beyond any number.
                let beyond = |refit: &Refit<N>| refit.estimates[index].unwrap_or(f64::INFINITY);
                let sample = Sample::from_iter(refits.iter().map(beyond));
                estimate.interval = if self.model.is_spread(&estimate.name) {
                    sample.inverted(value)
                } else {
                    sample.corrected(value)
                };
            }
        }

        // With one trial at each point, deviance says nothing of how well a curve fits.
        let points = self.model.observed(design).len();
        let testable = fit.trials >= 2 * points as u64 && points > fit.parameters as usize;
        if let [deviance, p_fit] = &mut fit.goodness[..]
            && testable
        {
            let real = match &pooled {
                Some(pooled) => self.refit(pooled, tolerance).deviance,
                None => deviance.value,
            };
            let is_worse = |refit: &&Refit<N>| refit.deviance.map(|own| own + 1e-3) >= real;
            let worse = refits.iter().filter(is_worse).count();
            p_fit.value = Some((worse + 1) as f64 / (refits.len() + 1) as f64);
        }
        Ok(refits)
    }

    /// Even a doubtful fit is resampled, as it is still compared and still enters a population.
    fn add_from_trials(&self, fit: &mut Fit, effort: &Effort) -> Result<Vec<Refit<N>>, Stopped> {
        let parts = self.model.resampled_parts(self.data);
        if parts < FEWEST_RESAMPLED {
            return Ok(Vec::new());
        }
        let refits = self.refits(self.data, Tolerance::of(M::TOLERANCES.refit), effort)?;
        fit.resampled = refits.iter().map(|refit| refit.optimum.value).collect();
        for (index, estimate) in fit.estimates.iter_mut().enumerate() {
            let Some(value) = estimate.value else { continue };
            let sample =
                Sample::from_iter(refits.iter().filter_map(|refit| refit.estimates[index]));
            estimate.se = sample.robust_sd();
            let Some((low, high)) = sample.stretched(value, parts) else { continue };
            // Widths hang on the few most extreme trials, which resamples often lack, and so come out
            // too small. Taking in the reflected interval allows for that bias.
            let widened = (low.min(2.0 * value - high).max(0.0), high.max(2.0 * value - low));
            estimate.interval = (fit.status == Status::Ok).then_some(widened);
        }
        Ok(refits)
    }

    /// The values of a free parameter that the likelihood does not rule out at 95%.
    fn profile(&self, name: &str) -> Option<(f64, f64)> {
        let Self { model, data, optimum } = *self;
        let parameters = model.parameters();
        let index = parameters.iter().position(|p| p.name == name && p.is_free())?;
        let margin = |coordinate: f64| {
            let mut bounds = parameters.map(|parameter| parameter.bounds);
            bounds[index] = (coordinate, coordinate);
            let tolerance = Tolerance::of(M::TOLERANCES.refit);
            let held = maximise_from(model, data, [optimum.at], &bounds, tolerance);
            // The root of the deviance is nearly straight, which suits the root finder.
            Z_95 - (2.0 * (optimum.value - held.value)).max(0.0).sqrt()
        };
        let end = |bound: f64| {
            let coordinate = crate::root(optimum.at[index], bound, 1e-6, margin).unwrap_or(bound);
            parameters[index].value(coordinate)
        };
        let (least, most) = parameters[index].bounds;
        Some((end(least), end(most)))
    }
}
