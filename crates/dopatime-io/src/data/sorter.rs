//! Rows into sets, by their labels.

use std::borrow::Cow;

use dopatime_tasks::data::{Dataset, Observations, Outline, Set};
use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::Selection;
use super::oddities::{Oddities, pooled_note};
use super::selection::{Label, Labelling, Role};
use crate::FileError;
use crate::input::columns::{Column, Columns};
use crate::input::labels::{Combination, Combinations};
use crate::input::names::first_few;
use crate::input::row::{Fault, Row};
use crate::input::scan::Scanned;

/// The most sets in one analysis.
const MAX_SETS: usize = 1_000_000;

/// Sorts rows into sets, each of which gathers a `T`.
pub(super) struct Sorter<T> {
    labelling: Labelling,
    combinations: Combinations,
    /// The data of each combination of labels.
    sets: Vec<T>,
    oddities: Oddities,
}

#[inline]
fn label_text<'a>(row: &Row<'a>, label: Label) -> Result<Cow<'a, str>, Fault> {
    let column = label.column;
    if label.role != Role::Covariate {
        return match row.label(column) {
            Err(Fault::Blank(_)) if !label.is_required() => Ok("".into()),
            other => other,
        };
    }
    match row.number(column) {
        Ok(number) => Ok(number.to_string().into()),
        Err(Fault::Blank(_)) => Err(row.fatal(
            column,
            ", and --effects needs its value in every row; fill it in, or leave these rows out with --where",
        )),
        Err(_) => Err(row.fatal(
            column,
            ", which is not a number; a column of --effects that names conditions belongs in --by too",
        )),
    }
}

impl<T: Default> Sorter<T> {
    pub fn new(
        labelling: Labelling,
        columns: &mut Columns,
        selection: &Selection,
    ) -> Result<Self, FileError> {
        let oddities = Oddities::new(&labelling, columns, selection.reading.files.len())?;
        let combinations = Combinations::new(labelling.labels.len());
        Ok(Self { labelling, combinations, sets: Vec::new(), oddities })
    }

    /// The columns that it reads.
    pub fn columns(&self) -> impl Iterator<Item = Column> {
        self.labelling.labels.iter().map(|label| label.column).chain(self.oddities.columns())
    }

    /// The number of a row's set.
    #[inline]
    pub fn sort(&mut self, row: &Row) -> Result<usize, Fault> {
        let set = self.find(row)?;
        self.oddities.watch(row, set);
        Ok(set)
    }

    #[inline]
    fn find(&mut self, row: &Row) -> Result<usize, Fault> {
        if self.labelling.labels.is_empty() && !self.sets.is_empty() {
            return Ok(0);
        }
        let mut texts = SmallVec::<[Cow<str>; 4]>::new();
        for &label in &self.labelling.labels {
            texts.push(label_text(row, label)?);
        }
        let set = self.combinations.number(&texts);
        if set >= MAX_SETS {
            let cause = format!("--by and --subject may make at most {MAX_SETS} sets of rows");
            return Err(Fault::Fatal(row.error(cause)));
        }
        if set == self.sets.len() {
            self.sets.push(T::default());
        }
        Ok(set)
    }

    #[inline]
    pub fn data(&mut self, set: usize) -> &mut T {
        &mut self.sets[set]
    }

    /// The sets in order of their labels, each made into its final form. One that has none is named.
    pub fn finish(
        mut self,
        scanned: Scanned,
        mut make: impl FnMut(T) -> Option<Observations>,
    ) -> Result<Dataset, FileError> {
        let Scanned { columns, mut notes, skipped, digest } = scanned;
        let mut made = Vec::new();
        let mut empty = Vec::new();
        for (set, data) in std::mem::take(&mut self.sets).into_iter().enumerate() {
            match make(data) {
                Some(observations) => made.push((set, observations)),
                None => empty.push(set),
            }
        }
        if made.is_empty() {
            return Err(FileError::general(format!(
                "no trial is left to use: {}",
                notes.join("; ")
            )));
        }

        let used: Vec<_> = made.iter().map(|&(set, _)| set).collect();
        let places = self.places_to_keep(&used, &columns, &mut notes);
        notes.extend(self.note_on_empty(&empty, &used, &places));
        notes.extend(self.combinations.columns.iter().flat_map(|levels| &levels.notes).cloned());
        notes.extend(self.oddities.notes(&columns));
        notes.append(&mut self.labelling.notes);

        let ranks: Vec<_> = self.combinations.columns.iter().map(|levels| levels.ranks()).collect();
        made.sort_by_cached_key(|&(set, _)| {
            let levels = self.combinations.levels(set);
            places
                .iter()
                .map(|&place| ranks[place][levels[place] as usize])
                .collect::<Combination>()
        });
        let labelled = |(set, observations)| {
            let labels = places.iter().map(|&place| self.combinations.label(set, place).into());
            Set { labels: labels.collect(), observations }
        };
        let sets = made.into_iter().map(labelled).collect();
        Ok(Dataset { outline: self.outline(&places, &columns, digest), sets, notes, skipped })
    }

    /// A set's levels of the labels at some places.
    fn levels_at(&self, set: usize, places: &[usize]) -> Combination {
        places.iter().map(|&place| self.combinations.levels(set)[place]).collect()
    }

    /// The places of the labels that the `used` sets need, with a note on each that nobody asked for.
    fn places_to_keep(
        &self,
        used: &[usize],
        columns: &Columns,
        notes: &mut Vec<String>,
    ) -> Vec<usize> {
        let mut places = Vec::new();
        for (place, label) in self.labelling.labels.iter().enumerate() {
            let name = columns.name(label.column);
            let level = |set: usize| self.combinations.levels(set)[place];
            let varies = || used.iter().any(|&set| level(set) != level(used[0]));
            match label.role {
                Role::Condition | Role::DefaultGroup if !varies() => continue,
                Role::Condition => {
                    notes.push(format!("each `{name}` is analysed apart; --by none pools them"));
                }
                Role::DefaultGroup => {
                    notes.push(pooled_note(name, "--by"));
                    if !self.splits_a_subject(used, place) {
                        continue;
                    }
                    notes.push(format!(
                        "subjects with one label in different levels of `{name}` are taken to be different; --between none makes them one"
                    ));
                }
                Role::By | Role::Between | Role::Subject | Role::Interval | Role::Covariate => {}
            }
            places.push(place);
        }
        places
    }

    /// Whether any subject's label is found in two levels of the label at `place`.
    fn splits_a_subject(&self, used: &[usize], place: usize) -> bool {
        let identity = self.labelling.between.iter().chain(&self.labelling.subject);
        let identity = identity.filter_map(|&column| self.labelling.place(column));
        let identity: Vec<_> = identity.filter(|&other| other != place).collect();
        let mut first_levels = HashMap::default();
        used.iter().any(|&set| {
            let level = self.combinations.levels(set)[place];
            *first_levels.entry(self.levels_at(set, &identity)).or_insert(level) != level
        })
    }

    fn note_on_empty(&self, empty: &[usize], used: &[usize], places: &[usize]) -> Option<String> {
        empty.first()?;
        // A set may be empty only for want of a label that is not kept.
        let present: HashSet<_> = used.iter().map(|&set| self.levels_at(set, places)).collect();
        let lost = empty.iter().filter(|&&set| !present.contains(&self.levels_at(set, places)));
        let lost: Vec<_> = lost.map(|&set| self.combinations.shown(set)).collect();
        lost.first()?;
        Some(format!("left out, with no trial to use: {}", first_few(lost.into_iter())))
    }

    fn outline(&self, places: &[usize], columns: &Columns, digest: String) -> Outline {
        let Labelling { labels, subject, interval, between, .. } = &self.labelling;
        let mut outline = Outline { digest, ..Outline::default() };
        for (place, label) in places.iter().map(|&place| labels[place]).enumerate() {
            outline.columns.push(columns.name(label.column).into());
            if Some(label.column) == *subject {
                outline.subject = Some(place);
            }
            if Some(label.column) == *interval {
                outline.interval = Some(place);
            }
            if between.contains(&label.column) {
                outline.between.push(place);
            }
            if matches!(label.role, Role::Between | Role::DefaultGroup | Role::Covariate) {
                outline.auxiliary.push(place);
            }
        }
        outline
    }
}
