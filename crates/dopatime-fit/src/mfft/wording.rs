//! How a report speaks of the MFFT.

use crate::{Quantity, Unit, Wording};

pub(super) const WORDING: Wording = Wording {
    estimates: &[
        Quantity::new("action_bias", "action bias", Unit::None),
        Quantity::new("appetite_gain", "appetite gain", Unit::None),
        Quantity::new("memory_blur", "memory blur", Unit::None),
        Quantity::new("start_delay", "start delay", Unit::Fixed("s")),
        Quantity::new("detection", "detection ability", Unit::None),
    ],
    leading: 4,
    method: "The chance of a correct answer, given the trial's length and the child's dopamine, was simulated from \
             the model. The likelihood follows each child's dopamine through its trials in order, or sums over the \
             orders that a count allows.",
    models: &[
        ("ability", "the null model, in which only detection ability varies"),
        ("basic-td", "the theory that frees action bias and detection ability"),
        (
            "state-regulation",
            "the theory that frees the gain of a dopamine appetite and detection ability",
        ),
        (
            "cognitive-deficit",
            "the theory that frees memory blur, start delay and detection ability",
        ),
        ("two-process", "the theory that frees appetite gain, start delay and detection ability"),
        ("free", "the model that frees the parameters named in the settings"),
    ],
    ..Wording::new(
        Quantity::new("trial_seconds", "trial length", Unit::Fixed("s")),
        Quantity::new("accuracy", "proportion correct", Unit::None),
    )
};
