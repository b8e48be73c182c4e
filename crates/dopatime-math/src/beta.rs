//! The beta distribution of trial difficulties.

use rand::Rng;
use rand_distr::Distribution;

use crate::lanes::{Lanes, Mask, Real, Word};
use crate::{Key, Source, exp, ln};

/// A beta distribution was given a shape that is not a positive, finite number.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the shapes of a beta distribution must be positive and finite, but are {0} and {1}")]
pub struct BetaError(f64, f64);

/// Beta(α, β), with density ∝ x^(α−1)·(1 − x)^(β−1). Draws are never exactly 0.
///
/// When β is 1 a draw is uniform^(1/α), which [`BetaLanes`] works out for all lanes at once.
///
/// ```
/// use dopatime_math::{Beta, Key};
/// use dopatime_math::rand_distr::Distribution;
///
/// let difficulty = Beta::new(0.5, 1.0)?.sample(&mut Key::new(1).rng(0));
/// assert!(difficulty > 0.0 && difficulty <= 1.0);
/// # Ok::<(), dopatime_math::BetaError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Beta {
    power: f32,
    general: Option<rand_distr::Beta<f64>>,
}

impl Beta {
    /// The distribution with these shapes.
    pub fn new(alpha: f64, beta: f64) -> Result<Self, BetaError> {
        let general = (rand_distr::Beta::new(alpha, beta).ok())
            .filter(|_| alpha.is_finite() && beta.is_finite())
            .ok_or(BetaError(alpha, beta))?;
        let power = (alpha.recip() as f32).min(f32::MAX);
        Ok(Self { power, general: (beta != 1.0).then_some(general) })
    }
}

impl Distribution<f32> for Beta {
    fn sample<R: Rng + ?Sized>(&self, mut rng: &mut R) -> f32 {
        BetaLanes::new(0.0, |_| self).draw(true, &mut rng)
    }
}

/// A [`Beta`] in each lane.
#[derive(Clone, Copy)]
pub struct BetaLanes<L: Lanes, F> {
    beta: F,
    power: L,
    squared: L::Mask,
    general: L::Mask,
}

impl<'a, L: Lanes, F: Fn(usize) -> &'a Beta> BetaLanes<L, F> {
    /// As many lanes as `like` has, the `i`th being `beta(i)`.
    #[inline(always)]
    pub fn new(like: L, beta: F) -> Self {
        Self {
            power: like.fill(|i| beta(i).power),
            squared: like.to_word().mask(|i| beta(i).power == 2.0),
            general: like.to_word().mask(|i| beta(i).general.is_some()),
            beta,
        }
    }

    /// A draw in each lane that is `wanted`, and some number from 0 to 1 in the others.
    #[inline(always)]
    pub fn draw(&self, wanted: L::Mask, source: &mut impl Source<L::Word>) -> L {
        let word = source.word();
        // The middle of a bin, so that it has a logarithm.
        let uniform: L = crate::uniform(word | word.constant(1 << 8));
        let mut draw = uniform * uniform;
        if (!self.squared).any() {
            draw = L::select(self.squared, draw, exp(ln(uniform) * self.power));
        }
        if (self.general & wanted).any() {
            let more = source.word_where(self.general);
            draw = draw.fill(|i| match &(self.beta)(i).general {
                Some(beta) if wanted.bits() >> i & 1 == 1 => {
                    rejection_draw(beta, word.lane(i), more.lane(i))
                }
                _ => draw.lane(i),
            });
        }
        draw
    }
}

#[inline(never)]
fn rejection_draw(beta: &rand_distr::Beta<f64>, seed: u32, trial: u32) -> f32 {
    (beta.sample(&mut Key::new(seed.into()).rng(trial)) as f32).at_least(1e-30)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_follow_the_distribution_function() {
        type Cdf = fn(f64) -> f64;
        let cases: [(f64, f64, Cdf); 4] = [
            (0.5, 1.0, f64::sqrt),
            (3.0, 1.0, |x| x.powi(3)),
            (1.0, 4.0, |x| 1.0 - (1.0 - x).powi(4)),
            (2.0, 2.0, |x| x * x * (3.0 - 2.0 * x)),
        ];
        for (alpha, beta, cdf) in cases {
            let draws = Beta::new(alpha, beta).unwrap().sample_iter(Key::new(1).rng(0));
            let mut draws: Vec<f32> = draws.take(100_000).collect();
            draws.sort_by(f32::total_cmp);
            let gaps = draws.iter().enumerate().map(|(i, &x)| cdf(x.into()) - i as f64 / 1e5);
            let distance = gaps.map(f64::abs).fold(0.0, f64::max);
            // Kolmogorov's 0.1% point is 1.95/√n.
            assert!(distance < 1.95 / 1e5_f64.sqrt(), "{alpha}, {beta}: {distance}");
        }
    }

    #[test]
    fn bad_shapes_are_refused() {
        for shape in [0.0, -1.0, f64::NAN, f64::INFINITY] {
            assert!(Beta::new(shape, 1.0).is_err() && Beta::new(1.0, shape).is_err());
        }
    }
}
