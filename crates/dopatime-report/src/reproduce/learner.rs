//! The temporal-difference learner of Williams and Taylor's appendix.

use dopatime_runner::{Plan, Point};
use dopatime_tasks::Stopped;

use super::check::{below, greatest};
use super::claim::{Claim, PAPER};
use super::reading::Reading;
use super::run::{Findings, Run, settings};
use crate::{Figure, HeatMap, Section, Series, Style};

/// One group's simulated choices over a sweep of the discount.
struct Choices {
    group: String,
    discounts: Vec<f64>,
    p_large: Vec<Point>,
}

impl Choices {
    fn of_each_group(run: Run, plan: &Plan) -> Result<Vec<Self>, Stopped> {
        let experiment = plan.experiment();
        let discounts: Vec<f64> =
            experiment.swept()["discount"].iter().filter_map(|value| value.number()).collect();
        let points = plan.curves(run.options)?.concat();
        let groups = experiment.groups().keys().zip(points.chunks(discounts.len()));
        let choices = |(group, points): (&String, &[Point])| Self {
            group: group.clone(),
            discounts: discounts.clone(),
            p_large: points.to_vec(),
        };
        Ok(groups.map(choices).collect())
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.p_large.iter().map(|point| point.value)
    }

    fn series(&self, colour: usize, style: Style) -> Series {
        Series::line(&self.group, colour, self.discounts.iter().copied().zip(self.values()))
            .drawn(style)
            .give_or_take(self.p_large.iter().map(|point| 1.96 * point.se))
    }
}

fn choices_figure(name: &str, title: &str) -> Figure {
    Figure::new(name, title, "Discount γ (per second)", "Proportion of large, later choices")
        .between(-0.03, 1.03)
}

pub(super) fn findings(run: Run) -> Result<Findings, Stopped> {
    let plan = run.plan(settings!("td-choices"));
    let mut figure = choices_figure("figure-td-choices", "Choosing the large, later reward").captioned(
        "The rewards are 1 after 2 s, or 2 after 30 s. Markers are simulated, with 95% intervals. \
         Lines are the closed form for values that have been learnt exactly.",
    );
    let mut cells = plan.cells();
    let mut gaps = Vec::new();
    for (colour, choices) in Choices::of_each_group(run, &plan)?.iter().enumerate() {
        let mut exact = Vec::new();
        for (cell, simulated) in cells.by_ref().take(choices.discounts.len()).zip(choices.values())
        {
            let p_large = cell.model.predict(0).expect("the choice is made once").chances[0];
            gaps.push((simulated - p_large).abs());
            exact.push(p_large);
        }
        let exact = choices.discounts.iter().copied().zip(exact);
        figure.series.push(choices.series(colour, Style::Dots));
        figure.series.push(Series::line("", colour, exact).drawn(Style::Thin));
    }

    let statement = "The learner comes to estimate discounted future reward, and chooses by it";
    let claim = Claim::new("td-values", PAPER, "Appendix", statement)
        .tested(below("largest gap from the closed form", greatest(gaps), 0.03))
        .beside(&figure.name)
        .choosing("the task's rewards and delays, and discount 0.94 to 1")
        .needing(&[Reading::DiscountedError, Reading::Practice]);
    let section = Section::new(
        "The TD learner",
        "On the MFFT the paper uses fixed expected rewards. The learner of its appendix is tested \
         here on the choice-delay task that it was made for.",
    );
    Ok(Findings { sections: vec![section.showing([figure])], claims: vec![claim] })
}

/// An extension: what makes the learner take the small, early reward.
pub(super) fn impulsivity_figure(run: Run) -> Result<Figure, Stopped> {
    let plan = run.plan_with(settings!("td-choices"), |experiment| {
        experiment.set_in_group("choice open each second", "commit", false)
    });
    let groups = Choices::of_each_group(run, &plan)?;
    let (plain, biased) = (&groups[0], &groups[1]);
    let fall_with_discount = greatest(plain.values()) - plain.p_large[0].value;
    let fall_with_bias = greatest(plain.values().zip(biased.values()).map(|(a, b)| a - b));
    let caption = format!(
        "Steeper discounting lowers the proportion by as much as {fall_with_discount:.2}, and \
         action bias by as much as {fall_with_bias:.2}. If the small reward can be taken in any \
         second, the learner must resist it 28 times. The bands are 95% intervals."
    );
    let mut figure = choices_figure("figure-td-impulsivity", "Extension: impulsive choice");
    for (colour, choices) in groups.iter().enumerate() {
        figure.series.push(choices.series(colour, Style::Marked));
    }
    Ok(figure.captioned(caption))
}

/// The prediction error in each second of each forced trial that has the large reward.
fn practice_errors(run: Run) -> Result<Vec<Vec<f64>>, Stopped> {
    let steps = run.table(&run.plan(settings!("td-errors")), "steps")?;
    let practice_steps = steps.column("phase").filter(|phase| *phase == "practice".into()).count();
    let trials = steps.numbers("trial");
    let mut errors = steps.numbers("prediction_error").into_iter();
    let by_trial = trials[..practice_steps]
        .chunk_by(|a, b| a == b)
        .map(|seconds| errors.by_ref().take(seconds.len()).collect());
    // Practice alternates between the options, starting with the small reward.
    Ok(by_trial.collect::<Vec<_>>().into_iter().skip(1).step_by(2).collect())
}

/// An extension: the model's phasic dopamine signal, over practice.
pub(super) fn errors_figure(run: Run) -> Result<Figure, Stopped> {
    let mut scaled: Vec<Vec<Option<f64>>> = Vec::new();
    for errors in practice_errors(run)? {
        let largest = greatest(errors.iter().copied());
        if largest > 1e-3 {
            scaled.push(errors.iter().map(|error| Some(error / largest)).collect());
        }
    }
    let second_of_largest =
        |trial: &[Option<f64>]| trial.iter().position(|&error| error == Some(1.0)).unwrap_or(0);
    let caption = format!(
        "This is the model's phasic dopamine signal, scaled to each trial's largest. That is at \
         {} s in the first trial, when the reward comes, and at {} s in the last.",
        second_of_largest(&scaled[0]),
        second_of_largest(&scaled[scaled.len() - 1])
    );
    let mut figure = Figure::new(
        "figure-td-errors",
        "Extension: prediction error over practice",
        "Time in trial (s)",
        "Practice trial with the large reward",
    );
    figure.heat = Some(HeatMap {
        label: "error, as a share of the trial's largest".into(),
        x: (0..scaled[0].len()).map(|second| second as f64).collect(),
        y: (1..=scaled.len()).map(|trial| trial as f64).collect(),
        values: scaled,
    });
    Ok(figure.captioned(caption))
}
