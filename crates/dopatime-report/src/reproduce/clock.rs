//! The accumulator's precision, which both sections of the thesis quote.

use dopatime_math::Branching;

use crate::{Figure, Series, Style};

/// The numbers of inputs over which we test the claims about any CV.
pub(super) const INPUTS: [u32; 8] = [1, 2, 3, 5, 7, 10, 15, 20];

/// The thesis's accumulator, which has five links out of each node.
pub(super) fn clock(inputs: u32) -> Branching {
    Branching::new(5, inputs).expect("both are positive")
}

pub(super) fn cv(inputs: u32, steps: u32) -> f64 {
    let (mean, variance) = clock(inputs).moments_at(steps);
    variance.sqrt() / mean
}

pub(super) fn cv_figure() -> Figure {
    let exact = (1..=20).map(|inputs| (inputs.into(), cv(inputs, 80)));
    let published = [(5.0, 0.26), (10.0, 0.2)];
    Figure::new("figure-9-cv", "The clock's precision", "Inputs in each step", "CV at 80 steps")
        .with(Series::line("exact", None, exact))
        .with(Series::line("the thesis's values", 1, published).drawn(Style::Dots))
        .between(0.0, 0.7)
        .captioned("The thesis has no such figure, but gives these two values in its text.")
}
