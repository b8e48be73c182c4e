//! `dopatime fit mfft`.

use anyhow::{Context, Result, ensure};
use clap::Args;
use dopatime_fit::mfft::{Free, Scores, THEORIES, Theory};
use dopatime_fit::{Analysis, Effort, FitError};
use dopatime_io::data::{Dataset, Frames, MfftColumns, Selection};
use dopatime_report::FitStyle;
use dopatime_tasks::{Axis, Task};
use serde::{Deserialize, Serialize};

use super::{Kind, chosen};

#[derive(Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Mfft {
    #[command(flatten)]
    #[serde(flatten)]
    columns: MfftColumns,
    /// Fit these parameters, as the model `free`. NAME=LOW:HIGH gives the range to search
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    free: Vec<String>,
    /// Fix a parameter at another value than its default, as for another number of pictures
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
}

impl Kind for Mfft {
    type Data = Scores;
    type Model = Theory;
    const STYLE: FitStyle = FitStyle {
        title: "Matching Familiar Figures Task: fits",
        axes: [
            Axis { column: "trial_seconds", label: "Trial length (s)" },
            Axis { column: "accuracy", label: "Accuracy (proportion correct)" },
        ],
        definitions: "The likelihood of each child's score is simulated, for batches as long as the real ones. The children in \
                      one fit share its parameters. Intervals are 95%, from resampling children or, with fewer than eight, \
                      from the likelihood.",
    };

    fn models(&self, names: &[String], seed: u64) -> Result<Vec<Theory>> {
        let mut settings = Task::named("mfft")?.settings();
        let default = if self.free.is_empty() { THEORIES.len() } else { 0 };
        let mut fixed = Vec::new();
        for text in &self.set {
            let (name, value) = text
                .split_once('=')
                .with_context(|| format!("--set needs NAME=VALUE, but has `{text}`"))?;
            let name = settings.task().parameter(name)?.name;
            ensure!(
                !["trial_seconds", "trials", "subjects"].contains(&name),
                "{name} comes from the data, and cannot be set"
            );
            settings.set(name, value.to_owned())?;
            fixed.push(name);
        }
        let published =
            chosen("mfft model", names, &THEORIES.map(|theory| theory.0), default)?.into_iter();
        let mut theories = published
            .map(|place| Theory::published(THEORIES[place].0, &settings, seed))
            .collect::<Result<Vec<_>, _>>()?;
        if !self.free.is_empty() {
            let free = self.free.iter().map(|text| Free::parse(text)).collect::<Result<_, _>>()?;
            theories.push(Theory::new("free", free, &settings, seed)?);
        }
        for name in fixed {
            let frees =
                |theory: &Theory| theory.free().iter().any(|free| free.parameter.name == name);
            ensure!(
                !theories.iter().all(frees),
                "{name} is both set and fitted; use --free to name what is fitted"
            );
        }
        Ok(theories)
    }

    fn read(&self, selection: &Selection, frames: &Frames) -> Result<Dataset<Scores>> {
        Ok(self.columns.read(selection, frames)?)
    }

    fn analyse(
        &self,
        theories: &[Theory],
        scores: &Scores,
        effort: &Effort,
    ) -> Result<Analysis, FitError> {
        let fits = theories.iter().map(|theory| scores.fit(theory, effort));
        Ok(Analysis::new(fits.collect::<Result<_, _>>()?, scores.observed()))
    }
}
