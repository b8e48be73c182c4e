//! The likelihood of a subject's counts.

use dopatime_infer::{
    Intervals, Likelihood, Link, Observed, Optimum, Parameter, Score, SingleFit, Status, Summary,
    Term, Verdict, log_term,
};
use dopatime_math::Stream;

use super::counts::{CLOSE, Count, Counts};
use super::curve::{Answers, Curve, Lapse, MAX_LAPSE};
use super::models::Shape;
use super::starts;
use crate::FitError;
use crate::successes::Successes;

/// The range of s that is searched.
const CVS: (f64, f64) = (5e-4, 5.0);
/// The location is searched up to this many times beyond the durations tested.
const BEYOND_TESTED: f64 = 20.0;

/// A model of bisection. Its coordinates are ln `location`, ln `cv` and `lapse`.
#[derive(Clone, Debug)]
pub struct Psychometric {
    shape: Shape,
    location: Parameter,
    cv: Parameter,
    lapse: Parameter,
}

impl Psychometric {
    /// The model for these `subjects`, whose durations set its ranges and priors.
    pub fn new<'a>(
        shape: Shape,
        lapse: Lapse,
        subjects: impl IntoIterator<Item = &'a Counts>,
    ) -> Result<Self, FitError> {
        let ranges = subjects.into_iter().filter_map(Counts::tested);
        let tested = ranges.reduce(|a, b| a.start().min(*b.start())..=a.end().max(*b.end()));
        let (shortest, longest) = tested.unwrap_or(1.0..=1.0).into_inner();
        let location = Parameter {
            name: "location",
            link: Link::Log,
            bounds: ((shortest / BEYOND_TESTED).ln(), (longest * BEYOND_TESTED).ln()),
            centre: shortest.ln().midpoint(longest.ln()),
            scale: 0.5,
        };
        let cv = Parameter {
            name: "cv",
            link: Link::Log,
            bounds: (CVS.0.ln(), CVS.1.ln()),
            centre: 0.25_f64.ln(),
            scale: 0.5,
        };
        let lapse = match lapse.check()? {
            Lapse::Fixed(rate) => Parameter::fixed("lapse", rate),
            Lapse::Free => Parameter {
                name: "lapse",
                link: Link::Logit,
                bounds: (0.0, MAX_LAPSE),
                centre: -2.5,
                scale: 1.0,
            },
        };
        Ok(Self { shape, location, cv, lapse })
    }

    fn curve_at(&self, [log_location, log_cv, lapse]: [f64; 3]) -> Curve {
        Curve { shape: self.shape, location: log_location.exp(), cv: log_cv.exp(), lapse }
    }

    fn status(&self, at: [f64; 3], counts: &Counts) -> Status {
        for (parameter, coordinate) in self.parameters().into_iter().zip(at) {
            let (least, most) = parameter.bounds;
            let no_lapses = parameter == self.lapse && coordinate == least;
            if (coordinate == least || coordinate == most) && !no_lapses {
                return Status::on_bound(parameter.name);
            }
        }
        let landmarks = self.curve_at(at).landmarks();
        let tested = counts.tested().zip(landmarks.point);
        if landmarks.limen.is_none() {
            Status::doubtful("no limen: the curve never reaches three quarters")
        } else if !tested.is_some_and(|(tested, point)| tested.contains(&point)) {
            Status::doubtful("out of range: the bisection point is outside the durations tested")
        } else {
            Status::Ok
        }
    }
}

impl Likelihood<3> for Psychometric {
    type Data = Counts;

    fn parameters(&self) -> [Parameter; 3] {
        [self.location, self.cv, self.lapse]
    }

    fn score(&self, at: [f64; 3], counts: &Counts) -> Score<3> {
        self.curve_at(at).score(counts)
    }

    fn starts(&self, counts: &Counts) -> Vec<[f64; 3]> {
        if counts.rows.len() < 2 {
            return vec![[self.location.centre, self.cv.centre, self.lapse.bounds.0]];
        }
        starts::starts(counts, self.lapse.bounds)
    }

    fn generator(&self, at: [f64; 3], like: &Counts) -> impl Fn(&mut Stream) -> Counts + Sync {
        let chances = self.curve_at(at).chances(&like.durations());
        let longs = |(count, chances): (&Count, Answers)| {
            Successes::new(count.total as u64, chances.p_long)
        };
        let longs: Vec<_> = like.rows.iter().zip(chances).map(longs).collect();
        move |rng| {
            let mut counts = like.clone();
            for (count, long) in counts.rows.iter_mut().zip(&longs) {
                count.long = long.draw(rng);
            }
            counts
        }
    }

    fn estimate_names(&self) -> Vec<&'static str> {
        Curve::estimate_names(self.shape)
    }

    fn estimates(&self, at: [f64; 3]) -> Vec<Option<f64>> {
        self.curve_at(at).estimates()
    }

    fn terms(&self, at: [f64; 3], counts: &Counts) -> Vec<Term> {
        let chances = self.curve_at(at).chances(&counts.durations());
        let term = |count: f64, chance| Term {
            log_likelihood: log_term(1.0, chance),
            count: count as u64,
        };
        let answers = |(count, Answers { p_long, p_short }): (&Count, Answers)| {
            [term(count.long, p_long), term(count.short(), p_short)]
        };
        counts.rows.iter().zip(chances).flat_map(answers).collect()
    }

    fn expected(&self, at: [f64; 3], _: &Counts, xs: &[f64]) -> Option<Vec<f64>> {
        Some(self.curve_at(at).chances(xs).iter().map(|chances| chances.p_long).collect())
    }

    fn summaries(&self, group: &[&Counts]) -> Vec<Summary> {
        Counts::summaries(group)
    }
}

impl SingleFit<3> for Psychometric {
    const INTERVALS: Intervals = Intervals::Parametric;

    fn name(&self) -> &str {
        self.shape.name()
    }

    fn trials(&self, counts: &Counts) -> u64 {
        counts.sum(|count| count.total) as u64
    }

    fn observed(&self, counts: &Counts) -> Vec<Observed> {
        counts.observed()
    }

    fn curve(&self, at: [f64; 3], _: &Counts) -> impl Fn(f64) -> f64 {
        let curve = self.curve_at(at);
        move |duration| curve.p_long(duration)
    }

    fn screen(&self, counts: &Counts) -> Option<Status> {
        counts.screen(if self.lapse.is_free() { 3 } else { 2 })
    }

    fn judge(&self, optimum: &Optimum<3>, counts: &Counts) -> Verdict {
        let step = starts::steps(counts, self.lapse.bounds)[0];
        if optimum.value >= step.log_likelihood + 1e-6 {
            return Verdict::Fitted(self.status(optimum.at, counts));
        }
        Verdict::Limit {
            log_likelihood: step.log_likelihood,
            estimates: vec![Some(step.location), None, None, Some(step.lapse)],
            status: Status::doubtful("step: the rise is too steep for these durations to measure"),
        }
    }

    /// Errors can be put down to a gradual curve or to lapses, so the other account is tried too.
    fn second_start(&self, [log_location, log_cv, lapse]: [f64; 3]) -> Option<[f64; 3]> {
        let gradual = [log_location, log_cv + 0.4, 0.0];
        let steep = [log_location, log_cv - 0.4, 0.08];
        self.lapse.is_free().then_some(if lapse > 0.0 { gradual } else { steep })
    }

    /// Durations are pooled only within a quarter of an SD, so the curve's shape still shows.
    fn pooled(&self, at: [f64; 3], counts: &Counts) -> Option<Counts> {
        counts.pooled_within(CLOSE.min(self.curve_at(at).cv / 4.0))
    }

    fn saturated(&self, counts: &Counts) -> Option<f64> {
        Some(counts.saturated())
    }

    fn is_profiled(&self, name: &str) -> bool {
        name == self.lapse.name
    }
}
