//! The analysis of simulated subjects and studies.

use std::sync::Arc;

use dopatime_infer::{Effort, Fit};
use dopatime_tasks::Settings;
use dopatime_tasks::data::{Keywords, Observations};

use crate::{FitError, FitTask, Fitter};

/// One of the models that are fitted.
#[derive(Clone, Debug)]
pub struct Contender<'a> {
    /// Its name.
    pub name: &'a str,
    /// If it is a theory, the parameters that it frees, each as `NAME` or `NAME=LOW:HIGH`.
    pub free: &'a [String],
    /// The simulator's settings, which the analysis takes as known unless it fits them.
    pub known: Settings,
}

/// A group to whom no theory applies.
#[derive(Clone, Debug)]
pub struct Controls {
    /// The unknown parameters that they share with the cases. Every contender frees these too. One
    /// that frees such a parameter itself holds that the cases differ from the controls in it.
    pub shared: Vec<&'static str>,
    /// Their settings of the others.
    pub known: Settings,
}

/// What an [`Analyst`] is told before it sees any data.
#[derive(Clone, Debug)]
pub struct Brief<'a> {
    /// The models to fit.
    pub contenders: Vec<Contender<'a>>,
    /// The control group of a study of theories, if it has one.
    pub controls: Option<Controls>,
    /// The settings of the task's fit.
    pub settings: &'a Keywords,
    /// The seed of any simulated likelihood.
    pub seed: u64,
}

/// The sets of one study's subjects.
#[derive(Clone, Copy, Debug)]
pub struct Groups<'a> {
    /// Of those whom the models are about.
    pub cases: &'a [Observations],
    /// Of the [`Controls`], if there are any.
    pub controls: &'a [Observations],
}

/// Fits a [`Brief`]'s contenders to any number of simulated subjects and studies.
pub trait Analyst: Send + Sync {
    /// One contender's fit to one set alone.
    fn fit(&self, contender: usize, set: &Observations, effort: &Effort) -> Result<Fit, FitError>;

    /// Each contender's AIC for a whole study, unless they cannot be compared on it.
    fn aics(&self, study: Groups, effort: &Effort) -> Result<Option<Vec<f64>>, FitError>;
}

/// Contenders that are a task's own models.
pub(crate) struct NamedModels {
    /// One for each, so that it can be fitted alone.
    fitters: Vec<Arc<dyn Fitter>>,
}

impl NamedModels {
    pub fn new(task: &FitTask, brief: &Brief) -> Result<Self, FitError> {
        let mut fitters = Vec::new();
        for Contender { name, .. } in &brief.contenders {
            let place = dopatime_tasks::find_name(
                format_args!("{} model", task.name),
                name,
                task.models.iter().copied(),
            )?;
            fitters.push(task.fitter(&[task.models[place].into()], brief.settings, brief.seed)?);
        }
        Ok(Self { fitters })
    }
}

impl Analyst for NamedModels {
    fn fit(&self, contender: usize, set: &Observations, effort: &Effort) -> Result<Fit, FitError> {
        self.fitters[contender].analyse(set, effort)?.fits.pop().ok_or(FitError::ForeignData)
    }

    /// The sums over the sets that every contender can be fitted to.
    fn aics(&self, study: Groups, effort: &Effort) -> Result<Option<Vec<f64>>, FitError> {
        let mut sums = None;
        for set in study.cases {
            let aic = |contender| self.fit(contender, set, effort).map(|fit| fit.aic());
            let aics: Option<Vec<f64>> =
                (0..self.fitters.len()).map(aic).collect::<Result<_, _>>()?;
            let Some(aics) = aics else { continue };
            for (sum, aic) in sums.get_or_insert(vec![0.0; aics.len()]).iter_mut().zip(aics) {
                *sum += aic;
            }
        }
        Ok(sums)
    }
}
