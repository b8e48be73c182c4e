//! Delay choice: a subject takes a small reward soon, or a large one later.
//!
//! P(large) = logistic(`brittleness`·(large·W(large delay) − small·W(small delay) − `action_bias`)),
//! where W is a [`Shape`]. One offer alone gives only the share of large choices.
//!
//! ```
//! use dopatime_fit::Effort;
//! use dopatime_fit::choice::{Bias, Choices, Offer, Shape};
//!
//! // Synthetic choices between 1 now and 2 later, which are even after 20 days.
//! let offer = |large_delay| Offer { small_reward: 1.0, small_delay: 0.0, large_reward: 2.0, large_delay };
//! let choices = Choices::new([(offer(5.0), 37, 40), (offer(20.0), 20, 40), (offer(60.0), 4, 40)])?;
//! let fit = choices.fit(Shape::Hyperbolic, Bias::None, &Effort::minimal())?;
//! assert!((fit.value("half_life").unwrap() - 20.0).abs() < 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chooser;
mod columns;
mod following;
mod likelihood;
mod models;
mod offers;
mod planning;
mod share;
mod wording;

use std::sync::Arc;

use dopatime_infer::population::{Design, Population};
use dopatime_tasks::data::{Keyword, KeywordKind, Observations};
use dopatime_tasks::find_name;

pub use self::likelihood::{Bias, Discounting};
pub use self::models::Shape;
pub use self::offers::{Choices, Offer};
use self::share::Share;
use crate::registry::fit_each;
use crate::{Analysis, CurveKind, Effort, Fit, FitError, FitTask, Fitter, PopulationOf};

const FREE: Keyword = Keyword {
    name: "free",
    kind: KeywordKind::List,
    placeholder: "action_bias",
    help: "Also fit action_bias, a liking for the small reward whatever the offer (default: it is 0)",
};

pub(crate) static FIT: FitTask = FitTask {
    name: "choice-delay",
    title: "Delay choice",
    about: "Discounting, from choices between a small early and a large late reward",
    example: "dopatime fit choice-delay fixtures/data/choice-delay.csv --subject subject --small-reward 10 --small-delay 0",
    definitions: "A reward's value falls with its delay at the discount_rate, and is halved after the half_life. \
                  brittleness is how surely the greater value is chosen, per unit of reward. p_large is the share of \
                  choices of the large reward. Intervals are 95%, from the profile likelihood or a parametric \
                  bootstrap, and Wilson's for p_large.",
    layout: columns::LAYOUT,
    settings: &[FREE],
    models: Shape::NAMES,
    default_models: Shape::NAMES.len(),
    wording: wording::WORDING,
    curve: CurveKind::Proportion,
    population: PopulationOf::Trials,
    own_tables: &[],
    trial_table: None,
    planning: &planning::ChoicePlanning,
    build: |named, settings, _| {
        let shapes = Shape::each_named(FIT.or_default(named))?;
        let mut bias = Bias::None;
        for name in settings.list(&FREE) {
            find_name("parameter to free", name, ["action_bias"].into_iter())?;
            bias = Bias::Free;
        }
        Ok(Arc::new(Models { shapes, bias }))
    },
};

struct Models {
    shapes: Vec<Shape>,
    bias: Bias,
}

/// Whether this is the classic task, in which nobody has more than one offer.
fn is_classic<'a>(sets: impl IntoIterator<Item = &'a Analysis>) -> bool {
    sets.into_iter().all(|set| {
        let answered = set.rows.iter().filter(|row| row.response.is_some() && row.trials > 0);
        let mut offers = answered.map(|row| &row.variables);
        offers.next().is_none_or(|first| offers.all(|offer| offer == first))
    })
}

fn choices_of<'a>(sets: impl IntoIterator<Item = &'a Analysis>) -> Result<Vec<Choices>, FitError> {
    sets.into_iter().map(|set| Choices::from_rows(&set.rows)).collect()
}

/// Gives the half-life the interval that goes with the discount rate's.
fn match_half_life(fit: &mut Fit, shape: Shape) {
    let rates = fit.estimate("discount_rate").and_then(|rate| rate.interval);
    if let Some(half_life) = fit.estimates.iter_mut().find(|own| own.name == "half_life") {
        half_life.interval =
            rates.map(|(low, high)| (shape.halved_at() / high, shape.halved_at() / low));
    }
}

impl Fitter for Models {
    fn models(&self) -> Vec<&str> {
        self.shapes.iter().map(|shape| shape.name()).collect()
    }

    fn analyse(&self, observations: &Observations, effort: &Effort) -> Result<Analysis, FitError> {
        let Observations::Rows(rows) = observations else { return Err(FitError::ForeignData) };
        let choices = Choices::from_rows(rows)?;
        let model = |&shape| Discounting::new(shape, self.bias, [&choices]);
        let mut fits = fit_each(&Vec::from_iter(self.shapes.iter().map(model)), &choices, effort)?;
        for (fit, &shape) in fits.iter_mut().zip(&self.shapes) {
            match_half_life(fit, shape);
            fit.estimates.push(share::estimate(choices.count(), effort));
        }
        Ok(Analysis { rows: rows.clone(), ..Analysis::new(fits, choices.observed()) })
    }

    fn populations(
        &self,
        model: usize,
        cells: &[&Analysis],
        design: &Arc<Design>,
        effort: &Effort,
    ) -> Result<Vec<Population>, FitError> {
        let choices = choices_of(cells.iter().copied())?;
        let population = if is_classic(cells.iter().copied()) {
            let counts = choices.iter().map(Choices::count).collect();
            Population::fit(Share, counts, design.clone(), effort)?
        } else {
            let model = Discounting::new(self.shapes[model], self.bias, &choices);
            Population::fit(model, choices, design.clone(), effort)?
        };
        Ok(vec![population])
    }

    fn notes(&self, analyses: &[Analysis]) -> Vec<String> {
        let note = "each set has one offer, which measures p_large and cannot give a discount rate or tell \
                    the models apart; that takes varied rewards or delays";
        Vec::from_iter(is_classic(analyses).then(|| note.into()))
    }
}

impl Choices {
    /// Fits one model.
    pub fn fit(&self, shape: Shape, bias: Bias, effort: &Effort) -> Result<Fit, FitError> {
        let mut fit = dopatime_infer::fit(&Discounting::new(shape, bias, [self]), self, effort)?;
        match_half_life(&mut fit, shape);
        Ok(fit)
    }
}
