//! A horizontal axis whose right end is drawn to a smaller scale.

use serde::{Deserialize, Serialize};

use super::Figure;

/// Values above a point are drawn closer together, which leaves more room for those below it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compression {
    /// The value at which the scale changes.
    pub above: f64,
    /// How many times closer together the larger values are.
    pub factor: f64,
}

impl Compression {
    /// Where a value is drawn.
    fn position(self, value: f64) -> f64 {
        value.min(self.above + (value - self.above) / self.factor)
    }

    /// The value that is drawn at a position.
    pub(super) fn value(self, position: f64) -> f64 {
        position.max(self.above + (position - self.above) * self.factor)
    }
}

impl Figure {
    /// If its horizontal axis is compressed, a copy with every x moved to where it is drawn.
    pub(super) fn compressed(&self) -> Option<Self> {
        let compression = self.x.compression?;
        let mut moved = self.clone();
        for (x, _) in moved.series.iter_mut().flat_map(|series| &mut series.points) {
            *x = compression.position(*x);
        }
        for (x, _) in &mut moved.x.marks {
            *x = compression.position(*x);
        }
        if let Some((low, high)) = self.x.limits {
            moved.x.limits = Some((compression.position(low), compression.position(high)));
        }
        Some(moved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Series;

    #[test]
    fn the_ticks_and_the_table_of_a_compressed_axis_give_true_values() {
        let mut figure = Figure::new("name", "Title", "x", "y").with(Series::line(
            "",
            0,
            [(5.0, 0.1), (15.0, 0.2), (60.0, 0.3)],
        ));
        figure.x.limits = Some((0.0, 60.0));
        figure.x.compression = Some(Compression { above: 15.0, factor: 3.0 });

        let moved = figure.compressed().unwrap();
        assert_eq!(moved.series[0].points, [(5.0, 0.1), (15.0, 0.2), (30.0, 0.3)]);
        assert_eq!(figure.table().numbers("x"), [5.0, 15.0, 60.0]);
        let svg = figure.svg();
        let has_tick = |tick: u32| svg.contains(&format!(">{tick}</text>"));
        let ticks: Vec<u32> = (1..=60).filter(|&tick| has_tick(tick)).collect();
        assert_eq!(ticks, [5, 10, 15, 30, 45, 60]);
    }
}
