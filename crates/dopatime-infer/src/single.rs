//! The fit of one model to one subject alone, by maximum likelihood.

use dopatime_math::Stopped;

use crate::bootstrap::{Bootstrap, Intervals};
use crate::search::{Tolerance, maximise_from};
use crate::stats::Sample;
use crate::{
    Detail, Effort, Estimate, Fit, Fitted, Likelihood, Observed, Optimum, Parameter, Status,
};

/// A smooth curve has this many steps.
const SMOOTH_STEPS: u32 = 48;

/// How close to its maximum a search must come, in log-likelihood.
#[derive(Clone, Copy, Debug)]
pub struct Tolerances {
    /// From each start, to tell which leads to the highest maximum.
    pub survey: f64,
    /// For the fit itself.
    pub exact: f64,
    /// For a resample. 10⁻⁴ is about a hundredth of a standard error.
    pub refit: f64,
}

/// What a model makes of its own maximum.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It is a fit, with this status.
    Fitted(Status),
    /// A limit of the model, such as a perfect step, is as likely.
    Limit {
        /// The limit's log-likelihood.
        log_likelihood: f64,
        /// The first estimates, as far as the limit has them.
        estimates: Vec<Option<f64>>,
        /// What to say of it.
        status: Status,
    },
    /// The data do not show what the model describes, so nothing is estimated.
    Absent(Status),
}

/// What a [`Likelihood`] adds so that one subject can be fitted alone.
pub trait SingleFit<const N: usize>: Likelihood<N> {
    /// Where its intervals come from.
    const INTERVALS: Intervals;
    /// How closely it is fitted.
    const TOLERANCES: Tolerances = Tolerances { survey: 1e-6, exact: 1e-13, refit: 1e-4 };

    /// The model's name.
    fn name(&self) -> &str;

    /// The number of trials.
    fn trials(&self, data: &Self::Data) -> u64;

    /// The data's own curve.
    fn observed(&self, data: &Self::Data) -> Vec<Observed>;

    /// The model's curve.
    fn curve(&self, at: [f64; N], data: &Self::Data) -> impl Fn(f64) -> f64;

    /// Why the data should not be fitted at all, if that is so.
    fn screen(&self, _data: &Self::Data) -> Option<Status> {
        None
    }

    /// Judges the maximum that was found. By default, only a bound is held against it.
    fn judge(&self, optimum: &Optimum<N>, _data: &Self::Data) -> Verdict {
        Verdict::Fitted(bound_status(&self.parameters(), optimum.at))
    }

    /// A further point to search from, beside `at`, for data that were generated there.
    fn second_start(&self, _at: [f64; N]) -> Option<[f64; N]> {
        None
    }

    /// The data with trials pooled that a subject `at` this point cannot tell apart, if there are such
    /// trials. A parametric bootstrap then makes and refits data of that smaller design.
    fn pooled(&self, _at: [f64; N], _data: &Self::Data) -> Option<Self::Data> {
        None
    }

    /// The log-likelihood of a model that fits perfectly, if the model has a deviance.
    fn saturated(&self, _data: &Self::Data) -> Option<f64> {
        None
    }

    /// What [`score`](Likelihood::score) leaves out of the log-likelihood, as it is constant.
    fn constant(&self, _data: &Self::Data) -> f64 {
        0.0
    }

    /// Whether the estimate of this name, a parameter's, takes its interval from the profile
    /// likelihood. From an estimate on a bound, such as no lapses, a bootstrap is falsely certain.
    fn is_profiled(&self, _name: &str) -> bool {
        false
    }

    /// Whether the estimate of this name is a spread, whose error is in proportion to it. A parametric
    /// bootstrap then shows that proportion, whatever the true value is.
    fn is_spread(&self, _name: &str) -> bool {
        false
    }

    /// For [`Intervals::Trials`], the number of independent parts that are resampled.
    fn resampled_parts(&self, data: &Self::Data) -> usize {
        self.trials(data) as usize
    }
}

/// The status of a maximum that nothing but its bounds can be held against.
fn bound_status(parameters: &[Parameter], at: impl IntoIterator<Item = f64>) -> Status {
    let mut status = Status::Ok;
    for (parameter, coordinate) in parameters.iter().zip(at).filter(|(p, _)| p.is_free()) {
        let (least, most) = parameter.bounds;
        if coordinate == least && parameter.link == crate::Link::Floor {
            status = Status::Floor(parameter.name.into());
        } else if coordinate == least || coordinate == most {
            return Status::on_bound(parameter.name);
        }
    }
    status
}

/// Fits a `model` to one subject's `data`. Poor data get a [`Status`], and never an error.
pub fn fit<const N: usize, M: SingleFit<N>>(
    model: &M,
    data: &M::Data,
    effort: &Effort,
) -> Result<Fit, Stopped> {
    Ok(fit_alone(model, data, effort)?.0)
}

/// [`fit`], with what it takes to [`compare`](crate::compare) the model with rivals.
pub fn fit_among_rivals<const N: usize, M: SingleFit<N>>(
    model: &M,
    data: &M::Data,
    effort: &Effort,
) -> Result<Fit, Stopped> {
    let (mut fit, optimum) = fit_alone(model, data, effort)?;
    let Some(optimum) = optimum.filter(|_| M::INTERVALS != Intervals::Trials) else {
        return Ok(fit);
    };
    fit.resampled = crate::resample_terms(&model.terms(optimum.at, data), effort)?;
    if fit.value("p_fit").is_none_or(|p| p < crate::check::REJECTED) {
        let generate = model.generator(optimum.at, data);
        let real = model.summaries(&[data]);
        let check =
            crate::Check::new(vec![real], effort, |rng| vec![model.summaries(&[&generate(rng)])])?;
        fit.misfit = check.misfit().map(Box::new);
    }
    Ok(fit)
}

/// The fit, and the maximum if the fit has a log-likelihood.
fn fit_alone<const N: usize, M: SingleFit<N>>(
    model: &M,
    data: &M::Data,
    effort: &Effort,
) -> Result<(Fit, Option<Optimum<N>>), Stopped> {
    let parameters = model.parameters();
    let free = parameters.iter().filter(|parameter| parameter.is_free()).count();
    let mut fit = Fit::new(model.name(), model.trials(data), free as u32, &model.estimate_names());
    let saturated = model.saturated(data);
    if saturated.is_some() {
        fit.goodness.push(Estimate::new("deviance", None));
        fit.goodness
            .extend((M::INTERVALS == Intervals::Parametric).then(|| Estimate::new("p_fit", None)));
    }
    if let Some(status) = model.screen(data) {
        return Ok((Fit { status, ..fit }, None));
    }

    let bounds = parameters.map(|parameter| parameter.bounds);
    let Tolerances { survey, exact, .. } = M::TOLERANCES;
    let rough = maximise_from(model, data, model.starts(data), &bounds, Tolerance::of(survey));
    let optimum = maximise_from(model, data, [rough.at], &bounds, Tolerance::of(exact));
    let mut record = |value: f64, estimates: Vec<Option<f64>>, status: Status| {
        fit.log_likelihood = Some(value + model.constant(data));
        if let Some(saturated) = saturated {
            fit.goodness[0].value = Some((2.0 * (saturated - value)).max(0.0));
        }
        fit.set(estimates);
        fit.status = status;
    };
    match model.judge(&optimum, data) {
        Verdict::Absent(status) => return Ok((Fit { status, ..fit }, None)),
        Verdict::Limit { log_likelihood, estimates, status } => {
            record(log_likelihood.max(optimum.value), estimates, status);
            return Ok((fit, Some(optimum)));
        }
        Verdict::Fitted(status) => record(optimum.value, model.estimates(optimum.at), status),
    }

    let others = Bootstrap { model, data, optimum }.add_intervals(&mut fit, effort)?;
    if effort.detail >= Detail::Curve {
        add_curves(&mut fit, model, data, optimum.at, &others, effort.detail);
    }
    Ok((fit, Some(optimum)))
}

/// Gives `fit` the curve `at` its maximum, in the band of the curves at `others`.
fn add_curves<const N: usize, M: SingleFit<N>>(
    fit: &mut Fit,
    model: &M,
    data: &M::Data,
    at: [f64; N],
    others: &[[f64; N]],
    detail: Detail,
) {
    let points = |xs: Vec<f64>| {
        let values = |at: [f64; N]| {
            let one_by_one = || xs.iter().copied().map(model.curve(at, data)).collect();
            model.expected(at, data, &xs).unwrap_or_else(one_by_one)
        };
        let best = values(at);
        let others: Vec<_> = others.iter().copied().map(values).collect();
        let point = |place: usize| {
            let band = Sample::from_iter(others.iter().map(|curve| curve[place])).interval();
            Fitted { x: xs[place], value: best[place], band }
        };
        (0..xs.len()).map(point).collect()
    };
    let observed = model.observed(data);
    fit.curve = points(observed.iter().map(|observed| observed.x).collect());
    if let [first, .., last] = observed[..]
        && detail >= Detail::Figure
        && observed.len() <= SMOOTH_STEPS as usize
    {
        let x = |step| first.x + (last.x - first.x) * f64::from(step) / f64::from(SMOOTH_STEPS);
        fit.smooth = points((0..=SMOOTH_STEPS).map(x).collect());
    }
}
