//! The report of recovery.

use dopatime_fit::FitTask;
use dopatime_study::recovery::{Estimated, ModelRecovery, Recovered};
use dopatime_study::{Credits, RecoveryFindings};
use dopatime_tasks::Task;
use indexmap::IndexMap;

use super::{MOST, Matrix, Reported, confusion_section, subtitle};
use crate::words::{axis_label, axis_unit, in_words};
use crate::{Figure, Section, Series, Style};

const MOST_SUBJECTS: usize = 3000;

/// The label of the axis of one `kind` of value of the estimate with this `name`.
fn label(kind: &str, task: &Task, name: &str) -> String {
    let declared = FitTask::named(task.name).map_or(&[][..], |fit| fit.wording.estimates);
    let Some(quantity) = declared.iter().find(|quantity| quantity.name == name) else {
        let unit = task.parameter(name).map_or("", |parameter| parameter.unit);
        return axis_label(&format!("{kind} {}", in_words(name)), unit);
    };
    let mut units = task.parameters.iter().map(|parameter| parameter.unit);
    let time_unit = units.find(|unit| ["steps", "s"].contains(unit));
    axis_label(&format!("{kind} {}", quantity.words), &axis_unit(quantity.unit, time_unit))
}

/// Estimates of one parameter against its true values.
fn scatter(
    number: usize,
    title: String,
    task: &Task,
    subjects: &[Recovered],
    parameter: &str,
) -> Figure {
    let point = |subject: &Recovered| {
        let Estimated { truth, estimate } = subject.estimated(parameter)?;
        Some((*truth, estimate.value?))
    };
    let points: Vec<_> = subjects.iter().filter_map(point).take(MOST_SUBJECTS).collect();
    let truths = points.iter().map(|&(truth, _)| truth);
    let ends = [truths.clone().reduce(f64::min), truths.reduce(f64::max)];
    let diagonal = ends.into_iter().flatten().map(|end| (end, end));
    let style = if points.len() > 300 { Style::Specks } else { Style::Dots };
    let [x, y] = ["True", "Estimated"].map(|kind| label(kind, task, parameter));
    Figure::new(format!("figure-recovery-{number}"), title, &x, &y)
        .with(Series::line("subject", 0, points).drawn(style))
        .with(Series::line("exact recovery", None, diagonal).drawn(Style::Dashed))
}

fn scatters(findings: &RecoveryFindings, task: &Task) -> Vec<Figure> {
    let mut figures = Vec::new();
    for model @ ModelRecovery { place, subjects, parameters, .. } in &findings.models {
        for parameter in parameters.iter().take(4 * MOST - figures.len()) {
            let title = subtitle(place, &[findings.name(model), &in_words(&parameter.name)]);
            figures.push(scatter(figures.len() + 1, title, task, subjects, &parameter.name));
        }
    }
    figures
}

/// One for each place that every rival made data in.
fn matrices(findings: &RecoveryFindings) -> impl Iterator<Item = Matrix> {
    let mut by_place = IndexMap::<String, Vec<Credits>>::new();
    for model in &findings.models {
        by_place.entry(model.place.to_string()).or_default().push(model.credits.clone());
    }
    by_place.retain(|_, by_truth| by_truth.len() == findings.rivals.len());
    by_place.into_iter().map(|(subtitle, by_truth)| Matrix { subtitle, by_truth })
}

impl Reported for RecoveryFindings {
    const QUESTION: &str = "recovery";

    fn sections(&self, task: &Task) -> Vec<Section> {
        let alone = "Each subject is fitted alone. Bias, error and correlation are over all who have an estimate, and coverage over all who have a 95% interval.";
        let mut sections = vec![Section::new("Recovery", alone).listing(self.recovery_table())];
        if self.models.iter().any(|model| !model.together.is_empty()) {
            let about = "The same subjects are fitted as one population, which draws each towards the others as far as its own data are weak.";
            let section = Section::new("With the population's help", about);
            sections.push(section.listing(self.population_table()));
        }
        if self.models.iter().any(|model| !model.tradeoffs.is_empty()) {
            let about = "Two parameters trade off if their errors are strongly correlated.";
            sections.push(Section::new("Trade-offs", about).listing(self.tradeoffs_table()));
        }
        if self.rivals.len() > 1 {
            sections.push(confusion_section(&self.rivals, matrices(self), self.confusion_table()));
        }
        sections.push(Section::new("Estimates", "").showing(scatters(self, task)));
        sections
    }
}
