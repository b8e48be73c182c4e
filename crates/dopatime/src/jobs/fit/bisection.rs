//! `dopatime fit bisection`.

use anyhow::Result;
use clap::Args;
use dopatime_fit::bisection::{Counts, Lapse, Shape};
use dopatime_fit::{Analysis, Effort, FitError};
use dopatime_io::data::{BisectionColumns, Dataset, Frames, Selection};
use dopatime_report::FitStyle;
use dopatime_tasks::Axis;
use serde::{Deserialize, Serialize};

use super::{Kind, chosen};

#[derive(Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Bisection {
    #[command(flatten)]
    #[serde(flatten)]
    columns: BisectionColumns,
    /// The share of answers that are guesses, or free to fit it within 0 to 0.3 [default: free]
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    lapse: Option<String>,
}

impl Kind for Bisection {
    type Data = Counts;
    type Model = (Shape, Lapse);
    const STYLE: FitStyle = FitStyle {
        title: "Temporal bisection: fits",
        axes: [
            Axis { column: "duration", label: "Duration (the data's unit)" },
            Axis { column: "p_long", label: "P(long)" },
        ],
        definitions: "P(long) is lapse/2 + (1 − lapse)·F. The bisection point is where F is ½. The difference limen is half \
                      the distance from where F is ¼ to where it is ¾, and the Weber ratio is the limen over the point. \
                      Intervals are 95%, from a parametric bootstrap. A small p_fit means a poor fit.",
    };

    fn models(&self, names: &[String], _: u64) -> Result<Vec<Self::Model>> {
        let lapse = self.lapse.as_deref().map_or(Ok(Lapse::Free), str::parse)?;
        let places = chosen("bisection model", names, &Shape::ALL.map(Shape::name), 1)?;
        Ok(places.into_iter().map(|place| (Shape::ALL[place], lapse)).collect())
    }

    fn read(&self, selection: &Selection, frames: &Frames) -> Result<Dataset<Counts>> {
        Ok(self.columns.read(selection, frames)?)
    }

    fn analyse(
        &self,
        models: &[Self::Model],
        counts: &Counts,
        effort: &Effort,
    ) -> Result<Analysis, FitError> {
        let fits = models.iter().map(|&(shape, lapse)| counts.fit(shape, lapse, effort));
        Ok(Analysis::new(fits.collect::<Result<_, _>>()?, counts.observed()))
    }
}
