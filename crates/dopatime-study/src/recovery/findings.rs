//! What the subjects' fits say of each model.

use dopatime_fit::cells;
use dopatime_infer::stats::correlation;
use dopatime_runner::Table;
use dopatime_tasks::row;
use indexmap::IndexSet;

use super::{Errors, Estimated, ParameterRecovery, Recovered, Verdict};
use crate::{Credits, Findings, Place};

/// What [`Recovery`](super::Recovery) found.
#[derive(Clone, Debug)]
pub struct RecoveryFindings {
    /// The rivals' names.
    pub rivals: Vec<String>,
    /// One for each cell, true model and condition.
    pub models: Vec<ModelRecovery>,
}

/// The fits to data that one model made, in one part of the experiment.
#[derive(Clone, Debug)]
pub struct ModelRecovery {
    /// That part.
    pub place: Place,
    /// The true model's place among the rivals.
    pub truth: usize,
    /// Each subject's fit.
    pub subjects: Vec<Recovered>,
    /// The first subjects' estimates when they are fitted as one population, if the task has one.
    pub together: Vec<Vec<Estimated>>,
    /// Each parameter's recovery.
    pub parameters: Vec<ParameterRecovery>,
    /// One for each pair of the model's own parameters.
    pub tradeoffs: Vec<Tradeoff>,
    /// Which rival each subject was credited to.
    pub credits: Credits,
}

/// How far an error in one parameter goes with an error in another.
#[derive(Clone, Debug, PartialEq)]
pub struct Tradeoff {
    /// One parameter.
    pub first: String,
    /// The other.
    pub second: String,
    /// The correlation of their errors, if both vary.
    pub correlation: Option<f64>,
}

impl Tradeoff {
    fn new(first: &str, second: &str, subjects: &[Recovered]) -> Self {
        let error = |subject: &Recovered, name| {
            let Estimated { truth, estimate } = subject.estimated(name)?;
            Some(estimate.value? - truth)
        };
        let errors = subjects.iter().filter_map(|one| error(one, first).zip(error(one, second)));
        Self { first: first.into(), second: second.into(), correlation: correlation(errors) }
    }

    /// Its correlation, if that is both large and beyond chance in so many `subjects`.
    fn strong(&self, subjects: usize) -> Option<f64> {
        self.correlation.filter(|r| r.abs() > 0.5 && r.abs() * (subjects as f64).sqrt() > 3.0)
    }
}

impl ModelRecovery {
    /// The `derived` estimates follow from the others, and so would trade off with them trivially.
    pub(super) fn new(
        place: Place,
        truth: usize,
        rivals: usize,
        subjects: Vec<Recovered>,
        derived: &[&str],
    ) -> Self {
        let estimates = subjects.iter().flat_map(|subject| &subject.estimates);
        let mut names: IndexSet<&str> = estimates.map(|one| &*one.estimate.name).collect();
        let parameters = names.iter().map(|name| ParameterRecovery::new(name, &subjects)).collect();

        names.retain(|name| !derived.contains(name));
        let mut tradeoffs = Vec::new();
        for (index, first) in names.iter().enumerate() {
            for second in &names[index + 1..] {
                tradeoffs.push(Tradeoff::new(first, second, &subjects));
            }
        }
        let mut credits = Credits::new(rivals);
        for subject in &subjects {
            credits.add(subject.credited);
        }
        Self { place, truth, subjects, together: Vec::new(), parameters, tradeoffs, credits }
    }

    /// A parameter's errors when the subjects are fitted as one population.
    pub fn errors_together(&self, parameter: &str) -> Option<Errors> {
        Errors::of(self.together.iter().flatten().filter(|one| one.estimate.name == parameter))
    }
}

impl RecoveryFindings {
    /// The name of the model that made these data.
    pub fn name(&self, model: &ModelRecovery) -> &str {
        &self.rivals[model.truth]
    }

    fn blank_table(&self, name: &str, columns: &[&str]) -> Table {
        self.models[0].place.table(name, &[&["model"], columns].concat())
    }

    /// Each parameter's errors.
    pub fn recovery_table(&self) -> Table {
        let columns = [
            "parameter",
            "subjects",
            "failed",
            "doubtful",
            "true_mean",
            "true_sd",
            "bias",
            "rmse",
            "correlation",
            "coverage",
            "intervals",
            "status",
        ];
        let mut table = self.blank_table("recovery", &columns);
        for model in &self.models {
            let doubtful = model.subjects.iter().filter(|fit| !fit.status.counts()).count();
            for ParameterRecovery { name, failed, errors, coverage, verdict } in &model.parameters {
                table.push(model.place.row(row![
                    self.name(model),
                    name.as_str(),
                    model.subjects.len(),
                    *failed,
                    doubtful,
                    errors.map(|errors| errors.truth.mean),
                    errors.map(|errors| errors.truth.variance().sqrt()),
                    errors.map(|errors| errors.differences.mean),
                    errors.map(|errors| errors.rmse),
                    errors.and_then(|errors| errors.correlation),
                    (coverage.count > 0.0).then_some(coverage.mean),
                    coverage.count as i64,
                    &*verdict.to_string(),
                ]));
            }
        }
        table
    }

    /// The correlations between parameters' errors.
    pub fn tradeoffs_table(&self) -> Table {
        let mut table = self.blank_table("tradeoffs", &["first", "second", "error_correlation"]);
        for model in &self.models {
            for Tradeoff { first, second, correlation } in &model.tradeoffs {
                let own = row![self.name(model), first.as_str(), second.as_str(), *correlation];
                table.push(model.place.row(own));
            }
        }
        table
    }

    /// How often each model's data are credited to each.
    pub fn confusion_table(&self) -> Table {
        let mut table = self.blank_table("confusion", &["credited_to", "subjects", "share", "se"]);
        for model in &self.models {
            for (rival, share) in model.credits.named(&self.rivals) {
                let count = share.count as i64;
                let own = row![self.name(model), rival, count, share.value(), share.se()];
                table.push(model.place.row(own));
            }
        }
        table
    }

    /// Each subject's true values and estimates.
    pub fn estimates_table(&self) -> Table {
        let columns = [
            "subject",
            "parameter",
            "truth",
            "estimate",
            "estimate_low",
            "estimate_high",
            "status",
        ];
        let mut table = self.blank_table("estimates", &columns);
        for model in &self.models {
            for (number, subject) in (1_u32..).zip(&model.subjects) {
                let status = subject.status.to_string();
                for Estimated { truth, estimate } in &subject.estimates {
                    let [value, low, high] = cells(Some(estimate));
                    let name = &*estimate.name;
                    let own =
                        row![self.name(model), number, name, *truth, value, low, high, &*status];
                    table.push(model.place.row(own));
                }
            }
        }
        table
    }

    /// Each parameter's errors with the population's help, beside those without it.
    pub fn population_table(&self) -> Table {
        let columns = [
            "parameter",
            "subjects",
            "bias",
            "rmse",
            "correlation",
            "rmse_alone",
            "correlation_alone",
        ];
        let mut table = self.blank_table("population", &columns);
        for model in &self.models {
            for ParameterRecovery { name, errors: alone, .. } in &model.parameters {
                let Some(together) = model.errors_together(name) else { continue };
                table.push(model.place.row(row![
                    self.name(model),
                    name.as_str(),
                    together.truth.count as i64,
                    together.differences.mean,
                    together.rmse,
                    together.correlation,
                    alone.map(|alone| alone.rmse),
                    alone.and_then(|alone| alone.correlation),
                ]));
            }
        }
        table
    }

    fn model_answers(&self, model: &ModelRecovery) -> Vec<String> {
        let name = self.name(model);
        let mut answers = Vec::new();
        for ParameterRecovery { name: parameter, verdict, .. } in &model.parameters {
            if *verdict != Verdict::Ok {
                answers.push(format!("in model {name}, {parameter} is {verdict}"));
            }
            for tradeoff in model.tradeoffs.iter().filter(|pair| pair.first == *parameter) {
                if let Some(r) = tradeoff.strong(model.subjects.len()) {
                    answers.push(format!(
                        "in model {name}, {parameter} and {} trade off: their errors correlate at {r:.2}",
                        tradeoff.second
                    ));
                }
            }
        }
        if self.rivals.len() > 1 {
            let percent = 100.0 * model.credits.share(model.truth).value();
            answers.push(format!("{name} is credited with {percent:.0}% of its own subjects"));
        }
        answers
    }
}

impl Findings for RecoveryFindings {
    fn tables(&self) -> Vec<Table> {
        vec![
            self.recovery_table(),
            self.tradeoffs_table(),
            self.confusion_table(),
            self.estimates_table(),
            self.population_table(),
        ]
    }

    fn answers(&self) -> Vec<String> {
        let mut answers = Vec::new();
        for model in &self.models {
            answers.extend(self.model_answers(model).iter().map(|answer| model.place.say(answer)));
        }
        answers
    }
}
