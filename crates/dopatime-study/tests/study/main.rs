//! Power, recovery and design, as a program calls them.

mod design;
mod power;
mod recovery;

use dopatime_study::runner::{Experiment, Setting};

/// An experiment from settings such as `"trials=20 criterion=42~5"`, where `~` gives an SD.
fn experiment(task: &str, settings: &str) -> Experiment {
    let mut experiment = Experiment::new(task).unwrap();
    for (name, setting) in parse(settings) {
        experiment.set(name, setting).unwrap();
    }
    experiment
}

fn parse(settings: &str) -> impl Iterator<Item = (&str, Setting)> {
    settings.split_whitespace().map(|pair| {
        let (name, value) = pair.split_once('=').unwrap();
        let setting = match value.split_once('~') {
            Some((mean, sd)) => {
                Setting::Normal { mean: mean.parse().unwrap(), sd: sd.parse().unwrap() }
            }
            None => value.to_owned().into(),
        };
        (name, setting)
    })
}

fn names(names: &str) -> Vec<String> {
    names.split_whitespace().map(String::from).collect()
}
