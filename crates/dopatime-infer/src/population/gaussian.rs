//! A subject's deviations integrated out exactly, once each cell's likelihood is a Gaussian.

use nalgebra::{Cholesky, Const};

use super::cells::{MAX_FREE, Matrix, Vector};

/// The factorisation of a matrix that is positive definite, but perhaps for rounding.
pub(super) fn cholesky(matrix: Matrix) -> Cholesky<f64, Const<MAX_FREE>> {
    Cholesky::new_with_substitute(matrix, 1e-30).expect("the substitute is positive")
}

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
    #[inline]
    pub fn at(&self, x: &Vector) -> f64 {
        self.level + x.dot(&(self.shift - 0.5 * (self.precision * x)))
    }

    /// The same function of the distance from `origin`.
    fn around(&self, origin: &Vector) -> Self {
        Self { level: self.at(origin), shift: self.shift - self.precision * origin, ..*self }
    }

    /// Its product with the normal density of this `mean` whose covariance is `root`·`root`'.
    pub fn times(&self, mean: &Vector, root: &Matrix) -> Product {
        let local = self.around(mean);
        let whitened = cholesky(Matrix::identity() + root.transpose() * local.precision * root);
        let covariance = root * whitened.solve(&root.transpose());
        let offset = covariance * local.shift;
        Product {
            normal: Normal { mean: mean + offset, covariance },
            log_mass: local.level + 0.5 * (local.shift.dot(&offset) - whitened.determinant().ln()),
        }
    }

    /// Its product with independent normal deviations of these `sds`.
    fn times_deviations(&self, sds: &Vector) -> Product {
        self.times(&Vector::zeros(), &Matrix::from_diagonal(sds))
    }

    /// Its mean over a deviation of these `sds`, as a function of where that starts from.
    fn blurred(&self, sds: &Vector) -> Self {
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

/// One subject, with a Gaussian likelihood in each cell.
pub(super) struct GaussianSubject {
    means: Vec<Vector>,
    between: Vector,
    within: Vector,
    /// Each cell's likelihood as a function of the subject's deviation, with its own integrated out.
    pub cells: Vec<Gaussian>,
    /// The product of those.
    pub whole: Gaussian,
}

impl GaussianSubject {
    /// From each cell's likelihood and the population's mean there, and the SDs of the deviations.
    pub fn new<'a>(
        likelihoods: impl Iterator<Item = &'a Gaussian>,
        means: Vec<Vector>,
        between: Vector,
        within: Vector,
    ) -> Self {
        let cells: Vec<_> = likelihoods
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
