//! `dopatime power`, `dopatime recover` and `dopatime design`.

use anyhow::{Result, ensure};
use dopatime_fit::study::Study;
use dopatime_fit::{Detail, FitError};
use dopatime_report::study_report;
use dopatime_runner::{Experiment, Options, Shard};
use rayon::prelude::*;

use crate::job::{Job, Output, Part, Source, Take, foreign_part};

/// Standard error gets this many answers. The report and the tables have the rest.
const MOST_ANSWERS: usize = 12;

pub(super) struct Planning<S> {
    pub study: S,
    pub title: &'static str,
    pub experiment: Experiment,
}

impl<S: Study> Job for Planning<S> {
    fn tables(&self) -> Vec<&'static str> {
        S::TABLES.into()
    }

    fn work(&self, shard: Shard) -> u64 {
        let share = shard.share(self.study.pieces());
        share.end - share.start
    }

    fn parts(&self, shard: Shard, _: Detail, options: &Options, take: &mut Take) -> Result<()> {
        let (share, wave) = (shard.share(self.study.pieces()), 128 * rayon::current_num_threads());
        let run = |piece| {
            let done = self.study.run(piece, options)?;
            options.advance(1)?;
            Ok::<_, FitError>(serde_json::json!(done))
        };
        for first in share.clone().step_by(wave) {
            let pieces: Vec<_> = (first..share.end.min(first + wave as u64))
                .into_par_iter()
                .map(run)
                .collect::<Result<_, _>>()?;
            pieces.into_iter().try_for_each(|piece| take(Part::Study(piece)))?;
        }
        Ok(())
    }

    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
        let mut pieces = Vec::new();
        source.parts(Detail::Estimates, &mut |part| {
            let Part::Study(piece) = part else { return Err(foreign_part()) };
            pieces.push(serde_json::from_value(piece).map_err(|_| foreign_part())?);
            Ok(())
        })?;
        ensure!(pieces.len() as u64 == self.study.pieces(), foreign_part());
        let findings = self.study.conclude(pieces);
        findings.tables.iter().try_for_each(|table| output.whole(table))?;
        findings.answers.iter().take(MOST_ANSWERS).for_each(|answer| output.note(answer));
        match output.wants_report() {
            true => output.report(study_report(self.title, &self.experiment, &findings)),
            false => Ok(()),
        }
    }
}
