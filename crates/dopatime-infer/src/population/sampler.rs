//! Draws from a population's posterior, by the No-U-Turn sampler of nuts-rs.

use std::collections::HashMap;

use dopatime_math::{Cancel, Stopped, Stream};
use nuts_rs::{
    Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings,
};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::density::Density;
use super::posterior::{Draws, Posterior};
use super::{Population, gibbs};
use crate::{Effort, MAX_DRAWS, MIN_DRAWS, Status};

/// The number of chains.
pub const CHAINS: usize = 4;
/// Chains that agree have an R-hat of at most this.
const AGREEMENT: f64 = 1.01;
/// With this many effective draws, sound chains nearly always agree.
const ENOUGH_DRAWS: f64 = 800.0;
/// So rare a divergence cannot move a 95% interval.
const TRANSITIONS_PER_DIVERGENCE: usize = 1000;
/// Chains with an R-hat under this have found the same posterior, and are only short.
const NEAR_AGREEMENT: f64 = 1.05;
/// The bounds on trying harder.
const ATTEMPTS: u64 = 3;
const MOST_THINNING: usize = 12;
/// A chain tries this many starting points.
const STARTS: usize = 20;

/// How hard the sampler tries.
#[derive(Clone, Copy, Debug)]
struct Attempt {
    warmup: u64,
    /// The share of steps that should be accepted. A greater one makes smaller steps.
    acceptance: f64,
    /// One draw in so many is kept.
    thinning: usize,
}

impl Attempt {
    const FIRST: Self = Self { warmup: 200, acceptance: 0.8, thinning: 1 };

    /// The next, after this one had these `faults`. Divergences call for smaller steps, and chains
    /// that disagree for more of them. Chains that start again have a longer warm-up.
    fn after(self, faults: &Faults) -> Self {
        let mut next = self;
        if !faults.are_slight() {
            next.warmup *= 2;
        }
        if faults.diverges {
            next.acceptance = 1.0 - (1.0 - self.acceptance) / 3.0;
        }
        let shortfall = ENOUGH_DRAWS / faults.least_ess;
        let more = if faults.r_hat > AGREEMENT { shortfall.max(2.0) } else { shortfall.max(1.0) };
        next.thinning = ((self.thinning as f64 * more).ceil() as usize).min(MOST_THINNING);
        next
    }
}

/// The density as nuts-rs takes it.
struct Target<'a> {
    density: Density<'a>,
    cancel: Cancel<'a>,
}

#[derive(Debug, thiserror::Error)]
enum TargetError {
    #[error("the density is not finite")]
    NotFinite,
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl LogpError for TargetError {
    fn is_recoverable(&self) -> bool {
        matches!(self, Self::NotFinite)
    }
}

impl HasDims for Target<'_> {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".into(), self.dim() as u64)])
    }
}

impl CpuLogpFunc for Target<'_> {
    type LogpError = TargetError;
    type FlowParameters = ();
    type ExpandedVector = Vec<f64>;

    fn dim(&self) -> usize {
        self.density.dimensions()
    }

    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> Result<f64, TargetError> {
        self.cancel.check()?;
        let value = self.density.log_density(position, gradient);
        if value.is_finite() { Ok(value) } else { Err(TargetError::NotFinite) }
    }

    fn expand_vector<R: rand::Rng + ?Sized>(
        &mut self,
        _: &mut R,
        position: &[f64],
    ) -> Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}

/// A chain that has been run.
struct Run {
    draws: Draws,
    /// The transitions that it made after its warm-up.
    transitions: usize,
    last_position: Vec<f64>,
}

impl Run {
    /// Its draws. It keeps what it needs to go on, which is not the cells' scores.
    fn hand_over(&mut self) -> Draws {
        let cell_scores = std::mem::take(&mut self.draws.cell_scores);
        Draws { cell_scores, ..self.draws.clone() }
    }
}

/// So many of some `items`, evenly spread.
fn thinned<T: Clone>(items: &[T], count: usize) -> Vec<T> {
    (0..count).map(|place| items[place * items.len() / count].clone()).collect()
}

/// Runs one chain, or goes on with an `earlier` one. There is none if it failed or was stopped.
fn chain(
    density: &Density,
    attempt: Attempt,
    earlier: Option<&Run>,
    effort: &Effort,
    mut rng: Stream,
) -> Option<Run> {
    let draws = effort.draws.clamp(MIN_DRAWS, MAX_DRAWS) as usize;
    let mut settings =
        DiagNutsSettings { num_tune: attempt.warmup, maxdepth: 9, ..Default::default() };
    settings.adapt_options.step_size_settings.target_accept = attempt.acceptance;
    let target = Target { density: density.clone(), cancel: effort.cancel };
    let mut sampler = settings.new_chain(0, CpuMath::new(target), &mut rng).ok()?;
    let mut start = || match earlier {
        Some(earlier) => earlier.last_position.clone(),
        None => density.start(|| rng.sample(StandardNormal)),
    };
    (0..STARTS).find(|_| sampler.set_position(&start()).is_ok())?;
    for _ in 0..attempt.warmup {
        sampler.draw().ok()?;
    }

    let mut density = density.clone();
    let mut run = Run { draws: Draws::default(), transitions: 0, last_position: Vec::new() };
    if let Some(earlier) = earlier {
        run.transitions = earlier.transitions;
        run.draws.values =
            thinned(&earlier.draws.values, run.transitions.div_ceil(attempt.thinning));
        run.draws.divergences = earlier.draws.divergences;
    }
    // The cells' scores take most of the memory, so an earlier run's were not kept.
    let remaining = draws * attempt.thinning - run.transitions;
    let cell_thinning = (CHAINS * remaining).div_ceil(density.cell_draws());
    while run.transitions < draws * attempt.thinning {
        let (position, progress) = sampler.draw().ok()?;
        run.draws.divergences += usize::from(progress.diverging);
        if run.transitions.is_multiple_of(attempt.thinning) {
            run.draws.values.push(density.values(&position));
        }
        if run.transitions.is_multiple_of(cell_thinning) {
            run.draws.cell_scores.push(density.cell_scores(&position));
        }
        run.transitions += 1;
        run.last_position = position.into();
    }
    Some(run)
}

/// The same for a `population`, by Gibbs sampling where that suits it. That is so cheap that it
/// always starts afresh.
fn any_chain(
    population: &Population,
    density: &Density,
    attempt: Attempt,
    earlier: Option<&Run>,
    effort: &Effort,
    mut rng: Stream,
) -> Option<Run> {
    let Some(readings) = &population.readings else {
        return chain(density, attempt, earlier, effort, rng);
    };
    let draws = effort.draws.clamp(MIN_DRAWS, MAX_DRAWS) as usize;
    let cell_thinning = (CHAINS * draws).div_ceil(density.cell_draws());
    let chain = gibbs::Chain::new(&population.design, readings, &mut rng);
    let kept = chain.run(draws, attempt.thinning, cell_thinning, effort.cancel, &mut rng)?;
    Some(Run { draws: kept, transitions: draws * attempt.thinning, last_position: Vec::new() })
}

/// The diagnostics of one attempt.
struct Faults {
    /// The greatest of any term.
    r_hat: f64,
    least_ess: f64,
    divergences: usize,
    /// Whether those are too many.
    diverges: bool,
}

impl Faults {
    fn of(posterior: &Posterior, divergences: usize, transitions: usize) -> Self {
        let terms = || posterior.terms().iter();
        Self {
            r_hat: terms().filter_map(|term| term.r_hat).fold(1.0, f64::max),
            least_ess: terms().filter_map(|term| term.ess).fold(f64::INFINITY, f64::min),
            divergences,
            diverges: divergences * TRANSITIONS_PER_DIVERGENCE > transitions,
        }
    }

    /// Whether the chains' draws are worth keeping, and adding to.
    fn are_slight(&self) -> bool {
        !self.diverges && self.r_hat < NEAR_AGREEMENT
    }

    fn status(&self) -> Status {
        let Self { r_hat, divergences, .. } = *self;
        if r_hat > AGREEMENT {
            Status::doubtful(format!(
                "not converged: the chains disagree, with an r_hat of {r_hat:.3}"
            ))
        } else if self.diverges {
            Status::doubtful(format!("not converged: the sampler diverged {divergences} time(s)"))
        } else {
            Status::Ok
        }
    }
}

/// Samples, and after a faulty attempt tries harder unless the model `is_rejected`.
pub(super) fn sample(
    population: &Population,
    effort: &Effort,
    is_rejected: impl Fn() -> Result<bool, Stopped>,
) -> Result<Posterior, Stopped> {
    let density = Density::new(population);
    let mut posterior = Posterior::at_best(population);
    posterior.status = Status::doubtful("not converged: the sampler could not start");
    let mut attempt = Attempt::FIRST;
    let mut earlier: Vec<Run> = Vec::new();
    for number in 0..ATTEMPTS {
        let key = effort.key.named("chain").with(number);
        let run = |place: usize| {
            let rng = key.rng(place as u32);
            any_chain(population, &density, attempt, earlier.get(place), effort, rng)
        };
        let runs: Option<Vec<Run>> = (0..CHAINS).into_par_iter().with_max_len(1).map(run).collect();
        effort.cancel.check()?;
        let Some(mut runs) = runs else { continue };
        let divergences = runs.iter().map(|run| run.draws.divergences).sum();
        let transitions = runs.iter().map(|run| run.transitions).sum();
        let chains = runs.iter_mut().map(Run::hand_over).collect();
        posterior = Posterior::from_chains(population, chains);
        let faults = Faults::of(&posterior, divergences, transitions);
        posterior.status = faults.status();
        if posterior.status == Status::Ok || is_rejected()? {
            break;
        }
        let next = attempt.after(&faults);
        let goes_on = faults.are_slight() && next.thinning > attempt.thinning;
        earlier = if goes_on { runs } else { Vec::new() };
        attempt = next;
    }
    Ok(posterior)
}
