//! A subject's deviations integrated out exactly, once each cell's likelihood is a Gaussian.

use smallvec::SmallVec;

use super::cells::{MAX_FREE, Matrix, Vector};
use super::cholesky::Cholesky;

/// A normal distribution.
#[derive(Clone, Copy, Debug)]
pub(super) struct Normal {
    pub mean: Vector,
    pub covariance: Matrix,
}

/// The function exp(`level` + `shift`·x − ½ x'·`precision`·x), which need not have a maximum.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gaussian {
    pub level: f64,
    pub shift: Vector,
    pub precision: Matrix,
}

/// The product of a normal density and a [`Gaussian`].
pub(super) struct Product {
    /// The distribution that it is proportional to.
    pub normal: Normal,
    /// The logarithm of its integral.
    pub log_mass: f64,
}

impl Gaussian {
    /// Its logarithm at a point.
    #[inline(always)]
    pub fn at(&self, x: &Vector) -> f64 {
        let mut slope = self.shift;
        for axis in 0..MAX_FREE {
            slope -= self.precision.column(axis) * (0.5 * x[axis]);
        }
        self.level + x.dot(&slope)
    }

    /// The same function of the distance from `origin`.
    #[inline]
    pub fn around(&self, origin: &Vector) -> Self {
        Self { level: self.at(origin), shift: self.shift - self.precision * origin, ..*self }
    }

    /// Its product with independent normal densities of this `mean` and these `sds`.
    pub fn times(&self, mean: &Vector, sds: &Vector) -> Product {
        let mut product = self.around(mean).times_deviations(sds);
        product.normal.mean += mean;
        product
    }

    /// Its product with independent normal deviations of these `sds`.
    fn times_deviations(&self, sds: &Vector) -> Product {
        // In units of the SDs, so that any of them may be 0.
        let units = sds * sds.transpose();
        let precision = Cholesky::new(&(Matrix::identity() + self.precision.component_mul(&units)));
        let covariance = precision.inverse().component_mul(&units);
        let mean = covariance * self.shift;
        let height = self.level + 0.5 * self.shift.dot(&mean);
        let log_mass = height - precision.root_of_determinant().ln();
        Product { normal: Normal { mean, covariance }, log_mass }
    }

    /// Its mean over a deviation of these `sds`, as a function of where that starts from.
    fn blurred(&self, sds: &Vector) -> Self {
        if *sds == Vector::zeros() {
            return *self;
        }
        let Product { normal, log_mass } = self.times_deviations(sds);
        Self {
            level: log_mass,
            shift: self.shift - self.precision * normal.mean,
            precision: self.precision - self.precision * normal.covariance * self.precision,
        }
    }

    /// Its product with `other` to this `power`.
    fn with(&self, other: &Self, power: f64) -> Self {
        Self {
            level: self.level + power * other.level,
            shift: self.shift + power * other.shift,
            precision: self.precision + power * other.precision,
        }
    }
}

/// A value for each of a subject's cells, of which there is often just one.
pub(super) type ByCell<T> = SmallVec<[T; 1]>;

/// One subject, with a Gaussian likelihood in each cell.
pub(super) struct GaussianSubject {
    means: ByCell<Vector>,
    between: Vector,
    within: Vector,
    /// Each cell's likelihood as a function of the subject's deviation, with its own integrated out.
    pub cells: ByCell<Gaussian>,
    /// The product of those.
    pub whole: Gaussian,
}

impl GaussianSubject {
    /// From each cell's likelihood and the population's mean there, and the SDs of the deviations.
    pub fn new<'a>(
        likelihoods: impl Iterator<Item = &'a Gaussian>,
        means: ByCell<Vector>,
        between: Vector,
        within: Vector,
    ) -> Self {
        let cells: ByCell<_> = likelihoods
            .zip(&means)
            .map(|(cell, mean)| cell.around(mean).blurred(&within))
            .collect();
        let whole = cells.iter().fold(Gaussian::default(), |whole, cell| whole.with(cell, 1.0));
        Self { means, between, within, cells, whole }
    }

    /// The posterior of the subject's deviation, and the log evidence.
    pub fn deviation(&self) -> Product {
        self.whole.times_deviations(&self.between)
    }

    /// What the subject's other cells say of its deviation, and the posterior from those alone.
    pub fn without(&self, cell: usize) -> (Gaussian, Normal) {
        if self.cells.len() == 1 {
            let covariance = Matrix::from_diagonal(&self.between.map(|sd| sd * sd));
            return (Gaussian::default(), Normal { mean: Vector::zeros(), covariance });
        }
        let others = self.whole.with(&self.cells[cell], -1.0);
        (others, others.times_deviations(&self.between).normal)
    }

    /// What is known of a cell's scores from everything but its own data.
    pub fn cavity(&self, cell: usize) -> Normal {
        let (_, deviation) = self.without(cell);
        Normal {
            mean: self.means[cell] + deviation.mean,
            covariance: deviation.covariance
                + Matrix::from_diagonal(&self.within.map(|sd| sd * sd)),
        }
    }
}
