//! Sets that differ only in their subject and their interval.

use dopatime_tasks::data::Outline;
use indexmap::IndexMap;

use crate::{Analysis, Results};

/// The sets of all the subjects of one group, at every interval.
pub(super) struct Family<'a> {
    /// The label that they share in each of the outline's columns, if they are bound to share one.
    pub labels: Vec<Option<&'a str>>,
    pub sets: Vec<&'a Analysis>,
}

/// Whether the sets of a family share their label in the column at this `place`.
pub(super) fn is_shared(outline: &Outline, place: usize) -> bool {
    outline.subject != Some(place)
        && outline.interval != Some(place)
        && !outline.auxiliary.contains(&place)
}

pub(super) fn families(results: &Results) -> Vec<Family<'_>> {
    let mut families = IndexMap::<_, Vec<_>>::new();
    for set in results.analyses() {
        let labels = set.labels.iter().enumerate();
        let shared =
            labels.map(|(place, label)| is_shared(results.outline(), place).then_some(&**label));
        families.entry(Vec::from_iter(shared)).or_default().push(set);
    }
    families.into_iter().map(|(labels, sets)| Family { labels, sets }).collect()
}

/// The labels that tell a set's subject from the others.
pub(super) fn subject<'a>(outline: &Outline, set: &'a Analysis) -> Vec<&'a str> {
    outline.between.iter().chain(&outline.subject).map(|&place| &*set.labels[place]).collect()
}
