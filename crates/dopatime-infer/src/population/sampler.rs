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
    /// that disagree for more of them.
    fn after(self, faults: &Faults) -> Self {
        let mut next = Self { warmup: 2 * self.warmup, ..self };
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

/// One chain's draws, unless it failed or was stopped.
fn chain(density: &Density, attempt: Attempt, effort: &Effort, mut rng: Stream) -> Option<Draws> {
    let draws = effort.draws.clamp(MIN_DRAWS, MAX_DRAWS) as usize;
    let mut settings =
        DiagNutsSettings { num_tune: attempt.warmup, maxdepth: 9, ..Default::default() };
    settings.adapt_options.step_size_settings.target_accept = attempt.acceptance;
    let target = Target { density: density.clone(), cancel: effort.cancel };
    let mut sampler = settings.new_chain(0, CpuMath::new(target), &mut rng).ok()?;
    (0..STARTS)
        .find(|_| sampler.set_position(&density.start(|| rng.sample(StandardNormal))).is_ok())?;
    for _ in 0..attempt.warmup {
        sampler.draw().ok()?;
    }

    let mut density = density.clone();
    let mut kept = Draws::default();
    let cell_thinning = (CHAINS * draws).div_ceil(density.cell_draws());
    for step in 0..draws * attempt.thinning {
        let (position, progress) = sampler.draw().ok()?;
        kept.divergences += usize::from(progress.diverging);
        if step % attempt.thinning == 0 {
            kept.values.push(density.values(&position));
        }
        if step % (attempt.thinning * cell_thinning) == 0 {
            kept.cell_scores.push(density.cell_scores(&position));
        }
    }
    Some(kept)
}

/// The same for a `population`, by Gibbs sampling where that suits it.
fn any_chain(
    population: &Population,
    density: &Density,
    attempt: Attempt,
    effort: &Effort,
    mut rng: Stream,
) -> Option<Draws> {
    let Some(readings) = &population.readings else { return chain(density, attempt, effort, rng) };
    let draws = effort.draws.clamp(MIN_DRAWS, MAX_DRAWS) as usize;
    let cell_thinning = (CHAINS * draws).div_ceil(density.cell_draws());
    let chain = gibbs::Chain::new(&population.design, readings, &mut rng);
    chain.run(draws, attempt.thinning, cell_thinning, effort.cancel, &mut rng)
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
    for number in 0..ATTEMPTS {
        let key = effort.key.named("chain").with(number);
        let run = |chain| any_chain(population, &density, attempt, effort, key.rng(chain));
        let chains: Option<Vec<Draws>> =
            (0..CHAINS as u32).into_par_iter().with_max_len(1).map(run).collect();
        effort.cancel.check()?;
        let Some(chains) = chains else { continue };
        let divergences = chains.iter().map(|chain| chain.divergences).sum();
        let draws: usize = chains.iter().map(|chain| chain.values.len()).sum();
        posterior = Posterior::from_chains(population, chains);
        let faults = Faults::of(&posterior, divergences, draws * attempt.thinning);
        posterior.status = faults.status();
        if posterior.status == Status::Ok || is_rejected()? {
            break;
        }
        attempt = attempt.after(&faults);
    }
    Ok(posterior)
}
