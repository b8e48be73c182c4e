//! `dopatime fit peak`.

use anyhow::Result;
use clap::Args;
use dopatime_fit::peak::{Run, Shape};
use dopatime_fit::{Analysis, Effort, FitError, label};
use dopatime_io::data::{Dataset, Frames, Outline, PeakColumns, PeakData, Selection};
use dopatime_report::FitStyle;
use dopatime_tasks::{Axis, Datum, Rows, row};
use serde::{Deserialize, Serialize};

use super::{Kind, chosen};

/// The columns of the table `trials`, after those that name a trial.
pub(super) const TRIAL_COLUMNS: [&str; 6] =
    ["trial_length", "responses", "start", "stop", "spread", "middle"];

#[derive(Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Peak {
    #[command(flatten)]
    #[serde(flatten)]
    columns: PeakColumns,
    /// The width of the mean curve's bins, in the unit of the times [default: a 240th of a trial]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = dopatime_fit::finite)]
    bin: Option<f64>,
}

impl Kind for Peak {
    type Data = PeakData;
    type Model = Shape;
    const STYLE: FitStyle = FitStyle {
        title: "Peak procedure: fits",
        axes: [
            Axis { column: "time", label: "Time in trial (the data's unit)" },
            Axis { column: "rate", label: "Responses per unit of time" },
        ],
        definitions: "The mean rate is base + ramp·t + a peak. peak_time and width, which is at half height, are the peak's own. \
                      A trial's start and stop bound the run with the most responses beyond the trial's mean rate. Intervals \
                      are 95%, from resampling trials. Responses within a trial are not independent, so AIC alone is falsely certain.",
    };
    const TABLES: &[&str] = &["trials", "correlations", "superimposition"];

    fn models(&self, names: &[String], _: u64) -> Result<Vec<Shape>> {
        Ok(chosen("peak model", names, &Shape::ALL.map(Shape::name), 2)?
            .into_iter()
            .map(|place| Shape::ALL[place])
            .collect())
    }

    fn read(&self, selection: &Selection, frames: &Frames) -> Result<Dataset<PeakData>> {
        Ok(self.columns.read(selection, frames)?)
    }

    fn analyse(
        &self,
        shapes: &[Shape],
        data: &PeakData,
        effort: &Effort,
    ) -> Result<Analysis, FitError> {
        data.trials.analyse(shapes, self.bin, effort)
    }

    fn trials(data: &PeakData, labels: &[Datum], outline: &Outline, rows: &mut Rows) -> Result<()> {
        for (name, ((times, length), run)) in
            data.names().zip(data.trials.iter().zip(data.trials.runs()))
        {
            let name: Vec<_> = name
                .zip(&outline.trial)
                .filter(|(_, column)| !outline.columns.contains(column))
                .collect();
            let start = labels.iter().copied().chain(name.iter().map(|(value, _)| label(value)));
            let measures = run
                .map(Run::measures)
                .map_or([Datum::Empty; 4], |measures| measures.map(Datum::Real));
            rows(&start.chain(row![length, times.len()]).chain(measures).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}
