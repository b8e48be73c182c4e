//! The analysis of one set of trials.

use std::sync::Arc;

use dopatime_infer::population::{Design, Population};
use dopatime_tasks::data::{Observations, Trials};

use super::bins::Bins;
use super::likelihood::MeanCurve;
use super::measures::{MEANS, measures};
use super::models::Shape;
use super::population;
use super::runs::{first_trials, raster};
use super::simulation::simulate;
use super::timed::{self, TimedAt};
use super::widening::widen;
use crate::registry::fit_each;
use crate::{Analysis, Detail, Effort, Fit, FitError, Fitter, TrialRows};

/// How trials are analysed, whatever the shapes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Method {
    /// The width of the mean curve's bins, if it is not a 240th of a trial.
    pub bin: Option<f64>,
    /// Which trials the measures are of.
    pub timed_at: TimedAt,
}

/// Fits each of `shapes` to the mean curve of all the trials, and sums up the runs of the timed ones.
/// With [`Detail::Curve`], the single trials of a fitted accumulator are simulated and summed up too.
pub fn analyse(
    trials: &Trials,
    shapes: &[Shape],
    method: Method,
    effort: &Effort,
) -> Result<Analysis, FitError> {
    let bins = Bins::new(trials, method.bin)?;
    let mut analysis = Analysis::new(bins.fit_each(shapes, effort)?, bins.observed());
    analysis.interval = trials.interval();
    analysis.measures = measures(trials, method.timed_at, effort)?;
    for fit in &mut analysis.fits {
        let means = MEANS.iter().filter_map(|name| analysis.measures.estimate(name));
        fit.estimates.extend(means.cloned());
    }
    if effort.detail >= Detail::Curve
        && let Some(place) = shapes.iter().position(|&shape| shape == Shape::Accumulator)
        && let Some(simulated) = simulate(&analysis.fits[place], trials, effort)?
    {
        analysis.simulated = Some(measures(&simulated, method.timed_at, &Effort::minimal())?);
    }
    analysis.raster = (effort.detail == Detail::Figure).then(|| raster(first_trials(trials)));
    Ok(analysis)
}

impl Bins {
    /// Fits rate(t) = base + ramp·t + gain·shape(t). Intervals come from resampling trials.
    pub fn fit(&self, shape: Shape, effort: &Effort) -> Result<Fit, FitError> {
        Ok(self.fit_each(&[shape], effort)?.remove(0))
    }

    fn fit_each(&self, shapes: &[Shape], effort: &Effort) -> Result<Vec<Fit>, FitError> {
        let models: Vec<_> = shapes.iter().map(|&shape| MeanCurve::new(self, shape)).collect();
        let mut fits = fit_each(&models, &self.whole, effort)?;
        fits.iter_mut().for_each(|fit| widen(fit, self));
        Ok(fits)
    }
}

pub(super) struct PeakFitter {
    pub shapes: Vec<Shape>,
    pub method: Method,
}

impl Fitter for PeakFitter {
    fn models(&self) -> Vec<&str> {
        self.shapes.iter().map(|shape| shape.name()).collect()
    }

    fn analyse(&self, observations: &Observations, effort: &Effort) -> Result<Analysis, FitError> {
        let Observations::Times { trials, .. } = observations else {
            return Err(FitError::ForeignData);
        };
        analyse(trials, &self.shapes, self.method, effort)
    }

    fn trial_rows(
        &self,
        observations: &Observations,
        rows: &mut TrialRows,
    ) -> Result<(), FitError> {
        timed::trial_rows(observations, self.method.timed_at, rows)
    }

    fn populations(
        &self,
        model: usize,
        cells: &[&Analysis],
        design: &Arc<Design>,
        effort: &Effort,
    ) -> Result<Vec<Population>, FitError> {
        population::of_curve(self.shapes[model], model, cells, design, effort)
    }

    fn measure_populations(
        &self,
        cells: &[&Analysis],
        design: &Arc<Design>,
        effort: &Effort,
    ) -> Result<Vec<Population>, FitError> {
        population::of_measures(cells, design, effort)
    }

    fn notes(&self, analyses: &[Analysis]) -> Vec<String> {
        let timed: u64 = analyses.iter().map(|set| set.measures.trials).sum();
        let untimed: u64 = analyses.iter().map(|set| set.measures.untimed).sum();
        let note = format!(
            "{untimed} of {} trials with a run are not timed, and are left out of starts, stops and their \
             correlations; see --timed-at",
            timed + untimed
        );
        Vec::from_iter((untimed > 0).then_some(note))
    }
}
