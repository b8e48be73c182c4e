//! The likelihood of a subject's responses.

use std::f64::consts::TAU;

use dopatime_infer::stats::{Moments, Sample};
use dopatime_infer::{
    Intervals, LEAST_EXPECTED, Likelihood, Link, Observed, Optimum, Parameter, Score, SingleFit,
    Status, Summary, Term, Verdict,
};
use dopatime_math::Stream;
use rand::RngExt;
use rand_distr::Cauchy;

use super::models::{Model, Prediction, Shape, with_model};
use super::trials::{Reproductions, Response};
use crate::interpolation;
use crate::registry::likeliest_first;

/// The gain is searched from this many times less than 1 to as many times more.
const GAINS: f64 = 50.0;
/// A median response so many times shorter or longer than its target is in another unit.
const OTHER_UNIT: f64 = 20.0;
/// The range of `cv` that is searched.
const CVS: (f64, f64) = (0.01, 2.0);
/// A subject is fitted alone only with this many responses.
const FEWEST_RESPONSES: u64 = 6;
/// The quartiles of a normal distribution are this many SDs apart.
const QUARTILE_RANGE: f64 = 1.349;

const LAPSE: Parameter =
    Parameter { name: "lapse", link: Link::Logit, bounds: (0.0, 0.3), centre: -2.5, scale: 1.0 };

/// A model of reproduction. Its coordinates are ln `gain`, ln `cv`, the shape's own parameter
/// (`memory_rate`, or ln `sensory_cv`) and `lapse`.
#[derive(Clone, Debug)]
pub struct LogNormal {
    shape: Shape,
    pull: Parameter,
}

/// A response's density, on the scale of ln r.
struct Density {
    /// ln r less its mean.
    miss: f64,
    precision: f64,
    /// If the trial is no lapse.
    attentive: f64,
    overall: f64,
}

impl Density {
    #[inline(always)]
    fn new(response: Response, prediction: Prediction, log_gain: f64, lapse: f64) -> Self {
        let miss = response.log - log_gain - prediction.mean.value;
        let precision = prediction.variance.value.recip();
        let attentive = (precision / TAU).sqrt() * (-0.5 * miss * miss * precision).exp();
        let overall = (1.0 - lapse) * attentive + lapse * response.lapse_density;
        Self { miss, precision, attentive, overall: overall.max(LEAST_EXPECTED) }
    }
}

/// It is inlined so that callers who need no information, or no gradient, do not pay for them.
#[inline(always)]
fn score<M: Model>([log_gain, log_cv, pull, lapse]: [f64; 4], trials: &Reproductions) -> Score<4> {
    let mut model = M::new(log_cv.exp(), pull, &trials.schedule);
    let mut score = Score { value: -trials.log_sum, ..Score::ZERO };
    // Densities are multiplied for as long as that is safe, which saves most of the logarithms.
    let mut product = 1.0;
    for (shown, &response) in trials.schedule.shown.iter().zip(&trials.responses) {
        let prediction = model.see(shown);
        let Some(response) = response else { continue };
        let Density { miss, precision, attentive, overall } =
            Density::new(response, prediction, log_gain, lapse);
        product *= overall;
        if !(LEAST_EXPECTED..=1e140).contains(&product) {
            score.value += product.ln();
            product = 1.0;
        }

        // A trial tells of the mean and the variance as far as it is likely to be no lapse.
        let Prediction { mean, variance } = prediction;
        let per_overall = overall.recip();
        let weight = (1.0 - lapse) * attentive * per_overall * precision;
        score.add(weight * miss, weight, [1.0, mean.by_cv, mean.by_pull, 0.0]);
        score.add(
            weight * (miss * miss * precision - 1.0) / 2.0,
            weight * precision / 2.0,
            [0.0, variance.by_cv, variance.by_pull, 0.0],
        );
        let by_lapse = (response.lapse_density - attentive) * per_overall;
        score.gradient[3] += by_lapse;
        score.information[3][3] += by_lapse * by_lapse;
    }
    score.value += product.ln();
    score
}

fn generate<M: Model>(
    [log_gain, log_cv, pull, lapse]: [f64; 4],
    like: &Reproductions,
    rng: &mut Stream,
) -> Reproductions {
    let schedule = &like.schedule;
    let lapses = Cauchy::new(schedule.log_mean, 1.0).expect("the scale is above 0");
    let mut model = M::new(log_cv.exp(), pull, schedule);
    let logs = schedule.shown.iter().zip(&like.responses).map(|(shown, response)| {
        let Prediction { mean, variance } = model.see(shown);
        let attentive = log_gain + mean.value + variance.value.sqrt() * model.error(shown, rng);
        let log = if rng.random::<f64>() < lapse { rng.sample(lapses) } else { attentive };
        response.map(|_| log)
    });
    Reproductions::from_logs(schedule.clone(), logs)
}

impl LogNormal {
    /// The model of this `shape`. Its ranges and priors are ratios, and so suit any unit.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pull: with_model!(shape, M => M::PULL) }
    }

    /// What is wrong with fitting it to so many distinct `targets`, if anything.
    pub(super) fn doubt(&self, targets: usize) -> Option<Status> {
        let name = self.pull.name;
        let reason = || format!("one target cannot give {name}");
        (targets < 2 && self.pull.is_free())
            .then(|| Status::Unidentified(vec![name.into()], reason()))
    }

    /// The prediction for each trial.
    fn predictions(&self, [_, log_cv, pull, _]: [f64; 4], like: &Reproductions) -> Vec<Prediction> {
        with_model!(self.shape, M => {
            let mut model = M::new(log_cv.exp(), pull, &like.schedule);
            like.schedule.shown.iter().map(|shown| model.see(shown)).collect()
        })
    }

    /// The coordinate of the shape's own parameter at which ln r has about this `slope` on ln t.
    pub(super) fn pull_for(&self, slope: f64, like: &Reproductions) -> f64 {
        with_model!(self.shape, M => M::pull_for(slope, &like.schedule))
    }
}

impl Likelihood<4> for LogNormal {
    type Data = Reproductions;

    fn parameters(&self) -> [Parameter; 4] {
        let gain = Parameter {
            name: "gain",
            link: Link::Log,
            bounds: (-GAINS.ln(), GAINS.ln()),
            centre: 0.0,
            scale: 0.5,
        };
        let cv = Parameter {
            name: "cv",
            link: Link::Log,
            bounds: (CVS.0.ln(), CVS.1.ln()),
            centre: 0.25_f64.ln(),
            scale: 0.5,
        };
        [gain, cv, self.pull, LAPSE]
    }

    #[inline(always)]
    fn score(&self, at: [f64; 4], trials: &Reproductions) -> Score<4> {
        with_model!(self.shape, M => score::<M>(at, trials))
    }

    /// Wide responses can be put down to noise or to lapses. A slow memory holds on to the first
    /// target, which gives the likelihood maxima of its own at low rates.
    fn starts(&self, trials: &Reproductions) -> Vec<[f64; 4]> {
        let slopes: &[f64] = if self.pull.is_free() { &[0.01, 0.1, 0.3, 0.8] } else { &[1.0] };
        let mut starts = Vec::new();
        for &slope in slopes {
            let pull = self.pull_for(slope, trials);
            let predictions = self.predictions([0.0, CVS.0.ln(), pull, 0.0], trials);
            let miss = |(prediction, response): (Prediction, &Option<Response>)| {
                Some(response.as_ref()?.log - prediction.mean.value)
            };
            let misses: Sample =
                predictions.into_iter().zip(&trials.responses).filter_map(miss).collect();
            if misses.values().is_empty() {
                return vec![[0.0, 0.0, pull, 0.0]];
            }
            let log_gain = misses.quantile(0.5).clamp(-GAINS.ln(), GAINS.ln());
            let (lower, upper) = misses.central(0.5);
            let spread = (upper - lower) / QUARTILE_RANGE;
            for (cv, lapse) in [(spread, 0.01), (spread / 2.0, 0.2)] {
                starts.push([log_gain, cv.clamp(CVS.0, CVS.1).ln(), pull, lapse]);
            }
        }
        likeliest_first(self, starts, trials)
    }

    fn generator(
        &self,
        at: [f64; 4],
        like: &Reproductions,
    ) -> impl Fn(&mut Stream) -> Reproductions + Sync {
        move |rng| with_model!(self.shape, M => generate::<M>(at, like, rng))
    }

    fn terms(&self, at: [f64; 4], trials: &Reproductions) -> Vec<Term> {
        let [log_gain, _, _, lapse] = at;
        let mut terms = Vec::new();
        for (prediction, &response) in
            self.predictions(at, trials).into_iter().zip(&trials.responses)
        {
            let Some(response) = response else { continue };
            let density = Density::new(response, prediction, log_gain, lapse);
            terms.push(Term { log_likelihood: density.overall.ln() - response.log, count: 1 });
        }
        terms
    }

    fn expected(&self, at: [f64; 4], trials: &Reproductions, xs: &[f64]) -> Option<Vec<f64>> {
        Some(xs.iter().copied().map(self.curve(at, trials)).collect())
    }

    fn summaries(&self, group: &[&Reproductions]) -> Vec<Summary> {
        Reproductions::summaries(group)
    }
}

impl SingleFit<4> for LogNormal {
    const INTERVALS: Intervals = Intervals::Parametric;

    fn name(&self) -> &str {
        self.shape.name()
    }

    fn trials(&self, trials: &Reproductions) -> u64 {
        trials.answered().count() as u64
    }

    fn observed(&self, trials: &Reproductions) -> Vec<Observed> {
        trials.observed()
    }

    /// The median response to each target, at the mean of its trials' predictions.
    fn curve(&self, at: [f64; 4], trials: &Reproductions) -> impl Fn(f64) -> f64 {
        let [log_gain, ..] = at;
        let schedule = &trials.schedule;
        let mut logs = vec![Moments::default(); schedule.targets.len()];
        for (shown, prediction) in schedule.shown.iter().zip(self.predictions(at, trials)) {
            logs[shown.place].push(log_gain + prediction.mean.value);
        }
        let medians = logs.iter().map(|logs| logs.mean.exp());
        interpolation::through(schedule.targets.iter().copied().zip(medians).collect())
    }

    fn screen(&self, trials: &Reproductions) -> Option<Status> {
        let responses = self.trials(trials);
        if responses == 0 {
            Some(Status::Unusable("no trials: no response is above 0".into()))
        } else if trials.median_log_ratio().abs() > OTHER_UNIT.ln() {
            let reason = "other unit: responses and targets differ over twentyfold";
            Some(Status::Unusable(reason.into()))
        } else if responses < FEWEST_RESPONSES {
            Some(Status::doubtful("too few trials for the model's parameters"))
        } else {
            self.doubt(trials.observed().len())
        }
    }

    /// No lapses and no pull are ordinary, and any other bound is not.
    fn judge(&self, optimum: &Optimum<4>, trials: &Reproductions) -> Verdict {
        let ordinary = [None, None, Some(self.pull_for(1.0, trials)), Some(0.0)];
        for ((parameter, at), ordinary) in self.parameters().iter().zip(optimum.at).zip(ordinary) {
            let (least, most) = parameter.bounds;
            if (at == least || at == most) && Some(at) != ordinary {
                return Verdict::Fitted(Status::on_bound(parameter.name));
            }
        }
        Verdict::Fitted(Status::Ok)
    }

    fn is_profiled(&self, name: &str) -> bool {
        name == LAPSE.name || name == self.pull.name
    }
}
