//! `dopatime fit`: what its three kinds share.

mod bisection;
mod mfft;
mod peak;

use anyhow::{Result, ensure};
use clap::Args;
use dopatime_fit::{
    Analysis, DEFAULT_RESAMPLES, Detail, Effort, FitError, MAX_RESAMPLES, Results, Status, label,
};
use dopatime_io::Record;
use dopatime_io::data::{Dataset, Frames, Outline, Selection};
use dopatime_math::Key;
use dopatime_report::{DRAWN_SETS, FitStyle, fit_report};
use dopatime_runner::{Options, Shard};
use dopatime_tasks::{Datum, Rows, find_name};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub(crate) use self::bisection::Bisection;
pub(crate) use self::mfft::Mfft;
pub(crate) use self::peak::Peak;
use crate::job::{Job, Output, Part, Source, Stream, Take, foreign_part};

/// One kind of fit, as its own options.
pub(crate) trait Kind:
    Args + Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// One set of data.
    type Data: Send + Sync;
    /// A model, ready to fit.
    type Model: Send + Sync;
    const STYLE: FitStyle;
    /// Its tables beyond those that every fit has.
    const TABLES: &[&str] = &[];

    /// The models with these names, or the default ones.
    fn models(&self, names: &[String], seed: u64) -> Result<Vec<Self::Model>>;
    fn read(&self, selection: &Selection, frames: &Frames) -> Result<Dataset<Self::Data>>;
    fn analyse(
        &self,
        models: &[Self::Model],
        data: &Self::Data,
        effort: &Effort,
    ) -> Result<Analysis, FitError>;
    /// Gives a set's rows of the table `trials`, each after its `labels`.
    fn trials(
        _data: &Self::Data,
        _labels: &[Datum],
        _outline: &Outline,
        _rows: &mut Rows,
    ) -> Result<()> {
        Ok(())
    }
}

/// The places among `all` of the models that `names` asks for: with none, the first `default`.
pub(crate) fn chosen(
    what: &str,
    names: &[String],
    all: &[&str],
    default: usize,
) -> Result<Vec<usize>> {
    let mut places = Vec::from_iter((0..default).filter(|_| names.is_empty()));
    for name in names {
        let place = find_name(what, name, all.iter().copied().chain(["all"]))?;
        for place in if place == all.len() { 0..place } else { place..place + 1 } {
            places.extend((!places.contains(&place)).then_some(place));
        }
    }
    Ok(places)
}

#[derive(Debug, Default, Args, Serialize, Deserialize)]
#[serde(default, bound = "K: Kind")]
pub(crate) struct FitOptions<K: Kind> {
    #[command(flatten)]
    #[serde(flatten)]
    own: K,
    /// The models to fit and compare, or all
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    model: Vec<String>,
    /// The resamples for intervals, or 0 for none [default: 1000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    bootstrap: Option<u32>,
    #[command(flatten, next_help_heading = "Data")]
    #[serde(flatten)]
    selection: Selection,
}

/// What reading the data showed, which a record keeps so that shards can be merged without them.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Found {
    #[serde(flatten)]
    outline: Outline,
    notes: Vec<String>,
}

pub(super) struct Fitting<K: Kind> {
    options: FitOptions<K>,
    models: Vec<K::Model>,
    seed: u64,
    resamples: u32,
    found: Found,
    sets: Vec<(Vec<String>, K::Data)>,
}

impl<K: Kind> Fitting<K> {
    pub fn new(record: &Record) -> Result<Self> {
        let options: FitOptions<K> = super::options(record)?;
        let resamples = options.bootstrap.unwrap_or(DEFAULT_RESAMPLES);
        ensure!(
            resamples <= MAX_RESAMPLES,
            "--bootstrap must be from 0 to {MAX_RESAMPLES}, but is {resamples}"
        );
        let found =
            record.options.get("data").map(Found::deserialize).transpose()?.unwrap_or_default();
        let models = options.own.models(&options.model, record.seed)?;
        Ok(Self { options, models, seed: record.seed, resamples, found, sets: Vec::new() })
    }

    fn effort<'a>(&self, labels: &[String], options: &Options<'a>) -> Effort<'a> {
        let key = labels
            .iter()
            .fold(Key::new(self.seed).named("fit"), |key, label| key.named(&label.to_lowercase()));
        Effort { key, resamples: self.resamples, detail: Detail::Estimates, options: *options }
    }

    fn share(&self, shard: Shard) -> std::ops::Range<usize> {
        let share = shard.share(self.sets.len() as u64);
        share.start as usize..share.end as usize
    }
}

impl<K: Kind> Job for Fitting<K> {
    fn tables(&self) -> Vec<&'static str> {
        let groups =
            self.options.selection.subject.as_ref().map_or(&[][..], |_| &["groups", "contrasts"]);
        [&["fits", "curves", "comparison"], K::TABLES, groups].concat()
    }

    fn load(&mut self, frames: &Frames, record: &mut Record) -> Result<Vec<String>> {
        let Dataset { outline, sets, mut notes } =
            self.options.own.read(&self.options.selection, frames)?;
        let earlier = std::mem::replace(&mut self.found, Found { outline, notes: notes.clone() })
            .outline
            .digest;
        if !earlier.is_empty() && earlier != self.found.outline.digest {
            notes.push("the data are not the same as in the earlier run".into());
        }
        record.options.insert("bootstrap".into(), json!(self.resamples));
        record.options.insert("data".into(), json!(self.found));
        self.sets = sets;
        Ok(notes)
    }

    fn work(&self, shard: Shard) -> u64 {
        self.share(shard).len() as u64
    }

    fn parts(
        &self,
        shard: Shard,
        detail: Detail,
        options: &Options,
        take: &mut Take,
    ) -> Result<()> {
        let analyse = |index: usize| {
            let (labels, data) = &self.sets[index];
            let detail = if index < DRAWN_SETS { detail } else { detail.min(Detail::Curve) };
            let mut analysis = self.options.own.analyse(
                &self.models,
                data,
                &Effort { detail, ..self.effort(labels, options) },
            )?;
            if self.models.len() == 1 {
                analysis.fits[0].resampled = Vec::new();
            }
            options.advance(1)?;
            Ok::<_, FitError>(Analysis { labels: labels.clone(), ..analysis })
        };
        let share = self.share(shard);
        for first in share.clone().step_by(1024) {
            let wave: Vec<_> = (first..share.end.min(first + 1024))
                .into_par_iter()
                .map(analyse)
                .collect::<Result<_, _>>()?;
            wave.into_iter().try_for_each(|analysis| take(Part::Analysis(Box::new(analysis))))?;
        }
        Ok(())
    }

    fn finish(&self, source: &dyn Source, output: &mut dyn Output) -> Result<()> {
        let Outline { columns, subject, interval, .. } = self.found.outline.clone();
        let mut results = Results { columns, subject, analyses: Vec::new() };
        let plain = if output.wants("curves") { Detail::Curve } else { Detail::Estimates };
        source.parts(if output.wants_report() { Detail::Figure } else { plain }, &mut |part| {
            match part {
                Part::Analysis(analysis)
                    if analysis.labels.len() == results.columns.len()
                        && analysis.fits.len() == self.models.len() =>
                {
                    results.analyses.push(*analysis);
                    Ok(())
                }
                _ => Err(foreign_part()),
            }
        })?;
        let fits = || results.analyses.iter().flat_map(|analysis| &analysis.fits);
        let doubtful = fits().filter(|fit| fit.status != Status::Ok).count();
        if doubtful > 0 {
            output.note(&format!(
                "{doubtful} of {} fits have a status other than ok, and so no intervals",
                fits().count()
            ));
        }

        let (effort, mut tables) = (self.effort(&[], &source.options()), Vec::new());
        for name in self.tables() {
            if !output.wants(name) && (name == "curves" || !output.wants_report()) {
                continue;
            }
            let table = match name {
                "fits" => results.fits(),
                "curves" => results.curves(K::STYLE.axes[0].column, K::STYLE.axes[1].column),
                "comparison" => results.comparison(),
                "correlations" => results.correlations(),
                "superimposition" => results.superimposition(interval),
                "groups" => results.groups(&effort)?,
                "contrasts" => results.contrasts(&effort)?,
                _ => continue,
            };
            output.whole(&table)?;
            tables.extend((name != "curves").then_some(table));
        }
        match output.wants_report() {
            true => {
                output.report(fit_report(&K::STYLE, &results, interval, &self.found.notes, tables))
            }
            false => Ok(()),
        }
    }

    fn stream(&self, table: &str) -> Option<Stream> {
        let Outline { columns, trial, .. } = &self.found.outline;
        let own = trial
            .iter()
            .filter(|name| !columns.contains(name))
            .map(String::as_str)
            .chain(peak::TRIAL_COLUMNS);
        // It is no longer than the data, so a folder always gets it.
        (table == "trials").then(|| Stream {
            columns: Results { columns: columns.clone(), ..Results::default() }
                .table(table, own)
                .columns,
            rows: 0.0,
        })
    }

    fn rows(&self, _: &str, shard: Shard, options: &Options, rows: &mut Rows) -> Result<()> {
        for (labels, data) in &self.sets[self.share(shard)] {
            K::trials(
                data,
                &labels.iter().map(|text| label(text)).collect::<Vec<_>>(),
                &self.found.outline,
                rows,
            )?;
            options.advance(1)?;
        }
        Ok(())
    }
}
