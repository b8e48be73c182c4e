//! From sets' labels to a population's design.

use std::collections::BTreeMap;
use std::sync::Arc;

use dopatime_infer::Status;
use dopatime_infer::population::{Column, Design, Role};
use dopatime_tasks::data::{Outline, label_order};
use dopatime_tasks::find_name;
use indexmap::IndexSet;

use super::question::Question;
use crate::{Analysis, FitError};

/// A note names at most this many sets that are left out.
const NAMED: usize = 20;

/// The sets with the same level of every factor.
#[derive(Clone, Debug)]
pub(super) struct LabelledGroup {
    /// Its level of each factor.
    pub labels: Vec<String>,
    /// The places of its sets among all of them.
    pub sets: Vec<usize>,
    /// Its place in the design, unless all its sets are left out.
    pub in_design: Option<usize>,
}

/// How sets make up a population.
#[derive(Clone, Debug)]
pub(super) struct Grouping {
    pub design: Arc<Design>,
    /// For each cell of the design, the place of its set.
    pub cells: Vec<usize>,
    /// For each set, the number of its subject.
    pub subjects: Vec<usize>,
    pub groups: Vec<LabelledGroup>,
    pub notes: Vec<String>,
}

/// The places of the columns that are factors.
pub(super) fn factor_places(outline: &Outline) -> Vec<usize> {
    let is_factor =
        |place: &usize| Some(*place) != outline.subject && !outline.auxiliary.contains(place);
    (0..outline.columns.len()).filter(is_factor).collect()
}

/// Why a population leaves a set out, if it does.
fn unusable(analysis: &Analysis) -> Option<&str> {
    analysis.fits.iter().find_map(|fit| match &fit.status {
        Status::Unusable(reason) => reason.split(':').next(),
        _ => None,
    })
}

/// Each factor's levels: first those that the question puts in order, and then the rest.
fn levels(
    outline: &Outline,
    analyses: &[Analysis],
    question: &Question,
) -> Result<Vec<Vec<String>>, FitError> {
    let factors = factor_places(outline);
    let usual = |&place: &usize| {
        let mut levels: IndexSet<&str> = analyses.iter().map(|set| &*set.labels[place]).collect();
        levels.sort_by(|a, b| label_order(a, b));
        levels
    };
    let mut levels: Vec<IndexSet<&str>> = factors.iter().map(usual).collect();
    for order in &question.order {
        let names = factors.iter().map(|&place| &*outline.columns[place]);
        let own = &mut levels[find_name("factor to put in order", &order.column, names)?];
        for level in order.levels.iter().rev() {
            let place = find_name(
                format_args!("level of {} called", order.column),
                level,
                own.iter().copied(),
            )?;
            own.move_index(place, 0);
        }
    }
    Ok(levels.into_iter().map(|own| own.into_iter().map(Into::into).collect()).collect())
}

impl Grouping {
    /// The grouping of `analyses` whose subjects' labels are in the column at `subject`.
    pub fn new(
        outline: &Outline,
        subject: usize,
        analyses: &[Analysis],
        question: &Question,
    ) -> Result<Self, FitError> {
        let mut identities = IndexSet::new();
        let mut subjects = Vec::with_capacity(analyses.len());
        for Analysis { labels, .. } in analyses {
            let identity: Vec<&str> =
                outline.between.iter().chain([&subject]).map(|&place| &*labels[place]).collect();
            subjects.push(identities.insert_full(identity).0);
        }
        let cells: Vec<usize> =
            (0..analyses.len()).filter(|&set| unusable(&analyses[set]).is_none()).collect();

        let factors = factor_places(outline);
        let levels = levels(outline, analyses, question)?;
        let column = |place: usize| Column {
            name: &outline.columns[place],
            role: match factors.iter().position(|&factor| factor == place) {
                Some(factor) => Role::Factor(levels[factor].clone()),
                None => Role::Covariate,
            },
            values: cells.iter().map(|&set| &*analyses[set].labels[place]).collect(),
        };
        let columns: Vec<_> =
            (0..outline.columns.len()).filter(|&place| place != subject).map(column).collect();
        let subject_of_cell: Vec<usize> = cells.iter().map(|&set| subjects[set]).collect();
        let design = Design::new(&subject_of_cell, &columns, question.effects.as_ref())?;

        let mut groups = labelled_groups(&factors, &levels, analyses);
        for group in &mut groups {
            let cell = group.sets.iter().find_map(|set| cells.binary_search(set).ok());
            let holds = |cell| {
                design.groups().iter().position(|group| group.cells.binary_search(&cell).is_ok())
            };
            group.in_design = cell.and_then(holds);
        }
        let notes =
            design_notes(&design).into_iter().chain(left_out_note(outline, analyses)).collect();
        Ok(Self { design: Arc::new(design), cells, subjects, groups, notes })
    }

    /// The factors' names.
    pub fn factors(&self) -> Vec<String> {
        self.design.factors().iter().map(|factor| factor.name.clone()).collect()
    }
}

fn labelled_groups(
    factors: &[usize],
    levels: &[Vec<String>],
    analyses: &[Analysis],
) -> Vec<LabelledGroup> {
    let mut groups = BTreeMap::<Vec<Option<usize>>, LabelledGroup>::new();
    for (set, analysis) in analyses.iter().enumerate() {
        let labels = || factors.iter().map(|&place| &analysis.labels[place]);
        let ranks = labels()
            .zip(levels)
            .map(|(label, levels)| levels.iter().position(|level| level == label));
        let new = || LabelledGroup {
            labels: labels().cloned().collect(),
            sets: Vec::new(),
            in_design: None,
        };
        groups.entry(ranks.collect()).or_insert_with(new).sets.push(set);
    }
    groups.into_values().collect()
}

fn design_notes(design: &Design) -> Vec<String> {
    let mut notes = Vec::new();
    for factor in design.factors() {
        let name = &factor.name;
        if !factor.between {
            notes.push(format!(
                "`{name}` is taken to be within subjects, as the same subjects' labels are in several of its \
                 levels; if those are different subjects, pass --between {name}"
            ));
        }
        if !factor.has_effect && factor.levels.len() > 1 {
            notes
                .push(format!("`{name}` is not in --effects, so its levels share their estimates"));
        }
    }
    if !design.is_crossed() {
        notes.push(
            "the factors are not fully crossed, so each group has an effect of its own".into(),
        );
    }
    notes
}

fn left_out_note(outline: &Outline, analyses: &[Analysis]) -> Option<String> {
    let name = |analysis: &Analysis| {
        let labels = outline.columns.iter().zip(&analysis.labels);
        let labels: Vec<_> = labels.map(|(column, label)| format!("{column} {label}")).collect();
        Some(format!("{} ({})", labels.join(", "), unusable(analysis)?))
    };
    let names: Vec<String> = analyses.iter().filter_map(name).collect();
    let more = if names.len() > NAMED {
        format!("; and {} more", names.len() - NAMED)
    } else {
        String::new()
    };
    let shown = names[..names.len().min(NAMED)].join("; ");
    (!names.is_empty()).then(|| format!("the population leaves out {shown}{more}"))
}
