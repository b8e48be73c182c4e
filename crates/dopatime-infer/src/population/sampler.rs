//! Draws from a population's posterior, by the No-U-Turn sampler of nuts-rs.

use std::collections::HashMap;

use dopatime_math::{Cancel, Stopped, Stream};
use nuts_rs::{
    Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings,
};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::Population;
use super::density::Density;
use super::posterior::{Draws, Posterior};
use crate::{Effort, MAX_DRAWS, MIN_DRAWS, Status};

/// The number of chains.
pub const CHAINS: usize = 4;
/// Chains that agree have an R-hat of at most this.
const AGREEMENT: f64 = 1.01;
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

/// Each is tried only if the one before it diverged, or its chains disagreed.
const ATTEMPTS: [Attempt; 3] = [
    Attempt { warmup: 200, acceptance: 0.8, thinning: 1 },
    Attempt { warmup: 500, acceptance: 0.93, thinning: 2 },
    Attempt { warmup: 1000, acceptance: 0.99, thinning: 3 },
];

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
        kept.steps += progress.num_steps;
        if step % attempt.thinning == 0 {
            kept.values.push(density.values(&position));
        }
        if step % (attempt.thinning * cell_thinning) == 0 {
            kept.cell_scores.push(density.cell_scores(&position));
        }
    }
    Some(kept)
}

/// What is wrong with a posterior's draws, if anything.
fn fault(posterior: &Posterior, divergences: usize) -> Option<String> {
    let r_hat = posterior.terms().iter().filter_map(|term| term.r_hat).fold(1.0, f64::max);
    if r_hat > AGREEMENT {
        Some(format!("not converged: the chains disagree, with an r_hat of {r_hat:.3}"))
    } else {
        (divergences > 0)
            .then(|| format!("not converged: the sampler diverged {divergences} time(s)"))
    }
}

pub(super) fn sample(population: &Population, effort: &Effort) -> Result<Posterior, Stopped> {
    let density = Density::new(population);
    let mut posterior = Posterior::at_best(population);
    posterior.status = Status::doubtful("not converged: the sampler could not start");
    for (number, attempt) in (0..).zip(ATTEMPTS) {
        let key = effort.key.named("chain").with(number);
        let run = |chain_number| chain(&density, attempt, effort, key.rng(chain_number));
        let chains: Option<Vec<Draws>> =
            (0..CHAINS as u32).into_par_iter().with_max_len(1).map(run).collect();
        effort.cancel.check()?;
        let Some(chains) = chains else { continue };
        let divergences = chains.iter().map(|chain| chain.divergences).sum();
        if std::env::var_os("DBG").is_some() {
            eprintln!(
                "attempt {number}: steps {:?} div {divergences}",
                chains.iter().map(|c| c.steps).collect::<Vec<_>>()
            );
        }
        posterior = Posterior::from_chains(population, chains);
        match fault(&posterior, divergences) {
            Some(fault) => posterior.status = Status::Doubtful(fault),
            None => break,
        }
    }
    Ok(posterior)
}
