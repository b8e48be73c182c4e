//! A population's fit in two stages, for a comparison that the first may already decide.

use std::sync::Arc;

use dopatime_math::Stopped;

use super::cells::Modelled;
use super::evidence::Search;
use super::{Design, Population};
use crate::{Effort, Likelihood};

/// A [`Population`] that has come close to its best values, for a small part of the work.
pub struct PartialFit(Search);

impl PartialFit {
    /// The first stage of [`Population::fit`].
    ///
    /// # Panics
    /// As that does.
    pub fn new<const N: usize, L: Likelihood<N> + 'static>(
        model: L,
        data: Vec<L::Data>,
        design: Arc<Design>,
        effort: &Effort,
    ) -> Result<Self, Stopped> {
        assert_eq!(data.len(), design.cell_count(), "each cell has its data");
        Search::begin(Arc::new(Modelled::new(model, data)), design, effort.cancel).map(Self)
    }

    /// The most that its AIC can be once it is finished, but for the quadrature's error.
    pub fn aic_at_most(&self) -> f64 {
        let Self(search) = self;
        crate::aic(search.reached(), search.design.parameter_count(search.cells.free().len()))
    }

    /// The second stage.
    pub fn finish(self, effort: &Effort) -> Result<Population, Stopped> {
        let Self(search) = self;
        let cells = search.cells.clone();
        let design = search.design.clone();
        let best = search.finish(effort.cancel)?;
        let links = cells.free().iter().map(|parameter| parameter.link).collect();
        Ok(Population { cells, design, best, links, readings: None })
    }
}
