//! What the models do beyond their sources. None of it is a published claim.

use dopatime_fit::infer::stats::Sample;
use dopatime_runner::Plan;
use dopatime_tasks::Stopped;

use super::learner::{errors_figure, impulsivity_figure};
use super::replications::{across, runs};
use super::run::{Findings, Run, settings};
use crate::{ExperimentFigures, Figure, Section, Series, Style};

/// The first figure that `simulate --out` would draw for `plan`.
fn usual_figure(
    run: Run,
    plan: &Plan,
    name: &str,
    title: &str,
    caption: &str,
) -> Result<Figure, Stopped> {
    let mut figures = ExperimentFigures::new(plan, false);
    plan.cells()
        .zip(plan.curves(run.options)?)
        .for_each(|(cell, points)| figures.add(&cell, &points));
    let figure = figures.figures().swap_remove(0);
    let caption = format!("{caption} {}", figure.caption);
    Ok(Figure {
        name: format!("figure-extension-{name}"),
        title: format!("Extension: {title}"),
        caption,
        ..figure
    })
}

pub(super) fn findings(run: Run) -> Result<Findings, Stopped> {
    let plan = run.plan(settings!("extension-gap"));
    let caption = "A kept count delays the peak by the gap, and a little more. A reset delays it by the gap and the time before it.";
    let mut gap = usual_figure(run, &plan, "gap", "a gap from step 31 to 60", caption)?;
    for cell in plan.cells() {
        let exact = cell.model.predict(100).expect("gaps have an exact form").chances;
        gap.series
            .push(Series::line("exact", None, (1..).map(f64::from).zip(exact)).drawn(Style::Thin));
    }

    let plan = run.plan(settings!("extension-transition"));
    let training = runs(&plan, "training", ["memory"], 50, run.options)?;
    let mut transition = Figure::new("figure-extension-transition", "Extension: a change of interval", "Trial after the change", "Memory (steps)")
        .captioned("Means, with 95% of runs. The change is smooth and equally fast both ways, with no plateau, as the thesis foresaw.");
    let groups = plan.experiment().groups();
    for (colour, (name, training)) in
        groups.keys().zip(training.chunks(training.len() / groups.len())).enumerate()
    {
        let by_trial = across(training, 0);
        let means = (1..).map(f64::from).zip(by_trial.iter().map(Sample::mean));
        transition.series.push(
            Series::line(name, colour, means).within(by_trial.iter().map(|all| all.central(0.95))),
        );
    }

    let plan = run.plan(settings!("extension-generalisation"));
    let caption = "A noisier clock learns a wider window, which keeps the peak about as high.";
    let generalisation =
        usual_figure(run, &plan, "generalisation", "learnt generalisation", caption)?;

    let plan = run.plan(settings!("extension-stimulant"));
    let caption = "Any dose large enough sates a one-tailed appetite. With two tails, a dose that helps long trials harms short ones.";
    let stimulant =
        usual_figure(run, &plan, "stimulant", "a stimulant's dose and response", caption)?;

    let section = Section::new(
        "Extensions",
        "These are not published results, and have no verdicts. The thesis proposes the first three \
         in its discussion. The paper suggests that stimulants satisfy an appetite for dopamine, but \
         does not simulate them. The last two show what its learner does on the choice-delay task, \
         for which it gives no results.",
    )
    .showing([gap, transition, generalisation, stimulant])
    .showing([impulsivity_figure(run)?, errors_figure(run)?]);
    Ok(Findings { sections: vec![section], claims: Vec::new() })
}
