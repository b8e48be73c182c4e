//! The report of recovery.

use dopatime_study::recovery::{Estimated, ModelRecovery, Recovered};
use dopatime_study::{Credits, RecoveryFindings};
use indexmap::IndexMap;

use super::{MOST, Matrix, Reported, confusion_section, subtitle};
use crate::words::in_words;
use crate::{Figure, Section, Series, Style};

const MOST_SUBJECTS: usize = 3000;

/// Estimates of one parameter against its true values.
fn scatter(number: usize, title: String, subjects: &[Recovered], parameter: &str) -> Figure {
    let point = |subject: &Recovered| {
        let Estimated { truth, estimate } = subject.estimated(parameter)?;
        Some((*truth, estimate.value?))
    };
    let points: Vec<_> = subjects.iter().filter_map(point).take(MOST_SUBJECTS).collect();
    let truths = points.iter().map(|&(truth, _)| truth);
    let ends = [truths.clone().reduce(f64::min), truths.reduce(f64::max)];
    let diagonal = ends.into_iter().flatten().map(|end| (end, end));
    let style = if points.len() > 300 { Style::Specks } else { Style::Dots };
    let [x, y] = ["True", "Estimated"].map(|kind| format!("{kind} {}", in_words(parameter)));
    Figure::new(format!("figure-recovery-{number}"), title, &x, &y)
        .with(Series::line("subject", 0, points).drawn(style))
        .with(Series::line("exact recovery", None, diagonal).drawn(Style::Dashed))
}

fn scatters(findings: &RecoveryFindings) -> Vec<Figure> {
    let mut figures = Vec::new();
    for model @ ModelRecovery { place, subjects, parameters, .. } in &findings.models {
        for parameter in parameters.iter().take(4 * MOST - figures.len()) {
            let title = subtitle(place, &[findings.name(model), &in_words(&parameter.name)]);
            figures.push(scatter(figures.len() + 1, title, subjects, &parameter.name));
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

    fn sections(&self) -> Vec<Section> {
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
        sections.push(Section::new("Estimates", "").showing(scatters(self)));
        sections
    }
}
