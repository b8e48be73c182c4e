//! Psychometric functions for temporal bisection.
//!
//! P(long | t) = lapse/2 + (1 − lapse)·F(t), where F is a [`Shape`]. The bisection point is where F
//! is ½, the difference limen is half the distance from where it is ¼ to where it is ¾, and the Weber
//! ratio is the limen over the point. One subject's intervals come from a parametric bootstrap.

mod columns;
mod counts;
mod curve;
mod following;
mod likelihood;
mod models;
mod planning;
mod starts;
mod wording;

use std::sync::Arc;

use dopatime_infer::population::{Design, Population};
use dopatime_tasks::data::{Given, Keyword, KeywordKind, Keywords, Observations};

pub use self::counts::Counts;
pub use self::curve::{Curve, Lapse, MAX_LAPSE};
pub use self::likelihood::Psychometric;
pub use self::models::Shape;
use crate::registry::fit_each;
use crate::{Analysis, CurveKind, Effort, Fit, FitError, FitTask, Fitter, PopulationOf};

const LAPSE: Keyword = Keyword {
    name: "lapse",
    kind: KeywordKind::NumberOrText,
    placeholder: "RATE",
    help: "The share of answers that are guesses, or free to fit it within 0 to 0.3 (default: free)",
};

pub(crate) static FIT: FitTask = FitTask {
    name: "bisection",
    title: "Temporal bisection",
    about: "Psychometric functions, from single trials or counts",
    example: "dopatime fit bisection fixtures/data/bisection.csv --duration ms --response key --subject id --by drug",
    definitions: "P(long) is lapse/2 + (1 − lapse)·F. The bisection point is where F is ½. The difference limen is half \
                  the distance from where F is ¼ to where it is ¾, and the Weber ratio is the limen over the point. \
                  Intervals are 95%, from a parametric bootstrap. A small p_fit means a poor fit.",
    layout: columns::LAYOUT,
    settings: &[LAPSE],
    models: Shape::NAMES,
    default_models: 1,
    wording: wording::WORDING,
    curve: CurveKind::Proportion,
    population: PopulationOf::Trials,
    own_tables: &[],
    trial_table: None,
    planning: &planning::BisectionPlanning,
    build: |named, settings, _| {
        let shapes = Shape::each_named(FIT.or_default(named))?;
        Ok(Arc::new(Models { shapes, lapse: lapse(settings)? }))
    },
};

/// The lapse rate that `settings` ask for.
fn lapse(settings: &Keywords) -> Result<Lapse, FitError> {
    match settings.get(&LAPSE) {
        None => Ok(Lapse::Free),
        Some(Given::Number(rate)) => Lapse::Fixed(*rate).check(),
        Some(Given::Text(_) | Given::List(_)) => settings.list(&LAPSE).join(",").parse(),
    }
}

struct Models {
    shapes: Vec<Shape>,
    lapse: Lapse,
}

impl Fitter for Models {
    fn models(&self) -> Vec<&str> {
        self.shapes.iter().map(|shape| shape.name()).collect()
    }

    fn analyse(&self, observations: &Observations, effort: &Effort) -> Result<Analysis, FitError> {
        let counts = Counts::try_from(observations)?;
        let models =
            self.shapes.iter().map(|&shape| Psychometric::new(shape, self.lapse, [&counts]));
        let models: Vec<_> = models.collect::<Result<_, _>>()?;
        Ok(Analysis::new(fit_each(&models, &counts, effort)?, counts.observed()))
    }

    fn populations(
        &self,
        model: usize,
        cells: &[&Analysis],
        design: &Arc<Design>,
        effort: &Effort,
    ) -> Result<Vec<Population>, FitError> {
        let counts: Vec<_> =
            cells.iter().map(|cell| Counts::for_population(&cell.observed)).collect();
        let model = Psychometric::new(self.shapes[model], self.lapse, &counts)?;
        Ok(vec![Population::fit(model, counts, design.clone(), effort)?])
    }
}

impl Counts {
    /// Fits one model.
    pub fn fit(&self, shape: Shape, lapse: Lapse, effort: &Effort) -> Result<Fit, FitError> {
        Ok(dopatime_infer::fit(&Psychometric::new(shape, lapse, [self])?, self, effort)?)
    }
}
