//! The likelihood of a subject's responses.

use dopatime_infer::stats::{Moments, Sample};
use dopatime_infer::{
    Intervals, Likelihood, Link, Observed, Optimum, Parameter, Score, SingleFit, Status, Summary,
    Term, Verdict,
};
use dopatime_math::Stream;

use super::models::{Model, Shape, with_model};
use super::reproducer::Reproducer;
use super::trials::Reproductions;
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

    fn reproducer(&self, [log_gain, log_cv, pull, lapse]: [f64; 4]) -> Reproducer {
        Reproducer { shape: self.shape, log_gain, cv: log_cv.exp(), pull, lapse }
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

    fn score(&self, at: [f64; 4], trials: &Reproductions) -> Score<4> {
        self.reproducer(at).score(trials)
    }

    /// Wide responses can be put down to noise or to lapses. A slow memory holds on to the first
    /// target, which gives the likelihood maxima of its own at low rates.
    fn starts(&self, trials: &Reproductions) -> Vec<[f64; 4]> {
        let slopes: &[f64] =
            if self.pull.is_free() { &[0.01, 0.05, 0.12, 0.3, 0.8] } else { &[1.0] };
        let mut starts = Vec::new();
        for &slope in slopes {
            let pull = self.pull_for(slope, trials);
            let expected = self.reproducer([0.0, CVS.0.ln(), pull, 0.0]).expected(trials);
            let misses: Sample =
                trials.answered().map(|own| own.log - expected[own.trial].mean).collect();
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
        let reproducer = self.reproducer(at);
        let expected = reproducer.expected(like);
        move |rng| reproducer.generate(like, &expected, rng)
    }

    fn terms(&self, at: [f64; 4], trials: &Reproductions) -> Vec<Term> {
        let expected = self.reproducer(at).expected(trials);
        let term = |trial: usize| Term { log_likelihood: expected[trial].log_likelihood, count: 1 };
        trials.answered().map(|own| term(own.trial)).collect()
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
        let schedule = &trials.schedule;
        let mut logs = vec![Moments::default(); schedule.targets.len()];
        for (&target, expected) in schedule.shown.iter().zip(self.reproducer(at).expected(trials)) {
            logs[schedule.place(target)].push(expected.mean);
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

    fn is_spread(&self, name: &str) -> bool {
        name == "cv"
    }

    fn is_profiled(&self, name: &str) -> bool {
        name == LAPSE.name || name == self.pull.name
    }
}
