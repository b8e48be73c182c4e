//! Section 8 of the thesis: the peak procedure.

use dopatime_fit::infer::stats::Sample;
use dopatime_runner::Table;
use dopatime_tasks::curve::{falls_through, height, peak_time, rises_through};
use dopatime_tasks::{Model, Peak, PeakParams, Stopped, row};

use super::check::{above, below, between, greatest, least};
use super::claim::{Claim, THESIS};
use super::diagrams::peak_network;
use super::reading::Reading;
use super::replications::{across, runs};
use super::run::{Findings, Run, settings};
use crate::experiment::{by_condition, curve};
use crate::{Figure, Section, Series, Style};

const TIME: &str = "Time in trial (steps)";
/// What a claim about responses needs: the clock, the memory that it trains, and the decision.
const READINGS: &[Reading] = &[Reading::Accumulator, Reading::LearningRule, Reading::Threshold];

fn steps(values: impl IntoIterator<Item = f64>) -> Vec<(f64, f64)> {
    (1..).map(f64::from).zip(values).collect()
}

fn exact(interval: u32, memory: f64) -> Vec<(f64, f64)> {
    let rat = Peak::new(PeakParams { memory: Some(memory), ..Default::default() })
        .expect("a learnt memory is valid");
    steps(rat.predict(interval).expect("the defaults have an exact form").chances)
}

/// The time of a curve's peak, and how far it is from there to half height on the left and right.
fn shape(curve: &[(f64, f64)]) -> [f64; 3] {
    let (peak, half) = (peak_time(curve).unwrap_or(f64::NAN), height(curve) / 2.0);
    let [left, right] =
        [rises_through(curve, half), falls_through(curve, half)].map(|x| x.unwrap_or(f64::NAN));
    [peak, peak - left, right - peak]
}

fn relative(curve: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let peak = shape(curve)[0];
    curve.iter().map(|&(x, y)| (x / peak, y)).collect()
}

fn value_at(curve: &[(f64, f64)], x: f64) -> f64 {
    let after = curve.partition_point(|point| point.0 < x).clamp(1, curve.len() - 1);
    let ((x0, y0), (x1, y1)) = (curve[after - 1], curve[after]);
    y0 + (y1 - y0) * (x - x0) / (x1 - x0)
}

/// Figures 8.1 and 8.2.
fn one_interval(run: Run) -> Result<([Figure; 2], [Claim; 2]), Stopped> {
    let plan = run.plan(settings!("8-1"));
    let training = runs(&plan, "training", ["memory"], 50, run.options)?;
    let by_trial = across(&training, 0);
    let expected = steps((1..=50).map(|trial| 50.0 * (1.0 - 0.9_f64.powi(trial))));
    let mut learning = Figure::new(
        "figure-8-1",
        "Figure 8.1: learning an interval of 50 steps",
        "Training trial",
        "Memory (steps)",
    )
    .with(
        Series::line("exact mean, with 95% of runs", None, expected)
            .within(by_trial.iter().map(|all| all.central(0.95))),
    )
    .with(Series::line("one run", 0, steps(training[0].iter().map(|row| row[0]))))
    .captioned("Each trial moves memory a tenth of the way to the clock's reading.");
    learning.y.limits = Some((0.0, 60.0));

    let first = run
        .plan_with(settings!("8-1"), |experiment| experiment.set("subjects", 1)?.set("trials", 1));
    let times = run.table(&first, "responses")?.numbers("time");
    let single = Figure::new("figure-8-2", "Figure 8.2: one peak trial", TIME, "Response")
        .with(Series::line("one trial", 0, steps((1..=150).map(|step| times.contains(&step.into()).into()))).drawn(Style::Bars))
        .with(Series::line("exact probability", None, exact(50, training[0][49][0])))
        .between(0.0, 1.05)
        .captioned("The first trial after the training in Figure 8.1, over the exact curve for that memory.");

    let trials = runs(
        &plan,
        "trials",
        ["responses", "first_response", "last_response"],
        usize::MAX,
        run.options,
    )?
    .concat();
    let filled: Sample = trials
        .iter()
        .filter(|row| row[0] > 0.0)
        .map(|[count, first, last]| count / (last - first + 1.0))
        .collect();
    let trained =
        Claim::new("8.1", THESIS, "Figure 8.1", "Fifty trials train memory to the interval")
            .tested(between("mean memory for 50 steps", by_trial[49].mean(), 49.0, 51.0))
            .beside(&learning.name)
            .needing(&[Reading::Accumulator, Reading::LearningRule]);
    let statement = "A single trial is a step function: responding starts and stops abruptly";
    let abrupt = Claim::new("8.2", THESIS, "Figure 8.2", statement)
        .tested(above("share of steps with a response, from first to last", filled.mean(), 0.8))
        .tested(above("share of trials with one unbroken run", 1.0 - filled.share_below(1.0), 0.9))
        .beside(&single.name)
        .needing(READINGS)
        .or_else(
            "The count is a random walk with drift, so it often crosses a threshold more than \
             once. About half of all trials flicker at an edge.",
        );
    Ok(([learning, single], [trained, abrupt]))
}

pub(super) fn findings(run: Run) -> Result<Findings, Stopped> {
    let (figures, claims) = one_interval(run)?;
    let means: Vec<_> = by_condition(&run.plan(settings!("8-3")).curves(run.options)?[0])
        .iter()
        .map(|points| curve(points))
        .collect();
    let first = run.plan_with(settings!("8-3"), |experiment| experiment.set("subjects", 1));
    let rows =
        runs(&first, "subjects", ["interval", "p_respond", "memory"], usize::MAX, run.options)?
            .concat();

    let caption = "One run of 100 trials at each interval, over the exact curves for the memories that it learnt.";
    let start = |name, title, x| {
        Figure::new(name, title, x, "Probability of a response")
            .between(0.0, 1.0)
            .captioned(caption)
    };
    let mut absolute = start("figure-8-3", "Figure 8.3: three intervals", TIME);
    let mut scaled =
        start("figure-8-4", "Figure 8.4: superimposition", "Time relative to the peak");
    let mut shapes = Table::new(
        "peak-shapes",
        ["interval", "peak time", "height", "left half-width", "right half-width"],
    );
    for (colour, (rows, mean)) in rows.chunk_by(|a, b| a[0] == b[0]).zip(&means).enumerate() {
        let [interval, _, memory] = rows[0];
        let (seen, exact, label) = (
            steps(rows.iter().map(|row| row[1])),
            exact(interval as u32, memory),
            format!("{interval} steps"),
        );
        let peak = shape(&exact)[0];
        for (figure, unit) in [(&mut absolute, 1.0), (&mut scaled, peak)] {
            let scale = |curve: &[(f64, f64)]| {
                curve.iter().map(|&(x, y)| (x / unit, y)).collect::<Vec<_>>()
            };
            figure.series.insert(0, Series::line("exact", None, scale(&exact)).drawn(Style::Thin));
            figure.series.push(Series::line(&label, colour, scale(&seen)));
        }
        let [peak, left, right] = shape(mean);
        shapes.push(row![interval, peak, height(mean), left, right]);
    }

    let widths: Vec<f64> = means.iter().map(|mean| shape(mean)[1] + shape(mean)[2]).collect();
    let heights = means.iter().map(|mean| height(mean));
    let overlaid: Vec<_> = means.iter().map(|mean| relative(mean)).collect();
    let gap = |x: f64| {
        let values = overlaid.iter().map(|curve| value_at(curve, x));
        greatest(values.clone()) - least(values)
    };
    let least_widening = least(widths.windows(2).map(|pair| pair[1] / pair[0]));
    let range_of_heights = greatest(heights.clone()) - least(heights);
    let least_asymmetry = least(means.iter().map(|mean| shape(mean)[2] / shape(mean)[1]));
    let largest_gap = greatest((10..=290).map(|x| gap(f64::from(x) / 100.0)));
    let of_8_3 = |name, statement| {
        Claim::new(name, THESIS, "Figure 8.3", statement).beside(&absolute.name).needing(READINGS)
    };
    let superimposed = "Against time relative to the peak, the curves superimpose";
    let more =
        [
            of_8_3("spread", "The spread of responding grows with the interval").tested(above(
                "least ratio of successive widths",
                least_widening,
                2.0,
            )),
            of_8_3("height", "The peak is no lower for longer intervals").tested(below(
                "range of the three heights",
                range_of_heights,
                0.03,
            )),
            of_8_3("asymmetry", "The right side of each curve is wider than the left")
                .tested(above("least ratio of right to left half-width", least_asymmetry, 1.1)),
            Claim::new("8.4", THESIS, "Figure 8.4", superimposed)
                .tested(below("largest gap between them", largest_gap, 0.05))
                .beside(&scaled.name)
                .needing(READINGS),
        ];
    let section = Section::new(
        "Peak procedure",
        "Section 8 of the thesis. The figures show one run at its sample sizes. The claims are tested, \
         and the table is measured, on the mean of 1000 such runs.",
    );
    let section = section.showing([peak_network()]).showing(figures).showing([absolute, scaled]);
    Ok(Findings {
        sections: vec![section.listing(shapes)],
        claims: claims.into_iter().chain(more).collect(),
    })
}
