//! Each subject's curve estimates and measures, as populations.

use std::sync::Arc;

use dopatime_infer::population::{Design, Population};
use dopatime_infer::{Effort, Estimate, Link};

use super::likelihood::estimate_names;
use super::measures::pooled_names;
use super::models::Shape;
use crate::{Analysis, FitError};

/// The estimates that are biased alike in every subject, as they divide one width between them.
const BIASED: [&str; 2] = ["cv", "generalisation"];
/// The share of such an estimate's standard error that is taken to be common to its group.
const COMMON_ERROR: f64 = 0.5;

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
        let mut estimates: Vec<_> =
            cells.iter().map(|cell| cell.estimate(model, name).cloned()).collect();
        if BIASED.contains(&name) {
            allow_for_bias(&mut estimates, design);
        }
        let estimates: Vec<_> = estimates.iter().map(Option::as_ref).collect();
        // A base and a ramp of 0 are ordinary, and so is next to no generalisation.
        let has_floor = ["base", "ramp", "generalisation"].contains(&name);
        let link = if has_floor { Link::Floor } else { Link::Log };
        populations.extend(Population::of_estimates(
            name,
            link,
            &estimates,
            design.clone(),
            effort,
        )?);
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
        let estimates: Vec<_> = cells.iter().map(|cell| cell.measures.estimate(name)).collect();
        populations.extend(Population::of_estimates(
            name,
            link,
            &estimates,
            design.clone(),
            effort,
        )?);
    }
    Ok(populations)
}

/// Raises standard errors, so that their common part is still there in the mean of a group.
fn allow_for_bias(estimates: &mut [Option<Estimate>], design: &Design) {
    for group in design.groups() {
        let factor = (1.0 + group.cells.len() as f64 * COMMON_ERROR.powi(2)).sqrt();
        for &cell in &group.cells {
            if let Some(Estimate { se: Some(se), .. }) = &mut estimates[cell] {
                *se *= factor;
            }
        }
    }
}
