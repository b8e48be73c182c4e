//! A cubic spline near one point, where it depends on four coefficients along each axis.

use std::array::from_fn;

use dopatime_math::lanes::Real;

use super::grid::Axis;

/// Double precision for searches, or single precision, which is quicker, for quadrature.
pub(super) trait Float: Real + From<f32> {}
impl Float for f32 {}
impl Float for f64 {}

/// The weights of four neighbouring B-splines, so far into an interval: for the value, and for its
/// first and second derivatives.
#[inline(always)]
pub(super) fn b_splines<T: Float>(t: T) -> [[T; 4]; 3] {
    // Each is a cubic in t. These are six times their coefficients, from that of t³ down.
    const CUBICS: [[f32; 4]; 4] = [
        [-1.0, 3.0, -3.0, 1.0],
        [3.0, -6.0, 3.0, 0.0],
        [-3.0, 0.0, 3.0, 0.0],
        [1.0, 4.0, 1.0, 0.0],
    ];
    let of = |power: usize, spline: usize, times: f32| {
        T::from(times * CUBICS[3 - power][spline]) / T::from(6.0)
    };
    [
        from_fn(|i| ((of(3, i, 1.0) * t + of(2, i, 1.0)) * t + of(1, i, 1.0)) * t + of(0, i, 1.0)),
        from_fn(|i| (of(3, i, 3.0) * t + of(2, i, 2.0)) * t + of(1, i, 1.0)),
        from_fn(|i| of(3, i, 6.0) * t + of(2, i, 2.0)),
    ]
}

/// The number of B-splines along an axis.
#[inline(always)]
pub(super) fn width(axis: &Axis) -> usize {
    axis.intervals.max(1) + 3
}

/// A parameter's value, as the B-splines along its axis see it.
#[derive(Clone, Copy)]
pub(super) struct Place<T> {
    pub interval: u32,
    /// How far into that it is, from 0 to 1.
    pub within: T,
}

impl Place<f64> {
    /// At a `position` along an `axis`, in intervals.
    #[inline(always)]
    pub fn new(axis: &Axis, position: f64) -> Self {
        let interval = (position as u32).min(axis.last_interval());
        Self { interval, within: position - f64::from(interval) }
    }
}

/// A spline's B-splines near one point. Its derivatives are by intervals.
pub(super) struct Patch<'a, T, const N: usize> {
    coefficients: &'a [f32],
    strides: [usize; N],
    /// By axis, and then by the order of the derivative.
    weights: [[[T; 4]; 3]; N],
}

impl<'a, T: Float, const N: usize> Patch<'a, T, N> {
    #[inline(always)]
    pub fn new(axes: &[Axis], coefficients: &'a [f32], places: [Place<T>; N]) -> Self {
        let mut weights = [[[T::from(0.0); 4]; 3]; N];
        let mut strides = [0; N];
        let mut corner = 0;
        let mut stride = 1;
        for (index, axis) in axes[..N].iter().enumerate().rev() {
            weights[index] = b_splines(places[index].within);
            strides[index] = stride;
            corner += places[index].interval as usize * stride;
            stride *= width(axis);
        }
        Self { coefficients: &coefficients[corner..], strides, weights }
    }

    /// The derivative of this order along each axis.
    #[inline(always)]
    fn derivative(&self, orders: [usize; N]) -> T {
        sum(self.terms(orders))
    }

    /// That, as a term for each of four places along the last axis.
    #[inline(always)]
    pub fn terms(&self, orders: [usize; N]) -> [T; 4] {
        // Along the last axis the coefficients lie side by side, so it is summed last.
        let sums = match N {
            1 => self.line(0),
            2 => self.plane(orders, 0),
            3 => self.cube(orders, 0),
            _ => {
                let [a, b, c, d] = self.starts(0, 0);
                let cubes = [
                    self.cube(orders, a),
                    self.cube(orders, b),
                    self.cube(orders, c),
                    self.cube(orders, d),
                ];
                weighted_sum(self.weights[0][orders[0]], cubes)
            }
        };
        let weights = self.weights[N - 1][orders[N - 1]];
        from_fn(|i| weights[i] * sums[i])
    }

    /// The places of four neighbours along an `axis`.
    #[inline(always)]
    fn starts(&self, axis: usize, first: usize) -> [usize; 4] {
        from_fn(|step| first + step * self.strides[axis])
    }

    #[inline(always)]
    fn line(&self, start: usize) -> [T; 4] {
        let line = &self.coefficients[start..start + 4];
        from_fn(|i| T::from(line[i]))
    }

    /// Four lines, summed along the last axis but one.
    #[inline(always)]
    fn plane(&self, orders: [usize; N], start: usize) -> [T; 4] {
        let axis = N.saturating_sub(2);
        let [a, b, c, d] = self.starts(axis, start);
        let lines = [self.line(a), self.line(b), self.line(c), self.line(d)];
        weighted_sum(self.weights[axis][orders[axis]], lines)
    }

    /// Four planes, summed along the axis before that.
    #[inline(always)]
    fn cube(&self, orders: [usize; N], start: usize) -> [T; 4] {
        let axis = N.saturating_sub(3);
        let [a, b, c, d] = self.starts(axis, start);
        let planes = [
            self.plane(orders, a),
            self.plane(orders, b),
            self.plane(orders, c),
            self.plane(orders, d),
        ];
        weighted_sum(self.weights[axis][orders[axis]], planes)
    }
}

/// A spline near one point, as a function of the parameters.
pub(super) struct Near<'a, const N: usize> {
    pub patch: Patch<'a, f64, N>,
    /// What is added to the B-splines.
    pub level: f64,
    /// Each axis's intervals per unit of its parameter.
    pub slopes: [f64; N],
}

impl<const N: usize> Near<'_, N> {
    #[inline(always)]
    pub fn value(&self) -> f64 {
        self.level + self.patch.derivative([0; N])
    }

    /// It is written out, and not a loop, so that the compiler shares the axes' common sums.
    #[inline(always)]
    pub fn gradient(&self) -> [f64; N] {
        let all = [self.slope(0), self.slope(1), self.slope(2), self.slope(3)];
        from_fn(|axis| all[axis])
    }

    #[inline(always)]
    fn slope(&self, axis: usize) -> f64 {
        let Some(slope) = self.slopes.get(axis) else { return 0.0 };
        slope * self.patch.derivative(from_fn(|other| usize::from(other == axis)))
    }

    /// The second derivative by two parameters, as if the nodes were even in them.
    #[inline(always)]
    pub fn curvature(&self, first: usize, second: usize) -> f64 {
        let order = |axis| usize::from(axis == first) + usize::from(axis == second);
        let slopes = self.slopes[first] * self.slopes[second];
        slopes * self.patch.derivative(from_fn(order))
    }
}

#[inline(always)]
pub(super) fn sum<T: Float>([a, b, c, d]: [T; 4]) -> T {
    (a + c) + (b + d)
}

#[inline(always)]
fn weighted_sum<T: Float>(weights: [T; 4], lines: [[T; 4]; 4]) -> [T; 4] {
    let term = |line: usize, i: usize| weights[line] * lines[line][i];
    from_fn(|i| (term(0, i) + term(1, i)) + (term(2, i) + term(3, i)))
}
