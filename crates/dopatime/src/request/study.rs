//! The options of `power`, `recover` and `design`.

use clap::Args;
use dopatime_study as study;
use dopatime_tasks::UnknownName;
use dopatime_tasks::data::{Given, Keywords};
use serde::{Deserialize, Serialize};

use super::finite;

/// The options of `power`.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct PowerOptions {
    /// The sizes of each group to report (default: the file's subjects)
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    pub subjects: Vec<u32>,
    /// What is measured in each subject. NAME@10 is at one trial length or interval
    #[arg(long, value_name = "NAME")]
    pub measure: Option<String>,
    /// What is tested: group, condition or interaction (default: the one that the file's layout calls for)
    #[arg(long, value_name = "NAME")]
    pub test: Option<String>,
    /// The studies to simulate (default: 1000)
    #[arg(long, value_name = "N")]
    pub studies: Option<u32>,
    /// The level of the two-sided test (default: 0.05)
    #[arg(long, value_name = "P", value_parser = finite, allow_negative_numbers = true)]
    pub alpha: Option<f64>,
    /// The power that the smallest sample must reach (default: 0.8)
    #[arg(long, value_name = "P", value_parser = finite, allow_negative_numbers = true)]
    pub target: Option<f64>,
    /// The model that a fitted measure comes from (default: the file's model, or else the simulator's, but gaussian for peak)
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// The lapse rate of bisection fits, or free (default: free)
    #[arg(long, value_name = "RATE")]
    pub lapse: Option<String>,
}

impl TryFrom<&PowerOptions> for study::PowerOptions {
    type Error = UnknownName;

    fn try_from(given: &PowerOptions) -> Result<Self, UnknownName> {
        let usual = Self::default();
        Ok(Self {
            test: given.test.as_deref().map(str::parse).transpose()?,
            subjects: given.subjects.clone(),
            measure: given.measure.clone(),
            studies: given.studies.unwrap_or(usual.studies),
            alpha: given.alpha.unwrap_or(usual.alpha),
            target: given.target.unwrap_or(usual.target),
            model: given.model.clone(),
            settings: fit_settings(given.lapse.as_deref()),
        })
    }
}

/// The options of `recover`.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct RecoveryOptions {
    /// The models that make data and are fitted, or all (default: the file's theories, or else one model)
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub model: Vec<String>,
    /// For the MFFT, the parameters to fit (default: those that differ between subjects)
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub free: Vec<String>,
    /// The subjects to draw (default: the file's, or 100 if it has one)
    #[arg(long, value_name = "N")]
    pub subjects: Option<u32>,
    /// The resamples for each subject's intervals, or 0 for none (default: 200)
    #[arg(long, value_name = "N")]
    pub bootstrap: Option<u32>,
    /// The lapse rate of bisection fits, or free (default: free)
    #[arg(long, value_name = "RATE")]
    pub lapse: Option<String>,
}

impl From<&RecoveryOptions> for study::RecoveryOptions {
    fn from(given: &RecoveryOptions) -> Self {
        Self {
            models: given.model.clone(),
            subjects: given.subjects,
            resamples: given.bootstrap.unwrap_or(Self::default().resamples),
            free: given.free.clone(),
            settings: fit_settings(given.lapse.as_deref()),
        }
    }
}

/// The options of `design`.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct DesignOptions {
    /// The rivals, or all (default: the file's theories, or else the task's usual ones)
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub model: Vec<String>,
    /// The studies for each design and true theory, and as many again to confirm (default: 200)
    #[arg(long, value_name = "N")]
    pub studies: Option<u32>,
    /// The lapse rate of bisection fits, or free (default: free)
    #[arg(long, value_name = "RATE")]
    pub lapse: Option<String>,
}

impl From<&DesignOptions> for study::DesignOptions {
    fn from(given: &DesignOptions) -> Self {
        Self {
            models: given.model.clone(),
            studies: given.studies.unwrap_or(Self::default().studies),
            settings: fit_settings(given.lapse.as_deref()),
        }
    }
}

/// The options that a study passes on to its fits.
fn fit_settings(lapse: Option<&str>) -> Keywords {
    let Some(lapse) = lapse else { return Keywords::default() };
    Keywords::default().with("lapse", finite(lapse).map_or(lapse.into(), Given::Number))
}
