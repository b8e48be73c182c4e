//! What each topic of the reproduction is given, and what it gives back.

use dopatime_io::ExperimentFile;
use dopatime_runner::{Experiment, ExperimentError, Options, Plan, RunError, Table};
use dopatime_tasks::Stopped;

use super::claim::Claim;
use crate::Section;

/// The text of a figure's settings.
macro_rules! settings {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/figures/", $name, ".toml"))
    };
}
pub(super) use settings;

/// Why a step that checks settings cannot fail.
pub(super) const BUILT_IN: &str = "built-in settings are valid";

/// The seed and options of one reproduction.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub seed: u64,
    pub options: &'a Options<'a>,
}

impl Run<'_> {
    /// One of the built-in experiments, with this run's seed.
    pub fn experiment(&self, settings: &str) -> Experiment {
        let mut experiment =
            ExperimentFile::parse("built-in", settings).expect(BUILT_IN).experiment;
        experiment.seed = self.seed;
        experiment
    }

    /// Plans one of the built-in experiments, after `change`.
    pub fn plan_with(
        &self,
        settings: &str,
        change: impl FnOnce(&mut Experiment) -> Result<&mut Experiment, ExperimentError>,
    ) -> Plan {
        change(&mut self.experiment(settings)).and_then(|changed| changed.plan()).expect(BUILT_IN)
    }

    pub fn plan(&self, settings: &str) -> Plan {
        self.experiment(settings).plan().expect(BUILT_IN)
    }

    pub fn table(&self, plan: &Plan, name: &str) -> Result<Table, Stopped> {
        plan.table(name, self.options).map_err(|error| match error {
            RunError::Stopped(stopped) => stopped,
            RunError::Experiment(error) => panic!("a built-in table is missing: {error}"),
        })
    }
}

/// What one topic adds to the reproduction.
pub(super) struct Findings {
    pub sections: Vec<Section>,
    pub claims: Vec<Claim>,
}
