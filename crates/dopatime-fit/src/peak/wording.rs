//! How a report speaks of the peak procedure.

use crate::{Quantity, Unit, Wording};

pub(super) const WORDING: Wording = Wording {
    estimates: &[
        Quantity::new("peak_time", "peak time", Unit::Time),
        Quantity::new("width", "width of the peak", Unit::Time),
        Quantity::new("height", "height of the peak", Unit::PerTime),
        Quantity::new("peak_over_interval", "peak time / interval", Unit::None),
        Quantity::new("width_over_peak", "width / peak time", Unit::None),
        Quantity::new("mean_start", "mean start", Unit::Time),
        Quantity::new("mean_stop", "mean stop", Unit::Time),
        Quantity::new("mean_spread", "mean spread", Unit::Time),
        Quantity::new("mean_middle", "mean middle", Unit::Time),
        Quantity::new("sd_start", "SD of starts", Unit::Time),
        Quantity::new("sd_stop", "SD of stops", Unit::Time),
        Quantity::new("r_start_stop", "start–stop correlation", Unit::None),
        Quantity::new("r_start_spread", "start–spread correlation", Unit::None),
        Quantity::new("base", "base rate", Unit::PerTime),
        Quantity::new("memory", "remembered interval", Unit::Time),
        Quantity::new("cv", "clock's CV", Unit::None),
    ],
    method: "The mean response rate was a constant, plus a linear ramp, plus a peak, with a Poisson likelihood for \
             the counts in bins of time. The width of the peak is at half its height. A trial's start and stop \
             bound the run with the most responses beyond the trial's mean rate (Church, Meck and Gibbon 1994). \
             Unless the settings say otherwise, they were summarised over the trials whose run spans the \
             reinforced interval or, where that was not given, the median of the runs' middles.",
    resamples: "resamples of its trials",
    models: &[
        (
            "accumulator",
            "the chance that a gamma clock reading is within a fixed share of the remembered interval",
        ),
        ("gaussian", "a bell that is symmetric about the peak time"),
    ],
    // The accumulator's curve is skewed, so its highest point is not the peak time that papers report.
    usual_model: Some("gaussian"),
    interval: Some("Reinforced time"),
    ..Wording::new(
        Quantity::new("time", "time in trial", Unit::Time),
        Quantity::new("rate", "response rate", Unit::PerTime),
    )
};
