//! What it takes to draw new subjects of a fitted population.

use super::design::Subject;
use super::{Design, Group, MAX_FREE, Population, Posterior};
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

/// The variances of one parameter, in standard scores.
#[derive(Clone, Copy)]
struct Variances {
    between: f64,
    within: f64,
}

/// The subjects who have the same level of every factor between subjects.
struct Cohort<'a> {
    /// Their cells in each condition.
    groups: Vec<&'a Group>,
    subjects: Vec<&'a Subject>,
}

impl<'a> Cohort<'a> {
    fn of(design: &'a Design, group: usize) -> Self {
        let spread =
            |group: &Group| design.subjects[design.subjects_of(&group.cells[..1])[0]].spread;
        let own = spread(&design.groups()[group]);
        Self {
            groups: design.groups().iter().filter(|group| spread(group) == own).collect(),
            subjects: design.subjects.iter().filter(|subject| subject.spread == own).collect(),
        }
    }

    /// The analysis of variance of one draw of every cell's score, if there are subjects enough.
    fn variances(&self, mut scores: Vec<f64>) -> Option<Variances> {
        for Group { cells, .. } in &self.groups {
            let mean = Moments::from_iter(cells.iter().map(|&cell| scores[cell])).mean;
            cells.iter().for_each(|&cell| scores[cell] -= mean);
        }
        let mut cells = 0.0;
        let mut squares = 0.0;
        let mut squares_within = 0.0;
        for subject in &self.subjects {
            let own: Moments = subject.cells.iter().map(|&cell| scores[cell]).collect();
            let about_own_mean = own.variance() * (own.count - 1.0);
            cells += own.count;
            squares_within += about_own_mean;
            squares += about_own_mean + own.count * own.mean * own.mean;
        }
        let subjects = self.subjects.len() as f64;
        let freedom = cells - self.groups.len() as f64;
        let freedom_within = freedom - (subjects - 1.0);
        let within = if freedom_within > 0.0 { squares_within / freedom_within } else { 0.0 };
        (subjects > 1.0 && freedom > 0.0)
            .then(|| Variances { between: squares / freedom - within, within })
    }
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    Sample::from_iter(values).quantile(0.5)
}

impl Population {
    /// Each free parameter in one of the design's groups, as medians of this population's `posterior`.
    ///
    /// The model gives all groups one SD within subjects, which a steady group does not have. So the
    /// SDs here are those of the group's own subjects' drawn values, wherever there are draws.
    pub fn group_values(&self, posterior: &Posterior, group: usize) -> Vec<GroupValue> {
        let cohort = Cohort::of(&self.design, group);
        let mut values = Vec::new();
        for (k, parameter) in self.cells.free().iter().enumerate() {
            let of_draw = |cells: &Vec<[f32; MAX_FREE]>| {
                cohort.variances(cells.iter().map(|scores| scores[k].into()).collect())
            };
            let draws = Vec::from_iter(posterior.cell_scores.iter().filter_map(of_draw));
            let variances = match draws.len() {
                0 | 1 => self.best_variances(&cohort, k),
                _ => Variances {
                    between: median(draws.iter().map(|draw| draw.between)).max(0.0),
                    within: median(draws.iter().map(|draw| draw.within)),
                },
            };
            let typical = median(posterior.typical[group].iter().map(|scores| scores[k]));
            values.push(GroupValue {
                name: parameter.name,
                link: self.links[k],
                typical: parameter.centre + parameter.scale * typical,
                sd_between: parameter.scale * variances.between.sqrt(),
                sd_within: parameter.scale * variances.within.sqrt(),
            });
        }
        values
    }

    /// The model's own variances of the free parameter `k`, with those that covariates explain.
    fn best_variances(&self, cohort: &Cohort, k: usize) -> Variances {
        let values = &self.best.values;
        let expected =
            (0..self.design.cell_count()).map(|cell| values.mean(self.design.row(cell))[k]);
        let explained = cohort.variances(expected.collect());
        let Variances { between, within } =
            explained.unwrap_or(Variances { between: 0.0, within: 0.0 });
        Variances {
            between: between.max(0.0) + values.between[cohort.subjects[0].spread][k].powi(2),
            within: within + values.within[k].powi(2),
        }
    }
}
