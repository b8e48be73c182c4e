//! The groups of model children that a claim compares.

use dopatime_runner::{Changes, Experiment, Setting, Variant};

use crate::reproduce::run::BUILT_IN;

/// Which groups a value is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Whose {
    /// The controls, and every other group that does not set the parameter itself.
    Controls,
    /// The groups that do set it.
    Changed,
}

/// Some groups on the MFFT, of which the first is the controls.
#[derive(Clone, Debug)]
pub(super) struct Groups {
    pub experiment: Experiment,
}

impl Groups {
    /// The groups of an `experiment` that have these `names`, in that order.
    pub fn named(experiment: &Experiment, names: &[&str]) -> Self {
        let mut chosen = Experiment::new("mfft").expect(BUILT_IN);
        chosen.seed = experiment.seed;
        chosen = chosen.changed(experiment.settings()).expect(BUILT_IN);
        for &name in names {
            let changes = experiment.groups()[name].clone();
            chosen.add(Variant::Group, name, changes).expect(BUILT_IN);
        }
        Self { experiment: chosen }
    }

    /// The same groups, with another value for a parameter.
    pub fn with(&self, whose: Whose, parameter: &str, value: impl Into<Setting>) -> Self {
        let value = value.into();
        let mut experiment = self.experiment.clone();
        if whose == Whose::Controls {
            experiment.set(parameter, value).expect(BUILT_IN);
            return Self { experiment };
        }
        for (group, changes) in self.experiment.groups() {
            if changes.contains_key(parameter) {
                experiment.set_in_group(group, parameter, value.clone()).expect(BUILT_IN);
            }
        }
        Self { experiment }
    }

    /// The number that a parameter has.
    pub fn value(&self, whose: Whose, parameter: &str) -> f64 {
        let setting = match whose {
            Whose::Controls => self.experiment.settings().get(parameter),
            Whose::Changed => self.experiment.groups().values().find_map(|own| own.get(parameter)),
        };
        let value = match setting {
            Some(Setting::Fixed(value)) => value.clone(),
            _ => self.experiment.task().parameter(parameter).expect(BUILT_IN).default(),
        };
        value.number().expect("the parameter is a number")
    }

    /// For each group, all the settings that are not defaults.
    pub fn settings(&self) -> impl Iterator<Item = Changes> {
        self.experiment.groups().values().map(|own| {
            let mut settings = self.experiment.settings().clone();
            settings.extend(own.clone());
            settings
        })
    }
}
