//! The options of `fit`. Those that are one task's own come from the registry, as keywords.

use anyhow::{Result, anyhow};
use clap::Args;
use dopatime_fit::infer::{DEFAULT_DRAWS, DEFAULT_RESAMPLES};
use dopatime_fit::{FitTask, Formula, LevelOrder, Question};
use dopatime_io::data::Selection;
use dopatime_tasks::data::{Given, Keywords};
use serde::{Deserialize, Serialize};

use super::{ReadingOptions, read_keyword};

/// The options that every task's fit has.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct FitOptions {
    /// The models to fit and compare, or all
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub model: Vec<String>,
    /// The resamples for intervals, or 0 for no intervals and no posterior draws [default: 1000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub bootstrap: Option<u32>,
    /// The files and their rows.
    #[command(flatten, next_help_heading = "Data")]
    #[serde(flatten)]
    pub reading: ReadingOptions,
    /// Analyse each combination of these columns' values apart. With none, even the conditions that dopatime wrote are pooled
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    pub by: Vec<String>,
    /// The column of subjects. Each is fitted alone, and all together as a population
    #[arg(long, value_name = "COL", help_heading = POPULATION)]
    pub subject: Option<String>,
    /// The population's terms, as in 'group*drug + age'. A column that is not in --by is a number [default: the --by columns, with their interactions]
    #[arg(long, value_name = "FORMULA", help_heading = POPULATION)]
    pub effects: Option<Formula>,
    /// The columns in each of whose levels subjects' labels start afresh, or none [default: group]
    #[arg(long, value_name = "COL,...", value_delimiter = ',', help_heading = POPULATION)]
    pub between: Vec<String>,
    /// The order of a factor's levels. Contrasts are from the first
    #[arg(long, value_name = "COL=A,B,...", help_heading = POPULATION)]
    pub order: Vec<LevelOrder>,
    /// The posterior draws in each of four chains [default: 1000]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = POPULATION)]
    pub draws: Option<u32>,
}

const POPULATION: &str = "Population";

impl FitOptions {
    pub(crate) fn resamples(&self) -> u32 {
        self.bootstrap.unwrap_or(DEFAULT_RESAMPLES)
    }

    pub(crate) fn draws(&self) -> u32 {
        self.draws.unwrap_or(DEFAULT_DRAWS)
    }

    pub(crate) fn question(&self) -> Question {
        Question { effects: self.effects.clone(), order: self.order.clone() }
    }

    pub(crate) fn selection(&self) -> Selection {
        Selection {
            reading: self.reading.reading(),
            by: self.by.clone(),
            subject: self.subject.clone(),
            between: (!self.between.is_empty()).then(|| self.between.clone()),
            covariates: self.effects.iter().flat_map(Formula::columns).map(Into::into).collect(),
        }
    }
}

/// A fit of one task's data.
#[derive(Clone, Debug)]
pub struct FitCommand {
    pub(crate) task: &'static FitTask,
    pub(crate) options: FitOptions,
    pub(crate) keywords: Keywords,
}

impl FitCommand {
    /// A fit with values for some of the task's own `keywords`. One that is text is read as it would
    /// be on the command line.
    pub fn new(
        task: &'static FitTask,
        options: FitOptions,
        mut keywords: Keywords,
    ) -> Result<Self> {
        for keyword in task.keywords() {
            let Some(given) = keywords.0.get_mut(keyword.name) else { continue };
            let Given::Text(text) = given else { continue };
            *given = read_keyword(keyword.kind, text).map_err(|problem| {
                let option = keyword.name.replace('_', "-");
                anyhow!(
                    "invalid value '{text}' for '--{option} <{}>': {problem}",
                    keyword.placeholder
                )
            })?;
        }
        Ok(Self { task, options, keywords })
    }
}
