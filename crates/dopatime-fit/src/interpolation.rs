//! The curve of a model that predicts only where there are data.

/// The straight lines through some points (x, y), which are in order of x. It is level beyond them.
pub(crate) fn through(points: Vec<(f64, f64)>) -> impl Fn(f64) -> f64 {
    move |x| {
        let next = points.partition_point(|&(own, _)| own <= x);
        let (left, low) = points[next.saturating_sub(1)];
        match points.get(next) {
            Some(&(right, high)) if next > 0 => low + (high - low) * (x - left) / (right - left),
            _ => low,
        }
    }
}
