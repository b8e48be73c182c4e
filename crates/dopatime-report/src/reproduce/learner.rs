//! The temporal-difference learner of Williams and Taylor's appendix.

use dopatime_tasks::Stopped;

use super::claim::{above, below, between, greatest, least};
use super::{Claim, Findings, PAPER, Run, settings};
use crate::{Figure, HeatMap, Section, Series, Style};

pub(super) fn findings(run: Run) -> Result<Findings, Stopped> {
    let plan = run.plan(settings!("td-choices"));
    let curves = plan.curves(run.options)?;
    let discounts: Vec<f64> =
        plan.experiment().swept()["discount"].iter().filter_map(|value| value.number()).collect();
    let mut choices = Figure::new("figure-td-choices", "Choosing the large, later reward", "Discount γ (per second)", "P(large, later reward)")
        .between(-0.03, 1.03)
        .captioned("A reward of 1 after 2 s, or of 2 after 30 s. Markers are simulated, with 95% intervals. Lines are the closed form.");
    let (mut simulated, mut misses) = (Vec::new(), Vec::new());
    for (colour, (name, group)) in
        plan.experiment().groups().keys().zip(curves.chunks(discounts.len())).enumerate()
    {
        let values: Vec<f64> = group.iter().map(|points| points[0].value).collect();
        let exact = |index| {
            Some(plan.cell(colour * discounts.len() + index).model.predict(0).ok()?.chances[0])
        };
        let exact: Vec<f64> = (0..discounts.len()).filter_map(exact).collect();
        misses.extend(values.iter().zip(&exact).map(|(value, exact)| (value - exact).abs()));
        let dots = Series::line(name, colour, discounts.iter().copied().zip(values.clone()))
            .drawn(Style::Dots);
        choices.series.push(dots.give_or_take(group.iter().map(|points| 1.96 * points[0].se)));
        choices.series.push(
            Series::line("", colour, discounts.iter().copied().zip(exact)).drawn(Style::Thin),
        );
        simulated.push(values);
    }

    // The forced trials with the large reward, as rows of seconds.
    let steps = run.table(&run.plan(settings!("td-errors")), "steps")?;
    let practice = steps.column("phase").filter(|phase| *phase == "practice".into()).count();
    let rows: Vec<(f64, f64)> = steps
        .numbers("trial")
        .into_iter()
        .zip(steps.numbers("prediction_error"))
        .take(practice)
        .collect();
    let waits = rows.chunk_by(|a, b| a.0 == b.0).skip(1).step_by(2);
    let errors: Vec<Vec<f64>> =
        waits.map(|trial| trial.iter().map(|row| row.1).collect()).collect();
    let largest = |errors: &[f64]| greatest(errors.iter().copied());
    let peaks: Vec<f64> = (errors.iter().filter(|trial| largest(trial) > 1e-3))
        .map(|trial| trial.iter().position(|&error| error == largest(trial)).unwrap_or(0) as f64)
        .collect();
    let shown = &errors[..peaks.len()];
    let mut travel = Figure::new("figure-td-errors", "Prediction error over practice", "Time in trial (s)", "Practice trial with the large reward")
        .captioned("The model's phasic dopamine signal, scaled to each trial's largest. It starts at the reward, and travels back to the choice.");
    travel.heat = Some(HeatMap {
        label: "δ / largest δ in the trial".into(),
        x: (0..shown[0].len()).map(|second| second as f64).collect(),
        y: (1..=shown.len()).map(|trial| trial as f64).collect(),
        values: shown
            .iter()
            .map(|trial| trial.iter().map(|error| Some(error / largest(trial))).collect())
            .collect(),
    });

    let (plain, biased) = (&simulated[0], &simulated[1]);
    let claims = vec![
        Claim::new(
            "td-values",
            (PAPER, "Appendix"),
            "The learner comes to estimate discounted future reward, and chooses by it",
            vec![below("largest gap from the closed form", greatest(misses), 0.03)],
        ),
        Claim::new(
            "td-impulsivity",
            (PAPER, "Experimental"),
            "Steeper discounting and action bias both favour the small, early reward",
            vec![
                above(
                    "fall in P(large) from γ = 1 to 0.94",
                    plain[plain.len() - 1] - plain[0],
                    0.5,
                ),
                above(
                    "largest fall with action bias",
                    greatest(plain.iter().zip(biased).map(|(a, b)| a - b)),
                    0.1,
                ),
            ],
        ),
        Claim::new(
            "td-errors",
            (PAPER, "Introduction"),
            "The prediction error signals mismatches, so with learning it moves from the reward to what predicts it",
            vec![
                between("second of the first trial's largest error", peaks[0], 30.0, 30.0),
                below("of the last", peaks[peaks.len() - 1], 1.0),
                above(
                    "least step back between trials",
                    least(peaks.windows(2).map(|pair| pair[0] - pair[1])),
                    -0.5,
                ),
            ],
        ),
    ];
    let section = Section::new(
        "The TD learner",
        "On the MFFT the paper uses fixed expected rewards. Its learner is tested here on the \
         choice-delay task that it was made for. If the small reward can be taken in any second, the \
         learner must resist it 28 times, and waits less often.",
    );
    Ok(Findings { section: section.showing([choices, travel]), claims })
}
