//! Means over subjects, and differences between conditions.

use dopatime_runner::Table;
use dopatime_tasks::{Datum, Stopped, row};
use indexmap::{IndexMap, IndexSet};

use crate::effort::redrawn;
use crate::results::{cells, labelled, with_interval};
use crate::stats::Sample;
use crate::{Analysis, Effort, Estimate, Results, label};

/// With more pairs of conditions than this, each is compared only with the first of its kind.
const MOST_PAIRS: usize = 500;

/// For each subject, a value for each estimate.
type Values = Vec<Vec<Option<f64>>>;

/// Each estimate's mean over the subjects that have it.
fn means<'a>(
    width: usize,
    subjects: impl Iterator<Item = &'a Vec<Option<f64>>>,
) -> Vec<Option<f64>> {
    let mut sums = vec![(0.0, 0.0); width];
    for values in subjects {
        for (sum, value) in
            sums.iter_mut().zip(values).filter_map(|(sum, value)| Some((sum, (*value)?)))
        {
            *sum = (sum.0 + value, sum.1 + 1.0);
        }
    }
    sums.into_iter().map(|(sum, count)| (count > 0.0).then(|| sum / count)).collect()
}

fn minus(second: &[Option<f64>], first: &[Option<f64>]) -> Vec<Option<f64>> {
    second.iter().zip(first).map(|(second, first)| Some((*second)? - (*first)?)).collect()
}

/// The means of `subjects`, less those of any `others`, with intervals from resampling each.
fn estimate(
    width: usize,
    subjects: &Values,
    others: Option<&Values>,
    effort: &Effort,
) -> Result<Vec<Estimate>, Stopped> {
    let less = |own: Vec<_>, other: Option<Vec<_>>| {
        other.map_or_else(|| own.clone(), |other| minus(&own, &other))
    };
    let centre =
        less(means(width, subjects.iter()), others.map(|others| means(width, others.iter())));
    let resampled = effort.resample(|rng| {
        less(
            means(width, redrawn(subjects, rng)),
            others.map(|others| means(width, redrawn(others, rng))),
        )
    })?;
    let fewest = others.map_or(subjects.len(), |others| others.len().min(subjects.len()));
    let one = |(index, value): (usize, Option<f64>)| {
        let sample = Sample::from_iter(resampled.iter().filter_map(|means| means[index]));
        Estimate {
            interval: value.and_then(|value| sample.stretched(value, fewest, 1.0)),
            ..Estimate::new("", value)
        }
    };
    Ok(centre.into_iter().enumerate().map(one).collect())
}

impl Results {
    /// Each subject of a group by name, with a model's estimates if they count.
    fn subjects<'a>(
        &self,
        group: &[&'a Analysis],
        model: usize,
        names: &IndexSet<&str>,
    ) -> IndexMap<&'a str, Option<Vec<Option<f64>>>> {
        let subject = |analysis: &&'a Analysis| {
            let (fit, name) =
                (&analysis.fits[model], self.subject.map_or("", |column| &analysis.labels[column]));
            (name, fit.status.counts().then(|| names.iter().map(|name| fit.value(name)).collect()))
        };
        group.iter().map(subject).collect()
    }

    fn group_table(&self, name: &str, first: &[&str], names: &IndexSet<&str>) -> Table {
        let own = first.iter().chain(&["subjects", "left_out"]).map(|&column| column.to_owned());
        labelled(
            name,
            &self.columns_but(self.subject),
            own.chain(names.iter().flat_map(|name| with_interval(name))),
        )
    }

    /// The mean of each estimate over each group's subjects, but for those whose fits are in doubt.
    pub fn groups(&self, effort: &Effort) -> Result<Table, Stopped> {
        let names = self.names(|fit| &fit.estimates);
        let mut table = self.group_table("groups", &["model"], &names);
        for (labels, group) in self.across(self.subject) {
            let effort = Effort {
                key: labels.iter().fold(effort.key.named("groups"), |key, text| key.named(text)),
                ..*effort
            };
            for (model, fit) in self.models().iter().enumerate() {
                let subjects: Values =
                    self.subjects(&group, model, &names).into_values().flatten().collect();
                let mut estimates = estimate(names.len(), &subjects, None, &effort)?;
                for (index, estimate) in estimates.iter_mut().enumerate() {
                    if subjects.iter().all(|values| values[index] >= Some(0.0)) {
                        estimate.interval =
                            estimate.interval.map(|(low, high)| (low.max(0.0), high));
                    }
                }
                let own = row![&*fit.model, subjects.len(), group.len() - subjects.len()];
                let start = labels.iter().map(|text| label(text)).chain(own);
                table.push(start.chain(estimates.iter().map(Some).flat_map(cells)));
            }
        }
        Ok(table)
    }

    /// Second less first, for each two groups that differ in one column.
    ///
    /// Where most of their subjects are in both, the difference is within subjects, and the others
    /// are left out.
    pub fn contrasts(&self, effort: &Effort) -> Result<Table, Stopped> {
        let (names, groups, columns) = (
            self.names(|fit| &fit.estimates),
            self.across(self.subject),
            self.columns_but(self.subject),
        );
        let mut table = self.group_table(
            "contrasts",
            &["factor", "first", "second", "model", "paired"],
            &names,
        );
        let mut kinds = IndexMap::<(usize, Vec<&str>), Vec<usize>>::new();
        for factor in 0..columns.len() {
            for (index, labels) in groups.keys().enumerate() {
                kinds
                    .entry((factor, [&labels[..factor], &labels[factor + 1..]].concat()))
                    .or_default()
                    .push(index);
            }
        }
        let pairs: usize = kinds.values().map(|kind| kind.len() * (kind.len() - 1) / 2).sum();
        let firsts = if pairs > MOST_PAIRS { 1 } else { usize::MAX };
        let pairs = kinds.iter().flat_map(|(&(factor, _), kind)| {
            (0..kind.len()).take(firsts).flat_map(move |i| {
                kind[i + 1..].iter().map(move |&second| (factor, [kind[i], second]))
            })
        });
        for (factor, pair) in pairs {
            let [(labels, first), (other_labels, second)] =
                pair.map(|index| groups.get_index(index).expect("it is a group"));
            let key = labels
                .iter()
                .chain(other_labels)
                .fold(effort.key.named("contrasts"), |key, text| key.named(text));
            for (model, fit) in self.models().iter().enumerate() {
                let [first, second] =
                    [first, second].map(|group| self.subjects(group, model, &names));
                let shared = first.keys().filter(|name| second.contains_key(*name)).count();
                let paired = 2 * shared > first.len().max(second.len());
                let everyone = first.len() + second.len() - if paired { shared } else { 0 };
                let (subjects, others): (Values, Option<Values>) = match paired {
                    true => (
                        first
                            .iter()
                            .filter_map(|(name, own)| {
                                Some(minus(second.get(name)?.as_ref()?, own.as_ref()?))
                            })
                            .collect(),
                        None,
                    ),
                    false => (
                        second.into_values().flatten().collect(),
                        Some(first.into_values().flatten().collect()),
                    ),
                };
                let estimates =
                    estimate(names.len(), &subjects, others.as_ref(), &Effort { key, ..*effort })?;
                let used = subjects.len() + others.map_or(0, |others| others.len());
                let held = labels
                    .iter()
                    .enumerate()
                    .map(|(i, text)| if i == factor { Datum::Empty } else { label(text) });
                let own = row![
                    &*columns[factor],
                    label(labels[factor]),
                    label(other_labels[factor]),
                    &*fit.model,
                    paired,
                    used,
                    everyone - used
                ];
                table.push(held.chain(own).chain(estimates.iter().map(Some).flat_map(cells)));
            }
        }
        Ok(table)
    }
}
