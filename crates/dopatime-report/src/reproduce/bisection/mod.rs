//! Section 9 of the thesis: temporal bisection.

mod claims;

use dopatime_fit::infer::stats::Sample;
use dopatime_runner::Table;
use dopatime_tasks::curve::rises_through;
use dopatime_tasks::{Bisection, BisectionParams, Stopped, row};

use self::claims::{claim, clock_claims, criterion_claims};
use super::check::{Check, between};
use super::clock::{INPUTS, clock, cv, cv_figure};
use super::diagrams::bisection_network;
use super::replications::{across, runs};
use super::run::{Findings, Run, settings};
use crate::{Figure, Section, Series, Style};

const STATISTICS: [&str; 5] = ["mean", "SD", "CV", "minimum", "maximum"];
/// The thesis's Table 9.1, for 500 readings of each duration, and the last digit of each column.
const TABLE_9_1: [(&str, [f64; 5]); 2] =
    [("S", [20.6, 5.4, 0.26, 9.0, 38.0]), ("L", [81.1, 21.4, 0.26, 34.0, 69.0])];
const LAST_DIGIT: [f64; 5] = [0.1, 0.1, 0.01, 1.0, 1.0];

fn statistics(readings: Sample) -> [f64; 5] {
    let (mean, sd) = (readings.mean(), readings.sd());
    [mean, sd, sd / mean, readings.quantile(0.0), readings.quantile(1.0)]
}

/// Published numbers among replications.
struct Placements(Table);

impl Placements {
    /// Passes if a number that rounds to the published one is within the central 99%.
    fn place(
        &mut self,
        what: &str,
        published: f64,
        last_digit: f64,
        one_run: f64,
        all: &Sample,
    ) -> Check {
        let (low, high) = all.central(0.99);
        let passed = published + last_digit / 2.0 >= low && published - last_digit / 2.0 <= high;
        let percentile = 100.0 * all.share_below(published);
        self.0.push(row![
            what,
            published,
            one_run,
            all.mean(),
            low,
            high,
            percentile,
            if passed { "yes" } else { "no" }
        ]);
        Check { text: format!("{what} {published} at percentile {percentile:.0}"), passed }
    }
}

/// Figure 9.2 or 9.3.
fn distribution(number: u32, name: &str, steps: u32, readings: &[f64]) -> Figure {
    let (law, width) = (clock(5).law(steps).expect("the law is small"), f64::from(steps) / 20.0);
    let density = |bin: u32| {
        let low = f64::from(bin) * width - 0.1;
        let inside = readings.iter().filter(|&&x| (low..low + width).contains(&x)).count();
        (low + width / 2.0, inside as f64 / readings.len() as f64 / width)
    };
    let exact = (0..13 * steps)
        .zip(law.probabilities())
        .map(|(count, p)| (f64::from(count) / 5.0, 5.0 * p));
    let title = format!("Figure 9.{number}: readings of the {name} duration ({steps} steps)");
    let mut figure = Figure::new(
        format!("figure-9-{number}"),
        title,
        "Clock's reading (steps)",
        "Density (per step)",
    )
    .with(
        Series::line("one run of 500 trials", number as usize - 2, (0..52).map(density))
            .drawn(Style::Bars),
    )
    .with(Series::line("exact law", None, exact))
    .captioned("The clock's readings during the training in Figure 9.1.");
    figure.x.limits = Some((0.0, 2.6 * f64::from(steps)));
    figure
}

/// Figure 9.4, and the bisection points of its replications.
fn psychometric(run: Run) -> Result<(Figure, Vec<f64>), Stopped> {
    let curves =
        runs(&run.plan(settings!("9-4")), "subjects", ["duration", "p_long"], 7, run.options)?;
    let pairs = |run: &Vec<[f64; 2]>| run.iter().map(|&[x, y]| (x, y)).collect::<Vec<_>>();
    let fine = BisectionParams {
        criterion: Some(38.0),
        durations: (20..=80).collect(),
        ..Default::default()
    };
    let exact =
        Bisection::new(fine).expect("valid settings").exact_p_long().expect("a criterion is given");
    let mut figure = Figure::new(
        "figure-9-4",
        "Figure 9.4: bisection with a criterion of 38",
        "Duration (steps)",
        "Proportion of long answers",
    )
    .with(Series::line("exact", None, (20..).map(f64::from).zip(exact)))
    .with(Series::line("one run of 500 trials", 0, pairs(&curves[0])).drawn(Style::Dots))
    .between(-0.03, 1.03)
    .captioned("At the criterion that the thesis's run ended on.");
    figure.x.marks.push((40.0, "geometric mean".into()));
    Ok((figure, curves.iter().filter_map(|run| rises_through(&pairs(run), 0.5)).collect()))
}

pub(super) fn findings(run: Run) -> Result<Findings, Stopped> {
    let training =
        runs(&run.plan(settings!("9-1")), "training", ["reading", "criterion"], 1000, run.options)?;
    let columns =
        ["number", "published", "one run", "mean of runs", "0.5%", "99.5%", "percentile", "within"];
    let mut placements = Placements(Table::new("table-9-1", columns));
    let readings = |run: &[[f64; 2]], side: usize| {
        run.iter().skip(side).step_by(2).map(|row| row[0]).collect::<Vec<_>>()
    };
    let mut placed = Vec::new();
    for (side, (name, published)) in TABLE_9_1.into_iter().enumerate() {
        let all: Vec<[f64; 5]> = training
            .iter()
            .map(|run| statistics(readings(run, side).into_iter().collect()))
            .collect();
        for (i, statistic) in STATISTICS.into_iter().enumerate() {
            let values = all.iter().map(|run| run[i]).collect();
            placed.push(placements.place(
                &format!("{name} {statistic}"),
                published[i],
                LAST_DIGIT[i],
                all[0][i],
                &values,
            ));
        }
    }
    let ends: Sample = training.iter().map(|run| run[999][1]).collect();
    let end = placements.place("final criterion", 38.0, 1.0, training[0][999][1], &ends);
    let (figure_9_4, points) = psychometric(run)?;
    let bisection_points: Sample = points.iter().copied().collect();

    let rat = |inputs| {
        Bisection::new(BisectionParams { inputs, ..Default::default() }).expect("valid settings")
    };
    let equilibrium = |inputs| rat(inputs).equilibrium().expect("errors are common enough");
    let equilibria = INPUTS.map(equilibrium);
    let by_trial = across(&training[..500], 1);
    let trials = || (1..).map(f64::from);
    let mut learning = Figure::new(
        "figure-9-1",
        "Figure 9.1: learning the criterion",
        "Training trial",
        "Criterion (steps)",
    )
    .with(
        Series::line(
            "mean, with 95% of runs",
            None,
            trials().zip(by_trial.iter().map(Sample::mean)),
        )
        .within(by_trial.iter().map(|all| all.central(0.95))),
    )
    .with(Series::line("one run", 0, trials().zip(training[0].iter().map(|row| row[1]))))
    .with(
        Series::line("exact equilibrium", 1, [1.0, 1000.0].map(|trial| (trial, equilibrium(5))))
            .drawn(Style::Dashed),
    )
    .with(Series::line("the thesis's end", 2, [(1000.0, 38.0)]).drawn(Style::Dots))
    .captioned("Only errors move the criterion, so it falls ever more slowly.");
    learning.y.marks.push((40.0, "geometric mean".into()));
    learning.x.limits = Some((0.0, 1020.0));

    let stalled = run.plan_with(settings!("9-1"), |experiment| {
        experiment.set("subjects", 500)?.sweep("inputs", INPUTS)
    });
    let stalled = runs(&stalled, "subjects", ["criterion"], 500 * 7, run.options)?;
    let mean = |rows: &Vec<[f64; 1]>| rows.iter().map(|row| row[0]).collect::<Sample>().mean();
    let cvs = INPUTS.map(|inputs| cv(inputs, 80));
    let mut by_cv = Figure::new(
        "figure-9-equilibrium",
        "The criterion and the clock's precision",
        "CV of the clock at 80 steps",
        "Criterion (steps)",
    )
    .with(
        Series::line("exact equilibrium", 1, cvs.into_iter().zip(equilibria)).drawn(Style::Marked),
    )
    .with(
        Series::line("mean after 1000 trials", 0, cvs.into_iter().zip(stalled.iter().map(mean)))
            .drawn(Style::Marked),
    )
    .captioned(
        "Not in the thesis. From left to right the clock has 20, 15, 10, 7, 5, 3, 2 and 1 inputs.",
    );
    by_cv.y.marks.push((40.0, "geometric mean".into()));

    let mut claims = clock_claims(&placed);
    claims.extend(criterion_claims(end, equilibrium(5), &equilibria));
    let statement = "With a criterion of 38, half the answers are long at close to 40 steps";
    claims.push(
        claim("9.4", "Figure 9.4", statement)
            .tested(between("mean bisection point", bisection_points.mean(), 38.0, 42.0))
            .beside(&figure_9_4.name),
    );

    let section = Section::new(
        "Bisection",
        "Section 9 of the thesis. The figures show one run at its sample sizes. The table places each \
         published number among 4000 such runs; it is within them if a number that rounds to it is in \
         their central 99%.",
    );
    let distributions = [(2, "short", 20), (3, "long", 80)].map(|(number, name, steps)| {
        distribution(number, name, steps, &readings(&training[0], number as usize - 2))
    });
    let section = section.showing([bisection_network(), learning]).showing(distributions);
    let section = section.showing([figure_9_4, cv_figure(), by_cv]).listing(placements.0);
    Ok(Findings { sections: vec![section], claims })
}
