//! Accuracy by trial length, drawn like the paper's Figure 2.

use dopatime_tasks::Stopped;

use super::groups::Groups;
use crate::reproduce::run::{BUILT_IN, Run};
use crate::{Compression, Figure, Series, Style};

/// Each group's accuracy, with the range of 95% of single batches.
pub(super) fn accuracy_figure(
    name: &str,
    title: &str,
    groups: &Groups,
    run: Run,
) -> Result<Figure, Stopped> {
    let plan = groups.experiment.plan().expect(BUILT_IN);
    let batches = plan.cell(0).model.subjects();
    let length = "Trial length (s), compressed above 15 s";
    let mut figure =
        Figure::new(name, title, length, "Accuracy (proportion correct)").between(0.2, 1.02);
    // Children were tested up to 15 s, so those lengths get most of the room.
    figure.x.compression = Some(Compression { above: 15.0, factor: 3.0 });
    figure.x.limits = Some((3.0, 63.0));
    figure.x.marks.push((15.0, String::new()));
    let curves = plan.curves(run.options)?;
    for (colour, (group, points)) in groups.experiment.groups().keys().zip(curves).enumerate() {
        let accuracy = points.iter().map(|point| (point.condition.into(), point.value));
        let spread = points.iter().map(|point| 1.96 * point.se * f64::from(batches).sqrt());
        figure = figure
            .with(Series::line(group, colour, accuracy).drawn(Style::Marked).give_or_take(spread));
    }
    Ok(figure.captioned(format!(
        "Each point is the mean of {batches} batches of 5000 trials. The bands hold 95% of single batches."
    )))
}
