//! Cholesky's factorisation of the small matrices of one cell.
//!
//! Planning a study needs tens of millions of them. These loops are unrolled by the compiler, and
//! nalgebra's, which serve any size, are not.

use super::cells::{MAX_FREE, Matrix};

/// What stands in for a pivot that rounding has left at 0 or below.
const LEAST_PIVOT: f64 = 1e-30;

/// A symmetric matrix as `lower`·`lower`'.
pub(super) struct Cholesky {
    pub lower: Matrix,
    /// If it was not, the factor is only that of a matrix nearby.
    pub is_positive_definite: bool,
}

impl Cholesky {
    #[inline]
    pub fn new(matrix: &Matrix) -> Self {
        let mut lower = Matrix::zeros();
        let mut is_positive_definite = true;
        for column in 0..MAX_FREE {
            let mut rest = matrix.column(column).into_owned();
            for earlier in 0..column {
                rest -= lower.column(earlier) * lower[(column, earlier)];
            }
            if rest[column].is_nan() || rest[column] <= 0.0 {
                is_positive_definite = false;
                rest[column] = LEAST_PIVOT;
            }
            let scale = rest[column].sqrt().recip();
            for row in column..MAX_FREE {
                lower[(row, column)] = rest[row] * scale;
            }
        }
        Self { lower, is_positive_definite }
    }

    /// The upper triangular R for which R·R' is the matrix's inverse.
    #[inline]
    pub fn root_of_inverse(&self) -> Matrix {
        let mut root = Matrix::zeros();
        for column in 0..MAX_FREE {
            let mut rest = Matrix::identity().column(column).into_owned();
            for earlier in 0..column {
                rest -= root.column(earlier) * self.lower[(column, earlier)];
            }
            root.set_column(column, &(rest * self.lower[(column, column)].recip()));
        }
        root
    }

    /// The matrix's inverse.
    #[inline]
    pub fn inverse(&self) -> Matrix {
        let root = self.root_of_inverse();
        root * root.transpose()
    }

    /// The square root of the matrix's determinant.
    #[inline]
    pub fn root_of_determinant(&self) -> f64 {
        self.lower.diagonal().product()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_nalgebra() {
        let any = Matrix::from_fn(|row, column| ((3 * row + column * column) as f64).sin());
        let matrix = any * any.transpose() + 0.1 * Matrix::identity();
        let ours = Cholesky::new(&matrix);
        let theirs = matrix.cholesky().unwrap();
        assert!(ours.is_positive_definite);
        assert!((ours.lower - theirs.l()).amax() < 1e-12);
        assert!((ours.inverse() - theirs.inverse()).amax() < 1e-12);
        assert!((ours.root_of_determinant().powi(2) - theirs.determinant()).abs() < 1e-12);
        assert!(!Cholesky::new(&(matrix - Matrix::identity())).is_positive_definite);
    }
}
