//! The reports of power, recovery and design.

mod design;
mod power;
mod recovery;

use dopatime_runner::{Experiment, Table};
use dopatime_study::{Credits, Findings, Place};
use dopatime_tasks::Task;

use crate::experiment::settings_section;
use crate::words::sentence;
use crate::{Figure, HeatMap, Report, Section, Series};

/// More series than this in a figure would be unreadable.
const MOST: usize = 12;
const MOST_ANSWERS: usize = 40;
const MOST_MATRICES: usize = 4;

/// Findings that have a report.
pub trait Reported: Findings {
    /// The question, as the report's title has it.
    const QUESTION: &str;

    /// The sections that follow the answers, in a study of this `task`.
    fn sections(&self, task: &Task) -> Vec<Section>;
}

/// The report of a study of an `experiment`.
pub fn study_report<F: Reported>(experiment: &Experiment, findings: &F) -> Report {
    let mut sections = Vec::new();
    let answers = findings.answers();
    if !answers.is_empty() {
        let mut section = Section::new("Answers", "");
        section.paragraphs = answers.iter().take(MOST_ANSWERS).map(|text| sentence(text)).collect();
        sections.push(section);
    }
    sections.extend(findings.sections(experiment.task()));
    sections.push(settings_section(experiment));
    Report { title: format!("{}: {}", experiment.task().title, F::QUESTION), sections }
}

/// The name of a place, followed by any `more` that tell a figure apart.
fn subtitle(place: &Place, more: &[&str]) -> String {
    let place = place.to_string();
    let parts = [place.as_str()].into_iter().filter(|place| !place.is_empty());
    parts.chain(more.iter().copied()).collect::<Vec<_>>().join(", ")
}

fn titled(title: &str, subtitle: &str) -> String {
    if subtitle.is_empty() { title.into() } else { format!("{title}: {subtitle}") }
}

/// A share of studies, to be drawn at `x`.
struct Mark {
    x: f64,
    share: f64,
    se: f64,
}

/// A series of shares, with 95% intervals.
fn shares(label: &str, colour: usize, marks: &[Mark]) -> Series {
    Series::line(label, colour, marks.iter().map(|mark| (mark.x, mark.share)))
        .give_or_take(marks.iter().map(|mark| 1.96 * mark.se))
}

/// Who was credited with each rival's data, in one part of a study.
struct Matrix {
    subtitle: String,
    by_truth: Vec<Credits>,
}

impl Matrix {
    fn figure(&self, number: usize, rivals: &[String]) -> Figure {
        let mut credited = rivals.to_vec();
        if self.by_truth.iter().any(|credits| credits.to_none > 0) {
            credited.push("none".into());
        }
        let row = |credits: &Credits| {
            let named = credits.named(rivals);
            let mut shares: Vec<_> = named.iter().map(|(_, share)| Some(share.value())).collect();
            shares.resize(credited.len(), Some(0.0));
            shares
        };
        let positions = |count: usize| (1..=count).map(|position| position as f64).collect();
        let name = format!("figure-confusion-{number}");
        let title = titled("Confusion", &self.subtitle);
        let mut figure = Figure::new(name, title, "Credited to", "True model");
        figure.heat = Some(HeatMap {
            label: "Share".into(),
            x: positions(credited.len()),
            y: positions(rivals.len()),
            values: self.by_truth.iter().map(row).collect(),
        });
        figure.x.categories = credited;
        figure.y.categories = rivals.to_vec();
        figure
    }
}

fn confusion_section(
    rivals: &[String],
    matrices: impl IntoIterator<Item = Matrix>,
    table: Table,
) -> Section {
    let numbered = (1..=MOST_MATRICES).zip(matrices);
    let figures: Vec<_> = numbered.map(|(number, matrix)| matrix.figure(number, rivals)).collect();
    let about = "How often each model's data are credited to each, by the lowest AIC. A tie is credited to none.";
    Section::new("Confusion", about).showing(figures).listing(table)
}
