//! What it takes to draw new subjects of a fitted population.

use super::{Population, Posterior};
use crate::Link;
use crate::stats::{Moments, Sample};

/// One parameter in one group, on its link scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroupValue {
    /// The parameter's name.
    pub name: &'static str,
    /// Its link.
    pub link: Link,
    /// Its value in the typical subject.
    pub typical: f64,
    /// Its SD between subjects, with the part that covariates explain.
    pub sd_between: f64,
    /// The SD of a subject's cells about that subject's own value.
    pub sd_within: f64,
}

impl Population {
    /// Each free parameter in one of the design's groups, as medians of this population's `posterior`.
    pub fn group_values(&self, posterior: &Posterior, group: usize) -> Vec<GroupValue> {
        let design = &*self.design;
        let cells = &design.groups()[group].cells;
        let subject = &design.subjects[design.subjects_of(cells)[0]];
        let between = design.spread_term(subject.spread);

        let mut values = Vec::new();
        for (k, parameter) in self.cells.free().iter().enumerate() {
            let sd = |term: &str| {
                let mut terms = posterior.terms().iter();
                let own = terms.find(|own| own.parameter == parameter.name && own.term == term);
                own.map_or(0.0, |own| Sample::from_iter(own.draws.iter().copied()).quantile(0.5))
            };
            let typical =
                Sample::from_iter(posterior.typical[group].iter().map(|scores| scores[k]));
            let expected = cells.iter().map(|&cell| self.best.values.mean(design.row(cell))[k]);
            let sd_of_covariates = parameter.scale * Moments::from_iter(expected).variance().sqrt();
            values.push(GroupValue {
                name: parameter.name,
                link: self.links[k],
                typical: parameter.centre + parameter.scale * typical.quantile(0.5),
                sd_between: sd(&between).hypot(sd_of_covariates),
                sd_within: sd("sd_within"),
            });
        }
        values
    }
}
