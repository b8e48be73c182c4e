//! `study.toml`, the experiment that a fit leaves for planning the next study.

use anyhow::Result;
use dopatime_fit::{Effort, FitError, NextStudy, Results, Status, following};
use dopatime_io::{ExperimentFile, experiment_toml};
use dopatime_tasks::data::Keywords;

use crate::job::Output;

const FILE: &str = "study.toml";

/// Gives `output` the file, if the `results` are of several subjects, or says why it cannot.
/// The result is whether there is a file.
pub(super) fn give(
    results: &Results,
    settings: &Keywords,
    effort: &Effort,
    output: &mut dyn Output,
) -> Result<bool> {
    let text = match results.next_study(settings, effort) {
        Ok(None) => return Ok(false),
        Err(FitError::Stopped(stopped)) => return Err(stopped.into()),
        Err(error) => Err(error.into()),
        Ok(Some(study)) => checked_text(&study),
    };
    match &text {
        Ok(text) => output.file(FILE, text)?,
        Err(error) => output.note(&format!("{FILE} is not written: {error}")),
    }
    Ok(text.is_ok())
}

/// The file's text, if it can be read and run. The labels in users' data need not be valid names.
fn checked_text(study: &NextStudy) -> Result<String> {
    let NextStudy { experiment, model, status } = study;
    let mut text =
        format!("# Synthetic subjects like those that were fitted with the {model} model.\n");
    if *status != Status::Ok {
        let status = status.to_string().replace(char::is_control, " ");
        text += &format!("# That fit is in doubt: {status}.\n");
    }
    text += "# `typical` is in the data's unit. `sd` and `add` are on the scale of their `link`:\n\
             # on the log scale, 0.1 is about 10%.\n";
    text += match experiment.pilot {
        Some(_) => "# For a sample size, run: dopatime power study.toml --subjects 20,40,80\n\n",
        None => {
            "# Add the groups or conditions of the next study, and run `dopatime power` on it.\n\n"
        }
    };
    text += &experiment_toml(experiment);
    ExperimentFile::parse_with(FILE, &text, following)?.experiment.plan()?;
    Ok(text)
}
