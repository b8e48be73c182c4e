//! The share of large choices, which is all that the classic task with one offer measures.

use dopatime_infer::stats::Z_95;
use dopatime_infer::{
    Effort, Estimate, LEAST_EXPECTED, Likelihood, Link, Parameter, Score, Term, log_term,
};
use dopatime_math::Stream;

use super::offers::Count;
use crate::successes::Successes;

/// Many children always wait, so the prior is wide.
const P_LARGE: Parameter =
    Parameter { name: "p_large", link: Link::Logit, bounds: (0.0, 1.0), centre: 0.0, scale: 1.5 };

/// One subject's share, with Wilson's interval if `effort` asks for intervals.
pub(super) fn estimate(count: Count, effort: &Effort) -> Estimate {
    let added = Z_95 * Z_95;
    let centre = (count.large + added / 2.0) / (count.total + added);
    let variance = count.large * count.small() / count.total + added / 4.0;
    let reach = Z_95 * variance.sqrt() / (count.total + added);
    let low = if count.large > 0.0 { centre - reach } else { 0.0 };
    let high = if count.small() > 0.0 { centre + reach } else { 1.0 };
    let interval = (effort.resamples > 0 && count.total > 0.0).then_some((low, high));
    Estimate { interval, ..Estimate::new(P_LARGE.name, count.share()) }
}

impl Count {
    /// Its log-likelihood, given the chances of each choice.
    #[inline]
    pub fn log_likelihood(self, p_large: f64, p_small: f64) -> f64 {
        log_term(self.large, p_large) + log_term(self.small(), p_small)
    }

    /// The same, by trial.
    pub fn terms(self, p_large: f64) -> [Term; 2] {
        [(self.large, p_large), (self.small(), 1.0 - p_large)].map(|(count, chance)| Term {
            log_likelihood: log_term(1.0, chance),
            count: count as u64,
        })
    }
}

/// A subject who takes the large reward with the same chance on every trial.
pub(super) struct Share;

impl Likelihood<1> for Share {
    type Data = Count;

    fn parameters(&self) -> [Parameter; 1] {
        [P_LARGE]
    }

    fn score(&self, [p_large]: [f64; 1], count: &Count) -> Score<1> {
        let variance = (p_large * (1.0 - p_large)).max(LEAST_EXPECTED);
        Score {
            value: count.log_likelihood(p_large, 1.0 - p_large),
            gradient: [(count.large - count.total * p_large) / variance],
            information: [[count.total / variance]],
        }
    }

    fn starts(&self, count: &Count) -> Vec<[f64; 1]> {
        vec![[(count.large + 0.5) / (count.total + 1.0)]]
    }

    fn generator(&self, [p_large]: [f64; 1], like: &Count) -> impl Fn(&mut Stream) -> Count + Sync {
        let large = Successes::new(like.total as u64, p_large);
        move |rng| Count { large: large.draw(rng), ..*like }
    }

    fn terms(&self, [p_large]: [f64; 1], count: &Count) -> Vec<Term> {
        count.terms(p_large).into()
    }
}
