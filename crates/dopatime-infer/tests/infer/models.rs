//! Two small models.

use dopatime_infer::math::{Stream, logistic};
use dopatime_infer::{Likelihood, Link, Parameter, Score, Summary, log_term};
use rand::RngExt;
use rand_distr::{Binomial, StandardNormal};

/// One normal observation of `level`, whose standard error is known.
pub struct Normal {
    pub se: f64,
}

impl Likelihood<1> for Normal {
    type Data = f64;

    fn parameters(&self) -> [Parameter; 1] {
        [Parameter::new("level", Link::Identity, (-100.0, 100.0))]
    }

    fn score(&self, [level]: [f64; 1], observed: &f64) -> Score<1> {
        let z = (observed - level) / self.se;
        let value = -0.5 * z * z - (self.se * std::f64::consts::TAU.sqrt()).ln();
        Score { value, gradient: [z / self.se], information: [[self.se.powi(-2)]] }
    }

    fn starts(&self, observed: &f64) -> Vec<[f64; 1]> {
        vec![[*observed]]
    }

    fn generator(&self, [level]: [f64; 1], _: &f64) -> impl Fn(&mut Stream) -> f64 + Sync {
        move |rng| level + self.se * rng.sample::<f64, _>(StandardNormal)
    }
}

/// Hits in `TRIALS` at each of three doses, with the log odds `bias` + `gain`·dose. The gain has a floor.
pub struct Logistic;

pub const TRIALS: f64 = 12.0;

impl Likelihood<2> for Logistic {
    type Data = [f64; 3];

    fn parameters(&self) -> [Parameter; 2] {
        [
            Parameter::new("bias", Link::Identity, (-20.0, 20.0)),
            Parameter::new("gain", Link::Floor, (0.0, 20.0)),
        ]
    }

    fn score(&self, [bias, gain]: [f64; 2], hits: &[f64; 3]) -> Score<2> {
        let mut score = Score::ZERO;
        for (dose, &hits) in (0..).map(f64::from).zip(hits) {
            let p = logistic(bias + gain * dose);
            score.value += log_term(hits, p) + log_term(TRIALS - hits, 1.0 - p);
            score.add(hits - TRIALS * p, TRIALS * p * (1.0 - p), [1.0, dose]);
        }
        score
    }

    fn starts(&self, _: &[f64; 3]) -> Vec<[f64; 2]> {
        vec![[0.0, 0.5]]
    }

    fn generator(
        &self,
        [bias, gain]: [f64; 2],
        _: &[f64; 3],
    ) -> impl Fn(&mut Stream) -> [f64; 3] + Sync {
        move |rng| {
            let hits =
                |dose: f64| Binomial::new(TRIALS as u64, logistic(bias + gain * dose)).unwrap();
            [0.0, 1.0, 2.0].map(|dose| rng.sample(hits(dose)) as f64)
        }
    }

    fn summaries(&self, group: &[&[f64; 3]]) -> Vec<Summary> {
        let trials = TRIALS * group.len() as f64;
        let summary = |dose: usize| Summary {
            name: format!("the share at dose {dose}"),
            value: Some(group.iter().map(|hits| hits[dose]).sum::<f64>() / trials),
            x: Some(dose as f64),
            trials,
        };
        (0..3).map(summary).collect()
    }
}
