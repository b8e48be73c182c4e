//! Which model fits best. There is one rule for every task.

use dopatime_math::Stopped;
use rand::RngExt;
use rand_distr::Binomial;

use crate::{Effort, Fit, Misfit, Term, redrawn};

/// A model must have the lowest AIC in this share of resamples to be named the winner.
const CONVINCING: f64 = 0.95;
/// And it must lead by this much: a few subjects can all lean the same way by next to nothing.
const LEAST_LEAD: f64 = 2.0;
/// AICs that are closer than this are a tie.
const TIE: f64 = 1e-6;
/// So many trials are drawn one by one in the time of one binomial draw.
const DRAWS_PER_BINOMIAL: u64 = 25;

/// Akaike's information criterion.
pub fn aic(log_likelihood: f64, parameters: u32) -> f64 {
    2.0 * (f64::from(parameters) - log_likelihood)
}

/// The place of the lowest of `aics`, unless it is tied with another.
pub fn lowest_aic(aics: &[f64]) -> Option<usize> {
    let lowest = aics.iter().copied().min_by(f64::total_cmp)?;
    let mut places = (0..aics.len()).filter(|&place| aics[place] < lowest + TIE);
    places.next().filter(|_| places.next().is_none())
}

/// The log-likelihood of each resample of some trials or subjects, at the fitted values.
///
/// Rivals whose `terms` have the same counts get the same resamples.
pub fn resample_terms(terms: &[Term], effort: &Effort) -> Result<Vec<f64>, Stopped> {
    if terms.is_empty() {
        return Ok(Vec::new());
    }
    let effort = effort.named("terms");
    let total: u64 = terms.iter().map(|term| term.count).sum();
    if total <= DRAWS_PER_BINOMIAL * terms.len() as u64 {
        let each = |term: &Term| std::iter::repeat_n(term.log_likelihood, term.count as usize);
        let singly: Vec<f64> = terms.iter().flat_map(each).collect();
        return effort.resample(|rng| redrawn(&singly, rng).sum());
    }
    // A multinomial draw, as one binomial for each term in turn.
    effort.resample(|rng| {
        let mut sum = 0.0;
        let mut undrawn = total;
        let mut remaining = total;
        for term in terms.iter().filter(|term| term.count > 0) {
            let chance = term.count as f64 / remaining as f64;
            let drawn = rng.sample(Binomial::new(undrawn, chance).expect("it is a share"));
            sum += drawn as f64 * term.log_likelihood;
            undrawn -= drawn;
            remaining -= term.count;
        }
        sum
    })
}

/// One model's showing on data that its rivals were fitted to as well.
#[derive(Clone, Debug, Default)]
pub struct Rival {
    /// Its log-likelihood, or for a population its log evidence.
    pub log_likelihood: f64,
    /// The number of its free parameters.
    pub parameters: u32,
    /// Its Bayesian information criterion.
    pub bic: f64,
    /// For each resample of the data, its log-likelihood less its parameters.
    pub resampled: Vec<f64>,
    /// Where it misses the data, if it does.
    pub misfit: Option<Misfit>,
    /// Whether a study of this design could not test it, whatever the answers.
    pub is_untestable: bool,
}

impl Rival {
    /// Adds the model's fit to one more set of data, if that has a likelihood.
    pub fn add(&mut self, fit: &Fit) {
        let Some((log_likelihood, bic)) = fit.log_likelihood.zip(fit.bic()) else { return };
        self.log_likelihood += log_likelihood;
        self.parameters += fit.parameters;
        self.bic += bic;
        self.resampled.resize(self.resampled.len().max(fit.resampled.len()), 0.0);
        for (sum, own) in self.resampled.iter_mut().zip(&fit.resampled) {
            *sum += own - f64::from(fit.parameters);
        }
        if self.misfit.is_none() {
            self.misfit = fit.misfit.as_deref().cloned();
        }
    }

    /// Its AIC.
    pub fn aic(&self) -> f64 {
        aic(self.log_likelihood, self.parameters)
    }
}

/// How one model fares among its rivals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// Its AIC less the lowest.
    pub delta_aic: f64,
    /// Its Akaike weight.
    pub aic_weight: f64,
    /// The share of resamples in which it has the lowest AIC, if there are any.
    pub share_of_wins: Option<f64>,
    /// Whether that share is at least 95%, its AIC leads by at least 2, the study could test it, and
    /// it does not miss the data.
    pub winner: bool,
}

/// Each rival's standing.
pub fn compare(rivals: &[Rival]) -> Vec<Standing> {
    let aics: Vec<f64> = rivals.iter().map(Rival::aic).collect();
    let lowest = aics.iter().copied().fold(f64::INFINITY, f64::min);
    let weights: Vec<f64> = aics.iter().map(|aic| ((lowest - aic) / 2.0).exp()).collect();
    let total_weight: f64 = weights.iter().sum();

    let resamples = rivals.iter().map(|rival| rival.resampled.len()).min().unwrap_or(0);
    let mut wins = vec![0_u32; rivals.len()];
    for resample in 0..resamples {
        let aics: Vec<f64> = rivals.iter().map(|rival| -2.0 * rival.resampled[resample]).collect();
        if let Some(best) = lowest_aic(&aics) {
            wins[best] += 1;
        }
    }

    let standing = |model: usize| {
        let share_of_wins = (resamples > 0).then(|| f64::from(wins[model]) / resamples as f64);
        let is_steady = share_of_wins.is_some_and(|share| share >= CONVINCING);
        let mut others = (0..rivals.len()).filter(|&other| other != model);
        let leads = others.all(|other| aics[other] - aics[model] >= LEAST_LEAD);
        let is_sound = rivals[model].misfit.is_none() && !rivals[model].is_untestable;
        Standing {
            delta_aic: aics[model] - lowest,
            aic_weight: weights[model] / total_weight,
            share_of_wins,
            winner: rivals.len() > 1 && is_steady && leads && is_sound,
        }
    };
    (0..rivals.len()).map(standing).collect()
}
