//! The exact law of the accumulator's count.

use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;

use crate::generating::{GROUP, Transform, transform_length, work};
use crate::{Branching, ClockError, Gap};

const MAX_LENGTH: usize = 1 << 24;
/// About a minute.
const MAX_WORK: f64 = 1e10;

/// The probabilities of the count Sa after some number of steps.
///
/// They are good to about 10⁻¹², so anything that hangs on farther tails needs another method.
#[derive(Clone, Debug)]
pub struct Law(Vec<f64>);

impl Law {
    /// P(Sa = 0), P(Sa = 1) and so on, until the rest is negligible.
    pub fn probabilities(&self) -> &[f64] {
        &self.0
    }

    /// The mean of `value(Sa)`.
    pub fn expect(&self, value: impl Fn(u32) -> f64) -> f64 {
        (0..).zip(&self.0).map(|(count, p)| p * value(count)).sum()
    }

    /// The mean count.
    pub fn mean(&self) -> f64 {
        self.expect(f64::from)
    }

    /// The standard deviation of the count.
    pub fn sd(&self) -> f64 {
        let mean = self.mean();
        self.expect(|count| (f64::from(count) - mean).powi(2)).sqrt()
    }
}

impl Branching {
    /// The length of transform that `steps` need, if `passes` over it are affordable.
    fn affordable_length(self, steps: u32, passes: f64) -> Result<usize, ClockError> {
        self.check_steps(steps)?;
        let length = transform_length(self, steps);
        let affordable = length <= MAX_LENGTH && passes * work(self, steps, length) <= MAX_WORK;
        let inputs = self.inputs();
        affordable.then_some(length).ok_or(ClockError::LawTooLarge { steps, inputs })
    }

    /// Checks that [`law`](Self::law) can be worked out, without doing so.
    pub fn check_law(self, steps: u32) -> Result<(), ClockError> {
        self.affordable_length(steps, 1.0).map(drop)
    }

    /// The law of Sa after `steps`, from its generating function by one inverse FFT.
    pub fn law(self, steps: u32) -> Result<Law, ClockError> {
        let length = self.affordable_length(steps, 1.0)?;
        let fft = RealFftPlanner::new().plan_fft_inverse(length);
        let mut spectrum = fft.make_input_vec();
        for (group, values) in spectrum.chunks_mut(GROUP).enumerate() {
            let mut transform = Transform::new(self, group * GROUP, length);
            if transform.prepend(steps) {
                let value = transform.value();
                values.iter_mut().enumerate().for_each(|(i, slot)| *slot = value.get(i));
            }
        }
        spectrum[length / 2].im = 0.0;
        let mut chances = fft.make_output_vec();
        fft.process(&mut spectrum, &mut chances).expect("the buffers are the plan's own");
        // Rounding leaves noise of both signs where there is no probability.
        let noise = 2.0 * chances.iter().fold(0.0_f64, |noise, &p| noise.max(-p));
        for p in &mut chances {
            *p = if *p > noise { *p / length as f64 } else { 0.0 };
        }
        chances.truncate(chances.iter().rposition(|&p| p > 0.0).map_or(0, |last| last + 1));
        Ok(Law(chances))
    }

    /// Checks that [`expectations`](Self::expectations) can be worked out, without doing so.
    pub fn check_expectations(self, steps: u32, gap: Gap) -> Result<(), ClockError> {
        self.expectations_length(steps, gap).map(drop)
    }

    fn expectations_length(self, steps: u32, gap: Gap) -> Result<usize, ClockError> {
        Gap::check_retention(gap.retention)?;
        let replayed = if gap.steps > 0 { gap.start.saturating_add(gap.steps) } else { 0 };
        self.affordable_length(steps, 2.0 + f64::from(replayed.min(steps)) / 2.0)
    }

    /// The mean of `value(Sa)` after each of the steps from 1 to `steps`.
    ///
    /// By Parseval's theorem each is a sum over frequencies, so all of them cost one FFT.
    pub fn expectations(
        self,
        steps: u32,
        gap: Gap,
        value: impl Fn(u32) -> f64,
    ) -> Result<Vec<f64>, ClockError> {
        let length = self.expectations_length(steps, gap)?;
        let fft = RealFftPlanner::new().plan_fft_forward(length);
        let mut values: Vec<f64> = (0..length as u32).map(value).collect();
        let mut spectrum = fft.make_output_vec();
        fft.process(&mut values, &mut spectrum).expect("the buffers are the plan's own");
        // All the others stand for their negative frequencies too.
        spectrum[0] /= 2.0;
        spectrum[length / 2] /= 2.0;

        let mut means = vec![0.0; steps as usize];
        let start = if gap.steps > 0 { gap.start.min(steps) } else { steps };
        let (before, rest) = means.split_at_mut(start as usize);
        let (during, after) = rest.split_at_mut(rest.len().min(gap.steps as usize));
        for (group, weights) in spectrum.chunks(GROUP).enumerate() {
            let add = |mean: &mut f64, transform: &Transform| {
                let value = transform.value();
                let term = |(i, weight): (usize, &Complex64)| (value.get(i) * weight.conj()).re;
                *mean += 2.0 / length as f64 * weights.iter().enumerate().map(term).sum::<f64>();
            };
            let add_from_start = |mean: &mut f64, mut transform: Transform| {
                if transform.prepend(start) {
                    add(mean, &transform);
                }
            };
            let empty = Transform::new(self, group * GROUP, length);
            let mut transform = empty;
            for mean in during.iter_mut() {
                transform.prepend_gap(1, gap.retention);
                add_from_start(mean, transform);
            }
            // An ordinary stretch looks the same from either end, so it can grow at the front.
            for (stretch, follows_gap) in [(&mut *before, false), (&mut *after, true)] {
                transform = empty;
                for mean in stretch {
                    if !transform.prepend(1) {
                        break;
                    } else if follows_gap {
                        let mut through_gap = transform;
                        through_gap.prepend_gap(gap.steps, gap.retention);
                        add_from_start(mean, through_gap);
                    } else {
                        add(mean, &transform);
                    }
                }
            }
        }
        Ok(means)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The law after each step, by pushing probabilities through every link in turn.
    fn forward(connections: u32, inputs: u32, steps: u32, gap: Gap) -> Vec<Vec<f64>> {
        const SIZE: usize = 400;
        let mut laws = vec![vec![1.0]];
        for step in 1..=steps {
            let (kept, added) = if gap.holds(step) { (gap.retention, 0) } else { (1.0, inputs) };
            let p = kept / f64::from(connections);
            let (mut next, mut left) = (vec![0.0; SIZE], vec![0.0; SIZE]);
            left[added as usize] = 1.0;
            for chance in laws.last().unwrap() {
                next.iter_mut().zip(&left).for_each(|(next, left)| *next += chance * left);
                for _ in 0..connections {
                    for k in (0..SIZE).rev() {
                        left[k] = left[k] * (1.0 - p) + if k > 0 { left[k - 1] * p } else { 0.0 };
                    }
                }
            }
            laws.push(next);
        }
        laws
    }

    #[test]
    fn the_law_is_that_of_the_markov_chain() {
        for (connections, inputs, steps) in
            [(5, 5, 12), (2, 1, 20), (1, 3, 9), (7, 20, 1), (5, 5, 0)]
        {
            let law = Branching::new(connections, inputs).unwrap().law(steps).unwrap();
            let expected = forward(connections, inputs, steps, Gap::NONE).pop().unwrap();
            for (count, expected) in expected.iter().enumerate() {
                let p = law.probabilities().get(count).unwrap_or(&0.0);
                assert!((p - expected).abs() < 1e-13, "{connections} {inputs} {count}");
            }
        }
    }

    #[test]
    fn expectations_follow_the_markov_chain_through_a_gap() {
        let value = |count: u32| f64::from(count % 7 == 3 || count == 0);
        for (start, steps, retention) in
            [(0, 0, 1.0), (4, 3, 1.0), (4, 3, 0.6), (0, 2, 0.5), (9, 9, 0.0)]
        {
            let gap = Gap { start, steps, retention };
            let means = Branching::new(3, 4).unwrap().expectations(14, gap, value).unwrap();
            for (mean, law) in means.iter().zip(forward(3, 4, 14, gap).into_iter().skip(1)) {
                assert!((mean - Law(law).expect(value)).abs() < 1e-12, "{gap:?}");
            }
        }
    }

    #[test]
    fn long_laws_have_the_closed_form_moments() {
        for (connections, inputs, steps) in [(5, 10, 3000), (50, 200, 300), (2, 1, 500)] {
            let clock = Branching::new(connections, inputs).unwrap();
            let law = clock.law(steps).unwrap();
            let (mean, variance) = clock.moments_at(steps);
            assert!((law.expect(|_| 1.0) - 1.0).abs() < 1e-11);
            assert!((law.mean() / mean - 1.0).abs() < 1e-10);
            assert!((law.sd().powi(2) / variance - 1.0).abs() < 1e-8);
            let moments = clock.moments(Gap::NONE).nth(steps as usize - 1).unwrap();
            assert!(moments.0 == mean && (moments.1 / variance - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn laws_past_the_limits_are_refused() {
        let clock = Branching::new(5, 1).unwrap();
        assert!(matches!(clock.law(1_000_000), Err(ClockError::LawTooLarge { .. })));
        assert!(matches!(clock.law(u32::MAX), Err(ClockError::TooLong { .. })));
    }
}
