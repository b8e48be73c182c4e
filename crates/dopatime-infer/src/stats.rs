//! Plain statistics.

use dopatime_math::normal_cdf;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The standard normal's 97.5% point.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// Some numbers, in order of size.
#[derive(Clone, Debug)]
pub struct Sample(Vec<f64>);

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }
}

impl Sample {
    /// The numbers.
    pub fn values(&self) -> &[f64] {
        &self.0
    }

    fn moments(&self) -> Moments {
        self.0.iter().copied().collect()
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        self.moments().mean
    }

    /// The standard deviation, from n − 1.
    pub fn sd(&self) -> f64 {
        self.moments().variance().sqrt()
    }

    /// The value with this `share` of the sample below it, between neighbours if need be.
    ///
    /// # Panics
    /// If the sample is empty.
    pub fn quantile(&self, share: f64) -> f64 {
        let place = share.clamp(0.0, 1.0) * (self.0.len() - 1) as f64;
        let below = self.0[place.floor() as usize];
        let above = self.0[place.ceil() as usize];
        below + (above - below) * place.fract()
    }

    /// The range that holds the middle `share` of the sample.
    ///
    /// # Panics
    /// If the sample is empty.
    pub fn central(&self, share: f64) -> (f64, f64) {
        (self.quantile((1.0 - share) / 2.0), self.quantile((1.0 + share) / 2.0))
    }

    /// The share of the sample that is below `value`.
    pub fn share_below(&self, value: f64) -> f64 {
        self.0.partition_point(|&x| x < value) as f64 / self.0.len() as f64
    }

    /// The 95% percentile interval, if there is more than one number.
    pub fn interval(&self) -> Option<(f64, f64)> {
        (self.0.len() > 1).then(|| self.central(0.95))
    }

    /// Efron's bias-corrected 95% interval, for resamples of this `estimate`, if it is finite.
    pub fn corrected(&self, estimate: f64) -> Option<(f64, f64)> {
        let ties = self.0.iter().filter(|&&x| x == estimate).count() as f64 / self.0.len() as f64;
        let bias = Normal::standard()
            .inverse_cdf((self.share_below(estimate) + ties / 2.0).clamp(0.2, 0.8));
        let [low, high] = [-Z_95, Z_95].map(|z| self.quantile(normal_cdf(2.0 * bias + z)));
        (self.0.len() > 1 && high.is_finite()).then_some((low, high))
    }

    /// The basic 95% interval on a log scale, for resamples of this positive `estimate`. The estimate
    /// is taken to stand to the truth as its resamples stand to it.
    pub(crate) fn inverted(&self, estimate: f64) -> Option<(f64, f64)> {
        let (low, high) = self.interval()?;
        Some((estimate * estimate / high, estimate * estimate / low))
    }

    /// The SD of the normal distribution that has the same 95% interval. A few wild values, as
    /// refits can give, do not move it.
    pub fn robust_sd(&self) -> Option<f64> {
        let (low, high) = self.interval()?;
        Some((high - low) / (2.0 * Z_95))
    }

    /// The 95% interval of resamples of `n` things, stretched about `centre` as Student's interval
    /// is wider than the normal one. Unstretched, it covers 91% at n = 10.
    pub fn stretched(&self, centre: f64, n: usize) -> Option<(f64, f64)> {
        let (low, high) = self.interval().filter(|_| n > 1)?;
        let n = n as f64;
        let stretch = (n / (n - 1.0)).sqrt() * critical_t(0.05, n - 1.0) / Z_95;
        Some((centre + stretch * (low - centre), centre + stretch * (high - centre)))
    }
}

fn student(freedom: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, freedom).expect("the degrees of freedom are positive")
}

/// The size of t that has the two-sided p-value `alpha`.
pub fn critical_t(alpha: f64, freedom: f64) -> f64 {
    // Past this the library loses digits, and t no longer changes.
    -student(freedom.min(1e5)).inverse_cdf(alpha / 2.0)
}

/// A running count, mean and variance, by Welford's method.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Moments {
    /// The count.
    pub count: f64,
    /// The mean.
    pub mean: f64,
    squares: f64,
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|x| moments.push(x));
        moments
    }
}

impl Moments {
    /// Takes in one more number.
    pub fn push(&mut self, x: f64) {
        self.merge(Self { count: 1.0, mean: x, squares: 0.0 });
    }

    /// Takes in the numbers of `other`.
    pub fn merge(&mut self, other: Self) {
        let share = other.count / (self.count + other.count).max(1.0);
        let gap = other.mean - self.mean;
        self.squares += other.squares + gap * gap * self.count * share;
        self.mean += gap * share;
        self.count += other.count;
    }

    /// The variance, from n − 1. It is 0 for fewer than two numbers.
    pub fn variance(&self) -> f64 {
        self.squares / (self.count - 1.0).max(1.0)
    }

    /// The moments of another `count` of numbers with the same mean and variance.
    #[must_use]
    pub fn resized(&self, count: f64) -> Self {
        Self { count, mean: self.mean, squares: self.variance() * (count - 1.0).max(1.0) }
    }

    /// Whether the numbers differ by more than rounding.
    pub fn varies(&self) -> bool {
        self.variance() > (1e-12 * self.mean).powi(2).max(1e-28)
    }
}

/// Welch's test of a weighted sum of independent means, such as the difference between two.
#[derive(Clone, Copy, Debug)]
pub struct Welch {
    /// The sum, in standard errors.
    pub t: f64,
    /// Its standard error.
    pub se: f64,
    /// The degrees of freedom, by Satterthwaite's rule.
    pub freedom: f64,
}

impl Welch {
    /// The test of the second mean less the first.
    pub fn new(first: &Moments, second: &Moments) -> Option<Self> {
        Self::of_sum(&[-1.0, 1.0], &[*first, *second])
    }

    /// The test, unless a group has fewer than two numbers or no group varies. With one group it is
    /// Student's test.
    pub fn of_sum(weights: &[f64], groups: &[Moments]) -> Option<Self> {
        if groups.iter().any(|group| group.count <= 1.0) || !groups.iter().any(Moments::varies) {
            return None;
        }
        let mut sum = 0.0;
        let mut variance = 0.0;
        let mut uncertainty = 0.0;
        for (weight, group) in weights.iter().zip(groups) {
            let own_variance = weight * weight * group.variance() / group.count;
            sum += weight * group.mean;
            variance += own_variance;
            uncertainty += own_variance * own_variance / (group.count - 1.0);
        }
        let se = variance.sqrt();
        Some(Self { t: sum / se, se, freedom: variance * variance / uncertainty })
    }

    /// The two-sided p-value.
    pub fn p(&self) -> f64 {
        2.0 * student(self.freedom).cdf(-self.t.abs())
    }
}

/// Pearson's correlation, unless either number does not vary.
pub fn correlation(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Option<f64> {
    let x: Moments = pairs.clone().map(|(x, _)| x).collect();
    let y: Moments = pairs.clone().map(|(_, y)| y).collect();
    let product: f64 = pairs.map(|(a, b)| (a - x.mean) * (b - y.mean)).sum();
    (x.varies() && y.varies()).then(|| (product / (x.squares * y.squares).sqrt()).clamp(-1.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics_match_scipy() {
        let (a, b) = ([1.0, 2.0, 4.0, 8.0, 9.0], [7.0, 7.5, 9.0, 12.0]);
        let test = Welch::new(&a.into_iter().collect(), &b.into_iter().collect()).unwrap();
        let r = correlation(a.into_iter().zip(b)).unwrap();
        let found = [test.t, test.freedom, test.p(), r, critical_t(0.05, 9.0)];
        for (found, scipy) in found.into_iter().zip([
            2.088885414,
            6.7461066879,
            0.076588736,
            0.9989975294,
            2.2621571628,
        ]) {
            assert!((found - scipy).abs() < 1e-8, "{found} {scipy}");
        }
        assert_eq!(Sample::from_iter(a).central(0.75), (1.5, 8.5));
    }

    #[test]
    fn a_test_without_spread_is_undefined() {
        let same = |x: f64| Moments::from_iter([x, x + 1e-16, x]);
        assert!(Welch::new(&same(0.1), &same(0.3)).is_none());
        assert!(Welch::new(&Moments::from_iter([1.0]), &Moments::from_iter([1.0, 2.0])).is_none());
    }
}
