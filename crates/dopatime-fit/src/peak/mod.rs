//! The peak procedure: single trials' starts and stops, and the mean response curve.
//!
//! ```
//! use dopatime_fit::Effort;
//! use dopatime_fit::peak::{Bins, Shape, Trials};
//!
//! // Synthetic trials of 90 s, with a burst of responses around 30 s.
//! let mut trials = Trials::default();
//! for shift in -10..=10 {
//!     trials.begin(90.0)?;
//!     (-20..=20).for_each(|i| _ = trials.respond(30.0 + 0.71 * f64::from(shift) + 0.37 * f64::from(i)));
//! }
//! let fit = Bins::new(&trials, None)?.fit(Shape::Gaussian, &Effort::minimal())?;
//! assert!((fit.value("peak_time").unwrap() - 30.0).abs() < 0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bins;
mod columns;
mod likelihood;
mod measures;
mod models;
mod planning;
mod runs;
mod starts;
mod superimposition;

use std::sync::Arc;

use dopatime_infer::Link;
use dopatime_infer::population::{Design, Population};
use dopatime_tasks::Axis;
pub use dopatime_tasks::data::Trials;
use dopatime_tasks::data::{Keyword, KeywordKind, Observations};

pub use self::bins::Bins;
use self::likelihood::MeanCurve;
pub(crate) use self::measures::CORRELATIONS;
pub use self::measures::measures;
pub use self::models::Shape;
pub(crate) use self::runs::raster;
pub use self::runs::{MEASURES, Run, runs};
pub use self::superimposition::{aligned, eta_squared};
use crate::registry::fit_each;
use crate::{Analysis, CurveKind, Detail, Effort, Fit, FitError, FitTask, Fitter, PopulationOf};

const BIN: Keyword = Keyword {
    name: "bin",
    kind: KeywordKind::Number,
    placeholder: "SECONDS",
    help: "The width of the mean curve's bins, in the unit of the times (default: a 240th of a trial)",
};

pub(crate) static FIT: FitTask = FitTask {
    name: "peak",
    title: "Peak procedure",
    about: "Single trials' starts and stops, and the mean response curve",
    example: "dopatime simulate peak --set trials=100 --table responses | dopatime fit peak -",
    definitions: "The mean rate is base + ramp·t + a peak. peak_time and width, which is at half height, are the peak's own. \
                  A trial's start and stop bound the run with the most responses beyond the trial's mean rate. Intervals \
                  are 95%, from resampling trials. Responses within a trial are not independent, so AIC alone is falsely certain.",
    layout: columns::LAYOUT,
    settings: &[BIN],
    models: Shape::NAMES,
    default_models: 2,
    axes: [
        Axis { column: "time", label: "Time in trial (the data's unit)" },
        Axis { column: "rate", label: "Responses per unit of time" },
    ],
    curve: CurveKind::Rate,
    population: PopulationOf::Estimates,
    own_tables: &[measures::CORRELATION_TABLE, superimposition::TABLE],
    trial_table: Some(runs::TRIAL_TABLE),
    planning: &planning::PeakPlanning,
    build: |named, settings, _| {
        let shapes = FIT.or_default(named).iter().map(|name| Shape::named(name));
        Ok(Arc::new(Models {
            shapes: shapes.collect::<Result<_, _>>()?,
            bin: settings.number(&BIN),
        }))
    },
};

struct Models {
    shapes: Vec<Shape>,
    bin: Option<f64>,
}

impl Fitter for Models {
    fn models(&self) -> Vec<&str> {
        self.shapes.iter().map(|shape| shape.name()).collect()
    }

    fn analyse(&self, observations: &Observations, effort: &Effort) -> Result<Analysis, FitError> {
        let Observations::Times { trials, .. } = observations else {
            return Err(FitError::ForeignData);
        };
        analyse(trials, &self.shapes, self.bin, effort)
    }

    fn populations(
        &self,
        model: usize,
        cells: &[&Analysis],
        design: &Arc<Design>,
        effort: &Effort,
    ) -> Result<Vec<Population>, FitError> {
        let fits = cells.iter().map(|cell| cell.fits.get(model).ok_or(FitError::ForeignData));
        let fits: Vec<&Fit> = fits.collect::<Result<_, _>>()?;
        let mut populations = Vec::new();
        for name in
            likelihood::estimate_names(self.shapes[model]).into_iter().chain(measures::MEANS)
        {
            let estimates: Vec<_> = fits.iter().map(|fit| fit.estimate(name)).collect();
            // A base and a ramp of 0 are ordinary.
            let link = if ["base", "ramp"].contains(&name) { Link::Floor } else { Link::Log };
            populations.extend(Population::of_estimates(
                name,
                link,
                &estimates,
                design.clone(),
                effort,
            )?);
        }
        Ok(populations)
    }
}

/// Fits each of `shapes` to counts in bins of this `width`, and sums up the trials' runs.
pub fn analyse(
    trials: &Trials,
    shapes: &[Shape],
    width: Option<f64>,
    effort: &Effort,
) -> Result<Analysis, FitError> {
    let bins = Bins::new(trials, width)?;
    let models: Vec<_> = shapes.iter().map(|&shape| MeanCurve::new(&bins, shape)).collect();
    let mut fits = fit_each(&models, &bins.whole, effort)?;
    let measures = measures(trials, effort)?;
    for fit in &mut fits {
        fit.estimates.extend_from_slice(&measures.estimates[..MEASURES.len()]);
    }
    let raster = (effort.detail == Detail::Figure).then(|| raster(runs::first_trials(trials)));
    Ok(Analysis { measures, raster, ..Analysis::new(fits, bins.observed()) })
}

impl Bins {
    /// Fits rate(t) = base + ramp·t + gain·shape(t). Intervals come from resampling trials.
    pub fn fit(&self, shape: Shape, effort: &Effort) -> Result<Fit, FitError> {
        Ok(dopatime_infer::fit(&MeanCurve::new(self, shape), &self.whole, effort)?)
    }
}
