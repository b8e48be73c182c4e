//! The ends of an axis, its ticks and their text.

use super::{Axis, Figure};

/// The ends of an axis, and the distance between its ticks.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scale {
    pub low: f64,
    pub high: f64,
    pub step: f64,
}

/// How much an axis has room for.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// The most steps between numbered ticks.
    pub steps: f64,
    /// The most names of categories.
    pub names: f64,
}

impl Scale {
    /// The scale for some `values`. A `tight` one ends just where they do.
    pub fn new(axis: &Axis, values: &[f64], tight: bool, room: Room) -> Self {
        if !axis.categories.is_empty() {
            let count = axis.categories.len() as f64;
            return Self { low: 0.5, high: count + 0.5, step: (count / room.names).ceil() };
        }
        let values = || values.iter().copied().chain(axis.marks.iter().map(|&(at, _)| at));
        let least = values().fold(f64::INFINITY, f64::min);
        let greatest = values().fold(f64::NEG_INFINITY, f64::max);
        let (low, high) = match axis.limits.unwrap_or((least, greatest)) {
            (low, high) if low > high => (0.0, 1.0),
            (low, high) if high - low <= 1e-9 * high.abs() => {
                (low - 0.1 * low.abs().max(0.1), high + 0.1 * high.abs().max(0.1))
            }
            ends => ends,
        };
        let power = 10f64.powf(((high - low) / room.steps).log10().floor());
        let mut steps = [1.0, 2.0, 5.0, 10.0].into_iter().map(|factor| factor * power);
        let mut step = steps.find(|step| (high - low) / step <= room.steps).unwrap_or(power);
        if axis.is_logarithmic {
            step = step.max(1.0);
        }
        if tight || axis.limits.is_some() {
            return Self { low, high, step };
        }
        // Markers at the very ends would be cut in half.
        let margin = 0.025 * (high - low);
        let start = (low / step + 1e-9).floor() * step;
        let end = (high / step - 1e-9).ceil() * step;
        Self {
            low: if low == 0.0 { -margin } else { start.min(low - margin) },
            high: end.max(high + margin),
            step,
        }
    }

    /// The text of the tick at a `position` along an `axis`.
    pub fn tick(self, axis: &Axis, position: f64) -> String {
        if !axis.categories.is_empty() {
            return axis.category(position).unwrap_or_default().into();
        }
        if axis.is_logarithmic {
            let power = position.round() as i32;
            let decimals = (-power).max(0) as usize;
            let is_short = power.abs() < 6;
            return if is_short {
                format!("{:.decimals$}", 10f64.powi(power))
            } else {
                format!("1e{power}")
            };
        }
        let value = axis.compression.map_or(position, |compression| compression.value(position));
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        // Adding 0 turns −0 into 0.
        format!("{:.decimals$}", value + 0.0).replace('-', "−")
    }
}

impl Figure {
    /// If its vertical axis is logarithmic, a copy with every y moved to where it is drawn.
    pub(super) fn logged(&self) -> Option<Self> {
        let mut moved = self.y.is_logarithmic.then(|| self.clone())?;
        let log = |y: f64| y.max(f64::MIN_POSITIVE).log10();
        for series in &mut moved.series {
            series.points.iter_mut().for_each(|(_, y)| *y = log(*y));
            series.range.iter_mut().for_each(|(low, high)| (*low, *high) = (log(*low), log(*high)));
        }
        moved.y.marks.iter_mut().for_each(|(y, _)| *y = log(*y));
        moved.y.limits = self.y.limits.map(|(low, high)| (log(low), log(high)));
        Some(moved)
    }
}
