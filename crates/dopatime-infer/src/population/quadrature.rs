//! Gauss–Hermite rules for the mean of a function of standard normal variables.

use std::ops::Range;
use std::sync::OnceLock;

use nalgebra::DMatrix;

use super::cells::{MAX_FREE, Vector};

/// The nodes along each axis, in 1 to [`MAX_FREE`] dimensions.
const NODES: [usize; MAX_FREE] = [15, 7, 5, 4];

/// A point of a rule.
pub(super) struct Node {
    pub at: Vector,
    pub weight: f64,
}

/// The rule for a function that depends on these `axes` alone. The first varies fastest.
pub(super) fn rule(axes: Range<usize>) -> &'static [Node] {
    static RULES: [[OnceLock<Vec<Node>>; MAX_FREE]; MAX_FREE] =
        [const { [const { OnceLock::new() }; MAX_FREE] }; MAX_FREE];
    RULES[axes.start][axes.len() - 1].get_or_init(|| product_rule(axes))
}

/// Each axis is by Golub and Welsch's method.
fn product_rule(axes: Range<usize>) -> Vec<Node> {
    let count = NODES[axes.len() - 1];
    let jacobi =
        |i: usize, j: usize| if i.abs_diff(j) == 1 { (i.max(j) as f64).sqrt() } else { 0.0 };
    let line = DMatrix::from_fn(count, count, jacobi).symmetric_eigen();
    let node = |mut number: usize| {
        let mut node = Node { at: Vector::zeros(), weight: 1.0 };
        for axis in axes.clone() {
            node.at[axis] = line.eigenvalues[number % count];
            node.weight *= line.eigenvectors[(0, number % count)].powi(2);
            number /= count;
        }
        node
    };
    (0..count.pow(axes.len() as u32)).map(node).collect()
}
