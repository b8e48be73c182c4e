//! What the two timing tasks share.

use dopatime_agents::ReferenceMemory;
use dopatime_math::{Branching, Key, normal_cdf};

use crate::{ParameterError, Stopped};

/// Readings are drawn this many at a time.
pub(crate) const STRETCH: u32 = 1024;

/// The network, if it can run for `steps`. `names` are the parameters that set those.
pub(crate) fn network(
    connections: u32,
    inputs: u32,
    steps: u32,
    names: &'static [&'static str],
) -> Result<Branching, ParameterError> {
    let network = Branching::new(connections, inputs);
    network.and_then(|network| network.check_steps(steps).map(|()| network)).map_err(|error| {
        ParameterError::conflict(
            names,
            format!("{} are too large together: {error}", names.join(", ")),
        )
    })
}

/// A reference memory that starts at `steps`.
pub(crate) fn memory(
    steps: f64,
    network: Branching,
    expectancy_nodes: u32,
    learning_rate: f64,
) -> Result<ReferenceMemory, ParameterError> {
    ReferenceMemory::new(steps * f64::from(network.inputs()), expectancy_nodes, learning_rate)
        .map_err(|error| ParameterError::conflict(&["learning_rate", "expectancy_nodes"], error))
}

/// Wilson and Hilferty's form of the gamma law with a count's mean and variance.
///
/// It is only for standard errors, where a few per cent do not matter and speed does.
#[derive(Clone, Copy)]
pub(crate) struct RoughLaw {
    scale: f64,
    centre: f64,
    sd: f64,
}

impl RoughLaw {
    pub fn new((mean, variance): (f64, f64)) -> Self {
        let mean = mean.max(1e-9);
        let spread = (variance / (9.0 * mean * mean)).max(1e-18);
        Self { scale: mean.cbrt().recip(), centre: 1.0 - spread, sd: spread.sqrt() }
    }

    /// The chance of a count below the cube of `root`.
    pub fn below_cube(&self, root: f64) -> f64 {
        normal_cdf((root * self.scale - self.centre) / self.sd)
    }
}

/// How much a lone subject's curve varies with the luck of its training, at each point.
///
/// `curve` trains another subject from a key, and gives its chances. More trials leave less other
/// error for this to hide in, and so get more such subjects.
pub(crate) fn training_variance(
    key: Key,
    trials: u32,
    mut curve: impl FnMut(Key) -> Result<Vec<f64>, Stopped>,
) -> Result<Vec<f64>, Stopped> {
    let repeats = (trials / 100).clamp(8, 256);
    let mut sums: Vec<(f64, f64)> = Vec::new();
    for repeat in 0..repeats {
        let chances = curve(key.named("retraining").with(repeat.into()))?;
        sums.resize(chances.len(), (0.0, 0.0));
        for ((sum, squares), p) in sums.iter_mut().zip(chances) {
            *sum += p;
            *squares += p * p;
        }
    }
    let n = f64::from(repeats);
    Ok(sums.iter().map(|(sum, squares)| ((squares - sum * sum / n) / (n - 1.0)).max(0.0)).collect())
}

impl From<dopatime_math::ClockError> for crate::NoExactForm {
    fn from(error: dopatime_math::ClockError) -> Self {
        Self(error.to_string())
    }
}
