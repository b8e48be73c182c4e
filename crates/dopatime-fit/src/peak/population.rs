//! Each subject's curve estimates and measures, as populations.

use std::sync::Arc;

use dopatime_infer::population::{Design, Population};
use dopatime_infer::{Effort, Estimate, Link};

use super::likelihood::estimate_names;
use super::measures::pooled_names;
use super::models::Shape;
use crate::{Analysis, FitError};

/// A population for each estimate of the `shape`, which is the `model` with this place.
pub(super) fn of_curve(
    shape: Shape,
    model: usize,
    cells: &[&Analysis],
    design: &Arc<Design>,
    effort: &Effort,
) -> Result<Vec<Population>, FitError> {
    let mut populations = Vec::new();
    for name in estimate_names(shape) {
        // A base and a ramp of 0 are ordinary, and so is next to no generalisation.
        let has_floor = ["base", "ramp", "generalisation"].contains(&name);
        let link = if has_floor { Link::Floor } else { Link::Log };
        let fits = cells.iter().map(|cell| cell.fits.get(model));
        let own = fits.map(|fit| Some((fit?.estimate(name)?, fit?.trials)));
        populations.extend(population(name, link, own, design, effort)?);
    }
    Ok(populations)
}

/// A population for each measure of timed trials.
pub(super) fn of_measures(
    cells: &[&Analysis],
    design: &Arc<Design>,
    effort: &Effort,
) -> Result<Vec<Population>, FitError> {
    let mut populations = Vec::new();
    for (name, link) in pooled_names() {
        let own =
            cells.iter().map(|cell| Some((cell.measures.estimate(name)?, cell.measures.trials)));
        populations.extend(population(name, link, own, design, effort)?);
    }
    Ok(populations)
}

/// The bias of the estimate with this `name`, in standard errors, times the root of its trials.
///
/// A short session lacks rare early and late trials, so whatever measures variability comes out too
/// small in every subject alike. These sizes are from simulation.
fn bias(name: &str) -> f64 {
    match name {
        "cv" => 4.0,
        "width" | "width_over_peak" | "height" | "generalisation" => 2.0,
        _ if name.starts_with("sd_") || name.starts_with("cv_") => 1.5,
        _ => 0.0,
    }
}

/// The population of each cell's `own` estimate, which comes with the number of its trials.
///
/// A [`bias`] does not average out over subjects. So standard errors are raised until it is still
/// there in the mean of a group.
pub(super) fn population<'a>(
    name: &'static str,
    link: Link,
    own: impl Iterator<Item = Option<(&'a Estimate, u64)>>,
    design: &Arc<Design>,
    effort: &Effort,
) -> Result<Option<Population>, FitError> {
    let own: Vec<_> = own.collect();
    let mut raised = vec![None; own.len()];
    for group in design.groups() {
        for &cell in &group.cells {
            let Some((estimate, trials)) = own[cell] else { continue };
            let common_variance = bias(name).powi(2) / trials.max(1) as f64;
            let factor = (1.0 + group.cells.len() as f64 * common_variance).sqrt();
            raised[cell] =
                Some(Estimate { se: estimate.se.map(|se| se * factor), ..estimate.clone() });
        }
    }
    let estimates: Vec<_> = raised.iter().map(Option::as_ref).collect();
    Ok(Population::of_estimates(name, link, &estimates, design.clone(), effort)?)
}
