//! `dopatime fit`, for any task in the registry.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use dopatime_fit::infer::{MAX_DRAWS, MAX_RESAMPLES, MIN_DRAWS};
use dopatime_fit::{
    Analysis, Detail, Effort, FitTable, Fitter, Needs, Results, TrialTable, labelled,
};
use dopatime_io::data::{self, Frames};
use dopatime_io::{DataSummary, Record};
use dopatime_math::Key;
use dopatime_report::{DRAWN_SETS, FitRun, fit_report};
use dopatime_runner::{Options, Shard};
use dopatime_tasks::data::{Dataset, Observations, Set, SkippedRow, label};
use dopatime_tasks::{Datum, Rows};

use super::{SKIPPED, in_waves, next_study, skipped_stream};
use crate::job::{Job, Output, Part, ShardData, Source, Stream, TakePart, foreign_part};
use crate::request::FitCommand;

/// The name of a task's table of single trials.
const TRIALS: &str = "trials";

pub(super) struct Fitting {
    command: FitCommand,
    fitter: Arc<dyn Fitter>,
    seed: u64,
    lists_skipped: bool,
    /// From reading the data, or else from the record of the run that did.
    summary: DataSummary,
    data: ShardData,
    skipped: Vec<SkippedRow>,
    /// These keep their populations, so that asking for one more table does not fit them again.
    results: Mutex<Option<Results>>,
}

impl Fitting {
    pub fn new(command: &FitCommand, record: &Record) -> Result<Self> {
        let FitCommand { task, options, keywords } = command;
        let (resamples, draws) = (options.resamples(), options.draws());
        ensure!(
            resamples <= MAX_RESAMPLES,
            "--bootstrap must be from 0 to {MAX_RESAMPLES}, but is {resamples}"
        );
        ensure!(
            (MIN_DRAWS..=MAX_DRAWS).contains(&draws),
            "--draws must be from {MIN_DRAWS} to {MAX_DRAWS}, but is {draws}"
        );
        Ok(Self {
            command: command.clone(),
            fitter: task.fitter(&options.model, keywords, record.seed)?,
            seed: record.seed,
            // Shards of version 1 have these rows only in their notes.
            lists_skipped: options.reading.skip_corrupt && record.format_version > 1,
            summary: record.data.clone().unwrap_or_default(),
            data: ShardData::default(),
            skipped: Vec::new(),
            results: Mutex::default(),
        })
    }

    fn effort<'a>(&self, options: &Options<'a>) -> Effort<'a> {
        Effort {
            key: Key::new(self.seed).named("fit"),
            resamples: self.command.options.resamples(),
            draws: self.command.options.draws(),
            detail: Detail::Estimates,
            level: options.level,
            cancel: options.cancel,
        }
    }

    fn share(&self, shard: Shard) -> Range<u64> {
        shard.share(self.data.total)
    }

    fn fit_tables(&self) -> Vec<FitTable> {
        self.command.task.tables(self.command.options.subject.is_some())
    }

    fn new_results(&self, analyses: Vec<Analysis>) -> Result<Results> {
        let outline = self.summary.outline.clone();
        let question = self.command.options.question();
        Ok(Results::new(self.command.task, self.fitter.clone(), outline, analyses, &question)?)
    }

    fn kept_results(&self) -> MutexGuard<'_, Option<Results>> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn give(
        &self,
        results: &Results,
        tables: &[FitTable],
        effort: &Effort,
        output: &mut dyn Output,
    ) -> Result<()> {
        let mut own_tables = Vec::new();
        for &kind in tables {
            let table = results.table(kind, effort)?;
            output.whole(&table)?;
            own_tables.extend(matches!(kind, FitTable::Own(_)).then_some(table));
        }
        if output.wants_report() {
            let run = FitRun {
                notes: &self.summary.notes,
                keywords: &self.command.keywords,
                seed: self.seed,
                has_next_study: next_study::give(results, &self.command.keywords, effort, output)?,
                tables: &own_tables,
            };
            output.report(fit_report(results, &run, effort)?)?;
        }
        results.notes().iter().for_each(|note| output.note(note));
        Ok(())
    }

    /// The places, among the columns that name a trial, of those that do not also label its set.
    fn own_trial_columns(&self) -> Vec<usize> {
        let outline = &self.summary.outline;
        let is_own = |&place: &usize| !outline.columns.contains(&outline.trial[place]);
        (0..outline.trial.len()).filter(is_own).collect()
    }

    fn trial_stream(&self, table: TrialTable) -> Stream<'_> {
        let outline = &self.summary.outline;
        let places = self.own_trial_columns();
        let naming = places.iter().map(|&place| outline.trial[place].as_str());
        let own = naming.chain(table.columns.iter().copied());
        Stream {
            name: TRIALS,
            columns: labelled(TRIALS, &outline.columns, own).columns,
            length: None,
            rows: Box::new(move |shard, options, rows| {
                for place in self.share(shard) {
                    trial_rows(&*self.fitter, self.data.set(place), &places, rows)?;
                    options.advance(1)?;
                }
                Ok(())
            }),
        }
    }
}

/// Gives a row for each trial: its set's labels, the parts of its name in these `places`, and its values.
fn trial_rows(fitter: &dyn Fitter, set: &Set, places: &[usize], rows: &mut Rows) -> Result<()> {
    let mut names = match &set.observations {
        Observations::Times { names, .. } => Some(names.iter()),
        Observations::Rows(_) => None,
    };
    let labels: Vec<Datum> = set.labels.iter().map(|text| label(text)).collect();
    Ok(fitter.trial_rows(&set.observations, &mut |values| {
        let mut row = labels.clone();
        let name = names.as_mut().and_then(Iterator::next).into_iter().flatten();
        for (place, part) in name.enumerate() {
            if places.contains(&place) {
                row.push(label(part));
            }
        }
        row.extend(values);
        rows(&row)
    })?)
}

impl Job for Fitting {
    fn tables(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.fit_tables().into_iter().map(FitTable::name).collect();
        names.extend(self.command.task.trial_table.map(|_| TRIALS));
        names.extend(self.lists_skipped.then_some(SKIPPED));
        names
    }

    fn load(&mut self, frames: &Frames) -> Result<Option<DataSummary>> {
        let FitCommand { task, options, keywords } = &self.command;
        let Dataset { outline, sets, notes, skipped } =
            data::read(&task.layout, keywords, &options.selection(), frames)?;
        self.summary = DataSummary { outline, notes };
        // A question that these sets cannot answer is refused before any of them is fitted.
        let unfitted = |set: &Set| Analysis { labels: set.labels.clone(), ..Analysis::default() };
        self.new_results(sets.iter().map(unfitted).collect())?;
        self.data = ShardData { total: sets.len() as u64, first: 0, sets };
        self.skipped = skipped;
        Ok(Some(self.summary.clone()))
    }

    fn data_for(&self, shard: Shard) -> ShardData {
        let share = self.share(shard);
        let sets = share.clone().map(|place| self.data.set(place).clone()).collect();
        ShardData { total: self.data.total, first: share.start, sets }
    }

    fn take_data(&mut self, data: ShardData) {
        self.data = data;
    }

    fn work(&self, shard: Shard) -> u64 {
        let share = self.share(shard);
        share.end - share.start
    }

    fn parts(
        &self,
        shard: Shard,
        needs: Needs,
        options: &Options,
        take: &mut TakePart,
    ) -> Result<()> {
        let mut effort = Effort { detail: needs.detail, ..self.effort(options) };
        if !needs.bootstrap {
            effort.resamples = 0;
        }
        let undrawn = Effort { detail: needs.detail.min(Detail::Curve), ..effort };
        let analyse = |place: u64| {
            let effort = if place < DRAWN_SETS as u64 { &effort } else { &undrawn };
            Ok(Part::Analysis(Box::new(self.fitter.analyse_set(self.data.set(place), effort)?)))
        };
        in_waves(self.share(shard), options, analyse, take)
    }

    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
        let mut tables = self.fit_tables();
        tables.retain(|table| output.wants(table.name()));
        let mut needs = if output.wants_report() { Needs::ALL } else { Needs::LEAST };
        for table in &tables {
            needs = needs.and(table.needs(self.command.task));
        }
        let mut analyses = Vec::new();
        source.parts(needs, &mut |part| {
            let Part::Analysis(analysis) = part else { return Err(foreign_part()) };
            analyses.push(*analysis);
            Ok(())
        })?;

        // The lock is not held meanwhile, as a thread that waits for work may start another call.
        let kept = self.kept_results().take();
        let results = match kept {
            Some(mut results) => {
                results.replace_analyses(analyses);
                results
            }
            None => self.new_results(analyses)?,
        };
        let outcome = self.give(&results, &tables, &self.effort(&source.options()), output);
        *self.kept_results() = Some(results);
        outcome
    }

    fn streams(&self) -> Vec<Stream<'_>> {
        let trials = self.command.task.trial_table.map(|table| self.trial_stream(table));
        let skipped = self.lists_skipped.then(|| skipped_stream(&self.skipped));
        trials.into_iter().chain(skipped).collect()
    }
}
