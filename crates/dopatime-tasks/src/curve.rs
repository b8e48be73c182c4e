//! Landmarks of a curve, read off its points without a model.
//!
//! A curve is a slice of (x, y) pairs in order of x, with straight lines between them.

/// The first x at which the curve rises through `level`.
pub fn rises_through(curve: &[(f64, f64)], level: f64) -> Option<f64> {
    let pair = curve.windows(2).find(|pair| pair[0].1 < level && pair[1].1 >= level)?;
    Some(crossing(pair, level))
}

/// The last x at which the curve falls through `level`.
pub fn falls_through(curve: &[(f64, f64)], level: f64) -> Option<f64> {
    let pair = curve.windows(2).rfind(|pair| pair[0].1 >= level && pair[1].1 < level)?;
    Some(crossing(pair, level))
}

fn crossing(pair: &[(f64, f64)], level: f64) -> f64 {
    let ((x0, y0), (x1, y1)) = (pair[0], pair[1]);
    x0 + (x1 - x0) * (level - y0) / (y1 - y0)
}

/// The greatest y.
pub fn height(curve: &[(f64, f64)]) -> f64 {
    curve.iter().map(|point| point.1).fold(0.0, f64::max)
}

/// The centre of the top tenth of the curve, which noise moves less than its highest point.
pub fn peak_time(curve: &[(f64, f64)]) -> Option<f64> {
    let floor = 0.9 * height(curve);
    let weights = curve.iter().map(|&(x, y)| (x, (y - floor).max(0.0)));
    let (moment, total) =
        weights.fold((0.0, 0.0), |(moment, total), (x, w)| (moment + x * w, total + w));
    (total > 0.0).then(|| moment / total)
}
