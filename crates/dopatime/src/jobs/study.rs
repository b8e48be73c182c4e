//! `dopatime power`, `dopatime recover` and `dopatime design`.

use anyhow::{Result, anyhow};
use dopatime_fit::Needs;
use dopatime_report::{Reported, study_report};
use dopatime_runner::{Experiment, Options, Shard};
use dopatime_study::{Findings, Study, StudyError};

use super::{check_size, in_waves};
use crate::job::{Job, Output, Part, Source, TakePart, foreign_part};

/// Standard error gets this many answers. The report and the tables have the rest.
const MOST_ANSWERS: usize = 12;

struct Planning<S> {
    study: S,
    experiment: Experiment,
}

/// The job of the study that `new` makes.
pub(super) fn planning<S: Study<Findings: Reported> + 'static, O>(
    new: fn(&Experiment, &O) -> Result<S, StudyError>,
    experiment: &Experiment,
    options: O,
    shards: u32,
) -> Result<Box<dyn Job>> {
    let study = new(experiment, &options).map_err(|error| match error {
        StudyError::Argument { name, problem } => anyhow!("--{name} {problem}"),
        // As itself, so that it can be given its line in the file.
        StudyError::Experiment(error) => error.into(),
        error => error.into(),
    })?;
    check_size(study.work(), shards)?;
    Ok(Box::new(Planning { study, experiment: experiment.clone() }))
}

impl<S: Study<Findings: Reported>> Job for Planning<S> {
    fn tables(&self) -> Vec<&'static str> {
        S::TABLES.into()
    }

    fn work(&self, shard: Shard) -> u64 {
        let share = shard.share(self.study.pieces());
        share.end - share.start
    }

    fn parts(&self, shard: Shard, _: Needs, options: &Options, take: &mut TakePart) -> Result<()> {
        let part = |piece| {
            let done = self.study.run(piece, options)?;
            Ok(Part::Study(serde_json::to_value(done)?))
        };
        in_waves(shard.share(self.study.pieces()), options, part, take)
    }

    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
        let mut pieces = Vec::new();
        source.parts(Needs::LEAST, &mut |part| {
            let Part::Study(piece) = part else { return Err(foreign_part()) };
            pieces.push(serde_json::from_value(piece).map_err(|_| foreign_part())?);
            Ok(())
        })?;
        let mut findings = self.study.conclude(pieces)?;
        let wanted = |table: &str| output.wants(table) || output.wants_report();
        self.study.complete(&mut findings, &wanted, &source.options())?;
        for table in findings.tables() {
            output.whole(&table)?;
        }
        for answer in findings.answers().iter().take(MOST_ANSWERS) {
            output.note(answer);
        }
        if output.wants_report() {
            output.report(study_report(&self.experiment, &findings))?;
        }
        Ok(())
    }
}
