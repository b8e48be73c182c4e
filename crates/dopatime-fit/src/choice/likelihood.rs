//! The likelihood of a subject's choices among varied offers.

use dopatime_infer::stats::Moments;
use dopatime_infer::{
    Intervals, Likelihood, Link, Observed, Optimum, Parameter, Score, SingleFit, Status, Summary,
    Term, Verdict,
};
use dopatime_math::Stream;

use super::chooser::Chooser;
use super::models::Shape;
use super::offers::{Choices, Offer, Offered};
use crate::interpolation;
use crate::registry::likeliest_first;
use crate::successes::Successes;

/// The logs of the rate and the brittleness are searched this far either side of their priors' centres.
const SEARCHED: f64 = 8.0;
/// The prior's brittleness, when rewards are counted in typical large rewards.
const USUAL_BRITTLENESS: f64 = 8.0;
/// A model must beat a constant chance by this much in log-likelihood, as 1 random subject in 20 does.
const RELIABLE: f64 = 1.92;
/// A log-likelihood above this leaves no choice to chance.
const FLAWLESS: f64 = -1e-3;
/// The searches for one subject's maximum.
const SEARCHES: usize = 4;

/// Whether `action_bias` is fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bias {
    /// It is 0.
    None,
    /// It is fitted.
    Free,
}

/// A model of delay choice. Its coordinates are ln `discount_rate`, ln `brittleness` and
/// `relative_bias`, which is `action_bias` over the typical large reward.
#[derive(Clone, Debug)]
pub struct Discounting {
    shape: Shape,
    bias: Bias,
    pub(super) typical_reward: f64,
    typical_delay: f64,
}

/// The geometric mean of one `part` of the offers, where it is above 0. It is 1 if it never is.
fn typical(offers: &[Offer], part: fn(&Offer) -> f64) -> f64 {
    let logs: Moments = offers.iter().map(part).filter(|&size| size > 0.0).map(f64::ln).collect();
    logs.mean.exp()
}

impl Discounting {
    /// The model for these `subjects`, whose offers set its ranges and priors.
    pub fn new<'a>(
        shape: Shape,
        bias: Bias,
        subjects: impl IntoIterator<Item = &'a Choices>,
    ) -> Self {
        let rows = subjects.into_iter().flat_map(Choices::rows);
        let offers: Vec<Offer> = rows.map(|row| row.offer).collect();
        Self {
            shape,
            bias,
            typical_reward: typical(&offers, |offer| offer.large_reward.max(offer.small_reward)),
            typical_delay: typical(&offers, |offer| offer.large_delay.max(offer.small_delay)),
        }
    }

    fn chooser(&self, [log_rate, log_brittleness, relative_bias]: [f64; 3]) -> Chooser {
        Chooser {
            discount_rate: log_rate.exp(),
            brittleness: log_brittleness.exp(),
            action_bias: relative_bias * self.typical_reward,
        }
    }

    /// The chance of a large choice at each offer.
    fn chances(&self, at: [f64; 3], choices: &Choices) -> Vec<f64> {
        self.chooser(at).chances(self.shape, &choices.offers)
    }
}

impl Likelihood<3> for Discounting {
    type Data = Choices;

    fn parameters(&self) -> [Parameter; 3] {
        let logarithmic = |name, usual: f64, scale| {
            let centre = usual.ln();
            let bounds = (centre - SEARCHED, centre + SEARCHED);
            Parameter { name, link: Link::Log, bounds, centre, scale }
        };
        let name = "relative_bias";
        [
            logarithmic("discount_rate", self.shape.halved_at() / self.typical_delay, 1.5),
            logarithmic("brittleness", USUAL_BRITTLENESS / self.typical_reward, 1.0),
            match self.bias {
                Bias::None => Parameter::fixed(name, 0.0),
                Bias::Free => {
                    Parameter { scale: 0.25, ..Parameter::new(name, Link::Identity, (-3.0, 3.0)) }
                }
            },
        ]
    }

    fn score(&self, at: [f64; 3], choices: &Choices) -> Score<3> {
        self.chooser(at).score(self.shape, self.typical_reward, choices)
    }

    fn starts(&self, choices: &Choices) -> Vec<[f64; 3]> {
        let [rate, brittleness, _] = self.parameters();
        let mut grid = Vec::new();
        for step in -5..=5 {
            for shift in [-1.5, 0.5] {
                grid.push([rate.centre + f64::from(step), brittleness.centre + shift, 0.0]);
            }
        }
        let mut starts = likeliest_first(self, grid, choices);
        starts.truncate(SEARCHES);
        starts
    }

    fn generator(&self, at: [f64; 3], like: &Choices) -> impl Fn(&mut Stream) -> Choices + Sync {
        let offers = like.rows().zip(self.chances(at, like));
        let larges: Vec<_> =
            offers.map(|(row, chance)| Successes::new(row.count.total as u64, chance)).collect();
        move |rng| like.with_large(larges.iter().map(|large| large.draw(rng)))
    }

    fn estimate_names(&self) -> Vec<&'static str> {
        let mut names = vec!["discount_rate", "half_life", "brittleness"];
        names.extend((self.bias == Bias::Free).then_some("action_bias"));
        names
    }

    fn estimates(&self, at: [f64; 3]) -> Vec<Option<f64>> {
        let Chooser { discount_rate, brittleness, action_bias } = self.chooser(at);
        let mut values = vec![discount_rate, self.shape.halved_at() / discount_rate, brittleness];
        values.extend((self.bias == Bias::Free).then_some(action_bias));
        values.into_iter().map(Some).collect()
    }

    fn terms(&self, at: [f64; 3], choices: &Choices) -> Vec<Term> {
        let offers = choices.rows().zip(self.chances(at, choices));
        offers.flat_map(|(row, chance)| row.count.terms(chance)).collect()
    }

    fn expected(&self, at: [f64; 3], choices: &Choices, xs: &[f64]) -> Option<Vec<f64>> {
        Some(xs.iter().copied().map(self.curve(at, choices)).collect())
    }

    fn summaries(&self, group: &[&Choices]) -> Vec<Summary> {
        Choices::summaries(group)
    }
}

impl SingleFit<3> for Discounting {
    const INTERVALS: Intervals = Intervals::Parametric;

    fn name(&self) -> &str {
        self.shape.name()
    }

    fn trials(&self, choices: &Choices) -> u64 {
        choices.count().total as u64
    }

    fn observed(&self, choices: &Choices) -> Vec<Observed> {
        choices.observed()
    }

    /// The expected choices, pooled just as the real ones are.
    fn curve(&self, at: [f64; 3], choices: &Choices) -> impl Fn(f64) -> f64 {
        let offers = choices.rows().zip(self.chances(at, choices));
        let expected = choices.with_large(offers.map(|(row, chance)| row.count.total * chance));
        let points = expected.observed().into_iter();
        interpolation::through(points.map(|point| (point.x, point.value)).collect())
    }

    fn screen(&self, choices: &Choices) -> Option<Status> {
        let count = choices.count();
        let unidentified =
            |reason: &str| Status::Unidentified(vec!["discount_rate".into()], reason.into());
        let has_waits = |row: Offered| row.offer.large_delay != row.offer.small_delay;
        let offers = choices.rows().len();
        if offers == 0 {
            Some(Status::Unusable("no trials".into()))
        } else if offers == 1 {
            Some(unidentified("one offer gives p_large, and no discount rate"))
        } else if count.small() == 0.0 {
            Some(Status::doubtful("all large: every choice is the same"))
        } else if count.large == 0.0 {
            Some(Status::doubtful("all small: every choice is the same"))
        } else if offers == 2 && self.bias == Bias::Free {
            Some(unidentified("two offers cannot give three parameters"))
        } else if !choices.rows().any(has_waits) {
            Some(unidentified("the two rewards always have the same delay"))
        } else {
            None
        }
    }

    fn judge(&self, optimum: &Optimum<3>, choices: &Choices) -> Verdict {
        let count = choices.count();
        if optimum.value > FLAWLESS {
            let mut estimates = self.estimates(optimum.at);
            // The rate and the half-life are at least within the step.
            estimates.truncate(2);
            let reason = "step: the choices are too consistent for these offers to measure";
            return Verdict::Limit {
                log_likelihood: 0.0,
                estimates,
                status: Status::doubtful(reason),
            };
        }
        let constant = count.log_likelihood(count.share(), 1.0 - count.share());
        let on_bound = self.parameters().into_iter().zip(optimum.at).find(|(parameter, at)| {
            parameter.is_free() && (*at == parameter.bounds.0 || *at == parameter.bounds.1)
        });
        Verdict::Fitted(match on_bound {
            _ if optimum.value < constant + RELIABLE => Status::doubtful(
                "random: the choices do not follow the offers as the model has them",
            ),
            Some((parameter, _)) => Status::on_bound(parameter.name),
            None => Status::Ok,
        })
    }

    /// Few choices tend to look surer than they are, and a bootstrap from those is falsely certain.
    fn is_profiled(&self, name: &str) -> bool {
        ["discount_rate", "brittleness"].contains(&name)
    }
}
