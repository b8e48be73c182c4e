//! Time reproduction: a subject sees a target duration, and makes one like it. It is an extension.
//!
//! The logarithm of a response is normal, with a mean and a variance that a [`Shape`] gives. With the
//! chance `lapse` it has nothing to do with the target, and may be anything.
//!
//! ```
//! use dopatime_fit::Effort;
//! use dopatime_fit::reproduction::{Reproductions, Shape};
//!
//! // Synthetic targets and responses, in the order of testing. The last is a lapse.
//! let trials = [(2.0, 1.7), (4.0, 3.1), (8.0, 6.6), (4.0, 3.4), (2.0, 1.5), (8.0, 6.1), (4.0, 900.0)];
//! let fit = Reproductions::new(trials)?.fit(Shape::Scalar, &Effort::minimal())?;
//! assert!((fit.value("gain").unwrap() - 0.8).abs() < 0.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod columns;
mod following;
mod likelihood;
mod measures;
mod models;
mod planning;
mod reproducer;
mod tables;
mod trials;
mod wording;

use std::sync::Arc;

use dopatime_infer::population::{Design, Population};
use dopatime_tasks::data::Observations;

pub use self::likelihood::LogNormal;
use self::measures::{KEEP, Keep};
pub use self::models::Shape;
pub use self::trials::Reproductions;
use crate::registry::fit_each;
use crate::{Analysis, CurveKind, Effort, Fit, FitError, FitTask, Fitter, PopulationOf, Status};

pub(crate) static FIT: FitTask = FitTask {
    name: "time-reproduction",
    title: "Time reproduction (an extension)",
    about: "Bias, precision and the pull of earlier targets, from single trials",
    example: "dopatime simulate time-reproduction --set memory_rate=0.5 --set trials=30 --table trials | dopatime fit time-reproduction -",
    definitions: "Responses are log-normal, but for a share of lapses. gain scales every response, and cv is the noise of \
                  producing one. Responses are pulled towards recent targets if memory_rate is below 1, and towards \
                  the middle target as sensory_cv grows. Intervals are 95%, from a parametric bootstrap or the \
                  profile likelihood.",
    layout: columns::LAYOUT,
    settings: &[KEEP],
    models: Shape::NAMES,
    default_models: Shape::NAMES.len(),
    wording: wording::WORDING,
    curve: CurveKind::Quantity,
    population: PopulationOf::Trials,
    own_tables: &[tables::TARGETS, tables::MEASURES],
    trial_table: None,
    planning: &planning::ReproductionPlanning,
    build: |named, settings, _| {
        let shapes = Shape::each_named(FIT.or_default(named))?;
        let keep = settings.text(&KEEP).map_or(Ok(Keep::USUAL), str::parse)?;
        Ok(Arc::new(Models { shapes, keep }))
    },
};

struct Models {
    shapes: Vec<Shape>,
    keep: Keep,
}

impl Fitter for Models {
    fn models(&self) -> Vec<&str> {
        self.shapes.iter().map(|shape| shape.name()).collect()
    }

    fn analyse(&self, observations: &Observations, effort: &Effort) -> Result<Analysis, FitError> {
        let Observations::Rows(rows) = observations else { return Err(FitError::ForeignData) };
        let trials = Reproductions::from_rows(rows)?;
        let models: Vec<_> = self.shapes.iter().map(|&shape| LogNormal::new(shape)).collect();
        Ok(Analysis {
            rows: rows.clone(),
            measures: measures::over_targets(rows, self.keep),
            ..Analysis::new(fit_each(&models, &trials, effort)?, trials.observed())
        })
    }

    fn populations(
        &self,
        model: usize,
        cells: &[&Analysis],
        design: &Arc<Design>,
        effort: &Effort,
    ) -> Result<Vec<Population>, FitError> {
        let trials = cells.iter().map(|cell| Reproductions::from_rows(&cell.rows));
        let trials = trials.collect::<Result<_, _>>()?;
        let model = LogNormal::new(self.shapes[model]);
        Ok(vec![Population::fit(model, trials, design.clone(), effort)?])
    }

    fn doubt(&self, model: usize, cells: &[&Analysis]) -> Option<Status> {
        let most_targets = cells.iter().map(|cell| cell.observed.len()).max()?;
        LogNormal::new(self.shapes[model]).doubt(most_targets)
    }

    fn notes(&self, analyses: &[Analysis]) -> Vec<String> {
        measures::notes(analyses, self.keep)
    }
}

impl Reproductions {
    /// Fits one model.
    pub fn fit(&self, shape: Shape, effort: &Effort) -> Result<Fit, FitError> {
        Ok(dopatime_infer::fit(&LogNormal::new(shape), self, effort)?)
    }
}
