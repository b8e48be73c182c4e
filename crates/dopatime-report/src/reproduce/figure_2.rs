//! Williams and Taylor's Figure 2.

use dopatime_runner::{Plan, Point, Table, sweep_values};
use dopatime_tasks::{Stopped, row};

use super::claim::{Check, above, below, greatest, least};
use super::{Claim, Findings, PAPER, Run, settings};
use crate::{Figure, Section, Series, Style};

/// Two accuracies differ when they are further apart than this.
pub(super) const DIFFERS: f64 = 0.01;
/// An effect smaller than this is hardly one.
pub(super) const SLIGHT: f64 = 0.03;

/// The accuracies of controls and of a changed group, from 5, 10 and 15 s on.
pub(super) struct Pair<'a> {
    pub control: &'a [Point],
    pub changed: &'a [Point],
}

impl Pair<'_> {
    pub fn deficit(&self, seconds: u32) -> f64 {
        at(self.control, seconds) - at(self.changed, seconds)
    }

    /// The largest fall in the changed group from one length to the next.
    pub fn largest_fall(&self) -> f64 {
        greatest(self.changed.windows(2).map(|pair| pair[0].value - pair[1].value))
    }

    pub fn never_declines(&self) -> Check {
        below("largest fall with length", self.largest_fall(), DIFFERS)
    }

    pub fn worse_up_to(&self, seconds: u32) -> Check {
        let lengths =
            self.changed.iter().map(|point| point.condition).filter(|&length| length <= seconds);
        above(
            &format!("smallest deficit up to {seconds} s"),
            least(lengths.map(|length| self.deficit(length))),
            DIFFERS,
        )
    }

    fn steadily_worse(&self) -> Vec<Check> {
        vec![self.worse_up_to(15), self.never_declines()]
    }

    fn long_trials_suffer(&self) -> Vec<Check> {
        vec![
            above("deficit at 15 s", self.deficit(15), 2.0 * SLIGHT),
            below("at 5 s", self.deficit(5), SLIGHT),
        ]
    }

    fn both_ends_suffer(&self) -> Vec<Check> {
        vec![
            above(
                "deficit at 5 s beyond that at 10 s",
                self.deficit(5) - self.deficit(10),
                DIFFERS,
            ),
            above("at 15 s", self.deficit(15) - self.deficit(10), DIFFERS),
            above("fall from 10 to 15 s", at(self.changed, 10) - at(self.changed, 15), DIFFERS),
        ]
    }
}

pub(super) fn at(points: &[Point], seconds: u32) -> f64 {
    points.iter().find(|point| point.condition == seconds).expect("the length was simulated").value
}

/// Accuracy by trial length, with the range of 95% of single batches.
pub(super) fn accuracy_series(label: &str, colour: usize, points: &[Point], plan: &Plan) -> Series {
    let batches = f64::from(plan.cell(0).model.subjects());
    let series = Series::line(
        label,
        colour,
        points.iter().map(|point| (point.condition.into(), point.value)),
    );
    series
        .drawn(Style::Marked)
        .give_or_take(points.iter().map(|point| 1.96 * point.se * batches.sqrt()))
}

pub(super) fn accuracy_figure(name: &str, title: &str) -> Figure {
    let mut figure = Figure::new(name, title, "Trial length (s)", "Accuracy (proportion correct)")
        .between(0.3, 1.02);
    figure.x.limits = Some((0.0, 62.0));
    figure
        .captioned("Mean of repeated batches of 5000 trials. The bands hold 95% of single batches.")
}

struct Panel {
    name: &'static str,
    title: &'static str,
    settings: &'static str,
    statement: &'static str,
    pattern: fn(&Pair) -> Vec<Check>,
    /// The changed parameters, with the values over which to look for the pattern.
    ranges: &'static [(&'static str, &'static str)],
}

const PANELS: [Panel; 5] = [
    Panel {
        name: "2a",
        title: "action bias (Model A)",
        settings: settings!("2a"),
        statement: "A bias towards play makes accuracy worse throughout, but never makes it decline with trial length",
        pattern: |pair| pair.steadily_worse(),
        ranges: &[("action_bias", "0:2:41")],
    },
    Panel {
        name: "2b",
        title: "one-tailed dopamine appetite",
        settings: settings!("2b"),
        statement: "A one-tailed appetite impairs long trials, and short ones hardly",
        pattern: |pair| pair.long_trials_suffer(),
        ranges: &[("appetite_gain", "0:6:31")],
    },
    Panel {
        name: "2c",
        title: "two-tailed dopamine appetite",
        settings: settings!("2c"),
        statement: "A two-tailed appetite gives larger deficits at 5 and 15 s than at 10 s, and a decline from 10 to 15 s",
        pattern: |pair| pair.both_ends_suffer(),
        ranges: &[("appetite_gain", "0:6:31")],
    },
    Panel {
        name: "2d",
        title: "working memory deficit",
        settings: settings!("2d"),
        statement: "Faster memory blur impairs long trials, and short ones hardly",
        pattern: |pair| pair.long_trials_suffer(),
        ranges: &[("memory_blur", "0:0.12:31")],
    },
    Panel {
        name: "2e",
        title: "working memory deficit and start delay",
        settings: settings!("2e"),
        statement: "Faster blur with a 3 s delay gives larger deficits at 5 and 15 s than at 10 s, and a decline from 10 to 15 s",
        pattern: |pair| pair.both_ends_suffer(),
        ranges: &[("memory_blur", "0:0.12:31"), ("start_delay", "0:9:10")],
    },
];

/// The stretches of a sweep over which a panel's pattern holds, in words.
fn holding_range(
    run: Run,
    panel: &Panel,
    plan: &Plan,
    control: &[Point],
    (name, grid): (&str, &str),
) -> Result<String, Stopped> {
    let values = sweep_values(plan.task().parameter(name).expect("a built-in name"), grid)
        .expect("a built-in grid");
    let swept = run.plan_with("task = 'mfft'", |experiment| {
        let original = plan.experiment();
        for (name, setting) in original.settings().iter().chain(&original.groups()["ADHD"]) {
            experiment.set(name, setting.clone())?;
        }
        experiment.set("trial_seconds", "5,10,15")?.set("subjects", 16)?.sweep(name, values.clone())
    });
    let holds = |changed: &Vec<Point>| {
        (panel.pattern)(&Pair { control, changed }).iter().all(|check| check.passed)
    };
    let outcomes: Vec<_> =
        values.iter().zip(swept.curves(run.options)?.iter().map(holds)).collect();
    let stretches = outcomes.chunk_by(|a, b| a.1 == b.1).filter(|stretch| stretch[0].1);
    let words: Vec<_> = stretches
        .map(|stretch| format!("{} to {}", stretch[0].0, stretch[stretch.len() - 1].0))
        .collect();
    Ok(if words.is_empty() { "nowhere".into() } else { words.join(", ") })
}

pub(super) fn findings(run: Run) -> Result<Findings, Stopped> {
    let mut section = Section::new(
        "Figure 2",
        "Accuracy on the Matching Familiar Figures Task. Of the values that set the ADHD group apart, \
         only the 3 s delay is the paper's. Our copy lacks the others, so we chose them to show the \
         pattern that it describes, and the table gives the range over which that pattern holds. A \
         deficit is the controls' accuracy less the other group's.",
    );
    let mut ranges = Table::new(
        "ranges",
        ["panel", "parameter", "our value", "pattern holds for", "searched (from:to:count)"],
    );
    let (mut claims, mut results) = (Vec::new(), Vec::new());
    for panel in &PANELS {
        let plan = run.plan(panel.settings);
        let curves = plan.curves(run.options)?;
        let (control, changed) = (&curves[0], &curves[1]);
        let mut changes = Vec::new();
        for &(name, grid) in panel.ranges {
            let ours = plan.cell(1).settings.get(name).expect("a built-in name").clone();
            ranges.push(row![
                panel.name,
                name,
                &ours,
                &*holding_range(run, panel, &plan, control, (name, grid))?,
                grid
            ]);
            changes.push(format!("{name} {ours}"));
        }
        let figure = accuracy_figure(
            &format!("figure-{}", panel.name),
            &format!("Figure {}: {}", panel.name, panel.title),
        )
        .with(accuracy_series("control", 0, control, &plan))
        .with(accuracy_series(&format!("ADHD: {}", changes.join(", ")), 1, changed, &plan));
        section.figures.push(figure);
        let checks = (panel.pattern)(&Pair { control, changed });
        claims.push(Claim::new(
            panel.name,
            (PAPER, &format!("Figure {}", panel.name)),
            panel.statement,
            checks,
        ));
        results.push(curves);
    }

    let pair = |panel: usize| Pair { control: &results[panel][0], changed: &results[panel][1] };
    let gain = |control: &[Point]| {
        least([at(control, 10) - at(control, 5), at(control, 15) - at(control, 10)])
    };
    let accounts_for_children = |panel: usize| {
        let pair = pair(panel);
        let ends = least([pair.deficit(5), pair.deficit(15)]) - pair.deficit(10);
        vec![
            above("deficits at 5 and 15 s beyond that at 10 s", ends, DIFFERS),
            below("deficit at 10 s", pair.deficit(10), SLIGHT),
        ]
    };
    let level = "Children with ADHD were level with controls at 10 s. The model's deficit dips there, but does not close.";
    claims.extend([
        Claim::new(
            "controls",
            (PAPER, "Summary"),
            "Model controls improve from 5 to 10 to 15 s, as real ones do",
            vec![above("smaller gain in Model A", gain(pair(0).control), DIFFERS), above("in Model B", gain(pair(1).control), DIFFERS)],
        ),
        Claim::new(
            "short-trials-in-A",
            (PAPER, "Discussion"),
            "Model A cannot give a larger deficit at 5 s than at 10 s",
            vec![below("deficit at 5 s beyond that at 10 s", pair(0).deficit(5) - pair(0).deficit(10), DIFFERS)],
        )
        .or_else(
            "Time lost to play costs most where there is least time, so action bias alone gives its \
             largest deficit at 5 s. What Model A cannot give is the decline.",
        ),
        Claim::new("state-regulation", (PAPER, "Summary"), "State regulation accounts for the children's results at all three lengths", accounts_for_children(2)).or_else(level),
        Claim::new("cognitive-deficit", (PAPER, "Summary"), "Cognitive deficits account for the children's results at all three lengths", accounts_for_children(4)).or_else(level),
    ]);
    Ok(Findings { section: section.listing(ranges), claims })
}
